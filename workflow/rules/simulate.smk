rule simulate:
    """Make the population of a recipe."""
    input:
        side_inputs("simulate"),
    output:
        alignment=out("simulated/snps.fa"),
        truth=out("simulated/truth.tsv"),
    log:
        out("logs/simulate.log"),
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "simulate"),
    params:
        step="steps.reading.simulate",
        version=1,
        contents=lambda wildcards: run.contents("simulate"),
        settings=untracked(run.using("simulate")),
        context=context,
    script:
        "../../scripts/step.py"
