"""Other people's STL files, as their manifest describes them."""

import csv

import numpy as np
import pytest
from cases import STILL_BOX
from pytest import approx


@pytest.fixture
def files(inputs):
    with open(inputs / "MANIFEST.csv") as manifest:
        rows = [row for row in csv.DictReader(manifest) if row["file"].startswith("stl/")]
    assert rows
    for row in rows:
        row["low"], row["high"] = (np.array(row[key].split(), float) for key in ("bbox_min", "bbox_max"))
        row["body"] = f'bodies.part={{stl="{inputs / row["file"]}";}}'
    return rows


def domain(origin, size, spacing):
    size = np.ceil(size / spacing) * spacing
    return f"domain={{size={tuple(size.tolist())}; origin={tuple(origin.tolist())}; spacing={spacing};}}"


def voxelise(whorl, row, spacing, offset=0.0):
    box = domain(row["low"] - (2 + offset) * spacing, row["high"] - row["low"] + 5 * spacing, spacing)
    return whorl.check(STILL_BOX, box, row["body"], f"fluid.kinematic_viscosity={spacing}", backend="cpu")


def test_faults_and_rough_volumes(whorl, files):
    for row in files:
        spacing = (np.prod(row["high"] - row["low"]) / 4e5) ** (1 / 3)
        run = voxelise(whorl, row, spacing)
        assert run["part.volume"] > 0, row["file"]
        assert any("open edges" in line for line in run.summary["warnings"]) == (row["watertight"] == "no"), row["file"]
        if row["enclosed_volume"]:
            # Flat faces along the grid can each be off by half a cell.
            slack = 0.25 * float(row["area"]) * spacing
            assert run["part.volume"] == approx(float(row["enclosed_volume"]), abs=slack), row["file"]


def test_volumes_at_128_cells(whorl, files, full):
    for row in (row for row in files if row["enclosed_volume"]):
        spacing, volume = max(row["high"] - row["low"]) / 128, float(row["enclosed_volume"])
        count = max(3, int(25 * float(row["area"]) * spacing / volume))  # a thin plate needs many offsets
        mean = np.mean([voxelise(whorl, row, spacing, (k + 0.5) / count)["part.volume"] for k in range(count)])
        print(f"{row['file']}: off by {100 * (mean / volume - 1):.2f}% over {count} offsets")
        assert mean == approx(volume, rel=0.02), row["file"]


def test_none_diverges_at_a_million(whorl, files, full):
    across = 48 if whorl.backend == "cuda" else 16
    for row in files:
        length = max(row["high"] - row["low"])
        run = whorl.run(
            STILL_BOX,
            domain((row["low"] + row["high"]) / 2 - 1.2 * length, np.array([3.6, 2.4, 2.4]) * length, length / across),
            row["body"],
            f"reference.length={length}",
            f"fluid.kinematic_viscosity={length / 1e6}",
            f"time={{end={4 * length};}}",
            "initial.velocity=(1, 0, 0)",
            'boundaries.inlet={on="x-"; type="velocity"; velocity=(1, 0, 0);}',
            'boundaries.outlet={on="x+"; type="pressure"; pressure=0;}',
            'boundaries.sides={on=("y-", "y+", "z-", "z+"); type="slip";}',
            "outputs.final=false",
        )
        speed, drag = (run.summary["results"][name] for name in ("flow.max_speed", "part.cd"))
        print(f"{row['file']}: at most {speed['max']:.2f} m/s, cd {drag['mean']:.3f}", flush=True)
        assert run.summary["numerics"]["wall_model"] and speed["max"] < 4, row["file"]
