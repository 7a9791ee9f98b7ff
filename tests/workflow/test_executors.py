import os
import shutil
import signal
import subprocess
import time

import pytest
from genomes import lineages, write_assemblies
from runs import ROOT, call, command, popsketch, results

pytestmark = pytest.mark.executors


@pytest.fixture
def local_example(tmp_path):
    call("snakemake", "--cores", 2, "-d", tmp_path / "local", cwd=ROOT)
    return results(tmp_path / "local")


with_slurm = pytest.mark.skipif(
    not os.environ.get("POPSKETCH_TEST_SLURM"), reason="no test Slurm: see .ci/slurm"
)
# The test cluster has no accounting, and no reason to wait between questions.
SHORTCUTS = [
    *("--slurm-status-command", "squeue", "--slurm-no-account"),
    *("--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1),
]


def slurm_jobs(states):
    return subprocess.check_output(["squeue", "-h", "-t", states, "-o", "%i"], text=True).split()


def started_with_a_job(*options, states="running"):
    child = subprocess.Popen(
        command("popsketch", "run", *options, *SHORTCUTS),
        cwd=ROOT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (jobs := slurm_jobs(states)):
        assert child.poll() is None
        time.sleep(0.2)
    return child, jobs[0]


@with_slurm
def test_slurm_gives_the_local_results_retries_and_cancels(tmp_path):
    assemblies = write_assemblies(tmp_path / "in", lineages((40, 30, 10)))
    popsketch("run", assemblies, "-o", tmp_path / "local")
    out = tmp_path / "slurm"

    held = ["--executor", "slurm", "--jobs", 4, "--default-resources", "slurm_extra=\"'--hold'\""]
    child, _ = started_with_a_job(assemblies, "-o", out, "--", *held, states="pending")
    time.sleep(1)
    child.send_signal(signal.SIGINT)
    assert child.wait(60) == 130
    assert not slurm_jobs("pending,running")

    child, job = started_with_a_job(assemblies, "-o", out, "--profile", "slurm", "--")
    subprocess.run(["scancel", job], check=True)
    assert child.wait(600) == 0
    assert "Trying to restart job" in (out / "logs/snakemake.log").read_text()
    assert results(out) == results(tmp_path / "local")


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on PATH")
def test_the_conda_environment_gives_the_local_results(local_example, tmp_path):
    out = tmp_path / "conda"
    done = call("snakemake", "--cores", 2, "-d", out, "--sdm", "conda", cwd=ROOT)
    assert "Activating conda environment" in done.stderr
    assert results(out)["clusters.csv"] == local_example["clusters.csv"]
    assert results(out)["summary.tsv"] == local_example["summary.tsv"]
