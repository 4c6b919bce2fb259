"""Synthetic eddies in an inflow."""

import numpy as np
import pytest
from pytest import approx

STREAM = """
domain = { size = (1, 1.5, 1.5); spacing = "1/24"; periodic = ("y", "z"); };
fluid = { density = 1; kinematic_viscosity = 1e-6; };
reference = { velocity = 1; length = 1; };
initial = { velocity = (1, 0, 0); };
time = { end = 12; average_from = 2; };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = (1, 0, 0); turbulence = { intensity = 0.08; length = 0.15; }; };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
outputs = { final = false; };
"""
FLAT = [
    'domain={size=(1, 4); spacing="1/32"; periodic="y";}',
    "initial.velocity=(1, 0)",
    "boundaries.in.velocity=(1, 0)",
]
WALLED = ["domain.periodic=", "time={end=1;}", 'domain.spacing="1/12"', "boundaries.in.turbulence.length=0.2"]


def cut(name, at):
    return f'outputs.{name}={{type="slice"; normal="x"; at={at}; quantities=("rms_velocity", "rms_pressure");}}'


def deviations(run, name, quantity):
    return np.sqrt(np.mean(run.vtk(f"{name}_000001")[quantity] ** 2, axis=(0, 1, 2)))


def test_the_eddies_have_their_intensity_survive_and_are_quiet(whorl):
    run = whorl.run(STREAM, cut("near", 0.06), cut("far", 0.8))
    assert deviations(run, "near", "rms_velocity") == approx([0.08] * 3, rel=0.2)
    assert deviations(run, "far", "rms_velocity") == approx([0.08] * 3, rel=0.3)
    # Turbulence has a pressure near rho u'^2. Sound of the same speed would have rho c u', over 100 times that.
    assert deviations(run, "far", "rms_pressure") < 3 * 0.08**2
    assert not run.warnings


@pytest.mark.parametrize("length", [0.1, 0.25])
def test_the_eddies_have_their_length(whorl, length):
    """By Taylor's hypothesis it is the speed times the integral of the correlation in time."""
    rake = 'outputs.rake={type="line"; from=(0.05, 0.1); to=(0.05, 3.9); points=12; every=0.025;}'
    run = whorl.run(STREAM, *FLAT, rake, "time.end=60", f"boundaries.in.turbulence.length={length}")
    u = run.table("rake")["ux"].reshape(-1, 12)[80:] - 1
    correlation = np.array([np.mean(u[lag:] * u[: len(u) - lag]) for lag in range(int(4 * length / 0.025))])
    assert np.sqrt(correlation[0]) == approx(0.08, rel=0.12)
    assert 0.025 * (correlation.sum() / correlation[0] - 0.5) == approx(length, rel=0.25)


@pytest.mark.parametrize(
    "inlet",
    [
        [],
        ["boundaries.in.velocity=", "boundaries.in.type=flow_rate", "boundaries.in.flow_rate=2.25"],
        ['boundaries.in.where="(y - 0.7)^2 + (z - 0.8)^2 < 0.4"'],
    ],
    ids=["face", "flow rate", "patch"],
)
def test_the_eddies_bring_no_flow(whorl, inlet):
    stirred, smooth = (whorl.run(STREAM, *WALLED, *inlet, *more) for more in ([], ["boundaries.in.turbulence="]))
    flows = [run.table()["in.flow_rate"][1:] for run in (stirred, smooth)]
    assert flows[0] == approx(flows[1][-1], rel=0.005) and stirred.hash != smooth.hash


def test_ranks_and_restarts_change_no_bit(whorl, storage):
    case = [*WALLED, storage, "refine.r={level=1; min=(0, 0.5, 0); max=(0.5, 1, 0.6);}", "time={steps=50;}"]
    whole = whorl.run(STREAM, *case)
    first = whorl.run(STREAM, *case, "time={steps=21; checkpoint_every=9;}", ranks=3)
    assert whorl.resume(first, STREAM, *case, ranks=2).hash == whole.hash


@pytest.mark.parametrize(("length", "cure"), [(0.001, "smaller domain.spacing"), (5, "widen the inlet")])
def test_a_length_that_does_not_fit_is_named(whorl, length, cure):
    assert cure in whorl.check(STREAM, f"boundaries.in.turbulence.length={length}").stderr


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("boundaries.in.turbulence.intensity=5", "write 5% as 0.05"),
        ("boundaries.in.turbulence.length=", "length"),
        ("boundaries.in.velocity=(-1, 0, 0)", "no stream enters"),
        ("boundaries.out.turbulence={intensity=0.1; length=1;}", "turbulence"),
    ],
)
def test_refusals(whorl, setting, message):
    assert message in whorl.refusal(STREAM, setting)
