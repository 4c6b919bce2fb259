"""Grids whose indices pass 32 bits. They need --huge, and the runs a GPU with 80 GB."""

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
def huge(request, monkeypatch):
    if not request.config.option.huge:
        pytest.skip("it takes gigabytes of memory and disk; give --huge")
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.delenv("WHORL_SHAPE")


def test_two_and_a_half_billion_cells(whorl, huge, gpu):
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


def test_more_than_two_billion_cells_pass_check(whorl, huge):
    run = whorl.check(
        PATTERN, "constants.n=1360", 'bodies.ball={shape="sphere"; center=(1300, 1300, 1330); radius=10;}'
    )
    assert run["ball.volume"] == approx(4189, rel=0.02) and run.summary["fluid_cells"] == 1360**3 - run["ball.volume"]
    with open(run.folder / "geometry.vtk", "rb") as file:
        start = file.read(1000).index(b"unsigned_char\n") + len(b"unsigned_char\n")
        file.seek(start + (1330 * 1360 + 1300) * 1360 + 1289)
        assert file.read(2) == b"\0\1"
    (run.folder / "geometry.vtk").unlink()


def test_more_than_four_billion_values_restart_exactly(whorl, huge, gpu):
    settings = ["constants.n=816", "time.history_every=0.2"]
    run = whorl.run(PATTERN, *settings, "time.steps=11", "time.checkpoint_every=100")
    assert 9 * run.summary["fluid_cells"] > 2**32
    print(f"{(run.folder / 'checkpoint.whorl').stat().st_size} bytes")
    whorl.resume(run, PATTERN, *settings, "time.steps=30", ranks=2)
    print(f"resumed in {run.summary['setup_seconds']:.1f} s")
    (run.folder / "checkpoint.whorl").unlink()
    unbroken = whorl.run(PATTERN, *settings, "time.steps=30")
    assert (run.hash, run.summary["results"]) == (unbroken.hash, unbroken.summary["results"])
