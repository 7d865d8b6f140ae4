"""Hyperscan proposes places, the rules confirm them, and the overlaps are settled."""

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import translate
from functools import cache, cached_property, partial

from mantlet.detect import overlaps, wrapped
from mantlet.detect.custom import CustomRules
from mantlet.detect.known import KnownValues
from mantlet.detect.patterns import PatternMatcher
from mantlet.detect.personal.finder import PersonalFinder
from mantlet.detect.recognizer import confirm_each
from mantlet.detect.rulebook import KEYWORD, rulebook
from mantlet.detect.scanner import Ends, project
from mantlet.detect.span import SECRET_TYPES, Kind, KnownValue, Span
from mantlet.detect.variables import VariableJudge
from mantlet.settings.model import Settings
lazy from mantlet.detect.names import NameFinder
lazy from mantlet.detect.remote import Remote

_BASE64_DEPTH = 2
_LITERAL_KIND = Kind("CONFIG_SECRET", "redact-values", "SECRET")

Matcher = Callable[[str, list[int]], Iterable[Span]]
"""Given the text and the offsets where a rule's triggers ended, the rule's spans."""


class Detector:
    def __init__(self, settings: Settings, known: KnownValues) -> None:
        self._settings = settings
        self._known = known
        self._rules = rulebook()
        self._is_disabled = cache(re.compile("|".join(map(translate, settings.disable_rules)) or "(?!)").match)
        self._never = frozenset(term.casefold() for term in settings.never_mask)
        self._personal = PersonalFinder(settings)
        ids = [recognizer[0] for recognizer in self._rules.recognizers]
        self._base64, self._colours = ids.index("base64"), ids.index("colours")
        self._guessers = set(map(ids.index, ("context.assignment", "context.nearby", "prefixed-token")))
        self._matchers: dict[int, Matcher] = {}
        self._custom = CustomRules(settings) if settings.patterns or settings.always_mask else None
        self._variables = VariableJudge(self._scan_by_rules, settings.min_value_length)

    def scan(self, text: str) -> list[Span]:
        """Sorted and disjoint."""
        return self.survey(text)[0]

    def survey(self, text: str) -> tuple[list[Span], bool]:
        """The spans, and whether the text holds the keyword of placeholders, which the same pass sees for free."""
        data = project(text)
        ends = self._rules.trigger_ends(data)
        has_keyword = KEYWORD in ends
        spans = self._confirmed(text, data, ends, self._known, _BASE64_DEPTH)
        for scan in self._outside_detectors:
            spans += scan(text)
        return self._settle(text, spans, has_keyword) if spans else spans, has_keyword

    def secret_values(self, text: str) -> list[KnownValue]:
        """The strong secrets in a file that is not on its way to a provider. No model or server sees it."""
        return [
            KnownValue(text[span.start : span.end], span.kind, span.decoded)
            for span in self._scan_inner(text, self._known, _BASE64_DEPTH)
            if span.type in SECRET_TYPES and span.reach != "here"
        ]

    def env_file_values(self, text: str) -> list[KnownValue]:
        return self._variables.in_env_file(text)

    def environment_values(self, environ: Mapping[str, str]) -> list[KnownValue]:
        return self._variables.in_environment(environ)

    def literal_values(self, values: Iterable[str]) -> list[KnownValue]:
        return [KnownValue(value, self._kind_of_literal(value)) for value in values if value.strip()]

    def _kind_of_literal(self, value: str) -> Kind:
        spans = self._scan_by_rules(value)
        is_whole = spans and (spans[0].start, spans[0].end) == (0, len(value)) and spans[0].type in SECRET_TYPES
        return spans[0].kind if is_whole else _LITERAL_KIND

    def _scan_by_rules(self, text: str) -> list[Span]:
        """Without known values, so that what a file yields does not depend on what was seen before."""
        return self._scan_inner(text, None, _BASE64_DEPTH)

    def _scan_inner(self, text: str, known: KnownValues | None, depth: int) -> list[Span]:
        spans = self._find(text, known, depth)
        return self._settle(text, spans, "PII_" in text) if spans else spans

    def _settle(self, text: str, spans: list[Span], has_keyword: bool) -> list[Span]:
        wanted = self._wanted(text, spans)
        return overlaps.settle(text, overlaps.around_placeholders(text, wanted) if has_keyword else wanted)

    def _find(self, text: str, known: KnownValues | None, depth: int, colours: bool = True) -> list[Span]:
        data = project(text)
        ends = self._rules.trigger_ends(data)
        if not colours:
            ends.pop(self._colours, None)
        return self._confirmed(text, data, ends, known, depth)

    def _confirmed(self, text: str, data: bytes, ends: Ends, known: KnownValues | None, depth: int) -> list[Span]:
        """Every candidate, the surest first: known values, the user's rules, formats, and then context."""
        spans = known.spans(text, data) if known is not None else []
        if self._custom:
            spans += self._custom.scan(text)
        if depth == _BASE64_DEPTH:
            spans += self._personal.spans(text, data, ends)
        if not ends:
            return spans
        if ends.pop(self._colours, None):
            shown = wrapped.coloured_spans(text, partial(self._find, known=known, depth=depth, colours=False))
            if shown is not None:
                # Formats are still tried on the raw text, where a colour code sets a key apart from the word before.
                spans += shown
                ends = {trigger: offsets for trigger, offsets in ends.items() if trigger in self._rules.formats}
        blobs = ends.pop(self._base64, None)
        for trigger in self._rules.surest_first(ends):
            offsets = ends[trigger]
            if spans and trigger in self._guessers:
                offsets = overlaps.outside_whole_values(text, offsets, self._wanted(text, spans))
            spans += (self._matchers.get(trigger) or self._load_matcher(trigger))(text, offsets)
        if blobs and depth and not self._is_disabled("base64"):
            spans += wrapped.base64_spans(text, blobs, partial(self._scan_inner, known=known, depth=depth - 1))
        return spans

    def _load_matcher(self, trigger: int) -> Matcher:
        matcher: Matcher
        if trigger in self._rules.formats:
            matcher = PatternMatcher(self._rules.pattern_rule(trigger), self._settings.min_value_length).spans
        else:
            rule, confirm = self._rules.recognizers[trigger]
            matcher = _nothing if self._is_disabled(rule) else partial(confirm_each, confirm, self._settings)
        return self._matchers.setdefault(trigger, matcher)

    def _wanted(self, text: str, spans: list[Span]) -> list[Span]:
        types, never = self._settings.disable_types, self._never
        enabled = [span for span in spans if span.kind.type not in types and not self._is_disabled(span.kind.rule)]
        return [span for span in enabled if text[span.start : span.end].casefold() not in never] if never else enabled

    @cached_property
    def _outside_detectors(self) -> list[Callable[[str], list[Span]]]:
        """Loaded on first use: a model takes seconds."""
        detectors: list[Callable[[str], list[Span]]] = []
        if self._settings.ner:
            detectors.append(NameFinder(self._settings.ner).scan)
        if self._settings.base_url:
            detectors.append(Remote(self._settings).scan)
        return detectors


def _nothing(text: str, ends: list[int]) -> list[Span]:
    return []
