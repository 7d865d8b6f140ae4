"""The detection rules as their files state them, with their examples: for compiling, listing and testing."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from mantlet import samples
from mantlet.cache import RULES_FOLDER
from mantlet.detect.custom import pattern_kind
from mantlet.detect.detector import Detector
from mantlet.detect.naming import label_of
from mantlet.detect.personal import catalog as personal
from mantlet.detect.recognizer import Recognizer
from mantlet.detect.span import Kind
from mantlet.settings.model import Settings

Table = dict[str, Any]


class DetectionRule(NamedTuple):
    id: str
    type: str
    label: str
    """Empty when the label comes from the text around the value."""
    description: str
    hosts: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    match: tuple[str, ...] = ()
    """Sample templates. What `⟦` and `⟧` mark must be masked; without marks, all of it."""
    ignore: tuple[str, ...] = ()


def detection_rules(settings: Settings | None = None) -> list[DetectionRule]:
    """Every built-in rule, and the user's patterns."""
    rules = [
        DetectionRule(each.id, each.type, "", each.description, match=each.match, ignore=each.ignore)
        for each in (*recognizers(), *personal.RECOGNIZERS)
    ]
    for table in pattern_tables():
        examples = tuple(table["match"]), tuple(table.get("ignore", ()))
        rules.append(_listed(kind_of(table), table["description"], *examples))
    rules += [_context_rule(vendor) for vendor in vendors() if vendor["words"]]
    for pattern in settings.patterns if settings else ():
        rules.append(_listed(pattern_kind(pattern), "A pattern from the settings.", (), ()))
    return rules


def check_examples(rule: DetectionRule, detector: Detector) -> list[str]:
    """What goes wrong with the rule's examples; empty if all hold."""
    failures = []
    for template in rule.match:
        text, marked = samples.expand_marked(template)
        found = [span for span in detector.scan(text) if span.type != "URL" or rule.type == "URL"]
        if [(span.start, span.end) for span in found] != (marked or [(0, len(text))]):
            failures.append(f"{rule.id} must mask exactly what is marked in {template!r}, but found {found}.")
    for template in rule.ignore:
        if found := [span for span in detector.scan(samples.expand(template)) if _is_from(span.kind, rule)]:
            failures.append(f"{rule.id} must ignore {template!r}, but found {found}.")
    return failures


def read(name: str) -> Table:
    return tomllib.loads((RULES_FOLDER / name).read_text("utf-8"))


@cache
def recognizers() -> list[Recognizer]:
    tables = read("context/recognizers.toml").values()
    frozen = [{key: tuple(item) if isinstance(item, list) else item for key, item in each.items()} for each in tables]
    return [Recognizer(**fields) for fields in frozen]  # type: ignore[arg-type]


@cache
def vendors() -> list[Table]:
    return [
        {"id": name, "hosts": [], "programs": [], "words": [name.replace("-", "")], "keys": {}} | table
        for path in sorted(RULES_FOLDER.glob("secrets/*.toml"))
        for name, table in read(f"secrets/{path.name}").items()
    ]


@cache
def pattern_tables() -> list[Table]:
    """Vendors' formats and then the rules of syntax, each with its defaults filled in."""
    tables = []
    for vendor in vendors():
        for name, table in vendor["keys"].items():
            defaults = {
                "id": f"{vendor['id']}.{name}",
                "type": "API_KEY",
                "label": label_of(f"{vendor['id']}_{name}"),
                "description": f"{vendor['name']} {name.replace('-', ' ')}.",
                "hosts": vendor["hosts"],
                "programs": vendor["programs"],
                "value": "vendor",
            }
            tables.append(defaults | table)
    for name, table in read("context/syntax.toml").items():
        tables.append({"id": name, "type": "CONFIG_SECRET", "hosts": [], "programs": [], "value": "vendor"} | table)
    return tables


def kind_of(table: Table) -> Kind:
    return Kind(table["type"], table["id"], table["label"], tuple(table["hosts"]), tuple(table["programs"]))


def _listed(kind: Kind, description: str, match: tuple[str, ...], ignore: tuple[str, ...]) -> DetectionRule:
    return DetectionRule(kind.rule, kind.type, kind.label, description, kind.hosts, kind.programs, match, ignore)


def _context_rule(vendor: Table) -> DetectionRule:
    name = f"{vendor['words'][0].upper()}_API_KEY"
    kind = Kind("API_KEY", f"{vendor['id']}.context", "", tuple(vendor["hosts"]), tuple(vendor["programs"]))
    description = f"A random value near the name of {vendor['name']}."
    return _listed(kind, description, (f"{name}=⟦<%alnum:32%>⟧",), (f"{name}=${{{name}}}",))


def _is_from(kind: Kind, rule: DetectionRule) -> bool:
    """Rules without a label of their own report under several ids, so any span of a like type counts."""
    return kind.rule == rule.id or (not rule.label and (kind.type == rule.type or "context" in kind.rule))
