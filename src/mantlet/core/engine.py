"""Everything that follows from one state of the settings. A change of settings builds a new engine."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from mantlet.core.approvals import Approvals
from mantlet.core.belonging import Belonging
from mantlet.core.configuration import Configuration
from mantlet.core.ledger import FileLedger
from mantlet.core.sources import Sources
from mantlet.detect import Detector
from mantlet.findings import Decision, Finding
from mantlet.home import Home
from mantlet.limits import within_limit
from mantlet.mask.entry import Entry
from mantlet.mask.history import History
from mantlet.mask.masker import Masker
from mantlet.mask.placeholders import Placeholders
from mantlet.mask.vault import Vault
from mantlet.user_regex import UserRegex
from mantlet.watch import Watch
lazy from mantlet.detect.catalog import detection_rules
lazy from mantlet.policy import Policy
lazy from mantlet.threats.injection import inspect, list_rules
lazy from mantlet.threats.lookups import Lookups

KEY_RULE = "mantlet.key"

Record = Callable[[str, dict[str, Any]], None]
"""Adds an event with these masked fields to the audit record."""


class Engine:
    def __init__(
        self, configuration: Configuration, home: Home, project: Path, vault: Vault, approvals: Approvals, watch: Watch
    ) -> None:
        self.configuration = configuration
        self.settings = configuration.settings
        self.home = home
        self.project = project
        self.vault = vault
        self.approvals = approvals
        self.known = vault.known
        self.detector = Detector(self.settings, self.known)
        self.placeholders = Placeholders(self.settings.tag_format)
        self.history = History(vault)
        self.ledger = FileLedger(vault)
        self.sources = Sources(self.detector, vault, self.ledger, watch)
        self.masker = Masker(vault, self.detector, Belonging(self.sources, self.ledger).settle)
        self.prompt_patterns: list[tuple[UserRegex, str, Decision]] = [*configuration.imported.prompt_patterns]
        for index, source in enumerate(self.settings.blocked_prompts):
            where = f"blockedPrompts[{index}]"
            self.prompt_patterns.append((UserRegex(source, "i", where=where), f"It matches {where}.", "deny"))

    @cached_property
    def policy(self) -> Policy:
        return Policy(self.settings, self.project, self.home, imported=self.configuration.imported)

    @cached_property
    def lookups(self) -> Lookups:
        return Lookups(self.settings, self.home, self.project)

    def inspect(self, text: str) -> list[Finding]:
        return inspect(within_limit(text), self.settings)

    def rule_counts(self) -> dict[str, int]:
        detection = len(detection_rules(self.settings))
        return {"detection": detection, "policy": self.policy.rule_count, "injection": len(list_rules())}

    def entry(self, entry_id: str) -> Entry | None:
        """A value of this project, even one that no text has shown yet."""
        unstored = (entry for entry in self.sources.unstored.values() if entry.id == entry_id)
        return self.vault.get(entry_id) or next(unstored, None)

    def saved_bindings(self) -> Mapping[str, list[str]]:
        """The hosts that a person bound each value to, by answering "always"."""
        bindings: dict[str, list[str]] = {}
        for saved in self.approvals.saved():
            bindings.setdefault(saved.secret, []).append(saved.host)
        return bindings
