"""The values of a Kubernetes Secret, whatever their names."""

from collections.abc import Iterator

from mantlet.detect.lazy import LazyPattern
from mantlet.detect.naming import label_of
from mantlet.detect.patterns import is_password
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

_LONGEST_DOCUMENT = 64 * 1024

# A line may start with a line number or a diff sign.
_PREFIX = r"(?:[ \t]*\d+(?:: |\t|→|\| ?)|[+-](?= ))?"
_YAML_DATA = LazyPattern(rf"(?m)^{_PREFIX}(?P<indent> *)(?:data|stringData): *\r?\n")
_YAML_ENTRY = LazyPattern(
    rf"{_PREFIX}(?P<indent> *)"
    r"""(?:(?P<name>[\w.-]+): +["']?(?P<value>[^\s"'|>#][^\r\n"']*?)["']?(?: +#.*)?|.*?)\r?(?:\n|\Z)"""
)
_JSON_DATA = LazyPattern(r'"(?:data|stringData)": *\{(?P<entries>[^{}]*)')
_JSON_ENTRY = LazyPattern(r'"(?P<name>[\w.-]+)": *"(?P<value>[^"\\]+)"')
_BORDERS = ("\n---", " ---\n", "apiVersion")


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    start, stop = _document(text, end)
    entries = [
        entry
        for data in _JSON_DATA.finditer(text, start, stop)
        for entry in _JSON_ENTRY.finditer(text, *data.span("entries"))
    ]
    position = start
    while data := _YAML_DATA.search(text, position, stop):
        position = data.end()
        while (entry := _YAML_ENTRY.match(text, position, stop)) and len(entry["indent"]) > len(data["indent"]):
            position = entry.end()
            entries.append(entry)
    for entry in entries:
        if entry["value"] and is_password(entry["value"]):
            yield Span(*entry.span("value"), Kind("CONFIG_SECRET", "kubernetes.secret", label_of(entry["name"])))


def _document(text: str, kind_end: int) -> tuple[int, int]:
    """The stretch around `kind: Secret` that holds no other document and no other `kind`."""
    start, stop = max(0, kind_end - _LONGEST_DOCUMENT), kind_end + _LONGEST_DOCUMENT
    own = text.rfind("kind", 0, kind_end)
    for border in ("kind:", 'kind"'):
        start = max(start, text.rfind(border, start, own))
        stop = after if (after := text.find(border, kind_end, stop)) >= 0 else stop
    for border in _BORDERS:
        start = max(start, text.rfind(border, start, own))
        stop = after if (after := text.find(border, kind_end + 24, stop)) >= 0 else stop
    return start, stop
