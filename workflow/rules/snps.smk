rule snps:
    """Stream an alignment or a VCF into the SNP shard."""
    input:
        plan.stamps_of("simulate"),
    output:
        plan.stamp("shards"),
    log:
        "logs/snps.log",
    conda:
        "../../envs/popsketch.yaml"
    threads: 2
    resources:
        **needs.resources(plan, "snps"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/snps.py" $RUN {log} {threads}'
