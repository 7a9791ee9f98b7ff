"""The forked process in which Snakemake runs."""

import gc
import logging
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing import forkserver, util
from pathlib import Path

from popsketch.core.errors import PopsketchError
from popsketch.core.events import EVENTS, Outbox
from popsketch.core.locks import RunLock, make_later_runs_wait
from popsketch.settings.launch import LOCKED
from popsketch.settings.run import Run

FORKING = ["--executor", "forking"]
LOG = "logs/snakemake.log"
SECONDS_TO_CANCEL = 30


def behind_the_scenes(arguments: list[str], run: Run, cores: int, lock: RunLock) -> None:
    """With its output in a log, and the jobs' messages passed to the parent."""
    out = run.out
    # In a session of its own, Snakemake gets one interrupt, from us, and can cancel its jobs.
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    lock.leave_to_parent()
    LOCKED.append(lock)
    make_later_runs_wait(out)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with open(out / LOG, "wb") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    sys.stdout = sys.stderr = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    if FORKING[1] in arguments:
        _start_fork_server(run, cores)
    try:
        in_plain_view(arguments)
    except SystemExit as end:
        if isinstance(error := end.__cause__, PopsketchError):
            outbox = Outbox(out / EVENTS, "snakefile")
            outbox.send("failed", text=str(error), exit_code=error.exit_code)
        # At an ordinary exit Python would wait for Snakemake's timers, and then clear this away.
        shutil.rmtree(util.get_temp_dir(), ignore_errors=True)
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
    time.sleep(SECONDS_TO_CANCEL)
    os._exit(1)


def in_plain_view(arguments: list[str]) -> None:
    # The command has already said what the Snakefile would.
    logging.getLogger("popsketch").handlers = [logging.NullHandler()]
    # Imports make many objects and no garbage.
    gc.set_threshold(200_000)
    from snakemake.cli import main

    from popsketch.cli import executor

    executor.register()
    main(arguments)
