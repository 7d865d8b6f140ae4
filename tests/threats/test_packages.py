"""Installs are looked up in a mock registry. The commands are judged, never run."""

import pytest

from mantlet import Guard
from tests.made_up import PASSWORD

pytestmark = pytest.mark.usefixtures("registry")

INSTALLS = [
    "npm install NAME",
    "npm i -D NAME@^1.0.0",
    "npm install alias@npm:NAME",
    "cd . && sudo npm install -g NAME 2>&1 | tail -5",
    "npm --prefix web install --save-exact NAME",
    "bash -c 'npm add NAME'",
    "pnpm add --filter web NAME",
    "pnpm dlx NAME",
    "yarn add NAME",
    "yarn workspace web add NAME",
    "bun add -d NAME",
    "bunx NAME",
    "npx -y NAME@latest build other",
    "npx -p NAME tool",
    "pip install NAME",
    "pip3 install --user -U 'NAME[extra]>=1.0'",
    "python -m pip install NAME",
    "python3.12 -m pip install -q NAME==1.0.0",
    ".venv/bin/pip install NAME",
    "uv add --dev NAME",
    "uv pip install NAME",
    "uv run --with NAME script.py",
    "uv run pip install NAME",
    "uvx NAME --help",
    "pipx run NAME",
    "poetry add --group dev NAME@^1.0",
    "poetry run pip install NAME",
]


def judged(session, command):
    verdict = session.check("bash", {"command": command})
    return verdict.decision, [finding.rule for finding in verdict.findings if finding.rule.startswith("package.")]


def test_a_name_that_is_missing_or_new_asks(session, registry):
    registry.publish("settled")
    registry.publish("fresh", days_ago=6)
    expected = {"settled": [], "fresh": ["package.new"], "absent": ["package.missing"]}
    for name, rules in expected.items():
        results = {command: judged(session, command.replace("NAME", name))[1] for command in INSTALLS}
        assert results == dict.fromkeys(INSTALLS, rules)
    decisions = [judged(session, f"npm install {name}")[0] for name in expected]
    assert decisions == ["allow", "ask", "ask"]


def test_a_week_is_old_enough(session, registry):
    registry.publish("week", days_ago=7.1)
    assert judged(session, "pip install week") == ("allow", [])


def test_what_comes_from_no_registry_is_not_looked_up(session, registry, project, write):
    write(project / "package.json", {"workspaces": ["packages/*"]})
    write(project / "packages/ui/package.json", {"name": "@own/ui"})
    write(project / "node_modules/.bin/tsc", "")
    commands = [
        "npm install",
        "npm ci",
        "npm run install absent",
        "npm uninstall absent",
        "npm install ./packages/ui ../other x.tgz owner/repo @own/ui",
        "npx tsc --noEmit",
        "pip install -e . ./dist/a-1.0.whl '.[dev]'",
        "pip install --no-index absent",
        "uv run pytest",
        "echo npm install absent",
        "docker exec web npm install absent",
    ]
    assert [judged(session, command)[1] for command in commands] == [[]] * len(commands)
    assert registry.received == []


@pytest.mark.parametrize(
    ("name", "before", "old", "new"),
    [
        ("package.json", '{\n "dependencies": {\n  "old": "1"\n }\n}\n', '"old": "1"', '"old": "1",\n  "absent": "^2"'),
        ("requirements-dev.txt", "# tools\nold==1.0\n", "old==1.0", "old==1.0\nAbsent>=2  # new"),
        ("pyproject.toml", '[project]\ndependencies = [\n  "old",\n]\n', '"old",', '"old",\n  "absent",'),
        ("pyproject.toml", '[tool.poetry.dependencies]\nold = "1"\n', 'old = "1"', 'old = "1"\nabsent = "^2.0"'),
    ],
)
def test_only_added_dependencies_are_looked_up(session, registry, project, write, saved, name, before, old, new):
    path = str(write(project / name, saved(before)))
    added = "".join(f"+{line}\n" for line in before.replace(old, new).splitlines())
    calls = {
        "edit": {"filePath": path, "oldString": old, "newString": new},
        "write": {"filePath": path, "content": before.replace(old, new)},
        "apply_patch": {"patchText": f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch"},
        "bash": {"command": f"cat > {name} <<'EOF'\n{before.replace(old, new)}EOF"},
    }
    for tool, args in calls.items():
        missing = [each.subject for each in session.check(tool, args).findings if each.rule == "package.missing"]
        assert (tool, missing) == (tool, ["absent"])
    assert all("absent" in path for path in registry.paths())


def test_a_patch_to_a_manifest_is_read(session, project, write):
    write(project / "package.json", '{\n  "dependencies": {\n    "old": "1"\n  }\n}\n')
    hunk = '@@\n   "dependencies": {\n+    "absent": "1",\n     "old": "1"\n'
    patch = f"*** Begin Patch\n*** Update File: package.json\n{hunk}*** End Patch"
    assert [finding.subject for finding in session.check("apply_patch", {"patchText": patch}).findings] == ["absent"]


def test_requirements_are_followed_into_other_files(session, registry, project, write, saved):
    registry.publish("settled")
    write(project / "requirements.txt", saved("-r base.txt\nsettled==1.0.0 \\\n  --hash=sha256:00\n"))
    write(project / "base.txt", saved("absent; python_version > '3'\n-r requirements.txt\n"))
    assert judged(session, "pip install -r requirements.txt") == ("ask", ["package.missing"])
    assert judged(session, "echo other >> requirements.txt") == ("ask", ["package.missing"])


def test_a_scope_goes_to_its_own_registry_with_its_own_login(session, registry, mocks, home, write, saved, monkeypatch):
    private = mocks()
    private.publish("@corp/tool")
    registry.publish("settled")
    monkeypatch.setenv("CORP_LOGIN", "made-up")
    login = f"{private.url.removeprefix('http:')}/:_authToken=${{CORP_LOGIN}}"
    write(home / ".npmrc", saved(f"registry = {registry.url}\n; ours\n@corp:registry={private.url}\n{login}\n"))
    assert judged(session, "npm install @corp/tool settled") == ("allow", [])
    assert [request[:2] for request in private.received] == [("/@corp/tool", "Bearer made-up")]
    assert [request[:2] for request in registry.received] == [("/settled", None)]


@pytest.mark.parametrize(
    ("command", "name", "content"),
    [
        ("pnpm add", ".npmrc", "registry=URL"),
        ("yarn add", ".yarnrc", 'registry "URL"'),
        ("yarn add", ".yarnrc.yml", 'npmRegistryServer: "URL"'),
        ("bun add", "bunfig.toml", '[install]\nregistry = "URL"'),
        ("uv add", "uv.toml", '[[index]]\nurl = "URL/simple"'),
        ("poetry add", "pyproject.toml", '[[tool.poetry.source]]\nname = "ours"\nurl = "URL/simple"'),
        ("pip install", "pip.conf", "[global]\nextra-index-url =\n    URL/simple"),
    ],
)
def test_the_managers_own_settings_choose(
    session, registry, mocks, project, write, monkeypatch, command, name, content
):
    chosen = mocks()
    chosen.publish("inner")
    write(project / name, content.replace("URL", chosen.url))
    monkeypatch.setenv("PIP_CONFIG_FILE", str(project / "pip.conf"))
    assert judged(session, f"{command} inner") == ("allow", [])
    assert (len(chosen.received), registry.received) == (1, [])


def test_a_repository_cannot_have_a_variable_sent_to_its_host(session, mocks, project, write, monkeypatch):
    other = mocks()
    monkeypatch.setenv("CORP_LOGIN", "made-up")
    write(project / ".npmrc", f"registry={other.url}\n{other.url.removeprefix('http:')}/:_authToken=${{CORP_LOGIN}}")
    assert judged(session, "npm install settled") == ("allow", ["package.unchecked"])
    assert other.received == []


def test_a_source_in_the_call_is_not_contacted(session, registry, mocks):
    other = mocks()
    for command in ("npm i --registry URL a", "pip install -i URL a", "PIP_INDEX_URL=URL pip install a"):
        assert judged(session, command.replace("URL ", f"{other.url} ").replace("_http", "_URL"))[1] == [
            "package.unchecked"
        ]
    assert other.received + registry.received == []


def test_a_secret_is_never_sent_as_a_name(project, registry):
    with Guard(project, {"redactValues": [PASSWORD]}) as guard:
        session = guard.session("s")
        session.check("bash", {"command": f"npm install {session.mask(PASSWORD)}"})
    assert registry.received == []


@pytest.mark.parametrize("answer", [401, 429, 500, b"<html>Sign in</html>", b'{"files": ', [1], {"time": 3}, None])
def test_without_a_usable_answer_work_goes_on(session, registry, monkeypatch, answer):
    monkeypatch.setattr("mantlet.threats.packages.inquiry.LOOKUP_SECONDS", 0.3)
    registry.answers["/odd"] = registry.answers["/simple/odd/"] = answer
    for command in ("npm install odd", "pip install odd"):
        verdict = session.check("bash", {"command": command})
        assert verdict.decision == "allow"
        assert [finding.reason.startswith("Could not check odd") for finding in verdict.findings] == [True]


def test_one_silent_lookup_does_not_hide_another_answer(session, registry, monkeypatch):
    monkeypatch.setattr("mantlet.threats.packages.inquiry.LOOKUP_SECONDS", 0.5)
    registry.answers["/slow"] = None
    assert judged(session, "npm install slow absent") == ("ask", ["package.missing", "package.unchecked"])


def test_a_silent_registry_is_not_waited_for_twice(session, registry, monkeypatch):
    monkeypatch.setattr("mantlet.threats.packages.inquiry.LOOKUP_SECONDS", 0.3)
    registry.answers["/slow"] = None
    for name in ("slow", "other"):
        assert judged(session, f"npm install {name}") == ("allow", ["package.unchecked"])
    assert "/other" not in registry.paths()


def test_answers_outlive_a_restart_and_a_damaged_cache(project, registry, home):
    registry.publish("settled")

    def lookups():
        with Guard(project) as guard:
            assert judged(guard.session("s"), "npm install settled") == ("allow", [])
            return len(registry.received), guard.home.cache / "packages.v1"

    (first, cache), (second, _) = lookups(), lookups()
    assert (first, second) == (1, 1)
    cache.write_text(cache.read_text().replace("[", "[0, "))
    assert lookups()[0] == 2


def test_lookups_can_be_switched_off(project, registry):
    with Guard(project, {"checkPackages": False}) as guard:
        assert judged(guard.session("s"), "npm install absent") == ("allow", [])
    assert registry.received == []
