"""Finding a model. Cheap to import: the Snakefile does."""

from pathlib import Path

from popsketch.core.errors import InputError

MODEL = "model"
INDEX = "model.json"


def find_model(path: Path) -> Path:
    for folder in (path, path / MODEL):
        if (folder / INDEX).is_file():
            return folder
    raise InputError(
        f"{path}: holds no model ({INDEX}). Give a finished rp-baps run's folder, or its model/."
    )
