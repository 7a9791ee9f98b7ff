# A stage's output is an empty stamp, named by a digest of all that its results depend on. So a
# changed setting, input or algorithm asks for a new file, and a failed job leaves old results be.
with launch.plain_errors():
    if planned:
        plan = launch.handed_plan(planned, workflow.is_main_process)
    else:
        jobs = workflow.resource_settings.nodes or workflow.resource_settings.cores or 1
        plan = launch.own_plan(settings, workflow.is_main_process, jobs)


workdir: plan.out


shell.prefix(launch.shell_prefix(in_conda, RUN=plan.token))
results = [*plan.pack_files, *plan.stamps_of(*plan.digests)]


localrules:
    summary,
    provenance,


if plan.settings["simulate"]:

    include: "simulate.smk"


if plan.kind == "assemblies":

    include: "count.smk"

elif plan.kind == "matrix":

    include: "matrix.smk"

else:

    include: "snps.smk"


include: "survey.smk"
include: "project.smk"
include: "cluster.smk"
include: "evaluate.smk"
include: "report.smk"
