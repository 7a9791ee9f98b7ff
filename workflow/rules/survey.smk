from popsketch.settings.methods import chosen_loci

# Which sites are core depends on who passes, so for assemblies the survey writes the SNP shard.
surveyed = ["kmers.json", "core.parquet", "snps.parquet"] if run.packs else []
surveyed = [out(f"shards/{name}") for name in surveyed]


rule survey:
    """Measure every sample, and fix those that enter the fit."""
    input:
        shard_files,
    output:
        surveyed,
        verdicts=out("shards/survey.json"),
    log:
        out("logs/survey.log"),
    conda:
        "../../envs/popsketch.yaml"
    threads: 2
    resources:
        **needs.resources(run, "survey"),
    params:
        step="steps.surveying.survey",
        version=2,
        settings=run.using("input", "qc", "k") | {"loci": chosen_loci(run.settings, run.kind)},
        kind=run.kind.name,
        packs=lambda wildcards: run.packs_in_use(),
        files=untracked(lambda wildcards: run.sample_files()),
        context=context,
    script:
        "../../scripts/step.py"


shard_files = [*shard_files, *surveyed]
names_matched = []
if any(run.settings[name] for name in ("reference", "metadata", "tree")):
    names_matched = [out(f"{STATE}/matched.txt")]

    rule match_names:
        """Labels or a tree of other samples stop the run here, before any result is replaced."""
        input:
            side_inputs("reference", "metadata", "tree"),
            verdicts=out("shards/survey.json"),
        output:
            touch(out(f"{STATE}/matched.txt")),
        log:
            out("logs/match_names.log"),
        localrule: True
        conda:
            "../../envs/popsketch.yaml"
        params:
            step="steps.matching.match_names_in",
            settings=run.using("reference", "metadata", "columns", "tree"),
            contents=lambda wildcards: run.contents("reference", "metadata", "tree"),
            context=context,
        script:
            "../../scripts/step.py"
