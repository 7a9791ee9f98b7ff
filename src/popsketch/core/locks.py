"""One run at a time in a folder. The system drops a lock when its holder dies, however it dies."""

import fcntl
import logging
import os
import platform
import shutil
import threading
from pathlib import Path

from popsketch.core.errors import PopsketchError
from popsketch.core.events import EVENTS
from popsketch.core.records import STATE

log = logging.getLogger(__name__)

# Some shared file systems keep each host's locks apart. So the holder also writes its host's name,
# and renews the file's date while it lives.
_RENEWED_SECONDS, _STALE_SECONDS = 10, 60


class RunLock:
    """Held by the process that starts a run, until it ends or calls `release`."""

    def __init__(self, out: Path) -> None:
        (out / STATE).mkdir(parents=True, exist_ok=True)
        self._run = _open(out, "run")
        holder = _live_holder(out, self._run)
        if not _try_lock(self._run, fcntl.LOCK_EX) or holder not in (None, platform.node()):
            os.close(self._run)
            where = f", on {holder}" if holder else ""
            raise PopsketchError(
                f"{out}: another popsketch run is using this folder{where}. "
                "Wait for it to end, or choose another folder."
            )
        os.ftruncate(self._run, 0)
        os.pwrite(self._run, platform.node().encode(), 0)
        os.fsync(self._run)
        self._released = threading.Event()
        threading.Thread(target=self._renew, daemon=True).start()
        jobs = _open(out, "jobs")
        if not _try_lock(jobs, fcntl.LOCK_EX):
            log.info("Waiting for the jobs of an interrupted run to end.")
            fcntl.flock(jobs, fcntl.LOCK_EX)
        os.close(jobs)
        shutil.rmtree(out / EVENTS, ignore_errors=True)
        self._alive = _open(out, "alive")
        fcntl.flock(self._alive, fcntl.LOCK_EX)

    def stop_jobs(self) -> None:
        fcntl.flock(self._alive, fcntl.LOCK_UN)

    def release(self) -> None:
        self._released.set()
        os.ftruncate(self._run, 0)
        self.leave_to_parent()

    def leave_to_parent(self) -> None:
        """In a forked process, which would else keep the lock after its holder's death."""
        os.close(self._alive)
        os.close(self._run)

    def _renew(self) -> None:
        while not self._released.wait(_RENEWED_SECONDS):
            os.utime(self._run)


def make_later_runs_wait(out: Path) -> None:
    """Until this process has ended."""
    fcntl.flock(_open(out, "jobs"), fcntl.LOCK_SH)


def end_with_run(out: Path) -> None:
    """End this process when the folder's lock is dropped, if anyone holds it now."""
    alive = _open(out, "alive")
    if _try_lock(alive, fcntl.LOCK_SH):
        os.close(alive)
        return

    def watch() -> None:
        fcntl.flock(alive, fcntl.LOCK_SH)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _live_holder(out: Path, run: int) -> str | None:
    # The file system's own clock, since the hosts' may differ.
    clock = out / STATE / "jobs.lock"
    clock.touch()
    is_live = clock.stat().st_mtime - os.fstat(run).st_mtime < _STALE_SECONDS
    return (is_live and os.pread(run, 256, 0).decode(errors="replace")) or None


def _open(out: Path, name: str) -> int:
    return os.open(out / STATE / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o666)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
