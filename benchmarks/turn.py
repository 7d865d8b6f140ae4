"""What one more turn on an 800 KB history costs inside the plugin, and whether memory stays flat. Needs Linux.

    python -m benchmarks.turn

The plugin runs in OpenCode's own JavaScript runtime, with its real engine. A turn adds 4 KB of tool output, and counts
every hook that a request passes: tool definitions, system text, messages, and the backstop on the finished body.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Sequence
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

    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args(argv)
    texts = corpus.messages([document.text for document in corpus.documents(10, seed=2)], MESSAGE)
    secret = expand("\nGITHUB_TOKEN=ghp_<%alnum:36%>\n")
    texts = [text + secret * (at % 20 == 0) for at, text in enumerate(texts)]
    history, turns = texts[:HISTORY_MESSAGES], texts[HISTORY_MESSAGES:]
    scan, whole = Kingfisher().scan, "".join(history)

    timings, memory = [], []
    for major in MAJORS:
        one_pass = best_seconds(lambda: scan(whole), 20) * 1000
        results = drive(major, history, turns[:TIMED_TURNS], keep=HISTORY_MESSAGES + 10)[TIMED_TURNS // 4 :]
        totals = [result["hooks"] + result["backstop"] for result in results]
        parts = [median(result[part] for result in results) for part in ("hooks", "backstop")]
        figures = (*parts, median(totals), percentile(totals, 90), one_pass / 2)
        timings.append([f"{major}.x", *(f"{ms:.2f} ms" for ms in figures), f"{median(totals) / (one_pass / 2):.2f}"])
        results = drive(major, history[:20], turns[:LONG_RUN], keep=120)
        for part in ("engine", "plugin"):
            sizes = [result["memory"][part] for result in results if "memory" in result]
            memory.append([f"{major}.x", part, *(f"{size / 1e6:.1f} MB" for size in sizes)])
    header = ["OpenCode", "Hooks", "Backstop", "Turn, median", "p90", "Target: half a Kingfisher pass", "Ratio"]
    print_table("One more turn on an 800 KB history", header, timings)
    header = ["OpenCode", "Memory of", *(f"Turn {turn}" for turn in range(500, LONG_RUN + 1, 500))]
    print_table("A long session, compacted every 100 turns (engine: resident; plugin: heap)", header, memory)


def drive(major: int, history: list[str], turns: list[str], keep: int) -> list[dict[str, Any]]:
    """Each turn's figures. When the conversation has `keep` messages, it is cut back to `history`."""
    program = ROOT / ".tools" / f"opencode{major}" / "node_modules" / ".bin" / "opencode"
    if not program.exists():
        sys.exit("This needs the OpenCode that `python3 scripts/check.py` installs.")
    with throwaway_home() as project:
        plugin, job = install(project / ".opencode"), project.parent / "job.json"
        job.write_text(json.dumps({"plugin": str(plugin), "major": major, "history": history, "turns": turns, "keep": keep}))
        words = [program, "run", Path(__file__).with_suffix(".js"), job]
        return json.loads(subprocess.check_output(words, env=os.environ | {"BUN_BE_BUN": "1"}))


if __name__ == "__main__":
    main()
