"""Two fluids against exact and published values."""

import numpy as np
import pytest
from harness import ROOT, need_models
from pytest import approx
from two_fluid_cases import (
    BOX,
    SECOND_BUBBLE,
    contact_angle,
    contact_angle_in_3d,
    fitted_sphere,
    interface_points,
    laplace,
    layered_flow,
    rising_bubble,
    washburn,
    where,
)

full = pytest.mark.full

POOL = """
domain = { size = (0.064, 0.048); spacing = 0.001; };
fluid = { material = "air"; };
second_fluid = { material = "water"; where = "y < 0.0303"; surface_tension = 0; };
reference = { velocity = 0.3; length = 0.03; };
gravity = (0, -9.81);
bodies = {
  shore = { shape = "box"; min = (0, -0.1); max = (0.1, 0); rotate = 60; translate = (0.04, 0); };
  log = { shape = "cylinder"; center = (0.0203, 0.0131); radius = 0.008; };
};
probes = { deep = (0.0355, 0.0055); high = (0.0355, 0.0445); };
time = { end = 0.3; };
"""

MILLIMETRE = """
domain = { size = (0.004, 0.012); spacing = 1e-4; };
fluid = { material = "water"; };
second_fluid = { material = "air"; where = "x^2 + (y - 0.003)^2 < 0.0012^2"; };
reference = { velocity = 0.2; length = 0.0024; };
gravity = (0, -9.81);
boundaries = { axis = { on = ("x-", "x+"); type = "slip"; }; };
time = { end = 0.03; };
"""

CHANNEL = """
domain = { size = (96, 32); spacing = 1; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
second_fluid = { density = 1; kinematic_viscosity = 0.05; surface_tension = 0.002;
                 where = "(x - 60)^2 + (y - 16)^2 < 81"; };
reference = { velocity = 0.01; length = 32; };
boundaries = {
  in = { on = "x-"; type = "flow_rate"; flow_rate = 0.32; };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
time = { end = 6000; };
"""

EVERYTHING = """
domain = { size = (26, 18, 14); spacing = 1; periodic = "z"; };
fluid = { density = 1; kinematic_viscosity = 0.02; };
second_fluid = { density = 0.05; kinematic_viscosity = 0.1; surface_tension = 0.003; contact_angle = 60;
                 where = "(x - 14)^2 + (y - 11)^2 + (z - 2)^2 < 49"; };
reference = { velocity = 0.02; length = 10; };
gravity = (0, "-1e-4 * cos(t / 20)", 0);
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = (0.02, 0, 0); second_fluid = true; };
  out = { on = "x+"; type = "pressure"; pressure = 0; sponge = 4; };
  top = { on = "y+"; type = "slip"; };
};
bodies = { ball = { shape = "sphere"; center = (12, 5, 6); radius = 4; }; };
probes = { p = (18, 9, 3); };
numerics = { turbulence = "smagorinsky"; };
time = { steps = 61; };
"""


@pytest.mark.parametrize("density, dimensions", [(1, 2), (0.001, 2), (1000, 2), pytest.param(0.001, 3, marks=full)])
def test_laplace_s_pressure(whorl, density, dimensions):
    lighter = f"fluid.density={1 / density}" if density > 1 else f"second_fluid.density={density}"
    ratio, capillary_number = laplace(whorl, lighter, dimensions=dimensions)
    assert ratio == approx(1, abs=0.02)
    assert capillary_number < 1e-3


@pytest.mark.parametrize("wall", ["floor", "slope", "cylinder", "scan"])
@pytest.mark.parametrize("angle", [30, 60, 90, 120, 150])
@full
def test_contact_angles(whorl, wall, angle):
    assert contact_angle(whorl, angle, wall) == approx(angle, abs=3)


@full
def test_a_contact_angle_in_3d(whorl):
    assert contact_angle_in_3d(whorl, 45) == approx(45, abs=3)


def test_a_contact_angle_on_a_slope(whorl):
    assert contact_angle(whorl, 45, "slope", "time.end=10000") == approx(45, abs=3)


@pytest.mark.parametrize(
    "ratio, cells", [(5, 16), pytest.param(100, 24, marks=full), pytest.param(0.01, 32, marks=full)]
)
def test_layered_flow(whorl, ratio, cells):
    assert layered_flow(whorl, ratio, cells=cells) == approx((0, 0), abs=0.02)


@full
def test_washburn_s_filling(whorl):
    assert washburn(whorl) == approx(1, abs=0.05)


def test_hysing_s_first_bubble(whorl):
    assert rising_bubble(whorl) == approx((0.2417, 1.0818), rel=0.02)


@full
def test_hysing_s_second_bubble(whorl):
    assert rising_bubble(whorl, *SECOND_BUBBLE) == approx((0.2502, 1.1377), rel=0.04)


def test_each_fluid_keeps_its_volume(whorl):
    settings = 'domain={size=(28, 20); spacing=1; periodic="x";}', "drive={acceleration=(2e-5, 0);}"
    post = 'bodies={post={shape="cylinder"; center=(20.3, 3); radius=4;};}'
    drop = where("(x - 9)^2 + (y - 11)^2 < 49"), "second_fluid.density=0.1", "second_fluid.contact_angle=50"
    table = whorl.run(BOX, *settings, post, *drop, "time={steps=100000;}").table()
    assert np.ptp(table["second_fluid.x"]) > 20
    assert table["second_fluid.volume"] == approx(table["second_fluid.volume"][0], rel=1e-9)


def test_a_pool_stays_still_with_its_head_and_buoyancy(whorl):
    run = whorl.run(POOL)
    assert run["flow.max_speed"] < 0.01 * np.sqrt(9.81 * 0.03)  # the start sends a ripple from the shore
    assert run["deep.p"] - run["high.p"] == approx(9.81 * (998.2 * 0.0248 + 1.2 * 0.0142), rel=0.01)
    assert run["log.fy"] == approx(998.2 * 9.81 * np.pi * 0.008**2, rel=0.01)


@pytest.mark.parametrize("angle", [60, 120])
def test_the_contact_line_pulls_on_a_plate(whorl, angle):
    """Wilhelmy's plate hangs through the interface. Its ends feel Laplace's pressure."""
    plate = 'bodies={plate={shape="box"; min=(20, 10); max=(28, 54);};}'
    settings = 'domain={size=(48, 64); spacing=1; periodic="x";}', where("y > 32"), "time.end=8000"
    run = whorl.run(BOX, *settings, plate, f"second_fluid.contact_angle={angle}")
    assert run["plate.fy"] == approx(-2 * 0.01 * np.cos(np.radians(angle)) * (1 + 8 / 40), rel=0.05)


def test_a_heavy_drop_is_carried_unchanged(whorl):
    settings = 'domain={size=(48, 48); spacing=1; periodic=("x", "y");}', where("(x - 24)^2 + (y - 24)^2 < 144")
    light = "fluid.density=0.001", "second_fluid.surface_tension=1e-4", "initial={velocity=(0.024, 0.012);}"
    run = whorl.run(BOX, *settings, *light, "time.end=4000")
    points = interface_points(run.vtk())
    centre, radius = fitted_sphere(points)
    assert centre == approx((24, 24), abs=1)
    assert np.linalg.norm(points - centre, axis=1) == approx(radius, rel=0.02)


@pytest.mark.parametrize("density", [1, 0.01, 10])
def test_a_drop_leaves_by_the_outlet(whorl, density):
    run = whorl.run(CHANNEL, f"second_fluid.density={density}")
    assert run.vtk()["second_fluid"].max() < 0.05
    assert run["flow.pressure_drop"] == approx(12 * 0.05 * 0.01 * 96 / 32**2, rel=0.05)


@pytest.mark.parametrize("inlet", ['type="flow_rate"; flow_rate=0.32;', 'type="velocity"; velocity=(0.01, 0);'])
def test_an_inlet_brings_the_second_fluid(whorl, inlet):
    table = whorl.run(
        CHANNEL, where("0"), f'boundaries.in={{on="x-"; {inlet} second_fluid=true;}}', "time.end=3000"
    ).table()
    assert table["second_fluid.volume"][-1] == approx(0.32 * table["time"][-1], rel=0.005)


def test_an_air_bubble_rises_in_water(whorl):
    run = whorl.run(MILLIMETRE)
    assert 0.05 < run["second_fluid.uy"] < run["flow.max_speed"] < 1
    assert run.vtk()["second_fluid"].max() == approx(1, abs=0.02)


def test_a_water_drop_falls_through_air(whorl):
    swapped = "fluid.material=air", "second_fluid.material=water", "gravity=(0, 9.81)"
    run = whorl.run(MILLIMETRE, *swapped, "domain.size=(0.003, 0.007)", "time.end=0.015")
    assert run["second_fluid.uy"] == approx(9.81 * 0.015, rel=0.03)


@pytest.mark.parametrize(
    "settings",
    [["initial.pressure=0"], pytest.param(["numerics.stencil=D3Q27", "second_fluid.density=20"], marks=full)],
)
def test_ranks_threads_and_restarts_change_no_bit(whorl, settings):
    def fingerprint(run):
        return run.hash, run.files("history.csv", "final.vtk")

    settings = [*settings, "time.history_every=5"]
    alone = fingerprint(whorl.run(EVERYTHING, *settings, threads=1))
    part = whorl.run(EVERYTHING, *settings, "time.steps=31", "time.checkpoint_every=1000", ranks=3)
    resumed = fingerprint(whorl.resume(part, EVERYTHING, *settings, threads=2))
    assert (resumed[0], resumed[1]["final.vtk"]) == (alone[0], alone[1]["final.vtk"])


@pytest.mark.parametrize(
    "settings",
    [
        ['boundaries.out={on="x+"; type="windkessel"; windkessel={proximal=0.01; compliance=1e4; distal=0.01;};}'],
        ["boundaries=", "domain.periodic=x", "drive={mean_velocity=(0.01, 0);}"],
        ['bodies={roll={shape="cylinder"; center=(30, 16); radius=6; spin={center=(30, 16); rate=0.001;};};}'],
        ['boundaries.in={on="x-"; type="velocity"; velocity=(0.01, 0); turbulence={intensity=0.1; length=8;};}'],
    ],
    ids=["windkessel", "mean_velocity", "spin", "turbulence"],
)
def test_other_features_carry_the_drop(whorl, settings):
    run = whorl.run(CHANNEL, *settings, "second_fluid.density=3", "time.end=1000")
    assert 65 < run["second_fluid.x"] < 76
    assert run["second_fluid.volume"] == approx(np.pi * 81, rel=1e-3)


def test_a_scan_s_normals_are_the_same_on_any_ranks(whorl):
    x, y = np.indices((40, 64))
    (np.sin(x * np.pi / 10) * np.sin(y * np.pi / 16 + 1) > 0.6).astype("u1").tofile(whorl.folder / "pores.raw")
    settings = 'domain={size=(64, 40); spacing=1; periodic=("x", "y");}', where("y < 17"), "time={steps=50;}"
    settings += (
        'bodies={rock={image="pores.raw"; dims=(64, 40); voxel_size=1; pore=0;};}',
        "second_fluid.contact_angle=40",
    )
    assert whorl.run(BOX, *settings, ranks=4).hash == whorl.run(BOX, *settings).hash


def test_the_saved_case_runs_the_same(whorl):
    run = whorl.run(MILLIMETRE, "time={steps=20;}")
    assert run.saved("surface_tension") == approx(0.0727, abs=1e-4)
    assert whorl.run(run.folder / "case.cfg").hash == run.hash


@full
def test_the_droplet_generator_makes_equal_drops(whorl):
    run = whorl.run(ROOT / "templates" / "droplets.cfg")
    table = run.table("drops")
    free = table["volume"][(table["x_min"] > 7e-4) & (table["x_max"] < 2.2e-3)]
    assert len(free) >= 4
    assert free == approx(free.mean(), rel=0.02)


@pytest.mark.parametrize(
    "setting, reason",
    [
        ("numerics.precision=fixed16", "16 bits cannot resolve"),
        ("numerics.collision=bgk", "regularized collision"),
        ("numerics.wall_model=true", "law of the wall is for one fluid"),
        ("second_fluid.density=1e-4", "the limit is 2000"),
        ("second_fluid={density=1;}", "kinematic_viscosity: this is missing"),
        ("second_fluid.contact_angle=200", "180"),
        ("species={dye={diffusivity=1;};}", "would cross the interface"),
        ('bodies={b={shape="sphere"; center=(9, 9); radius=3; displacement=("t", 0);};}', "walls that stay in place"),
        ('outputs={v={type="volume"; quantities=("viscosity");};}', "the viscosity of one fluid"),
    ],
)
def test_refusals_give_their_reason(whorl, setting, reason):
    assert reason in whorl.refusal(BOX, setting)


def test_a_liquid_is_refused(whorl):
    need_models("liquid")
    assert "second_fluid" in whorl.refusal(BOX, 'liquid={where="y < 9";}')


def test_an_inlet_needs_the_second_fluid_that_it_brings(whorl):
    assert "no second fluid" in whorl.refusal(CHANNEL, "second_fluid=", "boundaries.in.second_fluid=true")
