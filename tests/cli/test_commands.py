import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from mantlet.cli.main import main
from tests.made_up import GITHUB_TOKEN, PASSWORD
from tests.running import at_terminal, mantlet

TEXT = f"grüß\r\ntoken: {GITHUB_TOKEN}\r\nno final newline"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_mask_and_restore_keep_every_other_byte(project, encoding):
    (project / "input").write_bytes(TEXT.encode(encoding))
    masked = mantlet("mask", "input").stdout
    assert masked.decode(encoding).startswith("grüß\r\ntoken: PII_GITHUB_TOKEN_")
    assert mantlet("restore", stdin=masked).stdout == TEXT.encode(encoding)


def test_a_big_endian_mark_is_kept(project):
    data = "\ufeffplain text".encode("utf-16-be")
    assert mantlet("mask", stdin=data).stdout == data


def test_a_subfolder_belongs_to_its_repository(project):
    (project / ".git").mkdir()
    (project / "src").mkdir()
    masked = mantlet("mask", stdin=GITHUB_TOKEN.encode(), cwd=project / "src").stdout
    assert mantlet("restore", stdin=masked).stdout.decode() == GITHUB_TOKEN != masked.decode()


def test_print_config_gives_origins_and_no_values(project, monkeypatch):
    (project / "mantlet.jsonc").write_text(json.dumps({"redactValues": [PASSWORD]}))
    (project / "opencode.json").write_text(json.dumps({"plugin": [["opencode-mantlet", {"locale": "de-DE"}]]}))
    monkeypatch.setenv("MANTLET_DEBUG", "1")
    shown = json.loads(mantlet("print-config", "--json").stdout)
    assert shown["redactValues"] == {"value": ["(hidden)"], "from": str(project / "mantlet.jsonc")}
    assert shown["debug"] == {"value": True, "from": "environment"}
    assert shown["locale"]["value"] == "de-DE"
    assert shown["strict"] == {"value": True, "from": "default"}
    assert PASSWORD.encode() not in mantlet("print-config").stdout


def test_a_command_that_cannot_do_its_job_exits_2(project):
    assert mantlet("mask", "missing-file").returncode == 2
    (project / "mantlet.jsonc").write_text("{oops")
    result = mantlet("mask", stdin=GITHUB_TOKEN.encode())
    assert (result.returncode, result.stdout) == (2, b"")
    assert b"mantlet.jsonc, line 1" in result.stderr


def test_colour_only_at_a_terminal_that_wants_it(project, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in at_terminal("print-config")[1]
    assert b"\x1b[" not in mantlet("print-config").stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in at_terminal("print-config")[1]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_is_listed_and_has_help(name):
    assert f"  {name} " in CliRunner().invoke(main, ["--help"]).output
    result = CliRunner().invoke(main, [name, "--help"])
    assert (result.exit_code, len(result.output.split("\n\n")) > 2) == (0, True)


def test_completion_in_real_bash(project):
    script = 'eval "$(mantlet completion bash)"; COMP_WORDS=(mantlet pri); COMP_CWORD=1; _mantlet_completion mantlet'
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    result = subprocess.run(
        ["bash", "-c", script + '; echo "${COMPREPLY[@]}"'], env=os.environ | {"PATH": path}, stdout=-1
    )
    assert result.stdout == b"print-config\n"
