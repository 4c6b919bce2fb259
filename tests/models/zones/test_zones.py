"""Porous regions, screens and fans, against exact solutions."""

import numpy as np
import pytest
from harness import binary_stl, box_triangles
from pytest import approx

DUCT = """
domain = { size = (4, 1); spacing = 0.05; };
fluid = { density = 1.2; kinematic_viscosity = 0.01; };
reference = { velocity = 1; length = 1; };
time = { end = 40; ramp = 2; };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = (1, 0); };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+"); type = "slip"; };
};
outputs = { final = false; };
"""
OPEN_END = 'boundaries.in={on="x-"; type="pressure"; pressure=0;}'
GRILLE = 'zones.grille={shape="box"; min=(2.51, 0); max=(2.52, 1); screen={loss=3;};}'
FAN = 'zones.fan={shape="box"; min=(1, 0); max=(1.17, 1); fan={direction="x"; curve="fan.csv";};}'


@pytest.mark.parametrize("numerics", ["{}", '{storage="populations"; collision="trt";}'])
def test_brinkman_s_channel(whorl, numerics):
    case = """
        domain = { size = (0.25, 2); origin = (0, -1); spacing = "1/32"; periodic = "x"; };
        fluid = { density = 1; kinematic_viscosity = 0.1; };
        reference = { velocity = 0.4; length = 2; };
        time = { end = 5; };
        drive = { acceleration = (1, 0); };
        zones = { foam = { shape = "box"; min = (-1, -2); max = (2, 2); porous = { permeability = 0.04; }; }; };
    """
    run = whorl.run(case, f"numerics={numerics}")
    final = run.vtk()
    exact = 0.4 * (1 - np.cosh(5 * final["points"][..., 1]) / np.cosh(5))
    assert final["velocity"][..., 0] == approx(exact, abs=0.004)
    assert run["foam.flow_rate"] == approx(0.8 * (1 - np.tanh(5) / 5), rel=0.01)


@pytest.mark.parametrize("shape", ['shape="box"; min=(1.013, 0); max=(1.731, 1);', 'stl="plug.stl";'])
def test_a_plug_has_darcy_s_and_forchheimer_s_drop(whorl, shape):
    (whorl.folder / "plug.stl").write_bytes(binary_stl(box_triangles((1.013, -1, -1), (1.731, 2, 1))))
    run = whorl.run(DUCT, f"zones.plug={{{shape} porous={{permeability=0.005; inertial=3;}};}}")
    drop = 0.718 * 1.2 * (0.01 / 0.005 + 3 / 2)
    assert (run["flow.pressure_drop"], run["plug.pressure_drop"]) == approx((drop, drop), rel=0.005)
    assert run["plug.flow_rate"] == approx(1, rel=0.005)


def test_an_anisotropic_medium_turns_the_flow_even_if_it_is_very_tight(whorl):
    case = """
        domain = { size = (1, 1); spacing = 0.125; periodic = ("x", "y"); };
        fluid = { density = 1; kinematic_viscosity = 0.1; };
        reference = { velocity = 0.1; length = 1; };
        time = { end = 60; };
        drive = { acceleration = (1, 0); };
        zones = { comb = { shape = "box"; min = (-3, -3); max = (3, 3); rotate = 30;
                           porous = { permeability = (0.01, 1e-4); }; }; };
    """
    along, across = np.array([3**0.5, 1]) / 2, np.array([-1, 3**0.5]) / 2
    run = whorl.run(case)
    assert (run["flow.ux"], run["flow.uy"]) == approx(0.1 * along[0] * along + 1e-3 * across[0] * across, rel=0.002)


@pytest.mark.parametrize("more", [[], ["refine.r={level=1; min=(2, 0.5); max=(3, 1);}"]])
def test_a_screen_has_its_loss(whorl, more):
    run = whorl.run(DUCT, GRILLE, *more)
    assert (run["flow.pressure_drop"], run["grille.pressure_drop"]) == approx((1.8, 1.8), rel=0.02)
    assert run["grille.flow_rate"] == approx(1, rel=0.01)


def test_a_tilted_screen_in_a_tilted_pipe_has_its_loss(whorl):
    case = """
        domain = { spacing = 0.0625; fluid_inside = "pipe"; };
        fluid = { density = 1; kinematic_viscosity = 0.05; };
        reference = { velocity = 1; length = 1; };
        time = { end = 12; ramp = 2; };
        bodies = { pipe = { shape = "cylinder"; center = (0, 0, 0); axis = (3, 1, 0.7); radius = 0.5; length = 2; }; };
        boundaries = { in = { near = (-0.93, -0.31, -0.22); type = "flow_rate"; flow_rate = 0.3; };
                       out = { near = (0.93, 0.31, 0.22); type = "pressure"; pressure = 0; }; };
        zones = { plate = { shape = "cylinder"; center = (0, 0, 0); axis = (3, 1, 0.7); radius = 0.6; length = 0.01;
                            screen = { open_area = 0.2; }; }; };
        outputs = { final = false; };
    """
    run = whorl.run(case)
    assert run["plate.flow_rate"] == approx(0.3, rel=0.04)
    assert run["plate.pressure_drop"] == approx(51.3 * (0.3 / (np.pi / 4)) ** 2 / 2, rel=0.1)  # the walls slow its rim


@pytest.mark.parametrize(
    "text",
    [
        "0,4\n1,3\n2,0\n",
        "Fan 1234\n\nPressure (mmH2O);Air flow (m³/h)\n0;7200\n0,305915;3600\n0,407886;0\n",
    ],
)
def test_a_fan_finds_its_operating_point(whorl, text):
    """Its curve meets the grille's where 6 - 3 Q = 2.4 Q², of which 0.6 Q² sets the air of the room in motion."""
    (whorl.folder / "fan.csv").write_text(text)
    run = whorl.run(DUCT, OPEN_END, GRILLE, FAN)
    flow = (66.6**0.5 - 3) / 4.8
    assert (run["fan.flow_rate"], run["in.flow_rate"]) == approx((flow, flow), rel=0.02)
    assert run["fan.pressure_drop"] == approx(-2.4 * flow**2, rel=0.02)


@pytest.mark.parametrize(
    ("text", "pressure", "flow"),
    [
        ("Flow (CFM),Power in W,Pressure (inH2O)\n0,1,0.02\n5000,2,0\n", 4.982, 2.36),
        ("Flow (CMM),Q (CFM),P (mmH₂O),Total pressure (Pa)\n0,0,0.5,5\n120,4238,0,2\n", 4.903, 2),
        ("Airflow l/s,Pressure psi\n0,0.001\n2000,0\n", 6.895, 2),
        ("0.01,4.1\n-0.01,3.9\n1.02,3\n1,2.9\n2,0\n0.5,3.5\n", 4, 2),
    ],
)
def test_curves_as_data_sheets_give_them(whorl, text, pressure, flow):
    (whorl.folder / "fan.csv").write_text(text)
    run = whorl.check(DUCT, OPEN_END, FAN, "time={steps=1;}")
    assert f"from {pressure} Pa at 0 m²/s to 0 Pa at {flow} m²/s" in run.stdout and "curve" not in run.stderr


def test_a_curve_without_its_units_is_warned_of(whorl):
    (whorl.folder / "fan.csv").write_text("flow,pressure\n0,0.2\n10,0\n")
    assert whorl.check(DUCT, OPEN_END, FAN, "time={steps=1;}").stderr.count("ends at 10 m/s through the fan") == 1


def test_ranks_and_restarts_change_no_bit(whorl):
    (whorl.folder / "fan.csv").write_text("0,4\n2,0\n")
    tree = 'zones.tree={shape="cylinder"; center=(2, 0.4); radius=0.3; porous={inertial=5;};}'
    case = [OPEN_END, GRILLE, FAN, tree, "refine.r={level=1; min=(0.8, 0.5); max=(2, 1);}"]
    whole = whorl.run(DUCT, *case, "time={steps=150;}")
    first = whorl.run(DUCT, *case, "time={steps=71; checkpoint_every=9;}", ranks=3)
    resumed = whorl.resume(first, DUCT, *case, "time={steps=150;}", ranks=2)
    assert resumed.hash == whole.hash and resumed["fan.flow_rate"] == whole["fan.flow_rate"] > 0.01


@pytest.mark.parametrize(
    ("text", "setting", "message"),
    [
        ("0,4\n2,0\n", "zones.fan.screen={loss=1;}", "exactly one"),
        ("0,4\n2,0\n", "zones.fan.translate=(9, 0)", "no fluid lies"),
        ("0,4\n2,3\n1,2\n3,0\n", GRILLE, "fan.csv:3"),
        ("flow (gallons),pressure\n0,4\n2,0\n", GRILLE, '"flow (gallons)" is not a flow in known units'),
        ("CFM,low (Pa),high (Pa)\n0,4,8\n2,0,3\n", GRILLE, "one curve in each file"),
        ("0,4\n2,0\n", 'zones.s={shape="cylinder"; center=(2, 0.5); radius=0.2; screen={loss=1;};}', "must be flat"),
    ],
)
def test_bad_zones_are_refused(whorl, text, setting, message):
    (whorl.folder / "fan.csv").write_text(text)
    assert message in whorl.run(DUCT, FAN, setting, status=2).stderr


@pytest.mark.parametrize(
    ("fan", "grille"), [((0, 0.01), (3.99, 4)), ((3.9, 4.1), (0, 0.01)), ((0.03, 0.1), (3.9, 3.97))], ids=str
)
def test_fans_and_grilles_may_lie_in_the_openings(whorl, fan, grille):
    zones = f"""zones={{
        fan={{shape="box"; min=({fan[0]}, 0); max=({fan[1]}, 1); fan={{direction="x"; pressure_rise=2.4;}};}};
        grille={{shape="box"; min=({grille[0]}, 0); max=({grille[1]}, 1); screen={{loss=3;}};}};}}"""
    run = whorl.run(DUCT, OPEN_END, zones)
    assert [run[f"{name}.flow_rate"] for name in ("in", "fan", "grille")] == approx([1, 1, 1], rel=0.02)
    assert run["in.total_p"] == approx(0, abs=0.03)


@pytest.mark.parametrize("ends", [(-1, 0.2), (3.8, 5)], ids=str)
def test_a_filter_may_lie_in_an_opening(whorl, ends):
    zone = f'zones.filter={{shape="box"; min=({ends[0]}, 0); max=({ends[1]}, 1); porous={{permeability=0.001;}};}}'
    assert whorl.run(DUCT, zone)["flow.pressure_drop"] == approx(0.2 * 1.2 * 0.01 / 0.001, rel=0.01)
