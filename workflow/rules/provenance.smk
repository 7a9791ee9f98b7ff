rule provenance:
    """Record what was run, and clear away what an earlier run left. It comes last."""
    input:
        edits_kept("provenance"),
        [path for name, path in declared.items() if is_result(name)],
        fit=out("fit.json"),
    output:
        record=out("provenance.json"),
        config=out("config.yaml"),
    log:
        out("logs/provenance.log"),
    localrule: True
    conda:
        "../../envs/popsketch.yaml"
    params:
        step="steps.housekeeping.provenance",
        given=run.given,
        shards=untracked(run.shards),
        command=untracked(sys.argv),
        read_by=untracked(lambda wildcards: run.read_by()),
        declared=untracked(lambda wildcards: list(declared)),
        context=context,
    script:
        "../../scripts/step.py"
