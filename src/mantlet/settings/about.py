"""What the settings model says about each field, beyond its type."""

from enum import Enum, auto
from typing import NamedTuple


class Tighter(Enum):
    """Which changes to a field take nothing from the user, so that an untrusted repository may make them."""

    NONE = auto()
    ANY = auto()
    TRUE = auto()
    FALSE = auto()
    HIGHER = auto()
    LOWER = auto()
    MORE = auto()
    FEWER = auto()
    LATER = auto()
    """A later choice in the field's list of choices."""
    VERDICTS = auto()
    NO_HOSTS = auto()
    SWITCH_ON = auto()
    """From unset to the field's own defaults."""


class Merge(Enum):
    REPLACE = auto()
    ADD = auto()


class About(NamedTuple):
    text: str
    tighter: Tighter = Tighter.NONE
    merge: Merge = Merge.REPLACE
    secret: bool = False
    path: bool = False
    """Relative values start from the folder of the file that sets them."""
    least: int | None = None
