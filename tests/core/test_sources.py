import json

import pytest

from mantlet import Guard
from tests.made_up import PASSWORD

OTHER = "fern-anvil-9082"


def test_env_files_load_with_no_settings(project):
    (project / ".env").write_text(f"NODE_ENV=production\nDB_PASSWORD={PASSWORD}\n")
    (project / "apps" / "web").mkdir(parents=True)
    (project / "apps" / "web" / ".env.local").write_text(f"API_TOKEN={OTHER}\n")
    (project / ".env.example").write_text("DB_PASSWORD=lime-sample-1234\n")
    with Guard(project) as guard:
        masked = guard.session("s").mask(f"try {PASSWORD} or {OTHER} in production, not lime-sample-1234")
        assert guard.status()["knownValues"]["envFiles"] == 2
    assert PASSWORD not in masked
    assert OTHER not in masked
    assert masked.endswith("in production, not lime-sample-1234")


@pytest.mark.parametrize("name", [".env", ".env.production", "new/folder/.env"])
def test_a_value_added_during_a_session_is_masked_at_once(project, session, name):
    assert session.mask(OTHER) == OTHER
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_text(f"DB_PASSWORD={PASSWORD}\n")
    assert PASSWORD not in session.mask(PASSWORD)
    with (project / name).open("a") as file:
        file.write(f"NEW_TOKEN={OTHER}\n")
    assert OTHER not in session.mask(OTHER)


def test_changes_are_noticed_without_inotify(project, monkeypatch):
    monkeypatch.setattr("mantlet.watch._Inotify.start", lambda: None)
    with Guard(project) as guard:
        (project / ".env").write_text(f"DB_PASSWORD={PASSWORD}\n")
        assert PASSWORD not in guard.session("s").mask(PASSWORD)


def test_a_value_removed_from_its_file_stays_masked(project):
    (project / ".env").write_text(f"DB_PASSWORD={PASSWORD}\n")
    Guard(project).close()
    (project / ".env").unlink()
    with Guard(project) as guard:
        assert PASSWORD not in guard.session("s").mask(PASSWORD)


def test_secret_variables_of_the_environment(project, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", PASSWORD)
    monkeypatch.setenv("EDITOR", "plain-editor-2")
    with Guard(project) as guard:
        masked = guard.session("s").mask(f"{PASSWORD} plain-editor-2")
    assert masked.startswith("PII_")
    assert masked.endswith(" plain-editor-2")


def test_the_settings_file_does_not_give_away_its_values(project):
    text = json.dumps({"redactValues": [PASSWORD, 'quo"te\\d-4471', "grüne-wiese-4471"]})
    (project / "mantlet.jsonc").write_text(text)
    with Guard(project) as guard:
        masked = guard.session("s").mask(text)
        assert guard.session("s").restore(masked) == text
    assert "4471" not in masked


def test_the_key_is_masked_if_printed_and_never_given_to_a_tool(guard, session):
    masked = session.mask(guard.home.key.read_text())
    placeholder = masked.split()[1]
    assert placeholder.startswith("PII_MANTLET_KEY_")
    assert session.check("bash", {"command": f"echo {placeholder}"}).decision == "deny"
    assert session.check("read", {"filePath": str(guard.home.key)}).decision == "deny"
