#!/usr/bin/env python3
"""What heat, resolved particles and tracers cost, beside the same periodic box without them, in one run.

scripts/benchmark_models.py build/whorl [CELLS]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

SPHERES, TRACERS = 10_000, 1_000_000
HEAT = [
    "heat={diffusivity=0.2; expansion=1e-4;}",
    "gravity=(0, 0, -1)",
    'initial.temperature="300 + sin(2*pi*x/NX)"',
]


def bench(program: str, cells: int, settings: list[str]) -> dict[str, float]:
    words = [word for setting in settings for word in ("--set", setting)]
    command = [program, "bench", "--json", "--cells", str(cells), *words]
    report: dict[str, float] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return report


def spheres(folder: Path, cells: int, diameter: float, large: float = 0) -> list[str]:
    """At random within the boxes of a grid, and as many for each cell as 10,000 are in 384 cubed.

    A sphere of the diameter `large` takes the place of those in the middle.
    """
    random, count = np.random.default_rng(1), round(SPHERES * (cells / 384) ** 3)
    side = int(np.ceil(count ** (1 / 3)))
    boxes = np.stack(np.unravel_index(random.permutation(side**3)[:count], (side,) * 3), 1)
    centres = boxes * cells / side + diameter / 2 + random.uniform(0, cells / side - diameter, boxes.shape)
    if large:
        centres = centres[np.linalg.norm(centres - cells / 2, axis=1) > (large + diameter) / 2]
    np.savetxt(folder / "spheres.csv", centres, delimiter=",")
    small = f'particles={{s={{file="{folder}/spheres.csv"; radius={diameter / 2}; density=2;}};}}'
    ball = f"particles.large={{position={(cells / 2,) * 3}; radius={large / 2}; density=2;}}"
    return [small, ball] if large else [small]


def tracers(cells: int) -> list[str]:
    """On long skew lines, which the flow then spreads through the box."""
    count = round(TRACERS * (cells / 384) ** 3 / 4)
    ends = [f'from=(0, {i * cells / 4}, 0); to=("NX", {(3 - i) * cells / 4}, "NZ");' for i in range(4)]
    return [f"tracers.t{i}={{count={count}; {end}}}" for i, end in enumerate(ends)]


def main(program: str, cells: int) -> None:
    plain = bench(program, cells, [])["mlups"]
    print(f"{'':28} {'MLUPS':>8} {'of plain':>9} {'of bandwidth':>13}\n{'plain':28} {plain:8.0f}")

    def row(name: str, settings: list[str]) -> None:
        report = bench(program, cells, settings)
        speed, share = report["mlups"], report["bandwidth_share"]
        print(f"{name:28} {speed:8.0f} {speed / plain:9.1%} {share:13.1%}", flush=True)

    row("heat with buoyancy", HEAT)
    row("heat and a species", [*HEAT, "species={dye={diffusivity=0.01; initial=1;};}"])
    with tempfile.TemporaryDirectory() as folder:
        for diameter in (10, 16):
            row(f"spheres {diameter} cells across", spheres(Path(folder), cells, diameter))
        row("10 across, and a large one", spheres(Path(folder), cells, 10, cells / 4))
    row("tracers", tracers(cells))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 384)
