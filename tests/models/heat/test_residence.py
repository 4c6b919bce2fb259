"""The age of the fluid, the residence-time curve and dispersion, on a flow that is frozen once it is steady."""

import numpy as np
import pytest
from pytest import approx

CHANNEL = """
domain = { size = (4, 1); spacing = 0.0625; };
fluid = { density = 1; kinematic_viscosity = 2; };
reference = { velocity = 1; length = 1; };
time = { end = 30; };
boundaries = {
  in = { on = "x-"; type = "flow_rate"; flow_rate = 1; };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
"""
PLUG = ['boundaries.in.profile="flat"', 'boundaries.sides={on=("y-", "y+"); type="slip";}']
POST = 'bodies.post={shape="cylinder"; center=(1.5, 0.48); radius=0.2;}'
FINE = "refine={middle={min=(1, -1); max=(2.5, 2); level=1;};}"
VOLUME = 4 - np.pi * 0.2**2


def test_taylor_and_aris_s_dispersion(whorl):
    case = """
        domain = { size = (60, 1); spacing = 0.0625; periodic = "x"; };
        fluid = { density = 1; kinematic_viscosity = 1; };
        reference = { velocity = 1; length = 1; };
        time = { end = 30; };
        drive = { acceleration = (12, 0); };
        species = { dye = { diffusivity = 0.025; initial = "exp(-(x - 8)^2)"; }; };
    """
    spreads = []
    for end in (15, 30):
        run = whorl.run(case, f"time.end={end}")
        x, dye = run.vtk()["points"][..., 0], run.vtk()["dye"]
        spreads.append(np.average((x - np.average(x, weights=dye)) ** 2, weights=dye))
    assert run.summary["frozen_flow"]["time_step"] >= 4 * 30 / run.summary["steps"]
    assert (spreads[1] - spreads[0]) / (2 * 15) == approx(0.025 * (1 + 40**2 / 210), rel=0.03)


@pytest.mark.parametrize("settings", [[], [FINE]], ids=["plain", "refined"])
def test_the_mean_residence_time_and_the_age_at_the_outlet_are_volume_over_flow(whorl, settings):
    species = "species={age={age=true; initial=0; diffusivity=0.01;}; tracer={residence_time=true; diffusivity=0.01;};}"
    run = whorl.run(CHANNEL, POST, species, *settings, "time={steady=1e-4; end=200;}")
    assert run.summary["status"] == "steady"
    assert (run["out.age"], run["flow.tracer_residence_time"]) == approx((VOLUME, VOLUME), rel=0.01)
    curve = run.table("residence_time")
    assert np.sum(np.diff(curve["time"]) * (curve["E"][1:] + curve["E"][:-1]) / 2) == approx(1, abs=0.01)
    # The mean age in the fluid follows from the curve's second moment (Spalding 1958).
    square = run["flow.tracer_residence_time"] ** 2 + run["flow.tracer_deviation"] ** 2
    assert run["flow.age"] == approx(square / (2 * VOLUME), rel=0.02)


def test_a_plug_flow_has_danckwerts_s_spread_and_an_effectiveness_near_2(whorl):
    species = "species={age={age=true; diffusivity=0.1;}; tracer={residence_time=true; diffusivity=0.1;};}"
    run = whorl.run(CHANNEL, *PLUG, species, "time.end=14")
    variance = 2 / 40 - 2 / 40**2
    assert run["flow.tracer_deviation"] == approx(4 * np.sqrt(variance), rel=0.02)
    assert run["flow.age_effectiveness"] == approx(2 / (1 + variance), rel=0.01)
    assert "raise time.end" in whorl.run(CHANNEL, *PLUG, species, "time.end=4").warnings[0]


CARRIED = [
    POST,
    "heat={diffusivity=0.02; heat_capacity=1; reference_temperature=300;}",
    "bodies.post.heat_flux=1",
    "species.dye={diffusivity=1e-3;}",
    'boundaries.in.species={dye="exp(-(t - 3)^2) * y";}',
    'sources.spot={shape="box"; min=(2, 0.2); max=(2.5, 0.6); species={dye=0.1;};}',
    "time.end=6",
]


@pytest.mark.parametrize("settings", [[], [FINE, "numerics.storage=moments"]], ids=["plain", "refined"])
def test_freezing_the_flow_keeps_the_answer(whorl, settings):
    stepped = whorl.run(CHANNEL, *CARRIED, *settings, "numerics.frozen_flow=false")
    frozen = whorl.run(CHANNEL, *CARRIED, *settings)
    assert "frozen_flow" not in stepped.summary
    assert frozen.summary["frozen_flow"]["time_step"] > 3 * 6 / frozen.summary["steps"]
    for name in ("flow.dye", "out.dye_flow", "post.heat_flow", "out.heat_flow", "post.cd", "flow.pressure_drop"):
        assert frozen[name] == approx(stepped[name], rel=0.005), name
    assert frozen["post.T"] - 300 == approx(stepped["post.T"] - 300, rel=0.02)


def test_ranks_restarts_and_outputs_change_no_bit_of_a_frozen_flow(whorl):
    settings = [*CARRIED, FINE, "species.tracer={residence_time=true;}", "time.history_every=0.05"]
    whole = whorl.run(CHANNEL, *settings, "time.end=3")
    run = whorl.run(CHANNEL, *settings, "time.end=0.61", "time.checkpoint_every=9")
    whorl.resume(run, CHANNEL, *settings, "time.end=2.0137", "time.checkpoint_every=9", ranks=2)
    assert run.summary["frozen_flow"]["since"] < 2
    whorl.resume(run, CHANNEL, *settings, "time.end=3", 'outputs.v={type="volume"; every=0.37;}')
    assert run.hash == whole.hash
    assert run.files("residence_time.csv", "final.vtk") == whole.files("residence_time.csv", "final.vtk")


@pytest.mark.parametrize(
    "setting",
    [
        'boundaries.in.flow_rate="t < 5 ? 1 : 2"',
        "fluid.kinematic_viscosity=0.02",
        "gravity=(0, -1); heat.expansion=0.01",
    ],
)
def test_a_flow_that_could_change_again_is_not_frozen(whorl, setting):
    assert "frozen_flow" not in whorl.run(CHANNEL, *CARRIED, *setting.split("; "), "time.end=1.5").summary


def test_tracers_go_on_in_a_frozen_flow(whorl):
    settings = ["tracers.seeds={at=(0.5, 0.1); count=1;}", "time.end=8", "time.ramp=0"]
    frozen, stepped = whorl.run(CHANNEL, *settings), whorl.run(CHANNEL, *settings, "numerics.frozen_flow=false")
    assert frozen.summary["frozen_flow"]["since"] < 5
    assert frozen["out.seeds_residence_time"] == approx(3.5 / 0.54, rel=0.05)
    assert frozen["out.seeds_residence_time"] == approx(stepped["out.seeds_residence_time"], rel=1e-3)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["species.a={}"], "diffusivity: this is missing"),
        (["species.a={age=true; residence_time=true;}"], "two species"),
        (["species.a={diffusivity=1; release=1;}"], "add residence_time"),
        (["species.a={residence_time=true; release=99;}"], "raise time.end"),
        (["species.a={residence_time=true;}", "boundaries.in.species={a=1;}"], "sets the values"),
        (["species.a={residence_time=true;}", "boundaries={}"], "for ever"),
    ],
)
def test_bad_input_is_refused(whorl, settings, words):
    assert words in whorl.refusal(CHANNEL, *settings)


def test_a_slow_inlet_doses_its_flow_times_its_value(whorl):
    side = 'boundaries.tap={on="y+"; where="abs(x - 1) < 0.5"; type="flow_rate"; flow_rate=0.05; species={dye=21;};}'
    run = whorl.run(CHANNEL, side, "species.dye={diffusivity=0.02;}")
    assert run["out.dye"] == approx(1, rel=0.02)


def test_a_still_fluid_takes_long_steps_and_says_if_it_is_not_steady(whorl):
    walls = 'boundaries={left={on="x-"; type="wall"; species={dye=1;};};}'
    settings = [walls, "species.dye={diffusivity=1e-3;}", "time={end=2000; steady=1e-4;}"]
    run = whorl.run(CHANNEL, *settings)
    assert run["flow.dye"] == approx(2 * np.sqrt(1e-3 * 2000 / np.pi) / 4, rel=0.01)
    assert run.summary["frozen_flow"]["time_step"] > 0.1 and "before it was steady" in run.stderr
