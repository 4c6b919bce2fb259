"""Free bodies against walls and one another, compared with the mechanics of rigid bodies."""

import numpy as np
import pytest
from harness import binary_stl, box_triangles
from pytest import approx

ROOM = """
domain = { size = (4, 2); spacing = 0.04; };
fluid = { density = 1; kinematic_viscosity = 0.002; };
reference = { velocity = 1.5; length = 0.5; };
time = { end = 3; history_every = 0.01; };
gravity = (0, -1);
outputs = { final = false; };
"""


def disc(name, x, y, free="density = 5;"):
    return f'bodies.{name}={{shape="cylinder"; center=({x}, {y}); radius=0.25; free={{{free}}};}}'


@pytest.mark.parametrize(("density", "rests_at"), [(3, 0.25), (0.1, 1.75)])
def test_a_disc_comes_to_rest_at_a_wall(whorl, density, rests_at):
    run = whorl.run(ROOM, disc("a", 2, 1, f"density = {density};"), "time.end=6")
    heights = run.table()["a.y"]
    assert heights.min() > 0.249 and heights.max() < 1.751
    assert heights[-100:] == approx(rests_at, abs=0.008)


@pytest.mark.parametrize(("friction", "acceleration"), [(0.5, 0.3 * 2 / 3), (0, 0.3)])
def test_a_heavy_disc_rolls_or_slides_down_a_slope(whorl, friction, acceleration):
    run = whorl.run(ROOM, disc("a", 0.5, 0.25, f"density = 3000; friction = {friction};"), "gravity=(0.3, -1)")
    assert run["a.ux"] == approx(3 * acceleration, rel=0.02) and run["a.y"] == approx(0.25, abs=0.005)
    assert -np.radians(run["a.angle"]) * 0.25 == approx((run["a.x"] - 0.5) * (friction > 0), abs=0.02)


@pytest.mark.parametrize(("friction", "acceleration"), [(0.2, 0.1), (0.4, 0)])
def test_a_heavy_block_obeys_coulomb(whorl, friction, acceleration):
    block = f'bodies.a={{shape="box"; min=(0.5, 0); max=(1.3, 0.3); free={{density=3000; friction={friction};}};}}'
    run = whorl.run(ROOM, block, "gravity=(0.3, -1)")
    assert run["a.ux"] == approx(3 * acceleration, abs=0.005) and abs(run["a.angle"]) < 0.3


def test_discs_stack_up(whorl):
    falling = 'density = 20; axes = ("y");'
    run = whorl.run(ROOM, disc("a", 2, 0.5, falling), disc("b", 2, 1.4, falling))
    table = run.table()
    assert (table["b.y"] - table["a.y"]).min() > 0.498
    assert (run["a.y"], run["b.y"]) == approx((0.25, 0.75), abs=0.012)


def test_a_plate_rests_on_a_knife_edge_between_its_samples(whorl):
    (whorl.folder / "knife.stl").write_bytes(binary_stl(box_triangles((2.017, -1, -1), (2.018, 0.5, 1))))
    plate = 'bodies.a={shape="box"; min=(1.5, 0.8); max=(2.5, 0.81); free={density=900; axes=("y");};}'
    assert whorl.run(ROOM, plate, 'bodies.knife={stl="knife.stl";}')["a.y"] == approx(0.505, abs=0.006)


def test_a_driven_body_pushes_a_free_one(whorl):
    pusher = 'bodies.p={shape="box"; min=(0.3, 0.5); max=(0.5, 1.5); displacement=("0.5*t", 0);}'
    table = whorl.run(ROOM, pusher, disc("a", 1.1, 1, "density = 50;"), "gravity=").table()
    assert (table["a.x"] - table["p.x"]).min() == approx(0.35, abs=0.006) and table["a.x"][-1] > 2.24


def test_a_flap_swings_shut_against_a_stop(whorl):
    """Its hinge lies in the ceiling, and the stop's corner is at 30 degrees from the vertical."""
    flap = (
        'bodies.a={shape="box"; min=(-0.05, -0.01); max=(1, 0.01); rotate=-20; translate=(2, 2);'
        " free={density=200; hinge={center=(2, 2);};};}"
    )
    stop = 'bodies.stop={shape="box"; min=(1.5, 1); max=(2.4, "2 - 0.4*sqrt(3)");}'
    assert whorl.run(ROOM, flap, stop)["a.angle"] == approx(-40 + np.degrees(0.01 / 0.8), abs=0.6)


def test_bricks_on_a_step_have_the_same_bits_on_any_ranks(whorl):
    (whorl.folder / "step.stl").write_bytes(binary_stl(box_triangles((0.6, -1, -1), (2, 2, 0.3))))
    case = [
        "domain={size=(1.2, 1, 1); spacing=0.05;}",
        "gravity=(0, 0, -3)",
        'bodies.step={stl="step.stl";}',
        'bodies.a={shape="box"; min=(-0.2, -0.15, -0.1); max=(0.2, 0.15, 0.1); rotate=(20, 10, 5);'
        " translate=(0.55, 0.5, 0.53); free={density=30;};}",
        'bodies.b={shape="box"; min=(0.38, 0.38, 0.73); max=(0.62, 0.62, 0.97); free={density=30;};}',
    ]
    whole = whorl.run(ROOM, *case, "time={steps=400;}")
    first = whorl.run(ROOM, *case, "time={steps=233; checkpoint_every=9;}", ranks=3)
    assert whorl.resume(first, ROOM, *case, "time={steps=400;}", ranks=2).hash == whole.hash
    assert whole["a.z"] > 0.2 and whole["b.z"] > 0.119


def test_a_rod_settles_on_a_modelled_floor(whorl):
    case = """
        domain = { size = (0.08, 0.06); spacing = 0.001; };
        fluid = { material = "water"; };
        gravity = (0, -9.81);
        reference = { velocity = 0.4; length = 0.02; };
        time = { end = 1; };
        bodies = { a = { shape = "cylinder"; center = (0.035, 0.04); radius = 0.01; free = { density = 1400; }; }; };
    """
    run = whorl.run(case)
    assert run["a.y"] == approx(0.01, abs=2e-4) and run.table()["flow.max_speed"].max() < 1.2


def test_a_jam_is_reported(whorl):
    press = 'bodies.p={shape="box"; min=(1.5, 0.6); max=(2.5, 0.8); displacement=(0, "-0.2*t");}'
    run = whorl.run(ROOM, press, disc("a", 2, 0.25, 'density = 5; axes = ("y");'), "time.end=0.8")
    assert "a jammed at t = 0.5" in str(run.warnings)
