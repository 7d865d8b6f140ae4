"""What the scan says about well-known packages and OpenCode plugins, and what it costs with and without its cache.

python -m benchmarks.scan [--fetch]

--fetch has npm put the packages into .tools/scanned, with their scripts off. They are read, and never loaded or run.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import ROOT, best_seconds, print_table, throwaway_home
from mantlet import Guard
from mantlet.threats.scan import ScanReport, scan

FOLDER = ROOT / ".tools" / "scanned"
PLUGINS = """
    @opencode-ai/plugin @tarquinen/opencode-dcp oh-my-opencode oh-my-opencode-slim opencode-anthropic-auth
    opencode-antigravity-auth opencode-beads opencode-copilot-auth opencode-gemini-auth opencode-lmstudio
    opencode-openai-codex-auth opencode-pty opencode-skills opencode-supermemory opencode-wakatime
""".split()  # noqa: SIM905 - a list would take a line for each name
PACKAGES = """
    @anthropic-ai/sdk @aws-sdk/credential-providers @modelcontextprotocol/sdk @modelcontextprotocol/server-filesystem
    @octokit/rest @sentry/node @upstash/context7-mcp ai axios chalk commander core-js dotenv esbuild eslint execa
    express google-auth-library got husky lodash node-gyp nodemon npm openai playwright-core pm2 prettier
    puppeteer-core react simple-git ssh2 typescript undici vite webpack ws zod
""".split()  # noqa: SIM905
TYPICAL_PLUGINS = 5


def fetch() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    options = ["--ignore-scripts", "--no-bin-links", "--no-package-lock", "--no-audit", "--no-fund"]
    options += ["--omit=optional", "--legacy-peer-deps", "--prefix", str(FOLDER)]
    subprocess.run(["npm", "install", *options, *PLUGINS, *PACKAGES], check=True)


def print_findings(report: ScanReport, seconds: float) -> None:
    header = ["Named", "With dependencies", "Findings", "Could not check", "CPU seconds"]
    counts = [len(PLUGINS + PACKAGES), len(report.scanned), len(report.findings), len(report.unchecked)]
    print_table("Well-known packages and plugins", header, [[*counts, f"{seconds:.1f}"]])
    if raised := report.findings + report.unchecked:
        rows = [[each.rule, f"{Path(each.subject).relative_to(FOLDER)}:{each.line}"] for each in raised]
        print_table("What was raised", ["Rule", "Where"], rows)


def session_start(plugins: Sequence[str]) -> list[object]:
    """The scan that runs in the background when a session starts."""
    with throwaway_home() as project, Guard(project) as guard:
        paths = [str(FOLDER / "node_modules" / name) for name in plugins]
        (project / "opencode.json").write_text(json.dumps({"plugin": paths}))
        (guard.home.cache / "scan.v1").unlink(missing_ok=True)
        started = time.process_time()
        report = guard.scan("first")
        first = time.process_time() - started
        cached = best_seconds(lambda: guard.scan("later"))
    return [len(plugins), len(report.scanned), f"{first * 1000:.0f}", f"{cached * 1000:.1f}"]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--fetch", action="store_true")
    if parser.parse_args(argv).fetch:
        fetch()
    if not (FOLDER / "node_modules").is_dir():
        print("\nThe scan was not measured: run `python -m benchmarks.scan --fetch` once.")
        return
    with throwaway_home() as project, Guard(project) as guard:
        (guard.home.cache / "scan.v1").unlink(missing_ok=True)
        started = time.process_time()
        report = scan(project, guard.home, guard.settings, [FOLDER / "node_modules"])
        print_findings(report, time.process_time() - started)
    header = ["Plugins", "With dependencies", "First scan, CPU ms", "Cached scan, ms"]
    print_table("A session's scan", header, [session_start(PLUGINS[-TYPICAL_PLUGINS:]), session_start(PLUGINS)])


if __name__ == "__main__":
    main()
