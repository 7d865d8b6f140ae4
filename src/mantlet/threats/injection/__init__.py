"""Instructions injected into text that the model will read."""

from functools import cache
from typing import NamedTuple

from mantlet.findings import Finding
from mantlet.settings import Settings
from mantlet.threats.disabled import is_disabled
from mantlet.threats.injection import rules
from mantlet.threats.injection.inspector import Inspector
lazy from mantlet.samples import expand

__all__ = ["InjectionRule", "inspect", "list_rules"]


class InjectionRule(NamedTuple):
    id: str
    reason: str
    matches: tuple[str, ...]
    ignores: tuple[str, ...]

    def failures(self) -> list[str]:
        """The examples that the rule gets wrong."""

        def applies(example: str) -> bool:
            return any(finding.rule == self.id for finding in inspect(expand(example), Settings()))

        return [example for example in self.matches if not applies(example)] + list(filter(applies, self.ignores))


def inspect(text: str, settings: Settings) -> list[Finding]:
    """One finding for each rule that the text breaks. Findings never quote the text."""
    inspector = _inspector()
    return [
        Finding(rule, inspector.reasons[rule])
        for rule in sorted(inspector.rules_broken(text.encode(errors="surrogatepass")))
        if not is_disabled(rule, settings)
    ]


def list_rules() -> list[InjectionRule]:
    return [
        InjectionRule(name, rule["reason"], tuple(rule["matches"]), tuple(rule["ignores"]))
        for name, rule in sorted(rules.read_rules()[0].items())
    ]


@cache
def _inspector() -> Inspector:
    return Inspector(rules.load())
