"""The report and the viewer files."""

import shutil

from popsketch.core.files import atomic_path
from popsketch.pipeline.job import Job
from popsketch.pipeline.outputs import REPORT_FOR_SNAKEMAKE
from popsketch.report.page import write_report
from popsketch.report.viewers import write_viewers


def report(job: Job) -> None:
    out, tree = job.plan.out, job.plan.path_setting("tree")
    write_viewers(out, tree)
    write_report(out, job.plan.path_setting("reference"), tree)
    # Snakemake deletes a rule's outputs before it runs, so it gets a copy of its own.
    with atomic_path(out / REPORT_FOR_SNAKEMAKE) as partial:
        shutil.copyfile(out / "report.html", partial)
