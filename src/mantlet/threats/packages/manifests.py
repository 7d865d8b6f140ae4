"""The dependencies that a write adds to package.json, pyproject.toml or a requirements file."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mantlet.policy.effects import Access
from mantlet.threats.documents import items, parse_manifest, parse_toml, table, text_of
from mantlet.threats.packages.model import Install, npm_package, python_package

_NPM_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_REQUIREMENTS = r"(?:^|[/_.-])requirements(?:[/_.-][^/]*)?\.(?:txt|in)$"
_INDEX_LINE = r"(?m)^[ \t]*(?:-i|-f|--index-url|--extra-index-url|--find-links|--no-index)"
_INCLUDE_LINE = r"(?m)^[ \t]*(?:-r|--requirement)[ =]*(\S+)"
_INCLUDED_FILES = 32


def installs_added(write: Access) -> list[Install]:
    path = Path(write.path)
    read = _reader(path)
    if read is None:
        return []
    before = text_of(path)
    known = {install.package for install in read(before, path.parent)}
    return [install for install in read(_after(write, before), path.parent) if install.package not in known]


def installs_in_requirements(path: Path) -> list[Install]:
    """Those of the file and of the files that it includes."""
    paths, text = [path], ""
    for each in paths:
        content = text_of(each)
        text += f"{content}\n"
        included = (each.parent / name for name in re.findall(_INCLUDE_LINE, content))
        paths += [other for other in included if other not in paths][: _INCLUDED_FILES - len(paths)]
    return list(_requirements(text, path.parent))


def _reader(path: Path) -> Callable[[str, Path], Iterator[Install]] | None:
    if re.search(_REQUIREMENTS, path.as_posix()):
        return _requirements
    return {"package.json": _package_json, "pyproject.toml": _pyproject}.get(path.name)


def _after(write: Access, before: str) -> str:
    if write.replaces or not write.edits:
        content = (write.content or "").removeprefix("\ufeff")
        return content if write.replaces else f"{before}\n{content}"
    text = _trimmed(before)
    for old, new in (map(_trimmed, edit) for edit in write.edits):
        text = text.replace(old, new, 1) if old and old in text else f"{text}\n{new}"
    return text


def _trimmed(text: str) -> str:
    """Edit tools forgive differences in spacing and line endings, and these mean nothing in a manifest."""
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))


def _package_json(text: str, folder: Path) -> Iterator[Install]:
    manifest = parse_manifest(text)
    for section in _NPM_SECTIONS:
        for name, wanted in table(manifest, section).items():
            if package := npm_package(f"{name}@{wanted}"):
                yield Install(package, folder)


def _requirements(text: str, folder: Path) -> Iterator[Install]:
    own_source = re.search(_INDEX_LINE, text) is not None
    for line in dict.fromkeys(re.sub(r"\\\r?\n", " ", text).splitlines()):
        if package := python_package(re.split(r"(?:^|\s)(?:#|--)", line)[0]):
            yield Install(package, folder, own_source=own_source)


def _pyproject(text: str, folder: Path) -> Iterator[Install]:
    manifest = parse_toml(text)
    lists = [
        table(manifest, "project").get("dependencies"),
        table(manifest, "build-system").get("requires"),
        table(manifest, "tool", "uv").get("dev-dependencies"),
        *table(manifest, "project", "optional-dependencies").values(),
        *table(manifest, "dependency-groups").values(),
    ]
    specs = [spec for each in lists for spec in items(each) if isinstance(spec, str)]
    local = local_python_names(manifest)
    for spec in (*specs, *_poetry_specs(table(manifest, "tool", "poetry"))):
        if (package := python_package(spec)) and package.name not in local:
            yield Install(package, folder)


def local_python_names(manifest: dict[str, Any]) -> set[str]:
    """The project itself, and the packages that it takes from a path, git, its workspace or one chosen index."""
    names = [str(table(manifest, "project").get("name", "")), *table(manifest, "tool", "uv", "sources")]
    return {package.name for package in map(python_package, names) if package}


def _poetry_specs(poetry: dict[str, Any]) -> Iterator[str]:
    groups = [table(group, "dependencies") for group in table(poetry, "group").values()]
    for section in (table(poetry, "dependencies"), table(poetry, "dev-dependencies"), *groups):
        for name, wanted in section.items():
            if isinstance(wanted, dict):
                wanted = None if "source" in wanted else wanted.get("version")
            if name != "python" and isinstance(wanted, str):
                yield f"{name}@{wanted}"
