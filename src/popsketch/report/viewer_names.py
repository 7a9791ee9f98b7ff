"""Sample names in the forms that tree viewers can take."""

import re
from collections.abc import Sequence

# What would be a formula, an iTOL comment, markup, or the end of a cell in an unquoted table.
_UNSAFE = r"""^[=+\-@#\s]|\s$|[<>"',\\\x00-\x1f\x7f]|[^\S ]"""
UNSAFE = re.compile(_UNSAFE)
# Also what Newick has to quote, and iTOL's sign for "the common ancestor of".
NOT_PLAIN = re.compile(_UNSAFE + r"|[ ()\[\]:;|]")


def viewer_ids(names: Sequence[str], unwanted: re.Pattern[str]) -> dict[str, str]:
    """Name -> a distinct id with `_` for the unwanted characters. A sound name never changes."""
    if not any(map(unwanted.search, names)):
        return dict(zip(names, names, strict=True))
    ids = {name: unwanted.sub("_", name) for name in sorted(names)}
    taken = {name for name, changed in ids.items() if name == changed}
    for name, changed in ids.items():
        if name != changed:
            copy = 1
            while ids[name] in taken:
                copy += 1
                ids[name] = f"{changed}_{copy}"
            taken.add(ids[name])
    return ids
