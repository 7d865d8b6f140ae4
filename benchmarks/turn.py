"""What one more turn on an 800 KB history costs inside the plugin, and whether memory stays flat. Needs Linux.

    python -m benchmarks.turn [--quick]

The plugin runs in OpenCode's own JavaScript runtime, with its real engine. A turn adds 4 KB of tool output, and counts
every hook that a request passes: tool definitions, system text, messages, and the backstop on the finished body.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import corpus
from benchmarks.common import ROOT, best_seconds, percentile, print_table, throwaway_home
from mantlet.opencode.installing import install
from mantlet.samples import expand

MESSAGE = 4000
HISTORY_MESSAGES = 200
TIMED_TURNS = 200
LONG_RUN = 2000
MAJORS = (1, 2)


def main(argv: Sequence[str] | None = None) -> None:
    from kingfisher_sdk import Scanner as Kingfisher

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="leave out the long session")
    options = parser.parse_args(argv)
    texts = corpus.messages([document.text for document in corpus.documents(10, seed=2)], MESSAGE)
    secret = expand("\nGITHUB_TOKEN=ghp_<%alnum:36%>\n")
    texts = [text + secret * (at % 20 == 0) for at, text in enumerate(texts)]
    history, turns = texts[:HISTORY_MESSAGES], texts[HISTORY_MESSAGES:]
    print_timings(history, turns[:TIMED_TURNS], partial(Kingfisher().scan, "".join(history)))
    if not options.quick:
        # Twice over, since some libraries load only when a text first needs them.
        print_memory(history[:20], [f"{lap}\n{text}" for lap in range(2) for text in turns[:LONG_RUN]])


def print_timings(history: list[str], turns: list[str], peers_pass: Callable[[], object]) -> None:
    rows = []
    for major in MAJORS:
        target = best_seconds(peers_pass, 20) * 1000 / 2
        results = drive(major, history, turns, keep=len(history) + 10)[len(turns) // 4 :]
        totals = [result["hooks"] + result["backstop"] for result in results]
        parts = [median(result[part] for result in results) for part in ("hooks", "backstop")]
        figures = (*parts, median(totals), percentile(totals, 90), target)
        rows.append([f"{major}.x", *(f"{ms:.2f} ms" for ms in figures), f"{median(totals) / target:.2f}"])
    header = ["OpenCode", "Hooks", "Backstop", "Turn, median", "p90", "Target: half a Kingfisher pass", "Ratio"]
    print_table("One more turn on an 800 KB history", header, rows)


def print_memory(history: list[str], turns: list[str]) -> None:
    rows = []
    for major in MAJORS:
        results = drive(major, history, turns, keep=len(history) + 100)
        for part in ("engine", "plugin"):
            sizes = [result["memory"][part] for result in results if "memory" in result]
            rows.append([f"{major}.x", part, *(f"{size / 1e6:.1f} MB" for size in sizes)])
    header = ["OpenCode", "Memory of", *(f"Turn {turn}" for turn in range(1000, len(turns) + 1, 1000))]
    print_table("A long session, compacted every 100 turns (engine: resident; plugin: heap)", header, rows)


def drive(major: int, history: list[str], turns: list[str], keep: int) -> list[dict[str, Any]]:
    """Each turn's figures. When the conversation has `keep` messages, it is cut back to `history`."""
    program = ROOT / ".tools" / f"opencode{major}" / "node_modules" / ".bin" / "opencode"
    if not program.exists():
        sys.exit("This needs the OpenCode that `python3 scripts/check.py` installs.")
    with throwaway_home() as project:
        plugin, job = install(project / ".opencode"), project.parent / "job.json"
        fields = {"plugin": str(plugin), "major": major, "history": history, "turns": turns, "keep": keep}
        job.write_text(json.dumps(fields))
        words = [program, "run", Path(__file__).with_suffix(".js"), job]
        return json.loads(subprocess.check_output(words, env=os.environ | {"BUN_BE_BUN": "1"}))


if __name__ == "__main__":
    main()
