"""Each feature through Python, the command line and MCP, on a small and a large input."""

import asyncio
import os
import subprocess
import sys
import time
from functools import partial
from statistics import median

from mcp import Client, StdioServerParameters

from benchmarks.common import latencies, print_table, throwaway_home
from benchmarks.gateway import TOKEN, source_code
from mantlet import Guard

COMMAND = [sys.executable, "-m", "mantlet"]


def main(argv: list[str] | None = None) -> None:
    code = source_code(1_000_000)
    texts = {"4 KB": f"{code[:4000]} {TOKEN}", "1 MB": f"{code} {TOKEN}"}
    commands = {
        "one line": "git log --oneline | head -5",
        "1,000 lines": "\n".join(f"mkdir -p out/{line} && cp src/{line}.txt out/{line}/" for line in range(1000)),
    }
    with throwaway_home() as project, Guard(project) as guard:
        session = guard.session("benchmark")
        work = []
        for size, text in texts.items():
            masked = session.mask(text)
            work += [
                ("mask", size, partial(session.mask, text), (["mask"], text), ("mantlet_mask", {"text": text})),
                ("restore", size, partial(session.restore, masked), (["restore"], masked), None),
                ("detect and inspect", size, partial(guard.describe_text, text), None, _check_text(text)),
            ]
        for size, command in commands.items():
            call = {"tool": "bash", "args": {"command": command}}
            work.append(
                ("check", size, partial(session.check, **call), (["check", "-"], command), ("mantlet_check_call", call))
            )
        over_mcp = asyncio.run(through_mcp([row[4] for row in work]))
        rows = [
            [feature, size, timed(in_python, 20), timed(partial(run, *at_terminal), 3) if at_terminal else "", by_mcp]
            for (feature, size, in_python, at_terminal, _), by_mcp in zip(work, over_mcp, strict=True)
        ]
    header = ["Feature", "Input", "Python", "Command line, with its start", "MCP, round trip"]
    print_table("Python, the command line and MCP: median", header, sorted(rows, key=lambda row: row[0]))


def _check_text(text):
    return "mantlet_check_text", {"text": text}


def run(arguments, text):
    subprocess.run([*COMMAND, *arguments], input=text.encode(), capture_output=True, check=True)


def timed(work, repeat):
    work()
    return shown(latencies(lambda _: work(), range(repeat)))


def shown(seconds):
    milliseconds = median(seconds) * 1000
    return f"{milliseconds:.0f} ms" if milliseconds >= 10 else f"{milliseconds:.2f} ms"


async def through_mcp(calls):
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
    async with Client(server) as client:

        async def seconds(call):
            start = time.perf_counter()
            assert not (await client.call_tool(*call)).is_error
            return time.perf_counter() - start

        return [shown([await seconds(call) for _ in range(9)]) if call else "" for call in calls]


if __name__ == "__main__":
    main()
