"""The password in a URL's user info."""

from collections.abc import Iterator
lazy from urllib.parse import unquote

from mantlet.detect import shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.naming import label_of
from mantlet.detect.patterns import is_password
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

_LONGEST_USER_INFO = 4096
_SCHEME_BACKWARDS = LazyPattern(r"[a-z0-9+]*?(?=[nrt]\\)|[A-Za-z0-9+]*")
# People leave `@`, `/` and `#` in passwords unescaped, so the last `@` before the path ends the user info.
_AUTHORITY = LazyPattern(
    r""":\\?/\\?/(?P<user>[^\s/:"'<>]*?)(?::(?P<password>[^\s"<>@]+(?:@(?:[\w!$*+-]*/[\w!$*+-]+|[^\s"'<>@/,;?]*)(?=@))*))?"""
    r"@(?P<host>[\w.-]+|\[[0-9a-f:]+\]|(?=[/$%{<]))"
)
_PORT_OR_LIST = LazyPattern(r"(?:\d{1,5}|\$\w+|\$?\{\w+\})[/?#,'\\)]|.*://")


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    earliest = max(0, end - _LONGEST_USER_INFO)
    colon = max(text.rfind("://", earliest, end), text.rfind(":\\/\\/", max(0, end - 256), end))
    found = _AUTHORITY.match(text, colon, end + 512) if colon >= 0 else None
    if found is None or found.end() < end:
        return
    password = found["password"]
    if password and _PORT_OR_LIST.match(password):
        return
    scheme = _SCHEME_BACKWARDS.match(text[max(0, colon - 24) : colon][::-1])[0][::-1]  # type: ignore[index]
    hosts = (found["host"].lower(),) if found["host"] else ()
    kind = Kind("CONNECTION_STRING", "url.password", label_of(f"{scheme.partition('+')[0]}_password"), (), (), hosts)
    if password and is_password(password) and password != "x-oauth-basic":
        yield _span(found.start("password"), password, kind, settings)
    elif len(user := found["user"]) >= 16 and shapes.looks_random(user) and is_password(user):
        yield _span(found.start("user"), user, kind._replace(label="URL_TOKEN"), settings)


def _span(start: int, spelling: str, kind: Kind, settings: Settings) -> Span:
    value = spelling
    if "%" in spelling:
        value = unquote(spelling)
    reach = "everywhere" if shapes.is_strong(value, settings.min_value_length) else "here"
    return Span(start, start + len(spelling), kind, reach, value if value != spelling else None)  # type: ignore[arg-type]
