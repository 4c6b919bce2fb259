"""Creeping flows end on their viscous time, which is here a thousandth of the flow-through time."""

import pytest
from pytest import approx

VISCOUS_TIME = 1e-3
CHANNEL = """
domain = { size = (3, 1); spacing = "1/16"; };
fluid = { density = 1e-3; dynamic_viscosity = 1; };
reference = { velocity = 1; length = 1; };
time = { end = 5; };
boundaries = { in = { on = "x-"; type = "flow_rate"; flow_rate = 1; };
               out = { on = "x+"; type = "pressure"; pressure = 0; }; };
probes = { a = (1, 0.5); b = (2, 0.5); };
"""
PLUG = 'zones.plug={shape="box"; min=(1.25, 0); max=(1.75, 1); porous={permeability=0.01;};}'
BEND = [
    'boundaries.in={on="x-"; type="velocity"; velocity=(1, 0);}',
    "boundaries.out.on=y+",
    "boundaries.out.where=x>2.5",
]


def settled(whorl, *settings):
    run = whorl.run(CHANNEL, *settings)
    assert run.summary["status"] == "steady" and run.table()["time"][-1] < 20 * VISCOUS_TIME
    return run


@pytest.mark.parametrize("time", ["time.end=5", "time={steady=1e-5;}"], ids=["only an end", "only a tolerance"])
def test_a_channel(whorl, time):
    run = settled(whorl, time)
    assert run["a.p"] - run["b.p"] == approx(12, rel=0.01)
    assert whorl.run(run.folder / "case.cfg").hash == run.hash


def test_a_porous_plug(whorl):
    assert settled(whorl, PLUG)["plug.pressure_drop"] == approx(50, rel=0.01)


def test_an_inflow_that_turns_a_corner(whorl):
    assert settled(whorl, *BEND)["out.flow_rate"] == approx(-1, rel=1e-3)


def test_a_pressure_that_is_zero_by_symmetry(whorl):
    lid = 'boundaries={lid={on="y+"; type="wall"; velocity=(1, 0);};}'
    assert settled(whorl, lid, "domain.size=(1, 1)", "probes={a=(0.5, 0.5);}")["a.p"] == approx(0, abs=1e-3)


@pytest.mark.parametrize(
    "setting",
    [
        "time.end=0.05",
        "time.steps=200000",
        'boundaries.in.flow_rate="1 + t"',
        "tracers.dust={at=(0.5, 0.5);}",
        "fluid.density=2",
    ],
)
def test_other_runs_last_as_long_as_they_say(whorl, setting):
    assert "steady:" in whorl.check(CHANNEL).stdout
    assert "steady:" not in whorl.check(CHANNEL, setting).stdout


def test_a_resumed_run_ends_as_the_whole_one(whorl):
    first = whorl.run(CHANNEL, "time.steady=1e-5", "time.steps=1001", "time.checkpoint_every=1", ranks=2)
    assert whorl.resume(first, CHANNEL).hash == settled(whorl).hash


def test_a_stirrer_has_its_torque_before_it_has_turned(whorl):
    """In a round tank the torque is the same at every angle, so half a turn at Re 0.5 gives the reference."""
    tank = """
    domain = { size = (2.25, 2.25); origin = (-1.125, -1.125); spacing = "1/16"; fluid_inside = "tank"; };
    fluid = { density = 1e-3; dynamic_viscosity = 1; };
    reference = { velocity = 0.5; length = 1; };
    time = { steady = 1e-4; };
    bodies = {
      tank = { shape = "cylinder"; center = (0, 0); radius = 1; };
      paddle = { shape = "box"; min = (-0.5, -0.1); max = (0.5, 0.1); spin = { center = (0, 0); rate = 1; }; };
    };
    """
    run, turned = whorl.run(tank), whorl.run(tank, "fluid.density=1", "time={end=3.14;}")
    assert run.table()["time"][-1] < 20 * VISCOUS_TIME and "for whole turns" in " ".join(run.warnings)
    torques = [each.summary["results"]["paddle.mz"]["mean"] for each in (run, turned)]
    assert torques[0] == approx(torques[1], rel=0.03)
