#!/usr/bin/env python3
"""Writes configs/town.stl in m: a hundred blocks 9 to 21 m high on a grid of streets, and a tower of 48 m."""

import random
from pathlib import Path

from make_rushton import prism, turned

PITCH = 38
TOWER, SQUARE = (5, 5), (4, 5)


def building(column: int, row: int, chance: random.Random) -> list[str]:
    width, depth, height = chance.uniform(20, 28), chance.uniform(20, 28), 3.0 * chance.randint(3, 7)
    angle = chance.choice([0, 0, 0, chance.uniform(-0.25, 0.25)])
    if (column, row) == TOWER:
        width, depth, height, angle = 20, 30, 48, 0
    if (column, row) == SQUARE:  # a kiosk
        width, depth, height, angle = 6, 6, 4, 0.6
    corners = [(width * x / 2, depth * y / 2) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    outline = [(x + PITCH * (column - 4.5), y + PITCH * (row - 4.5)) for x, y in turned(corners, angle)]
    return prism(outline, -1, height)


def main() -> None:
    chance = random.Random(1)
    lines = [line for row in range(10) for column in range(10) for line in building(column, row, chance)]
    path = Path(__file__).resolve().parent.parent / "configs" / "town.stl"
    path.write_text("\n".join(["solid town", *lines, "endsolid\n"]))


if __name__ == "__main__":
    main()
