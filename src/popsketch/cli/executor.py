"""Snakemake's local executor, with each job forked from a process that has its libraries loaded.

Loading them takes most of a second, which is longer than most jobs' work.
"""

import multiprocessing
import sys
from concurrent.futures import Future
from multiprocessing.connection import wait
from threading import Lock
from types import SimpleNamespace
from typing import Any

from snakemake.exceptions import SpawnedJobError
from snakemake.executors import local
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from popsketch.steps.job import Job, job_of, run_job

NAME = "forking"

common_settings = local.common_settings

# Starting a process reads the exit codes of those that have ended. If a job's own thread reads at
# that moment too, one of them finds nothing, and takes the job to have failed.
_children = Lock()


def register() -> None:
    ExecutorPluginRegistry().register_plugin(NAME, sys.modules[__name__])


class Executor(local.Executor):
    def run_single_job(self, job: Any) -> Future:
        if self.workflow.deployment_settings.deployment_method or not job.is_script:
            return super().run_single_job(job)
        self.workflow.async_run(job.prepare())
        files = {name: getattr(job, name)._plainstrings() for name in ("input", "output", "log")}
        as_script_sees_it = SimpleNamespace(**files, params=job.params, threads=job.threads)
        return self.pool.submit(_fork, job_of(as_script_sees_it))


def _fork(job: Job) -> None:
    child = multiprocessing.get_context("forkserver").Process(target=run_job, args=(job,))
    with _children:
        child.start()
    wait([child.sentinel])
    with _children:
        child.join()
    if child.exitcode:
        raise SpawnedJobError
