rule keep_edits:
    """Set aside a rule's results that are not as it wrote them: Snakemake is about to remove them."""
    output:
        listing=out(f"{STATE}/spoilt/{{rule}}.txt"),
    log:
        out("logs/keep_edits.{rule}.log"),
    localrule: True
    conda:
        "../../envs/popsketch.yaml"
    params:
        step="steps.housekeeping.keep_edits",
        spoilt=untracked(lambda wildcards: spoilt_by(wildcards.rule)),
        context=job_context(real_folder()),
    script:
        "../../scripts/step.py"
