"""National and tax ids: after a label, in a spelling that is the scheme's own, or alone with a valid checksum."""

import re
from collections.abc import Iterable, Iterator

from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal import triggers as trigger
from mantlet.detect.personal.labels import Labels
from mantlet.detect.personal.schemes import Scheme, load_schemes
from mantlet.detect.personal.spellings import DASH, SPACE, spelling_of
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

_ANY_ID = Labels.parse("id number, id no, your id, identification, identity, identifier is")
"""Too vague to name a scheme, so any scheme may claim the value by its checksum or its own spelling."""
_LINKS = frozenset({"is", "was", "number", "no", "nr", "num", "card", "ist", "es", "est", "e", "de", "for", "the"})

# Groups with a digit in them, or of a few capitals. A lower-case letter may close the last one.
_GROUP = r"(?:[A-Za-z]*[0-9][A-Za-z0-9]*|[A-Z]{1,6}(?![A-Za-z]))"
_CANDIDATE = re.compile(rf"(?:(?<![A-Za-z0-9\\])|(?<=\\[nrt])){_GROUP}(?:[{SPACE}{DASH}./+]{_GROUP})*+(?:\([0-9A]\))?")
_SEPARATOR = re.compile(r"[^A-Z0-9]")
_STATED = re.compile(r"\A\s*ID: \Z")
_RANGE = re.compile(r"(\d\d)\d+-\1\d+|\d{4}-\d\d-.*")
_SHORTEST = 6


def triggers() -> tuple[str, ...]:
    schemes = load_schemes()
    mixed = r"(?:\d[A-Z]{1,4}\d|\d{4}[A-Za-z]|\d{3}[A-Z]\d|\d\d[A-Za-z]\d)"
    return (
        *trigger.for_spellings(schemes.by_spelling),
        *trigger.for_labels((*schemes.by_label, *_ANY_ID.phrases), rf"(?:{trigger.digits(5)}|{mixed})"),
        trigger.for_other_scripts(trigger.digits(6)),
        trigger.Rare(r"ID: [A-Z]{0,6}\d{8}"),
        trigger.IN_SENTENCE,
        trigger.WHOLE_MESSAGE,
    )


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    end = around.last_digit_end(text, end)
    found = around.match_around(_CANDIDATE, text, end)
    if not found or len(found[0]) < _SHORTEST:
        return
    region = around.region_of(settings)
    doubtful: Span | None = None
    for start, stop in around.pieces(text, found, end):
        compact = _compact(text[start:stop])
        if len(compact) < _SHORTEST or not around.is_whole(text, start, stop):
            continue
        if around.is_date(text[start:stop]):
            continue
        labelled, named = _labelled_schemes(text, start, stop)
        candidates = [*labelled, *_evident_schemes(text, start, stop, region)]
        if scheme := _first_to_accept(candidates, text[start:stop], region):
            yield around.span_from_context(start, stop, scheme.kind)
            return
        # A label that names the document is believed over the checksum: a mistyped id still points at its owner.
        if not doubtful and (scheme := next((scheme for scheme in named if scheme.has_shape(compact)), None)):
            doubtful = around.span_from_context(start, stop, scheme.kind)
    if doubtful:
        yield doubtful


def kind_of_labelled(value: str, phrase: str) -> Kind | None:
    """What a value is, when one of the schemes' labels is known to speak of it."""
    compact = _compact(value)
    meant = load_schemes().by_label[phrase]
    named = (scheme for scheme in meant if phrase in scheme.words and scheme.has_shape(compact))
    scheme = _first_to_accept(meant, value, "") or next(named, None)
    return scheme and scheme.kind


def _compact(value: str) -> str:
    return _SEPARATOR.sub("", value.upper())


def _first_to_accept(schemes: Iterable[Scheme], value: str, region: str) -> Scheme | None:
    compact = _compact(value)
    fitting = [scheme for scheme in schemes if scheme.has_shape(compact)]
    fitting.sort(key=lambda scheme: (scheme.region != region, scheme.type == "TAX_ID"))
    return next((scheme for scheme in fitting if scheme.passes_check(compact, value)), None)


def _labelled_schemes(text: str, start: int, end: int) -> tuple[list[Scheme], list[Scheme]]:
    """The schemes that a label before the value could mean, and those that it names beyond doubt."""
    schemes = load_schemes()
    if label := schemes.labels.before(text, start):
        meant = schemes.by_label[label.phrase]
        named = [scheme for scheme in meant if label.phrase in scheme.words]
        if named or (_LINKS.issuperset(label.gap) and text[start - 1] != "("):
            return meant, named
    if (label := _ANY_ID.before(text, start)) and _LINKS.issuperset(label.gap):
        return [*schemes.by_spelling.get(spelling_of(text[start:end]), ()), *schemes.checked], []
    return [], []


def _evident_schemes(text: str, start: int, end: int, region: str) -> list[Scheme]:
    """The schemes that could claim the value with no label."""
    schemes, value = load_schemes(), text[start:end]
    alone = around.is_whole_message(text, start, end)
    evident = schemes.by_spelling.get(spelling_of(value.upper() if alone else value), [])
    stated = _STATED.search(around.line_before(text, start, 12)) is not None
    if (stated or around.is_written_by_hand(text, start, end)) and not _is_common_number(value):
        at_home = [scheme for scheme in schemes.checked if region and scheme.region == region]
        # Without a checksum or its own spelling, `RFC 5869 2.3` would do for an identity card.
        is_compact = value.isalnum()
        guessed = [
            scheme
            for scheme in (*at_home, *schemes.bare)
            if is_compact or alone or (scheme.check and not _RANGE.fullmatch(value))
        ]
        evident = [*evident, *guessed]
    if not evident or (" " in value and around.is_in_row_of_numbers(text, start, end)):
        return []
    if not stated and around.is_technical(text, start, end):
        # After `id`, as in a record of a person, letters and a checksum together still convince.
        return [scheme for scheme in evident if scheme.check and not value.replace(" ", "").isdigit()]
    return evident


def _is_common_number(value: str) -> bool:
    return around.is_timestamp(value) or around.is_made_up(value)
