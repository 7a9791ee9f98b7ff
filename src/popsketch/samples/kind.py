"""What kind of input a path is."""

from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.kinds import InputKind
from popsketch.core.quiet import quietly
from popsketch.samples.listing import list_input


def input_kind(path: Path) -> InputKind:
    with quietly():
        return list_input(path, must_exist=False).kind


def check_kind(path: Path, fitted: InputKind) -> None:
    if (kind := input_kind(path)) != fitted:
        raise InputError(
            f"{path}: is {kind.described}, and the model was fitted on {fitted.described}. "
            "Give the new genomes in the same form."
        )
