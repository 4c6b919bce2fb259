#!/usr/bin/env python3
"""Writes configs/propeller.stl: an APC Thin Electric 10 x 5 in m, which turns about x and blows along it.

The chords and the angles are those of Brandt and Selig (2011). They did not measure the sections; these are NACA 4412.
"""

import math
import struct
from pathlib import Path

Point = tuple[float, float, float]
TIP = 0.127
# From 0.15 to 1 of the tip's radius, in steps of 0.05. The chords are shares of that radius.
CHORDS = (130, 149, 173, 189, 197, 201, 200, 194, 186, 174, 160, 145, 128, 112, 96, 81, 61, 41)
DEGREES = (32.76, 37.19, 33.54, 29.25, 25.64, 22.54, 20.27, 18.46, 17.05, 15.97, 14.87, 14.09, 13.39, 12.84, 12.25)
DEGREES_AT_TIP = (11.37, 10.19, 8.99)
POINTS = 32


def section(radius: float, chord: float, degrees: float) -> list[Point]:
    """A blade along y, which moves towards z."""
    points = []
    for k in range(POINTS):
        s = (1 + math.cos(2 * math.pi * k / POINTS)) / 2
        half = 0.6 * (0.2969 * math.sqrt(s) - 0.126 * s - 0.3516 * s**2 + 0.2843 * s**3 - 0.1036 * s**4)
        camber = 0.04 * (1 - ((s - 0.4) / (0.4 if s < 0.4 else 0.6)) ** 2)
        back, up = chord * (s - 0.35), chord * (camber + (half if k < POINTS / 2 else -half))
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        points.append((back * sin - up * cos, radius, -back * cos - up * sin))
    return points


def loft(rings: list[list[Point]]) -> list[tuple[Point, ...]]:
    triangles: list[tuple[Point, ...]] = []
    for low, high in zip(rings, rings[1:], strict=False):
        for k in range(POINTS):
            triangles += [(low[k - 1], low[k], high[k]), (low[k - 1], high[k], high[k - 1])]
    for ring in (rings[0][::-1], rings[-1]):
        for k in range(POINTS // 2 - 1):
            triangles += [(ring[k], ring[k + 1], ring[-k - 2]), (ring[k], ring[-k - 2], ring[-k - 1])]
    return triangles


def main() -> None:
    stations = [(0.15 + 0.05 * k, CHORDS[k] / 1000, angle) for k, angle in enumerate(DEGREES + DEGREES_AT_TIP)]
    blade = loft([section(TIP * r, TIP * c, angle) for r, c, angle in [(0.05, 0.1, 25), *stations]])
    turns = [2 * math.pi * k / POINTS for k in range(POINTS)]
    hub = loft([[(x, 0.1 * TIP * math.cos(t), 0.1 * TIP * math.sin(t)) for t in turns] for x in (-0.005, 0.005)])
    triangles = hub + blade + [tuple((x, -y, -z) for x, y, z in triangle) for triangle in blade]
    records = [struct.pack("<12fH", 0, 0, 0, *(v for point in triangle for v in point), 0) for triangle in triangles]
    path = Path(__file__).resolve().parent.parent / "configs" / "propeller.stl"
    path.write_bytes(b"propeller".ljust(80) + struct.pack("<I", len(records)) + b"".join(records))


if __name__ == "__main__":
    main()
