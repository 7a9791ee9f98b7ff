from popsketch.paper.experiments import experiments

paper_folder = results_folder("results/paper")
with launch.plain_errors():
    paper = launch.paper_settings(layers)
    planned = experiments(paper, paper_folder)
paper_context = job_context(paper_folder)
tables = {}
for one in planned.values():
    for number in one.tables:
        tables.setdefault(one.table_file(number), (number, []))[1].append(one)


rule paper:
    input:
        [f"{table}.md" for table in tables],
        [f"{stem}.png" for one in planned.values() for stem in one.figures.values()],


rule paper_labels:
    """Download and verify the published labels. A cluster's nodes may have no network."""
    output:
        labels=in_paper("downloads/{dataset}/labels.tsv"),
    log:
        in_paper("logs/labels.{dataset}.log"),
    localrule: True
    conda:
        "../../envs/popsketch.yaml"
    params:
        step="paper.download.download_labels",
        url=lambda wildcards: paper["datasets"][wildcards.dataset]["source"]["url"],
        sha256=lambda wildcards: paper["datasets"][wildcards.dataset]["source"]["labels_sha256"],
        context=paper_context,
    script:
        "../../scripts/step.py"


rule paper_assemblies:
    """Download and verify the assemblies."""
    input:
        labels=in_paper("downloads/{dataset}/labels.tsv"),
    output:
        folder=directory(in_paper("downloads/{dataset}/assemblies")),
    log:
        in_paper("logs/assemblies.{dataset}.log"),
    localrule: True
    conda:
        "../../envs/popsketch.yaml"
    params:
        step="paper.download.download_assemblies",
        url=lambda wildcards: paper["datasets"][wildcards.dataset]["source"]["url"],
        sha256=lambda wildcards: paper["datasets"][wildcards.dataset]["source"]["assemblies_sha256"],
        context=paper_context,
    script:
        "../../scripts/step.py"


rule paper_trials:
    """Cluster a run's shards with a few seeds, or with no projection."""
    input:
        lambda wildcards: str(planned[wildcards.name].run / "report.html"),
    output:
        path=in_paper("trials/{name}/{part}.json"),
    log:
        in_paper("logs/trials.{name}.{part}.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.doubling(4000, 60),
    params:
        step="paper.trials.run_trials",
        experiment=lambda wildcards: planned[wildcards.name].described(),
        part=lambda wildcards: wildcards.part,
        context=paper_context,
    script:
        "../../scripts/step.py"


rule paper_table:
    """One of tables I to IV."""
    input:
        lambda wildcards: [path for one in in_table(wildcards)[1] for path in one.trial_files],
    output:
        multiext(in_paper("tables/{name}"), ".md", ".tsv"),
    log:
        in_paper("logs/{name}.log"),
    localrule: True
    conda:
        "../../envs/popsketch.yaml"
    params:
        step="paper.tables.write_paper_table",
        number=lambda wildcards: in_table(wildcards)[0],
        experiments=lambda wildcards: [one.described() for one in in_table(wildcards)[1]],
        context=paper_context,
    script:
        "../../scripts/step.py"


for one in planned.values():
    prefix = f"paper_{one.name}_"

    module:
        name: prefix
        snakefile:
            "../Snakefile"
        config:
            one.run_config

    use rule * from prefix as prefix*

    if one.stand_in:

        rule:
            name:
                f"{prefix}stand_in"
            output:
                one.input if one.route == "snps" else directory(one.input),
                labels=one.labels,
            log:
                in_paper(f"logs/stand_in.{one.name}.log"),
            conda:
                "../../envs/popsketch.yaml"
            resources:
                **needs.doubling(4000, 60),
            params:
                step="paper.stand_in.simulate_stand_in",
                recipe=one.stand_in,
                kind=one.run_config["format"],
                context=paper_context,
            script:
                "../../scripts/step.py"

    rule:
        name:
            f"{prefix}figures"
        input:
            one.trial_files,
        output:
            [f"{stem}.{ending}" for stem in one.figures.values() for ending in ("pdf", "png")],
        log:
            in_paper(f"logs/figures.{one.name}.log"),
        conda:
            "../../envs/popsketch.yaml"
        resources:
            **needs.doubling(4000, 60),
        params:
            step="paper.figures.write_figures",
            experiment=one.described(),
            context=paper_context,
        script:
            "../../scripts/step.py"
