shard_files = [out("shards/snps.parquet"), out("shards/sites.parquet")]


rule snps:
    """Stream an alignment or a VCF into the SNP shard."""
    input:
        out("simulated/snps.fa") if settings["simulate"] else given(*run.files),
    output:
        shard=out("shards/snps.parquet"),
        sites=out("shards/sites.parquet"),
    log:
        out("logs/snps.log"),
    conda:
        "../../envs/popsketch.yaml"
    threads: 2
    resources:
        **needs.resources(run, "snps"),
    params:
        step="steps.reading.snps",
        version=1,
        settings=run.using("input", "exclude", "missing_as_reference"),
        reads=lambda wildcards: run.input_states(),
        context=context,
    script:
        "../../scripts/step.py"
