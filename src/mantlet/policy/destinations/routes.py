"""Decides, for each place that a value would reach, whether it belongs there."""

import re
from collections.abc import Iterable, Mapping, Sequence

from mantlet.detect.span import IDENTIFIER_TYPES, SECRET_TYPES
from mantlet.errors import LimitError
from mantlet.findings import Finding
from mantlet.policy.destinations import reasons, repository
from mantlet.policy.destinations.carried import DISGUISED, Carried, fragment
from mantlet.policy.destinations.knowledge import Knowledge, Sensitive
from mantlet.policy.destinations.reasons import Concern
from mantlet.policy.effects import paths
from mantlet.policy.effects.hosts import belongs_to, hosts_of_url, is_loopback, is_url
from mantlet.policy.effects.model import Effects, Flow, Staging

_MOST_FILES = 200
"""Git is asked about each."""
_WEB_TOOLS = ("webfetch", "websearch")
_SEARCHES = r"(?i)search|fetch|brows|scrape|crawl|navigate"
_BY_ROLE = {"proxy": reasons.PROXY, "name": reasons.NAME, "code": reasons.CODE}


class Routes:
    def __init__(self, carried: Carried, knowledge: Knowledge, held: Mapping[str, Sensitive]) -> None:
        self._carried = carried
        self._knowledge = knowledge
        self._held = held
        self._concerns: dict[tuple[Concern, str, tuple[str, str] | None], list[Sensitive]] = {}
        self._taken: set[str] = set()
        """The files that the call hands to git. What the index held of them before no longer counts."""
        self.on_loopback: list[str] = []
        """The hosts of this machine that get a secret."""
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
                self._raise(reasons.COMMIT, _guarded(self._carried.load(flow.source)), "a message or a name")
            elif secrets := _guarded(self._carried.load(flow.source)):
                self._on_this_machine(flow, secrets)
                if flow.sink == "file" and flow.source.name != flow.target:
                    into_files.setdefault(flow.target, {}).update(dict.fromkeys(secrets))
        if len(into_files) > _MOST_FILES:
            raise LimitError(f"The call puts secrets into more files than the limit of {_MOST_FILES}.")
        for path, arriving in into_files.items():
            if repository.is_tracked(path):
                text = paths.text_of(path)
                new = [secret for secret in arriving if secret.spelling not in text]
                self._raise(reasons.TRACKED_FILE, _uncommitted(new, path), _short(path))
        for staging in effects.stagings:
            self._to_repository(staging, into_files)
        for source in effects.shown:
            self._raise(reasons.DISGUISED, self._carried.disguised_earlier(source), "an earlier command")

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
        values = self._carried.leaving(flow.source)
        self._deliver(values, host or "an unknown host")
        if not values or (is_loopback(host) and flow.role != "name"):
            self.on_loopback += [host] * bool(_guarded(values))
            return
        if kind in _WEB_TOOLS or (kind != "bash" and re.search(_SEARCHES, flow.program)):
            self._raise(reasons.PERSONAL, _personal(values), host or "an unknown host")
        for secret in _guarded(values):
            if concern := _concern_about(secret, flow):
                settles = concern is reasons.FOREIGN_HOST and flow.role == "credential" and secret.id
                self._raise(concern, [secret], host or "an unknown host", (secret.id, host) if settles else None)

    def _to_tool(self, flow: Flow, kind: str) -> None:
        values = self._carried.leaving(flow.source)
        self._deliver(values, flow.target)
        self._raise(reasons.TOOL, _guarded(values), flow.target)
        if kind in _WEB_TOOLS or re.search(r"(?i)web_?search|brave|tavily|exa_|serp|duckduckgo", flow.target):
            self._raise(reasons.PERSONAL, _personal(values), "a web search")

    def _on_this_machine(self, flow: Flow, secrets: Sequence[Sensitive]) -> None:
        source = flow.source
        changers = self._carried.load(source)
        if flow.sink == "printed":
            for secret in self._still_in(source.name, [secret for secret in secrets if changers[secret]]):
                self._raise(reasons.DISGUISED, [secret], changers[secret])
        elif flow.sink == "file":
            hidden = self._carried.disguised_earlier(source) if source.kind == "file" else ()
            is_rewritten = source.name == flow.target and not source.steps  # As code does to edit a file.
            for secret in secrets:
                is_disguised = secret in hidden or bool(changers[secret] and not is_rewritten)
                self.received[flow.target + DISGUISED * is_disguised, secret] = None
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
        holders = self._knowledge.holders(root)
        folders = [holder for holder in holders if paths.is_folder(holder)]  # Copied there as a whole.
        for path in repository.files_of(staging, root) if any(holders.values()) else ():
            if path in self._taken:
                continue
            self._taken.add(path)
            secrets = [*holders.get(path, ()), *holders.get(path + DISGUISED, ())]
            if copied := [secret for folder in folders if paths.is_within(path, folder) for secret in holders[folder]]:
                text = paths.text_of(path)
                secrets += [secret for secret in copied if fragment(secret) in text]
            kept = self._still_in(path, _guarded(secrets), staged=staging.files == "staged")
            if kept:
                self._raise(reasons.COMMIT, _uncommitted(kept, path), _short(path))

    def _still_in(self, path: str, secrets: Sequence[Sensitive], *, staged: bool = False) -> Sequence[Sensitive]:
        """A file that was cleaned since it received a secret is an ordinary file again."""
        if not secrets or path[:1] != "/":
            return secrets
        text = repository.stored_text(path) if staged else paths.text_of(path)
        if not text or self._knowledge.holders(path + DISGUISED):
            return secrets
        return [secret for secret in secrets if fragment(secret) in text]


def _concern_about(secret: Sensitive, flow: Flow) -> Concern | None:
    host, role = flow.target, flow.role
    if not secret.id and role in ("credential", "code") and flow.source.kind != "environment":
        # With only a name to go by, logging in is everyday work, unless that name says whose key it is.
        is_file = flow.source.kind == "file"
        if not is_file and (not secret.hosts or not host or belongs_to(host, secret.hosts)):
            return None
    if flow.source.name.endswith("*") and flow.source.kind == "variable" and not secret.hosts:
        return None  # Only its name suggests that the program would send it.
    if role in _BY_ROLE:
        return _BY_ROLE[role]
    if not host:
        return reasons.UNKNOWN_HOST
    if not belongs_to(host, (*secret.hosts, *(hosts_of_url(secret.value) if is_url(secret.value) else ()))):
        return reasons.FOREIGN_HOST
    return None if role == "credential" else reasons.MESSAGE


def _guarded(values: Iterable[Sensitive]) -> list[Sensitive]:
    return [value for value in values if value.type in SECRET_TYPES or value.type in IDENTIFIER_TYPES]


def _personal(values: Iterable[Sensitive]) -> list[Sensitive]:
    return [value for value in values if value.type not in SECRET_TYPES and value.type not in IDENTIFIER_TYPES]


def _uncommitted(secrets: Iterable[Sensitive], path: str) -> list[Sensitive]:
    return [secret for secret in secrets if not repository.is_committed(secret, path)]


def _short(path: str) -> str:
    return path.removeprefix(repository.work_tree(path) + "/")
