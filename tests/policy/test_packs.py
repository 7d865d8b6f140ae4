from collections import Counter

import pytest

from mantlet.policy.examples import failures
from mantlet.policy.packs import cached_rules, packed_rules

RULES = packed_rules()
# What these stop depends on a repository or on a size, so other tests show it.
WITHOUT_EXAMPLES = {"git.replace-branch", "hidden.limit"}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_examples_hold(rule):
    assert rule.stops or rule.id in WITHOUT_EXAMPLES
    assert failures(rule) == []


def test_ids_are_unique():
    assert [name for name, count in Counter(rule.id for rule in RULES).items() if count > 1] == []


def test_no_pattern_names_a_missing_list():
    fields = ("run", "unless", "read", "write", "delete", "send", "host", "except_", "by", "not_by")
    words = [word for rule in RULES for field in fields for item in getattr(rule, field) for word in item.split()]
    assert [word for word in words if word.lstrip("!~").startswith("@") or "|@" in word] == []


def test_the_cache_holds_the_same_rules():
    cached_rules()
    assert cached_rules() == [rule._replace(stops=(), passes=()) for rule in RULES]
