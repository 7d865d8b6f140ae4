"""What stands around a candidate. Most numbers are not personal, and only their neighbours can tell."""

import re

from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

_WINDOW = 56
_LONGEST_VALUE = 28
_MOST_PIECES = 12
_DISTINCT_LENGTH = 9
_NOT_DIGITS = "".join(char for char in map(chr, range(128)) if not char.isdigit())

_NOT_A_DIGIT = re.compile(r"[^0-9]+")
_UNSPACED = re.compile(r"[^ ]+")
_ESCAPE = re.compile(r"(?:\\[nrt]|\[[0-9;]*m|%[0-9][0-9A-F]|\\u00[0-9A-Fa-f]{2})\Z")
_JOINED_BEFORE = re.compile(r"(?:[A-Za-z0-9_$]|[0-9][.+]|[A-Za-z0-9_][/-])\Z")
_JOINED_AFTER = re.compile(r"[A-Za-z0-9_%]|[./:-][0-9]|-[a-f]+[0-9]|\.[a-z]{2,4}\b")
_GREP_PREFIX = re.compile(r"(?:\A|\n)(?:\S+-)?[0-9]+-\Z")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_UNIT = re.compile(r" ?(?:[kmgt]i?b|bytes?|bits?|octets|[mnuµ]?s|sec(?:ond)?s?|rows|records|times|[€$£%])(?!\w)", re.I)
_NUMBER_BEFORE = re.compile(r"(?:\A|\s)(?:[-0-9.]+|[0-9a-fA-F]{2}|[0-9a-fA-F]{4}|[0-9a-fA-F]{4,}:)[ \t]+\Z")
_NUMBER_AFTER = re.compile(r"[ \t]+(?:-?[0-9]|[a-fA-F]+[0-9])")
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"(?:{_YEAR}([-./])[01]?\d\1[0-3]?\d|[0-3]?\d([-./])[0-3]?\d\2{_YEAR}|{_YEAR} ?- ?{_YEAR})(?![-./]?\d)"
)
_LOG_LINE = re.compile(r"\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE)\b")
_WORDS_BEFORE = re.compile(r"""(?:(?:\A|[\s"'(>])[^\W\d_]+(?:['’][a-z]+)?[,:]? (?:# ?)?)\Z""")
_WORDS_AFTER = re.compile(r""",? [^\W\d_]+(?![\w(=])|[.?!]*(?:\s*\Z|["'\r\n]|\\n)|[.?!] """)
_CODE = re.compile(r"[={}\[\]|]|\w\(|\b(?:return|case|define|const|assert|yield) \Z")
_COUNTING = "01234567890123456789 98765432109876543210 01020304050607080910"
_EPOCH = re.compile(r"1[2-9][0-9]{8}(?:[0-9]{3})*")

TECHNICAL_WORDS = frozenset(
    """id ids uid uuid guid pid inode seq sequence serial offset size length len count total sum max min limit bytes
    time timestamp ts epoch duration elapsed version build revision commit hash checksum crc seed nonce port index
    order invoice ticket tracking sku part isbn trace span job run batch mask code error errno width height
    amount price timeout addr bug issue pr cve rgb rgba""".split()  # noqa: SIM905
)
"""Words that say what a number is, when it is not personal."""


def match_around(pattern: re.Pattern[str], text: str, end: int) -> re.Match[str] | None:
    """The match of `pattern` that a trigger ended in, or just after."""
    for found in pattern.finditer(text, max(end - _WINDOW, 0), end + _WINDOW):
        if found.end() >= end - 1:
            return found if found.start() < end else None
    return None


def last_digit_end(text: str, end: int) -> int:
    """A trigger may end in the words that follow its number."""
    earliest = max(end - _WINDOW, 0)
    return earliest + len(text[earliest:end].rstrip(_NOT_DIGITS))


def pieces(text: str, found: re.Match[str], at: int) -> list[tuple[int, int]]:
    """Each run of whole groups in `found` that reaches `at`, longest first: a number may run on into the next one."""
    if " " not in found[0]:
        return [found.span()] if len(found[0]) <= _LONGEST_VALUE else []
    groups = [group.span() for group in _UNSPACED.finditer(text, *found.span())]
    starts = [start for start, _ in groups if at - _LONGEST_VALUE <= start < at]
    ends = [end for _, end in groups if at <= end + 1 <= at + _LONGEST_VALUE]
    runs = [(start, end) for start in starts for end in ends if 0 < end - start <= _LONGEST_VALUE]
    return sorted(runs, key=lambda run: (run[0] - run[1], run[0]))[:_MOST_PIECES]


def escape_end(text: str, start: int) -> bool:
    """Whether `start` follows a JSON or URL escape or a colour code, which ends in a letter yet parts two words."""
    return _ESCAPE.search(text, max(start - 12, 0), start) is not None


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether this is a value by itself, not a piece of a hash, decimal, path or longer number."""
    if _JOINED_AFTER.match(text, end):
        return False
    if not _JOINED_BEFORE.search(text, max(start - 2, 0), start):
        return True
    return escape_end(text, start) or _GREP_PREFIX.search(text, max(start - 200, 0), start) is not None


def words(piece: str) -> list[str]:
    """The words of prose and of names such as `homePhone` or `HOME_PHONE`, in lower case."""
    return [word.lower() for word in _WORD.findall(piece)]


def line_before(text: str, start: int, length: int = _WINDOW) -> str:
    return text[max(start - length, 0) : start].rpartition("\n")[2]


def is_technical(text: str, start: int, end: int) -> bool:
    """Whether the word before the number, or the unit after it, shows it to be a quantity or a machine's id."""
    before = words(line_before(text, start, 24).rpartition(",")[2])
    while before and before[-1] in ("is", "was", "of", "no", "number"):
        before.pop()
    return bool(before and before[-1] in TECHNICAL_WORDS) or _UNIT.match(text, end) is not None


def is_in_row_of_numbers(text: str, start: int, end: int) -> bool:
    """Whether spaces are all that part it from other numbers, as in a table or a hex dump."""
    return bool(_NUMBER_AFTER.match(text, end) or _NUMBER_BEFORE.search(line_before(text, start, 24)))


def is_in_log(text: str, start: int) -> bool:
    return _LOG_LINE.search(line_before(text, start, 160)) is not None


def is_in_sentence(text: str, start: int, end: int) -> bool:
    """Whether words stand around it, in a line that is neither code nor a log's."""
    before = line_before(text, start, 32)
    if (start and not _WORDS_BEFORE.search(before)) or not _WORDS_AFTER.match(text, end):
        return False
    return not _CODE.search(before[-20:]) and not is_in_log(text, start)


def is_written_by_hand(text: str, start: int, end: int) -> bool:
    return is_whole_message(text, start, end) or is_in_sentence(text, start, end)


def is_made_up(value: str) -> bool:
    """Whether it is a round number, a run such as 123456789, or next to a power of two."""
    digits = digits_of(value)
    number = int(digits or 0)
    near_power = any(near.bit_count() == 1 for near in (number - 1, number, number + 1))
    return near_power or digits in _COUNTING or digits.endswith("00000") or len(set(digits)) <= 2


def is_whole_message(text: str, start: int, end: int) -> bool:
    return len(text) - (end - start) < 8 and not (text[:start] + text[end:]).strip(" \t\r\n.\"'`")


def is_timestamp(value: str) -> bool:
    """Unix time of these decades, in seconds or a finer unit."""
    return _EPOCH.fullmatch(value) is not None


def digits_of(value: str) -> str:
    return _NOT_A_DIGIT.sub("", value)


def span_from_context(start: int, end: int, kind: Kind) -> Span:
    """A value that its surroundings gave away. Unless it is too short to tell apart, it stays masked without them."""
    return Span(start, end, kind, "everywhere" if end - start >= _DISTINCT_LENGTH else "here")


def region_of(settings: Settings) -> str:
    """`DE` for the locale `de-DE`, `de_DE.UTF-8` or `de`; "" without one."""
    return re.split("[-_]", (settings.locale or "").partition(".")[0])[-1].upper()


def is_date(value: str) -> bool:
    """Whether it is, or begins with, a date in digits or a range of years."""
    return _DATE.match(value) is not None
