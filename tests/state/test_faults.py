import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from mantlet import Guard, MantletError
from mantlet.cache import cached
from mantlet.home import Home
from tests.made_up import GITHUB_TOKEN
from tests.running import COMMAND, mantlet


@pytest.fixture
def placeholder(project):
    with Guard(project) as guard:
        return guard.session("s").mask(GITHUB_TOKEN)


def restored(project, placeholder):
    with Guard(project) as guard:
        return guard.session("s").restore(placeholder)


def in_own_mounts(script):
    prefix = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs mount namespaces")
    return subprocess.run([*prefix, "sh", "-c", script], capture_output=True, text=True, timeout=120)


def test_state_is_for_the_owner_alone(guard, session):
    session.mask(GITHUB_TOKEN)
    paths = [guard.home.state, *guard.home.state.rglob("*")]
    assert {path.name for path in paths} >= {"key", "vault.sqlite", "audit"}
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("name", ["key", "vault"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:40], lambda data: data[:20] + bytes(len(data) - 20), lambda data: data[::-1]],
    ids=["emptied", "cut", "zeroed", "garbled"],
)
def test_a_damaged_file_is_named_and_never_replaced(project, placeholder, name, damage):
    path = getattr(Home.locate(), name)
    intact = path.read_bytes()
    path.write_bytes(damage(intact))
    with pytest.raises(MantletError, match="damaged") as caught:
        restored(project, placeholder)
    assert str(path) in str(caught.value)
    assert path.read_bytes() == damage(intact)
    path.write_bytes(intact)
    assert restored(project, placeholder) == GITHUB_TOKEN


def test_an_altered_record_is_noticed(project, placeholder):
    with closing(sqlite3.connect(Home.locate().vault)) as database, database:
        database.execute("UPDATE records SET body = zeroblob(80) WHERE topic = 'value'")
    with pytest.raises(MantletError, match="damaged"):
        restored(project, placeholder)


def test_a_missing_or_foreign_key_is_not_papered_over(project, placeholder, monkeypatch, tmp_path):
    key = Home.locate().key
    key.unlink()
    with pytest.raises(MantletError, match="missing"):
        Guard(project)
    assert not key.exists()
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("MANTLET_HOME", str(tmp_path / "other"))
        Guard(project).close()
    shutil.copy(tmp_path / "other" / "key", key)
    with pytest.raises(MantletError, match="another key"):
        Guard(project)


def test_a_vault_from_a_later_release_is_left_alone(project, placeholder):
    with closing(sqlite3.connect(Home.locate().vault)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(MantletError, match="newer"):
        Guard(project)


def test_a_damaged_cache_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("MANTLET_CACHE_DIR", str(tmp_path))
    assert cached("rules", [], lambda: "first") == "first"
    assert cached("rules", [], lambda: "second") == "first"
    (path,) = tmp_path.glob("*.bin")
    path.write_bytes(path.read_bytes().replace(b"first", b"flrst"))
    assert cached("rules", [], lambda: "third") == "third"


def test_a_missing_home_is_made(project, monkeypatch, tmp_path):
    monkeypatch.delenv("MANTLET_HOME")
    monkeypatch.setenv("HOME", str(tmp_path / "not" / "yet"))
    assert mantlet("mask", stdin=GITHUB_TOKEN.encode()).stdout.startswith(b"PII_")


@pytest.mark.parametrize("used_before", [False, True])
def test_a_read_only_home_sends_nothing_and_says_why(project, home, used_before):
    mask = f"echo {GITHUB_TOKEN} | {shlex.join(COMMAND)} mask"
    before = f"echo hello | {shlex.join(COMMAND)} mask >/dev/null" if used_before else "true"
    result = in_own_mounts(f"mount -t tmpfs none {home} && {before} && mount -o remount,ro {home} && {mask}")
    assert (result.returncode, result.stdout) == (2, "")
    assert str(home) in result.stderr
    assert "Traceback" not in result.stderr


FULL_DISK = """
import contextlib, pathlib
from mantlet import Guard, MantletError
from mantlet.samples import expand

def token(number):
    return expand(f"ghp_<%alnum:36%> {number}")

filler = pathlib.Path.home() / "filler"
with Guard() as guard:
    session = guard.session("s")
    masked = {token(0): session.mask(token(0))}
    with contextlib.suppress(OSError):
        filler.write_bytes(bytes(8 << 20))
    try:
        for number in range(1, 1000):
            masked[token(number)] = session.mask(token(number))
    except MantletError as error:
        print(error)
    verdicts = [session.check("bash", {"command": "ls"}) for _ in range(100)]
    print(verdicts[-1].decision, verdicts[-1].message)
    filler.unlink()
    masked[token(-1)] = session.mask(token(-1))
    assert session.check("bash", {"command": "ls"}).decision == "allow"
with Guard() as guard:
    assert all(guard.session("s").restore(text) == value != text for value, text in masked.items())
"""


def test_a_full_disk_stops_work_and_loses_nothing(project, home):
    work = shlex.join([sys.executable, "-c", FULL_DISK])
    result = in_own_mounts(f"mount -t tmpfs -o size=2m none {home} && {work} && {shlex.join(COMMAND)} audit verify")
    assert result.returncode == 0, result.stderr
    masking, checking = result.stdout.split("\n", 1)
    assert "space" in masking
    assert checking.startswith("deny")
    assert "ghp_" not in result.stdout
