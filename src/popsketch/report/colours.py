"""One colour for each label, the same in the report and in every viewer."""

import colorsys
import re
from collections.abc import Iterable

# Far apart on a white page, the plainest first. None is grey, which stands for "no label".
_FIRST = (
    *("#2a6fbb", "#ee7d1b", "#2c9c4b", "#d42f3b", "#8a5cc7", "#12b0c2", "#e869b4", "#8c5a32"),
    *("#b3b514", "#1b2f7a", "#f2c12e", "#0b6657", "#8e1650", "#7db9f0", "#86d36f", "#f79a8a"),
    *("#4f1f87", "#5c6b12", "#c8a2ea", "#c99a5b", "#52d9b4", "#c81fc8", "#6b1d0e", "#4c7d8f"),
)


def colours_of(labels: Iterable[str]) -> dict[str, str]:
    """Label -> colour, in natural order: P2 comes before P10."""
    ordered = sorted(set(labels), key=_natural_key)
    return {label: _colour(rank) for rank, label in enumerate(ordered)}


def _natural_key(label: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), label), label


def _colour(rank: int) -> str:
    if rank < len(_FIRST):
        return _FIRST[rank]
    # Irrational steps never come back to a colour, and keep consecutive hues far apart.
    hue, light, strength = (rank * step % 1 for step in (0.6180339887, 0.4142135624, 0.7320508076))
    channels = colorsys.hls_to_rgb(hue, 0.3 + 0.38 * light, 0.5 + 0.4 * strength)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
