import pytest

from mantlet.detect import Detector, KnownValues
from mantlet.detect.catalog import check_examples, detection_rules
from mantlet.detect.listing import secret_list
from mantlet.detect.span import TYPES
from mantlet.settings import Settings
from tests.conftest import REPOSITORY

RULES = detection_rules()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_examples_hold(rule):
    assert rule.type in TYPES
    assert rule.match
    assert check_examples(rule, Detector(Settings(disable_types=()), KnownValues())) == []


def test_ids_are_unique():
    ids = [rule.id for rule in RULES]
    assert len(ids) == len(set(ids))


def test_the_manual_lists_the_current_rules():
    assert (REPOSITORY / "docs" / "secret-list.md").read_text("utf-8") == secret_list()


def test_there_are_at_least_200_formats_that_belong_somewhere():
    assert sum(bool(rule.label and rule.hosts) for rule in RULES) >= 200
