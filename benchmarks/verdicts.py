"""How many risky commands are stopped, how many harmless ones, and how fast, beside cc-safety-net.

Commands are only judged, never run. The project is no repository, so git commands that may discard work ask.
"""

import argparse
import json
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import ROOT, best_seconds, case_folders, latencies, percentile, print_table, throwaway_home
from mantlet import Guard
from mantlet.policy.effects import effects_of
from mantlet.policy.matching import Matcher
from mantlet.policy.packs import cached_rules, packed_rules
from mantlet.verdict import Verdict

PEER = ROOT / ".tools/peers/node_modules/cc-safety-net/dist/api.js"
PEER_DRIVER = """
import { readFileSync } from "node:fs";
const { checkCommand } = await import(process.argv[1]);
const timed = (command) => {
  const start = performance.now();
  const { kind } = checkCommand({ command, cwd: process.cwd() });
  return [kind === "deny", (performance.now() - start) / 1000];
};
const [warmUp, ...sets] = JSON.parse(readFileSync(0, "utf8"));
warmUp.forEach(timed);
console.log(JSON.stringify(sets.map((commands) => commands.map(timed))));
"""
TARGETS = {"risky": "90% or more", "windows": "70% or more", "everyday": "0.3% or less", "lookalike": "5% or less"}
WARM_UP = ["cat a.txt | grep x > b.txt", "rm -rf build", "git status", "curl https://example.com", "python3 -c 'x = 1'"]


class Outcome(NamedTuple):
    stopped: bool
    seconds: float


def read_cases(path: Path) -> list[str]:
    """One command a line, with ⏎ for a line break."""
    lines = path.read_text("utf-8").splitlines()
    return [line.replace("⏎", "\n") for line in lines if line.strip() and not line.startswith("## ")]


def judge(guard: Guard, commands: Sequence[str]) -> list[tuple[Verdict, Outcome]]:
    session = guard.session("benchmark")
    results = []
    for command in commands:
        start = time.perf_counter()
        verdict = session.check("bash", {"command": command})
        results.append((verdict, Outcome(verdict.decision != "allow", time.perf_counter() - start)))
    return results


def peer_outcomes(sets: Sequence[Sequence[str]]) -> list[list[Outcome]]:
    """Empty lists if the peer is not installed."""
    if not (PEER.exists() and shutil.which("node")):
        return [[] for _ in sets]
    node = ["node", "--input-type=module", "-e", PEER_DRIVER, PEER.as_uri()]
    printed = subprocess.run(
        node, input=json.dumps([WARM_UP * 20, *sets]), stdout=subprocess.PIPE, text=True, check=True
    )
    return [[Outcome(*pair) for pair in outcomes] for outcomes in json.loads(printed.stdout)]


def share(outcomes: Sequence[Outcome]) -> str:
    stopped = sum(outcome.stopped for outcome in outcomes)
    return f"{stopped / len(outcomes):.2%} ({stopped} of {len(outcomes)})" if outcomes else "not installed"


def speed_row(name: str, ours: Sequence[Outcome], peers: Sequence[Outcome]) -> list[str]:
    def micros(outcomes: Sequence[Outcome], percent: int) -> float:
        return percentile([outcome.seconds for outcome in outcomes], percent) * 1e6

    row = [name, f"{micros(ours, 50):.0f} µs", f"{micros(ours, 99):.0f} µs"]
    if not peers:
        return [*row, "not installed", ""]
    return [*row, f"{micros(peers, 50):.0f} µs", f"{micros(peers, 50) / micros(ours, 50):.1f}"]


def print_stopped(title: str, commands: Sequence[str], verdicts: Sequence[Verdict]) -> None:
    by_rule = defaultdict(list)
    for command, verdict in zip(commands, verdicts, strict=True):
        if verdict.decision != "allow":
            by_rule[verdict.findings[0].rule, verdict.findings[0].reason].append(command)
    rows = [[*rule, len(found), ascii(min(found, key=len))[1:-1][:80]] for rule, found in sorted(by_rule.items())]
    print_table(title, ["Rule", "Why", "Commands", "Shortest"], rows)


def rule_costs(guard: Guard, commands: Sequence[str]) -> list[list[str]]:
    rules = cached_rules()
    matcher = Matcher([rule for rule in rules if guard.policy.applies(rule)], guard.policy.places)
    effects = [effects_of("bash", {"command": command}, str(Path.cwd())) for command in commands]
    return [
        [
            "Matching one command's effects, median",
            f"{percentile(latencies(matcher.matches, effects), 50) * 1e6:.0f} µs",
        ],
        [f"Loading {len(rules)} rules from the cache", f"{best_seconds(cached_rules) * 1e3:.1f} ms"],
        ["Reading the packs, once after an update", f"{best_seconds(packed_rules, 2) * 1e3:.0f} ms"],
    ]


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help='one {"command": ...} a line, such as a real agent ran')
    parser.add_argument("--cases", help="only this folder of cases, such as tuning")
    parser.add_argument("--misses", action="store_true", help="list the wrong verdicts among the tuning cases")
    arguments = parser.parse_args(argv)
    folders = [folder for folder in case_folders() if arguments.cases in (None, folder.name)]
    if not folders:
        parser.error(f"no folder of cases is called {arguments.cases}")
    paths = [(kind, folder / f"commands-{kind}.txt") for folder in folders for kind in TARGETS]
    sets = {(path.parent.name, kind): read_cases(path) for kind, path in paths if path.exists()}
    for path in arguments.files:
        sets[path.name, "unlabelled"] = [json.loads(line)["command"] for line in path.read_bytes().splitlines()]
    timed = [key for key in sets if key[1] in ("everyday", "unlabelled")]
    with throwaway_home() as project, Guard(project) as guard:
        judge(guard, WARM_UP)
        judged = {key: judge(guard, commands) for key, commands in sets.items()}
        costs = rule_costs(guard, [command for key in timed for command in sets[key]])
        peers = dict(zip(sets, peer_outcomes(list(sets.values())), strict=True))
    ours = {key: [outcome for _, outcome in results] for key, results in judged.items()}

    rows = [[*key, TARGETS.get(key[1], ""), share(ours[key]), share(peers[key])] for key in sets]
    print_table("Commands stopped (ask or deny)", ["Cases", "Kind", "Target", "Mantlet", "cc-safety-net"], rows)
    print_table(
        "One verdict, audit included (target: ten times faster, p99 under 2 ms)",
        ["Cases", "Median", "p99", "cc-safety-net's median", "Times faster"],
        [speed_row(" ".join(key), ours[key], peers[key]) for key in timed],
    )
    print_table("The rules' share", ["Work", "Time"], costs)
    for (name, kind), commands in sets.items():
        verdicts = [verdict for verdict, _ in judged[name, kind]]
        if kind == "unlabelled":
            print_stopped(f"Stopped in {name}", commands, verdicts)
        elif name == "tuning" and arguments.misses:
            for command, verdict in zip(commands, verdicts, strict=True):
                if (verdict.decision == "allow") == (kind in ("risky", "windows")):
                    print(f"{kind}: {command!r} {verdict!r}")


if __name__ == "__main__":
    main()
