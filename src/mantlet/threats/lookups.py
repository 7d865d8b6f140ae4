"""What is known about the packages and URLs in a call. These checks advise: without an answer, work goes on."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mantlet.findings import Finding
from mantlet.home import Home
from mantlet.policy.effects import Effects
from mantlet.settings import Settings
from mantlet.threats.disabled import is_disabled
lazy from mantlet.threats.feeds import Feeds
lazy from mantlet.threats.packages.check import PackageCheck

_INSTALLERS = ("npm", "npx", "pnp", "yarn", "bun", "pip", "uv", "poetry")
_MANIFEST_ENDINGS = ("package.json", "pyproject.toml", ".txt", ".in")


class Lookups:
    def __init__(self, settings: Settings, home: Home, project: Path) -> None:
        self._settings = settings
        self._home = home
        self._project = project

    def review(self, effects: Effects, withhold: Sequence[str] = ()) -> list[Finding]:
        """`withhold` has the secrets in the call: a package that is named after one is not looked up."""
        findings = []
        if self._settings.check_packages and _may_install(effects):
            findings += self._packages.review(effects, withhold)
        if effects.contacts and self._settings.url_feeds:
            findings += self._review_urls(effects)
        return findings and [finding for finding in findings if not is_disabled(finding.rule, self._settings)]

    def _review_urls(self, effects: Effects) -> list[Finding]:
        findings = [
            Finding("url.unchecked", f"Could not check against the feed {name}: {problem}.", "allow")
            for name, problem in self._feeds.prepare().items()
        ]
        for contact in effects.contacts:
            if feed := self._feeds.listing(contact.url or contact.host):
                reason = f"The feed {feed} lists this address as malicious."
                findings.append(Finding("url.listed", reason, "deny", subject=contact.host))
        return list(dict.fromkeys(findings))

    @cached_property
    def _packages(self) -> PackageCheck:
        return PackageCheck(self._settings, self._home, self._project)

    @cached_property
    def _feeds(self) -> Feeds:
        return Feeds(self._settings.url_feeds, self._home, self._project)


def _may_install(effects: Effects) -> bool:
    # Plain loops, because this runs on every call.
    for run in effects.runs:
        if run.program.startswith(_INSTALLERS):
            return True
    for access in effects.accesses:  # noqa: SIM110
        if access.action == "write" and access.path.endswith(_MANIFEST_ENDINGS):
            return True
    return False
