"""Vessels, scans, rheology and post-processors on refined grids."""

import numpy as np
import pytest
from pytest import approx

PIPE = """
domain = { size = (3, 1.25, 1.25); origin = (0, -0.625, -0.625); spacing = "1/12"; fluid_inside = "pipe"; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { end = 6; };
bodies = { pipe = { shape = "cylinder"; center = (1.5, 0.013, 0.02); axis = "x"; radius = 0.5; length = 3; }; };
boundaries = {
  in = { near = (0, 0, 0); type = "flow_rate"; flow_rate = "pi/8"; };
  out = { near = (3, 0, 0); type = "windkessel"; windkessel = { proximal = 1; compliance = 0.05; distal = 4; }; };
};
probes = { a = (0.5, 0.013, 0.02); b = (2.5, 0.013, 0.02); };
outputs = { final = false; };
"""

CHANNEL = """
domain = { size = (3, 1); spacing = "1/16"; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { end = 10; };
boundaries = {
  in = { on = "x-"; type = "flow_rate"; flow_rate = 0.5; };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
probes = { a = (0.2, 0.25); b = (2.5, 0.25); };
"""


def box(low, high, level=1):
    return f"refine.box={{level={level}; min={low}; max={high};}}"


@pytest.mark.parametrize(
    "region",
    [box((1, -1, -1), (2, 1, 1)), box((-1, -1, -1), (4, 0, 1)), 'refine.wall={level=1; around="pipe"; distance=0.1;}'],
    ids=["across the pipe", "through both openings", "along the wall"],
)
def test_a_vessel_follows_poiseuille(whorl, region):
    run = whorl.run(PIPE, region)
    assert [run["in.flow_rate"], -run["out.flow_rate"]] == approx([np.pi / 8] * 2, rel=2e-3)
    assert run["a.p"] - run["b.p"] == approx(32 * 0.05 * 0.5 * 2, rel=0.015)
    assert run["out.p"] == approx(5 * np.pi / 8, rel=2e-3) and not run.warnings


def test_a_velocity_on_a_refined_opening_gives_its_flow(whorl):
    inlet = 'boundaries.in={near=(0, 0, 0); type="velocity"; velocity=(0.5, 0, 0);}'
    run = whorl.run(PIPE, inlet, box((-1, -1, -1), (1, 0.1, 1)), "time={steps=4; ramp=0;}")
    assert run["in.flow_rate"] == approx(np.pi / 8, rel=5e-3)


@pytest.mark.parametrize("high", [(1, 0.4), (1, 1)], ids=["two levels", "the finer levels"])
def test_a_flow_rate_on_a_face_has_its_profile(whorl, high):
    run = whorl.run(CHANNEL, box((0, 0), high, 2))
    assert run["in.flow_rate"] == approx(0.5, rel=1e-4) and run["out.flow_rate"] == approx(-0.5, rel=2e-3)
    assert [run["a.ux"], run["b.ux"]] == approx([3 * 0.25 * 0.75] * 2, rel=0.01)


def test_a_shear_thinning_fluid_has_one_profile_on_all_levels(whorl):
    """The reference integrates the shear rate that carries the stress g (1/2 - y)."""
    fluid = "fluid={density=1; carreau_yasuda={zero_shear=0.5; infinite_shear=0.02; time=5; n=0.4; a=2;};}"
    slit = ['domain={size=(0.5, 1); spacing="1/24"; periodic=("x");}', "boundaries={}", "probes={}", "time.end=14"]
    cells = whorl.run(CHANNEL, fluid, *slit, "drive.acceleration=(0.8, 0)", box((0, 0), (1, 0.2))).vtk()
    rates, y = np.linspace(0, 20, 20001), np.linspace(0, 0.5, 2001)
    shear = np.interp(0.8 * (0.5 - y), rates * (0.02 + 0.48 * (1 + (5 * rates) ** 2) ** -0.3), rates)
    speed = np.concatenate([[0], np.cumsum(shear[1:] + shear[:-1]) * y[1] / 2])
    exact = np.interp(0.5 - abs(cells["points"][:, 1] - 0.5), y, speed)
    assert abs(cells["velocity"][:, 0] - exact).max() < 0.01 * speed[-1]


def test_a_scan_shows_the_finer_level_a_pore_that_the_coarse_one_misses(whorl):
    solid = np.zeros((32, 8), np.uint8)
    solid[4:28] = 1
    solid[16] = 0  # the coarse cells read the odd rows
    solid.tofile(whorl.folder / "wall.raw")
    scan = 'bodies.wall={image="wall.raw"; dims=(8, 32); voxel_size="1/32"; pore=0; translate=(1.5, 0);}'
    case = [CHANNEL, scan, "reference.area=1", "probes={slit=(1.625, 0.515625);}", "time.end=4"]
    run = whorl.run(*case, 'refine.scan={level=2; around="wall"; distance=0.1;}', "domain.spacing=0.125")
    assert run["slit.ux"] > 0 and run["out.flow_rate"] == approx(-0.5, rel=0.01)
    assert run["wall.fx"] == approx(whorl.run(*case, "domain.spacing=1/32")["wall.fx"], rel=0.03)


def test_a_post_processor_crosses_interfaces(whorl, examples):
    """In a uniform stream the age is x / U, and upwind differences add half a cell."""
    stream = [
        "domain={size=(3, 0.75, 0.75); spacing=0.125;}",
        'boundaries={in={on="x-"; type="velocity"; velocity=(1, 0, 0);}; out={on="x+"; type="pressure"; pressure=0;};}',
        'boundaries.sides={on=("y-", "y+", "z-", "z+"); type="slip";}',
        "initial.velocity=(1, 0, 0)",
    ]
    settings = [*stream, "probes={}", "time.end=6", "post_processors=age", box((1, 0, 0), (2, 0.4, 0.4))]
    cells = whorl.run(CHANNEL, *settings, flags=["--load", examples / "age.so"]).vtk()
    assert set(cells["level"]) == {0, 1} and cells["age"] == approx(cells["points"][:, 0] + 0.0625, abs=2e-3)


@pytest.mark.parametrize("region", [box((-1, 0.3, -1), (1, 1, 1)), box((-1, -1, -1), (1, -0.3, 1))], ids=["out", "in"])
@pytest.mark.slow_on_gpu
def test_a_region_that_cuts_an_oblique_opening_keeps_the_flow(whorl, region):
    oblique = [
        'bodies.pipe={shape="cylinder"; center=(0, 0, 0); axis=(4, 3, 0); radius=0.15; length=1;}',
        'boundaries.in={near=(-0.4, -0.3, 0); type="flow_rate"; flow_rate=0.02;}',
        'boundaries.out={near=(0.4, 0.3, 0); type="pressure"; pressure=0;}',
        "fluid={density=1; kinematic_viscosity=0.004;}",
        "time={end=4; ramp=0.5;}",
    ]
    run = whorl.run(PIPE, *oblique, 'domain={fluid_inside="pipe"; spacing=0.03;}', "probes={}", region)
    assert -run["out.flow_rate"] == approx(0.02, rel=0.01)
