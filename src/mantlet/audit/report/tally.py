"""The sums behind the report's questions, for one period."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import datetime

from mantlet.audit.reading import Entry
from mantlet.audit.report.timeline import Timeline
from mantlet.audit.wording import deliveries, describe, describe_call, masked_labels

ROUTINE = ("allowed", "masked", "other")

_SERIES = {
    "allow": "allowed",
    "ask": "asked",
    "deny": "denied",
    "mask": "masked",
    "restore": "restored",
    "injection": "flagged",
    "approval": "answered",
}
_MINUTE_CHARS = len("2000-01-01T00:00")
_MOST_GROUPS = 20_000


def series_of(entry: Entry) -> str:
    event = entry["event"]
    if event == "scan":
        return "flagged" if entry["rules"] else "other"
    if event in ("session", "expired"):
        return "other"
    return _SERIES.get(entry.get("decision") or event, "noted")


@dataclass
class Group:
    """Entries that say the same thing."""

    latest: Entry
    count: int = 0


@dataclass
class RuleUse:
    stops: int = 0
    approved: int = 0
    rejected: int = 0
    sessions: set[str] = field(default_factory=set)

    @property
    def is_noisy(self) -> bool:
        """People keep overruling it."""
        return self.approved >= 3 and self.approved > 2 * self.rejected


class Tally:
    def __init__(self, title: str, since: datetime | None) -> None:
        self.title = title
        self.since = since.strftime("%Y-%m-%dT%H:%M:%S") if since else ""
        self.totals: Counter[str] = Counter()
        self.masked: Counter[str] = Counter()
        self.origins: defaultdict[str, set[str]] = defaultdict(set)
        self._minutes: Counter[tuple[str, str]] = Counter()
        self._routes: dict[tuple[str, str], Group] = {}
        self._stopped: dict[tuple[str, str], Group] = {}
        self._rules: defaultdict[str, RuleUse] = defaultdict(RuleUse)

    def add(self, entry: Entry, series: str) -> None:
        if entry["time"] < self.since:
            return
        self.totals[series] += 1
        self._minutes[entry["time"][:_MINUTE_CHARS], series] += 1
        if series == "masked":
            for label, count in masked_labels(entry).items():
                self.masked[label] += count
                self.origins[label].add(entry["origin"])
        elif series == "restored":
            for secret in deliveries(entry):
                _count(self._routes, (secret["placeholder"], secret["destination"]), entry)
        elif series == "flagged":
            _count(self._stopped, (series, describe(entry)), entry)
        elif series in ("asked", "denied"):
            _count(self._stopped, (series, describe_call(entry)), entry)
            for rule in set(entry["rules"]):
                self._rules[rule].stops += 1
                self._rules[rule].sessions.add(entry["session"])
        elif series == "answered":
            for rule in entry["rules"]:
                self._rules[rule].approved += entry["outcome"] in ("approved", "always")
                self._rules[rule].rejected += entry["outcome"] == "rejected"

    @property
    def timeline(self) -> Timeline:
        return Timeline({key: count for key, count in self._minutes.items() if key[0]})

    @property
    def routes(self) -> list[tuple[tuple[str, str], Group]]:
        return sorted(self._routes.items(), key=lambda item: item[0])

    @property
    def stopped(self) -> list[tuple[tuple[str, str], Group]]:
        return list(reversed(self._stopped.items()))

    @property
    def rules(self) -> list[tuple[str, RuleUse]]:
        return sorted(self._rules.items(), key=lambda item: (not item[1].is_noisy, -item[1].stops, item[0]))


def _count[Key: Hashable](groups: dict[Key, Group], key: Key, entry: Entry) -> None:
    """The groups stay in the order of their latest entries, and the oldest give way."""
    group = groups.pop(key, None)
    groups[key] = Group(entry, group.count + 1 if group else 1)
    if len(groups) > _MOST_GROUPS:
        for oldest in list(groups)[: _MOST_GROUPS // 2]:
            del groups[oldest]
