"""The parser beside real bash and shfmt."""

import json
import random
import re
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import pytest

from mantlet import limits
from mantlet.errors import LimitError, MantletError
from mantlet.shell import ShellSyntaxError, parse
from mantlet.shell.tree import Simple
from mantlet.shell.walk import all_commands
from tests.shell.scripts import bash_accepts, missed, programs, random_script

DECLARERS = {"declare", "export", "local", "readonly", "typeset", "nameref", "let"}
"""Syntax to shfmt, and commands here."""


def scripts_of_this_machine():
    """They are only parsed."""
    for folder in ("/usr/bin", "/usr/sbin", "/usr/lib/git-core"):
        for path in sorted(Path(folder).glob("*")):
            with suppress(OSError, UnicodeDecodeError):
                if not path.is_symlink() and path.stat().st_size < 12_000:
                    text = path.read_text("utf-8")
                    if re.match(r"#! ?\S*(?:env )?\b(?:ba)?sh\b", text):
                        yield text


def calls_in(node):
    """The programs in shfmt's tree whose name is one plain word."""
    if isinstance(node, dict) and node.get("Type") == "CallExpr" and node.get("Args"):
        first, *rest = node["Args"][0]["Parts"]
        if first["Type"] == "Lit" and not rest and "\\" not in first["Value"]:
            yield first["Value"]
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from calls_in(child)


def test_real_scripts_parse_as_they_do_for_bash_and_shfmt():
    if not shutil.which("shfmt"):
        pytest.skip("needs shfmt")
    compared = 0
    for script in islice(scripts_of_this_machine(), 40):
        theirs = subprocess.run(["shfmt", "-ln", "bash", "--to-json"], input=script, text=True, capture_output=True)
        if theirs.returncode or not bash_accepts(script):
            continue
        firsts = [each.words[0] for each in all_commands(parse(script)) if type(each) is Simple and each.words]
        ours = Counter(word.text for word in firsts if not word.parts and word.text not in DECLARERS)
        assert ours == Counter(calls_in(json.loads(theirs.stdout))), script[:200]
        compared += 1
    assert compared >= 10


def test_no_command_that_bash_runs_is_missed():
    rng = random.Random(4)
    compared = 0
    for _ in range(150):
        script = random_script(rng, rng.randrange(3))
        with suppress(MantletError):
            assert not missed(script), script
            compared += 1
    assert compared > 70


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a 'b | c' | d \"e\"", "a d"),
        ("time a | b", "a b"),
        ("a; b && c || d & e |& f", "a b c d e f"),
        ("a # b; c", "a"),
        ("a#b; c", "a#b c"),
        ("a\\\nb c", "ab"),
        ("'a'\"b\"\\c$'\\x64'", "abcd"),
        ("a\r\nb\r\n", "a b"),
        ("v=$(a) b `c` <(d) ${u:-$(e)} $(($(f)))", "b a c d e f"),
        ("a <<E\n$(b)\nc\nE\nd", "a b d"),
        ("a <<'E'\n$(b)\nE\nd", "a d"),
        ("a <<E; b <<-F\nE\n\t`c`\n\tF\nd", "a b c d"),
        ("a \"$(b <<'E'\nit's )\nE\n)\"", "a b"),
        ("case $(a) in b|c) d;; (e) f;& *) g;; esac", "a d f g"),
        ("f() { a; }; function g { b; }; coproc c", "a b c"),
        ("for v in $(a); do b; done; for ((;$(c);)) { d; }", "a b c d"),
        ("[[ $(a) =~ (b|c) && -f d ]] && ((v = $(e)))", "a e"),
        ("((a); b)", "a b"),
        ("a if then done }", "a"),
        ("a ${{ matrix.python }}; b", "a b"),
    ],
)
def test_commands_are_found(script, expected):
    assert programs(script) == expected.split()


@pytest.mark.parametrize("line", ["a", "a b 'c d' \"e\" | f -g=1 | ./h *.i", "a '' | b \"'\""])
def test_a_plain_line_parses_as_it_does_with_the_whole_grammar(line):
    assert parse(line) == parse(line + "\n")


@pytest.mark.parametrize(
    "script",
    [
        "a 'b",
        'a "b',
        "a `b",
        "a $(b",
        "a ${b",
        "(a",
        "a)",
        "a |",
        "a &&",
        "| a",
        "a ;; b",
        "if a; then b",
        "a | fi",
        "a >",
    ],
)
def test_what_bash_refuses_is_refused_without_quoting_it(script):
    assert not bash_accepts(script)
    with pytest.raises(ShellSyntaxError, match=r"on line 2\.$") as refusal:
        parse("hush\n" + script)
    assert "hush" not in str(refusal.value)
    with pytest.raises(ShellSyntaxError):
        parse(script)


def test_each_part_of_a_word_keeps_its_quoting_and_place():
    source = "a b'c'\"d\"$'e'\\f"
    parts = parse(source)[0].commands[0].words[1].parts
    assert [(source[part.start : part.end], part.quote) for part in parts] == list(
        zip("bcdef", ["", "'", '"', "$'", "\\"], strict=True)
    )


@pytest.mark.parametrize(("opener", "closer"), [("( ", " )"), ("a $(", ")"), ("{ ", "; }"), ('a "${v:-', '}"')])
def test_nesting_is_limited(opener, closer):
    assert parse(opener * 30 + "a" + closer * 30)
    with pytest.raises(LimitError, match="nested deeper"):
        parse(opener * 10_000 + "a" + closer * 10_000)


def test_size_is_limited():
    assert parse("a" * limits.COMMAND_CHARS)
    with pytest.raises(LimitError, match="longer than"):
        parse("a" * (limits.COMMAND_CHARS + 1))
