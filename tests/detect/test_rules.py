import pytest

from mantlet.detect import Detector, KnownValues
from mantlet.detect.catalog import check_examples, detection_rules
from mantlet.detect.span import TYPES
from mantlet.settings import Settings

RULES = detection_rules()


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_examples_hold(rule):
    assert rule.type in TYPES
    assert rule.match
    assert check_examples(rule, Detector(Settings(disable_types=()), KnownValues())) == []


def test_ids_are_unique():
    ids = [rule.id for rule in RULES]
    assert len(ids) == len(set(ids))
