#!/usr/bin/env python3
"""Writes configs/aircraft.stl: a swept wing and a tail of NACA sections, nose along +x, span along y, in metres."""

import math
import struct
from pathlib import Path

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]
POINTS_A_SIDE = 24


def section(nose: float, y: float, chord: float, thickness: float) -> list[Point]:
    """A symmetric four-digit section with a closed trailing edge (Jacobs, Ward and Pinkerton 1933)."""
    points = []
    for i in range(2 * POINTS_A_SIDE):
        s = (1 - math.cos(math.pi * i / POINTS_A_SIDE)) / 2
        half = 5 * thickness * (0.2969 * math.sqrt(s) - 0.1260 * s - 0.3516 * s**2 + 0.2843 * s**3 - 0.1036 * s**4)
        points.append((nose - chord * s, y, chord * half * (1 if i < POINTS_A_SIDE else -1)))
    return points


def surface(nose: float, half_span: float, root: float, tip: float, sweep: float, thickness: float) -> list[Triangle]:
    tip_nose = nose - half_span * math.tan(math.radians(sweep))
    stations = [(tip_nose, -half_span, tip), (nose, 0.0, root), (tip_nose, half_span, tip)]
    left, middle, right = (section(*station, thickness) for station in stations)
    triangles = []
    for near, far in ((left, middle), (middle, right)):
        for i in range(len(near)):
            triangles += [(near[i - 1], far[i], near[i]), (near[i - 1], far[i - 1], far[i])]
    for i in range(1, len(left) - 1):
        triangles += [(left[0], left[i], left[i + 1]), (right[0], right[i + 1], right[i])]
    return triangles


def main() -> None:
    triangles = surface(0.5, 3, 1.3, 0.7, 25, 0.14) + surface(-3.6, 1.2, 0.8, 0.45, 30, 0.12)
    facets = (struct.pack("<12fH", 0, 0, 0, *(v for corner in triangle for v in corner), 0) for triangle in triangles)
    path = Path(__file__).resolve().parent.parent / "configs" / "aircraft.stl"
    path.write_bytes(b"Whorl's aircraft".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(facets))


if __name__ == "__main__":
    main()
