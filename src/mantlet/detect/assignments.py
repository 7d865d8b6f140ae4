"""A value given to a secret-like name: `password = "..."`, `--token ...`, `?api_key=...` and their like."""

import re
from collections.abc import Iterator
from typing import NamedTuple
lazy from html import unescape
lazy from urllib.parse import unquote

from mantlet.detect import separators, shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.naming import Secrecy, context_kind, read_name, vendor_among
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

RULE = "context.assignment"

_LOOK_BACK = 120
_LOOSELY_RANDOM = 0.22
_JUDGED = 256
"""A longer value is judged by this much of it, so that a line full of names costs linear time."""

_NAME_AND_SEPARATOR = LazyPattern(
    rf"(?:_?api|[_.]pat|[_.]pw|{separators.PASSWORD_WORD}|{separators.TOKEN_WORD})[\w.-]{{0,48}}+(?P<end>)"
    + separators.NAMED_SEPARATOR
)
_NAME_BACKWARDS = LazyPattern(r"[\w.-]*?(?=[nrt]\\)|[\w.-]*")
_QUOTED = LazyPattern(
    r"""(?x) [bruLN@]?(?: (?P<triple>\"{3}|'{3}) (?P<a>[^\n]*?) (?P=triple)
    | (?P<escaped>\\+["']) (?P<b>[^\n]*?) (?P=escaped)
    | (?P<quote>["'`]) (?P<c>(?:\\.|(?!(?P=quote))[^\\\r\n])*+) (?:(?P=quote)|(?=[\r\n])|\Z) )"""
)
_BARE = LazyPattern(r"""(?:[^\s"'`<\\\x00-\x1f]|\\[^\snrt"'u])+""")
_NEXT_FIELD = LazyPattern(r"[&;,][A-Za-z_][\w .-]{0,30}(?:[=:]|\Z(?<=[a-z]{4})(?<=;User))|&amp;|[;,]\Z")
_SCHEME = LazyPattern(r"(?i)(?:bearer|token|basic|apikey|api-key|bot|ssws|oauth|key) +")
_CODE = LazyPattern(
    r"""(?x) [-!&*(\[{]*[A-Za-z_$@][\w$]* (?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)* (?:!?\(|\[|<|\{)
    | [-!&*(\[{]*[A-Za-z_$][\w$]* (?:(?:\??\.|->|::)[A-Za-z_$][\w$]*)+ [^\w]*$ | [(\[{/\\]"""
)
_IDENTIFIER = LazyPattern(r"[-!&*]*[A-Za-z_]\w*[?!:]?")
_LINE_START = LazyPattern(r"(?:^|\n|\\n)[^A-Za-z\n]*(?:export |ENV |ARG |set )?\Z|(?:-e|--env) \Z|;\Z")
_LINE_END = LazyPattern(r"[ \t]*(?:[\r\n#]|\\[rn]|\Z)")
_PASSWORD_MARKS = LazyPattern(r"[A-Za-z].*[0-9!@#%^]|[0-9!@#].*[A-Za-z]")
_TERM = LazyPattern(
    r"(?i)(?:[a-z_/.-]*?(?:sha|utf|base|aes|rsa|pkcs|pbkdf|argon|int|float|oauth|ipv|rfc)"
    r"|(?:[a-z]++[-_/.])*?(?:md|[hre]s|[uifvx]|ed|win))[-_#]?\d{1,5}+(?:[a-z]{1,8}+\d{0,3}+)?(?:[-_/.][a-z]++\d{0,4}+){0,4}\Z"
)
# A test's result, a Debian package's architecture, the name service's settings, and a list of C macros.
_NOT_A_SETTING = LazyPattern(
    r"X?PASS: |[\w.-]+:(?:amd64|arm64|i386)\Z|passwd: +(?:compat|files|systemd)\Z|\w+\s+\w+,\d"
)
_ELEMENT_TEXT = LazyPattern(r"[^\s<]{1,256}(?=</)")
_ONE_RUN = LazyPattern(r"[A-Za-z0-9]+|(?=(?:.*\d){3})[\w=+/-]{16,}")
_LEET_WORD = LazyPattern(r"[a-z]\d+[a-z]|[A-Z][a-z]*\d+[a-z]{2}")
_SERVER = LazyPattern(r"(?i)(?:server|host|data source|endpoint)=(?:tcp:|\w+://)?([\w.-]+)")


class Assignment(NamedTuple):
    name: str
    name_start: int
    separator: str
    """The name of the group in `separators.NAMED_SEPARATOR`."""
    start: int
    end: int
    quoted: bool


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    for assignment in assignments_at(text, end):
        if _is_secret(text, assignment):
            yield _span(text, assignment, settings)
            return


def assignments_at(text: str, end: int) -> Iterator[Assignment]:
    """The assignments to secret-like names whose value reaches this offset."""
    offset = max(0, end - _LOOK_BACK)
    window = text[offset:end].replace("İ", "I").lower()  # The one letter that grows in lower case.
    # Only a pair, such as `name: ...` above `value: ...`, runs over lines.
    line_start = 0 if "value" in window or "<string>" in window else window.rfind("\n", 0, -2) + 1
    for found in _NAME_AND_SEPARATOR.finditer(window, line_start):
        name_end = offset + found.start("end")
        name = _NAME_BACKWARDS.match(text[max(0, name_end - 64) : name_end][::-1])[0][::-1]  # type: ignore[index]
        if not read_name(name).secrecy:
            continue
        name_start = name_end - len(name)
        start, stop, quoted = _value_at(text, offset + found.end(), text[name_start - 1 : name_start])
        if stop > start and stop >= min(end - 4, start + _JUDGED):
            yield Assignment(name, name_start, found.lastgroup or "", start, stop, quoted)


def _value_at(text: str, start: int, before_name: str) -> tuple[int, int, bool]:
    if quoted := _QUOTED.match(text, start):
        start, end = quoted.span(quoted.lastgroup or 0)
        scheme = _SCHEME.match(text, start, end)
        return scheme.end() if scheme else start, end, True
    if text[start - 1] == ">" and (element := _ELEMENT_TEXT.match(text, start)):
        return start, element.end(), False
    bare = _BARE.match(text, start, start + _JUDGED)
    if bare is None:
        return start, start, False
    value = bare[0]
    if field := _NEXT_FIELD.search(value):
        value = value[: field.start()]
    if before_name in ("?", "&", ";"):
        value = re.split("[;]" if before_name == ";" else "[&#]", value)[0]
    return start, start + len(_without_closers(value)), False


def _without_closers(value: str) -> str:
    """Less the punctuation that belongs to the sentence or the code around it."""
    while value and (value[-1] in ".,;:" or (value[-1] in ")]}" and "([{"[")]}".index(value[-1])] not in value)):
        value = value[:-1]
    return value


def _is_secret(text: str, assignment: Assignment) -> bool:
    value = text[assignment.start : min(assignment.end, assignment.start + _JUDGED)]
    secrecy = read_name(assignment.name).secrecy
    if len(value) < (4 if secrecy > Secrecy.TOKEN else 8) or (
        assignment.separator == "passes" and not assignment.quoted
    ):
        return False
    if value.isdigit():
        return _is_secret_number(value, secrecy, assignment)
    if shapes.is_setting(value) or value.startswith("-----"):
        return False
    if _NOT_A_SETTING.match(text, assignment.name_start, assignment.end):
        return False
    if shapes.names_secret_in_arn(text, assignment.name_start + len("secret:")):
        return False
    random = _is_random(value)
    if not assignment.quoted and _CODE.match(value) and not (random and _is_setting_line(text, assignment, value)):
        return False
    if (shapes.is_reference(value) and not _is_noise(value)) or shapes.is_stand_in(value):
        return False
    if random:
        return secrecy is not Secrecy.KEY or _is_random_key(text, assignment, value)
    return secrecy > Secrecy.KEY and _is_chosen_secret(text, assignment, value, secrecy)


def _is_random(value: str) -> bool:
    return value.count(" ") * 10 < len(value) and shapes.looks_random(value) and not _TERM.match(value[:40])


def _is_noise(value: str) -> bool:
    """So full of symbols that a `${` or `{}` in it is chance."""
    return len(value) >= 32 and len(set(value) & set("!#%&*+;<=>?@^|~")) >= 5 and not shapes.PLACEHOLDER.search(value)


def _is_secret_number(value: str, secrecy: Secrecy, assignment: Assignment) -> bool:
    if secrecy is Secrecy.PASSWORD:
        return len(value) >= 6 and len(set(value)) > 2 and assignment.separator != "passes"
    return secrecy >= Secrecy.TOKEN and len(value) >= 16 and len(set(value)) > 4


def _is_random_key(text: str, assignment: Assignment, value: str) -> bool:
    """Most keys are keys of a map, so the name or the syntax must add something."""
    if assignment.separator in ("says", "passes") or not value.isascii() or re.search(r"[ .:|\\]", value):
        return False
    if shapes.is_identifier(value):
        return False
    before = text[assignment.name_start - 1 : assignment.name_start]
    if len(shapes.words_of(assignment.name)) > 1 or before in ("?", "&") or assignment.name.startswith("--"):
        return len(value) >= (12 if assignment.name.isupper() else 16)
    if shapes.is_uuid(value):
        return False
    is_field = before == " " and text.startswith("=", assignment.name_start + len(assignment.name))
    if is_field and value == value.lower():  # In a log or in markup, as in `cache miss key=...`.
        return _is_setting_line(text, assignment, value)
    return len(value) >= (12 if assignment.name.isupper() else 20)


def _is_chosen_secret(text: str, assignment: Assignment, value: str, secrecy: Secrecy) -> bool:
    """Whether a value that a person may have thought up is a secret here, and not a word of code or prose."""
    digits = sum(map(str.isdigit, value))
    repeats_name = not {"password", "passwd", "secret", "token", "key", "pass", "pwd"}.isdisjoint(
        shapes.words_of(value)
    )
    if " " in value:
        is_mangled = secrecy is Secrecy.PASSWORD and value.count(" ") <= 3 and bool(_LEET_WORD.search(value))
        is_phrase = is_mangled or "phrase" in assignment.name.lower()
        return is_phrase and assignment.separator == "assigns" and not repeats_name
    if _TERM.match(value[:40]):
        return False
    setting_line = _is_setting_line(text, assignment, value)
    stated = assignment.separator in ("assigns", "pairs") and (assignment.quoted or setting_line)
    if (
        stated
        and _ONE_RUN.fullmatch(value)
        and shapes.looks_random(value, _LOOSELY_RANDOM)
        and not shapes.is_identifier(value)
    ):
        return True
    if secrecy is Secrecy.TOKEN:
        return digits >= 3 and (stated or assignment.name.startswith("--")) and bool(_PASSWORD_MARKS.search(value))
    if _PASSWORD_MARKS.search(value):
        if assignment.quoted or assignment.name.startswith("-"):
            return True
        if assignment.separator == "says":
            return len(value) >= 7 and secrecy is Secrecy.PASSWORD and not value[0].isdigit() and value[0] not in "#("
        return setting_line or not _IDENTIFIER.fullmatch(value) or (digits >= 2 and "_" not in value)
    return not repeats_name and _is_word_password(text, assignment, value, secrecy)


def _is_word_password(text: str, assignment: Assignment, value: str, secrecy: Secrecy) -> bool:
    """Plain words count only where the syntax leaves no doubt."""
    name = assignment.name
    if assignment.separator not in ("assigns", "pairs") or not value[0].isalpha() or not value.isascii():
        return False
    if value.isupper() or not value.replace("-", "").replace("_", "").isalpha():
        return False
    variable = name.isupper() and (secrecy is Secrecy.PASSWORD or "_" in name)
    if variable and not assignment.quoted:
        return text[assignment.start - 2 : assignment.start] != "= " and _is_setting_line(text, assignment, value)
    if secrecy is not Secrecy.PASSWORD or len(value) < 6 or name.lower().endswith("secret") or name.istitle():
        return False
    if assignment.quoted:
        return not value.istitle()  # A capitalised word is the field's caption in some language.
    return value.islower() and "_" not in value and _is_setting_line(text, assignment, value) and value not in _TYPES


_TYPES = frozenset({"boolean", "number", "object", "varchar", "unicode", "prompt", "generate", "secretstr", "integer"})


def _is_setting_line(text: str, assignment: Assignment, value: str) -> bool:
    """Whether this reads as a line of a settings file or a shell's variable, and not as code."""
    if assignment.name.isupper() and text[assignment.name_start + len(assignment.name) : assignment.start] == "=":
        return not text.startswith((",", ")"), assignment.end)
    if assignment.separator == "pairs":
        return True
    before = text[max(0, assignment.name_start - 40) : assignment.name_start]
    if before.endswith(";"):
        return True
    is_attribute = assignment.name.startswith(("self.", "this.")) or "(" in value
    return not is_attribute and bool(_LINE_START.search(before) and _LINE_END.match(text, assignment.end))


def _span(text: str, assignment: Assignment, settings: Settings) -> Span:
    start, end = assignment.start, assignment.end
    if not assignment.quoted and end - start > _JUDGED - 8 and (whole := _BARE.match(text, start)):
        end = start + len(whole[0].rstrip(".,;:)]}"))
    value = text[start:end]
    strong = shapes.is_strong(value, settings.min_value_length)
    return Span(start, end, _kind(text, assignment), "everywhere" if strong else "here", _decoded(text, assignment))


def _decoded(text: str, assignment: Assignment) -> str | None:
    value = text[assignment.start : assignment.end]
    if assignment.quoted:
        return shapes.unescape(value) if text[assignment.start - 1] != "'" else None
    if "&" in value and text.startswith("</", assignment.end):
        return unescape(value) if unescape(value) != value else None
    if "%" in value and text[assignment.name_start - 1 : assignment.name_start] in ("?", "&"):
        return unquote(value) if unquote(value) != value else None
    return None


def _kind(text: str, assignment: Assignment) -> Kind:
    before = text[max(0, assignment.name_start - 200) : assignment.name_start]
    vendor = read_name(assignment.name).vendor
    if vendor is None:
        # A section's heading, a parent key or the URL that is being called.
        around = vendor_among(shapes.words_of(shapes.PLACEHOLDER.sub("", before)[-48:]))
        vendor = around if around and not around.ordinary else None
    kind = context_kind(RULE, assignment.name, vendor)
    if servers := _SERVER.findall(before.rpartition("\n")[2]):
        return kind._replace(type="CONNECTION_STRING", nearby_hosts=(servers[-1].lower(),))
    return kind
