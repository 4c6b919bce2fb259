"""Point particles."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, STILL_BOX
from pytest import approx
from vtk_reader import read_with_vtk

DRUM = """
domain = { spacing = 0.05; fluid_inside = "drum"; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { end = "2*pi"; };
initial = { velocity = ("-y", "x"); pressure = "(x^2 + y^2 - 1)/2"; };
bodies = { drum = { shape = "cylinder"; center = (0, 0); radius = 1; spin = { center = (0, 0); rate = 1; }; }; };
tracers = { spoke = { count = 9; from = (0.11, 0); to = (0.99, 0); }; };
"""

SLIT = """
domain = { size = (2, 1); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 0.02; };
reference = { velocity = 1; length = 1; };
time = { end = 45; };
numerics = { lattice_velocity = 0.03; };
initial = { velocity = ("6*y*(1 - y)", 0); pressure = "0.24*(2 - x)"; };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = ("6*y*(1 - y)", 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
};
tracers = { smoke = { count = 400; on = "inlet"; }; };
"""


def test_they_go_round_with_a_drum(whorl, storage):
    run = whorl.run(DRUM, storage)
    last, time = run.vtk("spoke_000020"), run.summary["time"]
    exact = np.linspace(0.11, 0.99, 9)[:, None] * (np.cos(time), np.sin(time), 0)
    assert last["points"][:-1] == approx(exact[:-1], abs=0.01) and last["points"][-1] == approx(exact[-1], abs=0.15)
    assert np.linalg.norm(last["points"], axis=1).max() < 1.001
    assert last["age"] == approx(time) and run["spoke.count"] == 9


def test_the_residence_time_is_the_volume_over_the_flow(whorl):
    run = whorl.run(SLIT)
    print(run["smoke.residence_time"])
    assert run["outlet.smoke_count"] == run["smoke.left"] == 400 and run["smoke.count"] == 0
    assert run["outlet.smoke_residence_time"] == approx(2, rel=0.02)


def test_releases_are_counted(whorl):
    run = whorl.run(SLIT, "tracers.smoke={count=3; at=(0.5, 0.5); every=0.25;}", "time.end=3.1")
    assert run["smoke.count"] + run["smoke.left"] == 39 and run["smoke.count"] == 12
    assert run["smoke.residence_time"] == approx(1, rel=0.01)
    assert list(run.vtk("smoke_000020")["id"]) == list(range(27, 39))


def test_too_many_stop_the_run(whorl):
    message = whorl.refusal(SLIT, "tracers.smoke.every=0.1", "tracers.smoke.limit=1000", status=4, ranks=2)
    assert "tracers.smoke.limit: a rank has room for 1000" in message


@pytest.mark.parametrize("diameter", [0.002, 0.02, 0.09])
def test_a_grain_falls_as_the_drag_law_says(whorl, diameter):
    grain = f"tracers={{grain={{at=(2, 2, 3.5); diameter={diameter}; density=2000;}};}}"
    run = whorl.run(STILL_BOX, grain, "gravity=(0, 0, -0.5)", "time={end=2;}", "domain.spacing=0.25")
    stokes, speed, depth, step = 2000 * diameter**2 / 0.9, 0, 0, run.summary["time"] / 20000
    for _ in range(20000):
        speed += step * (0.5 * 0.9995 - speed * (1 + 0.15 * (speed * diameter / 0.05) ** 0.687) / stokes)
        depth += step * speed
    last = run.vtk("grain_000020")
    assert -last["velocity"][0, 2] == approx(speed, rel=5e-3) and 3.5 - last["points"][0, 2] == approx(depth, rel=5e-3)


def test_heavy_ones_land_and_light_ones_pass(whorl):
    line = "count=200; from=(2, 1.2); to=(2, 1.6);"
    groups = f"tracers={{air={{{line}}}; hail={{{line} diameter=0.03; density=1e6;}};}}"
    run = whorl.run(OBSTACLES_2D, groups, "time={end=3;}", "initial.velocity=(1, 0)")
    assert run["ball.hail_count"] == 200 and run["ball.hail_residence_time"] == approx(1, rel=0.15)
    assert run["ball.air_count"] == 0
    for frame in range(1, 21):
        points = run.vtk(f"air_{frame:06}")["points"]
        assert np.linalg.norm(points[:, :2] - (3.3, 1.4), axis=1).min() > 0.329
    assert np.median(points[:, 0]) > 3.5


def test_none_crosses_a_thin_wall(whorl):
    sheet = 'bodies.sheet={shape="box"; min=(-2, 0.013); max=(2, 0.014); rotate=20;}'
    run = whorl.run(DRUM, sheet, "tracers.spoke={count=300; from=(-0.85, 0.2); to=(0.85, 0.45);}", "time.end=12")
    points = run.vtk("spoke_000020")["points"]
    assert len(points) == 300 and (points[:, 1] * np.cos(np.pi / 9) - points[:, 0] * np.sin(np.pi / 9)).min() > 0.012


SWARMS = """
gravity = (0, -1, 0);
tracers = {
  smoke = { count = 500; on = "inlet"; every = 0.3; write_every = 0.2; };
  dust = { count = 300; from = (0.3, 0.1, 0); to = (3.6, 1.8, 1.5); diameter = 0.01; density = 2000;
           write_every = 0.2; };
};
"""


@pytest.mark.parametrize(
    "settings",
    [
        ["numerics.storage=populations"],
        ["numerics.storage=moments", "heat={diffusivity=0.01; expansion=0.1;}", 'initial.temperature="300 + x"'],
        ["fluid.kinematic_viscosity=1e-6", "tracers.dust.diameter=1e-4"],
    ],
)
def test_ranks_and_restarts(whorl, settings):
    case, settings = (
        OBSTACLES_3D + SWARMS,
        [*settings, "time.steps=130", "numerics.lattice_velocity=0.05", "time.history_every=0.05"],
    )
    whole = whorl.run(case, *settings, threads=2)
    first = whorl.run(case, *settings, "time.steps=21", "time.checkpoint_every=9", ranks=4)
    resumed = whorl.resume(first, case, *settings, ranks=2)
    assert resumed.hash == whole.hash and resumed.files("history.csv") == whole.files("history.csv")
    assert resumed.files("*_000003.vtk") == whole.files("*_000003.vtk")
    assert whole["outlet.dust_count"] > 0 and whole["smoke.count"] > 1400


def test_the_hash_sees_a_tracer(whorl):
    assert whorl.run(DRUM, "time.steps=4").hash != whorl.run(DRUM, "time.steps=4", "tracers.spoke.to=(0.9, 0)").hash


@pytest.mark.parametrize(
    "setting, words",
    [
        ("tracers.smoke={from=(1, 0.5);}", "this needs one place to start"),
        ("tracers.smoke.on=inlett", "there is no boundary `inlett`"),
        ("tracers.smoke.diameter=1e-3", "tracers.smoke.density: this is missing"),
        ("tracers.smoke={at=(3, 0.5);}", "tracers.smoke.at: this point is outside"),
        ("probes={smoke=(1, 0.5);}", "has this name too"),
    ],
)
def test_refusals(whorl, setting, words):
    assert words in whorl.refusal(SLIT, setting, ranks=2)


def test_vtk_reads_tracers(whorl):
    run = whorl.run(OBSTACLES_2D, "tracers={smoke={count=3; from=(0.5, 0.5); to=(0.5, 2.5);};}", "time.steps=20")
    points, arrays, _ = read_with_vtk(run.folder / "smoke_000020.vtk")
    assert points[:, 1] == approx((0.5, 1.5, 2.5), abs=0.05) and arrays["age"] == approx(run.summary["time"])


def test_they_go_round_through_three_levels(whorl):
    case = [DRUM, "refine.box={level=2; min=(-0.7, 0.1); max=(-0.2, 1);}"]
    run = whorl.run(*case)
    last, time = run.vtk("spoke_000020"), run.summary["time"]
    exact = np.linspace(0.11, 0.99, 9)[:, None] * (np.cos(time), np.sin(time), 0)
    assert last["points"][:-1] == approx(exact[:-1], abs=0.01) and last["age"] == approx(time)
    assert all(len(run.vtk(frame["name"][:-4])["points"]) == 9 for frame in run.series("spoke"))


def test_an_inlet_on_two_levels_gives_the_same_residence_time(whorl):
    case = [SLIT, "refine={a={level=1; min=(0, 0); max=(0.7, 0.3);}; b={level=1; min=(1.5, 0.6); max=(2, 1);};}"]
    run = whorl.run(*case)
    assert run["outlet.smoke_count"] == 400 and run["outlet.smoke_residence_time"] == approx(2, rel=0.02)
    short = [*case, "tracers.smoke.every=0.2", "time.end=1.8"]
    part = whorl.run(*short, "time.end=1", "time.checkpoint_every=9", ranks=3)
    assert whorl.resume(part, *short, ranks=2).hash == whorl.run(*short).hash
