"""A figure with its title and key, as SVG and as PNG."""

import struct
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from isal import isal_zlib
from PIL import Image, ImageDraw

from popsketch.report.colours import SOFT
from popsketch.report.figures.shapes import PIXELS, Box, Group, Shape, Text, shortened, text_width
from popsketch.report.labelling import Labelling
from popsketch.report.scales import CLASSES

WIDTH, MARGIN, TOP = 1000, 12, 58  # TOP is where the room under the title begins
KEY_LINE = 19
_MOST_KEY_STEPS = 8
_KEY_INDENT = 135
_BAND = 32  # rows of pixels, few enough to stay in the cache
_DOTS_PER_METRE = 11_811  # 300 an inch, at which a figure is 17 cm wide


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    subtitle: str
    height: float
    shapes: list[Shape]
    layout: dict[str, Any] = field(default_factory=dict)  # what the page's script must know

    @cached_property
    def svg(self) -> str:
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{WIDTH}" height="{self.height:.0f}" viewBox="0 0 {WIDTH} {self.height:.0f}" '
            f'font-family="Helvetica, Arial, sans-serif" role="img" aria-label="{self.name}">'
            f"{Box(0, 0, WIDTH, self.height, '#ffffff').svg()}{self._whole().svg()}</svg>\n"
        )

    def png(self) -> bytes:
        image = Image.new("RGB", (PIXELS * WIDTH, PIXELS * round(self.height)), "white")
        self._whole().paint(image, ImageDraw.Draw(image))
        return _png(image)

    def _whole(self) -> Group:
        title = Text(MARGIN, 18, shortened(self.title, 0.85 * WIDTH, 16), 16, bold=True)
        subtitle = Text(MARGIN, 39, self.subtitle, colour=SOFT)
        return Group(
            "whole", [Group("title", [title]), Group("subtitle", [subtitle]), *self.shapes]
        )


def _png(image: Image.Image) -> bytes:
    """Pillow's writer tries five filters on each row, and so takes five times as long."""
    # A row starts with its filter, 0 for none: that is the padding after the row before it.
    deflate, stride = isal_zlib.compressobj(1), 3 * image.width + 1
    parts = [deflate.compress(b"\0")]
    for top in range(0, image.height, _BAND):
        bottom = min(top + _BAND, image.height)
        rows = image.crop((0, top, image.width, bottom)).tobytes("raw", "RGB", stride)
        parts.append(deflate.compress(rows[:-1] if bottom == image.height else rows))
    chunks = (
        b"IHDR" + struct.pack(">2I5B", *image.size, 8, 2, 0, 0, 0),
        b"pHYs" + struct.pack(">2IB", _DOTS_PER_METRE, _DOTS_PER_METRE, 1),
        b"IDAT" + b"".join([*parts, deflate.flush()]),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk))
        for chunk in chunks
    )


def draw_key(
    labelling: Labelling, samples: np.ndarray, top: float, most: int = 24
) -> tuple[Group, float]:
    """The labels that these samples have, in lines across the figure; and the y below them."""
    codes, sizes = np.unique(labelling.codes[samples], return_counts=True)
    codes, sizes = codes[codes >= 0], sizes[codes >= 0]
    if labelling.kind == CLASSES:
        listed = np.sort(codes[np.argsort(-sizes, kind="stable")[:most]])
        rest = f"and {len(codes) - len(listed):,} more"
    else:
        listed, rest = codes[evenly_spaced(len(codes), _MOST_KEY_STEPS)], "and values between"
    entries = [(labelling.labels[code], labelling.colours[code]) for code in listed.tolist()]
    return key_lines(labelling.title, entries + [(rest, "")] * (len(listed) < len(codes)), top)


def key_lines(title: str, entries: list[tuple[str, str]], top: float) -> tuple[Group, float]:
    """An entry is a label and its colour, if it has one."""
    x, y = float(MARGIN + _KEY_INDENT), top + KEY_LINE / 2
    shapes: list[Shape] = [Text(MARGIN, y, shortened(title, 0.85 * _KEY_INDENT, 11), 11, bold=True)]
    for whole, colour in entries:
        label, indent = shortened(whole, 200, 11), 14 * bool(colour)
        if x + (width := indent + text_width(label, 11)) > WIDTH - MARGIN:
            x, y = MARGIN + _KEY_INDENT, y + KEY_LINE - 3
        shapes += [Box(x, y - 5, 10, 10, colour)] * bool(colour)
        shapes.append(Text(x + indent, y, label, 11))
        x += width + 12
    return Group("key", shapes), y + KEY_LINE / 2 + 2


def evenly_spaced(count: int, most: int) -> np.ndarray:
    """At most `most` of the positions below `count`, the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
