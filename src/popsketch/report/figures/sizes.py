"""How the samples divide: a bar for each level, for the strains and for each threshold."""

from popsketch.report.colours import INK, SOFT
from popsketch.report.figures.figure import MARGIN, TOP, WIDTH, Figure
from popsketch.report.figures.shapes import Box, Group, Shape, Text, text_width
from popsketch.report.findings import NEW, counted, doubts_of, sample_noun
from popsketch.report.labelling import Labelling
from popsketch.report.results import Results

_LEFT, _RIGHT, _BAR, _STEP = 135, WIDTH - 110, 24, 32
_NARROWEST = 2.5
_SMALLER, _ALONE = "#9aa3ae", "#eef0f3"


def sizes_figure(results: Results) -> Figure:
    shapes: list[Shape] = []
    for row, grouping in enumerate(results.groupings):
        top = TOP + row * _STEP
        noun = "strain" if grouping is results.strains else "cluster"
        shapes += [
            Text(MARGIN, top + _BAR / 2, grouping.title, bold=True),
            Box(_LEFT, top, _RIGHT - _LEFT, _BAR, _ALONE),
            *_bar(results, grouping, top),
            Text(_RIGHT + 8, top + _BAR / 2, counted(len(grouping.labels), noun), 11, colour=SOFT),
        ]
    subtitle = (
        f"Each bar is {counted(len(results.passed), sample_noun(results.about))}. Dark grey: "
        "clusters too small to draw. Pale: in no cluster. "
        f"Underlined: {'new' if results.about['is_batch'] else 'unstable or diffuse'}."
    )
    height = TOP + len(results.groupings) * _STEP + 2
    return Figure("sizes", "Cluster sizes", subtitle, height, shapes)


def _bar(results: Results, grouping: Labelling, top: float) -> list[Shape]:
    shapes: list[Shape] = []
    x, unit = float(_LEFT), (_RIGHT - _LEFT) / len(results.passed)
    for code in grouping.largest(int((_RIGHT - _LEFT) / _NARROWEST)):
        name, colour, size = grouping.labels[code], grouping.colours[code], grouping.sizes[code]
        if (width := size * unit) < _NARROWEST:
            break
        parts: list[Shape] = [Box(x, top, width - 1, _BAR, colour)]
        first, joined, _ = name.partition("+")
        forms = (f"{name} ({size:,})", name, f"{first}{joined and '+…'}")
        fitting = (text for text in forms if text_width(text, 11) < width - 4)
        if label := next(fitting, None):
            parts.append(Text(x + width / 2, top + _BAR / 2, label, 11, "middle", _ink_on(colour)))
        if name.startswith(NEW) or doubts_of(results.summary.get(name, {})):
            parts.append(Box(x, top + _BAR + 1, width - 1, 3, INK))
        shapes.append(Group("cluster", parts, name))
        x += width
    rest = _LEFT + grouping.sizes.sum() * unit - x
    return shapes + [Box(x, top, rest, _BAR, _SMALLER)] * int(rest > 0.01)


def _ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 145 else "#ffffff"
