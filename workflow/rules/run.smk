# Snakemake does not see an edit to imported code, or an input replaced by an older file. So a
# rule's params hold its settings, the state of the user's files, and a version: raise that when
# the same input would give another output. It compares params as a set, so `version` must be a
# rule's only bare number.
from popsketch.settings.run import STAGED_FIT, describe_run

with launch.plain_errors():
    run = describe_run(settings | {"output": str(real_folder())}, parallel_jobs())
run_digest = lambda: run.digest
context = job_context(run.out, run_digest)
uncounted = [pack.file for pack in run.packs.values() if not pack.counted]


include: "keep_edits.smk"


if settings["simulate"]:

    include: "simulate.smk"


include: f"{run.kind.rule}.smk"


if run.packs:

    include: "call.smk"


include: "survey.smk"
include: "project.smk"
include: "cluster.smk"
include: "evaluate.smk"
include: "report.smk"


if settings["write_alignment"]:

    include: "alignment.smk"


include: "provenance.smk"


if workflow.is_main_process:
    with launch.plain_errors():
        check_folder(run.out, declared, run.user_files)
