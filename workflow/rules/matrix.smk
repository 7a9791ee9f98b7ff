shard_files = [out("shards/matrix.parquet")]


rule matrix:
    """Read a matrix of numbers, or of presence and absence."""
    input:
        given(*run.files),
    output:
        shard=out("shards/matrix.parquet"),
    log:
        out("logs/matrix.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "matrix"),
    params:
        step="steps.reading.matrix",
        version=1,
        settings=run.using("input", "exclude"),
        reads=lambda wildcards: run.input_states(),
        context=context,
    script:
        "../../scripts/step.py"
