import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from mantlet import Guard
from mantlet.samples import expand
from tests.made_up import EMAIL, GITHUB_TOKEN
from tests.running import mantlet

WORKER = """
import json, sys
from mantlet import Guard
with Guard() as guard:
    print(json.dumps([guard.session("s").mask(text) for text in json.loads(sys.argv[1])]))
"""


def secrets(count, group=""):
    return [expand(f"DB_PASSWORD=Zq7<%alnum:20%> {group}{number}") for number in range(count)]


def test_processes_share_one_fresh_home(project):
    shared = secrets(20)
    texts = [shared + secrets(20, group) for group in "abcd"]
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, json.dumps(own)], stdout=-1) for own in texts]
    results = [json.loads(worker.communicate()[0]) for worker in workers]
    assert all(result[:20] == results[0][:20] != shared for result in results)
    with Guard(project) as guard:
        assert [[guard.session("s").restore(text) for text in result] for result in results] == texts


def test_threads_share_one_session(session):
    def round_trip(text):
        masked = session.mask(text)
        return masked != text and session.check("bash", {"command": f"env {masked}"}).args["command"] == f"env {text}"

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(round_trip, secrets(200)))


def test_a_value_that_another_process_learned_is_masked_here(session):
    assert session.mask("k9Tq2vLm8xZz") == "k9Tq2vLm8xZz"
    mantlet("mask", stdin=b"DB_PASSWORD=k9Tq2vLm8xZz")
    assert session.mask("k9Tq2vLm8xZz").startswith("PII_")


def test_many_values_survive_restarts(project):
    texts = secrets(300)
    values = "\n".join(text.split()[0].partition("=")[2] for text in texts)
    with Guard(project) as guard:
        guard.session("s").mask("\n".join(texts))
        masked = guard.session("s").mask(values)
    assert masked.count("PII_") == 300
    for _ in ("from the records", "from their snapshot"):
        with Guard(project) as guard:
            assert guard.session("s").mask(values) == masked


def test_forgetting_a_value_and_a_project(session):
    token, email = session.mask(GITHUB_TOKEN), session.mask(EMAIL)
    assert [row["placeholder"] for row in json.loads(mantlet("vault", "list", "--json").stdout)] == [token, email]
    assert mantlet("vault", "forget", token).stdout == b"Forgot 1 value.\n"
    assert session.restore(f"{token} {email}") == f"{token} {EMAIL}"
    assert mantlet("vault", "forget", "--project").returncode == 0
    assert session.restore(email) == email


def test_retention_forgets_only_what_went_unused(project, monkeypatch):
    def after(days, work):
        with monkeypatch.context() as clock:
            later = time.time() + days * 86400
            clock.setattr(time, "time", lambda: later)
            with Guard(project, {"vaultRetentionDays": 30}) as guard:
                return work(guard.session("s"))

    token, email = after(0, lambda session: session.mask(f"{GITHUB_TOKEN} {EMAIL}")).split()
    assert after(20, lambda session: session.restore(email)) == EMAIL
    assert after(40, lambda session: session.restore(f"{token} {email}")) == f"{token} {EMAIL}"
