# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Show how far modelled times are from measured ones: a table and a plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from aiter_kernels.rows import Row
from vectors import np

from .timing import group

COLOURS = {
    "fp4": "#0072b2",
    "fp8": "#e69f00",
    "bf16": "#009e73",
    "i8": "#000000",
    "attention": "#cc79a7",
}
# The plot: microseconds at its ends, and pixels.
LEAST, MOST = 2, 60_000
SIDE, MARGIN, DOT = 440, 60, 3


@dataclass(frozen=True)
class Point:
    row: Row
    modelled: float

    @property
    def ratio(self) -> float:
        return self.modelled / self.row.microseconds


def format_line(label: str, points: Sequence[Point]) -> str:
    ratios = np.array([point.ratio for point in points])
    median, high = np.percentile(abs(ratios - 1), (50, 90))
    objects = len({point.row.code_object for point in points})
    cells = f"{objects} | {len(points)} | {median:.1%} | {high:.1%}"
    return f"| {label} | {cells} | {np.median(ratios):.2f} |"


def format_table(held_out: Sequence[Point], fitted: Sequence[Point]) -> str:
    lines = [
        "| Kernels | Code objects | Times | Median error | 90th percentile "
        "| Modelled over measured, median |",
        "|---|---|---|---|---|---|",
        format_line("**All held out**", held_out),
    ]
    families = group(held_out, lambda point: (point.row.chip, point.row.family))
    lines += [format_line(" ".join(key), families[key]) for key in sorted(families)]
    return "\n".join([*lines, format_line("The other half, fitted to", fitted)])


def draw_plot(points: Sequence[Point]) -> str:
    """An SVG picture. Points that fall on one spot are drawn once."""

    def to_x(microseconds: float) -> int:
        share = math.log(microseconds / LEAST) / math.log(MOST / LEAST)
        return MARGIN + round(share * SIDE)

    def to_y(microseconds: float) -> int:
        return SIDE + 10 + MARGIN - to_x(microseconds)

    def line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
        return f'<path d="M{to_x(x1)} {to_y(y1)}L{to_x(x2)} {to_y(y2)}" {style}/>'

    def text(x: int, y: int, words: str, style: str = 'text-anchor="middle"') -> str:
        return f'<text x="{x}" y="{y}" {style}>{words}</text>'

    width, height = SIDE + MARGIN + 20, SIDE + MARGIN
    parts = [f'<rect width="{width}" height="{height}" fill="white"/>']
    for tick in (10, 100, 1000, 10_000):
        parts += [
            line(tick, LEAST, tick, MOST, 'stroke="#ddd"'),
            line(LEAST, tick, MOST, tick, 'stroke="#ddd"'),
            text(to_x(tick), to_y(LEAST) + 16, f"{tick:,}"),
            text(MARGIN - 4, to_y(tick) + 4, f"{tick:,}", 'text-anchor="end"'),
        ]
    dashed = 'stroke="#888" stroke-dasharray="3"'
    parts += [
        line(LEAST, LEAST, MOST, MOST, 'stroke="#888"'),
        line(LEAST, LEAST * 1.3, MOST / 1.3, MOST, dashed),
        line(LEAST / 0.7, LEAST, MOST, MOST * 0.7, dashed),
        text(MARGIN + SIDE // 2, height - 12, "Measured microseconds"),
        text(
            -SIDE // 2,
            14,
            "Modelled microseconds",
            'text-anchor="middle" transform="rotate(-90)"',
        ),
        text(width - 24, SIDE, "Dashed: 30% off", 'text-anchor="end" fill="#666"'),
    ]
    families = group(points, lambda point: point.row.family)
    for index, (family, colour) in enumerate(COLOURS.items()):
        spots = {
            (
                round(to_x(point.row.microseconds) / DOT) * DOT,
                round(to_y(point.modelled) / DOT) * DOT,
            )
            for point in families.get(family, [])
        }
        dots = "".join(f"M{x} {y}h0" for x, y in sorted(spots))
        style = f'stroke-width="{DOT}" stroke-linecap="round" opacity="0.8"'
        parts += [
            f'<path d="{dots}" stroke="{colour}" {style}/>',
            text(MARGIN + 12, 30 + 18 * index, f"● {family}", f'fill="{colour}"'),
        ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
    font = ' font-family="sans-serif" font-size="13">'
    return "\n".join([head + font, *parts, "</svg>\n"])
