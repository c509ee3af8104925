#include "../support/unit.h"

#include "label/label.h"

/* Spaces part the arguments; in one, "~" is a space and a final "^" marks a cut. A NULL path is argv[0]. */
static struct exec *make_exec(const char *path, const char *command)
{
	AUTO_BUFFER struct buffer arguments = {0};
	struct slice whole = slice_from_string(command), rest = whole, word;
	uint64_t cuts = 0;
	for (size_t index = 0; slice_split(&rest, ' ', &word); index++) {
		bool is_cut = slice_ends_with(word, "^");
		cuts |= (uint64_t)is_cut << MIN(index, 63);
		for (size_t i = 0; i < word.length - is_cut; i++)
			buffer_add_char(&arguments, word.data[i] == '~' ? ' ' : word.data[i]);
		buffer_add_char(&arguments, '\0');
	}
	return exec_of_command(path ? slice_from_string(path) : slice_until(whole, " "), buffer_slice(&arguments),
	                       cuts);
}

static void expect_at(const char *path, const char *command, const char *expected)
{
	AUTO_FREE struct exec *exec = make_exec(path, command);
	AUTO_BUFFER struct buffer label = {0}, program = {0};
	label_of(exec, &label);
	assert_string_equal(buffer_string(&label), expected);
	label_program(exec, &program);
	assert_true(slice_starts_with(buffer_slice(&label), buffer_string(&program)));
	assert_true(label_subject_index(exec) < MAX(exec->argument_count, 1));
}

static void expect(const char *command, const char *expected)
{
	expect_at(NULL, command, expected);
}

static void a_program_started_through_the_loader_has_its_own_name(void **state)
{
	(void)state;
	expect("/lib64/ld-linux-x86-64.so.2 --library-path /opt/lib /opt/bin/git status", "git status");
	expect("/lib/ld-musl-aarch64.so.1 -- ./python3 gen.py", "python3 gen.py");
	expect_at("/system/bin/linker64", "cc /data/usr/bin/cc -c a.c", "cc a.c");
	expect("/lib64/ld-linux-x86-64.so.2 --list /bin/ls", "ld-linux-x86-64.so.2");
	expect("/usr/bin/ld.so /opt/long/pa^", "ld.so");
	expect("./linker main.o", "linker");
}

static void interpreters_show_their_script(void **state)
{
	(void)state;
	expect("/usr/bin/python3 /home/dev/projects/proj/gen_tables.py tables.h", "python3 gen_tables.py");
	expect("python3.11 -u -W ignore tools/gen.py -c x", "python3.11 gen.py");
	expect("python3 -m pytest -q tests", "python3 -m pytest");
	expect("python3 -mvenv env", "python3 -m venv");
	expect("python3 -mdoc x", "python3 -m doc");
	expect("python3 -Bm pip install x", "python3 -m pip");
	expect("python3 -c print(1)", "python3 -c");
	expect("python3 - a", "python3");
	expect("node -r ts/register /w/p/node_modules/jest/cli.js", "node jest/cli.js");
	expect("perl -ne print file", "perl -e");
	expect("perl -Ilib -w build.pl", "perl build.pl");
	expect("ruby -I lib x.rb", "ruby x.rb");
	expect("java -Xmx1g -cp a.jar:b.jar org.demo.Main x", "java org.demo.Main");
	expect("java -jar /p/build/tool.jar x", "java tool.jar");
	expect("awk -v a=1 -f sum.awk data", "awk sum.awk");
	expect("awk {print} data", "awk");
}

static void shells_show_their_first_program(void **state)
{
	(void)state;
	expect("bash -euo pipefail ci/run.sh", "bash run.sh");
	expect("/bin/sh -c cd~/p/b~&&~/usr/bin/cmake~-E~x", "sh -c cmake");
	expect("sh -ec A='x~y'~B=$(date~+%s)~exec~\"/p/my~tool\"~1", "sh -c my tool");
	expect("sh -c echo~a~b;~gzip~x", "sh -c gzip");
	expect("sh -c #~note\n~~make~all", "sh -c make");
	expect("sh -c $CC~x.c", "sh -c");
	expect("sh -s argument", "sh");
	expect("sh -c out=$(pytest~-q);~echo~\"$out\"", "sh -c pytest");
	expect("sh -c echo~\"a~`git~log`\"", "sh -c git");
	expect("sh -c echo~'$(git~log)'~$((1+2))", "sh -c");
	expect("sh -c cd~$(dirname~$(pwd))~&&~make", "sh -c make");
}

static void toolchains_show_their_file(void **state)
{
	(void)state;
	expect(
	    "cc1 -quiet -MT CMakeFiles/d.dir/src/big.c.o /home/dev/proj/src/big.c -dumpdir CMakeFiles/d.dir/src/ "
	    "-dumpbase big.c.c -dumpbase-ext .c -o /var/tmp/ccxDm47h.s",
	    "cc1 big.c");
	expect("cc1 -quiet -MD big.c.d big.c", "cc1 big.c");
	expect("cc -MD big.c", "cc big.c");
	expect("aarch64-linux-gnu-gcc-12 -include config.h -c ed25519.c", "aarch64-linux-gnu-gcc-12 ed25519.c");
	expect("clang++-15 -c X86ISelLowering.cpp -o /tmp/X-0a1b2c.o", "clang++-15 X86ISelLowering.cpp");
	expect("as --64 -o src/m1.o /var/tmp/ccdfebwn.s", "as m1.o");
	expect("as --64 -o /scratch/ccAAAAAA.o /scratch/ccdfebwn.s", "as");
	expect("cc -o build/app a.o b.o", "cc app");
	expect("ld.gold -o /p/out/libz.so a.o", "ld.gold libz.so");
	expect("rustc --edition 2021 --crate-name serde src/lib.rs", "rustc serde");
	expect("cc1 -MD obj/a.c.d -MF obj/a.c.o.d /w/proj/a.c", "cc1 a.c");
	expect("cc -MD a.c", "cc a.c");
	expect("gcc --version", "gcc");
}

static void sources_with_one_name_stay_apart(void **state)
{
	(void)state;
	expect("cc -c src/a/util.c", "cc a/util.c");
	expect("cc -c ./src/b/util.c", "cc b/util.c");
	expect("cc -c /home/dev/proj/src/a/util.c", "cc a/util.c");
	expect("cc -c ../proj/src/a/util.c", "cc a/util.c");
	expect("cc -c /home/dev/proj/tests/util.c", "cc tests/util.c");
	expect("cc -c drivers/net/core.c", "cc drivers/net/core.c");
	expect("cc -c /w/proj/net/util.c -o CMakeFiles/d.dir/net/util.c.o", "cc net/util.c");
	expect("cc -c /w/proj/one/src/util.c -o one/src/util.o", "cc one/src/util.c");
}

static void the_checkout_never_shows(void **state)
{
	(void)state;
	static const char *const checkouts[] = {
	    "/var/tmp/checkout-UQn50D", "/build/proj-a",     "/home/dev/src/proj-b",       "/usr/src/proj-1.2",
	    "/var/lib/ci/job/proj",     "/src/proj",         "/home/a/go/src/host/a/proj", "../proj-a",
	    "/w/src/checkout-UQn50D",   "/tmp/tests/proj-a",
	};
	for (size_t i = 0; i < COUNT_OF(checkouts); i++) {
		AUTO_FREE char *top = xasprintf("cc -c %s/main.c -o %s/main.o", checkouts[i], checkouts[i]);
		AUTO_FREE char *nested = xasprintf("cc -c %s/src/a/util.c", checkouts[i]);
		AUTO_FREE char *script = xasprintf("python3 %s/gen.py", checkouts[i]);
		expect(top, "cc main.c");
		expect(nested, "cc a/util.c");
		expect(script, "python3 gen.py");
	}
}

static void names_made_up_for_one_run_are_masked(void **state)
{
	(void)state;
	expect("sh /tmp/tmp.hFIT44HYKE", "sh tmp.*");
	expect("python3 /tmp/tmpab_cdefg.py", "python3 tmp*.py");
	expect("sh /tmp/job.abcdef", "sh job.*");
	expect("sh /tmp/step87.sh", "sh step*.sh");
	expect("sh run.10867.sh", "sh run.*.sh");
	expect("bash /r/_temp/0b9f1c2e-aaaa-4bcd-9e01-abcdefabcdef.sh", "bash *.sh");
	expect("target/debug/deps/demo-0123456789abcdef", "demo-*");
	expect("ld -o TryCompile-Nzvjtn a.o", "ld TryCompile-*");
	expect("cc --token=*** a.c", "cc a.c");
	expect("ld -o cmTC_4fa1b a.o", "ld cmTC_*");
	expect("python3 /tmp/generate.py", "python3 generate.py");
	expect("cc -c module_0001.c", "cc module_0001.c");
}

static void tools_show_their_subcommand(void **state)
{
	(void)state;
	expect("git -C /p -c a.b=c status -s", "git status");
	expect("cmake -E cmake_echo_color --green", "cmake -E cmake_echo_color");
	expect("cmake --build proj/b", "cmake --build");
	expect("cmake /p/proj-a", "cmake");
	expect("npm run build:prod", "npm run build:prod");
	expect("cargo +nightly build", "cargo build");
	expect("sleep 0.5", "sleep 0.5");
	expect("sed s/a/b/ x.c", "sed");
}

static void wrappers_show_what_they_run(void **state)
{
	(void)state;
	expect("env -u X A=1 python3 gen.py", "env python3 gen.py");
	expect("timeout -k 1 30 nice -n 5 /p/test.sh", "timeout nice test.sh");
	expect("ccache gcc -c src/a.c", "ccache gcc a.c");
	expect("env", "env");
}

static void secrets_are_never_the_subject(void **state)
{
	(void)state;
	expect("kubectl --token hunter2 get pods", "kubectl get");
	expect("node --api-key hunter2 x.js", "node x.js");
	expect("env TOKEN=a/hunter2 curl", "env curl");
	expect("sh -c TOKEN='a~hunter2'~curl", "sh -c curl");
	expect("env -S curl~-u~me:hunter2", "env");
	expect("node --id ghp_0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX x.js", "node");
	expect("node --cookie hunter2 fetch.js", "node fetch.js");
	expect("sh -c DB_PASS=\"a\\\"b~hunter2~c\"~migrate", "sh -c migrate");
	expect("openssl -k hunter2", "openssl");
	expect("timeout 5 env DB_PASS= sshpass -p hunter2 ssh", "timeout env sshpass");
	expect("deno run https://me:hunter2@host", "deno run");
}

static void cut_arguments_fall_back_on_whole_ones(void **state)
{
	(void)state;
	expect("cc1 /home/dev/projects/proj/src/main^ -dumpdir CMakeFiles/d.dir/src/a/ -dumpbase main.c.c",
	       "cc1 a/main.c");
	expect("cc -MT CMakeFiles/d.dir/src/main.c.o -c /home/dev/proj/x.c^", "cc main.c");
	expect("cc -o src/big.o -c /var/tmp/checkout-UQ^", "cc big.o");
	expect("python3 /home/dev/projects/proj-a^ other.py", "python3");
	expect("sh -c /usr/bin/cmake~-E~cm^", "sh -c cmake");
	expect("sh -c cd~/p~&&~/home/proj-a^", "sh -c");
}

static void a_program_without_a_telling_path_uses_its_first_argument(void **state)
{
	(void)state;
	expect_at("/proc/self/exe", "runc init", "runc");
	expect_at("", "/bin/git log", "git log");
	expect_at("", "", "(unknown)");
}

static void expect_in_package(const char *command, const char *package, const char *hook, const char *expected)
{
	AUTO_FREE struct exec *exec = make_exec(NULL, command);
	AUTO_BUFFER struct buffer label = {0};
	exec->context =
	    &(struct exec_context){.package = slice_from_string(package), .hook = slice_from_string(hook)};
	label_of(exec, &label);
	assert_string_equal(buffer_string(&label), expected);
}

static void build_scripts_and_install_hooks_name_their_package(void **state)
{
	(void)state;
	expect("/p/target/debug/build/proc-macro2-5f1c9a0be3d24c77/build-script-build",
	       "build-script-build (proc-macro2)");
	expect("rustc --crate-name build_script_build --out-dir /p/build/libc-0a8d3e61c7b2f945",
	       "rustc build_script_build (libc)");
	expect("/p/some-other-folder-with-a-long-name/build-script-build", "build-script-build");
	expect_in_package("/p/out/build-script-main", "ring", "", "build-script-main (ring)");
	expect_in_package("cc -c a.c", "ring", "", "cc a.c");
	expect_in_package("node install.js", "esbuild", "postinstall", "node install.js (esbuild postinstall)");
	expect_in_package("sh -c node-gyp~rebuild", "fast", "install", "sh -c node-gyp (fast install)");
	expect_in_package("node build.js", "app", "build", "node build.js");
}

static void only_what_is_translated_is_a_source(void **state)
{
	(void)state;
	static const char *const sources[] = {"cc -c a.c", "ccache gcc a.c", "as -o a.o", "rustc --crate-name a"};
	static const char *const others[] = {"cc -o app a.o", "ccache gcc -v", "ld -o app", "python3 a.py",
	                                     "awk -f a"};
	for (size_t i = 0; i < COUNT_OF(sources) + COUNT_OF(others); i++) {
		bool is_source = i < COUNT_OF(sources);
		AUTO_FREE struct exec *exec = make_exec(NULL, is_source ? sources[i] : others[i - COUNT_OF(sources)]);
		assert_int_equal(label_names_source(exec), is_source);
	}
}

static void an_env_hop_takes_the_label_of_its_script(void **state)
{
	(void)state;
	AUTO_FREE struct exec *script = make_exec("/usr/bin/npm", "npm install");
	AUTO_FREE struct exec *interpreter = make_exec("/usr/bin/node", "node /usr/bin/npm install");
	AUTO_BUFFER struct buffer label = {0};
	((struct exec_extras *)exec_extras(interpreter))->env_script = script;
	assert_true(slice_is(label_of(interpreter, &label), "npm install"));
	assert_true(slice_is(label_program(interpreter, &label), "npm"));
	assert_int_equal(label_subject_index(script), 1);
	assert_int_equal(label_subject_index(interpreter), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_program_started_through_the_loader_has_its_own_name),
	    cmocka_unit_test(interpreters_show_their_script),
	    cmocka_unit_test(shells_show_their_first_program),
	    cmocka_unit_test(toolchains_show_their_file),
	    cmocka_unit_test(sources_with_one_name_stay_apart),
	    cmocka_unit_test(the_checkout_never_shows),
	    cmocka_unit_test(names_made_up_for_one_run_are_masked),
	    cmocka_unit_test(tools_show_their_subcommand),
	    cmocka_unit_test(wrappers_show_what_they_run),
	    cmocka_unit_test(secrets_are_never_the_subject),
	    cmocka_unit_test(cut_arguments_fall_back_on_whole_ones),
	    cmocka_unit_test(a_program_without_a_telling_path_uses_its_first_argument),
	    cmocka_unit_test(build_scripts_and_install_hooks_name_their_package),
	    cmocka_unit_test(only_what_is_translated_is_a_source),
	    cmocka_unit_test(an_env_hop_takes_the_label_of_its_script),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
