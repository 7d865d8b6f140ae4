"""Keeping a replayed conversation as the provider knows it."""

import hashlib
from collections.abc import Sequence

from mantlet.mask.vault import Vault


class History:
    def __init__(self, vault: Vault) -> None:
        self._originals = vault.shelf("original")
        self._sent = vault.shelf("sent")
        self._dropped = vault.shelf("dropped reasoning")

    def remember(self, restored: str, original: str) -> None:
        """Hosts store restored text and replay it, and scanning would miss a short or shell-escaped value."""
        self._originals.add(restored, original)

    def as_written(self, replayed: str) -> str:
        original: str | None = self._originals.get(replayed)
        return replayed if original is None else original

    def outdated_reasoning(self, messages: Sequence[tuple[str, Sequence[str]]]) -> set[str]:
        """The signed reasoning whose earlier messages are now masked otherwise than when it was signed.

        Each request's placeholders are recorded as a digest. Reasoning answers a request, so it holds while the
        messages before it still give a digest that was sent. Once dropped it stays dropped, to keep history stable.
        """
        outdated: set[str] = set()
        signed_after: dict[str, set[str]] = {}
        digest = ""
        for marks, signatures in messages:
            if signatures and digest:
                signed_after.setdefault(digest, set()).update(signatures)
            if marks:
                digest = hashlib.blake2s((digest + marks).encode(), digest_size=16).hexdigest()
        for earlier, signed in signed_after.items():
            dropped = set(self._dropped.get(earlier) or ())
            if not signed <= dropped and not self._sent.get(earlier):
                dropped |= signed
                self._dropped.put(earlier, sorted(dropped))
            outdated |= signed & dropped
        if digest:
            self._sent.add(digest)
        return outdated
