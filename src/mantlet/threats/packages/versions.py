"""Versions and ranges, by the rules of each ecosystem."""

import re
from collections.abc import Iterable
from typing import Any

lazy from packaging.specifiers import SpecifierSet
lazy from packaging.version import Version
lazy from semantic_version import NpmSpec
lazy from semantic_version import Version as SemanticVersion

from mantlet.threats.packages.model import Ecosystem, Package


def parse_version(ecosystem: Ecosystem, text: str) -> Any:
    """A value that can be compared with others of its ecosystem, or None."""
    try:
        return SemanticVersion.coerce(text) if ecosystem == "npm" else Version(text)
    except ValueError:
        return None


def exact_version(package: Package) -> str:
    pattern = r"[=v]?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)" if package.ecosystem == "npm" else r"===?([\w.!+-]+)"
    match = re.fullmatch(pattern, package.wanted)
    return match[1] if match else ""


def best_match(package: Package, versions: Iterable[str], preferred: object = None) -> str:
    """The version that a fresh install would take: the preferred one if it fits, or else the highest that does."""
    parsed = {version: text for text in versions if (version := parse_version(package.ecosystem, text))}
    try:
        allowed = NpmSpec(package.wanted or "*") if package.ecosystem == "npm" else SpecifierSet(package.wanted)
    except ValueError, AttributeError:
        return ""
    fitting = [parsed[version] for version in sorted(allowed.filter(parsed))]
    return str(preferred) if preferred in fitting else "".join(fitting[-1:])
