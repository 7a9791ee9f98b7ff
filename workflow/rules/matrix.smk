rule matrix:
    """Read a numeric matrix."""
    output:
        plan.stamp("shards"),
    log:
        "logs/matrix.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "matrix"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/matrix.py" $RUN {log} {threads}'
