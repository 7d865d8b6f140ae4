"""The private key from which placeholders' ids, the vault's cipher and the record's chain derive.

Format 1 is one line: `mantlet-key-1`, 32 bytes in hex and their CRC-32, separated by spaces.
"""

import hmac
import os
import re
import zlib

from mantlet.errors import StateError
from mantlet.files import decode, write_private
from mantlet.home import Home


class Key:
    def __init__(self, material: bytes) -> None:
        self._material = material

    @classmethod
    def load(cls, home: Home) -> Key:
        """Read the key, making one on first use."""
        try:
            # In this order: another process makes the key first and the vault second.
            has_vault = home.vault.exists()
            if not home.key.exists():
                if has_vault:
                    raise StateError(f"The key {home.key} is missing, and the vault needs it. {_remedy(home)}")
                write_private(home.key, _key_line(os.urandom(32)).encode() + b"\n", overwrite=False)
            line = decode(home.key.read_bytes(), "replace").strip()
        except OSError as error:
            raise StateError(
                f"Cannot use {home.state}: {error.strerror}. Set MANTLET_HOME to a folder that you can write to."
            ) from None
        if re.match(r"mantlet-key-(?!1 )\d+ ", line):
            raise StateError(f"The key {home.key} is from a newer Mantlet. Upgrade Mantlet.")
        found = re.search("[0-9a-f]{64}", line)
        if not found or line != _key_line(bytes.fromhex(found[0])):
            raise StateError(f"The key {home.key} is damaged. {_remedy(home)}")
        return cls(bytes.fromhex(found[0]))

    @property
    def text(self) -> str:
        """As it stands in the file, so that it can be masked if anything prints it."""
        return self._material.hex()

    def derive(self, purpose: str) -> bytes:
        return keyed_digest(self._material, purpose)


def keyed_digest(key: bytes, text: str) -> bytes:
    return hmac.digest(key, text.encode("utf-8", "surrogatepass"), "sha256")


def _key_line(material: bytes) -> str:
    return f"mantlet-key-1 {material.hex()} {zlib.crc32(material):08x}"


def _remedy(home: Home) -> str:
    return f"Put it back from a backup, or move {home.state} aside to start afresh; old placeholders then stay masked."
