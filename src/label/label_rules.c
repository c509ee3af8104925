#include "label_rules.h"

#include <pthread.h>

#include "base/cursor.h"
#include "base/map.h"

#define COMPILER_VALUED                                                                                        \
	"-o -I -L -D -U -x -MF -MT -MQ -include -imacros -isystem -iquote -idirafter -dumpbase -dumpbase-ext "     \
	"-dumpdir -auxbase -auxbase-strip -main-file-name -dependency-file -Xlinker -T"

static const struct label_rule rules[] = {
    {LABEL_SHELL, "sh bash dash ash zsh ksh mksh csh tcsh fish", "-o +o -O +O --rcfile --init-file"},
    {LABEL_SCRIPT, "python pypy", "-W -X --check-hash-based-pycs", .shown = "-m", .code = "-c"},
    {LABEL_SCRIPT, "node nodejs ts-node tsx",
     "-r --require --import --loader --experimental-loader -C --conditions", .code = "-e -p --eval --print"},
    {LABEL_SCRIPT, "perl", "-I", .code = "-e -E"},
    {LABEL_SCRIPT, "ruby jruby", "-I -r -C -E", .code = "-e"},
    {LABEL_SCRIPT, "php", "-c -d -z", "-f", .code = "-r"},
    {LABEL_SCRIPT, "lua luajit Rscript julia tclsh guile escript elixir groovy", "-l -L", .code = "-e -c"},
    {LABEL_SCRIPT, "java",
     "-cp -classpath --class-path -p --module-path --add-modules --add-opens --add-exports --add-reads "
     "--patch-module --source",
     "-jar -m --module"},
    {LABEL_OPTION, "awk gawk mawk", .naming = "-f"},

    {LABEL_COMPILER,
     "cc c++ gcc g++ xgcc xg++ cpp clang clang++ clang-cl clang-tidy gfortran flang gdc icc icx icpx nvcc tcc "
     "emcc em++ as gas nasm yasm javac kotlinc scalac ghc ocamlc ocamlopt swiftc valac cython protoc moc bison "
     "yacc flex lex",
     COMPILER_VALUED},
    /* Unlike their driver, these take a file after -MD, and its name ends like a D source's. */
    {LABEL_COMPILER, "cc1 cc1plus cc1obj cc1objplus f951 d21 gnat1", COMPILER_VALUED " -MD -MMD"},
    {LABEL_OPTION, "rustc rustdoc clippy-driver", .naming = "--crate-name"},
    {LABEL_OPTION, "compile asm", .naming = "-p"}, /* Go's */
    {LABEL_LINKER, "ld ld.bfd ld.gold ld.lld ld.mold lld mold wasm-ld collect2"},

    {LABEL_SUBCOMMAND, "git", "-C -c --git-dir --work-tree --namespace --config-env"},
    {LABEL_OPTION, "cmake", .shown = "-E -P", .code = "--build --install --check-build-system"},
    {LABEL_SUBCOMMAND, "npm pnpm yarn bun deno", "-C --prefix --cwd --dir -w --workspace --filter --registry",
     .shown = "run run-script exec task"},
    {LABEL_SUBCOMMAND, "go", "-C", .shown = "mod tool"},
    {LABEL_SUBCOMMAND, "cargo rustup", "-C -Z --config --color --manifest-path"},
    {LABEL_SUBCOMMAND, "pip pipx uv poetry conda mamba micromamba pyenv rbenv gem bundle composer",
     "--python --proxy --cache-dir --log --directory --project -C", .shown = "run exec pip"},
    {LABEL_SUBCOMMAND, "docker podman buildah kubectl helm",
     "-H --host -c --context --config -l --log-level -n --namespace --kubeconfig -s --server --user",
     .shown = "compose buildx image container"},
    {LABEL_SUBCOMMAND, "apt apt-get apt-cache dnf yum apk zypper snap flatpak brew nix", "-o -c -t"},
    {LABEL_SUBCOMMAND, "hg svn bazel meson dotnet dh systemctl terraform openssl busybox npx",
     "-R --cwd -C -H -M -t -p --package"},

    {LABEL_WRAPPER, "env", "-u --unset -C --chdir"},
    {LABEL_WRAPPER, "nice ionice", "-n -c --adjustment --class --classdata"},
    {LABEL_WRAPPER, "nohup setsid stdbuf time fakeroot eatmydata", "-i -o -e -f -s --format --output"},
    {LABEL_WRAPPER, "sudo doas", "-u -g -h -p -C -D -R -T -U --user --group"},
    {LABEL_WRAPPER, "xargs", "-a -d -E -I -L -n -P -s --max-args --max-procs"},
    {LABEL_WRAPPER, "ccache sccache distcc icecc libtool", "--tag --mode"},
    {LABEL_WRAPPER, "timeout", "-k -s --kill-after --signal", .skipped = 1},
    {LABEL_WRAPPER, "flock", "-w -E --timeout", .code = "-c", .skipped = 1},
    {LABEL_WRAPPER, "taskset chrt chroot", .skipped = 1},

    {LABEL_DELAY, "sleep usleep"},
};

/* Made once, and then only read, by any thread. */
static struct map rules_by_program;

static void index_rules(void)
{
	for (const struct label_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
		for (struct slice rest = slice_from_string(rule->programs), program; slice_split(&rest, ' ', &program);)
			*(const struct label_rule **)map_obtain(&rules_by_program, program, sizeof(rule)) = rule;
}

static const struct label_rule *find_exactly(struct slice program)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, index_rules);
	const struct label_rule *const *found = map_find(&rules_by_program, program);
	return found ? *found : NULL;
}

/* "python3.11" and "gcc-12" lose their ends. */
static struct slice without_version(struct slice name)
{
	while (name.length && (is_digit(slice_end(name)[-1]) || is_one_of(slice_end(name)[-1], ".-")))
		name.length--;
	return name;
}

const struct label_rule *label_rule_find(struct slice program)
{
	const struct label_rule *rule = find_exactly(program);
	struct slice stem = without_version(program);
	if (!rule && stem.length < program.length)
		rule = find_exactly(stem);
	const char *dash = rule ? NULL : slice_find_last(stem, "-");
	if (!dash)
		return rule;
	/* Only toolchains come with a target's prefix: "aarch64-linux-gnu-gcc". */
	rule = find_exactly(slice_between(dash + 1, slice_end(stem)));
	return rule && (rule->kind == LABEL_COMPILER || rule->kind == LABEL_LINKER) ? rule : NULL;
}
