"""The manual's examples run, and its links lead somewhere."""

import re
import subprocess
import sys

import pytest

from mantlet import Guard
from mantlet.settings.fields import FIELDS
from tests.conftest import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text()))
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(project, code):
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("text", blocks("jsonc"))
def test_settings_examples_load(project, home, text):
    (home / "mantlet").mkdir()
    (home / "mantlet" / "mantlet.jsonc").write_text(text)
    with Guard(project) as guard:
        assert guard.settings.rule_files or guard.policy.errors == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_page_and_setting_is_listed():
    readme, settings = PAGES[0].read_text(), (REPOSITORY / "docs" / "settings.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [key for key in FIELDS if f"| `{key}` |" not in settings] == []
