rule survey:
    """Measure every sample, and fix those that enter the fit."""
    input:
        plan.pack_files,
        plan.stamps_of("shards"),
    output:
        plan.stamp("survey"),
    log:
        "logs/survey.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "survey"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/survey.py" $RUN {log} {threads}'
