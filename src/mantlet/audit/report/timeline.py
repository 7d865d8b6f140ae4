"""Counts by minute, gathered into the bars of a chart."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

_MOST_BARS = 96
_FEWEST_BARS = 24
_STEPS = {"minute": 1, "5 minutes": 5, "15 minutes": 15, "hour": 60, "3 hours": 180, "6 hours": 360, "day": 1440}
_WEEK = 7 * 1440


class Bar(NamedTuple):
    start: str
    counts: Counter[str]


class Timeline:
    def __init__(self, counts: Mapping[tuple[str, str], int]) -> None:
        """`counts` are by UTC minute and series."""
        minutes = {text: int(datetime.fromisoformat(f"{text}Z").timestamp()) // 60 for text, _ in counts}
        first, last = min(minutes.values(), default=0), max(minutes.values(), default=0)
        fitting = (step for step in _STEPS.items() if last - first < step[1] * _MOST_BARS)
        self.step, width = next(fitting, ("week", _WEEK))
        # Bars start on the reader's own hours and days.
        offset = datetime.now().astimezone().utcoffset()
        shift = int(offset.total_seconds()) // 60 if offset else 0
        end = (last + shift) // width
        start = min((first + shift) // width, end - _FEWEST_BARS + 1)
        self.bars = [Bar(_label(index * width - shift), Counter()) for index in range(start, end + 1)] if counts else []
        for (text, series), count in counts.items():
            self.bars[(minutes[text] + shift) // width - start].counts[series] += count

    def peak(self, series: list[str]) -> int:
        return max((sum(bar.counts[name] for name in series) for bar in self.bars), default=0)


def _label(minute: int) -> str:
    return datetime.fromtimestamp(minute * 60).strftime("%Y-%m-%d %H:%M")
