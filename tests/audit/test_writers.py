import random
import stat
import time
from collections import Counter

import pytest

from mantlet.audit import AuditLog
from mantlet.audit.reading import Selection, entries
from mantlet.audit.verify import verify
from tests.audit.logs import fill, start_writer


def test_four_processes_write_100_000_entries(log, tmp_path):
    writers = [start_writer(tmp_path, f"fill(log, 25_000, session='{name}')") for name in "abcd"]
    assert [writer.wait(120) for writer in writers] == [0] * 4
    result = verify(log)
    assert (result.entries, result.problems) == (100_000, [])
    assert result.files > 1
    assert Counter(entry["session"] for entry in entries(log, Selection())) == dict.fromkeys("abcd", 25_000)


def test_writers_killed_at_random_moments(log, tmp_path):
    chance = random.Random(7)
    for _ in range(6):
        writer = start_writer(tmp_path, "fill(log, 1)\nprint(flush=True)\nfill(log, 10**9, padding='x' * 20_000)")
        writer.stdout.readline()
        time.sleep(chance.random() / 50)
        writer.kill()
        writer.wait()
        assert verify(log).problems == []
    fill(log, 1)
    assert verify(log).problems == []


@pytest.mark.parametrize("written", [1, 20, 90, None])
def test_a_writer_killed_in_mid_write(log, tmp_path, written):
    fill(log, 3)
    dying = f"""
import os, mantlet.audit.log
def write_and_die(file, data):
    os.write(file, data[:{written}])
    os.kill(os.getpid(), 9)
mantlet.audit.log.write_all = write_and_die
fill(log, 1)
"""
    assert start_writer(tmp_path, dying).wait(60) == -9
    whole = 3 if written else 4
    result = verify(log)
    assert (result.entries, result.problems, result.unfinished) == (whole, [], bool(written))
    fill(log, 1)
    result = verify(log)
    assert (result.entries, result.problems, result.unfinished) == (whole + 1, [], False)


def test_a_full_disk(log, tmp_path):
    filling = """
import resource, signal
from mantlet.errors import StateError
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, resource.RLIM_INFINITY))
for _ in range(2):
    try:
        fill(log, 1000)
    except StateError as error:
        print(error)
"""
    said = start_writer(tmp_path, filling).communicate(timeout=60)[0].decode()
    assert said.count("Cannot write the audit record") == 2
    before = verify(log)
    assert before.entries > 10
    assert before.problems == []
    fill(log, 1)
    assert verify(log)[:3] == (before.entries + 1, 1, [])


def test_only_the_owner_can_read_it(log):
    fill(log, 1)
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (log.layout.folder, log.layout.live(), log.layout.head)]
    assert modes == [0o700, 0o600, 0o600]


def test_another_programs_log_is_left_alone(tmp_path):
    theirs = tmp_path / "audit.json"
    theirs.write_text('[{"action": "session.start"}]')
    log = AuditLog(theirs, tmp_path / "state", b"key", 0)
    fill(log, 2)
    assert theirs.read_text() == '[{"action": "session.start"}]'
    assert verify(log)[:3] == (2, 1, [])
