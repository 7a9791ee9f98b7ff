"""From Snakemake's `config` to the settings of each target."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from popsketch.core.errors import PopsketchError, UsageError
from popsketch.core.locks import RunLock
from popsketch.settings import bundle
from popsketch.settings.values import (
    Settings,
    assigned_settings,
    config_settings,
    merge_settings,
    read_settings,
)
from popsketch.settings.yaml_text import read_yaml

LOCKED: list[RunLock] = []  # already, if `popsketch run` started this Snakemake


@contextmanager
def plain_errors() -> Iterator[None]:
    """Show messages, and end on an error without the traceback that Snakemake would add."""
    log = logging.getLogger("popsketch")
    if not log.handlers:
        log.setLevel(logging.INFO)
        log.addHandler(logging.StreamHandler())
    try:
        yield
    except PopsketchError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(error.exit_code) from error


def lock_folder(out: str) -> None:
    with plain_errors():
        LOCKED[:] = LOCKED or [RunLock(Path(out))]


def layers_of(
    config: Mapping[str, Any], files: Iterable[Path] = (), assignments: Iterable[str] = ()
) -> list[Settings]:
    """What came from `files` and `assignments` is read again from them, as it was typed.

    In `config` the sample 001334 has become 732, and a path has lost its file's folder.
    """
    typed = [*(read_settings(Path(file)) for file in files), assigned_settings(assignments)]
    others = {name: config[name] for name in config if not any(name in layer for layer in typed)}
    return [config_settings(others), *typed]


def is_assignment(settings: Settings) -> bool:
    """Settings may serve both a run and later batches: then the run's folder is the model's."""
    if not settings["model"] or not settings["queries"]:
        return False
    has_input, out = (
        settings["input"] or settings["simulate"],
        Path(settings["output"] or "results"),
    )
    return not has_input or not Path(settings["model"]).resolve().is_relative_to(out.resolve())


def example_settings(layers: list[Settings], out: str) -> Settings:
    """The example's, under the user's. It never replaces the results of anything else."""
    example = read_settings(bundle.EXAMPLE)
    ran = read_yaml(Path(out, "config.yaml")) if Path(out, "config.yaml").is_file() else {}
    is_example = Path(ran.get("simulate", "")).name == Path(example["simulate"]).name
    if (
        Path(out, "clusters.csv").exists()
        and not is_example
        and (ran or Path(out, "model").exists())
    ):
        raise UsageError(f"No input is set, and {out} holds results that are not the example's.")
    return merge_settings([example, *layers, {"output": out}])


def paper_settings(layers: list[Settings]) -> Settings:
    return merge_settings([read_settings(bundle.PAPER), *layers])["paper"]
