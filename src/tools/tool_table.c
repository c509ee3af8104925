/* One row for each tool, and the search for a program's row. */
#include <pthread.h>

#include "base/cursor.h"
#include "base/map.h"
#include "tools/tool.h"

#define COMPILER_VALUED                                                                                        \
	"-o -I -L -D -U -x -MF -MT -MQ -include -imacros -isystem -iquote -idirafter -dumpbase -dumpbase-ext "     \
	"-dumpdir -auxbase -auxbase-strip -main-file-name -dependency-file -Xlinker -T"
#define CONTAINER_VALUED                                                                                       \
	"-H --host -c --context --config -l --log-level -n --namespace --kubeconfig -s --server --user"
#define CONTAINER_SHOWN "compose buildx image container"
#define CARGO_VALUED "-C -Z --config --color --manifest-path"
#define SUBCOMMAND_VALUED "-R --cwd -C -H -M -t -p --package"
#define WRAPPER_VALUED "-i -o -e -f -s --format --output"
#define BUILDS_TARGETS (ROLE_RUNS_JOBS | ROLE_TAKES_JOBS_IN_ORDER | ROLE_HAS_TARGETS)

static const struct tool tools[] = {
    /* Interpreters */
    {"sh bash dash ash zsh ksh mksh csh tcsh fish", LABEL_SHELL, ROLE_SHELL,
     "-o +o -O +O --rcfile --init-file"},
    {"python pypy", LABEL_SCRIPT, .valued = "-W -X --check-hash-based-pycs", .shown = "-m", .code = "-c"},
    {"node nodejs ts-node tsx", LABEL_SCRIPT,
     .valued = "-r --require --import --loader --experimental-loader -C --conditions",
     .code = "-e -p --eval --print"},
    {"perl", LABEL_SCRIPT, .valued = "-I", .code = "-e -E"},
    {"ruby jruby", LABEL_SCRIPT, .valued = "-I -r -C -E", .code = "-e"},
    {"php", LABEL_SCRIPT, .valued = "-c -d -z", .naming = "-f", .code = "-r"},
    {"lua luajit Rscript julia tclsh guile escript elixir groovy", LABEL_SCRIPT, .valued = "-l -L",
     .code = "-e -c"},
    {"java", LABEL_SCRIPT,
     .valued =
         "-cp -classpath --class-path -p --module-path --add-modules --add-opens --add-exports --add-reads "
         "--patch-module --source",
     .naming = "-jar -m --module"},

    /* Toolchains */
    {"cc c++ gcc g++ xgcc xg++ cpp clang clang++ clang-cl clang-tidy gfortran flang gdc icc icx icpx nvcc tcc "
     "emcc em++ as gas nasm yasm javac kotlinc scalac ghc ocamlc ocamlopt swiftc valac cython protoc moc bison "
     "yacc flex lex",
     LABEL_COMPILER, .valued = COMPILER_VALUED},
    /* Unlike their driver, these take a file after -MD, whose name looks like that of a D source. */
    {"cc1 cc1plus cc1obj cc1objplus f951 d21 gnat1", LABEL_COMPILER, .valued = COMPILER_VALUED " -MD -MMD"},
    {"rustc rustdoc clippy-driver", LABEL_OPTION, .naming = "--crate-name", .names_source = true},
    {"compile asm", LABEL_OPTION, .naming = "-p", .names_source = true}, /* Go's */
    {"ld ld.bfd ld.gold ld.lld ld.mold lld mold wasm-ld collect2", LABEL_LINKER, ROLE_LINKER},
    {"ar", LABEL_NAME, ROLE_LINKER},

    /* Job runners */
    {"make gmake bmake", LABEL_NAME, BUILDS_TARGETS, "-C -f -I -o -W -E --directory --file --makefile",
     .jobs = {"-j --jobs", "MAKEFLAGS", .uses_jobserver = true}},
    {"ninja ninja-build samu", LABEL_NAME, BUILDS_TARGETS, "-C -f -k -l -d -t -w",
     .jobs = {"-j", .is_parallel_by_default = true, .extra_jobs = 2}},
    {"ctest", LABEL_NAME, ROLE_RUNS_JOBS | ROLE_TAKES_JOBS_IN_ORDER, "-C -R -E -L -D -S -I -O -T",
     .jobs = {"-j --parallel", "CTEST_PARALLEL_LEVEL"}},
    {"xargs", LABEL_WRAPPER, ROLE_RUNS_JOBS | ROLE_TAKES_JOBS_IN_ORDER | ROLE_READS_INPUT,
     "-a -d -E -I -L -n -P -s --max-args --max-procs", .jobs = {"-P --max-procs"}},
    {"cargo", LABEL_SUBCOMMAND, ROLE_RUNS_JOBS, CARGO_VALUED,
     .jobs = {"-j --jobs", "CARGO_BUILD_JOBS", .is_parallel_by_default = true, .uses_jobserver = true}},

    /* Build systems, package managers and other programs with subcommands */
    {"git", LABEL_SUBCOMMAND, .valued = "-C -c --git-dir --work-tree --namespace --config-env"},
    {"cmake", LABEL_OPTION, .shown = "-E -P", .code = "--build --install --check-build-system"},
    {"npm pnpm yarn bun deno", LABEL_SUBCOMMAND,
     .valued = "-C --prefix --cwd --dir -w --workspace --filter --registry",
     .shown = "run run-script exec task"},
    {"go", LABEL_SUBCOMMAND, .valued = "-C", .shown = "mod tool"},
    {"rustup", LABEL_SUBCOMMAND, .valued = CARGO_VALUED},
    {"pip pipx uv poetry conda mamba micromamba pyenv rbenv gem bundle composer", LABEL_SUBCOMMAND,
     .valued = "--python --proxy --cache-dir --log --directory --project -C", .shown = "run exec pip"},
    {"podman buildah kubectl helm", LABEL_SUBCOMMAND, .valued = CONTAINER_VALUED, .shown = CONTAINER_SHOWN},
    {"apt apt-get apt-cache dnf yum apk zypper snap flatpak brew nix", LABEL_SUBCOMMAND, .valued = "-o -c -t"},
    {"hg svn meson dotnet systemctl terraform openssl busybox npx", LABEL_SUBCOMMAND,
     .valued = SUBCOMMAND_VALUED},
    {"dh", LABEL_SUBCOMMAND, ROLE_CALLS_STEPS, SUBCOMMAND_VALUED},
    {"debuild dpkg-buildpackage", LABEL_NAME, ROLE_CALLS_STEPS},

    /* Clients of a daemon */
    {"docker", LABEL_SUBCOMMAND, ROLE_CLIENT, CONTAINER_VALUED, .shown = CONTAINER_SHOWN,
     .profiler = "docker build --progress=plain"},
    {"docker-buildx docker-compose", LABEL_NAME, ROLE_CLIENT, .profiler = "docker build --progress=plain"},
    {"buildctl", LABEL_NAME, ROLE_CLIENT, .profiler = "buildctl build --progress=plain"},
    {"gradle gradlew", LABEL_NAME, ROLE_CLIENT, .no_daemon = "--no-daemon", .profiler = "gradle --profile"},
    {"bazel", LABEL_SUBCOMMAND, ROLE_CLIENT, SUBCOMMAND_VALUED, .no_daemon = "--batch",
     .profiler = "bazel build --profile=FILE"},
    {"bazelisk bazel-real", LABEL_NAME, ROLE_CLIENT, .no_daemon = "--batch",
     .profiler = "bazel build --profile=FILE"},
    {"mvnd buck", LABEL_NAME, ROLE_CLIENT, .no_daemon = "--no-daemon"},
    {"sccache", LABEL_WRAPPER, ROLE_CLIENT, "--tag --mode", .profiler = "sccache --show-stats"},

    /* Programs that run another command */
    {"env", LABEL_WRAPPER, .valued = "-u --unset -C --chdir"},
    {"nice ionice", LABEL_WRAPPER, .valued = "-n -c --adjustment --class --classdata"},
    {"nohup setsid stdbuf time eatmydata", LABEL_WRAPPER, .valued = WRAPPER_VALUED},
    {"fakeroot", LABEL_WRAPPER, ROLE_CALLS_STEPS, WRAPPER_VALUED},
    {"sudo doas", LABEL_WRAPPER, ROLE_SELDOM_TRACES, "-u -g -h -p -C -D -R -T -U --user --group"},
    {"ccache distcc icecc libtool", LABEL_WRAPPER, .valued = "--tag --mode"},
    {"timeout", LABEL_WRAPPER, ROLE_TIMES_OUT, "-k -s --kill-after --signal", .skipped = 1},
    {"flock", LABEL_WRAPPER, .valued = "-w -E --timeout", .code = "-c", .skipped = 1},
    {"taskset chrt chroot", LABEL_WRAPPER, .skipped = 1},

    /* Programs that use ptrace */
    {"gdb gdbserver strace ltrace lldb-server dlv rr proot exectime", LABEL_NAME, ROLE_DEBUGGER},
    {"perf qemu", LABEL_NAME, ROLE_SELDOM_TRACES},

    /* Small utilities */
    {"sleep usleep", LABEL_DELAY, ROLE_SLEEP},
    {"cat head tail sort uniq wc", LABEL_NAME, ROLE_FILTER | ROLE_READS_FILES},
    {"tee tr", LABEL_NAME, ROLE_FILTER | ROLE_READS_INPUT},
    {"tac", LABEL_NAME, ROLE_FILTER},
    {"cut gzip md5sum sha256sum", LABEL_NAME, ROLE_READS_FILES},
    {"sed grep egrep fgrep jq", LABEL_NAME, ROLE_READS_AFTER_SCRIPT},
    {"awk gawk mawk", LABEL_OPTION, ROLE_READS_AFTER_SCRIPT, .naming = "-f"},
};

/* Filled once, and then only read. */
static struct map tools_by_name;

static void index_tools(void)
{
	for (const struct tool *tool = tools; tool < tools + COUNT_OF(tools); tool++)
		for (struct slice rest = slice_from_string(tool->names), name; slice_split(&rest, ' ', &name);)
			*(const struct tool **)map_obtain(&tools_by_name, name, sizeof(tool)) = tool;
}

static const struct tool *find_exactly(struct slice name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, index_tools);
	const struct tool *const *found = map_find(&tools_by_name, name);
	return found ? *found : NULL;
}

/* "python3.11" becomes "python", and "gcc-12" becomes "gcc". */
static struct slice without_version(struct slice name)
{
	while (name.length && (is_digit(slice_end(name)[-1]) || is_one_of(slice_end(name)[-1], ".-")))
		name.length--;
	return name;
}

const struct tool *tool_find(struct slice program)
{
	static const struct tool unknown;
	const struct tool *tool = find_exactly(program);
	struct slice stem = without_version(program);
	if (!tool && stem.length < program.length)
		tool = find_exactly(stem);
	if (tool)
		return tool;
	/* Only toolchains come with a target's prefix: "aarch64-linux-gnu-gcc". */
	const char *dash = slice_find_last(stem, "-");
	tool = dash ? find_exactly(slice_between(dash + 1, slice_end(stem))) : NULL;
	return tool && (tool->label == LABEL_COMPILER || tool_has_role(tool, ROLE_LINKER)) ? tool : &unknown;
}
