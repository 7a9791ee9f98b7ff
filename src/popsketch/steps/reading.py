"""From the input to shards."""

from pathlib import Path

from popsketch.pipeline.job import Job
from popsketch.pipeline.outputs import SIMULATED
from popsketch.samples.packs import PACK_FOLDER
from popsketch.store.layout import SHARDS


def simulate(job: Job) -> None:
    from popsketch.settings.recipes import read_recipe
    from popsketch.simulate import write

    recipe = read_recipe(Path(job.plan.settings["simulate"]))
    write.simulate(recipe, job.plan.out / SIMULATED, ["alignment"])


def count(job: Job) -> None:
    from popsketch.sources.assemblies.count import count_pack

    plan = job.plan
    assemblies = {name: Path(path) for name, path in plan.packs[job.item].items()}
    count_pack(assemblies, plan.settings["k"], plan.out / SHARDS / PACK_FOLDER / job.item)


def snps(job: Job) -> None:
    from popsketch.sources.snps.build import build_snp_shards

    settings = job.plan.settings
    build_snp_shards(
        Path(settings["input"]),
        job.plan.out / SHARDS,
        exclude=settings["exclude"],
        missing_as_reference=settings["missing_as_reference"],
        threads=job.threads,
    )


def matrix(job: Job) -> None:
    from popsketch.sources.matrix.build import build_matrix_shard

    settings = job.plan.settings
    build_matrix_shard(Path(settings["input"]), job.plan.out / SHARDS, settings["exclude"])
