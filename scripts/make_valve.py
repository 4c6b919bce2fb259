#!/usr/bin/env python3
"""Writes three metal parts with a bore of 50, in mm: configs/valve.obj, validation/orifice.obj and mitre.obj."""

from collections.abc import Callable
from math import cos, hypot, pi, sin
from pathlib import Path

Point = tuple[float, float, float]
Ring = list[Point]
Face = list[Point]
BORE, WALL, FLANGE = 25, 29, 55  # radii
BOLTS, BOLT_CIRCLE, BOLT_HOLE = 4, 43, 6
SIDES = 64


def ring(x: float, radius: float) -> Ring:
    return [(x, radius * cos(2 * pi * k / SIDES), radius * sin(2 * pi * k / SIDES)) for k in range(SIDES)]


def skin(rings: list[Ring]) -> list[Face]:
    """Joins each ring to the next."""
    return [[a[k - 1], a[k], b[k], b[k - 1]] for a, b in zip(rings, rings[1:], strict=False) for k in range(len(a))]


def turned(profile: list[tuple[float, float]]) -> list[Face]:
    """Turns a closed outline of points (x, radius) about the x axis."""
    return skin([ring(x, radius) for x, radius in [*profile, profile[0]]])


def sector(x: float, bolt: int) -> tuple[Ring, Ring]:
    """Returns the outline of one bolt's share of a flange's face, and the rim of its hole."""
    arc = range(bolt * SIDES // BOLTS, (bolt + 1) * SIDES // BOLTS + 1)
    radii = [WALL + (FLANGE - WALL) * k / 4 for k in (1, 2, 3)]
    places = [(FLANGE, k) for k in arc] + [(r, arc[-1]) for r in radii[::-1]]
    places += [(WALL, k) for k in arc[::-1]] + [(r, arc[0]) for r in radii]
    angle = 2 * pi * (bolt + 0.5) / BOLTS

    def on_rim(radius: float, k: int) -> Point:
        outwards, round_ = radius - BOLT_CIRCLE, FLANGE * (2 * pi * k / SIDES - angle) / 3
        outwards, round_ = (BOLT_HOLE * part / hypot(outwards, round_) for part in (outwards, round_))
        y, z = BOLT_CIRCLE + outwards, round_
        return x, y * cos(angle) - z * sin(angle), y * sin(angle) + z * cos(angle)

    return [ring(x, radius)[k % SIDES] for radius, k in places], [on_rim(*place) for place in places]


def flange(low: float, high: float) -> list[Face]:
    """The flange's two faces, its edge and its bolt holes. It is open where it stands on the pipe."""
    faces = skin([ring(high, FLANGE), ring(low, FLANGE)])
    for bolt in range(BOLTS):
        faces += skin([*sector(low, bolt), *sector(high, bolt)[::-1]])
    return faces


def spool(low: float, high: float) -> list[Face]:
    """A length of pipe with a flange at each end."""
    bore = skin([ring(low, WALL), ring(low, BORE), ring(high, BORE), ring(high, WALL)])
    outside = skin([ring(high - 10, WALL), ring(low + 10, WALL)])
    return bore + outside + flange(low, low + 10) + flange(high - 10, high)


def valve() -> dict[str, list[Face]]:
    """The wafer of a butterfly valve, clamped between two pipes. The case adds the disc and the stem."""
    wafer = turned([(-20, BORE), (20, BORE), (20, 35), (-20, 35)])
    return {"pipes": spool(-150, -20) + spool(20, 400), "wafer": wafer}


def orifice() -> dict[str, list[Face]]:
    """A plate of ISO 5167-2 with a square edge, 0.02 diameters thick. Its upstream face is at x = 0."""
    plate = [(0, BORE), (0, BORE / 2), (1, BORE / 2), (1, BORE)]
    return {"meter": turned([(-100, BORE), *plate, (250, BORE), (250, WALL), (-100, WALL)])}


def mitre() -> dict[str, list[Face]]:
    """A pipe that comes along x to the origin, and leaves along y."""
    places: list[Callable[[float, float], Point]] = [
        lambda y, z: (-150, y, z),
        lambda y, z: (-y, y, z),
        lambda y, z: (-y, 600, z),
    ]
    inner, outer = ([[place(y, z) for _, y, z in ring(0, radius)] for place in places] for radius in (BORE, WALL))
    return {"bend": skin([*inner, *outer[::-1], inner[0]])}


def obj_text(solids: dict[str, list[Face]]) -> str:
    numbers: dict[str, int] = {}
    lines = []
    for name, faces in solids.items():
        lines.append(f"o {name}")
        for face in faces:
            corners = ["v " + " ".join(f"{round(value, 3) + 0.0:g}" for value in corner) for corner in face]
            lines.append("f " + " ".join(str(numbers.setdefault(corner, len(numbers) + 1)) for corner in corners))
    return "\n".join([*numbers, *lines]) + "\n"


def main() -> None:
    root = Path(__file__).resolve().parent.parent
    for path, part in (("configs/valve", valve), ("validation/orifice", orifice), ("validation/mitre", mitre)):
        (root / f"{path}.obj").write_text(obj_text(part()))


if __name__ == "__main__":
    main()
