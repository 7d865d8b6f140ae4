"""Words and streams that remember where their content came from.

Most words are plain strings. Only one that holds an expansion or a placeholder is `Traced`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mantlet.errors import LimitError
from mantlet.policy.effects.model import Source, Step

UNKNOWN = "$(…)"
"""Stands for text that only exists when the call runs. It parses as bash, so it survives `sh -c`."""
MOST_SOURCES = 2000

Sources = tuple[Source, ...]


class Traced(str):
    __slots__ = ("known", "sources")
    sources: Sources
    known: bool

    def __new__(cls, text: str, sources: Sources = (), known: bool = True) -> Traced:
        word = super().__new__(cls, text)
        word.sources = sources
        word.known = known
        return word


class Data(NamedTuple):
    """What a pipe, a file or a substitution carries."""

    text: str | None
    """None when it is out of sight. A `Traced` text may be known in part."""
    sources: Sources = ()
    lined: bool = False
    """Its lines are still those of its sources, after their steps."""


NOTHING = Data("")
UNSEEN = Data(None)


def is_known(word: str) -> bool:
    return not isinstance(word, Traced) or word.known


def sources_of(*words: str) -> Sources:
    if Traced not in map(type, words):
        return ()
    return merge([word.sources for word in words if isinstance(word, Traced)])


def merge(groups: Iterable[Sources]) -> Sources:
    merged: dict[Source, None] = {}
    for group in groups:
        for source in group:
            merged[source] = None
    if len(merged) > MOST_SOURCES:
        raise LimitError(f"it mixes data from more than {MOST_SOURCES} sources")
    return tuple(merged)


def traced(text: str, sources: Sources, known: bool = True) -> str:
    return text if known and not sources else Traced(text, sources, known)


def join(words: Sequence[str], separator: str = " ") -> str:
    text = separator.join(words)
    if Traced not in map(type, words):
        return text
    return Traced(text, sources_of(*words), all(map(is_known, words)))


def piece(word: str, text: str) -> str:
    """A part of a word, with the sources that can be in that part."""
    if not isinstance(word, Traced):
        return text
    from_anywhere = word.known or UNKNOWN in text
    sources = tuple(
        source
        for source in word.sources
        if (_mark_of(source).lstrip("$") or "\0") in text
        or (from_anywhere and (source.kind != "placeholder" or source.name not in word))
    )
    return traced(text, sources, word.known or "$" not in text)


def as_data(word: str) -> Data:
    return Data(word, word.sources if isinstance(word, Traced) else ())


def as_word(data: Data) -> str:
    if data.text is None:
        return Traced(UNKNOWN, data.sources, known=False)
    return traced(data.text.rstrip("\n"), data.sources, is_known(data.text))


def concatenate(streams: Sequence[Data]) -> Data:
    if len(streams) == 1:
        return streams[0]
    texts = [stream.text for stream in streams if stream.text is not None]
    sources = merge([stream.sources for stream in streams])
    if len(texts) == len(streams):
        return Data(join(texts, ""), sources)
    if not any(texts):
        return Data(None, sources, all(stream.lined for stream in streams))
    # What is spelled out can still be judged, though the rest is not.
    parts = [as_word(stream) + "\n" if stream.text is None else stream.text for stream in streams]
    return Data(Traced("".join(parts), sources, known=False), sources)


def disguise(sources: Sources, program: str) -> Sources:
    """The same sources after `program` changed them. The first and the last change are named."""
    return tuple(source._replace(disguised_by=_chain(source.disguised_by, program)) for source in sources)


def through(data: Data, step: Step) -> Data:
    """What a filter prints."""
    if data.lined and Traced not in map(type, step.words):
        return Data(None, tuple([Source(*source[:4], (*source.steps, step)) for source in data.sources]), True)
    sources: list[Source] = []
    for source in data.sources:
        mark = _mark_of(source)
        if mark and mark in (data.text or "") and Traced not in map(type, step.words):
            within = Step("echo", "within", (str(data.text), mark))
            sources.append(source._replace(steps=(*source.steps, within, step)))
        else:
            sources += disguise((source,), step.program) if step.suspect else (source,)
    return Data(None, tuple(sources), bool(sources) and all(source.steps[-1:] == (step,) for source in sources))


def _mark_of(source: Source) -> str:
    """What stands for a source in a text that is spelled out."""
    if source.steps:
        return f"${source.steps[0].words[0]}" if source.steps[-1].kind == "assigned" else ""
    return {"placeholder": source.name, "variable": f"${source.name}"}.get(source.kind, "")


def _chain(earlier: str, program: str) -> str:
    return f"{earlier.partition(' and ')[0]} and {program}" if earlier else program
