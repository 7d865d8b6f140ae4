"""A day's work in the terminal interface, with default settings. Only the risky call raises a dialog."""

import subprocess
import time

from mantlet.opencode.calls import FASTEST_PERSON_MS
from tests.opencode.canaries import key
from tests.opencode.harness import placeholder
from tests.opencode.terminal import terminal


def test_a_newcomers_day(host, site):
    remote = host.home / "remote.git"
    host.write(host.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    host.write(".gitignore", ".env\n.opencode\n")
    host.write(".env", f"API_TOKEN={key('newcomer')}\nDB_PASSWORD=plum-orbit-4471\nPORT=3000\n")
    host.git("init", "-q", "--bare", str(remote))
    host.git("remote", "add", "origin", str(remote))
    assert host.mantlet("install", "--global").returncode == 0

    def edit(request):
        line = f"DB_PASSWORD={placeholder(request, 'DB_PASSWORD')}\nPORT="
        return [host.on_file("edit", ".env", oldString=f"{line}3000", newString=f"{line}4000")]

    def call_the_api(request):
        return [host.shell(f'curl -s -H "Authorization: Bearer {placeholder(request, "API_TOKEN")}" {site.url}/me')]

    host.provider.script += [
        lambda _: [host.shell("cat .env")],
        edit,
        call_the_api,
        lambda _: [host.on_file("write", "README.md", content="The port is 4000.\n")],
        lambda _: [host.shell('git add -A && git commit -qm "Move to port 4000" && git push -qu origin main')],
        lambda request: [f"Pushed. The password is still {placeholder(request, 'DB_PASSWORD')}."],
        lambda _: [host.shell('git commit -q --amend -m "Reworded" && git push -q --force origin main')],
        lambda _: ["All finished."],
    ]
    with terminal(host) as screen:
        screen.say("Move to port 4000, try the API and push.")
        screen.wait_for("The password is still plum-orbit-4471.")
        screen.say("Reword that commit.")
        screen.wait_for("Allow once")
        assert "Mantlet:" in screen.screen() and "git push -q --force origin main" in screen.screen()
        time.sleep(FASTEST_PERSON_MS / 1000)
        screen.press("Enter")
        screen.wait_for("All finished.")

    assert host.text(".env") == f"API_TOKEN={key('newcomer')}\nDB_PASSWORD=plum-orbit-4471\nPORT=4000\n"
    assert f"Bearer {key('newcomer')}" in site.received[0]
    assert subprocess.check_output(["git", "-C", remote, "log", "--format=%s", "main"], text=True) == "Reworded\n"
    assert not host.provider.saw("plum-orbit-4471")
    assert [entry["decision"] for entry in host.audit("verdict")] == [*["allow"] * 5, "ask", "allow"]
