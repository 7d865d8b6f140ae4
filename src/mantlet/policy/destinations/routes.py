"""Decides, for each place that a value would reach, whether it belongs there."""

import re
from collections.abc import Iterable, Mapping, Sequence

from mantlet.detect.span import IDENTIFIER_TYPES, SECRET_TYPES
from mantlet.findings import Finding
from mantlet.policy.destinations import reasons, repository
from mantlet.policy.destinations.carried import DISGUISED, Carried
from mantlet.policy.destinations.reasons import Concern
from mantlet.policy.effects import paths
from mantlet.policy.effects.hosts import belongs_to, is_loopback
from mantlet.policy.effects.model import Effects, Flow, Staging
from mantlet.policy.knowledge import Knowledge, Sensitive

_WEB_TOOLS = ("webfetch", "websearch")
_SEARCHES = r"(?i)search|fetch|brows|scrape|crawl|navigate"
_BY_ROLE = {"proxy": reasons.PROXY, "name": reasons.NAME, "code": reasons.CODE}


class Routes:
    def __init__(self, carried: Carried, knowledge: Knowledge, held: Mapping[str, Sensitive]) -> None:
        self._carried = carried
        self._knowledge = knowledge
        self._held = held
        self._concerns: dict[tuple[Concern, str, tuple[str, str] | None], list[Sensitive]] = {}
        self.deliveries: dict[tuple[Sensitive, str], None] = {}
        self.received: dict[tuple[str, Sensitive], None] = {}

    def follow(self, effects: Effects) -> None:
        into_files: dict[str, dict[Sensitive, None]] = {}
        for flow in dict.fromkeys(effects.flows):
            if flow.sink == "network":
                self._to_host(flow, effects.kind)
            elif flow.sink == "tool":
                self._to_tool(flow, effects.kind)
            elif flow.sink == "repository":
                self._raise(reasons.COMMIT, _guarded(self._carried.known(flow.source)), "a message or a name")
            elif secrets := _guarded(self._carried.known(flow.source)):
                self._on_this_machine(flow, secrets)
                if flow.sink == "file":
                    into_files.setdefault(flow.target, {}).update(dict.fromkeys(secrets))
        for path, arriving in into_files.items():
            if repository.is_tracked(path):
                self._raise(reasons.TRACKED_FILE, _uncommitted(arriving, path), _short(path))
        for staging in effects.stagings:
            self._to_repository(staging, into_files)
        for path in effects.shown:
            self._raise(reasons.DISGUISED, self._knowledge.in_file(path + DISGUISED), "an earlier command")

    def lose_sight(self) -> None:
        """A part of the call could not be followed."""
        self._raise(reasons.UNKNOWN_HOST, _guarded(self._held.values()), "an unknown destination")

    def findings(self) -> list[Finding]:
        return [
            concern.finding(secrets, where, binding) for (concern, where, binding), secrets in self._concerns.items()
        ]

    def _raise(
        self, concern: Concern, secrets: Sequence[Sensitive], where: str, binding: tuple[str, str] | None = None
    ) -> None:
        if secrets:
            self._concerns.setdefault((concern, where, binding), []).extend(secrets)

    def _deliver(self, secrets: Iterable[Sensitive], where: str) -> None:
        self.deliveries.update(((secret, where), None) for secret in secrets if secret.id)

    def _to_host(self, flow: Flow, kind: str) -> None:
        host = flow.target
        values = self._carried.known_or_presumed(flow.source)
        self._deliver(values, host or "an unknown host")
        if not values or (is_loopback(host) and flow.role != "name"):
            return
        if kind in _WEB_TOOLS or (kind != "bash" and re.search(_SEARCHES, flow.program)):
            self._raise(reasons.PERSONAL, _personal(values), host or "an unknown host")
        for secret in _guarded(values):
            if concern := _concern_about(secret, flow):
                settles = concern is reasons.FOREIGN_HOST and flow.role == "credential" and secret.id
                self._raise(concern, [secret], host or "an unknown host", (secret.id, host) if settles else None)

    def _to_tool(self, flow: Flow, kind: str) -> None:
        values = self._carried.known_or_presumed(flow.source)
        self._deliver(values, flow.target)
        self._raise(reasons.TOOL, _guarded(values), flow.target)
        if kind in _WEB_TOOLS or re.search(r"(?i)web_?search|brave|tavily|exa_|serp|duckduckgo", flow.target):
            self._raise(reasons.PERSONAL, _personal(values), "a web search")

    def _on_this_machine(self, flow: Flow, secrets: Sequence[Sensitive]) -> None:
        source = flow.source
        if flow.sink == "printed":
            self._raise(reasons.DISGUISED, self._still_in(source.name, secrets), source.disguised_by)
        elif flow.sink == "file":
            path = flow.target + DISGUISED * bool(source.disguised_by)
            self.received.update(((path, secret), None) for secret in secrets)
            if source.kind == "file":
                hidden = self._knowledge.in_file(source.name + DISGUISED)
                self.received.update(((flow.target + DISGUISED, secret), None) for secret in hidden)
            self._deliver(secrets, flow.target)
        elif flow.sink == "program" and source.kind == "placeholder":
            self._deliver(secrets, flow.target)

    def _to_repository(self, staging: Staging, into_files: Mapping[str, Iterable[Sensitive]]) -> None:
        root = repository.work_tree(paths.follow(staging.cwd))
        if not root:
            return
        for path, arriving in into_files.items():
            if repository.would_take(staging, path, root):
                self._raise(reasons.COMMIT, _uncommitted(arriving, path), _short(path))
        if self._knowledge.in_file(root):
            for path in repository.files_of(staging, root):
                if secrets := _guarded(self._knowledge.in_file(path)):
                    kept = self._still_in(path, secrets, staged=staging.files == "staged")
                    self._raise(reasons.COMMIT, _uncommitted(kept, path), _short(path))

    def _still_in(self, path: str, secrets: Sequence[Sensitive], *, staged: bool = False) -> Sequence[Sensitive]:
        """A file that was cleaned since it received a secret is an ordinary file again."""
        text = repository.staged_text(path) if staged else paths.text_of(path)
        if not text or self._knowledge.in_file(path + DISGUISED):
            return secrets
        return [secret for secret in secrets if _fragment(secret) in text]


def _concern_about(secret: Sensitive, flow: Flow) -> Concern | None:
    host, role = flow.target, flow.role
    if not secret.id and role in ("credential", "code") and flow.source.kind != "environment":
        # With only a name to go by, logging in is everyday work, unless that name says whose key it is.
        is_file = flow.source.kind == "file"
        if not is_file and (not secret.hosts or not host or belongs_to(host, secret.hosts)):
            return None
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    if not host:
        return reasons.UNKNOWN_HOST
    if not belongs_to(host, secret.hosts):
        return reasons.FOREIGN_HOST
    return None if role == "credential" else reasons.MESSAGE


def _guarded(values: Iterable[Sensitive]) -> list[Sensitive]:
    return [value for value in values if value.type in SECRET_TYPES or value.type in IDENTIFIER_TYPES]


def _personal(values: Iterable[Sensitive]) -> list[Sensitive]:
    return [value for value in values if value.type not in SECRET_TYPES and value.type not in IDENTIFIER_TYPES]


def _uncommitted(secrets: Iterable[Sensitive], path: str) -> list[Sensitive]:
    return [secret for secret in secrets if not repository.is_committed(secret, path)]


def _fragment(secret: Sensitive) -> str:
    """A part of the value that no quoting or escaping changes."""
    return max(re.findall(r"[A-Za-z0-9]+", secret.value), key=len, default="")


def _short(path: str) -> str:
    return path.removeprefix(repository.work_tree(path) + "/")
