"""One source of settings: a file, the environment, or a program's options."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.errors import SettingsError
from mantlet.jsonc import Document
from mantlet.settings.fields import (
    FIELDS,
    Field,
    FieldPath,
    InvalidFieldError,
    convert,
    from_variable,
    nearest,
    unknown_key,
)
from mantlet.settings.model import TagFormat

_PREFIX = "MANTLET_"
_VARIABLES = {_PREFIX + field.name.upper(): key for key, field in FIELDS.items()}
_FOLDER_VARIABLES = ("MANTLET_HOME", "MANTLET_CACHE_DIR")


class Layer(NamedTuple):
    name: str
    values: Mapping[str, Any]
    folder: Path
    """Where relative paths start."""
    from_repository: bool = False
    locate: Callable[[FieldPath], str] | None = None

    @classmethod
    def from_file(cls, path: Path, *, from_repository: bool) -> Layer:
        if not path.exists():
            return cls(str(path), {}, path.parent)
        document = Document.read(path)
        if not isinstance(document.value, dict):
            raise SettingsError(f"{path}, line 1: the settings must be one object, in braces.")
        return cls(str(path), document.value, path.parent, from_repository, document.where)

    @classmethod
    def from_environment(cls, environ: Mapping[str, str], folder: Path) -> Layer:
        values = {}
        for name in (name for name in environ if name.startswith(_PREFIX) and name not in _FOLDER_VARIABLES):
            if key := _VARIABLES.get(name):
                if environ[name] or key == "disableTypes":
                    values[key] = from_variable(environ[name], FIELDS[key].type)
            # Scripts may have MANTLET_ variables of their own, so only a near miss counts as a mistake.
            elif meant := nearest(name, [*_VARIABLES, *_FOLDER_VARIABLES], cutoff=0.9):
                raise SettingsError(f"The variable {name} is not a setting. The nearest is {meant}.")
        return cls("environment", values, folder, locate=lambda path: _PREFIX + FIELDS[str(path[0])].name.upper())

    def typed(self) -> dict[str, Any]:
        """The values as the model's types, still under their camelCase keys."""
        try:
            return {key: self._typed(key, value) for key, value in self.values.items() if key != "$schema"}
        except InvalidFieldError as error:
            raise self.error(error) from None

    def error(self, invalid: InvalidFieldError) -> SettingsError:
        place = self.locate(invalid.path) if self.locate else self.name
        field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in invalid.path)[1:]
        return SettingsError(f'{place}: "{field}" {invalid}.')

    def _typed(self, key: str, raw: Any) -> Any:
        field = FIELDS.get(key)
        if field is None:
            raise unknown_key((key,), FIELDS)
        value = convert(raw, field.type, (key,))
        _check_range(key, field, value)
        if field.about.path and value:
            return tuple(map(self._absolute, value)) if isinstance(value, tuple) else self._absolute(value)
        return value

    def _absolute(self, path: str) -> str:
        return path if "://" in path else str(self.folder / Path(path).expanduser())


def _check_range(key: str, field: Field, value: Any) -> None:
    if field.about.least is not None and value < field.about.least:
        raise InvalidFieldError((key,), f"must be at least {field.about.least}")
    if isinstance(value, TagFormat):
        if not all(re.fullmatch(r"[^\w\s]{1,4}", bracket) for bracket in (value.open, value.close)):
            raise InvalidFieldError((key,), 'needs one to four punctuation marks in "open" and in "close"')
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,15}", value.keyword):
            raise InvalidFieldError((key, "keyword"), "must be one word of up to 16 letters and digits")
