"""The stated limits. Input past one is refused with a message; docs/threat-model.md lists them."""

from mantlet.errors import LimitError

MIB = 1024 * 1024

TEXT_CHARS = 64 * MIB
COMMAND_CHARS = 1 * MIB
REQUEST_BYTES = 64 * MIB
SETTINGS_FILE_BYTES = 8 * MIB
SHELL_NESTING = 64
JSON_NESTING = 128
USER_REGEX_SECONDS = 1.0


def within_limit(text: str) -> str:
    if len(text) > TEXT_CHARS:
        raise LimitError(f"The text is longer than the limit of {TEXT_CHARS:,} characters.")
    return text
