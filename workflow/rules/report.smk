rule report:
    """Write report.html and the viewer files."""
    input:
        plan.stamp("summary"),
        plan.stamp("evaluate"),
    output:
        plan.stamp("report"),
        report(outputs.REPORT_FOR_SNAKEMAKE, category="Clusters"),
    log:
        "logs/report.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "report"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/report.py" $RUN {log} {threads}'


rule provenance:
    """Record what was run."""
    input:
        plan.stamp("cluster"),
    output:
        plan.stamp("provenance"),
    log:
        "logs/provenance.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(plan, "provenance"),
    shell:
        'exec "$PYTHON" "$SCRIPTS/provenance.py" $RUN {log} {threads}'
