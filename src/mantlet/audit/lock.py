"""A lock on an open file, between processes and threads. The system frees it when its holder dies."""

import os
import sys
import time
from errno import EBUSY

WAIT_SECONDS = 10.0

if sys.platform == "win32":
    import msvcrt

    BINARY = os.O_BINARY

    def _take(file: int) -> None:
        msvcrt.locking(file, msvcrt.LK_NBLCK, 1)

    def unlock(file: int) -> None:
        # Windows locks a range that starts at the file's position.
        os.lseek(file, 0, os.SEEK_SET)
        msvcrt.locking(file, msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    BINARY = 0

    def _take(file: int) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def unlock(file: int) -> None:
        fcntl.flock(file, fcntl.LOCK_UN)


def lock(file: int) -> None:
    """Lock a newly opened file. It polls, because a suspended holder must cause an error and not a hang."""
    waited, pause = 0.0, 0.00005
    while True:
        try:
            return _take(file)
        except BlockingIOError, PermissionError:
            if waited > WAIT_SECONDS:
                raise OSError(EBUSY, f"another process has kept it locked for {WAIT_SECONDS:.0f} seconds") from None
        time.sleep(pause)
        waited += pause
        pause = min(pause * 2, 0.002)
