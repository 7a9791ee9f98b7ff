from popsketch.store.layout import called_files

sites_file, constant_file = called_files("{shard}")
pack_files = shard_files
called = [out(f"shards/{name}") for shard in range(run.shards) for name in called_files(shard)]
shard_files = [*pack_files, *called]


rule call:
    """Call the split k-mers of one range of sites, in every genome."""
    input:
        pack_files,
    output:
        sites=out(f"shards/{sites_file}"),
        constant=out(f"shards/{constant_file}"),
    log:
        out("logs/call.{shard}.log"),
    wildcard_constraints:
        shard=r"\d+",
    conda:
        "../../envs/popsketch.yaml"
    resources:
        **needs.resources(run, "call"),
    params:
        step="steps.calling.call",
        version=2,
        settings=run.using("k"),
        packs=lambda wildcards: run.packs_in_use(),
        share=lambda wildcards: (int(wildcards.shard), run.shards),
        context=context,
    script:
        "../../scripts/step.py"
