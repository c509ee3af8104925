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
#define PACKAGE_VALUED "--python --proxy --cache-dir --log --directory --project -C"
#define CARGO_VALUED "-C -Z --config --color --manifest-path"
#define SUBCOMMAND_VALUED "-R --cwd -C -H -M -t -p --package"
#define WRAPPER_VALUED "-i -o -e -f -s --format --output"
#define BUILDS_TARGETS (ROLE_RUNS_JOBS | ROLE_HAS_TARGETS)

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
    {"cc c++ gcc g++ xgcc xg++ cpp clang-cl clang-tidy gfortran flang gdc icc icx icpx nvcc tcc "
     "emcc em++ as gas nasm yasm javac kotlinc scalac ghc ocamlc ocamlopt swiftc valac cython protoc moc bison "
     "yacc flex lex",
     LABEL_COMPILER, .valued = COMPILER_VALUED},
    {"clang clang++", LABEL_COMPILER, .valued = COMPILER_VALUED, .profiler = "clang -ftime-trace"},
    /* Unlike their driver, these take a file after -MD, whose name looks like that of a D source. */
    {"cc1 cc1plus cc1obj cc1objplus f951 d21 gnat1", LABEL_COMPILER, .valued = COMPILER_VALUED " -MD -MMD",
     .profiler = "gcc -ftime-report"},
    {"rustc rustdoc clippy-driver", LABEL_OPTION, .naming = "--crate-name", .source_suffixes = ".rs",
     .profiler = "cargo build --timings", .dependency_marks = "--cap-lints",
     .cache =
         "Keep the `target` folder of the cargo{at}, and `~/.cargo`, between runs, with `Cargo.lock` as the "
         "key of the cache. It grows until you run `cargo clean`."},
    /* Go's compiler, assembler and checker. */
    {"compile asm vet", LABEL_OPTION, .naming = "-p", .source_suffixes = ".go .s",
     .dependency_marks = "-std /pkg/mod/ /vendor/",
     .cache =
         "Keep the folder that `go env GOCACHE` prints between runs of the go{at}, with `go.sum` as the key of "
         "the cache. `go test` then also reuses results, unless you give it `-count=1`."},
    {"ld ld.bfd ld.gold ld.lld ld.mold lld mold wasm-ld collect2", LABEL_LINKER, ROLE_LINKER},
    {"ar", LABEL_NAME, ROLE_LINKER},

    /* Job runners */
    {"make gmake bmake", LABEL_NAME, BUILDS_TARGETS | ROLE_READS_MAKEFILE,
     "-C -f -I -o -W -E --directory --file --makefile", .generated_marks = "CMakeFiles/",
     .jobs = {"-j --jobs", "MAKEFLAGS", .uses_jobserver = true, .setting = "MAKEFLAGS=-j$(nproc)",
              .reorder =
                  "List `{job}` first among the prerequisites that lead to it, so that make starts it first. "
                  "That gains nothing if it needs the results of the others, and it changes the order in `$^`.",
              .unpool =
                  "Remove `.NOTPARALLEL` from the Makefile with the rule{rule}. First declare the order that "
                  "it protects as prerequisites."}},
    {"ninja ninja-build samu", LABEL_NAME, BUILDS_TARGETS, "-C -f -k -l -d -t -w",
     .jobs = {"-j", .is_parallel_by_default = true, .extra_jobs = 2,
              .unpool =
                  "Take the job{rule} out of its pool: drop `USES_TERMINAL` or `JOB_POOL` in CMake, "
                  "`console: true` in Meson, or `pool =` in a ninja file. It then has no terminal, and needs "
                  "memory beside other jobs."}},
    {"ctest", LABEL_NAME, ROLE_RUNS_JOBS, "-C -R -E -L -D -S -I -O -T",
     .jobs = {"-j --parallel", "CTEST_PARALLEL_LEVEL", .setting = "CTEST_PARALLEL_LEVEL=$(nproc)",
              .reorder =
                  "Give the test that runs `{job}` a high `COST` with `set_tests_properties`, so that ctest "
                  "starts it first. That gains nothing if it `DEPENDS` on the others."}},
    {"xargs", LABEL_WRAPPER, ROLE_RUNS_JOBS | ROLE_READS_INPUT,
     "-a -d -E -I -L -n -P -s --max-args --max-procs",
     .jobs = {"-P --max-procs", .reorder = "Put the input for `{job}` first in the list that xargs reads."},
     .batch =
         "Drop `-n`, `-L` or `-I` from the xargs{at}, so that one `{program}` gets many items. It must accept "
         "several at once."},
    {"cargo", LABEL_SUBCOMMAND, ROLE_RUNS_JOBS, CARGO_VALUED,
     .jobs = {"-j --jobs", "CARGO_BUILD_JOBS", .is_parallel_by_default = true, .uses_jobserver = true,
              .setting = "CARGO_BUILD_JOBS=$(nproc)"}},
    {"go", LABEL_SUBCOMMAND, ROLE_RUNS_JOBS, "-C", .shown = "mod tool",
     .jobs = {"-p", "GOFLAGS", .is_parallel_by_default = true, .setting = "GOFLAGS=-p=$(nproc)"}},

    /* Configure steps */
    {"configure", LABEL_NAME, ROLE_GENERATED, .check_marks = "conftest.",
     .cache =
         "Give configure{at} `--cache-file=FILE`, with FILE outside the tree and kept between runs: a new or "
         "empty cache gains nothing. Delete it when the compiler, its flags or the installed headers change."},
    {"config.status config.guess config.sub depcomp install-sh missing test-driver ylwrap", LABEL_NAME,
     ROLE_GENERATED},
    {"cmake", LABEL_OPTION, .shown = "-E -P", .code = "--build --install --check-build-system",
     .check_marks = "cmTC_",
     .bookkeeping_marks = "cmake_echo_color cmake_depends cmake_progress_ cmake_link_script",
     .cache =
         "Keep the build folder of the cmake{at} between runs, since its `CMakeCache.txt` holds the results, "
         "or "
         "preset them with `cmake -C FILE`. They go stale when the compiler or the installed headers change."},
    {"meson", LABEL_SUBCOMMAND, .valued = SUBCOMMAND_VALUED,
     .check_marks = "testfile. sanitycheck meson-private",
     .cache = "Keep the build folder of the meson{at} between runs, and run `meson setup` only if it is "
              "missing. Use "
              "`meson setup --wipe` when the compiler or the installed headers change."},

    /* Build systems, package managers and other programs with subcommands */
    {"git", LABEL_SUBCOMMAND, .valued = "-C -c --git-dir --work-tree --namespace --config-env"},
    {"npx", LABEL_SUBCOMMAND, ROLE_LAUNCHER, SUBCOMMAND_VALUED},
    {"npm pnpm yarn bun deno", LABEL_SUBCOMMAND, ROLE_RUNS_SCRIPTS,
     .valued = "-C --prefix --cwd --dir -w --workspace --filter --registry",
     .shown = "run run-script exec task", .launching = "exec", .scripting = "run run-script test"},
    {"rustup", LABEL_SUBCOMMAND, ROLE_VERSION_MANAGER, CARGO_VALUED},
    {"pyenv rbenv", LABEL_SUBCOMMAND, ROLE_VERSION_MANAGER, PACKAGE_VALUED, .shown = "run exec pip"},
    {"asdf mise nodenv goenv jenv", LABEL_NAME, ROLE_VERSION_MANAGER},
    {"dpkg", LABEL_NAME, .no_sync = "--force-unsafe-io", .always_synced = "/lib/dpkg",
     .skip_sync =
         "Give dpkg{at} `--force-unsafe-io`, or apt `-o Dpkg::Options::=--force-unsafe-io`. Do so only for a "
         "root that is thrown away, since a crash can then leave files empty."},
    {"pytest py.test", LABEL_NAME, .profiler = "pytest --durations=10"},
    {"pip pipx uv poetry conda mamba micromamba gem bundle composer", LABEL_SUBCOMMAND,
     .valued = PACKAGE_VALUED, .shown = "run exec pip"},
    {"podman buildah kubectl helm", LABEL_SUBCOMMAND, .valued = CONTAINER_VALUED, .shown = CONTAINER_SHOWN},
    {"apt apt-get apt-cache dnf yum apk zypper snap flatpak brew nix", LABEL_SUBCOMMAND, .valued = "-o -c -t"},
    {"hg svn dotnet systemctl terraform openssl busybox", LABEL_SUBCOMMAND, .valued = SUBCOMMAND_VALUED},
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
    {"ccache distcc icecc", LABEL_WRAPPER, .valued = "--tag --mode"},
    {"libtool", LABEL_WRAPPER, ROLE_GENERATED, "--tag --mode"},
    {"find", LABEL_NAME, ROLE_RUNS_GIVEN_COMMAND,
     .batch =
         "End the `-exec` of the find{at} with `{} +` in place of `\\;`, so that one `{program}` gets many "
         "files. It must accept several at once, as its last arguments."},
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
    {"basename", .builtin = "${path##*/}"},
    {"dirname", .builtin = "${path%/*}"},
    {"expr", .builtin = "$((a + b))"},
    {"rm rmdir mkdir cp mv ln touch chmod chown install mktemp date kill", LABEL_NAME, ROLE_NO_FIXED_RESULT},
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
