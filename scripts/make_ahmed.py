#!/usr/bin/env python3
"""Writes the body of Ahmed, Ramm and Faltin (1984) with slants of 25 and 35 degrees, in m. The nose is at x = 0."""

import math
from itertools import pairwise
from pathlib import Path

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]

LENGTH, WIDTH, HEIGHT, CLEARANCE, NOSE_RADIUS = 1.044, 0.389, 0.288, 0.05, 0.1
SLANT_LENGTH = 0.222
STILT_RADIUS, STILT_X, STILT_Y = 0.015, (0.202, 0.672), 0.1635
ACROSS = 8  # triangles are kept small, since surface outputs have one value on each


def middle_of(ring: list[Point]) -> Point:
    x, y, z = (sum(point[axis] for point in ring) / len(ring) for axis in range(3))
    return x, y, z


def loft(rings: list[list[Point]]) -> list[Triangle]:
    """Joins rings of equal length, and closes both ends with fans."""
    count = len(rings[0])
    triangles = []
    for near, far in pairwise([[middle_of(rings[0])] * count, *rings, [middle_of(rings[-1])] * count]):
        for i in range(count):
            triangles += [(near[i - 1], near[i], far[i]), (near[i - 1], far[i], far[i - 1])]
    return [triangle for triangle in triangles if len(set(triangle)) == 3]


def section(x: float, inset: float, drop: float = 0) -> list[Point]:
    side, low, high = WIDTH / 2 - inset, CLEARANCE + inset, CLEARANCE + HEIGHT - inset - drop
    corners = [(-side, low), (side, low), (side, high), (-side, high), (-side, low)]
    return [
        (x, y0 + (y1 - y0) * i / ACROSS, z0 + (z1 - z0) * i / ACROSS)
        for (y0, z0), (y1, z1) in pairwise(corners)
        for i in range(ACROSS)
    ]


def shell(slant_angle: float) -> list[Triangle]:
    run, drop = SLANT_LENGTH * math.cos(slant_angle), SLANT_LENGTH * math.sin(slant_angle)
    angles = [math.pi / 2 * i / 16 for i in range(17)]
    nose = [section(NOSE_RADIUS * (1 - math.cos(a)), NOSE_RADIUS * (1 - math.sin(a))) for a in angles]
    middle = [section(NOSE_RADIUS + (LENGTH - run - NOSE_RADIUS) * i / 12, 0) for i in range(1, 13)]
    slant = [section(LENGTH - run * (1 - i / 8), 0, drop * i / 8) for i in range(1, 9)]
    return loft(nose + middle + slant)


def stilt(x: float, y: float) -> list[Triangle]:
    circle = [(STILT_RADIUS * math.cos(math.pi * i / 12), STILT_RADIUS * math.sin(math.pi * i / 12)) for i in range(24)]
    return loft([[(x + dx, y + dy, z) for dx, dy in circle] for z in (-0.005, CLEARANCE + 0.005)])


def solid(name: str, triangles: list[Triangle]) -> str:
    facets = ("".join("vertex {:.6g} {:.6g} {:.6g}\n".format(*corner) for corner in t) for t in triangles)
    body = "".join(f"facet normal 0 0 0\nouter loop\n{facet}endloop\nendfacet\n" for facet in facets)
    return f"solid {name}\n{body}endsolid {name}\n"


def main() -> None:
    stilts = [triangle for x in STILT_X for y in (-STILT_Y, STILT_Y) for triangle in stilt(x, y)]
    for name, degrees in ("ahmed.stl", 25), ("ahmed35.stl", 35):
        path = Path(__file__).resolve().parent.parent / "configs" / name
        path.write_text(solid("shell", shell(math.radians(degrees))) + solid("stilts", stilts))


if __name__ == "__main__":
    main()
