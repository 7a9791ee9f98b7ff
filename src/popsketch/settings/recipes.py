"""A simulation's recipe, from users' YAML."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from popsketch.core.errors import UsageError
from popsketch.settings.recipe import Recipe
from popsketch.settings.yaml_text import read_yaml


def read_recipe(path: Path) -> Recipe:
    return recipe_of(read_yaml(path), str(path))


def recipe_of(texts: dict[str, Any], source: str) -> Recipe:
    known = [field.name for field in fields(Recipe)]
    if unknown := sorted(set(texts) - set(known)):
        raise UsageError(f"{source}: {unknown[0]!r} is not one of {', '.join(known)}.")
    values: dict[str, Any] = {}
    for name, text in texts.items():
        try:
            values[name] = int(text) if str(text).isdecimal() else float(text)
        except (TypeError, ValueError):
            values[name] = text
    return Recipe(**values)
