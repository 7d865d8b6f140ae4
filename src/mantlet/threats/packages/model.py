"""A package that is asked for, and the places to ask about it."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

lazy from packaging.requirements import InvalidRequirement, Requirement
lazy from packaging.utils import canonicalize_name

Ecosystem = Literal["npm", "PyPI"]
"""Spelled as OSV does."""

_NPM_SPEC = r"((?:@[\w.~-]+/)?[A-Za-z0-9][\w.~-]*)(?:@(.*))?"
_NPM_RANGE = r"[\w\s.^~<>=|*+-]*"
_ARCHIVES = (".tgz", ".tar", ".tar.gz", ".tar.bz2", ".zip", ".whl")
_LONGEST_SPEC = 1000


class Package(NamedTuple):
    ecosystem: Ecosystem
    name: str
    wanted: str = ""
    """A version, a range or a tag."""


class Install(NamedTuple):
    package: Package
    folder: Path
    manager: str = ""
    """Empty for a manifest, which any of the ecosystem's managers may read."""
    own_source: bool = False
    """The call says where to get it, and a place that a call names is not contacted."""


class Registry(NamedTuple):
    url: str
    authorization: str = ""
    listing: bool = False
    """A flat list of files, as for pip's `--find-links`."""

    def __repr__(self) -> str:
        return "Registry(...)"


def npm_package(spec: str) -> Package | None:
    """None for what does not come from a registry: a path, an archive, a URL, git or a workspace."""
    spec = spec.rpartition("@npm:")[2] if re.search(r"@npm:[@a-zA-Z]", spec) else spec.replace("@npm:", "@")
    match = re.fullmatch(_NPM_SPEC, spec.removeprefix("npm:"))
    if not match or len(spec) > _LONGEST_SPEC or spec.endswith(_ARCHIVES):
        return None
    wanted = match[2] or ""
    return Package("npm", match[1], wanted) if re.fullmatch(_NPM_RANGE, wanted) and wanted[:1] != "." else None


def python_package(spec: str) -> Package | None:
    """Takes a requirement, or `name@version` as uvx and Poetry write it."""
    spec = re.sub(r"@(?:latest|\*)$|@(?=[<>=!])", "", spec.strip())
    spec = re.sub(r"@[\^~]([\d.]+)$", _compatible_range, spec)
    spec = re.sub(r"@(?=\d[\w.*]*$)", "==", spec)
    if len(spec) > _LONGEST_SPEC or spec.endswith(_ARCHIVES):
        return None
    try:
        requirement = Requirement(spec)
    except InvalidRequirement:
        return None
    return None if requirement.url else Package("PyPI", canonicalize_name(requirement.name), str(requirement.specifier))


def _compatible_range(match: re.Match[str]) -> str:
    parts = match[1].split(".")
    fixed = 2 if "~" in match[0] or parts[0] == "0" else 1
    return f">={match[1]},=={'.'.join(parts[:fixed])}.*"
