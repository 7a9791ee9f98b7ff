"""What figures are made of. Each shape can write itself as SVG and paint itself for a PNG."""

import base64
import io
import re
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from popsketch.report.colours import INK

PIXELS = 2  # of the PNG, for each unit of a figure
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


class Lines(NamedTuple):
    paths: Sequence[Sequence[float]]  # each is x, y, x, y, ...
    colour: str
    width: float = 1.0

    def svg(self) -> str:
        path = "".join("M" + " ".join([f"{at:.2f}" for at in points]) for points in self.paths)
        return f'<path d="{path}" fill="none" stroke="{self.colour}" stroke-width="{self.width}"/>'

    def paint(self, image: Image.Image, pen: ImageDraw.ImageDraw) -> None:
        for points in self.paths:
            pen.line([PIXELS * at for at in points], self.colour, round(PIXELS * self.width))


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str

    def svg(self) -> str:
        return (
            f'<rect x="{self.x:.2f}" y="{self.y:.2f}" width="{self.width:.2f}" '
            f'height="{self.height:.2f}" fill="{self.colour}" shape-rendering="crispEdges"/>'
        )

    def paint(self, image: Image.Image, pen: ImageDraw.ImageDraw) -> None:
        left, top, right, bottom = _pixels(self.x, self.y, self.width, self.height)
        pen.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), self.colour)


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    rim: str = "#ffffff"

    def svg(self) -> str:
        return (
            f'<circle cx="{self.x:.1f}" cy="{self.y:.1f}" r="{self.radius:.1f}" '
            f'fill="{self.colour}" stroke="{self.rim}"/>'
        )

    def paint(self, image: Image.Image, pen: ImageDraw.ImageDraw) -> None:
        for colour, radius in ((self.rim, self.radius + 0.5), (self.colour, self.radius - 0.5)):
            reach = max(1, round(PIXELS * radius))
            corner = round(PIXELS * self.x) - reach, round(PIXELS * self.y) - reach
            pen.bitmap(corner, _disc(reach), colour)


class Text(NamedTuple):
    x: float
    y: float  # of the letters' middle
    text: str
    size: int = 12
    anchor: str = "start"  # or middle, or end
    colour: str = INK
    bold: bool = False
    upwards: bool = False

    def svg(self) -> str:
        more = f' text-anchor="{self.anchor}"' * (self.anchor != "start")
        more += ' font-weight="bold"' * self.bold
        more += f' transform="rotate(-90 {self.x:.1f} {self.y:.1f})"' * self.upwards
        return (
            f'<text x="{self.x:.1f}" y="{self.y + 0.35 * self.size:.1f}" font-size="{self.size}" '
            f'fill="{self.colour}"{more}>{escape(_UNPRINTABLE.sub(" ", self.text))}</text>'
        )

    def paint(self, image: Image.Image, pen: ImageDraw.ImageDraw) -> None:
        share = ("start", "middle", "end").index(self.anchor) / 2
        along = -PIXELS * share * text_width(self.text, self.size, self.bold)
        x, y, half = PIXELS * self.x, PIXELS * self.y, PIXELS * self.size
        for letter in self.text:
            mask, advance = _letter(letter, self.size, self.bold)
            if self.upwards:
                corner = round(x - half), round(y - along) - mask.width
                pen.bitmap(corner, mask.transpose(Image.Transpose.ROTATE_90), self.colour)
            else:
                pen.bitmap((round(x + along), round(y - half)), mask, self.colour)
            along += advance


class Picture(NamedTuple):
    """An image whose pixels are stretched into cells."""

    x: float
    y: float
    width: float
    height: float
    cells: Image.Image

    def svg(self) -> str:
        # Enlarged first, for the editors that would blur a small image.
        columns, rows = (side * max(1, 600 // side) for side in self.cells.size)
        stream = io.BytesIO()
        enlarged = self.cells.resize((columns, rows), Image.Resampling.NEAREST)
        enlarged.save(stream, "png", compress_level=1)
        return (
            f'<image x="{self.x:.2f}" y="{self.y:.2f}" width="{self.width:.2f}" '
            f'height="{self.height:.2f}" preserveAspectRatio="none" '
            'style="image-rendering:pixelated" '
            f'xlink:href="data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"/>'
        )

    def paint(self, image: Image.Image, pen: ImageDraw.ImageDraw) -> None:
        left, top, right, bottom = _pixels(self.x, self.y, self.width, self.height)
        stretched = self.cells.resize((right - left, bottom - top), Image.Resampling.NEAREST)
        image.paste(stretched, (left, top))


class Group(NamedTuple):
    """Shapes that the page's script finds by their role, or that stand for a cluster."""

    role: str
    shapes: Sequence["Shape"]
    cluster: str = ""

    def svg(self) -> str:
        named = f' data-cluster="{escape(self.cluster)}"' * bool(self.cluster)
        return f'<g class="{self.role}"{named}>{"".join([s.svg() for s in self.shapes])}</g>'

    def paint(self, image: Image.Image, pen: ImageDraw.ImageDraw) -> None:
        for shape in self.shapes:
            shape.paint(image, pen)


Shape = Lines | Box | Dot | Text | Picture | Group


def text_width(text: str, size: int = 12, bold: bool = False) -> float:
    """In the PNG's font, which is wider than any that a browser will choose for the SVG."""
    return sum(_letter(letter, size, bold)[1] for letter in text) / PIXELS


def shortened(text: str, room: float, size: int = 12) -> str:
    if text_width(text[:200], size) <= room:
        return text
    text = text[: int(3 * room / size)]
    while text and text_width(text + "…", size) > room:
        text = text[:-1]
    return text + "…"


def _pixels(x: float, y: float, width: float, height: float) -> list[int]:
    return [round(PIXELS * at) for at in (x, y, x + width, y + height)]


@cache
def _disc(radius: int) -> Image.Image:
    """Drawn large and reduced, as Pillow does not smooth edges."""
    mask = Image.new("L", (8 * radius, 8 * radius))
    ImageDraw.Draw(mask).ellipse((0, 0, 8 * radius - 1, 8 * radius - 1), 255)
    return mask.reduce(4)


@cache
def _letter(letter: str, size: int, bold: bool) -> tuple[Image.Image, float]:
    """Its mask and its advance. Kept, because FreeType would render each use of it afresh."""
    font, letter = _font(size, bold), _UNPRINTABLE.sub(" ", letter)
    advance = font.getlength(letter)
    mask = Image.new("L", (int(advance) + 3, 2 * PIXELS * size))
    ImageDraw.Draw(mask).text((0, 1.35 * PIXELS * size), letter, 255, font, anchor="ls")
    return mask, advance


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """Matplotlib's font, found without the import, which takes longer than all the drawing."""
    package = find_spec("matplotlib")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'matplotlib'")
    fonts = Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(fonts / name, PIXELS * size, layout_engine=ImageFont.Layout.BASIC)
