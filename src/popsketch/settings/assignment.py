"""The checks before new genomes are placed, by the command or by the `assign` rule."""

from contextlib import suppress
from pathlib import Path

from popsketch.core.errors import InputError, UsageError
from popsketch.core.files import digest_of
from popsketch.core.model_index import INDEX, find_model
from popsketch.core.quiet import quietly
from popsketch.core.records import content_state, file_state
from popsketch.core.results import check_folder
from popsketch.samples.listing import list_input
from popsketch.settings.values import Settings

ASSIGN_RESULTS = ("clusters.csv", "qc.tsv")


def check_assignment(settings: Settings) -> None:
    model, out = find_model(Path(settings["model"])), Path(settings["output"])
    if (out / "projection.parquet").exists() or out.resolve().is_relative_to(model.resolve()):
        raise UsageError(f"{out}: holds a run's results. Give another folder for the new genomes.")
    check_folder(out, ASSIGN_RESULTS, [settings["queries"]])


def batch_digest(settings: Settings) -> str:
    """Changes with the model, the queries' files, and how they are read."""
    queries = Path(settings["queries"])
    files = [queries]
    # The job says what is wrong with queries that cannot be listed.
    with quietly(), suppress(InputError):
        files += list_input(queries).files
    model = content_state(find_model(Path(settings["model"])) / INDEX)
    return digest_of([model, settings["missing_as_reference"], *map(file_state, files)])
