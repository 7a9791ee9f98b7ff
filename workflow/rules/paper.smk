from popsketch.paper.experiments import experiments, job_argument, table_job

with launch.plain_errors():
    planned_experiments = experiments(settings["paper"])
    input_states = {name: one.input_state() for name, one in planned_experiments.items()}
datasets = settings["paper"]["datasets"]
tables = {}
for one in planned_experiments.values():
    for number in one.tables:
        tables.setdefault(one.table_file(number), (number, []))[1].append(one)


workdir: settings["output"]


shell.prefix(launch.shell_prefix(in_conda))


wildcard_constraints:
    dataset=r"[A-Za-z0-9]+",
    name=r"\w+",


localrules:
    paper_run,


rule paper:
    input:
        [f"{table}.md" for table in tables],
        [f"{stem}.png" for one in planned_experiments.values() for stem in one.figures.values()],


rule paper_labels:
    """Download and verify the published labels."""
    output:
        "downloads/{dataset}/labels.tsv",
    log:
        "logs/labels.{dataset}.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.doubling(1000, 60),
    params:
        job=lambda wildcards, output: job_argument(
            "download.download_labels",
            url=datasets[wildcards.dataset]["source"]["url"],
            sha256=datasets[wildcards.dataset]["source"]["labels_sha256"],
            path=output[0],
        ),
    shell:
        '"$PYTHON" "$SCRIPTS/paper.py" {params.job:q} 2>&1 | tee {log}'


rule paper_assemblies:
    """Download and verify the assemblies."""
    input:
        "downloads/{dataset}/labels.tsv",
    output:
        directory("downloads/{dataset}/assemblies"),
    log:
        "logs/assemblies.{dataset}.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.doubling(1000, 60),
    params:
        job=lambda wildcards, output: job_argument(
            "download.download_assemblies",
            url=datasets[wildcards.dataset]["source"]["url"],
            sha256=datasets[wildcards.dataset]["source"]["assemblies_sha256"],
            labels=f"downloads/{wildcards.dataset}/labels.tsv",
            folder=output[0],
        ),
    shell:
        '"$PYTHON" "$SCRIPTS/paper.py" {params.job:q} 2>&1 | tee {log}'


rule paper_stand_in:
    """Simulate data in place of a set that is absent."""
    output:
        touch("data/{name}.done"),
    log:
        "logs/stand_in.{name}.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.doubling(4000, 60),
    params:
        job=lambda wildcards: planned_experiments[wildcards.name].stand_in_job(),
    shell:
        '"$PYTHON" "$SCRIPTS/paper.py" {params.job:q} 2>&1 | tee {log}'


rule paper_run:
    """An ordinary run, whose shards serve every seed."""
    input:
        lambda wildcards: planned_experiments[wildcards.name].made_inputs,
    output:
        touch("runs/{name}.done"),
    log:
        "logs/run.{name}.log",
    conda:
        "../../envs/popsketch.yaml"
    threads: 8
    resources:
        **needs.doubling(4000, 60),
    params:
        arguments=lambda wildcards: planned_experiments[wildcards.name].run_arguments,
        state=lambda wildcards: input_states[wildcards.name],
    shell:
        '"$LAUNCHER" -m popsketch run {params.arguments:q} --cores {threads} 2>&1 | tee {log}'


rule paper_trials:
    """Cluster with a few seeds, or with no projection."""
    input:
        "runs/{name}.done",
    output:
        "trials/{name}/{part}.json",
    log:
        "logs/trials.{name}.{part}.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.doubling(4000, 60),
    params:
        job=lambda wildcards, output: job_argument(
            "trials.run_trials",
            experiment=planned_experiments[wildcards.name].described(),
            part=wildcards.part,
            path=output[0],
        ),
    shell:
        '"$PYTHON" "$SCRIPTS/paper.py" {params.job:q} 2>&1 | tee {log}'


rule paper_table:
    """One of tables I to IV."""
    input:
        lambda wildcards: [
            path for one in tables[f"tables/{wildcards.name}"][1] for path in one.trial_files
        ],
    output:
        multiext("tables/{name}", ".md", ".tsv"),
    log:
        "logs/{name}.log",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.doubling(1000, 60),
    params:
        job=lambda wildcards: table_job(*tables[f"tables/{wildcards.name}"]),
    shell:
        '"$PYTHON" "$SCRIPTS/paper.py" {params.job:q} 2>&1 | tee {log}'


for one in planned_experiments.values():

    rule:
        name:
            f"paper_figures_{one.name}"
        input:
            one.trial_files,
        output:
            [f"{stem}.{ending}" for stem in one.figures.values() for ending in ("pdf", "png")],
        log:
            f"logs/figures.{one.name}.log",
        conda:
            "../../envs/popsketch.yaml"
        resources:
            **needs.doubling(4000, 60),
        params:
            job=lambda wildcards, one=one: job_argument(
                "figures.write_figures", experiment=one.described()
            ),
        shell:
            '"$PYTHON" "$SCRIPTS/paper.py" {params.job:q} 2>&1 | tee {log}'
