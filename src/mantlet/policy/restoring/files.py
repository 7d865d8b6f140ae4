"""Values in the text of a file. One that stood there stays as it was; a new one is written in the file's format."""

import re
from contextlib import suppress
from pathlib import Path

from mantlet.errors import SettingsError
from mantlet.files import read_text
from mantlet.policy.effects import paths
from mantlet.policy.restoring import bash, code, data, settings_files, windows
from mantlet.policy.restoring.holes import Hole, Holes, Reader, has_holes

_CONTEXT = 12
"""How much of its line has to be the same before a value, for it to count as standing where it stood."""
_CODE = {
    "python": "py pyi", "javascript": "js mjs cjs ts mts cts", "jsx": "jsx tsx", "ruby": "rb rake gemfile",
    "perl": "pl pm", "php": "php", "go": "go", "c": "c h cc cpp hpp m java swift scala", "rust": "rs", "csharp": "cs",
    "kotlin": "kt kts groovy gradle dart", "lua": "lua", "hcl": "tf tfvars hcl", "toml": "toml", "sql": "sql",
}  # fmt: skip


def escape(path: str, text: str, holes: Holes) -> None:
    if has_holes(text):
        File(path, holes).edit("", text)


def escape_yaml(text: str, holes: Holes) -> None:
    (data.escape_json if data.is_json(text) else settings_files.escape_yaml)(text, holes)


class File:
    def __init__(self, path: str, holes: Holes) -> None:
        self._holes = holes
        self._path = Path(paths.absolute(holes.fill(path), holes.cwd))
        self.text = ""
        self._places: dict[str, set[tuple[str, str]]] = {}
        with suppress(SettingsError, OSError, ValueError):  # Then no value is known to stand in it.
            if self._path.is_file():
                self.text = read_text(self._path, errors="replace").removeprefix("\ufeff")

    def edit(self, old: str, new: str) -> None:
        """`new` takes the place of `old`. Without `old` it is the whole file."""
        old = self._holes.spelled(old)
        if not has_holes(new):
            return
        before = after = ""
        for wanted in (old, old.replace("\n", "\r\n")) if old else ():
            if (start := self.text.find(wanted)) >= 0:
                before, after = self.text[:start], self.text[start + len(wanted) :]
                break
        else:
            self.text += "\n" + old  # The host matches loosely, or an earlier edit of this call wrote it.
            self._places.clear()
        text = before + new + after

        def unless_it_stood_there(hole: Hole, start: int, end: int) -> str:
            if not self._stood_there(hole, text, start, end):
                return text[start:end]
            hole.text = hole.spelling
            return "0"

        rest = self._holes.replace(text, unless_it_stood_there)
        if has_holes(rest):
            _format_of(self._path.name.lower(), rest)(rest, self._holes)

    def _stood_there(self, hole: Hole, text: str, start: int, end: int) -> bool:
        if hole.spelling not in self._places:
            found = re.finditer(re.escape(hole.spelling), self.text)
            self._places[hole.spelling] = {_neighbours(self.text, *each.span()) for each in found}
        # Other values on the line are compared as they are spelled.
        earliest = max(0, start - 10 * _CONTEXT)
        head = self._holes.replace(text[earliest:start], lambda other, *_: other.spelling)
        return _neighbours(head + text[end : end + 1], len(head), len(head)) in self._places[hole.spelling]


def _neighbours(text: str, start: int, end: int) -> tuple[str, str]:
    return text[max(0, start - _CONTEXT) : start].rpartition("\n")[2], text[end : end + 1].strip()


def _format_of(name: str, text: str) -> Reader:
    parts = re.sub(r"\.(?:bak|orig|old|new|tmp|example|sample|dist)$", "", name).split(".")
    suffix = parts[-1]
    if language := next((language for language, listed in _CODE.items() if suffix in listed.split()), None):
        return code.reader(language)
    if suffix in ("json", "jsonc", "jsonl", "ndjson", "ipynb"):
        return data.escape_json
    if suffix in ("yaml", "yml"):
        return escape_yaml
    if suffix in ("sh", "bash", "zsh", "envrc", "bashrc", "zshrc", "profile", "bash_profile", "zshenv"):
        return bash.escape
    if suffix in ("ps1", "psm1", "psd1"):
        return windows.escape_powershell
    if suffix in ("xml", "html", "htm", "plist", "csproj", "svg", "xhtml"):
        return _escape_markup
    if "env" in parts[1:] or name == ".dev.vars":
        return settings_files.escape_dotenv
    if re.match(r"#!.*\b(?:ba|z|da)?sh\b", text):
        return bash.escape
    return data.escape_json if data.is_json(text) else _escape_plain


def _escape_markup(text: str, holes: Holes) -> None:
    """A value that was found in markup has its entities already."""
    data.escape_urls(text, holes)
    for hole, start, _ in holes.find(text):
        hole.text = re.sub(r"&(?!#?\w+;)", "&amp;", hole.text).replace("<", "&lt;").replace("]]>", "]]&gt;")
        head = text[max(0, start - 1000) : start]
        if head.rfind("<") > head.rfind(">"):
            hole.text = hole.text.replace('"', "&quot;").replace("'", "&#39;")
            hole.text = re.sub(r"[\t\n\r]", lambda blank: f"&#{ord(blank[0])};", hole.text)


def _escape_plain(text: str, holes: Holes) -> None:
    data.escape_urls(text, holes)
    for hole, start, end in holes.find(text):
        # On a line of its own, as a key is in its file, no escape would ever be read.
        is_alone = not text[start - 1 : start].strip("\n") and not text[end : end + 1].strip()
        if hole.text == hole.value and not is_alone:
            hole.text = hole.spelling
