"""How fast `Session.mask` is, beside Kingfisher's SDK, which only detects.

It also times each rule's triggers alone, and lists the most costly.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from benchmarks import corpus
from benchmarks.common import print_table, throwaway_home
from mantlet import Guard
from mantlet.detect import catalog, compiler
from mantlet.detect.scanner import Scanner, compile_patterns, project
from mantlet.samples import expand

SIZES = (4_000, 16_000, 50_000)
SECRET_LINES = ("GITHUB_TOKEN=ghp_<%alnum:36%>", 'db_password = "<%alnum:20%>"', "Authorization: Bearer <%hex:40%>")
KNOWN_VALUES = 10_000
HOSTILE_SHAPES = {
    "One letter": "a",
    "Digits": "4155550132",
    "Spaced digits": "4155 ",
    "Repeated prefix": "ghp_",
    "Repeated name": "password=",
    "Name and random text": "token a1B2c3D4e5F6 ",
    "Unclosed PEM headers": "-----BEGIN <%[P]:1%>RIVATE KEY-----\n",
    "Base64": "SGVsbG8gd29ybGQh",
    "URLs without a host": "a://b:c",
    "At signs": "a@b.",
    "Colour codes": "\x1b[0m",
}

Work = Callable[[str], object]


def seconds_each(work: Work, texts: Sequence[str]) -> float:
    start = time.process_time()
    for text in texts:
        work(text)
    return (time.process_time() - start) / len(texts)


def compared(name: str, ours: Work, peer: Work, rounds: Sequence[Sequence[str]]) -> list[str]:
    """The two take turns, and the best round of each counts."""
    timings = [(seconds_each(ours, texts), seconds_each(peer, texts)) for texts in rounds]
    own, other = map(min, zip(*timings, strict=True))
    speed = len(rounds[0][0]) / own / corpus.MB
    return [name, f"{own * 1e6:.0f} µs", f"{speed:.0f}", f"{other * 1e6:.0f} µs", f"{other / own:.2f}"]


def with_secrets(messages: Sequence[str], rng: random.Random) -> list[str]:
    return [f"{expand(rng.choice(SECRET_LINES), rng)}\n{message}" for message in messages]


def speed_rows(texts: list[str], code: list[str], peer: Work) -> Iterator[list[str]]:
    rng = random.Random(0)
    for size in SIZES:
        messages, name = corpus.messages(texts, size), f"{size // 1000} KB"
        with throwaway_home() as project_path, Guard(project_path) as guard:
            mask = guard.session("benchmark").mask
            plain = [message for message in messages if mask(message) == message]
            yield compared(f"{name}, Python and JavaScript", mask, peer, [corpus.messages(code, size)] * 4)
            yield compared(f"{name}, all sorts of file", mask, peer, [messages] * 4)
            yield compared(f"{name}, a secret seen before", mask, peer, [with_secrets(plain[:100], rng)] * 4)
            yield compared(f"{name}, a new secret", mask, peer, [with_secrets(plain[:100], rng) for _ in range(3)])


def known_value_rows(texts: list[str], peer: Work) -> Iterator[list[str]]:
    rng = random.Random(0)
    with throwaway_home() as project_path:
        with Guard(project_path) as guard:
            lines = "\n".join(expand("API_TOKEN=<%alnum:32%>", rng) for _ in range(KNOWN_VALUES))
            yield ["Learn them from one text", f"{seconds_each(guard.session('benchmark').mask, [lines]):.2f} s"]
        for start in ("First", "Later"):
            began = time.process_time()
            with Guard(project_path) as guard:
                guard.session("benchmark").mask("Hello")
                yield [f"{start} start, to the first answer", f"{(time.process_time() - began) * 1e3:.0f} ms"]
        with Guard(project_path) as guard:
            mask = guard.session("benchmark").mask
            plain = [message for message in corpus.messages(texts, SIZES[0]) if mask(message) == message]
            for name, rounds in (("nothing to mask", [plain] * 4), ("a new secret", [with_secrets(plain[:200], rng)])):
                row = compared("", mask, peer, rounds)
                yield [f"4 KB, {name}", f"{row[1]} (Kingfisher: {row[3]})"]


def hostile_rows() -> Iterator[list[str]]:
    with throwaway_home() as project_path, Guard(project_path) as guard:
        mask = guard.session("benchmark").mask
        for name, template in HOSTILE_SHAPES.items():
            piece = expand(template)
            mask(piece * 100)
            small, large = (seconds_each(mask, [piece * (size // len(piece))]) for size in (50_000, 500_000))
            yield [name, f"{small * 1e3:.1f} ms", f"{large * 1e3:.1f} ms", f"{large / small:.0f}"]


def costly_rule_rows(texts: list[str]) -> list[list[str]]:
    data = project("\n".join(texts))
    names = [rule.id for rule in catalog.recognizers()] + [table["id"] for table in catalog.pattern_tables()]
    triggers = [entry for entries in compiler.triggers().values() for entry in entries]
    costs = []
    for index, name in enumerate(names):
        if own := [entry for entry in triggers if entry[1] == index]:
            scan = partial(Scanner(compile_patterns(own)).hits, data)
            costs.append((seconds_each(lambda _, scan=scan: scan(), [""]), name, len(scan())))
    size = len(data) / corpus.MB
    return [[name, f"{cost / size * 1e3:.2f}", f"{hits / size:.0f}"] for cost, name, hits in sorted(costs)[::-1][:12]]


def main(argv: Sequence[str] | None = None) -> None:
    from kingfisher_sdk import Scanner as Kingfisher

    argparse.ArgumentParser(description=__doc__).parse_args(argv)
    documents = corpus.documents(6, seed=1)
    texts = [document.text for document in documents]
    code = [document.text for document in documents if document.sort in ("Python", "JavaScript")]
    peer = Kingfisher().scan
    header = ["Message", "Mantlet", "MB/s", "Kingfisher", "Times as fast"]
    print_table("Masking one message (target: as fast as Kingfisher)", header, speed_rows(texts, code, peer))
    print_table(f"With {KNOWN_VALUES:,} known values", ["Work", "Time"], known_value_rows(texts, peer))
    print_table("Hostile shapes", ["Text", "50 KB", "500 KB", "Growth"], hostile_rows())
    print_table("The most costly rules for secrets", ["Rule", "ms per MB", "Hits per MB"], costly_rule_rows(texts))


if __name__ == "__main__":
    main()
