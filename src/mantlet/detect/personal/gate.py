"""The cheap test for a number that could be personal without a label. Only the text round it is searched closely.

It passes over what fills logs and lock files: dates, times, IP addresses, decimals, counters and hashes.
"""

_NEVER = r"\x80-\x9f"
"""Control codes, to widen a class. Hyperscan would search for a narrow one as literals, and stop at each."""
ONE_ENGINE = rf"[{_NEVER}]*"
"""A shared loop keeps Hyperscan from splitting the branches. As one engine, they skip from digit to digit."""

_SPACE = r"[ \xa0?]"
_MORE = r"(?:[- ()/\xa0?]*\d)"

_GROUPED = (
    rf"\d{{1,3}}[-)?]{_MORE}{{5}}",
    rf"\d{{1,4}}{_SPACE}\(?\d{{1,5}}[- )\xa0?]\d{_MORE}{{2}}",
    rf"[0{_NEVER}]\d{{1,4}}[-/ \xa0?]\d{_MORE}{{4}}",
    r"\d{4,9}[-/+?]\d{3}",
    r"\d{2,4}/\d{3}",
    r"\d{3}-\d{4}",
    r"\d{4} \d{6} \d",
)
_DOTTED = (
    r"\d{1,3}\.\d{3}\.\d{3}[^.]",
    r"\d{1,4}\.\d{2,4}\.\d{4}",
    r"\d{4}\.\d\d\.\d{3}",
    r"\d\d\.\d\d\.\d\d[-.]\d{2,3}\.\d",
    r"\d{4}/\d\d\.",
)
_LONG = (rf"[02-9{_NEVER}]\d{{12}}", r"\d{14}")
_WITH_LETTERS = (
    r"\d{4,9}[A-Z]\W",
    r"\d{6,9}[A-Z][A-Z\d]",
    r"\d\d[A-Z]\d{3}[A-Z]",
    r"\d\d ?[A-Z]{4} ?[A-Z\d]{4}",
    r"\d\d \d\d \d\d [A-Z]",
    r"\d{4} \d\d[A-Z]{2} ",
)
_IN_SENTENCE = r"\d+ ?\d{3} ?\d{3}(?:[.?!][\s\\]|,? [a-z]+,? [A-Za-z]|,? [a-z]+[.?!]|[,\s]\d\d/)"

_BEFORE = r"[^a-f\d_.]"
_UNBROKEN = "|".join((*_LONG, *_WITH_LETTERS, _IN_SENTENCE))

# Each needs a database of its own. Together they would make one engine that is too large to skip.
GROUPED = (f"{_BEFORE}(?:{'|'.join((*_GROUPED, *_DOTTED))}){ONE_ENGINE}", r"^\W?\d")
AFTER_OTHER_SCRIPT = tuple(
    rf"\?\?{mark}{digit}[-./?\d]{{5}}" for mark in (r"\?", " ", ": ", ":") for digit in range(10)
)
UNBROKEN = (rf"(?:{_BEFORE}(?:{_UNBROKEN})|[A-Z+?{_NEVER}]\d{{7}}|[a-f{_NEVER}]\d{{12,}}\W){ONE_ENGINE}",)
