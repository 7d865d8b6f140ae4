import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from mantlet.detect import Detector, KnownValues
from mantlet.detect.names import NameFinder, prose
from mantlet.detect.names.addresses import addresses
from mantlet.errors import MantletError
from mantlet.settings.model import Ner, Settings

MODEL = Path(os.environ.get("NER_TEST_MODEL", Path(__file__).parents[2] / ".tools" / "ner")).resolve()

needs_model = pytest.mark.skipif(
    not (find_spec("torch") and find_spec("transformers") and (MODEL / "config.json").exists()),
    reason="needs the `ner` extra, and dslim/distilbert-NER in the folder that NER_TEST_MODEL names",
)

CODE = """from paris import Hilton
class Washington(Lincoln):
    owner = Boeing.find("Angela")
    return Jordan
"""


def found(text):
    detector = Detector(Settings(ner=Ner(str(MODEL))), KnownValues())
    return [(span.type, text[span.start : span.end]) for span in detector.scan(text)]


@needs_model
def test_the_model_finds_each_type_and_prints_nothing(capfd):
    assert found("Marta Kowalski joined Siemens in Lisbon. She lives at 14 Mill Lane, Leeds LS1 4AP.") == [
        ("PERSON", "Marta Kowalski"),
        ("ORG", "Siemens"),
        ("LOCATION", "Lisbon"),
        ("ADDRESS", "14 Mill Lane, Leeds LS1 4AP"),
    ]
    assert capfd.readouterr().out == ""


@needs_model
def test_code_is_left_alone():
    text = f"{CODE}\nPlease ask Marta Kowalski about `Siemens` and Lisbon.py.\n```\nLisbon Portugal\n```\n"
    assert found(text) == [("PERSON", "Marta Kowalski")]


@needs_model
def test_a_long_text_is_read_to_its_end():
    text = ("It rained a lot, so we sat in, ate, and read. " * 12 + "Then Marta Kowalski arrived. ") * 8
    assert found(text) == [("PERSON", "Marta Kowalski")] * 8


@needs_model
def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(MantletError, match="could not be loaded"):
        NameFinder(Ner(str(tmp_path)))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MantletError, match=r"mantlet\[ner\]"):
        NameFinder(Ner("any/model"))


def test_only_prose_lines_are_passages():
    text = f"12: Dear Ann,\r\n13: see you soon.\r\n{CODE}# Written by Ann Lee\n"
    assert [text[start:end].split() for start, end in prose.passages(text)] == [
        ["12:", "Dear", "Ann,", "13:", "see", "you", "soon."],
        ["#", "Written", "by", "Ann", "Lee"],
    ]


def test_passages_are_bounded_and_lose_nothing():
    text = "word " * 5000
    pieces = [text[start:end] for start, end in prose.passages(text)]
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= prose.LONGEST_PASSAGE


@pytest.mark.parametrize(
    "address",
    [
        "482 West 57th Street, Apt 4B, New York, NY 10019",
        "14 Mill Lane\nLeeds LS1 4AP",
        "Lindenstraße 12a, 10969 Berlin",
        "8 rue de la Paix, 75002 Paris",
        "Calle de Alcalá 48",
        "Keizersgracht 210, 1016 DX Amsterdam",
        "PO Box 4827",
    ],
)
def test_addresses(address):
    text = f"Send it to {address}."
    assert [text[start:end] for start, end in addresses(text)] == [address]
