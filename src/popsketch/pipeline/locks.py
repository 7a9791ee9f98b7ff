"""One run at a time in a folder. The system drops a lock when its holder dies, however it dies."""

import fcntl
import logging
import os
import platform
import sys
import threading
from pathlib import Path

from popsketch.core.errors import PopsketchError
from popsketch.pipeline.plan import STATE, Plan, read_plan

log = logging.getLogger(__name__)


class RunLock:
    """Held by the process that runs Snakemake, until it ends or calls `release`."""

    def __init__(self, state: Path) -> None:
        state.mkdir(parents=True, exist_ok=True)
        self._run = _open(state / "run.lock")
        if not _try_lock(self._run):
            os.close(self._run)
            raise PopsketchError(
                f"{state.parent}: another popsketch run is using this folder. "
                "Wait for it to end, or choose another folder."
            )
        jobs = _open(state / "jobs.lock")
        if not _try_lock(jobs):
            log.info("Waiting for the jobs of an interrupted run to end.")
            fcntl.flock(jobs, fcntl.LOCK_EX)
        os.close(jobs)
        self._alive = _open(state / "alive.lock")
        fcntl.flock(self._alive, fcntl.LOCK_EX)

    def stop_jobs(self) -> None:
        fcntl.flock(self._alive, fcntl.LOCK_UN)

    def release(self) -> None:
        os.close(self._alive)
        os.close(self._run)


def join_run(out: Path, token: str) -> Plan:
    """Make any later run wait for this process, and end this process if its own run goes."""
    fcntl.flock(_open(out / STATE / "jobs.lock"), fcntl.LOCK_SH)
    plan = read_plan(out)
    if plan.token != token:
        sys.exit("The run that started this job has ended.")

    def watch() -> None:
        fcntl.flock(_open(plan.state / "alive.lock"), fcntl.LOCK_SH)
        os._exit(1)

    # Some shared file systems keep locks apart for each host.
    if plan.host == platform.node():
        threading.Thread(target=watch, daemon=True).start()
    return plan


def _open(path: Path) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o666)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
