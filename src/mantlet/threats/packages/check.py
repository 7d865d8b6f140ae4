"""Finds the installs in a call, and has them looked up."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mantlet.findings import Finding
from mantlet.home import Home
from mantlet.policy.effects import Effects
from mantlet.settings import Settings
from mantlet.threats.packages.commands import installs_of
from mantlet.threats.packages.manifests import installs_added
from mantlet.threats.packages.model import Install

# Most commands of a package manager install nothing, and need none of what this imports.
lazy from mantlet.threats.packages.inquiry import Inquiry


class PackageCheck:
    def __init__(self, settings: Settings, home: Home, project: Path) -> None:
        self._settings = settings
        self._home = home
        self._project = project

    def review(self, effects: Effects, withhold: Sequence[str]) -> list[Finding]:
        writes = [access for access in effects.accesses if access.action == "write"]
        try:
            # Another machine or a container has registries of its own.
            installs = [install for run in effects.runs if run.place == "local" for install in installs_of(run)]
            installs += [each for write in writes if write.place == "local" for each in installs_added(write)]
        except OSError, ValueError:
            return [Finding("package.unchecked", "Could not check: a path in the call cannot be read.", "allow")]
        secrets = [_letters(secret) for secret in withhold if _letters(secret)]
        wanted = [each for each in dict.fromkeys(installs) if not any(secret in _spelled(each) for secret in secrets)]
        return self._inquiry.findings(wanted) if wanted else []

    @cached_property
    def _inquiry(self) -> Inquiry:
        return Inquiry(self._settings, self._home, self._project)


def _spelled(install: Install) -> str:
    return _letters(install.package.name + install.package.wanted)


def _letters(text: str) -> str:
    """Names are normalised before they are sent, so letter case and punctuation do not count."""
    return "".join(filter(str.isalnum, text.lower()))
