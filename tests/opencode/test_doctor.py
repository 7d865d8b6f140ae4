import json
import os

import pytest

from mantlet.opencode.installing import install
from mantlet.plugin_source import plugin_text
from tests.running import mantlet


def checks(output):
    return {check["name"]: (check["status"], check["detail"]) for check in json.loads(output)["checks"]}


@pytest.fixture
def no_opencode(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))


def test_doctor_proves_protection_whatever_the_users_permissions(host):
    host.install()
    host.configure(permission={"bash": "deny", "edit": "ask"}, enabled_providers=["fake"])
    result = host.mantlet("doctor", "--json")

    assert result.returncode == 0, result.stdout
    found = checks(result.stdout)
    canary = found["Tool received"][1]
    assert canary in found["You typed"][1] and "GITHUB_TOKEN=PII_" in found["Provider saw"][1]
    assert {status for status, _ in found.values()} == {"ok"}
    assert not host.provider.requests


def test_doctor_fails_on_a_hollow_plugin(host):
    host.install().write_text('export default { id: "mantlet", server: async () => ({}), setup() {} };')
    result = host.mantlet("doctor")

    assert result.returncode == 1
    assert "OpenCode ran without Mantlet" in result.stdout and "Mantlet did not stop it" in result.stdout


def test_without_opencode_the_engine_alone_is_tried(project, no_opencode):
    install(project / ".opencode")
    result = mantlet("doctor", "--json")

    assert result.returncode == 0
    found = checks(result.stdout)
    assert "npm install" in found["OpenCode"][1]
    assert found["Tool received"][1] in found["You typed"][1]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (None, "Run `mantlet install`"),
        ("", "`mantlet install --force` replaces it"),
        (plugin_text("").replace("PROTOCOL = 1", "PROTOCOL = 0"), "`mantlet install` upgrades it"),
        (plugin_text("/no/such/python"), "cannot start the engine"),
    ],
    ids=["missing", "hollow", "older", "no engine"],
)
def test_without_opencode_it_says_what_is_still_to_install(project, no_opencode, text, advice):
    if text is not None:
        install(project / ".opencode").write_text(text)
    result = mantlet("doctor", "--json")
    status, detail = checks(result.stdout)["Plugin"]
    assert (result.returncode, status) == (0, "note") and advice in detail


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("ENABLED", "false", 1),
        ("MODE", "advisory", 1),
        ("RESTORE_TOOL_ARGS", "false", 0),
        ("DEFAULT_VERDICT", "ask", 0),
    ],
)
def test_doctor_tells_settings_that_end_protection_from_those_that_add_to_it(project, no_opencode, name, value, status):
    install(project / ".opencode")
    assert mantlet("doctor", env=os.environ | {f"MANTLET_{name}": value}).returncode == status
