viewer_files = ["README.txt", "tree.nwk", "tree.tre", "microreact.csv", "phandango.csv"]
viewer_files += ["grapetree.tsv", "renamed.tsv"]
viewer_files += [f"itol_level_{level + 1}.txt" for level in range(run.levels)]


rule report:
    """Write report.html and the viewer files."""
    input:
        edits_kept("report"),
        side_inputs("reference", "metadata", "tree"),
        [out(name) for name in (*fit_results, "summary.tsv", "metrics.tsv", "projection.parquet")],
    output:
        report(out("report.html"), category="Clusters"),
        [out(f"viewers/{name}") for name in viewer_files],
    log:
        out("logs/report.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "report"),
    params:
        step="steps.reporting.report",
        version=1,
        settings=run.using("reference", "metadata", "columns", "tree"),
        contents=lambda wildcards: run.contents("reference", "metadata", "tree"),
        context=context,
    script:
        "../../scripts/step.py"
