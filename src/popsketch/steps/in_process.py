"""The steps up to the projection, one after another in this process."""

from pathlib import Path

from popsketch.core.kinds import MATRIX
from popsketch.formats.matrix import Matrix
from popsketch.settings.methods import chosen_loci
from popsketch.settings.run import Run, describe_run
from popsketch.settings.values import Settings
from popsketch.sources.matrix.build import write_matrix_shard
from popsketch.steps import calling, counting, projecting, reading, surveying
from popsketch.store.layout import MATRIX_FILE, SHARDS, SNPS_FILE, SURVEY_FILE


def project_here(source: Path | Matrix, settings: Settings, out: Path, threads: int) -> Settings:
    """Write `out/shards` and `out/projection.parquet`, and return the steps' settings."""
    settings, shards = settings | {"output": str(out)}, out / SHARDS
    if isinstance(source, Matrix):
        run = Run(settings, settings, MATRIX, [])
        write_matrix_shard(source, shards, "X")
    else:
        run = describe_run(settings | {"input": str(source)}, jobs=1)
        for name, pack in run.packs.items():
            counting.count(run.pack_details(name), out / pack.file)
        if run.packs:
            calling.call(out, run.settings, run.packs_in_use(), (0, 1))
        if run.kind.rule == "snps":
            reading.snps(run.settings, shards / SNPS_FILE, threads)
        if run.kind.rule == "matrix":
            reading.matrix(run.settings, shards / MATRIX_FILE)
    survey, part = shards / SURVEY_FILE, shards / "part.npz"
    with_loci = run.settings | {"loci": chosen_loci(run.settings, run.kind)}
    surveying.survey(
        with_loci, run.kind.name, run.packs_in_use(), run.sample_files(), survey, threads
    )
    projecting.project(run.settings, survey, (0, 1), part)
    projecting.add_up(run.settings, survey, [part], out / "projection.parquet")
    part.unlink()
    return run.settings
