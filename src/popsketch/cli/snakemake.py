"""Starting Snakemake on a plan, and showing the user what matters of its progress."""

import logging
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from popsketch.core.errors import PopsketchError, UsageError
from popsketch.pipeline.events import Event, Relay, job_failure
from popsketch.pipeline.launch import PLANNED
from popsketch.pipeline.locks import RunLock
from popsketch.pipeline.plan import Plan, write_plan
from popsketch.settings import bundle

log = logging.getLogger(__name__)

_DOINGS = {
    "count": "Counting k-mers",
    "snps": "Reading the SNPs",
    "matrix": "Reading the matrix",
    "project": "Projecting",
    "cluster": "Clustering",
    "report": "Writing the report",
}
_OWN_OPTIONS = ("--config", "-C", "--configfile", "--configfiles", "-d", "--directory", "-s")
_SNAKEMAKE_USAGE = 2
_SHOWN_LINES = 12
_SECONDS_TO_CANCEL = 30


def profile_options(profile: str | None, given: list[str]) -> list[str]:
    if clashes := [option for option in given if option.partition("=")[0] in _OWN_OPTIONS]:
        raise UsageError(
            f"popsketch sets Snakemake's {clashes[0]}. Give settings with --configfile."
        )
    if profile is None:
        return given
    for folder in (Path(profile), bundle.PROFILES / profile):
        if any(folder.glob("config*.yaml")):
            _check_plugin(folder)
            return ["--profile", str(folder.absolute()), *given]
    return ["--profile", profile, *given]


def _check_plugin(profile: Path) -> None:
    """A user's own profile named slurm may well use another executor."""
    is_ours = profile.resolve() == bundle.PROFILES / "slurm"
    if is_ours and not find_spec("snakemake_executor_plugin_slurm"):
        raise UsageError(
            "The slurm profile needs Snakemake's plugin. "
            "Install it with: pip install snakemake-executor-plugin-slurm"
        )


def inspect_with_snakemake(plan: Plan, options: list[str]) -> None:
    with TemporaryDirectory() as folder:
        write_plan(plan, Path(folder))
        code = subprocess.run(_command(plan, folder, options), check=False).returncode
    if code == _SNAKEMAKE_USAGE:
        raise UsageError("Snakemake refuses its options.")
    if code:
        raise PopsketchError("Snakemake failed.")


def run_with_snakemake(plan: Plan, options: list[str], lock: RunLock) -> None:
    events, log_path = plan.state / "events", plan.out / "logs" / "snakemake.log"
    log_path.parent.mkdir(exist_ok=True)
    # A letter in front keeps Snakemake from reading the token as a number.
    command = _command(plan, f"t{plan.token}", ["--keep-going", "--scheduler", "greedy", *options])
    with open(log_path, "wb") as stream, Relay(events, _Progress(plan)):
        # In a session of its own, Snakemake gets one interrupt, from us, and can cancel its jobs.
        child = subprocess.Popen(command, stdout=stream, stderr=stream, start_new_session=True)
        try:
            code = child.wait()
        except KeyboardInterrupt:
            if "--profile" in options:
                child.send_signal(signal.SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_SECONDS_TO_CANCEL)
            lock.stop_jobs()
            child.wait()
            raise
    if code:
        raise job_failure(events) or _snakemake_failure(code, log_path)


def _command(plan: Plan, planned: str, options: list[str]) -> list[str]:
    own = ["--config", f"{PLANNED}={planned}", "-s", str(bundle.SNAKEFILE), "-d", str(plan.out)]
    return [sys.executable, str(bundle.SCRIPTS / "launch.py"), *own, *options]


def _snakemake_failure(code: int, log_path: Path) -> PopsketchError:
    lines = log_path.read_text(errors="replace").strip().splitlines()
    if code == _SNAKEMAKE_USAGE and lines:
        return UsageError(f"Snakemake refuses its options: {lines[-1].partition('error: ')[2]}")
    return PopsketchError(
        "\n".join([f"Snakemake failed. {log_path} ends:", *lines[-_SHOWN_LINES:]])
    )


class _Progress:
    def __init__(self, plan: Plan) -> None:
        packs = sum(not (plan.out / pack).exists() for pack in plan.pack_files)
        self._jobs = {"count": packs, "project": plan.shards}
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
