shard_files = [out("shards/snps.parquet"), out("shards/sites.parquet"), out("shards/gaps.parquet")]


rule snps:
    """Stream an alignment, a VCF or one-sample VCFs into the SNP shard."""
    input:
        out("simulated/snps.fa") if settings["simulate"] else given(*run.files),
    output:
        shard=out("shards/snps.parquet"),
        sites=out("shards/sites.parquet"),
        gaps=out("shards/gaps.parquet"),
    log:
        out("logs/snps.log"),
    conda:
        "../../envs/popsketch.yaml"
    threads: 2
    resources:
        **needs.resources(run, "snps"),
    params:
        step="steps.reading.snps",
        version=2,
        settings=run.using("input", "exclude", "missing_as_reference"),
        reads=lambda wildcards: run.input_states(),
        context=context,
    script:
        "../../scripts/step.py"
