#include "../support/unit.h"

#include "secret/redact.h"

/* In these tables a tab separates arguments, and <<...>> marks what is to be masked. */
static void check_cut(const char *marked, uint64_t cut_arguments)
{
	AUTO_BUFFER struct buffer arguments = {0}, expected = {0}, actual = {0};
	bool hidden = false;
	for (const char *at = marked; *at; at++) {
		if (!strncmp(at, hidden ? ">>" : "<<", 2)) {
			hidden = !hidden;
			if (hidden)
				buffer_add(&expected, slice_take(SLICE(REDACT_MASK), (size_t)(strstr(at, ">>") - at - 2)));
			at++;
			continue;
		}
		buffer_add_char(&arguments, *at == '\t' ? '\0' : *at);
		if (!hidden)
			buffer_add_char(&expected, *at);
	}
	buffer_add_char(&arguments, '\0');
	buffer_add_char(&expected, '\t');

	uint64_t fingerprint;
	char *text = buffer_reserve(&actual, arguments.length);
	memcpy(text, buffer_slice(&arguments).data, arguments.length);
	actual.length = redact_argv(text, arguments.length, cut_arguments, &fingerprint);
	for (size_t i = 0; i < actual.length; i++)
		text[i] = text[i] ? text[i] : '\t';
	assert_string_equal(buffer_string(&actual), buffer_string(&expected));
}

/* The second time, the words that seemed harmless are skipped. */
static void check(const char *marked)
{
	check_cut(marked, 0);
	check_cut(marked, 0);
}

static void options_and_variables_are_masked(void **state)
{
	(void)state;
	check("deploy\t--token=<<abc>>\t--verbose");
	check("deploy\t--password\t<<two words>>\thost");
	check("deploy\t--password\t<<-x9!>>");
	check("deploy\t--client-secret=<<a b;c>>");
	check("env\tAWS_SECRET_ACCESS_KEY=<<a/b+c>>\tPGPASSWORD=<<x>>\tDB_PASS=<<y>>\tHOME=/home/a\tmake");
	check("java\t-Dsonar.token=<<abc>>\t-storepass\t<<changeit>>\t-PapiKey=<<k>>");
	check("cmake\t-DAPI_TOKEN:STRING=<<abc>>");
	check("docker\tbuild\t--build-arg=NPM_TOKEN=<<a b>>\t.");
	check("npm\t--//host/:_authToken=<<abc>>");
	check("npm\tconfig\tset\t//host/:_authToken\t<<abc>>");
	check("tool\tTOKEN_PROD=<<0123456789abcdef01>>\t--key\t<<0123456789abcdef01>>");
	check("tool\tServer=db;Password=<<abc>>;Port=1");
}

static void short_options_are_masked_only_for_their_program(void **state)
{
	(void)state;
	check("/usr/bin/curl\t-u\tme:<<abc>>\t-ume:<<abc>>\t--user\tme:<<abc>>\t--user-agent\ta:b");
	check("mysql\t-p<<abc>>\t-p\tshop");
	check("docker\tlogin\t-u\tme\t-p\t<<abc>>");
	check("sshpass\t-p\t<<abc>>\tssh\thost");
	check("openssl\tenc\t-k\t<<abc>>\t-kfile\ta\t-key\ta.pem\t-keyout\tb.pem");
	check("docker\trun\t-u\t1000:1000\t-p\t80:80");
	check("sh\t-c\tsshpass -p <<abc>> true && mkdir -p out");
}

static void urls_lose_their_passwords(void **state)
{
	(void)state;
	check("git\tclone\thttps://me:<<abc>>@example.org/a@b.git");
	check("psql\tpostgres://me:<<a@b>>@db:5432/shop");
	check("psql\tpostgres://me:<<a/b>>@db/shop");
	check("git\thttps://me@example.org:<<abc>>@host/\tssh://git@host:project");
	check("migrate\t-dsn=root:<<abc>>@tcp(db:3306)/shop\tme:<<a/b>>@10.0.0.1\tme:<<abc>>@db");
	check("tool\talpine:3@sha256:ab12\tnpm:left-pad@1.3.0\ta.b:c:1.0@jar\tmailto:me@example.org\tgit@host:a/b");
	check_cut("psql\tpostgres://me:<<abc/def>>", 2);
	check_cut("curl\thttp://localhost:8080/a/b", 2);
	check("tool\tredis://:<<1234>>@db");
	check("git\thttps://<<0123456789abcdef0123456789>>@example.org/");
	check("curl\thttps://example.org/?page=2&access_token=<<abc>>&x=1");
	check("curl\thttp://localhost:8080/@scope/a\thttp://[::1]:80/\tssh://git@example.org:22/a\thttp://a:80");
	check("skopeo\tdocker://alpine:latest");
}

static void headers_and_json_are_masked(void **state)
{
	(void)state;
	check("curl\t-H\tAuthorization: Bearer <<abc>>\t-H\tAccept: text/html");
	check("curl\t-H\tX-Api-Key:<<abc>>\t-H\tCookie: <<a=1; b=\"2\">>");
	check("git\t-c\thttp.extraheader=AUTHORIZATION: basic <<YWJj>>\tfetch");
	check("curl\t-d\t{\"user\": \"me\", \"password\": \"<<a \\\" b>>\", \"n\": 1}");
	check("sh\t-c\tcurl -d \"{\\\"token\\\":\\\"<<abc>>\\\"}\" host");
}

static void known_tokens_are_masked_anywhere(void **state)
{
	(void)state;
	check("echo\tghp_<<A1b2C3d4E5f6G7h8>>");
	check("echo\tx=AKIA<<ABCDEFGH12345678>>,y");
	check("echo\t<<eyJhbGciOiJIUzI1NiJ9.eyJhIjoxfQ.c2ln>>");
	check("echo\t-----BEGIN RSA PRIVATE KEY-----<<\nabc\n-----END RSA PRIVATE KEY----->>");
}

static void scripts_keep_what_follows_the_secret(void **state)
{
	(void)state;
	check("/bin/sh\t-c\tTOKEN=<<abc>> make all");
	check("bash\t-ec\texport PASSWORD='<<a b>>'; tool --password \"<<c d>>\" --token <<e\\ f>>|cat");
	check("sh\t-c\tcurl -H 'Authorization: Basic <<abc>>' -u me:<<abc>> https://me:<<abc>>@host/");
	check("sh\t-c\ttool \"--token=<<a b>>\" next");
	check("sh\t-c\ttool --token=$TOKEN --password \"${PASSWORD}\" --secret '<<$ABC>>'");
	check("sh\t-c\ttool --password \\\n  <<abc>> next");
	check("sh\t-c\t'tool' '--password' '<<a b>>' '--token' '--next'");
	check("python3\t-c\tf(); password = \"<<abc>>\"; run(['tool', '--token', '<<abc>>'])");
	check("ssh\thost\tdeploy --token <<abc>> now");
}

static void cut_arguments_are_masked_up_to_the_cut(void **state)
{
	(void)state;
	check("git\thttps://me:<<hunter2hun>>");
	check("sh\t-c\ttool --password '<<two wo>>");
	check("sh\t-c\tcurl -H \"Authorization: Bearer <<a>>");
	check("curl\t-d\t{\"password\":\"<<ab>>");
	check_cut("git\thttps://<<abcdef01>>", 2);
	check_cut("curl\tftp://a@example.org:<<abc>>", 2);
	check_cut("env\tTOKEN_PRODUCTION=<<abc>>\tghp_<<A1>>", 6);
	check_cut("git\thttps://example.org/a\tKEY_FILE=/etc/a", 6);
	check("tool\t--token=");
	check("tool\t--password");
}

static void ordinary_arguments_are_left_alone(void **state)
{
	(void)state;
	check("cc\t-DHAVE_TOKEN=1\t-DUSE_PASSWORD\tmain.c\t-lsecret\ta.o\t-Rpass=inline\t-o\ttoken\ttoken.c");
	check("cc\t-DPASSWORD_MAX=64\t-Isrc/auth\t-frandom-seed=0123456789abcdef01\t-c\tghs_startup_code.c");
	check("make\t--jobserver-auth=3,4\t--jobserver-auth=fifo:/tmp/GMfifo12345\tPWD=/src\tKEY=name");
	check("psql\t--no-password\tshop\t--password-file=/run/p\t--password\t--host\tdb");
	check("sort\t--key=2,3\t--key\t2\t\t/etc/passwd\tfile");
	check("env\tnpm_config_user_agent_of_this_run_1=x\tSSH_AUTH_SOCK=/tmp/ssh-abc123/agent.1");
	check("docker\trun\tvault-secret/app:1\ttoken:latest\tToken::parse");
	check("./configure\t--enable-auth\tx\t--with-password=yes");
}

static void other_common_forms_are_masked(void **state)
{
	(void)state;
	check("deploy\t--db.password\t<<abc>>\t-oauth-token\t<<abc>>\t--ks-pass\t<<pass:abc>>");
	check(
	    "curl\thttps://example.org/login\t-su\tme:<<abc>>\t-x\tme:<<abc>>@proxy:80\t-u\t<<0123456789abcdef>>:");
	check("curl\thttps://a/?next=https%3A%2F%2Fme%3A<<a%20b>>%40host\thttps://a/?n=%2F%3Ftoken%3D<<abc>>");
	check("curl\t-d\tuser[password]=<<abc>>\t-H\tauthorization:Basic <<abc>>");
	check("curl\t-d\t{\"password\" : \"<<abc>>\", \"token\":\n \"<<abc>>\",\"secret\":\"<<abc>>\"}");
	check("sh\t-c\tcat <\\\n<END\npassword: \"<<abc>>\"\nuser: me\npassword  = <<abc>>\npassword <<abc>>\nEND");
	check("sh\t-c\techo \"machine a login me password <<abc>>\" >.netrc");
	check("python3\t-c\timport os; os.environ[\"API_TOKEN\"]=\"<<abc>>\"");
	check("git\tconfig\tgithub.token\t<<abc>>");
	check("sh\t-c\t@-mysql -p<<abc>>; $(CURL) -u me:<<abc>>; sudo \"${CURL}\" -u me:<<abc>>; $MKDIR -p out");
	check("cargo\tlogin\t<<abc>>");
	check("echo\t<user>me</user><password><<a b>></password>");
	check("redis-cli\tAUTH\t<<me>>\t<<abc>>");
	check("helm\t--set\ta=b,db.password=<<two words>>");
	check("kubectl\tcreate\tsecret\tgeneric\tapp\t--from-literal=db=<<abc>>");
	check("psql\thost=a password= <<abc>>\t-c\tALTER USER me PASSWORD '<<abc>>'");
	check("sh\t-c\tmysql -e 'select 1;' -p<<abc>>; mkdir -p out; PASSWORD= make");
	check("sh\t-c\tcurl \\\n '-u' me:\"<<abc>>\"");
}

static void oracle_logins_lose_their_passwords(void **state)
{
	(void)state;
	check("/u01/bin/sqlplus\t-S\tscott/<<tiger>>@db\t@sql/run.sql\tout/result.txt");
	check("sqlplus\tscott/<<tiger>>");
	check("sqlplus\tscott[app]/<<ti.g@er>>@//db:1521/shop");
	check("sqlplus\tscott/<<\"ti ger\">>@db");
	check("expdp\t\"sys/<<tiger>>@db\tas\tsysdba\"\tdumpfile=a.dmp");
	check("impdp\t'sys/<<tiger>> as sysdba'\tparfile=par/a.par");
	check("rman\ttarget\tsys/<<tiger>>\tcatalog=rcat/<<tiger>>@cat\tlog=/tmp/a");
	check("exp\tscott/<<tiger>>@db");
	check("load.sh\tuserid=scott/<<tiger>>@db\tUSERID=scott/<<tiger>>");
	check("sh\t-c\techo 'connect scott/<<tiger>>@db' | sqlplus /nolog; sqlplus $USER/<<tiger>>@db; ls a/b");
	check_cut("sqlplus\tscott/<<ti.ger>>", 2);

	check("sqlplus\t/\tas\tsysdba\t/@wallet\tscott@db");
	check("sh\t-c\tsqlplus scott/$PASSWORD@db");
	check("mkdir\texp\tdata/lang");
	check("tool\tactions/checkout@v4\tlibrary/alpine@sha256:ab12\tuserid=1000");
}

#define HEX "00112233445566778899aabbccddeeff"

static void hexadecimal_words_are_masked_only_after_the_name_of_a_key(void **state)
{
	(void)state;
	check("md5check\t" HEX);
	check("openssl\tenc\t-K\t<<" HEX ">>\t-iv\t" HEX);
	check("openssl\tdgst\t-macopt\thexkey:<<" HEX ">>");
	check("tool\tset-key\t<<" HEX HEX ">>\ttoken\t<<" HEX ">>\tKEY\t0x<<" HEX ">>");
	check("sh\t-c\ttool key <<" HEX ">> next");

	check("git\tbranch\tfix-token\t" HEX "01234567");
	check("docker\tpull\ttoken:" HEX "01234567\tteam/token:" HEX);
	check("verify\tsigning.key\t" HEX HEX "\tcache-key\t" HEX "\tkey\t0123456789abcdef");
}

static void add_quoted(struct buffer *out, struct slice text, char quote)
{
	buffer_add_char(out, quote);
	for (size_t i = 0; i < text.length; i++) {
		if (quote == '"' && strchr("\"\\$`", text.data[i]))
			buffer_add_char(out, '\\');
		if (quote == '\'' && text.data[i] == quote)
			buffer_add_string(out, "'\\'");
		buffer_add_char(out, text.data[i]);
	}
	buffer_add_char(out, quote);
}

/* Each bit of `quotes` below its highest wraps the command once more, in single or in double quotes. */
static void check_wrapped(const char *command, unsigned quotes)
{
	AUTO_BUFFER struct buffer text = {0}, out = {0};
	buffer_add_string(&text, command);
	for (; quotes > 1; quotes /= 2) {
		struct buffer outer = {0};
		buffer_add_string(&outer, quotes & 2 ? "ssh host " : "sh -c ");
		add_quoted(&outer, buffer_slice(&text), quotes & 1 ? '"' : '\'');
		buffer_deinit(&text);
		text = outer;
	}
	redact_add(&out, buffer_slice(&text), REDACT_SCRIPT);
	assert_null(slice_find(buffer_slice(&out), "hunter"));
	assert_non_null(slice_find(buffer_slice(&out), "kept"));
}

static void secrets_are_masked_at_any_depth_of_quoting(void **state)
{
	(void)state;
	static const char *const commands[] = {
	    "kept --password \"a hunter2\"",
	    "kept PASSWORD='a\" hunter2'",
	    "curl -u 'me:hunter2' kept",
	    "curl -H 'Authorization: Token token=\"hunter2\"' kept",
	    "curl -d '{\"password\": \"a\\/ hunter2\"}' kept",
	    "git clone https://me:\"hunter2\"@host/kept",
	};
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		for (unsigned quotes = 1; quotes < 128; quotes++)
			check_wrapped(commands[i], quotes);
}

static void check_text(enum redact_kind kind, const char *text, const char *expected)
{
	AUTO_BUFFER struct buffer out = {0};
	redact_add(&out, slice_from_string(text), kind);
	assert_string_equal(buffer_string(&out), expected);
}

static void each_kind_of_text_has_its_rules(void **state)
{
	(void)state;
	check_text(REDACT_SCRIPT, "TOKEN=abc deploy --password xyz now", "TOKEN=*** deploy --password *** now");
	check_text(REDACT_MESSAGE, "option '--token=abc'; --token needs a value",
	           "option '--token=***'; --token needs a value");
	check_text(REDACT_SCRIPT, "PASS: test-parser", "PASS: test-parser");
	check_text(REDACT_NAME, "/opt/Zq8xKvB7mN2pL9wR4tY6uE1a/run", "/opt/***/run");
	check_text(REDACT_FOLDER, "/opt/Zq8xKvB7mN2pL9wR4tY6uE1a/run", "/opt/Zq8xKvB7mN2pL9wR4tY6uE1a/run");
	check_text(REDACT_TRACE, "execve(\"/bin/a\", [\"a\", \"--token\", \"x\\\"yz\"], [\"DB_PASS=abc\"...]) = 0",
	           "execve(\"/bin/a\", [\"a\", \"--token\", \"***\"], [\"DB_PASS=***\"...]) = 0");
	check_text(REDACT_TRACE, "write(3, \"GET /\\r\\nCookie: abc\\r\\n\", 20) = 20",
	           "write(3, \"GET /\\r\\nCookie: ***\\r\\n\", 20) = 20");
}

static void random_words_are_masked_anywhere(void **state)
{
	(void)state;
	check("push\t-k\t<<Zq8xKvB7mN2pL9wR4tY6uE1a>>\tx=<<Zq8xKvB7mN2pL9wR4tY6uE1a>>");
	check("curl\thttps://example.org/hooks/12345/<<Zq8xKvB7mN2pL9wR4tY6uE1a>>/json");
	check("sh\t-c\techo <<Zq8x/KvB7+mN2pL9wR4tY6/uE1aHd03Jk>>== | login");
	check("login\t<<k3x9q7vz2mw8j5t1bq6yh4fz0pc7>>\t<<JQ4ZX7KV2MWB5TYH3FZ6PQ7XCV2KJ5WN>>");
	check_cut("curl\thttps://example.org/<<Zq8xKvB7mN2pL9>>", 2);
}

static void hashes_and_generated_names_are_not_secrets(void **state)
{
	(void)state;
	check("git\t9fceb02d0ae598e95dc970b74767f19372d61af8\t3F2504E0-4F89-41D3-9A0C-0305E82C3301");
	check("npm\tsha512-Zq8xKvB7mN2pL9wR4tY6uE1a/Hd03Jk==\th1:Zq8xKvB7mN2pL9wR4tY6uE1a=");
	check("compile\t-buildid\tZq8xKvB7mN2pL9wR4tY6/uE1aHd03JkZq8xKvB7mN");
	check("sed\ts/[^_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789]/_/g");
	check("cmake\t/src/b/CMakeFiles/CMakeScratch/TryCompile-Vg70vB/CMakeFiles/cmTC_8f3a1.dir");
	check("ld\t--defsym=_ZN4core3fmt9Formatter9write_str17h3f1c0a9be2d47785E\ta.k3x9q7vz2mw8j5t1bq6yh4fz0.rcgu."
	      "o");
	check("cc\t/tmp/build.Zq8xKvB7mN2pL9wR4tY6/a.c\tout/.tmpZq8xKvB7mN2pL9wR4tY6\t/tmp/ccXk3J9a.s");
	check(
	    "ls\t/nix/store/8xk4yl1r3n6kbyn05qhan7nbag7npymx-SDL2-2.28/lib\tHttp2ConnectionPoolManager64Test.java");
}

static void nearly_every_generated_token_is_masked(void **state)
{
	(void)state;
	static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	unsigned seed = 1, missed = 0;
	for (int i = 0; i < 1000; i++) {
		char token[40];
		for (size_t j = 0; j < sizeof(token); j++)
			token[j] = alphabet[rand_r(&seed) % 64];
		missed += redact_in_place(token, sizeof(token), REDACT_NAME) > sizeof(token) / 2;
	}
	assert_in_range(missed, 0, 10);
}

static void values_from_the_environment_are_masked_anywhere(void **state)
{
	(void)state;
	check("sh\t-c\tdeploy https://host/it%27s%20a%2Fword");
	redact_learn_variable(SLICE("DEPLOY_TOKEN=winter-blue-kettle"));
	redact_learn_variable(SLICE("DB_PASSWORD_PROD=it's a/word"));
	redact_learn_variable(SLICE("SIGNING_KEY=the first line of the key\nthe second line of the key\n"));
	check("deploy\t-k<<winter-blue-kettle>>\t/srv/<<winter-blue-kettle>>/a\t<<it's a/word>>");
	check("sh\t-c\tdeploy '<<it'\\''s a/word>>' https://host/<<it%27s%20a%2Fword>>");
	check("sh\t-c\tdeploy https://host/<<it%27s%20a%2Fword>>");
	check("echo\t<<the second line of the key>>");
	check_cut("deploy\t-k<<winter-bl>>\twinter-bl", 2);
}

static void ordinary_variables_are_not_learned(void **state)
{
	(void)state;
	static const char *const variables[] = {
	    "POSTGRES_PASSWORD=postgres",
	    "API_TOKEN=abc1",
	    "TOKEN_FILE=deploy-token.txt",
	    "SSH_AUTH_SOCK=agent-1234.sock",
	    "GOOGLE_CREDENTIALS=/etc/ci/account",
	    "SERVICE_KEY=keys/service.json",
	    "CACHE_KEY=linux-node-20",
	    "GIT_AUTHOR_NAME=Build Robot",
	    "GIT_CONFIG_KEY_0=safe.directory",
	    "TOKENIZERS_MODEL=small-model-2",
	};
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		redact_learn_variable(slice_from_string(variables[i]));
		check(strchr(variables[i], '=') + 1);
	}
}

static void the_password_in_an_address_is_learned(void **state)
{
	(void)state;
	redact_learn_variable(SLICE("DATABASE_URL=postgres://me:green-oak-ladder@db/app"));
	redact_learn_variable(SLICE("CONNECTION_STRING=Server=db;Password=quiet-river-lamp;User=me"));
	redact_learn_variable(SLICE("SITE_URL=https://plain-host-name.example/app"));
	AUTO_BUFFER struct buffer masked = {0};
	redact_add(&masked, SLICE("green-oak-ladder quiet-river-lamp plain-host-name"), REDACT_FOLDER);
	assert_string_equal(buffer_string(&masked), "*** *** plain-host-name");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(options_and_variables_are_masked),
	    cmocka_unit_test(short_options_are_masked_only_for_their_program),
	    cmocka_unit_test(urls_lose_their_passwords),
	    cmocka_unit_test(headers_and_json_are_masked),
	    cmocka_unit_test(known_tokens_are_masked_anywhere),
	    cmocka_unit_test(scripts_keep_what_follows_the_secret),
	    cmocka_unit_test(cut_arguments_are_masked_up_to_the_cut),
	    cmocka_unit_test(ordinary_arguments_are_left_alone),
	    cmocka_unit_test(other_common_forms_are_masked),
	    cmocka_unit_test(oracle_logins_lose_their_passwords),
	    cmocka_unit_test(hexadecimal_words_are_masked_only_after_the_name_of_a_key),
	    cmocka_unit_test(secrets_are_masked_at_any_depth_of_quoting),
	    cmocka_unit_test(each_kind_of_text_has_its_rules),
	    cmocka_unit_test(random_words_are_masked_anywhere),
	    cmocka_unit_test(hashes_and_generated_names_are_not_secrets),
	    cmocka_unit_test(nearly_every_generated_token_is_masked),
	    cmocka_unit_test(values_from_the_environment_are_masked_anywhere),
	    cmocka_unit_test(ordinary_variables_are_not_learned),
	    cmocka_unit_test(the_password_in_an_address_is_learned),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
