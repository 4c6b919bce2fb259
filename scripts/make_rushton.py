#!/usr/bin/env python3
"""Writes configs/rushton.stl: the standard Rushton turbine of unit diameter, with its disc at z = 0 and its shaft."""

import math
from pathlib import Path

THICKNESS = 0.02
Outline = list[tuple[float, float]]


def prism(outline: Outline, low: float, high: float) -> list[str]:
    """The facets of a convex outline that runs anticlockwise."""
    lines = []
    for k, (start, end) in enumerate(zip(outline, outline[1:] + outline[:1], strict=True)):
        triangles = [[(*start, low), (*end, low), (*end, high)], [(*start, low), (*end, high), (*start, high)]]
        # Strips, since the cells at the apex of a fan would have many triangles to search.
        if k < len(outline) // 2 - 1:
            for cap in [(start, end, outline[-k - 2]), (start, outline[-k - 2], outline[-k - 1])]:
                triangles += [[(*point, high) for point in cap], [(*point, low) for point in cap[::-1]]]
        for triangle in triangles:
            corners = [f"vertex {x:.5f} {y:.5f} {z:g}" for x, y, z in triangle]
            lines += ["facet normal 0 0 0", "outer loop", *corners, "endloop", "endfacet"]
    return lines


def turned(outline: Outline, angle: float) -> Outline:
    return [(x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)) for x, y in outline]


def circle(radius: float, sides: int) -> Outline:
    return [turned([(radius, 0)], 2 * math.pi * k / sides)[0] for k in range(sides)]


def main() -> None:
    half = THICKNESS / 2
    lines = ["solid turbine", *prism(circle(0.375, 48), -half, half), *prism(circle(0.075, 24), 0, 2.1)]
    for k in range(6):
        lines += prism(turned([(0.25, -half), (0.5, -half), (0.5, half), (0.25, half)], k * math.pi / 3), -0.1, 0.1)
    (Path(__file__).resolve().parent.parent / "configs" / "rushton.stl").write_text("\n".join(lines) + "\nendsolid\n")


if __name__ == "__main__":
    main()
