"""How many secrets and how much personal data are found, and how often ordinary text is masked, beside Kingfisher.

python -m benchmarks.detection [--cases NAME] [--megabytes N] [--misses]

--misses lists what goes wrong among the tuning cases and in the installed text.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpus
from benchmarks.common import case_folders, print_table, throwaway_home
from mantlet import Guard
from mantlet.detect.span import SECRET_TYPES
from mantlet.samples import expand_marked

Stretch = tuple[int, int]
Find = Callable[[str], list[Stretch]]

DRAWS = 3
"""Each template is filled in several times, since some random values look less random than others."""


class Case(NamedTuple):
    kind: str
    text: str
    marked: list[Stretch]


def read_cases(path: Path) -> list[Case]:
    rng = random.Random(0)
    rows = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()] if path.exists() else []
    return [Case(row["kind"], *expand_marked(row["text"], rng)) for row in rows for _ in range(DRAWS)]


def kingfisher() -> Find:
    """Its scanner only detects: nothing is validated online. Its offsets are bytes."""
    from kingfisher_sdk import Scanner

    scanner = Scanner()

    def find(text: str) -> list[Stretch]:
        places = [each.to_dict()["location"] for each in scanner.scan(text.encode("ascii", "replace")) if each.visible]
        return [(place["start_offset"], place["end_offset"]) for place in places]

    return find


def is_hidden(case: Case, found: list[Stretch]) -> bool:
    """Whether every letter and digit that is marked lies in a finding."""
    covered = {offset for start, end in found for offset in range(start, end)}
    return all(at in covered or not case.text[at].isalnum() for start, end in case.marked for at in range(start, end))


def is_touched(case: Case, found: list[Stretch]) -> bool:
    return any(start < last and first < end for start, end in case.marked for first, last in found)


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%}"


def print_cases(folder: Path, ours: Find, peer: Find, misses: bool) -> None:
    secrets, personal, ordinary = (read_cases(folder / f"{name}.jsonl") for name in ("secrets", "personal", "ordinary"))
    groups: dict[str, list[Case]] = {}
    for case in secrets:
        groups.setdefault("Secrets", []).append(case)
    for case in personal:
        groups.setdefault(case.kind, []).append(case)
    rows = []
    for name, cases in groups.items():
        hidden = share([is_hidden(case, ours(case.text)) for case in cases])
        touched = [share([is_touched(case, find(case.text)) for case in cases]) for find in (ours, peer)]
        rows.append([name, len(cases) // DRAWS, hidden, touched[0], touched[1] if name == "Secrets" else ""])
    if ordinary:
        flagged = [share([bool(find(case.text)) for case in ordinary]) for find in (ours, peer)]
        rows.append(["Ordinary look-alikes", len(ordinary) // DRAWS, "", *flagged])
    print_table(f"Cases: {folder.name}", ["Kind", "Cases", "Hidden whole", "Found", "Found by Kingfisher"], rows)
    if folder.name != "tuning":
        return
    missed = [case for case in secrets + personal if not is_hidden(case, ours(case.text))]
    totals = Counter(case.kind for case in secrets + personal)
    rows = [[kind, f"{1 - count / totals[kind]:.0%}"] for kind, count in Counter(case.kind for case in missed).items()]
    print_table(f"Of {len(totals)} kinds, those not always hidden whole", ["Kind", "Hidden whole"], rows)
    for case in [*missed, *(case for case in ordinary if ours(case.text))] if misses else ():
        print(f"{case.kind}: {case.text!r} {ours(case.text)}")


def print_false_alarms(guard: Guard, peer: Find, megabytes: float, misses: bool) -> None:
    """Every finding counts as false, although tests and manuals hold some sample keys and real people's numbers."""
    counts: dict[str, Counter[str]] = {}
    for sort, path, text in corpus.documents(megabytes):
        spans = [span for span in guard.detect(text) if span.type != "EMAIL"]
        secrets = sum(span.type in SECRET_TYPES for span in spans)
        tally = Counter(size=len(text), secrets=secrets, peer=len(peer(text)), personal=len(spans) - secrets)
        counts.setdefault(sort, Counter()).update(tally)
        for span in spans if misses else ():
            before, value = text[max(0, span.start - 50) : span.start], text[span.start : span.end][:70]
            print(f"{span.rule} {path.name}: {f'{before}⟦{value}⟧{text[span.end : span.end + 12]}'!r}")
    counts["All"] = sum(counts.values(), Counter())
    rows = []
    for sort, tally in counts.items():
        size = tally["size"] / corpus.MB
        rows.append([sort, f"{size:.1f}", *(f"{tally[name] / size:.2f}" for name in ("secrets", "peer", "personal"))])
    header = ["Text", "MB", "Secrets (target: 2)", "Kingfisher's", "Personal data, emails aside (target: 5)"]
    print_table("Findings per MB of installed third-party text", header, rows)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases")
    parser.add_argument("--megabytes", type=float, default=50)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args(argv)
    peer = kingfisher()
    with throwaway_home() as project, Guard(project) as guard:
        for folder in case_folders():
            if options.cases in (None, folder.name):
                print_cases(folder, lambda text: [span[:2] for span in guard.detect(text)], peer, options.misses)
        if options.megabytes:
            print_false_alarms(guard, peer, options.megabytes, options.misses)


if __name__ == "__main__":
    main()
