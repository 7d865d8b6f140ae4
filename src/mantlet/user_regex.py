"""Regular expressions that users write. They run under a time limit, so that none can hang the engine."""

lazy import regex  # Slow to import, and most users have no patterns of their own.

from mantlet import limits
from mantlet.errors import LimitError, SettingsError

_JAVASCRIPT_FLAGS = "ims"


class UserRegex:
    """Takes Python's syntax and JavaScript's, whose flags (`"gi"`) may come separately."""

    def __init__(self, source: str, flags: str = "", *, where: str) -> None:
        self._where = where
        inline = "".join(f"(?{flag})" for flag in _JAVASCRIPT_FLAGS if flag in flags)
        try:
            self._pattern = regex.compile(inline + source.replace("[^]", r"[\s\S]"))
        except (regex.error, RecursionError, OverflowError) as error:
            raise SettingsError(f"{where}: not a valid regular expression ({error}).") from None

    def matches(self, text: str) -> bool:
        try:
            return self._pattern.search(text, timeout=_seconds_for(text)) is not None
        except TimeoutError:
            raise self._too_slow() from None

    def spans(self, text: str, group: int | str = 0) -> list[tuple[int, int]]:
        try:
            return [found.span(group) for found in self._pattern.finditer(text, timeout=_seconds_for(text))]
        except TimeoutError:
            raise self._too_slow() from None

    def _too_slow(self) -> LimitError:
        return LimitError(f"{self._where}: this regular expression takes too long. Remove its nested repeats.")


def _seconds_for(text: str) -> float:
    return limits.USER_REGEX_SECONDS * (1 + len(text) / limits.MIB)
