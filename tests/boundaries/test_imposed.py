"""What boundaries and bodies impose is sampled often enough, and is possible."""

import numpy as np
import pytest
from cases import COUETTE, OBSTACLES_2D, OBSTACLES_3D
from harness import need_models
from pytest import approx

BOX = """
domain = { size = (1, 1); spacing = 0.0625; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { steps = 4000; };
numerics = { lattice_velocity = 0.04; };
boundaries = { lid = { on = "y+"; type = "wall"; velocity = (1, 0); }; };
"""


@pytest.mark.parametrize("hertz", [6, 8, 16])
def test_the_history_follows_a_fast_boundary(whorl, hertz):
    """Its usual rows would come at 8 Hz."""
    inlet = f'boundaries.in={{on="x-"; type="velocity"; velocity=("y*(1 - y)*(1 + 0.5*cos(2*pi*{hertz}*t))", 0);}}'
    flow = whorl.run(BOX, inlet, 'boundaries.out={on="x+"; type="pressure"; pressure=0;}').summary["results"][
        "in.flow_rate"
    ]
    assert (flow["mean"], flow["max"], flow["frequency"]) == approx((1 / 6, 1.5 / 6, hertz), rel=0.02)


def test_the_history_follows_a_fast_boundary_beside_a_slow_waveform(whorl):
    """The waveform's 200 rows in a cycle would come at 20 Hz."""
    inlet = 'boundaries.in={on="x-"; type="velocity"; velocity=("y*(1 - y)*(1 + 0.5*cos(2*pi*20*t))", 0);}'
    settings = [inlet, 'boundaries.out={on="x+"; type="pressure"; pressure=0;}', "boundaries.lid.waveform=sin(pi*t/5)"]
    flow = whorl.run(BOX, *settings).summary["results"]["in.flow_rate"]
    assert flow["mean"] == approx(1 / 6, rel=0.02)


def test_a_slow_boundary_adds_no_rows(whorl):
    assert set(np.diff(whorl.run(BOX, 'boundaries.lid.velocity=("1 - exp(-t)", 0)').table()["step"])) == {50}


def test_rounding_does_not_count_against_a_repeating_flow(whorl):
    run = whorl.run(BOX, "boundaries.lid.waveform=sin(pi*t)", "time={end=20;}")
    assert run.summary["warnings"] == [] and run.summary["cycle"]["change"] < 1e-3


@pytest.mark.parametrize(("velocity", "status"), [("(1, -0.05)", 2), ('(1, "x*t")', 2), ('("x", "sin(pi*y)")', 0)])
def test_a_wall_that_moves_through_itself(whorl, velocity, status):
    run = whorl.check(BOX, f"boundaries.lid.velocity={velocity}", status=status)
    assert ("through the wall" in run.stderr) == bool(status)


@pytest.mark.parametrize(
    ("case", "setting", "turns"),
    [
        (OBSTACLES_2D, "bodies.ball.spin={center=(3.3, 1.4); rate=0.1;}", False),
        (OBSTACLES_2D, "bodies.ball.spin={center=(0, 0); rate=0.1;}", True),
        (
            OBSTACLES_2D,
            'bodies.ball={shape="box"; min=(3, 1); max=(3.6, 1.6); spin={center=(3.3, 1.3); rate=1;};}',
            True,
        ),
        (OBSTACLES_3D, "bodies.ball.spin.axis=(1, 2, 3)", False),
    ],
    ids=["wheel", "off its axis", "box", "ball"],
)
def test_a_body_that_is_not_round_about_its_spin(whorl, case, setting, turns):
    need_models("moving_bodies")
    assert ("ball: driven" in whorl.check(case, setting, ranks=2).stdout) == turns
    sliding = whorl.check(case, setting, "bodies.ball.spin.surface_only=true")
    assert sliding.warnings == [] and "driven" not in sliding.stdout


def test_running_statistics_begin_as_the_present(whorl):
    names = '("mean_pressure", "max_speed", "speed", "mean_vorticity", "vorticity", "rms_speed")'
    line = f'outputs.rake={{type="line"; from=(0.5, 0.2); to=(0.5, 0.8); every=0.1; quantities={names};}}'
    rows = whorl.run(BOX, line, "time.steps=400", "initial.pressure=100").table("rake")
    early, late = rows[rows["time"] < 0.45], rows[rows["time"] > 0.95]
    assert early["mean_p"] == approx(early["p"], abs=1e-9) and early["max_speed"] == approx(early["speed"])
    assert early["mean_vorticity_z"] == approx(early["vorticity_z"]) and early["vorticity_z"].any()
    assert not early["rms_speed"].any() and late["rms_speed"].all()


def test_no_size_is_negative_on_a_line(whorl):
    names = '("speed", "mean_speed", "rms_velocity", "reynolds_stress", "strain_rate")'
    line = f'outputs.rake={{type="line"; from=(0, 0); to=(0, 1); quantities={names};}}'
    rows = whorl.run(BOX, line, "time.steps=400", "time.average_from=0").table("rake")
    for name in ("speed", "mean_speed", "rms_ux", "rms_uy", "reynolds_stress_xx", "reynolds_stress_yy", "strain_rate"):
        assert rows[name].min() >= 0 and rows[name].max() > 0, name
    assert rows["reynolds_stress_xy"].min() < 0


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["numerics.wall_model=true"], "only costs accuracy; remove `wall_model`"),
        (["boundaries.lid.roughness=0.001"], "only costs accuracy; remove `roughness`"),
        (["boundaries.lid.roughness=0.03"], "`lid` is 0.48 cells"),
        (["numerics.magic=0.25"], "numerics.magic does nothing"),
        (["numerics.cs=0.2"], "numerics.cs does nothing"),
    ],
)
def test_models_that_do_not_fit_the_flow(whorl, settings, words):
    (warning,) = whorl.check(BOX, *settings).warnings
    assert words in warning


def test_taylor_couette_torque(whorl, storage):
    run = whorl.run(COUETTE, storage)
    torque = 4 * np.pi * 0.2 * 0.5**2 / (1 - 0.5**2)
    print("torque", -run["rotor.mz"] / torque, run["drum.mz"] / torque)
    assert (-run["rotor.mz"], run["drum.mz"]) == approx((torque, torque), rel=0.01)


def test_trt_beside_a_spinning_body_is_doubted(whorl):
    assert not whorl.check(COUETTE, "numerics.collision=trt").warnings
    (warning,) = whorl.check(COUETTE, "numerics.collision=trt", "fluid.kinematic_viscosity=0.01").warnings
    assert "trt can ring beside bodies.rotor" in warning


@pytest.mark.parametrize(
    "setting", ['boundaries.inlet.velocity=("1 + 0.1*WHEN", 0)', 'boundaries.outlet.pressure="0.1*WHEN"']
)
def test_a_steady_stop_waits_for_what_changes_later(whorl, setting):
    case = [OBSTACLES_2D, "domain.spacing=0.1", "time={end=9; steady=1;}"]
    fixed, late = (whorl.run(*case, setting.replace("WHEN", when)).summary["time"] for when in ("1", "(t > 5)"))
    assert fixed < 5 < late
