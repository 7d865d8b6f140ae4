"""What the policy is told about secrets and earlier calls. The session answers; the policy stores nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol


class Sensitive(NamedTuple):
    """A masked value, as far as a verdict needs to know it."""

    id: str
    token: str
    """How it is written in the masked call: letters, digits and underscores only."""
    type: str
    label: str
    hosts: tuple[str, ...]
    """Where it belongs. Each stands for itself and its subdomains."""
    value: str = ""
    spelling: str = ""

    def __repr__(self) -> str:
        return f"Sensitive({self.token})"


class Knowledge(Protocol):
    def in_text(self, masked: str) -> Sequence[Sensitive]:
        """The values whose tokens stand in a piece of the masked call."""

    def in_variable(self, name: str) -> Sequence[Sensitive]:
        """The secrets that `$name` holds, in the environment or a `.env` file. A final `*` stands for any ending."""

    def in_environment(self) -> Sequence[Sensitive]:
        """The secrets that a dump of the environment would show."""

    def holders(self, path: str, *, received_only: bool = False) -> Mapping[str, Sequence[Sensitive]]:
        """The `.env` files and the files that received a secret, at or below a path."""

    def detected_in(self, path: str) -> Sequence[Sensitive]:
        """The secrets that a scan of any file finds now."""

    def written_by_agent(self, path: str) -> bool: ...

    def contained(self) -> bool:
        """Whether injected instructions were seen, so that calls which send data out must ask."""
