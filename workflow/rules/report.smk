viewer_files = ["README.txt", "tree.nwk", "tree.tre", "microreact.csv", "phandango.csv"]
viewer_files += ["grapetree.tsv", "renamed.tsv"]
viewer_files += [f"itol_level_{level + 1}.txt" for level in range(run.levels)]
if not run.kind.is_table:
    viewer_files += [
        "itol_strain.txt",
        *(f"itol_snps_{snps}.txt" for snps in sorted(set(settings["snps"]))),
    ]
figures = ["sizes", "tree", "map", "distances"] + ["values"] * run.kind.is_table


rule report:
    """Write report.html, the figures and the viewer files."""
    input:
        edits_kept("report"),
        side_inputs("reference", "metadata", "tree"),
        [out(name) for name in (*fit_results, "summary.tsv", "metrics.tsv", "projection.parquet")],
    output:
        report(out("report.html"), category="Clusters"),
        [report(out(f"figures/{name}.png"), category="Figures") for name in figures],
        [out(f"figures/{name}.svg") for name in figures],
        [out(f"viewers/{name}") for name in viewer_files],
    log:
        out("logs/report.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "report"),
    params:
        step="steps.reporting.report",
        version=2,
        settings=run.using("reference", "metadata", "columns", "tree"),
        contents=lambda wildcards: run.contents("reference", "metadata", "tree"),
        context=context,
    script:
        "../../scripts/step.py"
