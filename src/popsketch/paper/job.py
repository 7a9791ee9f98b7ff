"""Running one job of the paper's rules."""

import json
import logging
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from popsketch.pipeline.launch import plain_errors


def run_paper_job() -> None:
    """The one argument is from `experiments.job_argument`."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    logging.basicConfig(format="%(message)s")
    logging.getLogger("popsketch").setLevel(logging.INFO)
    job = json.loads(sys.argv[1])
    module, _, function = job["function"].partition(".")
    with plain_errors():
        getattr(import_module(f"popsketch.paper.{module}"), function)(**job["arguments"])


def simulate_stand_in(recipe: dict[str, Any], route: str, folder: str) -> None:
    from popsketch.settings.recipe import Recipe
    from popsketch.simulate.write import simulate

    kind = "alignment" if route == "snps" else "assemblies"
    simulate(Recipe(**recipe), Path(folder), [kind], gzip_assemblies=True)
