shard_files = [out(pack.file) for pack in run.packs.values()]


rule count:
    """Count the k-mers of one pack of genomes. Its name stands for its settings and its genomes."""
    input:
        lambda wildcards: (
            given(*run.files_in(wildcards.pack)) if run.samples else given(run.settings["input"])
        ),
    output:
        pack=out("shards/kmers/pack-{pack}.parquet"),
    log:
        out("logs/count.{pack}.log"),
    wildcard_constraints:
        # A pack that has lost a genome is kept for the others, and never written again.
        pack="|".join(name for name, pack in run.packs.items() if pack.whole) or "none",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "count"),
    params:
        step="steps.counting.count",
        details=untracked(lambda wildcards: run.pack_details(wildcards.pack)),
        reads=untracked(lambda wildcards: run.files_in(wildcards.pack)),
        context=context,
    script:
        "../../scripts/step.py"
