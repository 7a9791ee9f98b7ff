rule project:
    """Project one shard."""
    input:
        shard_files,
        verdicts=out("shards/survey.json"),
    output:
        part=temp(out(f"{STATE}/parts/{{shard}}.npz")),
    log:
        out("logs/project.{shard}.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "project"),
    params:
        step="steps.projecting.project",
        version=1,
        settings=untracked(run.settings),
        projections=run.projections,
        share=lambda wildcards: (int(wildcards.shard), run.shards),
        context=context,
    script:
        "../../scripts/step.py"


rule sum:
    """Add up the parts."""
    input:
        edits_kept("sum"),
        verdicts=out("shards/survey.json"),
        parts=[out(f"{STATE}/parts/{shard}.npz") for shard in range(run.shards)],
    output:
        projection=out("projection.parquet"),
    log:
        out("logs/sum.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "sum"),
    params:
        step="steps.projecting.add_up",
        version=1,
        settings=untracked(run.settings),
        projections=run.projections,
        context=context,
    script:
        "../../scripts/step.py"
