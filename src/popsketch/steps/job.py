"""What every job does around its step: logging, errors, and the record of what it wrote.

A rule names its step in `params.step`. The step's arguments are filled by name: from the rule's
inputs and outputs, as paths; from its params; and with `threads` and `out`, the run's folder. A
step may return a list of the results that it wrote beside its declared outputs.

`params.reads` are the user's files that the job turns into shards. A job with `params.read_by`
fails if any of those has changed since.
"""

import gc
import inspect
import logging
import os
import resource
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from threadpoolctl import threadpool_limits

from popsketch.core.errors import DamagedFileError, PopsketchError, explain_os_error
from popsketch.core.events import EVENTS, Outbox
from popsketch.core.locks import end_with_run, make_later_runs_wait
from popsketch.core.records import RECORDS, check_inputs
from popsketch.core.results import is_result, recording

log = logging.getLogger(__name__)

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "ARROW_IO_THREADS",
)


@dataclass(frozen=True)
class Job:
    values: dict[str, Any]  # all that the step may ask for
    outputs: list[Path]
    log: Path

    @property
    def name(self) -> str:
        return self.log.stem

    @property
    def out(self) -> Path:
        return self.values["out"]


def job_of(snakemake: Any) -> Job:
    def as_paths(files: str | list[str]) -> Path | list[Path]:
        return (
            Path(files).absolute()
            if isinstance(files, str)
            else [Path(f).absolute() for f in files]
        )

    named = [*snakemake.input.items(), *snakemake.output.items()]
    values: dict[str, Any] = {name: as_paths(files) for name, files in named}
    values |= dict(snakemake.params.items())
    values |= values.pop("context") | {"threads": snakemake.threads}
    outputs = [Path(file).absolute() for file in snakemake.output]
    return Job(values | {"out": Path(values["out"])}, outputs, Path(snakemake.log[0]).absolute())


def limit_threads(threads: int) -> None:
    """Libraries read these variables as they load. Those already loaded are told."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    # By default its idle threads spin, and take cores from our own.
    os.environ["OPENBLAS_THREAD_TIMEOUT"] = "4"
    if "numpy" in sys.modules and threads > 1:
        threadpool_limits(threads)


def run_job(job: Job) -> NoReturn:
    """Do the job and end the process."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    limit_threads(job.values["threads"])
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    outbox, code = Outbox(job.out / EVENTS, job.name), 0
    # A cluster retries any failure, but bad input stays bad.
    if outbox.failed_for_good():
        os._exit(1)
    try:
        (job.out / RECORDS).mkdir(parents=True, exist_ok=True)
        make_later_runs_wait(job.out)
        end_with_run(job.out)
        _start_logging(job.log, outbox)
        outbox.send("started")
        _perform(job)
        outbox.send("ended")
    except Exception as error:
        log.debug("The job failed.", exc_info=True)
        failure = _explain(error, job)
        print(f"Error: {failure}", file=sys.stderr)
        code, final = failure.exit_code, isinstance(error, PopsketchError)
        outbox.send("failed", text=str(failure), exit_code=code, final=final)
    # Unloading numba and pyarrow takes longer than many a job's work.
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(code)


def _perform(job: Job) -> None:
    started, values = time.monotonic(), job.values
    module, _, function = values["step"].rpartition(".")
    step: Callable[..., Any] = getattr(import_module(f"popsketch.{module}"), function)
    arguments = {name: values[name] for name in inspect.signature(step).parameters}
    reads, details = values.get("reads", ()), values.get("details", {})
    if values["run"]:
        about = values["run"], job.outputs, reads, details, values["threads"]
        with recording(job.out, job.name, *about) as written:
            written += step(**arguments) or []
            check_inputs(job.out, values.get("read_by", {}))
    else:
        step(**arguments)
    seconds, peak = time.monotonic() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    log.debug(f"Took {seconds:.2f} s, {time.process_time():.2f} s of CPU and {megabytes:.0f} MB.")


def _start_logging(path: Path, outbox: Outbox) -> None:
    file = logging.FileHandler(path, "w", encoding="utf-8", errors="backslashreplace")
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    logging.basicConfig(handlers=[file], force=True)
    logging.captureWarnings(True)
    own = logging.getLogger("popsketch")
    own.setLevel(logging.DEBUG)
    own.handlers = [outbox, terminal]


def _explain(error: Exception, job: Job) -> PopsketchError:
    if isinstance(error, DamagedFileError) and error.path.is_relative_to(job.out):
        name = error.path.relative_to(job.out).as_posix()
        if not is_result(name):
            error.path.unlink(missing_ok=True)
        return PopsketchError(f"{error} Run the same command to rebuild it.")
    if isinstance(error, PopsketchError):
        return error
    if isinstance(error, MemoryError):
        return PopsketchError(
            f"The {job.name} job ran out of memory. "
            "Give it more, or use fewer cores, and run the same command to resume."
        )
    if isinstance(error, OSError) and error.errno:
        return explain_os_error(error, job.out)
    return PopsketchError(
        f"The {job.name} job met a fault in popsketch ({type(error).__name__}: {error}). "
        f"Please report it, with {job.log}."
    )
