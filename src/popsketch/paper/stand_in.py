"""Simulated data in place of a set that is absent."""

from pathlib import Path
from typing import Any

from popsketch.settings.recipe import Recipe
from popsketch.simulate.write import simulate


def simulate_stand_in(recipe: dict[str, Any], kind: str, labels: Path) -> None:
    simulate(Recipe(**recipe), labels.parent, [kind], gzip_assemblies=True)
