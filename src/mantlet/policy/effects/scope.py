"""What a shell remembers from one command to the next."""

from collections.abc import Mapping

from mantlet.policy.effects.data import UNSEEN
from mantlet.policy.effects.model import NO_VARIABLES, Place
from mantlet.policy.effects.paths import absolute

MOST_RIVALS = 4


class Scope:
    __slots__ = (
        "arrays", "carried", "cwd", "descriptors", "exported", "last", "mounts", "place", "prefix", "rivals",
        "variables", "wrappers",
    )  # fmt: skip

    def __init__(self, cwd: str, place: Place = "local", wrappers: tuple[str, ...] = ()) -> None:
        self.cwd = cwd
        """Starts with `$` when it is out of sight."""
        self.place = place
        self.wrappers = wrappers
        self.variables: dict[str, str] = {}
        self.arrays: dict[str, list[str]] = {}
        """With the positional parameters as `@`."""
        self.prefix: Mapping[str, str] = NO_VARIABLES
        """The assignments in front of the command that is being walked."""
        self.exported: tuple[str, ...] = ()
        self.rivals: tuple[tuple[str, str], ...] = ()
        """Values that variables, or `PWD`, hold instead if a branch was not taken."""
        self.descriptors: tuple[tuple[str, str], ...] = ()
        """The files and sockets that `exec` opened, by number."""
        self.mounts: tuple[tuple[str, str], ...] = ()
        """A container's folders that are really the host's."""
        self.last = ""
        """The last word of the command before, which is `$_`."""
        self.carried = UNSEEN
        """What `$(…)` stands for in text that is parsed a second time."""

    def child(self, wrapper: str = "") -> Scope:
        """The scope of a subshell, or of the command inside a wrapper."""
        child = Scope.__new__(Scope)  # Every command of a pipeline gets one, so no field is set twice.
        child.cwd = self.cwd
        child.place = self.place
        child.wrappers = (*self.wrappers, wrapper) if wrapper else self.wrappers
        child.variables = self.variables.copy()
        child.arrays = self.arrays.copy()
        child.prefix = self.prefix
        child.exported = self.exported
        child.rivals = self.rivals
        child.descriptors = self.descriptors
        child.mounts = self.mounts
        child.last = self.last
        child.carried = self.carried
        return child

    def elsewhere(self, wrapper: str, place: Place, cwd: str) -> Scope:
        """The scope of a command on another machine or in a container, which inherits nothing."""
        return Scope(cwd, place, (*self.wrappers, wrapper))

    def change_folder(self, word: str) -> None:
        self.variables["OLDPWD"] = self.cwd
        self.cwd = absolute(word, self.cwd)

    def export(self, name: str) -> None:
        if name not in self.exported:
            self.exported += (name,)

    def add_rival(self, name: str, value: str) -> None:
        if (name, value) not in self.rivals:
            self.rivals = (*self.rivals[: MOST_RIVALS - 1], (name, value))

    def proxies(self) -> list[str]:
        settings = ((name.lower(), value) for name, value in self.environment().items())
        return [value for name, value in settings if value and name.endswith("_proxy") and name != "no_proxy"]

    def environment(self) -> Mapping[str, str]:
        """The variables that the call itself hands to a program."""
        if not self.exported:
            return self.prefix
        return {name: self.variables[name] for name in self.exported if name in self.variables} | dict(self.prefix)
