rule alignment:
    """Write the SNPs that are clustered as an alignment."""
    input:
        edits_kept("alignment"),
        names_matched,
        shard_files,
        verdicts=out("shards/survey.json"),
    output:
        alignment=out("core_snps.fa"),
        constant=out("core_snps.constant_sites.txt"),
    log:
        out("logs/alignment.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "alignment"),
    params:
        step="steps.aligning.write_core_snps",
        version=1,
        context=context,
    script:
        "../../scripts/step.py"
