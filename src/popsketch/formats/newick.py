"""Newick trees, in and out, at any depth.

Biopython's parser passes over what it does not understand (it reads `a b` as `b`), so a damaged
tree would be misread in silence. Underscores are kept as they are, both ways.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from popsketch.core.errors import InputError
from popsketch.core.trees import Tree
from popsketch.samples.text import open_lines

_PLAIN = re.compile(r"""[^\s()\[\]':;,"]+""")
_QUOTED = r"'(?:[^']|'')*+'"
_COMMENT = r"\[[^\]]*\]"
_WORD = r"[^\s()\[\]:;,]"
_TOKEN = re.compile(rf"""{_COMMENT}|{_QUOTED}|"[^"]*"|(?!'){_WORD}++(?: +{_WORD}++)*|\S""")
_STATEMENT = re.compile(rf"(?:{_COMMENT}|(?<!\w){_QUOTED}|[^;])++;?")
_NEXUS_TREE = re.compile(rf"(?:\s|{_COMMENT})*+u?tree\s(?:{_COMMENT}|[^=])*+=", re.IGNORECASE)
_NEXUS_TRANSLATE = re.compile(rf"(?:\s|{_COMMENT})*+translate\s", re.IGNORECASE)


def format_newick(tree: Tree) -> str:
    children, root = tree.children(), len(tree.parent) - 1
    parts = []
    stack: list[int | str] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            parts.append(node)
            continue
        length = "" if node == root else f":{tree.length[node]:.10g}"
        if node < len(tree.tips):
            parts.append(_quote(tree.tips[node]) + length)
            continue
        parts.append("(")
        stack.append(")" + length)
        for child in reversed(children[node]):
            stack += (child, ",")
        stack.pop()
    return "".join(parts) + ";\n"


def _quote(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def _unquote(token: str) -> str:
    if token[0] == "'":
        return token[1:-1].replace("''", "'")
    return token[1:-1] if len(token) > 1 and token[0] == token[-1] == '"' else token


def read_tree(path: Path) -> Tree:
    """The one tree in a Newick or NEXUS file."""
    with open_lines(path) as lines:
        text = "".join(lines).strip()
    try:
        if text[:6].upper() == "#NEXUS":
            return _parse_nexus(text)
        if not re.match(rf"(?:\s|{_COMMENT})*+\(", text):
            found = f"starts {text[:30]!r}" if text else "is empty"
            raise InputError(f"{found}, so it is no tree. Give a Newick or NEXUS tree file.")
        return parse_newick(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_newick(text: str) -> Tree:
    """Read one tree, less its support values and comments.

    A branch with no length gets 0, or 1 if the whole tree has none.
    """
    tips: list[str] = []
    inner: list[list[int]] = []  # the children of each inner node, which is known as ~index
    lengths: dict[int, float] = {}
    open_clades: list[list[int]] = []
    node: int | None = None  # the one just read, which a label or length would belong to
    may_label = False
    tokens = _tokens(text)
    for match in tokens:
        token = match[0]
        if node is None:
            if token == "(":
                open_clades.append([])
            elif token in "),:;[]'":
                raise _syntax_error(match, "a tip has no name, or a quote is not closed")
            else:
                node, may_label = len(tips), False
                tips.append(_unquote(token))
        elif token in (",", ")") and open_clades:
            open_clades[-1].append(node)
            node = None
            if token == ")":
                node, may_label = ~len(inner), True
                inner.append(open_clades.pop())
        elif token == ":" and node not in lengths:
            lengths[node], may_label = _length(next(tokens, match)), False
        elif token == ";":
            break
        elif may_label and token not in "(),:[]'":
            may_label = False
        else:
            raise _syntax_error(match, f"{token[:30]!r} is out of place")
    if open_clades or node is None:
        raise InputError("the tree ends before its brackets close. Copy or export it again.")
    if next(tokens, None):
        raise InputError("holds more than one tree, or text after the tree. Keep one tree only.")
    return _assemble(tips, inner, lengths)


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (m for m in _TOKEN.finditer(text) if m[0][0] != "[" or m[0] == "[")


def _syntax_error(match: re.Match[str], cause: str) -> InputError:
    near = match.string[max(0, match.start() - 20) : match.start() + 20]
    return InputError(
        f"at character {match.start() + 1} of the tree, near {near!r}: {cause}. "
        "Export it again as Newick, with single quotes round names that hold ( ) [ ] : ; or commas."
    )


def _length(match: re.Match[str]) -> float:
    try:
        length = float(match[0])
    except ValueError:
        length = math.nan
    if not math.isfinite(length):
        raise _syntax_error(match, f"{match[0][:30]!r} is no branch length")
    return length


def _assemble(tips: list[str], inner: list[list[int]], lengths: dict[int, float]) -> Tree:
    _refuse_duplicates(tips)
    nodes = [*range(len(tips)), *(~index for index in range(len(inner)))]
    parent = [-1] * len(nodes)
    for index, children in enumerate(inner, len(tips)):
        for child in children:
            parent[child if child >= 0 else len(tips) + ~child] = index
    lengths.pop(nodes[-1], None)
    unstated = 0.0 if lengths else 1.0
    return Tree(tips, parent, [*(lengths.get(node, unstated) for node in nodes[:-1]), 0.0])


def _refuse_duplicates(tips: list[str]) -> None:
    if repeated := [name for name, count in Counter(tips).items() if count > 1]:
        raise InputError(
            f"{len(repeated)} name(s) are on more than one tip, such as {repeated[0]!r}. "
            "Give each tip its own name."
        )


def _parse_nexus(text: str) -> Tree:
    trees, names = [], {}
    for statement in _STATEMENT.findall(text):
        if start := _NEXUS_TREE.match(statement):
            trees.append(statement[start.end() :])
        elif start := _NEXUS_TRANSLATE.match(statement):
            entries = re.sub(rf"({_QUOTED})|{_COMMENT}", r"\1", statement[start.end() :])
            pairs = re.findall(rf"([^\s,]+)\s+({_QUOTED}|[^\s,;]+)", entries)
            names = {key: _unquote(name) for key, name in pairs}
    if len(trees) != 1:
        raise InputError(f"this NEXUS file holds {len(trees)} trees. Give a file with one tree.")
    tree = parse_newick(trees[0])
    tips = [names.get(tip, tip) for tip in tree.tips]
    _refuse_duplicates(tips)
    return replace(tree, tips=tips)
