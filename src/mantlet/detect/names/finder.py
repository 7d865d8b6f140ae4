"""A token-classification model, run on the prose of a text."""

import re
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from mantlet.detect.names import prose
from mantlet.detect.names.addresses import addresses
from mantlet.detect.span import Kind, Span
from mantlet.errors import MantletError
from mantlet.settings.model import Ner

_LABELS = {
    "PERSON": "PER PERSON NAME FIRSTNAME MIDDLENAME LASTNAME GIVENNAME SURNAME",
    "ORG": "ORG ORGANIZATION ORGANISATION COMPANY COMPANYNAME",
    "LOCATION": "LOC LOCATION GPE CITY STATE COUNTY COUNTRY",
    "ADDRESS": "ADDRESS STREET STREETADDRESS BUILDINGNUM BUILDINGNUMBER ZIPCODE POSTCODE",
}
"""What models call each of our types."""
_KINDS = {label: Kind(type_, "ner", type_) for type_, labels in _LABELS.items() for label in labels.split()}
_ADDRESS = Kind("ADDRESS", "street-address", "ADDRESS")
_WITHIN_LINE = re.compile(r"[^\W\d_][^\n]*\S")
_LONGEST_WINDOW = 512
_WINDOW_OVERLAP = 64

_lock = threading.Lock()  # A tokenizer serves one call at a time.


class NameFinder:
    def __init__(self, ner: Ner) -> None:
        self._threshold = ner.threshold
        with _lock:
            self._classify = _load(ner.model)

    def scan(self, text: str) -> list[Span]:
        spans = []
        for offset, stop in prose.passages(text):
            for start, end, kind in self._entities(text[offset:stop]):
                if prose.is_plain_words(text, offset + start, offset + end):
                    # One word may be a name here and a verb or a class elsewhere.
                    is_distinct = " " in text[offset + start : offset + end]
                    spans.append(Span(offset + start, offset + end, kind, "everywhere" if is_distinct else "here"))
        return spans

    def _entities(self, passage: str) -> Iterator[tuple[int, int, Kind]]:
        for start, end in addresses(passage):
            yield start, end, _ADDRESS
        with _lock:
            entities = self._classify(passage)
        joined: list[tuple[int, int, Kind]] = []
        for entity in entities:
            kind, start = _kind_of(entity["entity_group"]), entity["start"]
            if kind and entity["score"] >= self._threshold:
                # Models often begin a new name at the surname.
                if joined and joined[-1][2] == kind and passage[joined[-1][1] : start] in ("", " ", "-"):
                    start = joined.pop()[0]
                joined.append((start, entity["end"], kind))
        for start, end, kind in joined:
            # A span that crossed lines would swallow the next line's number.
            yield from ((*name.span(), kind) for name in _WITHIN_LINE.finditer(passage, start, end))


def _kind_of(label: str) -> Kind | None:
    return _KINDS.get(label.upper().rpartition("-")[2].replace("_", ""))


@cache
def _load(model: str) -> Any:
    """A hub's model is downloaded once, with a progress bar on standard error. None of its code is ever run."""
    try:
        import torch  # noqa: F401 - without it, transformers imports and then fails obscurely
        from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline
    except ImportError as error:
        raise MantletError(
            f"The `ner` setting needs {error.name}. Run `pip install 'mantlet[ner]'`, or remove the setting."
        ) from None
    source = str(Path(model).expanduser()) if model.startswith("~") else model
    try:
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        network = AutoModelForTokenClassification.from_pretrained(source, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise MantletError(f"The `ner` model {model!r} could not be loaded: {cause}") from None
    if not any(map(_kind_of, network.config.id2label.values())):
        raise MantletError(f"The `ner` model {model!r} has no label for people, organisations, places or addresses.")
    tokenizer.model_max_length = min(tokenizer.model_max_length, _LONGEST_WINDOW)
    return pipeline(
        "token-classification", model=network, tokenizer=tokenizer, aggregation_strategy="first", stride=_WINDOW_OVERLAP
    )
