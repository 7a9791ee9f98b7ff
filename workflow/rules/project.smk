rule project:
    """Project one shard."""
    input:
        plan.stamp("survey"),
    output:
        temp(plan.part("{shard}")),
    log:
        "logs/project.{shard}.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "project"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/project.py" $RUN {log} {threads} {wildcards.shard}'


rule sum:
    """Add up the parts."""
    input:
        [plan.part(shard) for shard in range(plan.shards)],
    output:
        plan.stamp("project"),
    log:
        "logs/sum.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "sum"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/sum.py" $RUN {log} {threads}'
