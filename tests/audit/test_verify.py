import json
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mantlet.audit.reading import Selection, entries, latest
from mantlet.audit.verify import verify
from tests.audit.logs import fill, open_log

DAY = 86400


def problems(log):
    return [(problem.kind, problem.line) for problem in verify(log).problems]


def rewrite(log, change):
    live = log.layout.live()
    live.write_bytes(b"".join(change(live.read_bytes().splitlines(keepends=True))))


@pytest.fixture
def pass_days(monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda days: now.__setitem__(0, now[0] + days * DAY)


def test_an_empty_and_an_untouched_record_verify(log):
    assert verify(log)[:3] == (0, 0, [])
    fill(log, 10)
    assert verify(log)[:3] == (10, 1, [])
    assert log.health()["ok"]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda lines: [*lines[:3], lines[3].replace(b"number", b"Number"), *lines[4:]], [("edited", 4)]),
        (lambda lines: [*lines[:9], lines[9].replace(b"number", b"Number")], [("edited", 10)]),
        (lambda lines: [*lines[:3], b"{}\n", *lines[3:]], [("edited", 4)]),
        (lambda lines: [*lines, b'{"event":"approval"}\n'], [("edited", 11)]),
        (lambda lines: lines[:3] + lines[5:], [("missing", 4)]),
        (lambda lines: lines[2:], [("missing", 1)]),
        (lambda lines: [*lines[:3], lines[4], lines[3], *lines[5:]], [("reordered", 5)]),
        (lambda lines: [*lines[:3], *lines[6:], *lines[3:6]], [("reordered", 8)]),
        (lambda lines: [*lines[:5], lines[4], *lines[5:]], [("reordered", 6)]),
        (lambda lines: lines[:7], [("cut", 0)]),
        (lambda lines: [*lines[:9], lines[9][:40]], [("cut", 0)]),
        (lambda lines: [], [("cut", 0)]),
    ],
)
def test_each_alteration_is_located(log, change, expected):
    fill(log, 10)
    rewrite(log, change)
    assert problems(log) == expected
    fill(log, 2)
    assert problems(log), "writing on must not cover it up"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_changed_byte_is_noticed(log, data):
    if not log.health()["entries"]:
        fill(log, 5)
    live = log.layout.live()
    whole = live.read_bytes()
    place = data.draw(st.integers(0, len(whole) - 1))
    live.write_bytes(whole[:place] + bytes([whole[place] ^ data.draw(st.integers(1, 255))]) + whole[place + 1 :])
    noticed = problems(log)
    live.write_bytes(whole)
    assert noticed


def test_a_cut_tail_cannot_be_hidden_by_deleting_the_head(log):
    fill(log, 10)
    rewrite(log, lambda lines: lines[:7])
    log.layout.head.unlink()
    assert problems(log) == [("head", 0)]
    fill(log, 1)
    assert problems(log) == [("alert", 8)]
    assert not log.health()["ok"]


@pytest.mark.parametrize(("deleted", "kind"), [(0, "missing"), (1, "missing"), (3, "cut")])
def test_a_deleted_file_is_noticed(log, pass_days, deleted, kind):
    for _ in range(4):
        pass_days(1)
        fill(log, 5)
    assert verify(log)[:3] == (20, 4, [])
    [*log.layout.parts(), log.layout.live()][deleted].unlink()
    [problem] = verify(log).problems
    assert problem.kind == kind
    assert f"entries {deleted * 5 + 1} to {deleted * 5 + 5}" in problem.message


def test_retention_keeps_the_record_verifiable(tmp_path, pass_days):
    log = open_log(tmp_path, retention_days=3)
    for _ in range(12):
        pass_days(1)
        fill(log, 2)
        assert problems(log) == []
    assert len(log.layout.parts()) == 3
    log.layout.parts()[0].unlink()
    assert problems(log) == [("missing", 1)]


def test_a_forged_line_is_never_shown_as_an_entry(log):
    fill(log, 2)
    forged = json.dumps({"v": 1, "seq": 3, "time": "2027", "event": "approval"}).encode() + b"\n"
    rewrite(log, lambda lines: [lines[0], forged, lines[1]])
    assert [entry["event"] for entry in entries(log, Selection())] == ["error", "unreadable", "error"]


def test_reading_backwards_gives_the_same_entries(log, monkeypatch):
    monkeypatch.setattr("mantlet.audit.log.PART_BYTES", 700_000)
    for size in range(0, 30_000, 300):
        log.append("error", {"message": "x" * size})
    assert log.layout.parts()
    assert latest(log, Selection(), None) == list(entries(log, Selection()))
    assert [entry["seq"] for entry in latest(log, Selection(), 2)] == [99, 100]
