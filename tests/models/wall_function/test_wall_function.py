"""The wall model."""

import numpy as np
import pytest
from cases import WALLED_SLIT
from harness import CONFIGS, ROOT, read_vtk
from pytest import approx

VALIDATION = ROOT / "validation"

PLUG = """
domain = { size = (0.4, 1, 0.4); spacing = 0.1; periodic = ("x", "z"); };
fluid = { density = 1.2; kinematic_viscosity = 1e-5; };
reference = { velocity = 5; length = 1; };
time = { steps = 1; };
initial = { velocity = (3, 0, 4); };
boundaries = { floor = { on = "y-"; type = "wall"; }; roof = { on = "y+"; type = "slip"; }; };
"""

# A plate with the nose of the Ahmed body, twelve cells in radius.
NOSE = """
domain = { size = (14, 8); spacing = "1/12"; };
fluid = { density = 1; kinematic_viscosity = 4e-6; };
reference = { velocity = 1; length = 10; };
time = { end = 20; };
numerics = { wall_model = true; };
initial = { velocity = (1, 0); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+"); type = "slip"; };
};
bodies = {
  nose = { shape = "cylinder"; center = (6, 0); radius = 1; };
  plate = { shape = "box"; min = (6, -1); max = (15, 1); };
};
outputs = { roof = { type = "line"; from = (6, "1 + 1/24"); to = (11, "1 + 1/24"); quantities = ("mean_velocity"); }; };
"""


BULLET = """
constants = { low = 0; };
domain = { origin = (0, "low", "low"); size = (5, "1.75 - low", "1.75 - low"); spacing = 0.125; };
fluid = { density = 1; kinematic_viscosity = 4e-6; };
reference = { velocity = 1; length = 10; };
time = { end = 6; ramp = 2; average_from = 4; };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+", "z-", "z+"); type = "slip"; };
};
bodies = {
  nose = { shape = "sphere"; center = (2.5, 0, 0); radius = 1; };
  shaft = { shape = "cylinder"; axis = "x"; center = (6.5, 0, 0); length = 8; radius = 1; };
};
outputs = {
  side = { type = "line"; from = (3.5625, 1.0625, 0.0625); to = (3.5625, 1.4375, 0.0625);
           quantities = ("mean_velocity"); };
};
"""

CHANNEL = """
constants = { re_bulk = 86960; n = 10; };
domain = { size = (0.4, 2); spacing = "1/n"; periodic = ("x"); };
fluid = { density = 1; kinematic_viscosity = "2/re_bulk"; };
reference = { velocity = 1; length = 2; };
time = { end = 150; average_from = 140; };
drive = { mean_velocity = (1, 0); };
initial = { velocity = (1, 0); };
boundaries = { plates = { on = ("y-", "y+"); type = "wall"; }; };
"""

SUNK_BALL = """
domain = { origin = (-0.64, -0.48, 0); size = (1.6, 0.96, 0.8); spacing = 0.04; };
fluid = { density = 1.2; kinematic_viscosity = 1.5e-5; };
reference = { velocity = 30; length = 0.5; area = 0.196; };
time = { end = 0.12; ramp = 0.02; };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (30, 0, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+", "z+"); type = "slip"; };
};
bodies = { ball = { shape = "sphere"; center = (0, 0, 0.23); radius = 0.25; }; };
outputs = { final = false; };
"""
ROLLING = [
    'bodies.ball.spin={center=(0, 0, 0.23); axis="y"; rate=-120;}',
    'boundaries.road={on="z-"; type="wall"; velocity=(30, 0, 0);}',
]

ROOM = """
domain = { size = (4, 3.2, 2.6); spacing = 0.2; };
fluid = { density = 1.2; kinematic_viscosity = 1.5e-5; };
reference = { velocity = 0.5; length = 2.6; };
time = { end = 150; ramp = 5; average_from = 100; };
boundaries = {
  supply = { on = "x-"; where = "abs(y-1.6) < 0.4 && z > 0.2 && z < 0.8"; type = "flow_rate"; flow_rate = 0.2; };
  exhaust = { on = "x+"; where = "abs(y-1.6) < 0.4 && z > 1.8 && z < 2.4"; type = "pressure"; pressure = 0; };
};
"""


def smooth_speed(y_plus):
    """The profile of Spalart and Allmaras, in the closed form of Allmaras, Johnson and Spalart (2012)."""
    a1, b1, a2, b2 = 8.148221580024245, 7.4600876082527945, -6.9287093849022945, 7.468145790401841
    first, second = np.log((y_plus + a1) ** 2 + b1**2), np.log((y_plus + a2) ** 2 + b2**2)
    turns = 3.599459109332379 * np.arctan2(b1, y_plus + a1) + 3.6397531868684494 * np.arctan2(b2, y_plus + a2)
    return 5.0333908790505579 + 2.5496773539754747 * first - 1.3301651588535228 * second - turns


def smooth_friction(speed, height, viscosity):
    plus = np.geomspace(0.1, 1e7, 20000)
    return np.interp(speed * height / viscosity, plus * smooth_speed(plus), plus) * viscosity / height


def mean(run, result):
    return run.summary["results"][result]["mean"]


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
@pytest.mark.parametrize("viscosity", [1e-1, 1e-3, 1e-7])
def test_a_smooth_wall_takes_the_stress_of_the_law(whorl, storage, stencil, viscosity):
    settings = [f"fluid.kinematic_viscosity={viscosity}", f"numerics.stencil={stencil}", "numerics.wall_model=true"]
    run = whorl.run(PLUG, storage, *settings)
    force = 1.2 * smooth_friction(5, 0.2, viscosity) ** 2 * 0.16
    assert (run["floor.fx"], run["floor.fz"]) == approx((0.6 * force, 0.8 * force), rel=2e-3)


def test_a_rough_belt_takes_the_stress_of_the_law(whorl, storage):
    run = whorl.run(PLUG, storage, "boundaries.floor.roughness=0.002", "boundaries.floor.velocity=(3, 0, 1)")
    friction = 3 * 0.41 / np.log(1 + 0.2 / 0.002)
    assert (run["floor.fx"], run["floor.fz"]) == approx((0, 1.2 * friction**2 * 0.16), abs=2e-5)


@pytest.mark.parametrize("floor", [0, 0.0731])
@pytest.mark.slow_on_gpu
def test_the_model_leaves_a_resolved_wall_alone(whorl, storage, floor):
    body = ["boundaries.floor=", f'bodies.floor={{shape="box"; min=(-1, -1); max=(9, {floor});}}'] if floor else []
    run = whorl.run(WALLED_SLIT, storage, *body, "numerics.wall_model=true", "boundaries.roof.velocity=(0.2, 0)")
    assert run["floor.fx"] == approx(2 * 0.1 * 0.2 / (1 - floor) * 0.25, rel=2e-3)


def test_the_flow_follows_a_round_nose(whorl, storage):
    run = whorl.run(NOSE, storage)
    roof = run.table("roof")
    print("least speed in the first cell", roof["mean_ux"].min())
    assert roof["mean_ux"].min() > 0.7


def test_a_symmetry_plane_stands_for_the_other_half(whorl):
    whole, quarter = (whorl.run(BULLET, f"constants.low={low}") for low in (-1.75, 0))
    speeds = [run.table("side")["mean_ux"] for run in (whole, quarter)]
    print("speeds", *speeds)
    assert speeds[1] == approx(speeds[0], abs=0.05)


@pytest.mark.full
@pytest.mark.xfail(strict=True, reason="its drag is 34% higher")
def test_a_rod_between_symmetry_planes_has_the_drag_of_an_endless_one(whorl):
    """The rod is two cells long, so every wall cell lies on a plane."""
    settings = ["domain={size=(120, 2, 70); spacing=1;}", "reference.length=20", "time={end=300; average_from=200;}"]
    settings += ['bodies={rod={shape="cylinder"; axis="y"; center=(40.2, 0, 0); radius=12.3;};}', "outputs="]
    settings += ["initial={velocity=(1, 0, 0);}", "fluid.kinematic_viscosity=1e-6"]
    settings += ["boundaries.outlet.absorbing=true"]  # by default only the periodic domain's outlet absorbs
    endless = whorl.run(BULLET, *settings, 'domain.periodic=("y")', 'boundaries.sides.on=("z-", "z+")')
    short = whorl.run(BULLET, *settings)
    print(mean(short, "rod.fx"), mean(endless, "rod.fx"))
    assert mean(short, "rod.fx") == approx(mean(endless, "rod.fx"), rel=0.15)


def test_choices_at_a_high_reynolds_number(whorl):
    numerics = whorl.check(PLUG).summary["numerics"]
    assert [numerics[key] for key in ("stencil", "collision", "turbulence")] == ["D3Q27", "cumulant", "qr"]
    assert numerics["wall_model"] and "wall model: y+ is expected to be" in whorl.check(PLUG).stdout
    assert not whorl.check(PLUG, "fluid.kinematic_viscosity=4e-3").summary["numerics"]["wall_model"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["numerics.collision=cumulant", "numerics.stencil=D3Q19"], "too few directions"),
        (["numerics.collision=trt", "boundaries.floor.wall_model=true"], "does not work with trt"),
        (["boundaries.floor.roughness=0.01", "boundaries.floor.wall_model=false"], "acts through the wall model"),
        (["boundaries.floor.tripped=true", "boundaries.floor.wall_model=false"], "acts through the wall model"),
        (['outputs.skin={type="surface"; on="floor"; quantities=("speed");}'], "not known on a surface"),
        (['outputs.cut={type="slice"; quantities=("cp");}'], "known only on walls"),
    ],
)
def test_refusals(whorl, settings, message):
    assert message in whorl.refusal(PLUG, *settings)


@pytest.mark.parametrize("run_length", [16, 4, 2, 1])
def test_a_coasting_stream_loses_the_stress_of_the_law_at_any_slope(whorl, storage, run_length):
    skin = 'outputs.skin={type="surface"; on="middle"; quantities=("mean_wall_shear_stress");}'
    run = whorl.run(VALIDATION / "coasting.cfg", storage, f"constants.run={run_length}", skin)
    along = np.array([run_length, 1]) / np.hypot(run_length, 1)
    lost = (1 - along @ (run["flow.ux"], run["flow.uy"])) / 2
    force = sum(along @ (mean(run, f"{slab}.fx"), mean(run, f"{slab}.fy")) for slab in ("low", "middle", "high"))
    rows = run.table("skin")
    shear = along @ [rows[name].mean() for name in rows.dtype.names if "shear" in name][:2]
    asked = smooth_friction(1, 0.1, 1e-5) ** 2
    found = lost, force / (2 * 3.2 * np.hypot(run_length, 1)), shear
    print("over the stress at the start", np.array(found) / asked, "mass", run.mass - 1)
    assert found == approx([asked] * 3, rel=0.03)
    assert found == approx([lost] * 3, rel=0.01)
    assert run.mass == approx(1, abs=2e-7)


@pytest.mark.parametrize("run_length", [4, 2])
def test_the_steps_of_a_tilted_wall_leave_a_stream_uniform(whorl, run_length):
    """Friction is slight here. Apertures without their anisotropy stir cp by 0.05 to 0.1."""
    settings = [f"constants.run={run_length}", "fluid.kinematic_viscosity=1e-12", "time.end=1", "outputs.final=true"]
    final = whorl.run(VALIDATION / "coasting.cfg", *settings).vtk()
    cp = 2 * final["pressure"][final["solid"] == 0]
    print("greatest cp", abs(cp).max())
    assert abs(cp).max() < 0.02


def random_pile(seed, dimensions):
    """Fluid that is stirred a little and barely viscous, among bodies that form wedges, gaps and pockets."""
    random = np.random.default_rng(seed)

    def point(low, high):
        return tuple(random.uniform(low, high, dimensions).round(4).tolist())

    bodies = ""
    for name in "abc":
        turn = point(0, 90) if dimensions == 3 else (0, 0, point(0, 90)[0])
        shape = "sphere" if dimensions == 3 else "cylinder"
        ball = f'shape="{shape}"; center={point(0.1, 0.9)}; radius={point(0.1, 0.35)[0]};'
        box = f'shape="box"; min={point(-0.3, 0)}; max={point(0.001, 0.2)}; rotate={turn}; translate={point(0.2, 0.8)};'
        bodies += f"{name}={{{ball if random.random() < 0.5 else box}}};"
    stir = ['"0.01*sin(91*x*y + 37*y)"', '"0.01*sin(53*y*y + 71*x)"', '"0.01*sin(63*z*y + 29*x)"'][:dimensions]
    return f"""
    domain = {{ size = {(1,) * dimensions}; spacing = {1 / 14 if dimensions == 3 else 1 / 32}; }};
    fluid = {{ density = 1; kinematic_viscosity = 1e-7; }};
    reference = {{ velocity = 1; length = 1; }};
    time = {{ steps = {500 if dimensions == 3 else 6000}; }};
    numerics = {{ precision = "fp64"; }};
    initial = {{ velocity = ({", ".join(stir)}); }};
    bodies = {{ {bodies} }};
    outputs = {{ final = false; }};
    """


@pytest.mark.parametrize(("dimensions", "seeds"), [(2, [0, 1, 2, 3, 4, 7, 38]), (3, [0, 3, 9, 75, 191])])
def test_walls_of_any_shape_add_no_energy_and_no_mass(whorl, dimensions, seeds):
    """The higher seeds have cells that walls nearly enclose."""
    for seed in seeds:
        run = whorl.run(random_pile(seed, dimensions))
        energy = run.table()["flow.kinetic_energy"]
        assert run.summary["numerics"]["wall_model"]
        assert energy[-1] < min(energy[len(energy) // 2], 0.1 * energy[0]), seed
        assert run.mass == approx(1, abs=1e-8), seed


@pytest.mark.parametrize("seed", [5, 36])
def test_bodies_that_lean_on_a_symmetry_plane_make_no_jet(whorl, seed):
    tunnel = """boundaries={
      inlet={on="x-"; type="velocity"; velocity=(1, 0, 0);}; outlet={on="x+"; type="pressure"; pressure=0;};
      sides={on=("y+", "z-", "z+"); type="slip";};}"""
    settings = ["domain.origin=(-0.5, 0, 0)", "domain.size=(2.5, 1.5, 1)", "time={end=2; ramp=0.5;}", "initial="]
    run = whorl.run(random_pile(seed, 3), tunnel, *settings, "numerics.precision=fp32")
    assert run.table()["flow.max_speed"].max() < 3


def test_the_overhangs_of_a_cars_bumper_feed_no_sound(whorl, inputs):
    """Cells under them hand on more area than any cell of a smooth wall. The domain holds the rear of the car."""
    settings = ["domain={size=(1.5, 1, 1); origin=(3, -0.5, 0); spacing=0.025;}", "time={steps=500;}", "outputs="]
    settings += [f'bodies={{car={{stl="{inputs / "drivaer" / "body.obj.gz"}";}};}}', "initial={velocity=(1, 0, 0);}"]
    run = whorl.run(
        BULLET, *settings, "numerics={lattice_velocity=0.05; wall_model=true;}", "fluid.kinematic_viscosity=1e-6"
    )
    assert "diverged" not in run.stderr
    assert run["flow.max_speed"] < 10  # the car leaves a fifth of the cross-section


@pytest.mark.slow_on_gpu
def test_no_velocity_alternates_behind_a_blunt_base(whorl):
    """The base lies almost a cell from the first cell, and the backflow meets it."""
    settings = ["domain={size=(56, 20, 20); spacing=1;}", "reference.length=80", "initial={velocity=(1, 0, 0);}"]
    settings += ['bodies={base={shape="box"; min=(-5, -20, -20); max=(15.52, 7.56, 7.56);};}', "outputs="]
    settings += ["numerics={lattice_velocity=0.06; wall_model=true;}", "probes={behind=(16.5, 0.5, 0.5);}"]
    speeds = whorl.run(BULLET, *settings, "time={steps=2000; history_every=0.06;}").table()["behind.ux"]
    assert abs(np.diff(speeds[-20:], 2)).max() < 0.01


@pytest.mark.parametrize(
    ("shape", "tolerance"),
    [
        ('shape="sphere"; center=(24.2, 24.1, 24.37); radius=12;', 0.07),
        ('shape="box"; min=(-9, -8.4, -9.1); max=(9, 8, 9.3); rotate=(0, 0, 20); translate=(24, 24, 24);', 0.03),
    ],
    ids=["sphere", "box"],
)
def test_the_loads_on_a_surface_add_up_to_its_force(whorl, shape, tolerance):
    """The sphere's flow is still attached, so its force is a small difference of large pressures."""
    case = """
    domain = { size = (60, 48, 48); spacing = 1; periodic = ("x", "y", "z"); };
    fluid = { density = 1; kinematic_viscosity = 1e-6; };
    reference = { velocity = 1; length = 24; };
    time = { end = 30; average_from = 12; history_every = 0.05; };
    initial = { velocity = (1, 0, 0); };
    outputs = { skin = { type = "surface"; on = "body"; quantities = ("mean_pressure", "mean_wall_shear_stress"); }; };
    """
    run = whorl.run(case, f"bodies={{body={{{shape}}};}}")
    skin = read_vtk(run.folder / "skin_000001.vtk")
    loads = skin["mean_wall_shear_stress"][:, 0] - skin["mean_pressure"] * skin["normal"][:, 0]
    print("sum over force", loads @ (skin["area"] * skin["wetted"]) / mean(run, "body.fx"))
    assert loads @ (skin["area"] * skin["wetted"]) == approx(mean(run, "body.fx"), rel=tolerance)


@pytest.mark.parametrize(("angle", "separates"), [(10, False), (25, True), (35, True)])
@pytest.mark.parametrize("height", [1.01, 1.04])
def test_a_layer_leaves_the_sharp_edge_of_a_steep_ramp(whorl, angle, separates, height):
    """Ruck and Makiola (1993) saw no backflow at 10 degrees. Flow that bends round the edge has a strong suction."""
    slope = f'shape="box"; min=(0, -3); max=(9, 0); rotate=(0, 0, {-angle}); translate=(8.01, {height});'
    bodies = f'bodies={{step={{shape="box"; min=(-1, -1); max=(8.01, {height});}}; ramp={{{slope}}};}}'
    skin = 'outputs={skin={type="surface"; on="ramp"; quantities=("mean_cp", "mean_wall_shear_stress");};}'
    run = whorl.run(NOSE, 'domain={size=(20, 5); spacing="1/20";}', "time={end=36; average_from=30;}", bodies, skin)
    rows = run.table("skin")
    rows = rows[(rows["x"] > 8.2) & (rows["y"] > 0.1)]
    backflow = np.mean(rows["mean_wall_shear_stress_x"] < 0)
    print("share with backflow", backflow, "range of cp", np.ptp(rows["mean_cp"]))
    if separates:
        assert backflow > 0.3 and np.ptp(rows["mean_cp"]) < 0.25
    else:
        assert backflow == 0


def test_a_turbulent_layer_leaves_the_back_of_a_sphere(whorl):
    """A quarter of the sphere, 24 cells across. Achenbach (1972) found cp between 0 and -0.2 behind it. Flow that stays
    attached recovers to 0.4 and more."""
    settings = ["constants.re=1.1e6", 'domain={size=(7, 3, 3); origin=(-2.5, 0, 0); spacing="1/3";}']
    settings += ['reference.area="pi/16"', "time={end=12; average_from=8;}", "initial={velocity=(1, 0, 0);}"]
    settings += ["numerics.lattice_velocity=0.08", "probes={back=(0.46, 0.18, 0.18);}"]
    run = whorl.run(
        VALIDATION / "bluff.cfg", *settings, "refine={near={level=3; min=(-0.7, 0, 0); max=(1.5, 0.7, 0.7);};}"
    )
    print("cd", mean(run, "body.cd"), "cp", 2 * mean(run, "back.p"))
    assert 0.08 < mean(run, "body.cd") < 0.22
    assert -0.3 < 2 * mean(run, "back.p") < 0.1


@pytest.mark.parametrize("rolls", [False, True])
def test_a_ball_sunk_into_the_road_makes_no_jet(whorl, rolls):
    run = whorl.run(SUNK_BALL, *ROLLING * rolls)
    assert run.summary["results"]["flow.max_speed"]["max"] < 2.5 * 30
    assert 0.1 < mean(run, "ball.cl") < 1.3


def test_what_enters_a_room_leaves_it(whorl, storage):
    run = whorl.run(ROOM, storage)
    assert run.summary["numerics"]["wall_model"]
    assert mean(run, "exhaust.flow_rate") == approx(-0.2, rel=0.005)


@pytest.mark.parametrize("middle", [0, 0.005])
def test_a_thin_plate_has_its_friction_between_or_on_the_centres_of_cells(whorl, middle):
    settings = ["domain={size=(1.6, 0.4); origin=(-0.2, -0.2); spacing=0.01;}", "fluid.kinematic_viscosity=1e-7"]
    settings += [f'bodies={{plate={{shape="box"; min=(0, {middle - 0.001}); max=(1, {middle + 0.001});}};}}']
    run = whorl.run(NOSE, *settings, "reference.length=1", "time={end=3;}", "outputs=")
    assert mean(run, "plate.cd") == approx(2 * 0.455 / 7**2.58, rel=0.1)  # Prandtl and Schlichting


@pytest.mark.parametrize(
    ("re", "tripped", "cf", "bound"),
    [
        (1e5, "false", 1.328 / 1e5**0.5, 0.03),  # Blasius
        (4e5, "false", 1.328 / 4e5**0.5, 0.03),
        (3e6, "false", 0.455 / np.log10(3e6) ** 2.58 - 1700 / 3e6, 0.1),  # Prandtl and Schlichting
        (4e5, "true", 0.455 / np.log10(4e5) ** 2.58, 0.1),
    ],
)
@pytest.mark.slow_on_gpu
def test_a_plate_is_laminar_up_to_transition_unless_it_is_tripped(whorl, storage, re, tripped, cf, bound):
    """The plate is made of two bodies, and the layer runs on from one to the other."""
    settings = ["domain={size=(1.6, 0.4); origin=(-0.2, -0.2); spacing=0.008;}", f"fluid.kinematic_viscosity={1 / re}"]
    halves = [
        f'{name}={{shape="box"; min=({start}, -1e-6); max=({start + 0.5}, 1e-6); tripped={tripped};}};'
        for name, start in (("front", 0), ("back", 0.5))
    ]
    settings += [f"bodies={{{' '.join(halves)}}}", "reference.length=1", "time={end=3;}", "outputs="]
    run = whorl.run(NOSE, storage, *settings)
    print("cf", (mean(run, "front.fx") + mean(run, "back.fx")) / cf - 1)
    assert mean(run, "front.fx") + mean(run, "back.fx") == approx(cf, rel=bound)


def test_bodies_that_share_cells_each_get_their_own_friction(whorl):
    """A tilted plate is made of three bodies, whose joints lie within cells."""
    settings = ["constants.angle=14", "refine=", "domain={origin=(-0.06, -0.12); size=(0.5, 0.32); spacing=0.002;}"]
    settings += [
        "bodies.front.max=(0.104, 1e-6)",
        "bodies.middle.min=(0.104, -1e-6)",
        "bodies.middle.max=(0.303, 1e-6)",
    ]
    settings += ["bodies.back.min=(0.303, -1e-6)", "bodies.back.max=(0.38, 1e-6)", "time={end=0.8; average_from=0.55;}"]
    skin = 'outputs.skin={type="surface"; on="middle"; quantities=("mean_wall_shear_stress");}'
    run = whorl.run(VALIDATION / "plate.cfg", *settings, skin)
    along = np.cos(np.radians(14)), np.sin(np.radians(14))
    shear = np.dot(along, [run.table("skin")[f"mean_wall_shear_stress_{axis}"].mean() for axis in "xy"])
    assert np.dot(along, (mean(run, "middle.fx"), mean(run, "middle.fy"))) == approx(2 * 0.199 * shear, rel=0.04)


@pytest.mark.slow_on_gpu
def test_the_torques_on_the_cylinders_of_a_couette_flow_balance(whorl):
    case = """
    domain = { size = (6.5, 6.5); origin = (-3.25, -3.25); spacing = 0.1; fluid_inside = "outer"; };
    fluid = { density = 1; kinematic_viscosity = 1e-5; };
    reference = { velocity = 1; length = 1; };
    time = { end = 400; average_from = 380; };
    initial = { velocity = ("-y/(x^2 + y^2 + 0.01)", "x/(x^2 + y^2 + 0.01)"); };
    bodies = {
      outer = { shape = "cylinder"; center = (0, 0); radius = 3; };
      inner = { shape = "cylinder"; center = (0, 0); radius = 2; spin = { center = (0, 0); rate = 0.5; }; };
    };
    """
    run = whorl.run(case)
    print("torques", mean(run, "inner.mz"), mean(run, "outer.mz"))
    assert mean(run, "outer.mz") == approx(-mean(run, "inner.mz"), rel=0.1)


@pytest.mark.slow_on_gpu
def test_a_duct_that_starts_from_rest_turns_turbulent(whorl):
    case = """
    domain = { size = (0.125, 1, 1); spacing = 0.0625; periodic = ("x"); };
    fluid = { density = 1; kinematic_viscosity = 1e-4; };
    reference = { velocity = 1; length = 1; };
    drive = { mean_velocity = (1, 0, 0); };
    time = { end = 80; };
    """
    jones = 0.0299  # Prandtl's law at the laminar equivalent diameter of Jones (1976)
    assert 2 * whorl.run(case)["flow.acceleration"] == approx(jones, rel=0.05)


@pytest.mark.parametrize(("re", "grains", "colebrook"), [(1e5, 1e-3, 0.02217), (1e6, 1e-2, 0.03796)])
@pytest.mark.slow_on_gpu
def test_a_rough_pipe_follows_colebrook(whorl, re, grains, colebrook):
    settings = [f"constants.re={re}", "constants.n=16", f"bodies.pipe.roughness={grains / 30}"]
    run = whorl.run(VALIDATION / "turbulent_pipe.cfg", *settings)
    print("f", 2 * mean(run, "flow.acceleration") / colebrook - 1)
    assert 2 * mean(run, "flow.acceleration") == approx(colebrook, rel=0.06)


def test_a_bluff_body_is_laminar_below_the_drag_crisis(whorl):
    def is_modelled(case, *settings):
        run = whorl.check(case, *settings)
        assert run.summary["numerics"]["wall_model"]
        return run.summary["geometry"]["bodies"]["ball"]["wall_model"]

    slow, wide = "fluid.kinematic_viscosity=1.5e-4", "domain.size=(1.6, 1.6, 1.6)"
    assert is_modelled(SUNK_BALL, wide)
    assert not is_modelled(SUNK_BALL, wide, slow)
    assert is_modelled(SUNK_BALL, wide, slow, "bodies.ball.tripped=true")
    assert is_modelled(SUNK_BALL, wide, slow, "bodies.ball.scale=(1, 0.3, 1)")


def bulk_over_friction(run):
    return mean(run, "flow.acceleration") ** -0.5


@pytest.mark.parametrize("cells", [10, 20])
@pytest.mark.parametrize(("re_tau", "bulk"), [(1994.8, 21.796), (5185.9, 24.104)])
@pytest.mark.slow_on_gpu
def test_a_channel_follows_lee_and_moser(whorl, cells, re_tau, bulk):
    run = whorl.run(CHANNEL, f"constants.n={cells}", f"constants.re_bulk={2 * re_tau * bulk}")
    speeds = run.vtk()["velocity"][0, : cells // 3, ..., 0].ravel() * bulk_over_friction(run)
    log_law = np.log((np.arange(cells // 3) + 0.5) / cells * re_tau) / 0.41 + 5.2
    print("U+", bulk_over_friction(run) / bulk - 1, "log law", speeds / log_law - 1)
    assert bulk_over_friction(run) == approx(bulk, rel=0.03)
    assert speeds == approx(log_law, rel=0.1)


@pytest.mark.parametrize("z0", [1e-4, 1e-3, 1e-2])
@pytest.mark.slow_on_gpu
def test_rough_ground_follows_the_log_law(whorl, z0):
    run = whorl.run(CHANNEL, "constants.re_bulk=1e8", f"boundaries.plates.roughness={z0}")
    speeds = run.vtk()["velocity"][0, :3, ..., 0].ravel() * bulk_over_friction(run)
    log_law = np.log(1 + np.array([0.05, 0.15, 0.25]) / z0) / 0.41
    print("log law", speeds / log_law - 1)
    assert speeds == approx(log_law, rel=0.1)


@pytest.mark.parametrize(("re", "friction"), [(1e4, 0.03089), (1e6, 0.011647)])
def test_a_heated_pipe_follows_prandtl_and_gnielinski(whorl, re, friction):
    """The fluid cools in time, as it would along a pipe."""
    heat = ['heat={diffusivity="1/re/0.71"; heat_capacity=1;}', "initial.temperature=1", "bodies.pipe.temperature=0"]
    run = whorl.run(VALIDATION / "turbulent_pipe.cfg", f"constants.re={re}", *heat, "outputs.final=true")
    final = run.vtk()
    speeds = np.nan_to_num(final["velocity"][..., 0]) * (final["solid"] == 0)
    bulk = np.nansum(speeds * final["temperature"]) / speeds.sum()
    nusselt = -run["pipe.heat_flow"] / (np.pi * 2 / 24) / bulk * re * 0.71
    eighth = (0.79 * np.log(re) - 1.64) ** -2 / 8  # of Filonenko's friction factor, as Gnielinski has it
    gnielinski = eighth * (re - 1000) * 0.71 / (1 + 12.7 * np.sqrt(eighth) * (0.71 ** (2 / 3) - 1))
    print("f", 2 * mean(run, "flow.acceleration") / friction - 1, "Nu", nusselt / gnielinski - 1)
    assert 2 * mean(run, "flow.acceleration") == approx(friction, rel=0.05)
    assert nusselt == approx(gnielinski, rel=0.1)


@pytest.mark.parametrize(
    ("case", "length", "bound"),
    [(CHANNEL, 6.4, 0.01), (VALIDATION / "tilted_channel.cfg", 7.155, 0.05)],
    ids=["aligned", "tilted"],
)
@pytest.mark.slow_on_gpu
def test_a_boundary_layer_passes_between_levels(whorl, case, length, bound):
    """Interfaces do not conserve momentum. The error is given for each of the four crossings of a wall, as a share of
    the momentum that the stream carries through one coarse cell."""
    settings = ["refine={half={level=1; min=(1.6, 0); max=(4.8, 3.2);};}", "time={end=80; average_from=70;}"]
    run = whorl.run(case, *settings, *["domain.size=(6.4, 2)"] * (case == CHANNEL))
    error = (mean(run, "flow.acceleration") - 21.796**-2) * 2 * length / 4 / 0.1
    print("error", error)
    assert abs(error) < bound


def test_a_modelled_channel_follows_dean(whorl, full):
    run = whorl.run(CONFIGS / "channel.cfg")
    print("U+", bulk_over_friction(run), run.summary["results"]["flow.acceleration"])
    assert bulk_over_friction(run) == approx((0.073 / 2 * 86720**-0.25) ** -0.5, rel=0.05)


def test_a_resolved_channel_follows_moser_kim_and_mansour(whorl, full):
    run = whorl.run(CONFIGS / "channel.cfg", "constants.re_bulk=5585.5", "constants.n=60")
    print("U+", bulk_over_friction(run), run.summary["results"]["flow.acceleration"])
    assert bulk_over_friction(run) == approx(15.679, rel=0.03)


def test_refinement_leaves_a_modelled_channel_as_it_is(whorl, full):
    bands = (
        "refine={low={level=1; min=(0, -1, 0); max=(9, -0.6, 9);}; high={level=1; min=(0, 0.6, 0); max=(9, 1, 9);};}"
    )
    run = whorl.run(CONFIGS / "channel.cfg", "constants.n=10", bands)
    print("U+", bulk_over_friction(run), run.summary["results"]["flow.acceleration"])
    assert bulk_over_friction(run) == approx((0.073 / 2 * 86720**-0.25) ** -0.5, rel=0.05)
