MODEL_TABLES = {"count": ("links", "core", "kmers"), "snps": ("links", "sites", "gaps")}
fit_results = ["clusters.csv", "qc.tsv", "fit.json", "dendrogram.nwk"]
if run.method == "rp-baps":
    model_tables = ["genomes", "loci", *MODEL_TABLES.get(run.kind.rule, ())]
    fit_results += ["model/model.json", *(f"model/{table}.parquet" for table in model_tables)]
if not run.kind.is_table:
    fit_results += ["tree.nwk", "neighbours.tsv", "links.tsv"]
if not run.kind.is_table and run.method == "rp-baps" and settings["loci"] != "kmers":
    fit_results += ["defining_snps.tsv"]
if settings["previous"]:
    fit_results += ["changes.tsv", "moved.tsv"]
if settings["components"]:
    fit_results += ["components.tsv", "explained_variance.tsv"]


rule cluster:
    """Find, name and describe the clusters, and make the model."""
    input:
        shard_files,
        given(run.previous_index, setting="previous"),
        side_inputs("tree") if settings["cut_tree"] else [],
        verdicts=out("shards/survey.json"),
        projection=out("projection.parquet"),
    output:
        staged=directory(out(STAGED_FIT)),
    log:
        out("logs/cluster.log"),
    conda:
        "../../envs/popsketch.yaml"
    threads: 8
    resources:
        **needs.resources(run, "cluster"),
    params:
        step="steps.clustering.cluster",
        version=2,
        settings=run.using(
            "method",
            "projection",
            "epsilon",
            "seed",
            "loci",
            "input",
            "qc",
            "previous",
            "cut_tree",
            "snps",
            "levels",
            "clusters",
            "distance",
            "bandwidth",
            "components",
        )
        | {"tree": settings["cut_tree"] and run.settings["tree"]},
        read_by=untracked(lambda wildcards: run.read_by()),
        contents=lambda wildcards: [
            run.previous_state,
            settings["cut_tree"] and run.contents("tree"),
        ],
        context=context,
    script:
        "../../scripts/step.py"


rule publish:
    """Put the fit in its place. Were these the outputs of `cluster`, its failure would lose them."""
    input:
        edits_kept("publish"),
        names_matched,
        staged=out(STAGED_FIT),
    output:
        [out(name) for name in fit_results],
    log:
        out("logs/publish.log"),
    localrule: True
    conda:
        "../../envs/popsketch.yaml"
    params:
        step="steps.housekeeping.publish",
        context=context,
    script:
        "../../scripts/step.py"
