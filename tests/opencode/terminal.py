"""OpenCode's terminal interface, in a tmux of its own."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager

import pytest

from tests.opencode.harness import binary, wait_for


class Terminal:
    def __init__(self, host, socket):
        self._host, self._socket = host, socket

    def tmux(self, *words):
        options = {"env": self._host.env | {"LANG": "C.UTF-8"}, "cwd": self._host.project, "text": True}
        return subprocess.check_output(["tmux", "-S", self._socket, "-f", "/dev/null", *map(str, words)], **options)

    def screen(self):
        """Its words, whatever the lines and borders between them."""
        return " ".join(word for word in self.tmux("capture-pane", "-p").split() if word != "┃")

    def wait_for(self, text):
        try:
            wait_for(lambda: text in self.screen(), repr(text))
        except AssertionError as error:
            error.add_note(self.tmux("capture-pane", "-p"))
            raise

    def say(self, text):
        self.tmux("send-keys", "-l", text)
        self.wait_for(text)
        self.press("Enter")

    def press(self, key):
        self.tmux("send-keys", key)


@contextmanager
def terminal(host):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        screen = Terminal(host, f"{folder}/socket")
        standalone = ["--standalone"] if host.major == 2 else []
        screen.tmux("new-session", "-d", "-x", "110", "-y", "50", "env", binary(host.major), *standalone)
        try:
            screen.wait_for("Build · model fake")
            yield screen
        finally:
            screen.tmux("kill-server")
