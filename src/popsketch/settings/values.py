"""A run's settings: typed and checked by the schema, from files and from the command line."""

import difflib
import math
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from popsketch.core.errors import UsageError
from popsketch.settings import bundle
from popsketch.settings.yaml_text import parse_yaml, read_yaml

Settings = dict[str, Any]

_UNSET = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_TYPE_NAMES = {
    "string": "one piece of text",
    "array": "a list, such as [a, b]",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "a group of settings",
}
_BOUND_NAMES = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}


@cache
def schema() -> dict[str, dict[str, Any]]:
    """Each setting's schema, by name."""
    return yaml.safe_load(bundle.SCHEMA.read_bytes())["properties"]


def defaults() -> Settings:
    return {name: entry.get("default") for name, entry in schema().items()}


def changed_settings(settings: Settings) -> list[str]:
    return [name for name, default in defaults().items() if settings.get(name, default) != default]


def read_settings(path: Path) -> Settings:
    """What one file sets. Its relative paths start from its own folder."""
    folder = path.absolute().parent.resolve()
    folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return typed_settings(read_yaml(path), folder, f"{path}: ")


def assigned_settings(assignments: Iterable[str]) -> Settings:
    """What Snakemake's `--config name=value` sets."""
    texts = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        nested = schema().get(name, {}).get("type") in ("array", "object") and text[:1] in "[{"
        texts[name] = parse_yaml(text, f"--config {name}") if nested else text
    return typed_settings(texts, Path(), "--config: ")


def config_settings(config: Mapping[str, Any]) -> Settings:
    """What Snakemake's `config` sets. Its relative paths start from the working folder."""
    return typed_settings(_as_text(config), Path(), "config: ")


def absolute_paths(settings: Settings) -> Settings:
    """Until here paths are spelt as given, because Snakemake matches files by their spelling."""
    paths = (name for name, entry in schema().items() if entry.get("format") == "path")
    return settings | {
        name: str(Path(settings[name]).absolute()) for name in paths if settings[name]
    }


def typed_settings(texts: Mapping[str, Any], folder: Path, source: str = "") -> Settings:
    settings = {}
    for name, text in texts.items():
        if name not in schema():
            raise UsageError(f"{source}{name!r} is not a setting. {_suggestion(name)}")
        entry = schema()[name]
        if text in _UNSET:
            settings[name] = entry.get("default")
            continue
        value = _typed(text, entry, folder)
        if fault := best_match(Draft202012Validator(entry).iter_errors(value)):
            if isinstance(text, dict) and entry["type"] == "object":
                place = ".".join(map(str, [name, *fault.absolute_path]))
                raise UsageError(f"{source}{place}: {fault.message}.")
            raise UsageError(f"{source}{name} must be {_allowed(entry)}, not {text!r}.")
        settings[name] = value
    return settings


def merge_settings(layers: Iterable[Settings]) -> Settings:
    """The defaults under each layer in turn. An input replaces a simulation, and the reverse."""
    settings = defaults()
    for layer in layers:
        if layer.get("input") and layer.get("simulate"):
            raise UsageError("input and simulate are both set. Keep one.")
        if layer.get("input") or layer.get("simulate"):
            settings |= {"input": None, "simulate": None}
        settings = _overlaid(settings, layer)
    return settings | {"exclude": sorted(set(settings["exclude"]))}


def _as_text(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): _as_text(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return "" if value is None else str(value)


def _overlaid(under: Any, over: Any) -> Any:
    if not isinstance(under, dict) or not isinstance(over, dict):
        return over
    return under | {name: _overlaid(under.get(name), value) for name, value in over.items()}


def _typed(text: Any, entry: dict[str, Any], folder: Path) -> Any:
    """The value that the text stands for; or the text itself, for the schema to judge."""
    kind = entry["type"]
    if isinstance(text, dict):
        other = entry.get("additionalProperties") or {"type": "string"}
        inner = entry.get("properties", {})
        return {
            key: _typed(text[key], inner.get(key, other), folder)
            for key in text
            if text[key] not in _UNSET
        }
    if isinstance(text, list):
        return [_typed(item, entry.get("items", entry), folder) for item in text]
    if entry.get("format") == "path":
        return str(folder / os.path.expanduser(text))
    if kind == "array":
        items = text.split(",") if entry.get("commas") else [text]
        return [_typed(item.strip(), entry["items"], folder) for item in items]
    if kind == "string" and "enum" not in entry:
        return text
    word = text.strip().lower()
    if kind == "boolean":
        return _BOOLEANS.get(word, text)
    with suppress(ValueError):
        if "integer" in kind:
            return int(word)
        if kind == "number" and math.isfinite(float(word)):
            return float(word)
    return word


def _allowed(entry: dict[str, Any]) -> str:
    if "enum" in entry:
        return "one of " + ", ".join(entry["enum"])
    kind = entry["type"]
    noun = _TYPE_NAMES[kind] if isinstance(kind, str) else f"auto or {_TYPE_NAMES[kind[0]]}"
    bounds = [f"{words} {entry[key]:,}" for key, words in _BOUND_NAMES.items() if key in entry]
    return f"{noun} ({' and '.join(bounds)})" if bounds else noun


def _suggestion(name: str) -> str:
    close = difflib.get_close_matches(name.lower().replace("-", "_"), schema(), n=1)
    return f"Did you mean {close[0]!r}?" if close else f"The settings are {', '.join(schema())}."
