"""Newick trees, in and out, at any depth.

Biopython's parser passes over what it does not understand (it reads `a b` as `b`), so a damaged
tree would be misread in silence. Underscores are kept as they are, both ways.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from popsketch.core import limits
from popsketch.core.errors import InputError
from popsketch.core.trees import Tree
from popsketch.samples.text import open_lines

_PLAIN = re.compile(r"""[^\s()\[\]':;,"]+""")
_QUOTED = r"'(?:[^']++|'')*+'"
_COMMENT = r"\[[^\[\]]*+\]"
for _ in range(limits.MAX_COMMENT_DEPTH - 1):
    _COMMENT = rf"\[(?:[^\[\]]++|{_COMMENT})*+\]"
_GAP = rf"(?:\s++|{_COMMENT})*+"
_WORD = r"[^\s()\[\]:;,]"
_TOKEN = re.compile(rf"""{_GAP}({_QUOTED}|"[^"]*+"|(?!'){_WORD}++(?: +{_WORD}++)*+|\S)""")
_ROOTING = re.compile(r"(?i)\[&([RU])\]")
_STATEMENT = re.compile(rf"(?:[^;\[']++|{_COMMENT}|(?<!\w){_QUOTED}|')++;?|\[")
_NEXUS_COMMAND = re.compile(rf"(?i){_GAP}(u?tree|translate|taxlabels)\b")
_NEXUS_TREE_NAME = re.compile(rf"(?:{_COMMENT}|{_QUOTED}|[^=\[])*+=")
_NEXUS_WORD = re.compile(rf"{_GAP}({_QUOTED}|[^\s,;\[]++|[,;])")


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
    return read_tree_and_rooting(path)[0]


def read_tree_and_rooting(path: Path) -> tuple[Tree, bool | None]:
    """And whether the file marks it as rooted, with [&R] or [&U]; None if it does not say."""
    with open_lines(path) as lines:
        text = "".join(lines).strip()
    try:
        if text[:6].upper() == "#NEXUS":
            return _parse_nexus(text[6:])
        if not re.match(rf"{_GAP}\(", text):
            found = f"starts {text[:30]!r}" if text else "is empty"
            raise InputError(f"{found}, so it is no tree. Give a Newick or NEXUS tree file.")
        return parse_newick(text), _rooting(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _rooting(newick: str) -> bool | None:
    first = _TOKEN.match(newick)
    flag = first and _ROOTING.search(newick, 0, first.start(1))
    return flag[1].upper() == "R" if flag else None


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
        token = match[1]
        if node is None:
            if token == "(":
                open_clades.append([])
                if len(open_clades) + len(inner) > 2 * limits.MAX_SAMPLES:
                    raise _too_large()
            elif token in "),:;[]'":
                raise _syntax_error(match, "a tip has no name, or a quote or comment is not closed")
            else:
                node, may_label = len(tips), False
                tips.append(_unquote(token))
                if len(tips) > limits.MAX_SAMPLES:
                    raise _too_large()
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


def _tokens(text: str, pattern: re.Pattern[str] = _TOKEN) -> Iterator[re.Match[str]]:
    """Each match has a token as its group 1, after any spaces and comments."""
    at = 0
    while match := pattern.match(text, at):
        yield match
        at = match.end()


def _too_large() -> InputError:
    return InputError(
        f"the tree has over {limits.MAX_SAMPLES:,} tips or {2 * limits.MAX_SAMPLES:,} clades, the "
        "limit. Check that this is the right file."
    )


def _syntax_error(match: re.Match[str], cause: str) -> InputError:
    near = match.string[max(0, match.start(1) - 20) : match.start(1) + 20]
    return InputError(
        f"at character {match.start(1) + 1} of the tree, near {near!r}: {cause}. "
        "Export it again as Newick, with single quotes round names that hold ( ) [ ] : ; or commas."
    )


def _length(match: re.Match[str]) -> float:
    try:
        length = float(match[1])
    except ValueError:
        length = math.nan
    if not math.isfinite(length):
        raise _syntax_error(match, f"{match[1][:30]!r} is no branch length")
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
            f"{len(repeated)} name(s) are on more than one tip, such as {repeated[0][:80]!r}. "
            "Give each tip its own name."
        )


def _parse_nexus(text: str) -> tuple[Tree, bool | None]:
    trees, translated, numbered = [], {}, {}
    for number, statement in enumerate(match[0] for match in _STATEMENT.finditer(text)):
        if number > limits.MAX_SAMPLES:
            raise InputError(f"has over {limits.MAX_SAMPLES:,} commands, the limit. Keep one tree.")
        if statement == "[":
            raise InputError("a comment in this NEXUS file is not closed. Close it with ']'.")
        if not (command := _NEXUS_COMMAND.match(statement)):
            continue
        keyword, rest = command[1].lower(), statement[command.end() :]
        if keyword == "translate":
            words = _nexus_words(rest)
            translated = dict(zip(words[::2], words[1::2], strict=False))
        elif keyword == "taxlabels":
            labels = _nexus_words(rest)
            numbered = {str(at): label for at, label in enumerate(labels, 1)}
            numbered |= {label: label for label in labels}
        elif name := _NEXUS_TREE_NAME.match(rest):
            trees.append((keyword, rest[name.end() :]))
    if len(trees) != 1:
        raise InputError(f"this NEXUS file holds {len(trees)} trees. Give a file with one tree.")
    keyword, newick = trees[0]
    tree, names = parse_newick(newick), numbered | translated
    tips = [names.get(tip, tip) for tip in tree.tips]
    _refuse_duplicates(tips)
    return replace(tree, tips=tips), False if keyword == "utree" else _rooting(newick)


def _nexus_words(text: str) -> list[str]:
    most = 3 * limits.MAX_SAMPLES  # a key, a name and a comma for each
    words = [match[1] for match in islice(_tokens(text, _NEXUS_WORD), most + 1)]
    if len(words) > most:
        raise _too_large()
    return [_unquote(word) for word in words if word not in (",", ";")]
