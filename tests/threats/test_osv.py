import json
import zipfile

import pytest

from mantlet import Guard


def report(name, ecosystem="npm", id="MAL-0000-1", **affected):
    return {"id": id, "affected": [{"package": {"ecosystem": ecosystem, "name": name}, **affected}]}


def between(**events):
    return [{"type": "SEMVER", "events": [{kind: version} for kind, version in events.items()]}]


@pytest.fixture
def check(project, registry):
    def check(osv, command):
        with Guard(project, {"osv": str(osv)}) as guard:
            verdict = guard.session("s").check("bash", {"command": command})
        return verdict.decision, [finding.rule for finding in verdict.findings]

    registry.publish("taken", "1.0.0", "1.1.0", "2.0.0")
    return check


def test_the_api_is_asked_about_the_version_that_would_be_installed(check, mocks):
    osv = mocks()
    osv.answers["/v1/query"] = lambda request: (
        {"vulns": [report("taken")]} if request.body["version"] == "1.1.0" else {}
    )
    assert check(osv.url, "npm install taken@^1.0.0") == ("deny", ["package.malicious"])
    assert check(osv.url, "pip install 'taken<2'") == ("deny", ["package.malicious"])
    assert check(osv.url, "npm install taken taken@1.0.0") == ("allow", [])
    assert osv.received[1].body == {"package": {"ecosystem": "PyPI", "name": "taken"}, "version": "1.1.0"}


def test_pages_are_followed_and_plain_flaws_pass(check, mocks):
    osv = mocks()
    pages = {
        None: {"vulns": [report("taken", id="GHSA-0")], "next_page_token": "b"},
        "b": {"next_page_token": "c"},
        "c": {"vulns": [report("taken")]},
    }
    osv.answers["/v1/query"] = lambda request: pages[request.body.get("page_token")]
    assert check(osv.url, "npm install taken@1.0.0")[0] == "deny"
    pages["c"] = {"vulns": [report("taken") | {"withdrawn": "2026-01-01T00:00:00Z"}]}
    assert check(osv.url, "npm install taken@2.0.0") == ("allow", [])


@pytest.mark.parametrize("answer", [500, b"<html>", [], None, {"next_page_token": "for ever"}])
def test_a_failing_api_blocks_nothing(check, mocks, monkeypatch, answer):
    monkeypatch.setattr("mantlet.threats.packages.inquiry.LOOKUP_SECONDS", 0.3)
    osv = mocks()
    osv.answers["/v1/query"] = answer
    assert check(osv.url, "npm install taken") == ("allow", ["package.unchecked"])


def test_a_silent_api_does_not_hide_a_missing_name(check, mocks, monkeypatch):
    monkeypatch.setattr("mantlet.threats.packages.inquiry.LOOKUP_SECONDS", 0.5)
    osv = mocks()
    osv.answers["/v1/query"] = None
    assert check(osv.url, "npm install absent@1.0.0") == ("ask", ["package.missing", "package.unchecked"])


def test_an_export_is_matched_by_version(check, tmp_path):
    records = [
        report("taken", ranges=between(introduced="1.1.0", fixed="2.0.0")),
        report("Taken", "PyPI", versions=["1.0"]),
        report("removed", ranges=between(introduced="0")),
    ]
    with zipfile.ZipFile(export := tmp_path / "all.zip", "w") as archive:
        for number, record in enumerate(records):
            archive.writestr(f"{number}.json", json.dumps(record))
    expected = {
        "npm install taken@1.1.0": "deny",
        "npm install taken@1.0.0 taken": "allow",
        "pip install taken==1.0.0": "deny",
        "pip install taken": "allow",
        "npx removed": "deny",
    }
    assert {command: check(export, command)[0] for command in expected} == expected


def test_a_missing_or_broken_export_says_so(check, tmp_path, write):
    for export in (tmp_path / "none.zip", write(tmp_path / "cut.zip", b"PK\x03")):
        assert check(export, "npm install taken") == ("allow", ["package.unchecked"])
