rule count:
    """Count the k-mers of one pack of assemblies. Its name is a digest of what it holds."""
    output:
        "shards/kmers/{pack}",
    log:
        "logs/count.{pack}.log",
    wildcard_constraints:
        pack=r"pack-\w+\.parquet",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "count"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/count.py" $RUN {log} {threads} {wildcards.pack}'
