"""Running Snakemake in a process of its own, and showing the user what matters of its progress."""

import gc
import logging
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from popsketch.core.errors import PopsketchError, UsageError
from popsketch.core.events import EVENTS, Event, Outbox, Relay, job_failure
from popsketch.core.files import write_text
from popsketch.core.locks import RunLock, make_later_runs_wait
from popsketch.core.records import STATE
from popsketch.core.results import check_folder
from popsketch.settings import bundle
from popsketch.settings.launch import LOCKED
from popsketch.settings.run import Run

log = logging.getLogger(__name__)

_DOINGS = {
    "count": "Counting k-mers",
    "call": "Calling SNPs",
    "snps": "Reading the SNPs",
    "matrix": "Reading the matrix",
    "project": "Projecting",
    "cluster": "Clustering",
    "report": "Writing the report",
}
# The command's own lock stands in for Snakemake's, which a killed run would leave behind.
_USUAL_OPTIONS = ["--nolock", "--rerun-incomplete", "--keep-going", "--scheduler", "greedy"]
_INSPECTING = (
    "dryrun lint list_rules list_target_rules print_compilation containerize report reporter dag "
    "rulegraph filegraph d3dag unlock cleanup_metadata conda_cleanup_envs conda_create_envs_only "
    "list_conda_envs list_changes list_input_changes list_params_changes list_untracked summary "
    "detailed_summary archive"
)
_PARTIAL = "targets until omit_from touch delete_all_output delete_temp_output"
_FORKING = ["--executor", "forking"]
_LOG = "logs/snakemake.log"
_SHOWN_LINES = 12
_SECONDS_TO_CANCEL = 30


def run_snakemake(run: Run, options: list[str], users: list[str], cores: int) -> bool:
    """Whether the run is now finished: the user's own options may ask for less, or for a look."""
    asked = _parsed(users) if users else Namespace()

    def asks(names: str) -> bool:
        return any(getattr(asked, name, None) for name in names.split())

    if asks("config configfile directory snakefile"):
        raise UsageError(
            "popsketch sets Snakemake's Snakefile, folder and config. "
            "Give settings with --configfile, before the --."
        )
    if asks(_INSPECTING) and not asks("report_after_run"):
        with TemporaryDirectory() as folder:
            _inspect(_arguments(run, Path(folder), [*options, *users]))
        return False
    check_folder(run.out, [_LOG] * (not (run.out / STATE).is_dir()), [run.settings["input"]])
    lock = RunLock(run.out)
    # A profile may choose another executor.
    has_profile = "--profile" in options or os.environ.get("SNAKEMAKE_PROFILE")
    if (not has_profile or str(bundle.PROFILES / "local") in options) and not asks(
        "executor profile workflow_profile touch"
    ):
        options = [*options, *_FORKING]
    try:
        _execute(run, _arguments(run, run.out / STATE, [*options, *users]), cores, lock)
    finally:
        lock.release()
    return not asks(_PARTIAL)


def _parsed(options: list[str]) -> Namespace:
    from snakemake.cli import get_argument_parser

    def refuse(message: str) -> None:
        raise UsageError(f"Snakemake refuses its options: {message}")

    parser = get_argument_parser()
    parser.error = refuse
    return parser.parse_args(options)


def _arguments(run: Run, folder: Path, options: list[str]) -> list[str]:
    settings = folder / "settings.yaml"
    write_text(settings, yaml.safe_dump(run.given))
    own = ["--configfile", str(settings), "-s", str(bundle.SNAKEFILE), "-d", str(run.out)]
    # Else Snakemake would take up a profiles/default in whatever folder the user is in.
    return [*own, *_USUAL_OPTIONS, "--workflow-profile", "none", *options]


def _start(target: Callable[..., None], *arguments: object) -> BaseProcess:
    child = multiprocessing.get_context("fork").Process(target=target, args=arguments)
    child.start()
    return child


def _inspect(arguments: list[str]) -> None:
    child = _start(_snakemake, arguments)
    child.join()
    if child.exitcode:
        raise (UsageError if child.exitcode == UsageError.exit_code else PopsketchError)(
            "Snakemake failed."
        )


def _execute(run: Run, arguments: list[str], cores: int, lock: RunLock) -> None:
    events, log_path = run.out / EVENTS, run.out / _LOG
    events.mkdir(exist_ok=True)
    log_path.parent.mkdir(exist_ok=True)
    child = _start(_snakemake_behind_the_scenes, arguments, run, cores, lock)
    with Relay(events, _Progress(run)):
        try:
            child.join()
        except KeyboardInterrupt:
            # The interrupt has Snakemake cancel a cluster's jobs; this host's end with the lock.
            os.kill(child.pid or 0, signal.SIGINT)
            lock.stop_jobs()
            child.join(_SECONDS_TO_CANCEL)
            child.kill()
            raise
    failure = job_failure(events)
    shutil.rmtree(events, ignore_errors=True)
    if child.exitcode:
        lines = log_path.read_text(errors="replace").strip().splitlines()[-_SHOWN_LINES:]
        raise failure or PopsketchError("\n".join([f"Snakemake failed. {log_path} ends:", *lines]))


def _snakemake_behind_the_scenes(arguments: list[str], run: Run, cores: int, lock: RunLock) -> None:
    out = run.out
    # In a session of its own, Snakemake gets one interrupt, from us, and can cancel its jobs.
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    lock.leave_to_parent()
    LOCKED.append(lock)
    make_later_runs_wait(out)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with open(out / _LOG, "wb") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    sys.stdout = sys.stderr = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    if _FORKING[1] in arguments:
        _start_fork_server(run, cores)
    try:
        _snakemake(arguments)
    except SystemExit as end:
        if isinstance(error := end.__cause__, PopsketchError):
            outbox = Outbox(out / EVENTS, "snakefile")
            outbox.send("failed", text=str(error), exit_code=error.exit_code)
        # At an ordinary exit Python would wait for Snakemake's timers.
        os._exit(end.code if isinstance(end.code, int) else 1)


def _start_fork_server(run: Run, cores: int) -> None:
    """It loads its libraries while Snakemake loads its own, and then compiles on spare cores."""
    forkserver.set_forkserver_preload(["popsketch.steps.preloaded"])
    forkserver.ensure_running()
    compiler = multiprocessing.get_context("forkserver").Process(
        target=_precompile, args=(cores - 1, run.kind.rule, run.out)
    )
    threading.Thread(target=compiler.start, daemon=True).start()


def _precompile(processes: int, rule: str, out: Path) -> None:
    from popsketch.steps.precompile import precompile

    precompile(processes, rule, out)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    with suppress(OSError):
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_SECONDS_TO_CANCEL)
    os._exit(1)


def _snakemake(arguments: list[str]) -> None:
    # The command has already said what the Snakefile would.
    logging.getLogger("popsketch").handlers = [logging.NullHandler()]
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    from snakemake.cli import main

    from popsketch.cli import executor

    executor.register()
    main(arguments)


class _Progress:
    def __init__(self, run: Run) -> None:
        packs = sum(not pack.counted for pack in run.packs.values())
        self._jobs = {"count": packs, "project": run.shards}
        self._began, self._started, self._ended = time.monotonic(), set[str](), Counter[str]()

    def __call__(self, job: str, event: Event) -> None:
        rule = job.partition(".")[0]
        if event["event"] == "message":
            self._say(event["text"], event["level"])
        elif event["event"] == "started" and rule in _DOINGS.keys() - self._started:
            self._started.add(rule)
            self._say(f"{_DOINGS[rule]}...")
        elif event["event"] == "ended" and self._jobs.get(rule, 0) > 2:
            self._ended[rule] += 1
            self._say(f"{_DOINGS[rule]}: {self._ended[rule]} of {self._jobs[rule]} jobs done.")

    def _say(self, text: str, level: int = logging.INFO) -> None:
        log.log(level, f"[{time.monotonic() - self._began:5.0f} s] {text}")
