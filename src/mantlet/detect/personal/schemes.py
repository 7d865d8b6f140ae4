"""The national and tax id schemes of rules/personal/ids.toml, indexed by spelling and by label."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib

from mantlet.cache import RULES_FOLDER, cached
from mantlet.detect.personal.labels import Labels
from mantlet.detect.span import Kind

RULES_FILE = RULES_FOLDER / "personal" / "ids.toml"

_compiled = cache(re.compile)


class Scheme(NamedTuple):
    """The fields are explained at the top of the rule file."""

    id: str
    name: str
    shape: str
    type: str = "NATIONAL_ID"
    check: str = ""
    words: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    bare: bool = False
    match: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    @property
    def kind(self) -> Kind:
        return Kind(self.type, self.id, self.id.removeprefix("id.").replace("-", "_").upper())

    @property
    def region(self) -> str:
        return self.id.removeprefix("id.").partition("-")[0].upper()

    def has_shape(self, compact: str) -> bool:
        return _compiled(self.shape).fullmatch(compact) is not None

    def passes_check(self, compact: str, spelled: str) -> bool:
        """Both forms are tried: in a few schemes, the separator tells the century."""
        return not self.check or any(map(import_module(f"stdnum.{self.check}").is_valid, {compact, spelled}))


class Schemes:
    def __init__(self, schemes: list[Scheme]) -> None:
        self.all = schemes
        self.checked = [scheme for scheme in schemes if scheme.check]
        self.bare = [scheme for scheme in schemes if scheme.bare]
        self.by_spelling: dict[str, list[Scheme]] = {}
        self.by_label: dict[str, list[Scheme]] = {}
        for scheme in schemes:
            for spelling in scheme.spellings:
                self.by_spelling.setdefault(spelling, []).append(scheme)
            for phrase in (*scheme.words, *scheme.hints):
                self.by_label.setdefault(phrase, []).append(scheme)
        self.labels = Labels(self.by_label)


@cache
def load_schemes() -> Schemes:
    tables = cached("id-schemes", [RULES_FILE, Path(__file__)], _read_tables)
    return Schemes([Scheme(**table) for table in tables])


def _read_tables() -> list[dict[str, Any]]:
    tables = tomllib.loads(RULES_FILE.read_text(encoding="utf-8"))
    return [
        {"id": f"id.{name}"} | {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
        for name, table in tables.items()
    ]
