"""Replayed filters print what the real programs print."""

import subprocess

import pytest

from mantlet.policy.effects import effects_of
from mantlet.policy.effects.replay import replay

LINES = ["# A (note)", "KEY=a+b=c", 'export Name="x y"', "URL=pg://u:p@h:5/d", "a|b  c\\d", "plain"]
FILTERS = r"""
grep KEY
grep -v '^#'
grep -i -e name -e url
grep 'a+b\|(note)'
grep -E 'a+b|(note)'
grep -F 'a|b'
grep -w a
grep -x plain
grep '[[:upper:]]\{3\}='
grep -o '^[^=]*'
grep -oP '(?<=://)\w+:\K\w+'
grep -oE '\<[a-z]\>'
cut -d= -f1
cut -d= -f2-
cut -d : -f 1,3
cut -c2-4
sed 's/=.*/=/'
sed -n 's/^KEY=//p'
sed -E 's#(://\w+):[^@]+@#\1:***@#'
sed 's/\(.\)=/[&\1]/g'
sed '/^#/d;s/a/A/'
sed -n '/=/!p'
awk -F= '{print $1}'
awk -F= '/^K/ {print $2, $NF}'
awk -F= '$1=="URL" {print $1 "!" $2}'
awk '{print $2}'
tr -d '"'
"""


@pytest.mark.parametrize("command", FILTERS.strip().split("\n"))
def test_replay(command):
    effects = effects_of("bash", {"command": f"cat /a | {command}"}, "/")
    lines = LINES
    for step in effects.shown[0].steps:
        lines, _ = replay(lines, step)
    real = subprocess.run(["bash", "-c", command], input="\n".join(LINES) + "\n", capture_output=True, text=True)
    assert lines == real.stdout.splitlines()
