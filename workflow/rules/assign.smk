from popsketch.settings.assignment import ASSIGN_RESULTS, batch_digest, check_assignment

batch = absolute_paths(settings) | {"output": str(real_folder())}
run_digest = lambda: batch_digest(batch)
context, uncounted = job_context(real_folder(), run_digest), []
if workflow.is_main_process:
    with launch.plain_errors():
        check_assignment(batch)


include: "keep_edits.smk"


rule assign:
    """Place new genomes in the clusters of an earlier run."""
    input:
        edits_kept("assign"),
        given(batch["queries"], setting="queries"),
    output:
        [out(name) for name in ASSIGN_RESULTS],
    log:
        out("logs/assign.log"),
    conda:
        "../../envs/popsketch.yaml"
    threads: 8
    resources:
        **needs.doubling(4000, 60),
    params:
        step="steps.assigning.assign",
        version=1,
        settings={
            name: batch[name]
            for name in ("model", "queries", "missing_as_reference", "metadata", "columns")
        },
        state=lambda wildcards: run_digest(),
        context=context,
    script:
        "../../scripts/step.py"
