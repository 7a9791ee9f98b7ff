"""Starting Snakemake on a run, and telling how it ended."""

import multiprocessing
import os
import shutil
import signal
from argparse import Namespace
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from popsketch.cli.progress import Progress
from popsketch.cli.snakemake_process import (
    FORKING,
    LOG,
    SECONDS_TO_CANCEL,
    behind_the_scenes,
    in_plain_view,
)
from popsketch.core.errors import PopsketchError, UsageError
from popsketch.core.events import EVENTS, Relay, job_failure
from popsketch.core.files import write_text
from popsketch.core.locks import RunLock
from popsketch.core.records import STATE
from popsketch.core.results import check_folder
from popsketch.settings import bundle
from popsketch.settings.run import Run

# The command's own lock stands in for Snakemake's, which a killed run would leave behind.
_USUAL_OPTIONS = ["--nolock", "--rerun-incomplete", "--keep-going", "--scheduler", "greedy"]
_INSPECTING = (
    "dryrun lint list_rules list_target_rules print_compilation containerize report reporter dag "
    "rulegraph filegraph d3dag unlock cleanup_metadata conda_cleanup_envs conda_create_envs_only "
    "list_conda_envs list_changes list_input_changes list_params_changes list_untracked summary "
    "detailed_summary archive"
)
_PARTIAL = "targets until omit_from touch delete_all_output delete_temp_output"
_SHOWN_LINES = 12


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
    check_folder(run.out, [LOG] * (not (run.out / STATE).is_dir()), [run.settings["input"]])
    lock = RunLock(run.out)
    # A profile may choose another executor.
    has_profile = "--profile" in options or os.environ.get("SNAKEMAKE_PROFILE")
    is_local = not has_profile or str(bundle.PROFILES / "local") in options
    if is_local and not asks("executor profile workflow_profile touch"):
        options = [*options, *FORKING]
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
    child = _start(in_plain_view, arguments)
    child.join()
    if child.exitcode:
        raise (UsageError if child.exitcode == UsageError.exit_code else PopsketchError)(
            "Snakemake failed."
        )


def _execute(run: Run, arguments: list[str], cores: int, lock: RunLock) -> None:
    events, log_path = run.out / EVENTS, run.out / LOG
    events.mkdir(exist_ok=True)
    log_path.parent.mkdir(exist_ok=True)
    child = _start(behind_the_scenes, arguments, run, cores, lock)
    with Relay(events, Progress(run)):
        try:
            child.join()
        except KeyboardInterrupt:
            # The interrupt has Snakemake cancel a cluster's jobs; this host's end with the lock.
            os.kill(child.pid or 0, signal.SIGINT)
            lock.stop_jobs()
            child.join(SECONDS_TO_CANCEL)
            child.kill()
            raise
    failure = job_failure(events)
    shutil.rmtree(events, ignore_errors=True)
    if child.exitcode:
        lines = log_path.read_text(errors="replace").strip().splitlines()[-_SHOWN_LINES:]
        raise failure or PopsketchError("\n".join([f"Snakemake failed. {log_path} ends:", *lines]))
