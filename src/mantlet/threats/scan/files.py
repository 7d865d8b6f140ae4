"""The files of a target that are read. Nothing is ever loaded or run."""

import os
from collections.abc import Iterator
from pathlib import Path

from mantlet import limits
from mantlet.errors import LimitError
from mantlet.files import decode
from mantlet.plugin_source import is_own_code

CODE_ENDINGS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".py", ".sh", ".bash", ".zsh", ".ps1")
FILE_BYTES = 64 * limits.MIB
ENTRIES = 100_000

_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_OTHERS_CODE = ("node_modules", ".git", "site-packages")


def is_code(name: str) -> bool:
    return name.lower().endswith(CODE_ENDINGS) and not name.endswith(_DECLARATIONS)


def list_files(root: Path, is_skill: bool) -> dict[str, str]:
    """Their paths, by the name within the target. A target that is one file has the name ""."""
    if root.is_file():
        return {"": str(root)}
    return dict(sorted(_walk(root, is_skill)))


def _walk(root: Path, is_skill: bool) -> Iterator[tuple[str, str]]:
    folders = [("", str(root), is_skill)]
    followed = {os.path.realpath(root)}
    count = 0
    for prefix, folder, in_skill in folders:
        with os.scandir(folder) as listing:
            entries = list(listing)
        if (count := count + len(entries)) > ENTRIES:
            raise LimitError(f"it has more than {ENTRIES:,} files")
        in_skill = in_skill or any(entry.name == "SKILL.md" for entry in entries)
        for entry in entries:
            name = entry.name
            if entry.is_file():
                is_script = "." not in name and prefix.endswith(("bin/", "scripts/"))
                if is_code(name) or is_script or name == "package.json" or (in_skill and name.endswith(".md")):
                    yield prefix + name, entry.path
            elif entry.is_dir() and name not in _OTHERS_CODE:
                if entry.is_symlink():
                    if (real := os.path.realpath(entry.path)) in followed:
                        continue
                    followed.add(real)
                folders.append((f"{prefix}{name}/", entry.path, in_skill))


def read_file(path: str) -> bytes:
    """As UTF-8. Empty for a compiled program, and for Mantlet's own plugin."""
    with Path(path).open("rb") as file:
        data = file.read(4)
        if data in (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe") and not is_code(path):
            return b""
        if os.fstat(file.fileno()).st_size > FILE_BYTES:
            raise LimitError(f"it is larger than {FILE_BYTES // limits.MIB} MiB")
        data += file.read()
    if b"\0" in data[:4] or data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        data = decode(data, "replace").encode()
    return b"" if is_own_code(data.decode(errors="replace")) else data
