"""Draws the headline rows in SVG: a panel of bars for each side, on one logarithmic scale."""

import math
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from results import SIDES, Figure, Results
from targets import HEADLINES

WIDTH, MARGIN, LABELS, GAP = 900, 18, 196, 22
PANEL = (WIDTH - 2 * MARGIN - LABELS - GAP) / 2
TOP, PITCH, BAR = 112, 25, 17
BOTTOM = TOP + PITCH * len(HEADLINES)
NOTE_PITCH, NOTE_LETTERS = 15, 52
LETTER = 6.6  # a generous mean width, since the reader's fonts are unknown

# The chart has its own background, so it can be read where the page's theme is not the system's.
STYLE = """
text { font: 13px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 16px } .title, .strong { font-weight: 600 }
.note { font-size: 11.5px; fill: #59636e } .inside, .inside .note { fill: #ffffff }
.card { fill: #ffffff; stroke: #d1d9e0 } .stripe { fill: #f6f8fa }
.grid { stroke: #e1e6eb } .par { stroke: #1f2328 }
.win { fill: #0969da } .loss { fill: #c9510c }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc } .note { fill: #9198a1 } .inside, .inside .note { fill: #0d1117 }
.card { fill: #0d1117; stroke: #3d444d } .stripe { fill: #151b23 }
.grid { stroke: #2a313c } .par { stroke: #f0f6fc }
.win { fill: #58a6ff } .loss { fill: #f0883e }
}
"""


@dataclass
class Axis:
    """Runs from 2^low to 2^high across a panel."""

    left: float
    low: float
    high: float

    def x(self, ratio: float) -> float:
        return self.left + PANEL * (math.log2(ratio) - self.low) / (self.high - self.low)


def text(x: float, y: float, markup: str, style: str = "", anchor: str = "start") -> str:
    classes = f' class="{style}"' if style else ""
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{classes}>{markup}</text>'


def rectangle(x: float, y: float, width: float, height: float, style: str) -> str:
    size = f'width="{width:.1f}" height="{height:.1f}"'
    return f'<rect x="{x:.1f}" y="{y:.1f}" {size} class="{style}"/>'


def upright(x: float, style: str) -> str:
    return f'<path d="M{x:.1f} {TOP}V{BOTTOM + 4}" class="{style}"/>'


def baseline(index: int) -> float:
    return TOP + PITCH * (index + 0.5) + 4.5


def bar(axis: Axis, index: int, figure: Figure | None) -> Iterator[str]:
    par, y = axis.x(1), baseline(index)
    if not figure:
        yield text(par + 6, y, "not measured", "note")
        return
    end, ratio = axis.x(figure.ratio), f"{figure.ratio:.2f}"
    style = "loss" if float(ratio) < 1 else "win"
    yield rectangle(
        min(par, end), TOP + PITCH * (index + 0.5) - BAR / 2, abs(end - par), BAR, style
    )

    start = max(par, end) + 6
    length = LETTER * len(f"{ratio} {figure.peer}")
    inside = start + length > axis.left + PANEL and length < end - par
    number = "strong" if inside else f"strong {style}"
    label = (
        f'<tspan class="{number}">{ratio}</tspan> <tspan class="note">{escape(figure.peer)}</tspan>'
    )
    yield text(end - 6, y, label, "inside", "end") if inside else text(start, y, label)


def panel(
    side: str, results: Results | None, figures: list[Figure | None], axis: Axis
) -> Iterator[str]:
    threads = f", {results.threads} threads" if results and side == "cpu" else ""
    yield text(axis.left, TOP - 27, side.upper() + threads, "strong")
    if results:
        yield text(axis.left, TOP - 11, escape(results.machine), "note")
    for index in range(0, len(figures), 2):
        yield rectangle(axis.left, TOP + PITCH * index, PANEL, PITCH, "stripe")
    for power in range(math.ceil(axis.low), math.floor(axis.high) + 1):
        x = axis.x(2**power)
        yield upright(x, "grid")
        yield text(x, BOTTOM + 17, f"{2**power:g}", "note", "middle")
    for index, figure in enumerate(figures):
        yield from bar(axis, index, figure)
    yield upright(axis.x(1), "par")


def notes(results: Results, peers: list[str]) -> Iterator[str]:
    """The peers' versions, without the settings that follow their numbers."""
    for version, names in results.peers_by_version(peers).items():
        short = re.sub(r"(\d)[ ,].*", r"\1", version)
        yield from textwrap.wrap(f"{names}: {short}", NOTE_LETTERS)


def speed_chart(sides: dict[str, Results]) -> str:
    figures = {
        side: [sides[side].figure(*line.on(side)) if side in sides else None for line in HEADLINES]
        for side in SIDES
    }
    powers = [math.log2(figure.ratio) for side in SIDES for figure in figures[side] if figure]
    low = min([-1, *powers]) - 0.15
    high = max([2, -low, *powers]) + 0.15  # the labels need room on the right

    title = "lockstep's speed against the fastest peer, on large inputs"
    key = (
        "The peer's time over lockstep's, on a log scale. lockstep is <tspan class=\"strong win\">"
        'faster above 1</tspan> and <tspan class="strong loss">slower below 1</tspan>.'
    )
    parts = [text(MARGIN, 32, title, "title"), text(MARGIN, 53, key)]
    for index, headline in enumerate(HEADLINES):
        parts.append(
            text(MARGIN + LABELS - 8, baseline(index), escape(headline.label), anchor="end")
        )

    height = BOTTOM + 17 + MARGIN
    for column, side in enumerate(SIDES):
        axis = Axis(MARGIN + LABELS + column * (PANEL + GAP), low, high)
        parts += panel(side, sides.get(side), figures[side], axis)
        peers = [figure.peer for figure in figures[side] if figure]
        for index, note in enumerate(notes(sides[side], peers) if peers else ()):
            y = BOTTOM + 42 + NOTE_PITCH * index
            parts.append(text(axis.left, y, escape(note), "note"))
            height = max(height, y + MARGIN)

    size = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img">',
        f"<title>{title}</title>",
        f"<style>{STYLE}</style>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="6" class="card"/>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])
