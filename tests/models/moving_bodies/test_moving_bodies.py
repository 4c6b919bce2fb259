"""Bodies that are turned, moved or set free, against exact and published values."""

import numpy as np
import pytest
from harness import binary_stl, box_triangles
from PIL import Image
from pytest import approx

TOWED = """
constants = { u = 1; };
domain = { size = (16, 5); origin = (-8, -2.5); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { end = 6; average_from = 4; history_every = 0.0025; };
initial = { velocity = ("1 - u", 0); };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = ("1 - u", 0); };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+"); type = "slip"; };
};
bodies = { rod = { shape = "cylinder"; center = ("5*u - 2", 0.013); radius = 0.5; displacement = ("-u*t", 0); }; };
"""
OPEN = """
fluid = { density = 1; kinematic_viscosity = 0.01; };
reference = { velocity = 1; length = 1; };
outputs = { final = false; };
"""
STIRRED = """
domain = { size = (2, 2); origin = (-1, -1); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 0.02; };
reference = { velocity = 1; length = 1; };
time = { steps = 70; };
bodies = { bar = { shape = "box"; min = (-0.5, -0.11); max = (0.5, 0.11); spin = { center = (0, 0); rate = 2; }; }; };
"""
TUMBLING = """
domain = { size = (2, 2, 2); origin = (-1, -1, -1); spacing = 0.1; periodic = ("x"); };
fluid = { density = 1; kinematic_viscosity = 0.02; };
reference = { velocity = 1; length = 1; };
time = { steps = 70; };
gravity = (0, 0, -1);
initial = { velocity = ("1 + 0.5*z", 0, 0); };
bodies = { brick = { shape = "box"; min = (0.4, -0.2, -0.15); max = (1.1, 0.2, 0.15); rotate = (20, 10, 5);
                     free = { density = 1.5; }; }; };
"""


def after(run, start):
    table = run.table()
    return table[table["time"] > start]


def test_a_towed_cylinder_has_the_drag_of_one_in_a_stream(whorl):
    towed, held = (whorl.run(TOWED, *more) for more in ([], ["constants.u=0", "bodies.rod.displacement="]))
    drag, smooth = after(towed, 4)["rod.cd"], after(held, 4)["rod.cd"]
    assert drag.mean() == approx(smooth.mean(), rel=0.01)
    crossing = drag - np.convolve(drag, np.ones(20) / 20, "same")  # it crosses a cell in 20 steps
    assert np.abs(crossing[20:-20]).max() < 0.02 * drag.mean()
    assert (towed["rod.x"], towed["rod.ux"]) == approx((-3, -1), rel=1e-4)
    assert towed["rod.power"] == approx(towed["rod.fx"])


@pytest.mark.slow_on_gpu
def test_the_oscillating_cylinder_of_duetsch(whorl):
    """At Re 100 and KC 5, Dütsch and others (1998) give Morison's coefficients 2.09 and 1.45."""
    case = """
        domain = { size = (16, 12); origin = (-8, -6); spacing = 0.2; };
        time = { end = 20; history_every = 0.02; };
        bodies = { rod = { shape = "cylinder"; center = (0, 0); radius = 0.5;
                           displacement = ("-5/(2*pi)*sin(2*pi*t/5)*min(t/2.5, 1)", 0); }; };
        refine = { near = { level = 3; around = "rod"; distance = 0.8; }; };
    """
    cycle = after(whorl.run(OPEN + case), 15)
    phase, force = 2 * np.pi * cycle["time"] / 5, cycle["rod.cd"]
    assert 3 * np.pi / 4 * np.mean(force * np.cos(phase)) == approx(2.09, rel=0.04)
    assert -10 / np.pi**2 * np.mean(force * np.sin(phase)) == approx(1.45, rel=0.04)


def test_a_cylinder_on_a_spring_locks_in(whorl, full):
    """Shiels, Leonard and Roshko (2001), at Re 100 with m* = 5 and k* = 9.88."""
    case = """
        domain = { size = (36, 32); origin = (-12, -16); spacing = 0.25; };
        time = { end = 160; history_every = 0.05; };
        initial = { velocity = (1, "0.3*exp(-(x - 1)^2 - y^2)"); };
        boundaries = { in = { on = "x-"; type = "velocity"; velocity = (1, 0); };
                       out = { on = "x+"; type = "pressure"; pressure = 0; };
                       sides = { on = ("y-", "y+"); type = "slip"; }; };
        bodies = { rod = { shape = "cylinder"; center = (0, 0); radius = 0.5;
                           free = { mass = 2.5; axes = ("y"); stiffness = 4.94; }; }; };
        refine = { near = { level = 3; min = (-1, -1.6); max = (2.5, 1.6); };
                   wake = { level = 1; min = (-3, -4); max = (14, 4); }; };
    """
    run = whorl.run(OPEN + case, "time.average_from=120")
    height, drag = run.summary["results"]["rod.y"], run.summary["results"]["rod.cd"]
    assert (height["max"] - height["min"]) / 2 == approx(0.57, rel=0.05)
    assert (height["frequency"], drag["mean"]) == approx((0.198, 2.23), rel=0.05)


@pytest.mark.parametrize("depth", [0, pytest.param(4, marks=pytest.mark.full)])
def test_an_ellipsoid_in_shear_has_jeffery_s_period(whorl, depth):
    """A quarter of a turn takes pi (r + 1/r) / 2 over the shear rate, in 2D as in 3D."""
    z = ", 0" if depth else ""
    case = f"""
        domain = {{ size = (6, 6{f", {depth}" if depth else ""}); origin = (-3, -3{", -2" if depth else ""});
                    spacing = "1/16"; periodic = ("x"{', "z"' if depth else ""}); }};
        fluid = {{ density = 1; kinematic_viscosity = 3; }};
        reference = {{ velocity = 3; length = 6; }};
        time = {{ end = 4.2; history_every = 0.02; }};
        initial = {{ velocity = ("y", 0{z}); }};
        boundaries = {{ low = {{ on = "y-"; type = "wall"; velocity = (-3, 0{z}); }};
                        high = {{ on = "y+"; type = "wall"; velocity = (3, 0{z}); }}; }};
        bodies = {{ egg = {{ shape = "{"sphere" if depth else "cylinder"}"; center = (0, 0{z}); radius = 0.25;
                             scale = (1, 2{", 1" if depth else ""}); free = {{ density = 1; }}; }}; }};
        outputs = {{ final = false; }};
    """
    table = whorl.run(case).table()
    assert np.interp(90, -table["egg.angle"], table["time"], right=np.nan) == approx(np.pi * 1.25, rel=0.03)


def test_a_light_sphere_rises_steadily(whorl):
    """In the end its drag bears its buoyancy."""
    case = """
        domain = { size = (2.5, 2.5, 5); spacing = 0.125; };
        fluid = { density = 1; kinematic_viscosity = 0.1; };
        reference = { velocity = 0.7; length = 1; };
        time = { end = 3; average_from = 2.5; };
        gravity = (0, 0, -3);
        bodies = { ball = { shape = "sphere"; center = (1.25, 1.25, 1.25); radius = 0.5;
                            free = { density = 0.1; }; }; };
    """
    run = whorl.run(case)
    results = run.summary["results"]
    assert run["ball.volume"] == approx(np.pi / 6, rel=0.02)
    assert -results["ball.fz"]["mean"] == approx(0.9 * 3 * run["ball.volume"], rel=0.02)
    assert 0.4 < results["ball.uz"]["min"] < results["ball.uz"]["max"] < 1.1 * results["ball.uz"]["min"]
    assert (run["ball.x"], run["ball.y"]) == approx((1.25, 1.25), abs=0.02)


def test_a_heavy_pendulum_has_its_period(whorl):
    case = """
        domain = { size = (3, 2); origin = (-1.5, -1.7); spacing = 0.04; };
        time = { end = 7; history_every = 0.01; };
        gravity = (0, -1);
        bodies = { bar = { shape = "box"; min = (-0.1, -1); max = (0.1, 0); rotate = 5;
                           free = { density = 5000; hinge = { center = (0, 0); }; }; }; };
    """
    table = after(whorl.run(OPEN + case), 3)
    assert table["time"][table["bar.angle"].argmax()] == approx(
        2 * np.pi * ((1 / 3 + 0.04 / 12) / 0.5) ** 0.5, rel=0.01
    )
    assert table["bar.angle"].max() == approx(0, abs=0.1)


def test_a_turning_drum_has_couette_s_torque(whorl):
    """A rate that uses t turns even a round body."""
    case = """
        domain = { spacing = 0.04; fluid_inside = "drum"; };
        fluid = { density = 1; kinematic_viscosity = 0.2; };
        reference = { velocity = 0.5; length = 0.5; };
        time = { end = 2; };
        bodies = { drum = { shape = "cylinder"; center = (0, 0); radius = 1; };
                   rotor = { shape = "cylinder"; center = (0, 0); radius = 0.5;
                             spin = { center = (0, 0); rate = "min(2*t, 1)"; }; }; };
    """
    run = whorl.run(case)
    assert -run["rotor.torque"] == approx(4 * np.pi * 0.2 * 0.25 / 0.75, rel=0.01)
    assert run["rotor.power"] == approx(-run["rotor.torque"]) and run["rotor.angle"] == approx(
        np.degrees(1.75), rel=1e-3
    )


@pytest.mark.slow_on_gpu
def test_a_closed_tank_keeps_its_mass_for_100_turns(whorl):
    run = whorl.run(STIRRED, 'time={end="100*pi";}', "numerics.lattice_velocity=0.08")
    assert run["bar.angle"] == approx(36000, rel=1e-4) and run.mass == approx(1, abs=1e-4)


def test_solids_that_overlap_are_one_and_a_sheet_is_a_thin_solid(whorl):
    def torque(name, triangles, *more):
        (whorl.folder / f"{name}.stl").write_bytes(binary_stl(triangles))
        body = f'bodies.bar={{stl="{name}.stl"; spin={{center=(0, 0); rate=2;}};}}'
        return whorl.run(STIRRED, body, *more, "time={end=3; average_from=1;}").summary["results"]["bar.torque"]["mean"]

    halves = np.concatenate(
        [box_triangles((-0.5, -0.11, -1), (0.2, 0.11, 1)), box_triangles((-0.2, -0.11, -1), (0.5, 0.11, 1))]
    )
    assert torque("halves", halves) == approx(
        torque("whole", box_triangles((-0.5, -0.11, -1), (0.5, 0.11, 1))), rel=2e-3
    )
    thin = box_triangles((-0.5, 0, -1), (0.5, 0.004, 1))
    assert torque("sheet", thin[4:6], "bodies.bar.sheet=true") == approx(torque("thin", thin), rel=0.02)


@pytest.mark.parametrize(
    "case",
    [
        STIRRED + 'refine={r={level=1; around="bar"; distance=0.15;};};',
        TUMBLING,
        TUMBLING + 'numerics={precision="fixed16";};',
    ],
    ids=["refined", "free", "fixed16"],
)
def test_ranks_and_restarts_change_no_bit(whorl, case):
    whole = whorl.run(case)
    first = whorl.run(case, "time.steps=37", "time.checkpoint_every=9", ranks=3)
    resumed = whorl.resume(first, case, ranks=2)
    assert resumed.hash == whole.hash
    assert resumed["flow.max_speed"] > 0.5 and np.array_equal(resumed.table()[-1], whole.table()[-1])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["bodies.bar.free={density=2;}"], "free"),
        (["bodies.bar.spin=", 'bodies.bar.free={density=2; axes=("z");}'], "a 2D body"),
        (['bodies.bar.displacement=("1/(t - t)", 0)'], "not a number"),
        (['bodies.bar.spin.rate="t < 1 ? 0 : 2"', "time.steady=1e-4"], "may change at any time"),
        (["numerics.storage=populations"], "two copies of the moments"),
        (["refine.r={level=1; min=(-0.3, -0.3); max=(0.3, 0.3);}"], "edge of a refined level"),
        (["bodies.bar.spin=", "bodies.bar.free={density=9;}", "bodies.bar.translate=(0, -0.92)"], "starts within"),
    ],
)
def test_what_cannot_work_is_refused(whorl, settings, message):
    assert message in whorl.run(STIRRED, *settings, status=2).stderr


def test_a_fan_of_low_pitch_turns_and_blows(whorl):
    """Its blades move nearly along themselves, as the surface of a round body does."""
    pitch = np.radians(7)
    tilt = np.array([[1, 0, 0], [0, np.cos(pitch), -np.sin(pitch)], [0, np.sin(pitch), np.cos(pitch)]])
    blade = box_triangles((0.3, -0.12, -0.001), (0.7, 0.12, 0.001)) @ tilt.T
    (whorl.folder / "fan.stl").write_bytes(binary_stl(np.concatenate([blade, blade * (-1, -1, 1)])))
    fan = 'bodies={fan={stl="fan.stl"; spin={center=(0, 0, 0); rate=2;};};}'
    picture = 'outputs.p={type="picture"; pixels=200; every=0.2; show=({surface="fan";});}'
    run = whorl.run(TUMBLING, fan, picture, "gravity=", "initial=", "domain.periodic=z", "time.steps=120")
    assert run["fan.angle"] > 60 and run["flow.uz"] < 0 < run["fan.fz"]
    first, *_, last = (np.asarray(Image.open(path))[15:] for path in sorted(run.folder.glob("p_*.png")))
    assert (first != last).mean() > 0.005


def test_a_gate_from_outside_the_domain_shuts_a_channel(whorl):
    gate = 'bodies={gate={shape="box"; min=(-0.1, 1.2); max=(0.1, 3.6); displacement=(0, "-min(t, 2.3)");};}'
    ends = 'boundaries={a={on="x-"; type="pressure"; pressure=0.3;}; b={on="x+"; type="pressure"; pressure=0;};}'
    run = whorl.run(STIRRED, gate, ends, "time={end=8; average_from=6;}")
    results = run.summary["results"]
    assert run["gate.volume"] == approx(0.48) and abs(results["b.flow_rate"]["mean"]) < 5e-3
    assert results["gate.fx"]["mean"] == approx(0.6, rel=0.02)


def test_an_endless_cylinder_on_a_stiff_spring_sags_as_in_2d(whorl):
    """The same numbers act on its turning, where they are far too stiff for the time step."""
    rod = 'bodies={rod={shape="cylinder"; center=(0, 0, 0); radius=0.3; free={density=3; stiffness=40; damping=4;};};}'
    slab = 'domain={size=(2, 2, 0.2); origin=(-1, -1, 0); spacing=0.05; periodic="z";}'
    run = whorl.run(STIRRED, rod, slab, "gravity=(0, -1, 0)", "time={end=2;}")
    assert run["rod.volume"] == approx(np.pi * 0.09 * 0.2, rel=0.01)
    assert run["rod.y"] == approx(-2 * run["rod.volume"] / 40, rel=0.03)


def test_a_run_with_a_refined_path_goes_on_to_a_later_end(whorl):
    towed = ["bodies.bar.spin=", 'bodies.bar.displacement=(0, "t")', 'refine.r={level=1; around="bar"; distance=0.15;}']
    first = whorl.run(STIRRED, *towed, "time={steps=10; checkpoint_every=9;}")
    assert whorl.resume(first, STIRRED, *towed).hash == whorl.run(STIRRED, *towed).hash


def test_a_plunger_through_a_wall_pumps_what_it_displaces(whorl):
    plunger = 'bodies={rod={shape="box"; min=(-3, -0.33); max=(-0.5, 0.33); displacement=("0.1*(t - tanh(t))", 0);};}'
    run = whorl.run(STIRRED, plunger, 'boundaries.out={on="x+"; type="pressure"; pressure=0;}', "time={end=10;}")
    assert -run.summary["results"]["out.flow_rate"]["mean"] == approx(0.066, rel=0.08)  # 0.66 m are 13.2 cells


def test_a_budget_refines_what_a_body_sweeps(whorl):
    wide = "domain={size=(12, 12); origin=(-6, -6); cells=20000;}"
    run = whorl.run(STIRRED, wide, "time={end=4; average_from=1; ramp=1;}")
    fine = whorl.run(
        STIRRED, "domain={size=(12, 12); origin=(-6, -6); spacing=0.025;}", "time={end=4; average_from=1; ramp=1;}"
    )
    assert "laid_box" in (run.folder / "case.cfg").read_text() and run.summary["fluid_cells"] < 22000
    assert run.summary["results"]["bar.torque"]["mean"] == approx(
        fine.summary["results"]["bar.torque"]["mean"], rel=0.05
    )


@pytest.mark.parametrize("swings", [False, True])
def test_results_and_fields_are_averaged_by_phase(whorl, swings):
    """In both motions the centre's height is 0.2 sin(phase), and the cycle takes pi seconds."""
    motion = (
        ["bodies.bar.spin=", 'bodies.bar.displacement=(0, "0.2*sin(2*t)")']
        if swings
        else ["bodies.bar.translate=(0.2, 0)"]
    )
    fields = 'outputs.f={type="volume"; quantities=("velocity", "mean_velocity"); phase={period="pi"; at=1;};}'
    run = whorl.run(STIRRED, *motion, fields, 'time={end="1 + 5*pi"; average_from=7; history_every=0.03;}')
    phases, frame = run.table("phases"), run.vtk("f_000001")
    assert len(phases) == 72 and phases["bar.y"] == approx(0.2 * np.sin(np.radians(phases["phase"])), abs=2e-3)
    assert np.abs(frame["mean_velocity"] - frame["velocity"]).mean() < 0.02 * np.abs(frame["velocity"]).mean()
    assert frame["solid"].sum() * 0.05**2 == approx(0.22, abs=0.05)  # one row of cells
