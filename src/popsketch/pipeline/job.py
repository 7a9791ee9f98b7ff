"""What every job of the workflow does around its own work."""

import argparse
import errno
import gc
import logging
import os
import platform
import signal
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from popsketch.errors import DamagedFileError, PopsketchError
from popsketch.files import write_text
from popsketch.pipeline import locks, ownership
from popsketch.pipeline.events import Outbox
from popsketch.pipeline.plan import STATE, Plan, read_plan, stamps

log = logging.getLogger(__name__)

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "ARROW_IO_THREADS",
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Job:
    plan: Plan
    threads: int
    item: str  # the pack or the shard, for a rule with many jobs


def run_job(work: Callable[[Job], None], stage: str | None = None) -> NoReturn:
    """Run a script's work and end the process. With a `stage`, the job finishes that stage."""
    args = _arguments()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(args.threads)))
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    plan = _join_run(args.out, args.token)
    outbox = Outbox(plan.state / "events", args.log.stem)
    # A cluster retries any failure, but bad input stays bad.
    if outbox.failed_for_good():
        sys.exit(1)
    try:
        _start_logging(args.log, outbox)
        outbox.send("started")
        _perform(work, Job(plan, args.threads, args.item), stage)
        outbox.send("ended")
    except Exception as error:
        log.debug("The job failed.", exc_info=True)
        failure = _explain(error, plan, args.log)
        print(f"Error: {failure}", file=sys.stderr)
        with suppress(OSError):
            final = isinstance(error, PopsketchError)
            outbox.send("failed", text=str(failure), exit_code=failure.exit_code, final=final)
        _exit(failure.exit_code)
    _exit(0)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="One job of the popsketch workflow.")
    parser.add_argument("out", type=Path)
    parser.add_argument("token")
    parser.add_argument("log", type=Path)
    parser.add_argument("threads", type=int)
    parser.add_argument("item", nargs="?", default="")
    return parser.parse_args()


def _join_run(out: Path, token: str) -> Plan:
    locks.register_job(out / STATE)
    plan = read_plan(out)
    if plan.token != token:
        sys.exit("The run that started this job has ended.")
    # Some shared file systems keep locks apart for each host.
    if plan.host == platform.node():
        locks.die_with_run(plan.state)
    return plan


def _start_logging(path: Path, outbox: Outbox) -> None:
    file = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    logging.basicConfig(handlers=[file])
    logging.captureWarnings(True)
    own = logging.getLogger("popsketch")
    own.setLevel(logging.DEBUG)
    own.addHandler(outbox)
    own.addHandler(terminal)


def _perform(work: Callable[[Job], None], job: Job, stage: str | None) -> None:
    plan, started = job.plan, time.monotonic()
    for stamp in stamps(plan.out, stage) if stage else []:
        stamp.unlink()
    with ownership.writing(plan.out, stage, plan.files[stage]) if stage else nullcontext():
        work(job)
    if stage:
        write_text(plan.out / plan.stamp(stage), "")
    log.debug(f"Took {time.monotonic() - started:.2f} s, with {time.process_time():.2f} s of CPU.")


def _explain(error: Exception, plan: Plan, log_path: Path) -> PopsketchError:
    if isinstance(error, PopsketchError):
        return _discard_damaged(error, plan)
    if isinstance(error, MemoryError):
        return PopsketchError(
            f"The {log_path.stem} job ran out of memory. "
            "Give it more, or use fewer cores, and run the same command to resume."
        )
    if isinstance(error, OSError) and error.errno:
        return explain_os_error(error, plan.out)
    return PopsketchError(
        f"The {log_path.stem} job met a fault in popsketch ({type(error).__name__}: {error}). "
        f"Please report it, with {log_path.absolute()}."
    )


def explain_os_error(error: OSError, out: Path) -> PopsketchError:
    cause = os.strerror(error.errno) if error.errno else str(error)
    if error.errno in _NO_ROOM:
        return PopsketchError(
            f"{out}: the disk is full or a quota is reached ({cause}). "
            "Make room, and run the same command to resume."
        )
    return PopsketchError(f"{error.filename or out}: {cause}. Check the path and its permissions.")


def _discard_damaged(error: PopsketchError, plan: Plan) -> PopsketchError:
    """Remove a damaged file of this run's, so that the next run makes it again."""
    if not isinstance(error, DamagedFileError) or not error.path.is_relative_to(plan.out):
        return error
    error.path.unlink(missing_ok=True)
    if stage := ownership.writer_of(plan.out, error.path.relative_to(plan.out).as_posix()):
        for stamp in stamps(plan.out, stage):
            stamp.unlink(missing_ok=True)
    return PopsketchError(f"{error} It has been removed: run the same command to rebuild it.")


def _exit(code: int) -> NoReturn:
    # Unloading numba and pyarrow takes longer than many a job's work.
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(code)
