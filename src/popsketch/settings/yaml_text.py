"""Users' YAML, read with every value as the text that was typed.

YAML's own typing would turn the sample 001334 into the octal number 732, and NO into false.
"""

from pathlib import Path
from typing import Any

import yaml

from popsketch.core.errors import InputError, UsageError
from popsketch.samples.text import open_lines


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with open_lines(path) as lines:
            text = "".join(lines)
    except InputError as error:
        raise UsageError(str(error)) from error
    content = parse_yaml(text, str(path)) or {}
    if not isinstance(content, dict):
        raise UsageError(f"{path}: holds no settings. Write one 'name: value' a line.")
    return content


def parse_yaml(text: str, source: str) -> Any:
    try:
        node = yaml.compose(text.expandtabs(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise UsageError(
            f"{place}: is not valid YAML ({getattr(error, 'problem', 'a control character')}). "
            "Write one 'name: value' a line, and put a value with punctuation in single quotes."
        ) from error
    return _content(node, source) if node else ""


def _content(node: yaml.Node, source: str) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value
    if isinstance(node, yaml.SequenceNode):
        return [_content(item, source) for item in node.value]
    lines: dict[str, int] = {}
    for key, _ in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines:
            raise UsageError(f"{source}: {name} is on lines {lines[name]} and {line}. Keep one.")
        lines[name] = line
    return {str(key.value): _content(value, source) for key, value in node.value}
