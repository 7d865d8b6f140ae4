import re
from collections import Counter
from pathlib import Path

import pytest

from mantlet.policy.conditions import CONDITIONS
from mantlet.policy.examples import failures
from mantlet.policy.packs import cached_rules, packed_rules
from mantlet.policy.rule import Rule, read_rule_file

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
    fields = ("run", "unless", "read", "write", "delete", "send", "script", "host", "except_", "by", "not_by")
    words = [word for rule in RULES for field in fields for item in getattr(rule, field) for word in item.split()]
    assert [word for word in words if word.lstrip("!~").startswith("@") or "|@" in word] == []


def test_the_cache_holds_the_same_rules():
    cached_rules()
    assert cached_rules() == [rule._replace(stops=(), passes=()) for rule in RULES]


def test_the_manuals_rules_hold_and_it_names_every_field(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text("utf-8")
    (tmp_path / "rules.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", manual)[1])
    (rule,) = read_rule_file(tmp_path / "rules.toml", CONDITIONS)
    assert failures(rule) == []
    fields = [name.rstrip("_") for name in Rule._fields if name != "source"]
    assert [name for name in fields if not re.search(f'[`"]{name}[`"]', manual)] == []
