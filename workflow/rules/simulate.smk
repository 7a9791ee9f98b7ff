rule simulate:
    """Make the population of a recipe."""
    output:
        plan.stamp("simulate"),
    log:
        "logs/simulate.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "simulate"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/simulate.py" $RUN {log} {threads}'
