"""Grids whose indices pass 32 bits. They need a GPU with 80 GB, and --huge."""

import pytest
from pytest import approx

# A drifting pattern that repeats every 68 cells, so that a small grid gives the answer for a large one.
PATTERN = """
constants = { n = 68; k = "2*pi/68"; };
domain = { size = ("n", "n", "n"); spacing = 1; periodic = ("x", "y", "z"); };
fluid = { density = 1; kinematic_viscosity = 0.2; };
reference = { velocity = 1; length = 68; };
time = { steps = 101; history_every = 5; };
numerics = { precision = "fixed16"; };
initial = { velocity = ("0.3*cos(k*z)", "sin(k*y)*cos(k*z)/2", "0.5 - cos(k*y)*sin(k*z)/2"); };
probes = { first = (7.5, 9.5, 11.5); last = ("n - 3.5", "n - 9.5", "n - 2.5"); };
outputs = { final = false; };
"""


@pytest.fixture
def huge(request, gpu):
    if not request.config.option.huge:
        pytest.skip("it fills a GPU of 80 GB; give --huge")


def test_two_and_a_half_billion_cells(whorl, huge):
    sparse = 'outputs.some={type="volume"; stride=17;}'
    small = whorl.run(PATTERN, "numerics.precision=fp32", sparse)
    large = whorl.run(PATTERN, "constants.n=1360", sparse)
    summary = large.summary
    print({key: summary[key] for key in ("fluid_cells", "mlups", "bytes_per_cell", "setup_seconds", "clipped")})
    assert summary["fluid_cells"] > 2.5e9 and summary["numerics"]["buffers"] == "shared"
    assert large["flow.kinetic_energy"] == approx(small["flow.kinetic_energy"], rel=1e-4)
    for name in ("first.uy", "first.uz", "last.ux", "last.uy", "last.uz"):
        assert large[name] == approx(small[name], abs=1e-3), name
    repeats = large.vtk("some_000001")["velocity"].reshape(20, 4, 20, 4, 20, 4, 3)
    worst = abs(repeats - small.vtk("some_000001")["velocity"].reshape(1, 4, 1, 4, 1, 4, 3)).max()
    print(f"the 8000 repeats are within {worst:.1e} of fp32")
    assert worst < 2e-3
