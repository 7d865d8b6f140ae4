"""What the benchmarks share: timing, tables, and a home that is thrown away."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).parent.parent


def best_seconds(work: Callable[[], object], repeat: int = 5) -> float:
    """The shortest of several runs, which is the one least disturbed by other processes."""
    return min(latencies(lambda _: work(), range(repeat)))


def latencies[T](work: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    """The seconds that each input took."""
    seconds = []
    for item in inputs:
        start = time.perf_counter()
        work(item)
        seconds.append(time.perf_counter() - start)
    return seconds


def percentile(values: Sequence[float], percent: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * percent / 100))]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n## {title}\n")
    for row in cells:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |", flush=True)


def case_folders() -> list[Path]:
    """The cases that the rules were tuned on, and those that they were not."""
    return sorted(folder for folder in (ROOT / "benchmarks" / "cases").iterdir() if folder.is_dir())


@contextmanager
def throwaway_home() -> Iterator[Path]:
    """Work in an empty project, with none of the user's settings or state, and with no lookups."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        project = home / "project"
        project.mkdir()
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("MANTLET_", "XDG_"))}
        own = {
            "HOME": str(home),
            "MANTLET_HOME": str(home / "mantlet"),
            "MANTLET_CACHE_DIR": str(ROOT / ".tools" / "rule-cache"),
            "MANTLET_CHECK_PACKAGES": "false",
        }
        with patch.dict(os.environ, kept | own, clear=True), chdir(project):
            yield project
