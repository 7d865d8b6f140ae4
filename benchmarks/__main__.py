"""Run all benchmarks, or those named. Each also runs alone, with its own options: python -m benchmarks.NAME."""

import argparse
import os
import platform
import subprocess
import sys

from benchmarks.common import ROOT

GROUPS = {
    "speed": ("masking", "turn", "verdicts", "start", "interfaces", "gateway", "audit"),
    "accuracy": ("detection", "verdicts", "injection", "scan"),
}
EVERY = list(dict.fromkeys(name for group in GROUPS.values() for name in group))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join([*GROUPS, *EVERY]))
    chosen = [name for word in parser.parse_args().names for name in GROUPS.get(word, [word])] or EVERY
    if unknown := set(chosen).difference(EVERY):
        parser.error(f"no benchmark is named {unknown.pop()}")
    print(f"# Mantlet on {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    # A process each, so that one's memory and imports do not weigh on the next.
    statuses = [subprocess.call([sys.executable, "-m", f"benchmarks.{name}"], cwd=ROOT) for name in chosen]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
