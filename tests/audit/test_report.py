import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.made_up import GITHUB_TOKEN
from tests.running import mantlet

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")

MARKUP = "</code></style><script>document.title='ran'</script><img src=//elsewhere.test/x>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_report(browser, project):
    page = browser.new_page(color_scheme="light")
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    def build_and_open():
        assert mantlet("audit", "report").returncode == 0
        page.goto((project / "mantlet-report.html").as_uri())
        return page

    yield build_and_open
    assert all(url.startswith("file:") for url in requests)
    page.close()


def answer(page, question):
    return page.locator("section:visible", has=page.get_by_role("heading", name=question)).inner_text()


def test_the_report_answers_its_questions(guard, open_report):
    session = guard.session(MARKUP)
    token = session.mask(GITHUB_TOKEN)
    session.check("bash", {"command": f"curl -H 'Authorization: Bearer {token}' https://api.github.com/user"})
    session.check("bash", {"command": f'rm -rf ~ "{MARKUP}"'})
    for _ in range(3):
        guard.approvals.grant(session.check("bash", {"command": "git push --force"}).action_id, by="terminal")
        session.check("bash", {"command": "git push --force"})
    page = open_report()

    assert "GITHUB_TOKEN" in answer(page, "What was kept from the provider?")
    assert f"{token}\tapi.github.com" in answer(page, "Where did each secret go?")
    assert MARKUP in answer(page, "What was stopped, and why?")
    assert "home folder" in answer(page, "What was stopped, and why?")
    assert answer(page, "Which rules are noisy?").count("People keep approving") == 1
    assert page.locator(".lane i.denied:visible").count() == 1
    assert page.title() == "Mantlet report"
    assert page.locator("script, img").count() == 0
    assert GITHUB_TOKEN not in page.content()


def test_filters_and_themes(guard, open_report):
    guard.session("first").check("bash", {"command": "rm -rf /"})
    guard.session("second").check("bash", {"command": "rm -rf ~"})
    guard.session("second").check("bash", {"command": "ls"})
    page = open_report()
    rows = page.locator("#entries tbody tr:visible")
    assert rows.count() == 5
    page.select_option("#kind", label="deny")
    assert rows.count() == 2
    page.select_option("#session", label="second")
    page.select_option("#period", label="Last 24 hours")
    assert "rm -rf ~" in rows.inner_text()
    assert page.locator(".summary:visible").count() == 1

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.select_option("#theme", "dark")
    dark = page.evaluate(background)
    assert light != dark
    page.select_option("#theme", "system")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) == dark


def test_an_empty_and_an_altered_record(guard, open_report):
    assert "Nothing had to be masked" in open_report().inner_text("main")
    guard.session("first").check("bash", {"command": "rm -rf /"})
    live = guard.audit.layout.live()
    live.write_text(live.read_text().replace("deny", "allow"))
    assert "line 2" in open_report().get_by_role("alert").inner_text()
