"""The wall model, heat, species and surface loads on bodies that move."""

import numpy as np
import pytest
from harness import binary_stl, box_triangles, need_models
from PIL import Image
from pytest import approx

DRUM = """
domain = { spacing = 0.04; fluid_inside = "drum"; };
fluid = { density = 1; kinematic_viscosity = 0.2; };
reference = { velocity = 0.5; length = 0.5; };
time = { end = 3; };
bodies = { drum = { shape = "cylinder"; center = (0, 0); radius = 1; };
           rotor = { shape = "cylinder"; center = (0, 0); radius = 0.5;
                     spin = { center = (0, 0); rate = "min(2*t, 1)"; }; }; };
"""
STIRRED = """
domain = { size = (2, 2); origin = (-1, -1); spacing = 0.04; };
fluid = { density = 1; kinematic_viscosity = 0.005; };
reference = { velocity = 1.4; length = 1; };
time = { end = 30; };
bodies = { bar = { shape = "box"; min = (-0.7, -0.1); max = (0.7, 0.1); spin = { center = (0, 0); rate = 2; }; }; };
"""
TOWED = """
constants = { u = 1; };
domain = { size = (16, 5); origin = (-8, -2.5); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { end = 6; average_from = 4; history_every = 0.0125; };
initial = { velocity = ("1 - u", 0); };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = ("1 - u", 0); };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+"); type = "slip"; };
};
bodies = { rod = { shape = "cylinder"; center = ("5*u - 2", 0.013); radius = 0.5; displacement = ("-u*t", 0); }; };
"""
HEAT = "heat={diffusivity=0.05; heat_capacity=1;}"


def mean(run, name):
    return run.summary["results"][name]["mean"]


def tow(whorl, triangles, degrees, attack=0, moves=True, size=(6, 4)):
    """Tows a body of unit length at Re 1e6, at an angle to the grid. Returns its cd, its cl, and the fluid's cd."""
    (whorl.folder / "b.stl").write_bytes(binary_stl(triangles))
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    motion = f'displacement = ("{-c}*t", "{-s}*t");' if moves else ""
    run = whorl.run(f"""
        domain = {{ size = {size}; spacing = "1/32"; periodic = ("x", "y"); }};
        fluid = {{ density = 1; kinematic_viscosity = 1e-6; }};
        reference = {{ velocity = 1; length = 1; drag = ({c}, {s}); lift = ({-s}, {c}); }};
        time = {{ end = 4; average_from = 2.4; history_every = 0.01; }};
        initial = {{ velocity = ({c * (not moves)}, {s * (not moves)}); }};
        bodies = {{ b = {{ stl = "b.stl"; rotate = {degrees - attack}; translate = (3.01, 2.005); {motion} }}; }};
        outputs = {{ final = false; }};
    """)
    table = run.table()[run.table()["time"] > 2.4]
    by_fluid = -2 * np.prod(size) * np.polyfit(table["time"], c * table["flow.ux"] + s * table["flow.uy"], 1)[0]
    return mean(run, "b.cd"), mean(run, "b.cl"), by_fluid


@pytest.mark.parametrize("degrees", [0, 22, 40])
def test_a_towed_plate_has_the_friction_of_a_resting_one(whorl, degrees):
    need_models("wall_function")
    plate = box_triangles((-0.5, 0, -1), (0.5, 1e-4, 1))
    (drag, _, by_fluid), (resting, _, _) = tow(whorl, plate, degrees), tow(whorl, plate, degrees, moves=False)
    assert drag == approx(resting, rel=0.2) and drag == approx(by_fluid, rel=0.15)


def test_a_towed_plate_has_wagner_s_lift(whorl):
    """After 6.4 half chords the lift is 0.83 of 2 pi alpha (Wagner 1925)."""
    _, lift, _ = tow(whorl, box_triangles((-0.5, 0, -1), (0.5, 1e-4, 1)), 17, attack=3, size=(14, 12))
    assert lift == approx(0.83 * 2 * np.pi * np.radians(3), rel=0.1)


def test_a_paddle_gets_no_wall_model(whorl):
    assert "no wall model on bar" in whorl.check(STIRRED, "fluid.kinematic_viscosity=1e-6").stdout


def test_a_turning_drum_conducts_as_a_resting_one(whorl):
    need_models("heat")
    warm = ["heat={diffusivity=0.2; heat_capacity=1;}", "bodies.drum.temperature=300", "initial.temperature=300"]
    held, heated = (whorl.run(DRUM, *warm, f"bodies.rotor.{key}") for key in ("temperature=301", "heat_flux=1"))
    assert held["rotor.heat_flow"] == approx(2 * np.pi * 0.2 / np.log(2), rel=0.01)
    assert heated["rotor.heat_flow"] == approx(np.pi, rel=0.02)
    assert heated["rotor.T"] - 300 == approx(0.5 * np.log(2) / 0.2, rel=0.03)


@pytest.mark.parametrize("diffusivity", [0.05, 0.01])
def test_a_towed_cylinder_has_the_nusselt_number_of_one_in_a_stream(whorl, diffusivity):
    need_models("heat")
    warm = [HEAT, f"heat.diffusivity={diffusivity}", "bodies.rod.temperature=301", "initial.temperature=300"]
    towed, held = (whorl.run(TOWED, *warm, *more) for more in ([], ["constants.u=0", "bodies.rod.displacement="]))
    assert mean(towed, "rod.nusselt") == approx(mean(held, "rod.nusselt"), rel=0.03)
    table = towed.table()[towed.table()["time"] > 4]
    stored = np.polyfit(table["time"], table["flow.T"], 1)[0] * (80 - np.pi / 4)
    assert stored == approx(table["rod.heat_flow"].mean(), rel=0.02)


@pytest.mark.parametrize(("diffusivity", "half"), [(1e-6, 0.1), (1e-6, 0.002), (0.003, 0.1)])
def test_a_stirrer_mixes_dye_and_keeps_all_of_it(whorl, diffusivity, half):
    need_models("heat")
    dye = f'species={{dye={{diffusivity={diffusivity}; initial="x > 0.3";}}; salt={{diffusivity=1e-4; initial=2;}};}}'
    run = whorl.run(STIRRED, dye, f"bodies.bar.min=(-0.7, {-half})", f"bodies.bar.max=(0.7, {half})")
    amounts, final = run.table()["flow.dye"], run.vtk()
    in_fluid = final["solid"].ravel() == 0
    assert amounts[-1] == approx(amounts[0], rel=0.003) and amounts == approx(amounts[0], rel=0.015)
    assert -1e-5 < final["dye"].ravel()[in_fluid].min() and final["dye"].ravel()[in_fluid].std() < 0.25
    assert final["salt"].ravel()[in_fluid] == approx(2, abs=1e-5)


def test_a_piston_keeps_two_fluids_apart(whorl):
    need_models("heat")
    piston = 'bodies={p={shape="box"; min=(-0.05, -2); max=(0.05, 2); displacement=("0.3*(1 - cos(t))", 0);};}'
    dye = 'species={dye={diffusivity=1e-3; initial="x < 0";};}'
    ends = (
        'boundaries={a={on="x-"; type="pressure"; pressure=0; species={dye=1;};};'
        ' b={on="x+"; type="pressure"; pressure=0;};}'
    )
    final = whorl.run(STIRRED, piston, dye, ends, 'time={end="2*pi";}').vtk()["dye"].reshape(50, 50)
    assert final[:23] == approx(1, abs=2e-3) and final[27:] == approx(0, abs=2e-3)


def test_the_loads_on_a_turning_drum_are_couette_s(whorl):
    run = whorl.run(DRUM, 'outputs.skin={type="surface"; on="rotor"; quantities=("wall_shear_stress", "tawss");}')
    skin = run.table("skin")
    assert np.hypot(skin["x"], skin["y"]) == approx(0.5, rel=0.005)
    along = 2 * (skin["x"] * skin["wall_shear_stress_y"] - skin["y"] * skin["wall_shear_stress_x"])
    assert -along.mean() == approx(2 * 0.2 / 0.75, rel=0.05) and along.std() < 0.02
    assert skin["tawss"].mean() == approx(-along.mean(), rel=0.02)


PADDLE = [
    "domain={size=(2, 2, 1.2); origin=(-1, -1, -0.6); spacing=0.04;}",
    "fluid.kinematic_viscosity=0.02",
    'bodies.bar={shape="sphere"; center=(0.4, 0, 0); radius=0.35; spin={center=(0, 0, 0); rate=1.5;};}',
    'outputs.skin={type="surface"; on="bar"; quantities=("pressure", "wall_shear_stress", "mean_pressure");}',
]


def test_the_loads_on_a_moving_surface_add_up_and_colour_it(whorl):
    picture = 'outputs.p={type="picture"; pixels=300; show=({surface="bar"; color="pressure";});}'
    run = whorl.run(STIRRED, *PADDLE, picture, "time={end=0.5; ramp=0.3;}")
    skin = run.vtk("skin_000001")
    force = (skin["area"][:, None] * (skin["wall_shear_stress"] - skin["pressure"][:, None] * skin["normal"])).sum(0)
    whole = np.array([run[f"bar.f{axis}"] for axis in "xyz"])
    assert np.linalg.norm(force - whole) < 0.15 * np.linalg.norm(whole)
    assert (skin["points"].min(0) + skin["points"].max(0)) / 2 == approx((run["bar.x"], run["bar.y"], 0), abs=0.01)
    colours = np.asarray(Image.open(run.folder / "p_000001.png").convert("HSV"))[20:120, :, 1]
    assert (colours > 60).mean() > 0.02


def test_heat_loads_and_the_wall_model_have_the_same_bits_on_any_ranks(whorl):
    need_models("heat")
    case = [*PADDLE, HEAT, "bodies.bar.temperature=301", "initial.temperature=300", "bodies.bar.wall_model=true"]
    case += ["domain.spacing=0.08", 'bodies.bar.shape="cylinder"', "bodies.bar.length=0.3"]
    case += ['species={dye={diffusivity=1e-6; initial="y > 0.1";};}', "fluid.kinematic_viscosity=1e-5"]
    time = "time={steps=90; average_from=0; history_every=0.02; checkpoint_every=9;}"
    whole = whorl.run(STIRRED, *case, time)
    first = whorl.run(STIRRED, *case, time, "time.steps=41", ranks=3)
    resumed = whorl.resume(first, STIRRED, *case, time, ranks=2)
    assert resumed.hash == whole.hash and np.array_equal(resumed.table()[-1], whole.table()[-1])
    assert resumed.files("skin_*.vtk") and np.array_equal(
        *(run.vtk(max(run.folder.glob("skin_*.vtk")).stem)["mean_pressure"] for run in (resumed, whole))
    )


def test_a_smooth_drum_does_not_feed_the_eddy_viscosity(whorl):
    """At this Reynolds number the law of the wall gives it a torque of about 0.003."""
    need_models("wall_function")
    fast = ["fluid.kinematic_viscosity=1e-6", 'bodies.rotor.spin.rate="min(2*t, 2)"', "reference.velocity=1"]
    assert -0.006 < mean(whorl.run(DRUM, *fast, "time={end=20; average_from=4;}"), "rotor.torque") < -0.001


def test_a_paddle_that_pushes_a_ball_keeps_the_dye(whorl):
    need_models("heat")
    ball = 'bodies.ball={shape="cylinder"; center=(0.35, 0.3); radius=0.15; free={density=30;};}'
    dye = 'species={dye={diffusivity=1e-6; initial="x > 0.3";};}'
    amounts = whorl.run(STIRRED, ball, dye, "time={end=6; ramp=0.5;}").table()["flow.dye"]
    assert amounts == approx(amounts[0], rel=0.015)
