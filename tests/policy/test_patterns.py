from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mantlet.policy.effects.model import Run
from mantlet.policy.program_index import ProgramIndex
from mantlet.policy.rule import Rule
from mantlet.policy.wildcards import Wildcards


def matches(pattern, words):
    program, *args = words
    return bool(ProgramIndex([Rule(run=(pattern,))]).rules_for(Run(program, tuple(args), "/")))


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("ship now", "ship --to eu now", "ship later now"),
        ("ship ... now", "ship later now", "ship later"),
        ("ship .. drop", "ship eu boats drop", "ship list drop"),
        ("ship .. drop*", "ship drop-all", "ship drop_all.py"),
        ("ship now $", "ship now --to eu", "ship now later"),
        ("ship -f|--force", "ship -vf", "ship -- -f"),
        ("ship --to=eu|us", "ship --to US", "ship --to=asia eu"),
        ("ship -X=delete", "ship -sXDELETE", "ship -x delete"),
        ("ship ~*prod*", "ship --to=production", "ship dev"),
        ("ship now !-n", "ship now", "ship now -n"),
        ("ship now", "ship now --dry-run=false", "ship now --dry-run"),
        ("*ctl now", "shipctl now", "shipctl now --help"),
        ("* now", "anything now", "now"),
    ],
)
def test_syntax(pattern, matching, other):
    assert matches(pattern, matching.split())
    assert not matches(pattern, other.split())


@given(st.lists(st.text("ab*?", max_size=4), max_size=3), st.text("ab", max_size=4))
def test_wildcards_mean_what_they_mean_in_a_shell(choices, word):
    assert (word in Wildcards(choices)) == any(fnmatchcase(word, choice) for choice in choices)


@given(
    st.lists(st.text("a-=|!~$.*[", min_size=1, max_size=4), max_size=4),
    st.lists(st.text("a-=/", max_size=3), max_size=4),
)
def test_any_pattern_gives_an_answer_that_help_turns_off(terms, words):
    pattern = " ".join(["ship", *terms])
    assert matches(pattern, ["ship", *words]) in (True, False)
    assert not matches(pattern, ["ship", "--help", *words])
