"""The script of every rule: it hands the job to the step that the rule names."""

import sys

snakemake = globals()["snakemake"]
# A conda environment has popsketch's libraries, and not popsketch.
sys.path.append(snakemake.params.context["library"])

from popsketch.steps.job import job_of, run_job  # noqa: E402

run_job(job_of(snakemake))
