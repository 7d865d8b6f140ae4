import json

import jsonschema
import pytest

from mantlet import Guard, MantletError
from mantlet.peers.rehydra import OPTIONS
from mantlet.settings import Settings
from mantlet.settings.fields import FIELDS, to_json
from mantlet.settings.schema import json_schema
from tests.conftest import REPOSITORY
from tests.made_up import EMAIL, GITHUB_TOKEN, PASSWORD


@pytest.fixture
def users_file(home):
    (home / "mantlet").mkdir()
    return home / "mantlet" / "mantlet.jsonc"


def settings_of(project, options=None, **keywords):
    with Guard(project, options, **keywords) as guard:
        return guard.settings


def error_of(project, options=None):
    with pytest.raises(MantletError) as caught:
        Guard(project, options)
    return str(caught.value)


def test_later_layers_win(project, users_file, monkeypatch):
    users_file.write_text('{"minValueLength": 7}')
    assert settings_of(project).min_value_length == 7
    (project / "mantlet.jsonc").write_text('{"minValueLength": 6}')
    assert settings_of(project).min_value_length == 6
    monkeypatch.setenv("MANTLET_MIN_VALUE_LENGTH", "10")
    assert settings_of(project).min_value_length == 10
    assert settings_of(project, {"minValueLength": 12}).min_value_length == 12


def test_lists_of_secrets_add_up(project, users_file):
    users_file.write_text(json.dumps({"redactValues": ["one-one-one"]}))
    assert settings_of(project, {"redactValues": ["two-two-two"]}).redact_values == ("one-one-one", "two-two-two")


CLEAN = '{\n  "redactValues": ["grüne-wiese-4471"],\n  "locale": "de-DE"\n}\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace('"de-DE"', '"de-DE", // a "comment"\n/* and\nanother */').encode(),
        CLEAN.replace('4471"', '4471",').encode(),
    ],
)
def test_a_file_as_people_save_it(project, data):
    (project / "mantlet.jsonc").write_text(CLEAN)
    clean = settings_of(project)
    (project / "mantlet.jsonc").write_bytes(data)
    assert settings_of(project) == clean != Settings()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'{{\n"redactValues": ["{PASSWORD}" "x"]}}', ["line 2"]),
        ('{\n\n"redactValue": []}', ["line 3", '"redactValues"']),
        ('{"Strict": true}', ['"strict"']),
        ('{\n"disableTypes": [\n"URL",\n"EMAL"]}', ["line 4", '"EMAIL"']),
        ('{"timeoutMs": "soon"}', ["timeoutMs", "whole number"]),
        ('{"mode": "loud"}', ["advisory, enforce"]),
        ('{"strict": true, "strict": false}', ["twice"]),
        ('{"tagFormat": {"open": "a"}}', ["punctuation"]),
        ("{} /* never closed", ["never closed"]),
        ("[]", ["one object"]),
        ("[" * 100_000, ["nested"]),
    ],
    ids=range(11),
)
def test_a_broken_file_is_named_with_its_line(project, text, expected):
    (project / "mantlet.jsonc").write_text(text)
    message = error_of(project)
    assert all(part in message for part in ["mantlet.jsonc", *expected]), message
    assert PASSWORD not in message


def test_a_file_in_a_legacy_encoding_is_refused(project):
    (project / "mantlet.jsonc").write_bytes(CLEAN.encode("cp1252"))
    assert "line 2" in error_of(project)


def test_a_misspelt_variable_is_an_error(project, monkeypatch):
    monkeypatch.setenv("MANTLET_REDACT_VALUE", PASSWORD)
    assert "MANTLET_REDACT_VALUES" in error_of(project)


def test_variables_of_other_guards(project, monkeypatch):
    monkeypatch.setenv("OPENCODE_CLOAKPIPE_TIMEOUT_MS", "500")
    monkeypatch.setenv("OPENCODE_CLOAKPIPE_ENABLED", "false")
    settings = settings_of(project)
    assert (settings.timeout_ms, settings.enabled) == (500, True)


def test_an_edit_takes_effect_in_a_running_session(project, session):
    assert session.mask(PASSWORD) == PASSWORD
    (project / "mantlet.jsonc").write_text(json.dumps({"redactValues": [PASSWORD]}))
    masked = session.mask(PASSWORD)
    assert PASSWORD not in masked

    (project / "mantlet.jsonc").write_text("{broken")
    for _ in range(2):
        with pytest.raises(MantletError, match="line 1"):
            session.mask(PASSWORD)
    verdict = session.check("bash", {"command": "ls"})
    assert verdict.decision == "deny"
    assert "mantlet.jsonc" in verdict.message

    (project / "mantlet.jsonc").write_text("{}")
    assert session.restore(masked) == PASSWORD


def test_switched_off_nothing_is_masked_or_stopped(project):
    with Guard(project, {"enabled": False}) as guard:
        session = guard.session("s")
        assert session.mask(GITHUB_TOKEN) == GITHUB_TOKEN
        assert session.check("bash", {"command": "rm -rf ~"}).decision == "allow"


def test_rehydra_policy(project):
    policy = {
        "enabledTypes": ["PHONE", "CUSTOMER_ID"],
        "customIdPatterns": [{"name": "customer", "pattern": "/CUST-[0-9]{6}/", "type": "CUSTOMER_ID"}],
    }
    with Guard(project, {"policy": policy}) as guard:
        types = [span.type for span in guard.detect(f"{EMAIL} CUST-123456 {GITHUB_TOKEN}")]
    assert types == ["CUSTOMER_ID", "API_KEY"]


def test_rehydra_anonymizer(project):
    anonymizer = {"secrets": {"enabled": True, "envFiles": [".keys"], "minValueLength": 6}, "tagFormat": {"open": "[["}}
    settings = settings_of(project, {"anonymizer": anonymizer})
    assert (settings.env_files, settings.min_value_length, settings.tag_format.open) == ((".keys",), 6, "[[")
    assert '"secrets"' in error_of(project, {"anonymizer": {"secret": {}}})


def test_rehydra_vcs_identities(project):
    text = f'Author: Mira Okafor <{EMAIL}>\nauthor:\tmokafor\n{{"login": "mira-o"}}\n'
    with Guard(project, {"vcsIdentities": True}) as guard:
        assert [text[span.start : span.end] for span in guard.detect(text)] == [
            "Mira Okafor",
            EMAIL,
            "mokafor",
            "mira-o",
        ]


def test_the_schema_is_current_and_fits_the_defaults():
    schema = json.loads((REPOSITORY / "mantlet.schema.json").read_text())
    assert schema == json_schema(OPTIONS), "run: mantlet print-config --schema > mantlet.schema.json"
    jsonschema.validate({key: to_json(getattr(Settings(), field.name)) for key, field in FIELDS.items()}, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"stritc": True}, schema)
