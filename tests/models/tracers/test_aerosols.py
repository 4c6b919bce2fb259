"""Brownian motion, slip, and capture by walls and fibres."""

import fibre
import numpy as np
import pytest
from pytest import approx

MEAN_FREE_PATH = 66e-9
AIR = f"fluid = {{ density = 1.2; dynamic_viscosity = 1.8e-5; mean_free_path = {MEAN_FREE_PATH}; }};"

STILL = """
domain = { size = (40e-6, 40e-6); spacing = 4e-6; periodic = ("x", "y"); };
fluid = { material = "air"; };
reference = { velocity = 0.01; length = 40e-6; };
time = { steps = 400; };
tracers = { dust = { count = 5000; at = (20e-6, 20e-6); diameter = 1e-7; density = 1000; }; };
"""

# Ten times air's density shortens the run, at the same diffusivity.
TUBE = """
domain = { size = (20e-6, 14e-6, 14e-6); spacing = 1e-6; fluid_inside = "pipe"; };
fluid = { density = 12; dynamic_viscosity = 1.8e-5; mean_free_path = 66e-9; };
reference = { velocity = 0.3; length = 12e-6; };
time = { end = 4e-4; };
constants = { R = 6e-6; };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = ("0.6*max(0, 1 - ((y - 7e-6)^2 + (z - 7e-6)^2)/R^2)", 0, 0); };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
bodies = { pipe = { shape = "cylinder"; center = (0, 7e-6, 7e-6); axis = (1, 0, 0); radius = "R"; }; };
tracers = { dust = { count = 8000; on = "in"; diameter = 2e-8; density = 1000; }; };
"""

ROW = f"""
domain = {{ size = (60e-6, 40e-6); spacing = "10e-6/16"; periodic = ("y"); }};
{AIR}
reference = {{ velocity = 0.2; length = 10e-6; }};
time = {{ end = 6e-4; }};
initial = {{ velocity = (0.2, 0); }};
boundaries = {{
  in = {{ on = "x-"; type = "velocity"; velocity = (0.2, 0); }};
  out = {{ on = "x+"; type = "pressure"; pressure = 0; }};
}};
bodies = {{ fibre = {{ shape = "cylinder"; center = (30e-6, 20.2e-6); radius = 5e-6; }}; }};
"""


def diffusivity(diameter):
    knudsen = 2 * MEAN_FREE_PATH / diameter
    slip = 1 + knudsen * (1.257 + 0.4 * np.exp(-1.1 / knudsen))
    return 1.380649e-23 * 293.15 * slip / (3 * np.pi * 1.8e-5 * diameter)


@pytest.mark.parametrize("material, expected", [("air", 6.8e-10), ("water", 4.29e-12)])
def test_a_cloud_spreads_at_the_diffusivity(whorl, material, expected):
    """Hinds's (1999) value for 0.1 µm in air, and Stokes and Einstein's in water."""
    run = whorl.run(STILL, f"fluid.material={material}")
    way = run.vtk("dust_000020")["points"][:, :2] - 20e-6
    print(np.mean(way**2) / 2 / run.summary["time"] / expected)
    assert np.mean(way**2) / 2 / run.summary["time"] == approx(expected, rel=0.04)
    assert abs(way.mean(0)).max() < 0.05 * way.std() and abs(np.corrcoef(way.T)[0, 1]) < 0.05


@pytest.mark.parametrize("diameter, slip", [(1e-8, 22.2), (1e-7, 2.85), (1e-6, 1.164)])
def test_slip_speeds_the_fall(whorl, diameter, slip):
    """The factors are those of Seinfeld and Pandis (2006), to 2%."""
    dust = f"tracers.dust={{at=(2e-5, 2e-5); diameter={diameter}; density=1000; brownian=false;}}"
    runs = [whorl.run(STILL, dust, "gravity=(0, -9.81)", *more) for more in ([], ["fluid.mean_free_path=0"])]
    slipping, stokes = (-run.vtk("dust_000020")["velocity"][0, 1] for run in runs)
    assert stokes == approx(999 * 9.81 * diameter**2 / 18 / 1.82e-5, rel=0.005)
    assert slipping / stokes == approx(slip, rel=0.02)


def test_two_walls_take_up_a_cloud(whorl):
    """The exact series for a layer. A step is a fifth of a cell, so walls are often touched between two moves."""
    dust = "tracers.dust={count=20000; at=(20e-6, 6e-6); diameter=2e-9; density=1000;}"
    box = 'domain={size=(40e-6, 12e-6); spacing=4e-6; periodic=("x");}'
    run = whorl.run(STILL.replace('fluid = { material = "air"; };', AIR), dust, box, "time={end=1.2e-5;}")
    odd = np.arange(1, 20, 2)
    decay = np.exp(-((odd * np.pi / 12e-6) ** 2) * diffusivity(2e-9) * run.summary["time"])
    exact = 4 / np.pi * np.sum((-1) ** (odd // 2) / odd * decay)
    print(run["dust.count"] / 20000, exact)
    assert run["dust.count"] / 20000 == approx(exact, abs=0.012) and run["dust.capture"] == 1


def test_the_penetration_of_a_tube(whorl):
    """Gormley and Kennedy (1949)."""
    run = whorl.run(TUBE)
    mu = diffusivity(2e-8) * 20e-6 / (0.3 * np.pi * 6e-6**2)
    exact = 5.5 * mu ** (2 / 3) - 3.77 * mu
    print(run["dust.capture"], exact)
    assert (
        run["dust.capture"] == approx(exact, rel=0.1)
        and run["dust.capture"] == run["pipe.dust_count"] / run["dust.left"]
    )
    assert run["dust.capture_error"] == approx(np.sqrt(exact * (1 - exact) / 8000), rel=0.1)


def efficiencies(whorl, bands, count, *settings, more=""):
    """Releases each size of particle, in µm, over a band ahead of the fibre. They have next to no inertia."""
    groups = [
        f"tracers.p{size * 1000:.0f}={{count={count}; from=(1e-6, {20.2e-6 - band * 5e-6}); "
        f"to=(1e-6, {20.2e-6 + band * 5e-6}); diameter={size}e-6; density=1; write_every=1; {more}}}"
        for size, band in bands.items()
    ]
    run = whorl.run(ROW, *groups, *settings)
    return np.array([run[f"fibre.p{size * 1000:.0f}_count"] / (count - 1) * band for size, band in bands.items()])


@pytest.mark.slow_on_gpu
def test_a_fibre_intercepts_particles_smaller_than_a_cell(whorl):
    exact = {size: fibre.interception(size / 10) for size in (0.3, 1, 2)}
    bands = {size: 2 * value for size, value in exact.items()}
    found = efficiencies(whorl, bands, 100, "fluid.density=4.8", "time.end=1.2e-3", more="brownian=false;")
    print(found / list(exact.values()))
    assert found == approx(list(exact.values()), rel=0.2)


@pytest.mark.slow_on_gpu
def test_half_a_fibre_on_a_slip_face(whorl):
    half = ["domain.periodic=", "domain.size=(60e-6, 20e-6)", 'boundaries.sides={on=("y-", "y+"); type="slip";}']
    band = f"from=(1e-6, 1e-12); to=(1e-6, {fibre.interception(0.03) * 10e-6});"
    dust = f"tracers.dust={{count=40; {band} diameter=0.3e-6; density=1; brownian=false;}}"
    run = whorl.run(ROW, *half, dust, "bodies.fibre.center=(30e-6, 0)", "fluid.density=4.8", "time.end=1.5e-3")
    print(run["fibre.dust_count"])
    assert run["fibre.dust_count"] == approx(20, rel=0.2)


@pytest.mark.full
def test_a_fibre_from_diffusion_to_interception(whorl):
    peclet = {size: 0.2 * 10e-6 / diffusivity(size * 1e-6) for size in (0.05, 0.1, 0.2, 0.3, 0.5, 1, 2)}
    exact = np.array([fibre.capture(size / 10, peclet[size]) for size in peclet])
    bands = {size: value + 12 / np.sqrt(peclet[size]) for size, value in zip(peclet, exact, strict=True)}
    found = efficiencies(whorl, bands, 15000, "time.end=2e-3")
    for size, value, reference in zip(peclet, found, exact, strict=True):
        correlation, noise = fibre.lee_and_liu(size / 10, peclet[size]), np.sqrt(value * (bands[size] - value) / 15000)
        print(f"{size} µm: {value:.5f} ± {noise:.5f}, exact {reference:.5f}, Lee and Liu {correlation:.5f}")
    assert found == approx(exact, rel=0.15)


@pytest.mark.parametrize("grid", ["refine=", "refine.near={level=1; min=(20e-6, 12e-6); max=(38e-6, 28e-6);}"])
def test_ranks_and_restarts_change_no_random_step(whorl, grid):
    dust = 'tracers={dust={count=300; on="in"; every=2e-5; diameter=1e-8; density=1000;};}'
    case = [ROW, dust, grid, "domain.spacing=1.25e-6", "fluid.density=12", "time.end=2.5e-4"]
    whole = whorl.run(*case)
    first = whorl.run(*case, "time.end=1.5e-4", "time.checkpoint_every=500", ranks=3)
    assert whorl.resume(first, *case, ranks=2).hash == whole.hash and whole["fibre.dust_count"] > 20


def test_ranks_agree_on_a_curved_wall_in_3d(whorl):
    settings = ["time.end=3e-5", "tracers.dust.count=2000", "tracers.dust.start=0"]
    one, many = (whorl.run(TUBE, *settings, ranks=ranks) for ranks in (1, 4))
    assert one.hash == many.hash and one["pipe.dust_count"] > 20


def test_an_open_inlet_loses_none_to_random_steps(whorl):
    inlet = 'boundaries.in={on="x-"; type="pressure"; pressure=1.4;}'
    run = whorl.run(ROW, inlet, 'tracers={dust={count=200; on="in"; diameter=1e-8; density=1000;};}', "time.steps=400")
    assert run["dust.count"] == 200


@pytest.mark.parametrize(
    "setting, words",
    [
        ("tracers.dust={at=(2e-5, 2e-5); brownian=true;}", "this depends on the tracers' size"),
        ("tracers.dust.diameter=1e-13", "these would diffuse at"),
        ("fluid.mean_free_path=-1", "fluid.mean_free_path"),
    ],
)
def test_refusals(whorl, setting, words):
    assert words in whorl.refusal(STILL, setting)
