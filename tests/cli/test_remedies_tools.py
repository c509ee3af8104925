"""Each remedy for the work inside a build tool or a package manager, applied as written to the real tool."""
import json
import subprocess
import sys
import zipfile

import pytest
from remedies import Project

FUNCTIONS = 'open close read write fork'.split()
CMAKE = 'cmake_minimum_required(VERSION 3.16)\nproject(x C)\n'
CHECKS = {
    'autoconf': ('configure.ac', f'AC_INIT\nAC_PROG_CC\nAC_CHECK_FUNCS([{" ".join(FUNCTIONS)}])\nAC_OUTPUT\n',
                 './configure --cache-file=$PWD/../kept.cache', '--cache-file=FILE'),
    'cmake': ('CMakeLists.txt', CMAKE + 'include(CheckFunctionExists)\n' +
              ''.join(f'check_function_exists({name} HAVE_{name})\n' for name in FUNCTIONS),
              'cmake -G Ninja -B b', 'CMakeCache.txt'),
    'meson': ('meson.build', "project('x', 'c')\n" +
              ''.join(f"meson.get_compiler('c').has_function('{name}')\n" for name in FUNCTIONS),
              '[ -d b ] || meson setup b', 'only if it is missing'),
}


@pytest.mark.parametrize('tool', CHECKS)
def test_keeping_the_results_of_configure_checks(tmp_path, tool):
    name, text, command, advice = CHECKS[tool]
    project = Project(tmp_path / 'project')
    project.write(name, text)
    if tool == 'autoconf':
        project.prepare('autoconf')
    cold, warm = project.record(command), project.record(command)
    assert advice in cold.remedy('configure') and 'ci.sh:1' in cold.remedy('configure')
    assert not {'tiny_execs', 'repeat', 'no_jobs', 'sleep'} & cold.kinds
    assert warm.count('cc1') <= cold.count('cc1') - len(FUNCTIONS) and 'configure' not in warm.kinds


def test_ninja_in_place_of_cmakes_makefiles(tmp_path):
    project = Project(tmp_path, CMakeLists__txt=CMAKE.replace('x C', 'x NONE') +
                      'add_custom_target(a ALL true COMMENT "a")\n')
    project.prepare('cmake -B make && cmake -B quiet -DCMAKE_RULE_MESSAGES=OFF && cmake -G Ninja -B ninja')
    make, quiet, ninja = (project.record(f'cmake --build {folder}') for folder in ('make', 'quiet', 'ninja'))
    assert '-G Ninja' in make.remedy('generator') and '-DCMAKE_RULE_MESSAGES=OFF' in make.remedy('generator')
    assert make.count('cmake -E') > quiet.count('cmake -E') > ninja.count('cmake -E') == 0


def test_keeping_cargos_target_folder(tmp_path):
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\n'
    project = Project(tmp_path, Cargo__toml=manifest.format('x') + '[dependencies]\nother = "1"\n')
    project.write('src/lib.rs', '')
    project.write('vendor/other/src/lib.rs', '')
    project.write('vendor/other/Cargo.toml', manifest.format('other'))
    project.write('vendor/other/.cargo-checksum.json', '{"files": {}}')
    project.write('.cargo/config.toml', 'source.crates-io.replace-with = "v"\nsource.v.directory = "vendor"\n')
    cold, warm = (project.record('cargo check --offline') for _ in range(2))
    assert 'target folder of the cargo at ci.sh:1' in cold.remedy('dependencies') and 'repeat' not in cold.kinds
    assert cold.count('rustc other') and not warm.count('rustc other')


def test_keeping_gos_cache(tmp_path):
    project = Project(tmp_path, go__mod='module x\ngo 1.16\nrequire example.com/other v1.0.0\n',
                      x__go='package x\nimport _ "example.com/other"\n')
    project.write('proxy/example.com/other/@v/v1.0.0.mod', 'module example.com/other\n')
    with zipfile.ZipFile(tmp_path / 'proxy/example.com/other/@v/v1.0.0.zip', 'w') as archive:
        archive.writestr('example.com/other@v1.0.0/other.go', 'package other\n' +
                         ''.join(f'func F{n}(x int) int {{ return x / {n + 1} }}\n' for n in range(200)))
    project.env.update(GOCACHE=f'{tmp_path}/cache', GOPATH=f'{tmp_path}/path', GOPROXY=f'file://{tmp_path}/proxy',
                       GOSUMDB='off', GOFLAGS='-mod=mod -modcacherw')
    cold, warm = (project.record('go build .') for _ in range(2))
    assert 'GOCACHE' in cold.remedy('dependencies')
    assert cold.count('compile .*other') and not warm.count('compile .*other')


def test_npx_and_nested_scripts(tmp_path):
    scripts = {'inner': 'spell', 'outer': 'npm run inner'}
    project = Project(tmp_path, package__json=json.dumps({'name': 'x', 'scripts': scripts}, indent=1))
    project.write('node_modules/.bin/spell', '#!/bin/sh\n')
    before = project.record('npx --no-install spell; npm run outer')
    assert sorted(finding['remedy'].split('. ')[0] for finding in before.findings) == [
        'Replace npm run inner at package.json:5 with the command of that script',
        'Run node_modules/.bin/spell at ci.sh:1 in place of npx spell']
    project.edit('package.json', 'npm run inner', 'spell')
    after = project.record('node_modules/.bin/spell; npm run outer')
    assert (after.count('spell'), after.count('np[mx]'), after.findings) == (2, before.count('np[mx]') // 3, [])


def test_dpkg_without_fsync(tmp_path):
    """Whether fsync takes time depends on the disk, so this counts the calls. test_findings.py has the finding."""
    project = Project(tmp_path)
    project.write('p/DEBIAN/control', 'Package: p\nVersion: 1\nArchitecture: all\nMaintainer: m\nDescription: d\n')
    for number in range(20):
        project.write(f'p/data/{number}', 'text')
    project.prepare('chmod 755 p/DEBIAN && dpkg-deb -Znone -b p')
    counts = []
    for root, option in ('safe', '--refuse-unsafe-io'), ('unsafe', '--force-unsafe-io'):
        project.prepare(f'mkdir -p {root}/var/lib/dpkg/updates && strace -o calls -e trace=fsync dpkg --root={root} '
                        f'--log=/dev/null --force-not-root --force-bad-path {option} --unpack p.deb')
        counts.append((tmp_path / 'calls').read_text().count('fsync('))
    assert counts[1] <= counts[0] - 20


SILENT_NAME_SERVER = '''import fcntl, socket, struct, subprocess
server = socket.socket(type=socket.SOCK_DGRAM)
fcntl.ioctl(server, 0x8914, struct.pack("16sh22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP
server.bind(("127.0.0.1", 53))
subprocess.run("for f in hosts resolv.conf; do mount --bind $f /etc/$f || exit; done; getent hosts db.test", shell=True)
'''


def test_a_name_in_the_hosts_file(tmp_path):
    """The name server is one of the test's own, in a network namespace that leads nowhere."""
    if subprocess.run('unshare -rmn mount --bind /etc/hosts /etc/hosts', shell=True, capture_output=True).returncode:
        pytest.skip('namespaces are not allowed here')
    project = Project(tmp_path, job__py=SILENT_NAME_SERVER, hosts='',
                      resolv__conf='nameserver 127.0.0.1\noptions timeout:1 attempts:1\nsearch .\n')
    command = f'unshare -rmn {sys.executable} -I -S job.py'
    before = project.record(command)
    assert '/etc/hosts' in before.remedy('name_lookup')
    project.write('hosts', '::1 db.test\n')
    after = project.record(command)
    assert 'name_lookup' not in after.kinds and after.matching('getent')[0]['exit_code'] == 0
