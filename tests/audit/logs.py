"""Logs for tests, in this process and in others."""

import subprocess
import sys
from pathlib import Path

from mantlet.audit import AuditLog

REPOSITORY = Path(__file__).parents[2]


def open_log(folder, retention_days=0):
    return AuditLog(Path(folder) / "audit", Path(folder) / "state", b"key", retention_days)


def fill(log, count, **fields):
    for number in range(count):
        log.append("error", {"message": f"number {number}", **fields})


def start_writer(folder, code):
    preamble = f"from tests.audit.logs import fill, open_log\nlog = open_log({str(folder)!r})\n"
    return subprocess.Popen([sys.executable, "-c", preamble + code], cwd=REPOSITORY, stdout=subprocess.PIPE)
