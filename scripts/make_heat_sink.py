#!/usr/bin/env python3
"""Writes configs/heat_sink.stl in mm: a base 40 by 41 by 3, and nine fins along x that are 1 thick and 20 high."""

from pathlib import Path

from make_rushton import prism


def block(left: float, right: float, top: float) -> list[str]:
    return prism([(-20, left), (20, left), (20, right), (-20, right)], 0, top)


def main() -> None:
    lines = ["solid sink", *block(-20.5, 20.5, 3)]
    for middle in range(-20, 21, 5):
        lines += block(middle - 0.5, middle + 0.5, 23)
    (Path(__file__).resolve().parent.parent / "configs" / "heat_sink.stl").write_text("\n".join(lines) + "\nendsolid\n")


if __name__ == "__main__":
    main()
