import os
import shutil
import subprocess
import time

import pytest
from runs import ROOT, call, command, results

pytestmark = pytest.mark.executors


@pytest.fixture
def local_example(tmp_path):
    call("snakemake", "--cores", 2, "-d", tmp_path / "local", cwd=ROOT)
    return results(tmp_path / "local")


@pytest.mark.skipif(
    not os.environ.get("POPSKETCH_TEST_SLURM"), reason="no test Slurm: see .ci/slurm"
)
def test_slurm_gives_the_local_results_and_retries_a_cancelled_job(local_example, tmp_path):
    out = tmp_path / "slurm"
    options = ["--configfile", "config/config.yaml", "-o", out, "--profile", "slurm"]
    quickly = ["--", "--seconds-between-status-checks", 1]
    child = subprocess.Popen(
        ["timeout", "-k", "30", "600", *command("popsketch", "run", *options, *quickly)], cwd=ROOT
    )
    job = ""
    while not job:
        assert child.poll() is None
        time.sleep(0.2)
        job = subprocess.check_output(
            ["squeue", "-h", "-t", "running", "-o", "%i"], text=True
        ).strip()
    subprocess.run(["scancel", job], check=True)
    assert child.wait() == 0
    assert "Trying to restart job" in (out / "logs/snakemake.log").read_text()
    assert results(out) == local_example


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on PATH")
def test_the_conda_environment_gives_the_local_results(local_example, tmp_path):
    out = tmp_path / "conda"
    done = call("snakemake", "--cores", 2, "-d", out, "--sdm", "conda", cwd=ROOT)
    assert "Activating conda environment" in done.stderr
    assert results(out)["clusters.csv"] == local_example["clusters.csv"]
    assert results(out)["summary.tsv"] == local_example["summary.tsv"]
