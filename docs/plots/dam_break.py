#!/usr/bin/env python3
"""Runs the dam break and plots its front over the experiments.

python3 docs/plots/dam_break.py build/motes docs/images/dam-break.svg 4000 250000
"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

Points = list[tuple[float, float]]

# T and Z for a column twice as high as it is wide.
EXPERIMENTS: dict[str, Points] = {
    "Martin and Moyce (1952)": [(0.832, 1.217), (1.219, 1.474), (1.997, 2.292), (2.547, 2.995), (3.345, 4.134)],
    "Koshizuka and Oka (1996)": [
        (0, 1),
        (0.381, 1.111),
        (0.769, 1.252),
        (1.153, 1.505),
        (1.537, 1.892),
        (1.935, 2.241),
        (2.323, 2.615),
        (2.719, 3.003),
        (3.096, 3.624),
    ],
}
TIMES = [0, 0.5, 1, 1.5, 2, 2.5, 2.9, 3.1]


def front(motes: str, count: int) -> Points:
    """The place that a thousandth of the water has passed. The scene's column is 1 wide."""
    command = [motes, "run", "--scene", "dam-break", "-n", str(count), "--json"]
    start = json.loads(subprocess.check_output([*command, "--steps", "0"]))
    step = start["step_length"] * math.sqrt(2 * start["parameters"]["gravity"])
    points = []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "water.csv"
        for time in TIMES:
            steps = round(time / step)
            subprocess.check_output([*command, "--steps", str(steps), "--save", str(table)])
            with table.open() as rows:
                xs = sorted(float(row["x"]) for row in csv.DictReader(rows))
            points.append((steps * step, xs[round(0.999 * (count - 1))] + start["radius"]))
    return points


def place(time: float, z: float) -> tuple[float, float]:
    return round(56 + 160 * time, 1), round(340 - 92 * (z - 0.9), 1)


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def plot(fronts: dict[int, Points]) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 390" font-family="sans-serif" font-size="14">',
        '<rect width="640" height="390" fill="white"/>',
        text(330, 380, "T = t sqrt(2 g / a)"),
        text(18, 190, "Z"),
    ]
    for tick in range(4):
        x, y = place(tick, tick + 1)
        parts += [
            f'<path d="M{x} 20V340M56 {y}H616" stroke="#ddd"/>',
            text(x, 358, str(tick)),
            text(42, y + 5, str(tick + 1)),
        ]
    legend = 40
    for (count, points), colour in zip(fronts.items(), ["#56b4e9", "#0060a8", "#009e73"], strict=False):
        line = " ".join("{},{}".format(*place(*point)) for point in points)
        parts += [
            f'<path d="M{line}M72 {legend}h24" fill="none" stroke="{colour}" stroke-width="2.5"/>',
            text(104, legend + 5, f"Motes, {count:,} particles", "start"),
        ]
        legend += 20
    for (name, points), colour in zip(EXPERIMENTS.items(), ["#d55e00", "white"], strict=True):
        for x, y in [(84, legend), *(place(*point) for point in points)]:
            parts.append(f'<circle cx="{x}" cy="{y}" r="4.5" fill="{colour}" stroke="black"/>')
        parts.append(text(104, legend + 5, name, "start"))
        legend += 20
    return "\n".join([*parts, "</svg>\n"])


def main(motes: str, output: str, *counts: str) -> None:
    fronts = {int(count): front(motes, int(count)) for count in counts}
    Path(output).write_text(plot(fronts))
    for count, points in fronts.items():
        print(count, *(f"Z({time:.2f}) = {z:.2f}" for time, z in points), sep="  ")


if __name__ == "__main__":
    main(*sys.argv[1:])
