"""With no file to name a registry, the package manager itself is asked. That needs no network."""

import os
import shutil

import pytest

from mantlet.threats.packages.defaults import npm_defaults


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_npm_is_asked_and_not_a_program_in_the_repository(project, home, write, monkeypatch):
    for name in [name for name in os.environ if name.lower().startswith("npm_config_")]:
        monkeypatch.delenv(name)
    write(project / "bin/npm", f"#!/bin/sh\ntouch {project}/ran\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{project / 'bin'}{os.pathsep}{os.environ['PATH']}")
    machine = write(
        home / "machine.npmrc", "registry=http://127.0.0.1:9/all/\n@corp:registry=http://127.0.0.1:9/corp/\n"
    )
    monkeypatch.setenv("npm_config_globalconfig", str(machine))
    assert npm_defaults(project) == {
        "registry": "http://127.0.0.1:9/all/",
        "@corp:registry": "http://127.0.0.1:9/corp/",
    }
    assert not (project / "ran").exists()
