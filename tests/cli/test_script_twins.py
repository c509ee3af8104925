"""Random shell scripts in which every command is the same, so that only the shell's state tells its line.

Each reads the number of its line from its standard input, which the recorder does not look at.
"""
import itertools
import os
import random

import pytest

from harness import all_execs
from recording import record, write_script
from script_marks import SHELLS, write_files, readable_cpu_only

pytestmark = readable_cpu_only
ROUNDS = int(os.environ.get('EXECTIME_TWIN_ROUNDS', 1))
COMMANDS = ['./say <@', './say <@', '$say <@', './say <@ | :', ': | ./say <@', './say <@ & wait', '( ./say <@ )',
            'value=$(./say <@)', 'value=`./say <@`', "eval './say <@'", '( eval "./say <@" )', ': "$(./say <@; :)"',
            'eval "$blank_lines ./say <@"', '( exec ./say <@ )', ':', '', '# A comment.', ': \\\n  more']
BLOCKS = [('{ :', '}'), ('( :', ')'), ('( :', ') |\n  :'), ('{ :', '} | :'), ('{ :', '} & wait'), ('value=$( :', ')'),
          ('if :; then :', 'fi'), ('for i in 1; do :', 'done'), ('while :; do :', 'break; done'),
          ('case a in a) :', ';; esac'), ('NAME() { :', '}\nNAME'), ('NAME() { :', '}\nvalue=$(NAME)'),
          ('NAME() { :', '}\neval NAME'), ('NAME() { :', '}\nNAME | :')]


def invent(chance, names, depth):
    lines = []
    for _ in range(chance.randint(1, 4) if depth else 12):
        if depth < 3 and chance.random() < 0.35:
            start, end = chance.choice(BLOCKS)
            name = f'f{next(names)}'
            lines += [start.replace('NAME', name), invent(chance, names, depth + 1), end.replace('NAME', name)]
        else:
            lines.append(chance.choice(COMMANDS))
    return '\n'.join(lines)


@pytest.mark.parametrize('seed', range(ROUNDS))
@pytest.mark.parametrize('shell', SHELLS)
def test_a_line_is_right_or_missing(tmp_path, shell, seed):
    text = "say=./say blank_lines='\n\n'\n./say <@\n" + invent(random.Random(seed), itertools.count(), 0)
    lines = dict(enumerate(text.split('\n'), 1))
    write_files(tmp_path, {'main.sh': ''.join(line.replace('@', f'n{number}') + '\n' for number, line in lines.items()),
                           **{f'n{number}': f'{number}\n' for number, line in lines.items() if '@' in line}})
    write_script(tmp_path / 'say', '#!/bin/sh\nread -r line\nexec /bin/true "$line"\n')
    runs = [run for run in all_execs(record(tmp_path, shell, 'main.sh'))['execs'] if run['path'] == '/bin/true']
    found = [(int(run['argv'][1]), run['script'][0]['line']) for run in runs if run['script']]
    assert len(runs) == text.count('@') and found
    assert [(right, given) for right, given in found if right != given] == []
