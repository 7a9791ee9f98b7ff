"""The jobs up to the projection, one after another in this process."""

from pathlib import Path

from popsketch.formats.matrix import Matrix
from popsketch.pipeline.job import Job
from popsketch.pipeline.plan import Plan
from popsketch.pipeline.planning import make_plan
from popsketch.settings.values import Settings, changed_settings
from popsketch.sources.matrix.build import write_matrix_shard
from popsketch.steps import projecting, reading, surveying
from popsketch.store.layout import SHARDS


def project_here(source: Path | Matrix, settings: Settings, out: Path, threads: int) -> Job:
    """The job that would cluster next."""
    settings = settings | {"output": str(out), "shards": 1}
    if isinstance(source, Matrix):
        changed = changed_settings(settings)
        plan = Plan(out, settings, settings, changed, "matrix", {"project": "only"})
        write_matrix_shard(source, out / SHARDS, "X")
    else:
        plan = make_plan(settings | {"input": str(source.absolute())}, [], 1)
        for pack, file in zip(plan.packs, plan.pack_files, strict=True):
            if not (out / file).exists():
                reading.count(Job(plan, threads, pack))
        if not plan.packs:
            (reading.matrix if plan.kind == "matrix" else reading.snps)(Job(plan, threads, ""))
    job = Job(plan, threads, "0")
    for work in (surveying.survey, projecting.project, projecting.add_up):
        work(job)
    return job
