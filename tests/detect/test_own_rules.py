import pytest

from mantlet import Guard, MantletError
from tests.made_up import EMAIL, GITHUB_TOKEN


def found(project, text, **options):
    with Guard(project, options) as guard:
        return [(text[span.start : span.end], span.rule) for span in guard.detect(text)]


def test_a_pattern_masks_its_group(project):
    pattern = {"id": "acme.ticket", "regex": r"ticket=(\w{6})", "group": 1, "flags": "i"}
    assert found(project, "TICKET=abcdef", patterns=[pattern]) == [("abcdef", "acme.ticket")]


@pytest.mark.parametrize("broken", [{"regex": "("}, {"regex": "a", "group": 2}])
def test_a_broken_pattern_is_named(project, broken):
    with pytest.raises(MantletError, match="patterns"):
        found(project, "a", patterns=[{"id": "acme.ticket", **broken}])


def test_terms_are_whole_words_in_any_case(project):
    assert found(project, "BLUEBIRD_v2 and bluebirds", alwaysMask=["Bluebird"]) == [("BLUEBIRD", "always-mask")]


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ({"neverMask": [EMAIL.upper()]}, GITHUB_TOKEN),
        ({"disableTypes": ["EMAIL"]}, GITHUB_TOKEN),
        ({"disableRules": ["github.*", "prefixed-token"]}, EMAIL),
    ],
)
def test_a_term_a_type_or_a_rule_is_switched_off(project, options, left):
    assert [value for value, _ in found(project, f"{EMAIL} {GITHUB_TOKEN}", **options)] == [left]
