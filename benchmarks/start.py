"""From starting the plugin's engine to its first answer, with rules cached. Needs Linux.

python -m benchmarks.start
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.common import ROOT, best_seconds, print_table, throwaway_home
from mantlet.opencode.engine import PROTOCOL
from mantlet.samples import expand

TARGET = "100 ms, 60 MB"
RUNS = 15

_LIBRARY = "from mantlet import Guard; Guard().session('first').mask('Hello')"
_PROMPT = expand("Deploy the service with GITHUB_TOKEN=ghp_<%alnum:36%>, and tell me what went wrong.")
_MESSAGE = {"id": "message", "role": "user", "parts": [{"type": "text", "text": _PROMPT}]}
_SYSTEM = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
REQUESTS = {
    "First answer: the system text, masked and inspected": {
        "op": "mask",
        "shape": "system-1",
        "count": 1,
        "changed": [[0, _SYSTEM]],
    },
    "Then the first prompt, with the cached plugin scan": {
        "op": "mask",
        "shape": "messages-1",
        "count": 1,
        "changed": [[0, _MESSAGE]],
    },
    "Then the first verdict": {"op": "check", "tool": "bash", "args": {"command": "git status"}, "callId": "call"},
}


def main(argv: Sequence[str] | None = None) -> None:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter).parse_args(argv)
    with throwaway_home() as project:
        (project / ".env").write_text(expand("DB_PASSWORD=<%alnum:16%>\nPORT=3000\n"))
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        runs = [start(project) for _ in range(RUNS)]
        library = best_seconds(partial(subprocess.check_call, [sys.executable, "-c", _LIBRARY]), RUNS)
    rows = []
    for name, figures, target in zip(REQUESTS, zip(*runs, strict=True), (TARGET, "", ""), strict=True):
        seconds, busy, size = map(min, zip(*figures, strict=True))
        rows.append([name, f"{seconds * 1000:.0f} ms", f"{busy * 1000:.0f} ms", f"{size / 1e6:.0f} MB", target])
    rows.append(["A Python program that masks one line, to its exit", f"{library * 1000:.0f} ms", "", "", ""])
    print_table(
        f"The engine's start, best of {RUNS}", ["Answer", "Time", "CPU time so far", "Peak memory", "Target"], rows
    )


def start(project: Path) -> list[tuple[float, float, int]]:
    """The seconds that each answer took, and the engine's CPU seconds and peak memory by then."""
    greeting = {"protocol": PROTOCOL, "major": 1, "loads": [], "directory": str(project), "root": str(project)}
    words = [sys.executable, "-P", "-m", "mantlet.opencode"]
    figures = []
    began = time.perf_counter()
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:
        print(json.dumps(greeting), file=engine.stdin)
        for request in REQUESTS.values():
            print(json.dumps(request | {"session": "session"}), file=engine.stdin, flush=True)
            reply = json.loads(next(line for line in engine.stdout if line.startswith("{")))
            seconds = time.perf_counter() - began
            if "error" in reply or "refusal" in reply:
                sys.exit(f"The engine did not answer: {reply}")
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{engine.pid}/status").read_text())
            busy = int(Path(f"/proc/{engine.pid}/schedstat").read_text().split()[0]) / 1e9
            figures.append((seconds, busy, int(peak[1]) * 1024))
            began = time.perf_counter()
    return figures


if __name__ == "__main__":
    main()
