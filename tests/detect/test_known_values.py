import base64
import json
import unicodedata
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mantlet import Guard
from mantlet.detect import KnownValues
from mantlet.detect.scanner import project as projected
from mantlet.detect.span import Kind, KnownValue
from mantlet.samples import expand
from tests.made_up import PASSWORD

KIND = Kind("CONFIG_SECRET", "test", "SECRET")
VALUE = 'plum/orbit+"4471"&fern'


def mask(project, text, **options):
    with Guard(project, options) as guard:
        session = guard.session("test")
        masked = session.mask(text)
        assert session.restore(masked) == text
        return masked


@pytest.mark.parametrize(
    "form",
    [
        *(base64.b64encode(b"#" * shift + VALUE.encode() + b"##").decode() for shift in range(3)),
        VALUE.encode().hex(),
        quote(VALUE, safe=""),
        json.dumps(VALUE),
    ],
)
def test_a_known_value_is_found_encoded(project, form):
    assert form[6:-6] not in mask(project, f"got {form} back", redactValues=[VALUE])


@pytest.mark.parametrize("option", ["redactValues", "alwaysMask"])
@pytest.mark.parametrize(("saved", "shown"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_may_be_composed_or_not(project, option, saved, shown):
    known, text = (unicodedata.normalize(form, "crème-brûlée-4471") for form in (saved, shown))
    assert "4471" not in mask(project, f"try {text}", **{option: [known]})


def test_a_value_that_the_host_cut_is_masked_and_not_written_back(project):
    value = expand("<%alnum:40%>")
    with Guard(project, {"redactValues": [value]}) as guard:
        session = guard.session("test")
        masked = session.mask(f"{value[:20]}... (line truncated to 2000 chars)")
        assert value[:8] not in masked
        assert session.check("write", {"filePath": str(project / "a.txt"), "content": masked}).decision == "deny"


def test_values_come_from_the_environment_and_the_settings_file(project, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "fern-anvil-9082")
    monkeypatch.setenv("SHOP_REGION", "north-coast-2210")
    (project / "mantlet.jsonc").write_text(json.dumps({"redactValues": [PASSWORD]}))
    masked = mask(project, f"fern-anvil-9082 north-coast-2210 {PASSWORD}")
    assert [word.startswith("PII_") for word in masked.split()] == [True, False, True]


@pytest.mark.parametrize(
    "saved",
    [
        f"DB_PASSWORD={PASSWORD}".encode(),
        f"A=1\r\nDB_PASSWORD={PASSWORD}\r\n".encode(),
        f"DB_PASSWORD={PASSWORD}\n".encode("utf-8-sig"),
        f"DB_PASSWORD={PASSWORD}\r\n".encode("utf-16"),
        f"# café\nDB_PASSWORD={PASSWORD}\n".encode("cp1252"),
        f'export DB_PASSWORD = "{PASSWORD}"  # staging\n'.encode(),
        f"  db_password='{PASSWORD}'\n".encode(),
        f"DB_PASSWORD={PASSWORD} # staging\n".encode(),
        f"DB_PASSWORD: {PASSWORD}\n".encode(),
        f'OTHER="left open\nDB_PASSWORD={PASSWORD}\n'.encode(),
        f"# DB_PASSWORD={PASSWORD}\n".encode(),
        f"DB_URL=postgres://app:{PASSWORD}@db.internal/shop\n".encode(),
    ],
)
def test_env_files_as_people_save_them(project, saved):
    (project / ".env").write_bytes(saved)
    assert PASSWORD not in mask(project, f"try {PASSWORD}")


def test_plain_settings_and_weak_values_stay_readable(project):
    (project / ".env").write_text("NODE_ENV=production\nPOSTGRES_PASSWORD=postgres\n")
    assert mask(project, "production runs postgres") == "production runs postgres"
    assert "=postgres" not in mask(project, "./.env:2:POSTGRES_PASSWORD=postgres")


def test_a_value_added_to_env_is_masked_in_the_next_text(project, session):
    assert session.mask("fern-anvil-9082") == "fern-anvil-9082"
    (project / ".env").write_text("NEW_TOKEN=fern-anvil-9082\n")
    assert session.mask("fern-anvil-9082").startswith("PII_NEW_TOKEN_")


def test_a_secret_is_masked_in_the_very_text_that_gives_it_away(session):
    assert PASSWORD not in session.mask(f"try {PASSWORD}, as in DB_PASSWORD={PASSWORD}")


def test_values_stay_known_while_the_indexes_merge():
    known, values = KnownValues(), [expand(f"<%alnum:16%>{number}") for number in range(60)]
    for count, value in enumerate(values, 1):
        known.add([KnownValue(value, KIND)])
        text = " ".join(values) + " " * 20_000 * (count % 7)
        assert len({span[:2] for span in known.spans(text, projected(text))}) == count


@given(st.lists(st.text("ab1é😀\0/", min_size=1, max_size=14), min_size=1, max_size=4), st.data())
def test_new_values_are_found_just_as_compiled_ones(values, data):
    text = "".join(data.draw(st.lists(st.sampled_from([*values, " ", "b", "..."]), max_size=10)))
    known = KnownValues()
    known.add(KnownValue(value, KIND) for value in values)
    fresh = set(known.spans(text, projected(text)))
    assert fresh == set(KnownValues.from_snapshot(known.snapshot()).spans(text, projected(text)))
    assert fresh or not any(value in text for value in values if len(value) >= 8)


@pytest.mark.parametrize(
    "line", ['password = "{}-Zqwxk"', "DB_PASSWORD=Zqwxk-{}", "token: '{} Zqwxk7vB2mW'", "password=Zqwxk={}"]
)
def test_a_known_value_does_not_shield_the_rest_of_a_longer_secret(project, line):
    with Guard(project, {"redactValues": ["k9Tq2vLm8xZz"]}) as guard:
        assert "Zqwxk" not in guard.session("test").mask(line.format("k9Tq2vLm8xZz"))
