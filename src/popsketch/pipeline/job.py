"""What every job of the workflow does around its own work."""

import argparse
import gc
import logging
import os
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from popsketch.core.errors import DamagedFileError, PopsketchError, explain_os_error
from popsketch.core.files import write_text
from popsketch.pipeline import ownership
from popsketch.pipeline.events import Outbox
from popsketch.pipeline.locks import join_run
from popsketch.pipeline.outputs import STAGE_FILES
from popsketch.pipeline.plan import Plan, stamps

log = logging.getLogger(__name__)

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "ARROW_IO_THREADS",
)


@dataclass(frozen=True)
class Job:
    plan: Plan
    threads: int
    item: str  # the pack or the shard, for a rule with many jobs


def run_job(module: str, function: str, stage: str | None = None) -> NoReturn:
    """Run a script's work and end the process. With a `stage`, the job finishes that stage.

    The work is named, not passed: its libraries must load after their thread counts are set.
    """
    args = _arguments()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(args.threads)))
    # By default its idle threads spin, and take cores from our own.
    os.environ["OPENBLAS_THREAD_TIMEOUT"] = "4"
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    plan = join_run(Path.cwd(), args.token)
    outbox = Outbox(plan.state / "events", args.log.stem)
    # A cluster retries any failure, but bad input stays bad.
    if outbox.failed_for_good():
        sys.exit(1)
    try:
        _start_logging(args.log, outbox)
        outbox.send("started")
        work = getattr(import_module(module), function)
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
    parser.add_argument("token")
    parser.add_argument("log", type=Path)
    parser.add_argument("threads", type=int)
    parser.add_argument("item", nargs="?", default="")
    return parser.parse_args()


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
    with ownership.writing(plan.out, stage, STAGE_FILES[stage]) if stage else nullcontext():
        work(job)
    if stage:
        write_text(plan.out / plan.stamp(stage), "")
    seconds, peak = time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    log.debug(f"Took {seconds:.2f} s, {time.process_time():.2f} s of CPU and {megabytes:.0f} MB.")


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
