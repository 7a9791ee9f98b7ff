"""`model.json`, which vouches for the rest of a model."""

import json
from pathlib import Path
from typing import Any

from isal.isal_zlib import crc32

from popsketch.core.errors import DamagedFileError, InputError
from popsketch.core.files import read_json
from popsketch.core.model_index import INDEX

FORMAT_VERSION = 2


def with_checksum(index: dict[str, Any]) -> dict[str, Any]:
    return index | {"crc32": crc32(json.dumps(index, sort_keys=True).encode())}


def read_index(folder: Path) -> dict[str, Any]:
    try:
        index = read_json(folder / INDEX)
        if index["format"] > FORMAT_VERSION:
            raise InputError(
                f"{folder}: is a model of format {index['format']}, newer than this popsketch "
                f"reads ({FORMAT_VERSION}). Upgrade popsketch."
            )
        if index != with_checksum({key: index[key] for key in index if key != "crc32"}):
            raise ValueError("it fails its checksum")
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedFileError(folder / INDEX, error) from error
    return index
