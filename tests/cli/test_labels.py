"""Labels on real logs. tests/unit/label.c has the rules one by one."""
import pytest
from harness import DATA, all_execs, strace


def labels(log):
    return [row['label'] for row in all_execs(log)['execs']]


@pytest.mark.parametrize('name, expected', [
    ('cmake-build', {'cc1 parser_big.c', 'cc parser_big.c', 'python3 gen_tables.py', 'cmake -E cmake_echo_color'}),
    ('background-then-wait', {'wait.sh', 'sleep 0.5', 'sleep 0.2'}),
    ('pyenv-shim', {'pyenv exec python3', 'pyenv-hooks', 'python3'}),
])
def test_stored_workloads(name, expected):
    found = set(labels(DATA / 'workloads' / f'{name}.log'))
    assert expected <= found and 'bash' not in found


def test_a_build_has_the_same_labels_in_any_checkout(tmp_path):
    def build(name):
        checkout = tmp_path / name
        for source in 'main.c', 'src/a/util.c', 'src/b/util.c':
            (checkout / source).parent.mkdir(parents=True, exist_ok=True)
            (checkout / source).write_text('int main(void) { return 0; }\n')
        (checkout / 'build.sh').write_text('cc -MD "$PWD/main.c" -o "$PWD/app"\n'
                                           'cc -c "$PWD/src/a/util.c" -o a.o\ncc -c src/b/util.c -o b.o\n')
        return labels(strace(tmp_path / f'{name}.log', 'sh', checkout / 'build.sh', cwd=checkout,
                             flags=('-f', '-ttt', '-s', '4096', '-e', 'trace=%process')))
    first = build('proj-a')
    assert first == build('checkout-UQn50D')
    assert {'sh build.sh', 'cc main.c', 'cc a/util.c', 'cc b/util.c'} <= set(first)
