"""Reading files as people save them, and writing files that only their owner can read."""

import json
import os
from contextlib import suppress
from pathlib import Path

from mantlet import limits
from mantlet.errors import SettingsError


def decode(data: bytes, errors: str = "strict") -> str:
    """Text from UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    return data.decode(json.detect_encoding(data), errors)


def read_text(path: Path, errors: str = "strict") -> str:
    """The text of a settings, policy, rule or `.env` file."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.SETTINGS_FILE_BYTES + 1)
        if len(data) > limits.SETTINGS_FILE_BYTES:
            raise SettingsError(f"{path} is larger than the limit of {limits.SETTINGS_FILE_BYTES // limits.MIB} MiB.")
        return decode(data, errors)
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{path}, line {line}: this is not Unicode text. Save the file as UTF-8.") from None


def stamp(path: str | Path) -> tuple[int, int, int] | None:
    """Changes whenever the file does; None while it is missing."""
    try:
        status = os.stat(path)  # noqa: PTH116 - runs before every request, and pathlib doubles the cost
    except OSError:
        return None
    return status.st_ctime_ns ^ status.st_mtime_ns << 1, status.st_size, status.st_ino


def make_private_folder(folder: Path) -> None:
    if not folder.parent.exists():
        make_private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def write_private(path: Path, data: bytes, *, overwrite: bool = True) -> None:
    """Put a file in place in one step, so that a reader or a crash never finds half of it.

    Without `overwrite`, the first of several racing writers wins.
    """
    make_private_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(path)
        else:
            with suppress(FileExistsError):
                path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)


def project_root(folder: Path) -> Path:
    """The git work tree that holds a folder, as OpenCode sees it, or else the folder itself."""
    folder = folder.resolve()
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)
