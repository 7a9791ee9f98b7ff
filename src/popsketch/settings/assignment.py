"""The checks before new genomes are placed, by the command or by the `assign` rule."""

from contextlib import suppress
from pathlib import Path

from popsketch.core.errors import InputError, UsageError
from popsketch.core.files import digest_of, read_json
from popsketch.core.model_index import INDEX, find_model
from popsketch.core.quiet import quietly
from popsketch.core.records import content_state, file_state
from popsketch.core.results import check_folder
from popsketch.samples.listing import list_input
from popsketch.settings.values import Settings

ASSIGN_RESULTS = ("clusters.csv", "qc.tsv", "batch.json", "report.html")

_MOST_BYTES_READ = 200_000_000


def check_assignment(settings: Settings) -> None:
    model, out = find_model(Path(settings["model"])), Path(settings["output"])
    if (out / "projection.parquet").exists() or out.resolve().is_relative_to(model.resolve()):
        raise UsageError(f"{out}: holds a run's results. Give another folder for the new genomes.")
    check_folder(out, ASSIGN_RESULTS, filter(None, [settings["queries"], settings["metadata"]]))
    if (out / "clusters.csv").exists() and Path(settings["queries"]).exists():
        _refuse_another_batch(out, settings)


def _refuse_another_batch(out: Path, settings: Settings) -> None:
    """The same batch may be placed again, in any model."""
    about = {}
    with suppress(FileNotFoundError, ValueError):
        about = read_json(out / "batch.json")
    if about.get("batch") != batch_identity(settings):
        held = f" ({about['input']}, as it was then)" if "input" in about else ""
        raise UsageError(
            f"{out}: holds the results of another batch{held}. Give a new folder for this one, "
            "or remove that folder first."
        )


def batch_identity(settings: Settings) -> str:
    """Names cannot tell, since labs reuse theirs each week. Large batches go by sizes and dates."""
    files = [path for path in _files(settings) if path.is_file()]
    sizes = [path.stat().st_size for path in files]
    if sum(sizes) <= _MOST_BYTES_READ:
        return digest_of([[path.name, content_state(path)] for path in files])
    return digest_of([sizes, [[path.name, path.stat().st_mtime_ns] for path in files]])


def batch_digest(settings: Settings) -> str:
    """Changes with the model, the queries' files, how they are read, and the metadata."""
    model = content_state(find_model(Path(settings["model"])) / INDEX)
    shown = [content_state(settings["metadata"]), settings["columns"]]
    files = map(file_state, _files(settings))
    return digest_of([model, settings["missing_as_reference"], shown, *files])


def _files(settings: Settings) -> list[Path]:
    files = [queries := Path(settings["queries"])]
    # The job says what is wrong with queries that cannot be listed.
    with quietly(), suppress(InputError):
        files += list_input(queries).files
    return list(dict.fromkeys(files))
