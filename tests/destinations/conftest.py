import re
import shutil
import subprocess

import pytest

from mantlet import Guard
from mantlet.samples import expand
from tests.made_up import EMAIL, GITHUB_TOKEN, OPENAI_KEY, PASSWORD

VALUES = {
    "GH": GITHUB_TOKEN,
    "AI": OPENAI_KEY,
    "PW": PASSWORD,
    "DB": "k9Tq2vLm8xZz",
    "ACME": expand("<%alnum:32%>"),
    "STRIPE": expand("sk_live_<%alnum:40%>"),
    "NPM": expand("npm_<%alnum:36%>"),
    "HOOK": expand("https://hooks.slack.com/services/T<%uppernum:10%>/B<%uppernum:10%>/<%alnum:24%>"),
    "CARD": "4539 1488 0343 6467",
    "IBAN": "DE44500105175407324931",
    "EMAIL": EMAIL,
}
ENV_FILE = """\
NODE_ENV=production
PORT=3000
GITHUB_TOKEN={GH}
OPENAI_API_KEY={AI}
STRIPE_SECRET_KEY={STRIPE}
ADMIN_PASSWORD={PW}
DATABASE_URL=postgres://app:{DB}@db.shop.test:5432/app
ACME_URL=https://api.acme.test/v1
ACME_API_KEY={ACME}
SLACK_WEBHOOK_URL={HOOK}
""".format(**VALUES)
TRACKED = {
    ".gitignore": ".env\n.env.local\nbuild/\n",
    ".env.example": "GITHUB_TOKEN=\nPORT=3000\n",
    "README.md": "# Shop\n",
    "src/config.js": "export const port = 3000;\n",
    "scripts/deploy.sh": '#!/bin/sh\ncurl -H "Authorization: $1" https://deploy.shop.test\n',
}


class Agent:
    """Makes calls in which `<NAME>` stands for the placeholder of that value."""

    def __init__(self, guard, session_id="test"):
        self.guard = guard
        self.project = guard.project
        self.session = guard.session(session_id)

    def fill(self, text):
        return re.sub(rf"<({'|'.join(VALUES)})>", lambda name: self.session.mask(VALUES[name[1]]), text)

    def call(self, tool, **args):
        return self.session.check(tool, {key: self.fill(value) for key, value in args.items()})

    def bash(self, command):
        return self.call("bash", command=command)

    def write(self, path, content):
        """Does what the host would do with the verdict."""
        verdict = self.call("write", filePath=path, content=content)
        assert verdict.decision == "allow", verdict.message
        (self.project / path).parent.mkdir(exist_ok=True)
        (self.project / path).write_text(verdict.args["content"])

    def git(self, *words):
        git(self.project, *words)

    def misjudged(self, commands, rule):
        """The commands, one a line with ⏎ for a line break, that `rule` does not stop. Without one, all must pass."""
        wrong = []
        for command in commands.strip().split("\n"):
            args = {"command": self.fill(command.strip().replace("⏎", "\n"))}
            verdict = self.session.check("bash", args, dry_run=True)
            rules = [finding.rule for finding in verdict.findings if finding.decision != "allow"]
            if not (any(name.startswith(rule) for name in rules) if rule else verdict.decision == "allow"):
                wrong.append(f"{command.strip()}  =>  {verdict.summary or verdict.decision}")
        return "\n".join(wrong)


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name, text in (TRACKED | {".env": ENV_FILE}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "--template=")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    git(folder, "remote", "add", "origin", "https://github.com/shop/shop.git")
    return folder


@pytest.fixture
def agent(repository, project, monkeypatch):
    """In a repository with a remote on GitHub, and with secrets in `.env` and in the environment."""
    monkeypatch.setenv("NPM_TOKEN", VALUES["NPM"])
    shutil.copytree(repository, project, dirs_exist_ok=True)
    with Guard(project) as guard:
        yield Agent(guard)
