"""When and where tracers are released, and a capture that is not yet final."""

import pytest
from pytest import approx

# In a laminar channel the capture is the settling speed times the length over the flow rate (Pich 1972).
CHANNEL = """
domain = { size = (0.01, 0.002); spacing = 0.000125; };
fluid = { density = 1.2; dynamic_viscosity = 1.8e-5; mean_free_path = 0; };
gravity = (0, -9.81);
reference = { velocity = 0.05; length = 0.002; };
time = { end = 1.2; };
boundaries = {
  in = { on = "x-"; type = "flow_rate"; flow_rate = 1e-4; };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
tracers = { dust = { count = 400; on = "in"; diameter = 10e-6; density = 1000; brownian = false; }; };
"""
EXACT = 998.8 * 9.81 * 10e-6**2 / 18 / 1.8e-5 * 0.01 / 1e-4
DEVELOPED = 0.002**2 / 1.5e-5
BY_PRESSURE = 'boundaries.in={on="x-"; type="pressure"; pressure=0.027;}'


@pytest.mark.parametrize("settings", [[], ["time={ramp=0.5; end=1.7;}"], [BY_PRESSURE]], ids=["plain", "ramp", "open"])
def test_the_start_of_the_flow_leaves_the_capture_alone(whorl, settings):
    run = whorl.run(CHANNEL, *settings)
    print(run["dust.capture"], EXACT * 1e-4 / run["in.flow_rate"])
    assert run["dust.capture"] == approx(EXACT * 1e-4 / run["in.flow_rate"], abs=0.012) and not run.warnings


def test_releases_count_from_the_start(whorl):
    run = whorl.run(CHANNEL, "tracers.dust={at=(0.001, 0.001); start=0.03; every=0.02;}", "time.end=0.08")
    history = run.table()
    assert not history["dust.count"][history["time"] < 0.029].any()
    assert run.vtk("dust_000020")["age"] == approx([0.05, 0.03, 0.01], abs=1e-3)


@pytest.mark.parametrize("setting", ["initial.velocity=(0.05, 0)", 'tracers.dust={count=400; on="in";}'])
def test_others_start_at_once(whorl, setting):
    assert whorl.run(CHANNEL, setting, "time.end=0.002")["dust.count"] == 400


def test_a_start_that_is_too_late_or_too_early(whorl):
    late = whorl.run(CHANNEL, "time.end=0.01")
    assert "when the run is over" in late.stderr and late["dust.capture_error"] == 1
    assert late.saved("start") == approx(DEVELOPED)
    assert "biases dust.capture" in whorl.run(CHANNEL, "time={ramp=0.01; end=0.02;}", "tracers.dust.start=0").stderr


def test_a_pressure_inlet_on_two_grids(whorl):
    part = "refine.floor={level=1; min=(0, 0); max=(0.003, 0.0007);}"
    assert "spread by area" in whorl.run(CHANNEL, BY_PRESSURE, part, "time.end=0.002").stderr


def test_the_error_covers_those_in_flight(whorl):
    run = whorl.run(CHANNEL, "time.end=0.43")
    assert 0.05 < abs(run["dust.capture"] - EXACT) < run["dust.capture_error"] < 1
    assert "of tracers.dust are still in flight" in run.stderr


@pytest.mark.parametrize("end", [0.2, 0.3])
def test_ranks_and_restarts_around_the_start(whorl, end):
    case = [CHANNEL, BY_PRESSURE, "tracers.dust.every=0.05", "time.end=0.35"]
    whole = whorl.run(*case)
    first = whorl.run(*case, f"time.end={end}", "time.checkpoint_every=500", ranks=3)
    assert whorl.resume(first, *case, ranks=2).hash == whole.hash and whole["dust.count"] + whole["dust.left"] == 800
