"""Mantlet works outside the checkout. Its dependencies are borrowed from this environment, as tests have no network."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.conftest import REPOSITORY
from tests.made_up import GITHUB_TOKEN


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    shutil.copytree(REPOSITORY / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, folder)
    return folder


def as_wheel(clone):
    run(sys.executable, "-m", "build", "--no-isolation", clone)
    return next((clone / "dist").glob("*.whl"))


def as_git_url(clone):
    run("git", "init", "-q", clone)
    run("git", "-C", clone, "add", ".")
    run("git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-qm", "Test")
    return f"git+{clone.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_installed_copy(clone, project, tmp_path, package, monkeypatch):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python, mantlet = environment / "bin" / "python", environment / "bin" / "mantlet"
    libraries = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    (libraries / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(python, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation", "-I", package(clone))
    shutil.rmtree(clone)
    monkeypatch.setenv("PATH", os.defpath)

    assert run(python, "-c", "import mantlet; print(mantlet.__file__)").startswith(str(environment))
    assert run(mantlet, "mask", input=GITHUB_TOKEN).startswith("PII_GITHUB_TOKEN_")
    assert subprocess.run([mantlet, "check", "rm -rf ~"], capture_output=True).returncode == 1
    run(mantlet, "install")
    assert str(environment) in (project / ".opencode" / "plugins" / "mantlet.js").read_text()
    assert "OpenCode" in run(mantlet, "doctor")
