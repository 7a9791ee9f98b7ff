rule summary:
    """Tabulate the clusters, with their metadata, and test them on the user's phylogeny."""
    input:
        edits_kept("summary"),
        side_inputs("tree", "reference", "metadata"),
        out("fit.json"),
        clusters=out("clusters.csv"),
        staged=out(STAGED_FIT),
    output:
        table=out("summary.tsv"),
    log:
        out("logs/summary.log"),
    localrule: True
    conda:
        "../../envs/popsketch.yaml"
    params:
        step="steps.evaluate.summary",
        version=2,
        settings=run.using("tree", "reference", "metadata", "columns"),
        contents=lambda wildcards: run.contents("tree", "reference", "metadata"),
        context=context,
    script:
        "../../scripts/step.py"


rule evaluate:
    """Score the clusters against the reference labels."""
    input:
        edits_kept("evaluate"),
        side_inputs("reference"),
        clusters=out("clusters.csv"),
    output:
        table=out("metrics.tsv"),
    log:
        out("logs/evaluate.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "evaluate"),
    params:
        step="steps.evaluate.evaluate",
        version=1,
        settings=run.using("reference"),
        contents=lambda wildcards: run.contents("reference"),
        context=context,
    script:
        "../../scripts/step.py"
