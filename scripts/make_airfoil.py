#!/usr/bin/env python3
"""Writes configs/naca0012.obj: a NACA 0012 of unit chord with a sharp trailing edge, from z = -1 to 1."""

import math
from pathlib import Path

POINTS = 240  # on each side, closest together at the two edges


def half_thickness(x: float) -> float:
    """The formula of Jacobs, Ward and Pinkerton (1933), with the last constant changed to close the trailing edge."""
    return 0.6 * (0.2969 * math.sqrt(x) - 0.1260 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)


def main() -> None:
    count = 2 * POINTS
    chordwise = [(1 + math.cos(math.pi * i / POINTS)) / 2 for i in range(count)]
    outline = [(x, half_thickness(x) * (1 if i <= POINTS else -1)) for i, x in enumerate(chordwise)]
    lines = [f"v {x:.7f} {y:.7f} {z}" for z in (-1, 1) for x, y in outline]
    faces = [[i, (i + 1) % count, (i + 1) % count + count, i + count] for i in range(count)]
    faces += [list(reversed(range(count))), list(range(count, 2 * count))]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    (Path(__file__).resolve().parent.parent / "configs" / "naca0012.obj").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
