rule summary:
    """Tabulate the clusters, and test them on the user's phylogeny."""
    input:
        plan.stamp("cluster"),
    output:
        plan.stamp("summary"),
    log:
        "logs/summary.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "summary"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/summary.py" $RUN {log} {threads}'


rule evaluate:
    """Score the clusters against the reference labels."""
    input:
        plan.stamp("cluster"),
    output:
        plan.stamp("evaluate"),
    log:
        "logs/evaluate.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "evaluate"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/evaluate.py" $RUN {log} {threads}'
