rule cluster:
    """Find, name and describe the clusters, and write the model."""
    input:
        plan.stamp("project"),
    output:
        plan.stamp("cluster"),
    log:
        "logs/cluster.log",
    conda:
        "../../envs/popsketch.yaml"
    threads: 8
    resources:
        **needs.resources(plan, "cluster"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/cluster.py" $RUN {log} {threads}'
