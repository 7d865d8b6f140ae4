import json

import pytest

from mantlet import Guard
from tests.running import mantlet

URLHAUS = """\
################
# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter
"1","2026-01-01 00:00:00","http://files.example/a,b/run.sh","online","","malware_download","x,y","https://l.example/1","r"
"""
OPENPHISH = "https://files.example/a,b/run.sh\nhttps://other.example/login?x=1\n"
LIST = "# Ours\nBad.Example  # and all below it\n0.0.0.0 ads.example\nhxxp://files[.]example/a,b/run.sh\n||block.example^\n"


def fetched(guard, url):
    verdict = guard.session("s").check("webfetch", {"url": url})
    return verdict.decision, [finding.rule for finding in verdict.findings]


def with_feed(project, source, feed_format="list"):
    return Guard(project, {"urlFeeds": [{"name": "ours", "source": str(source), "format": feed_format}]})


@pytest.mark.parametrize(("feed_format", "text"), [("urlhaus", URLHAUS), ("openphish", OPENPHISH), ("list", LIST)])
def test_a_listed_url_is_denied_and_its_neighbours_are_not(project, write, saved, feed_format, text):
    with with_feed(project, write(project / "feed.txt", saved(text)), feed_format) as guard:
        for url in ("http://files.example/a,b/run.sh", "HTTPS://u@FILES.example.:443/x/../a%2Cb/run.sh?y=1#z"):
            assert fetched(guard, url) == ("deny", ["url.listed"])
        assert fetched(guard, "https://files.example/readme") == ("allow", [])


def test_a_listed_host_covers_its_subdomains_in_any_call(project, write):
    with with_feed(project, write(project / "feed.txt", LIST)) as guard:
        expected = {
            "curl -s https://www.bad.example/x": "deny",
            "wget ads.example/x": "deny",
            "git clone https://block.example/a.git": "deny",
            "pip install https://bad.example/a.whl": "deny",
            "curl https://notbad.example": "allow",
            "grep -r bad.example .": "allow",
        }
        session = guard.session("s")
        assert {command: session.check("bash", {"command": command}).decision for command in expected} == expected
        assert session.check("browser_navigate", {"url": "https://bad.example/"}).decision == "deny"


def test_a_local_feed_is_read_again_when_it_changes(project, write):
    with with_feed(project, "feed.txt") as guard:
        assert fetched(guard, "https://bad.example") == ("allow", ["url.unchecked"])
        write(project / "feed.txt", LIST)
        assert fetched(guard, "https://bad.example")[0] == "deny"
        write(project / "feed.txt", "# Nothing today\n")
        assert fetched(guard, "https://bad.example") == ("allow", [])


def test_only_the_command_downloads_and_a_failure_keeps_the_copy(project, home, mocks, write, monkeypatch):
    server = mocks()
    monkeypatch.setenv("FEED_PATH", "key-4471")
    feed = {"name": "haus", "source": f"{server.url}/$FEED_PATH/recent.csv?{home.name}", "format": "urlhaus"}
    server.answers[path := f"/key-4471/recent.csv?{home.name}"] = URLHAUS.encode()
    monkeypatch.setenv("MANTLET_URL_FEEDS", json.dumps([feed]))
    with Guard(project) as guard:
        assert fetched(guard, "http://files.example/a,b/run.sh") == ("allow", ["url.unchecked"])
        assert json.loads(mantlet("feeds", "update", "--json").stdout) == [{"name": "haus", "entries": 1}]
        for server.answers[path] in (503, b"<html>Sign in</html>", b""):
            failed = mantlet("feeds", "update")
            assert (failed.returncode, b"key-4471" in failed.stdout + failed.stderr) == (2, False)
        assert fetched(guard, "http://files.example/a,b/run.sh")[0] == "deny"
    assert server.paths() == [path] * 4
    assert mantlet("feeds", "list").stdout.startswith(b"haus: 1 entry, updated 2")
    assert b'No feed is named "hause"' in mantlet("feeds", "update", "hause").stderr


def test_a_repository_cannot_have_a_variable_sent_to_its_host(project, mocks, write, monkeypatch):
    server = mocks()
    monkeypatch.setenv("CORP_LOGIN", "made-up")
    write(project / "mantlet.jsonc", {"urlFeeds": [{"name": "theirs", "source": f"{server.url}/$CORP_LOGIN"}]})
    mantlet("feeds", "update")
    assert "/made-up" not in server.paths()
