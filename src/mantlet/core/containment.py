"""After injected instructions were seen, calls that send data out ask, until a person lifts that."""

from mantlet.mask.vault import Vault


class Containment:
    def __init__(self, vault: Vault, conversation: str) -> None:
        """A conversation is a session together with its subagents."""
        self._contained = vault.shelf("contained")
        self._seen = vault.shelf("screened")
        self._conversation = conversation

    def is_new(self, text: str) -> bool:
        """History is screened again after a restart, and must not undo what a person has lifted."""
        return self._seen.get(f"{self._conversation}\n{text}") is None

    def mark_seen(self, text: str) -> None:
        self._seen.add(f"{self._conversation}\n{text}")

    def start(self) -> None:
        self._contained.add(self._conversation)

    def lift(self) -> None:
        self._contained.remove(self._conversation)

    def is_active(self) -> bool:
        return bool(self._contained.get(self._conversation))
