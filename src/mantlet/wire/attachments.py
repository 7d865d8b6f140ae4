"""Text files that travel in base64. Images, sound and PDFs are out of reach."""

import re
from binascii import a2b_base64, b2a_base64
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import NamedTuple

from mantlet.wire.json_text import FormatError

DATA_URL = re.compile(r"(?i)data:([^,]{0,200});base64,")

_MEDIA = re.compile(r"(?i)image/(?!svg)|audio/|video/|application/pdf")
_WIDE = {BOM_UTF16_LE: "utf-16-le", BOM_UTF16_BE: "utf-16-be"}
_SNIFFED_BYTES = 1024


class TextFile(NamedTuple):
    text: str
    codec: tuple[str, str]

    def encoded(self, text: str) -> str:
        """Other text, packed as this file was."""
        return b2a_base64(text.encode(*self.codec), newline=False).decode()


def text_file(base64: str, media_type: str) -> TextFile | None:
    """Clients label unknown files as they please, so anything but media is judged by its content."""
    if _MEDIA.match(media_type):
        return None
    try:
        data = a2b_base64(base64.replace("-", "+").replace("_", "/") + "==")
        if wide := _WIDE.get(data[:2]):
            return TextFile(data.decode(wide, "surrogatepass"), (wide, "surrogatepass"))
    except ValueError:
        raise FormatError("An attachment is not valid base64, or not the text that it claims to be.") from None
    if data.startswith(b"%PDF") or (b"\0" in data[:_SNIFFED_BYTES] and not media_type.startswith("text/")):
        return None
    return TextFile(data.decode(errors="surrogateescape"), ("utf-8", "surrogateescape"))
