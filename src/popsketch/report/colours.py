"""One colour for each label, the same in the report, the figures and every viewer."""

import colorsys
from collections.abc import Sequence

import numpy as np

INK, SOFT, LINE, NO_LABEL = "#1d2733", "#5a6675", "#dde2e8", "#d5d9df"
GRADE_COLOURS = ("#7db9f0", "#f2c12e", "#d42f3b")  # susceptible, intermediate, resistant
# Each gets steadily darker or lighter, so its order survives grey print and colour blindness.
LOW_TO_HIGH = ("#fde9a8", "#f9a94b", "#e2543b", "#a01a55", "#3f0f5c")
EARLY_TO_LATE = ("#e4f3a8", "#7fcdbb", "#2c9cc2", "#2254a3", "#0b1d58")

# Far apart on a white page, the plainest first. None is grey, which stands for "no label".
_FIRST = (
    *("#2a6fbb", "#ee7d1b", "#2c9c4b", "#d42f3b", "#8a5cc7", "#12b0c2", "#e869b4", "#8c5a32"),
    *("#b3b514", "#1b2f7a", "#f2c12e", "#0b6657", "#8e1650", "#7db9f0", "#86d36f", "#f79a8a"),
    *("#4f1f87", "#5c6b12", "#c8a2ea", "#c99a5b", "#52d9b4", "#c81fc8", "#6b1d0e", "#4c7d8f"),
)


def class_colour(rank: int) -> str:
    if rank < len(_FIRST):
        return _FIRST[rank]
    # Irrational steps never come back to a colour, and keep consecutive hues far apart.
    hue, light, strength = (rank * step % 1 for step in (0.6180339887, 0.4142135624, 0.7320508076))
    channels = colorsys.hls_to_rgb(hue, 0.3 + 0.38 * light, 0.5 + 0.4 * strength)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def shades(stops: Sequence[str], shares: np.ndarray) -> list[str]:
    """The colours at these places, from 0 to 1, along evenly spaced stops."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    mixed = [np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in channels]
    return ["#" + row.tobytes().hex() for row in np.rint(mixed).T.astype(np.uint8)]
