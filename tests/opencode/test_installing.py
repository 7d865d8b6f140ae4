import json
import sys

import pytest
from click.testing import CliRunner

from mantlet import __version__
from mantlet.cli.main import main
from mantlet.plugin_source import FOLDER, plugin_text


def run(*words):
    return CliRunner().invoke(main, words)


def test_the_plugin_goes_to_the_projects_root_and_is_bound_to_this_python(project, monkeypatch):
    (project / ".git").mkdir()
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")
    assert run("install").exit_code == 0
    assert f"const PYTHON = {json.dumps(sys.executable)};" in (project / ".opencode/plugins/mantlet.js").read_text()


@pytest.mark.parametrize(
    ("flags", "folder"), [(["--global"], ".config/opencode"), (["--config-dir", "~/custom"], "custom")]
)
def test_other_places(project, home, flags, folder):
    path = home / folder / "plugins" / "mantlet.js"
    run("install", *flags)
    assert path.read_text() == plugin_text(sys.executable)
    run("uninstall", *flags)
    assert not list(path.parent.iterdir())


def test_an_older_plugin_is_replaced_and_another_file_only_by_force(project):
    run("install")
    path = project / ".opencode/plugins/mantlet.js"
    path.write_text(plugin_text(sys.executable).replace("PROTOCOL = 1", "PROTOCOL = 0"))
    assert run("install").exit_code == 0
    assert path.read_text() == plugin_text(sys.executable)

    path.write_text("export default mine;")
    for command in ("install", "uninstall"):
        refused = run(command)
        assert (refused.exit_code, "--force" in refused.output) == (2, True)
    assert path.read_text() == "export default mine;"
    assert run("install", "--force").exit_code == 0
    assert path.read_text() == plugin_text(sys.executable)


def test_uninstall_names_the_copies_that_remain(project, home):
    run("install")
    run("install", "--global")
    (project / "opencode.jsonc").write_text('{"plugin": ["opencode-mantlet@0.1.0"], /* ours */}')
    output = run("uninstall").output
    assert str(home / ".config/opencode/plugins/mantlet.js") in output and "opencode.jsonc" in output


def test_the_npm_package_has_the_engines_version():
    assert json.loads((FOLDER / "package.json").read_text())["version"] == __version__
