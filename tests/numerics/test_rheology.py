"""Fluids whose viscosity depends on the shear, against exact flows."""

import numpy as np
import pytest
from harness import ROOT
from pytest import approx

PIPE = ROOT / "validation" / "rheology_pipe.cfg"
# The shear stress is 2 |y|, so the plug ends at |y| = 1/4. It moves at 1/16, and the flow rate is 5/96.
SLIT = """
domain = { size = (0.25, 1); origin = (0, -0.5); spacing = "1/32"; periodic = ("x"); };
fluid = { density = 2; herschel_bulkley = { yield_stress = 0.5; consistency = 1; }; };
reference = { velocity = 0.05; length = 1; };
drive = { acceleration = (1, 0); };
time = { steady = 1e-4; };
boundaries = { floor = { on = "y-"; type = "wall"; }; };
outputs = { cells = { type = "volume"; quantities = ("velocity", "viscosity", "mean_viscosity"); };
            skin = { type = "surface"; on = "floor"; }; };
"""
POWER_LAW = ["fluid.herschel_bulkley=", "fluid.power_law={consistency=3; n=0.5;}"]
REFINED = "refine.floor={level=1; min=(0, -0.5); max=(0.25, -0.375);}"


def between_ends(length, inlet):
    ends = f'boundaries={{in={{on="x-"; {inlet}}}; out={{on="x+"; type="pressure"; pressure=0;}};}}'
    return [SLIT, "drive=", "domain.periodic=", "outputs=", f"domain.size=({length}, 1)", "domain.spacing=1/24", ends]


def pipe_errors(whorl, n, plug, reynolds):
    """Of the flow rate, and the greatest of the profile."""
    run = whorl.run(PIPE, f"constants.n={n}", f"constants.plug={plug}", f"constants.re={reynolds}")
    assert run.summary["status"] == "steady"

    def exact(radius):
        return n / (n + 1) * ((1 - plug) ** (1 + 1 / n) - np.maximum(radius - plug, 0) ** (1 + 1 / n))

    rings, line = (np.arange(1000) + 0.5) / 1000, run.table("radius")
    section = run["pipe.volume"] / 0.125
    profile = abs(line["ux"] - exact(np.hypot(line["y"], line["z"]))).max() / exact(0)
    return run["flow.ux"] * section / np.mean(2 * np.pi * rings * exact(rings)) - 1, profile


@pytest.mark.parametrize(("n", "plug"), [(1.5, 0), (0.5, 0.4)], ids=["thickening", "Herschel-Bulkley"])
def test_a_pipe(whorl, n, plug):
    assert pipe_errors(whorl, n, plug, 0.01) == approx((0, 0), abs=0.01)


@pytest.mark.full
@pytest.mark.parametrize("reynolds", [0.01, 100])
@pytest.mark.parametrize(("n", "plug"), [(0.3, 0), (0.5, 0), (1.5, 0), (1, 0.25), (1, 0.5), (0.5, 0.4)])
def test_pipes(whorl, n, plug, reynolds):
    assert pipe_errors(whorl, n, plug, reynolds) == approx((0, 0), abs=0.01)


def check_bingham_slit(run):
    cells = run.vtk("cells_000001")
    stress, viscosity = 2 * abs(cells["points"][..., 1]), cells["viscosity"]
    assert cells["velocity"][..., 0] == approx(1 / 16 - np.maximum(stress - 0.5, 0) ** 2 / 4, abs=0.01 / 16)
    sheared = stress > 0.6
    assert viscosity[sheared] == approx(stress[sheared] / (stress[sheared] - 0.5), rel=0.02)
    assert viscosity[stress < 0.45] == approx(1000 * (1 + 0.5 / 0.4), rel=1e-3)  # the reference shear rate is 0.4
    assert run.table("skin")["wall_shear_stress_x"] == approx(1, rel=0.01)


def test_a_bingham_plastic_and_its_viscosity(whorl, storage):
    check_bingham_slit(whorl.run(SLIT, storage))


def test_a_bingham_plastic_on_two_levels(whorl):
    check_bingham_slit(whorl.run(SLIT, REFINED))


def test_the_viscosity_of_a_power_law_and_of_a_newtonian_fluid(whorl):
    cells = whorl.run(SLIT, *POWER_LAW, "reference.velocity=0.014").vtk("cells_000001")
    assert cells["viscosity"] == approx(3**2 / (2 * abs(cells["points"][..., 1])), rel=0.01)
    assert cells["mean_viscosity"] == approx(cells["viscosity"], rel=0.01)
    plain = whorl.run(SLIT, "fluid.dynamic_viscosity=0.7", "time.steps=2").vtk("cells_000001")
    assert plain["viscosity"] == approx(0.7, rel=1e-5)


@pytest.mark.parametrize("guess", [0.002, 1])
def test_a_driven_flow_does_not_depend_on_the_guess_at_its_speed(whorl, guess):
    assert whorl.run(SLIT, *POWER_LAW, f"reference.velocity={guess}")["flow.ux"] == approx(1 / 72, rel=0.01)


def test_a_bingham_plastic_between_an_inlet_and_an_outlet(whorl):
    pushed = whorl.run(*between_ends(2, 'type="pressure"; pressure=4;'))
    assert pushed["in.flow_rate"] == approx(5 / 96, rel=0.01) and not pushed.warnings
    pumped = whorl.run(*between_ends(8, 'type="flow_rate"; flow_rate="5/96";'), "probes={a=(4, 0); b=(5, 0);}")
    assert pumped["a.p"] - pumped["b.p"] == approx(2, rel=0.01)


def test_below_its_yield_stress_a_fluid_hardly_moves(whorl):
    run = whorl.run(*between_ends(2, 'type="pressure"; pressure=1.5;'))
    assert "Pa on the walls, which is below the yield stress" in " ".join(run.warnings)
    assert 0 < run["in.flow_rate"] < 0.005 * 5 / 96


def test_ranks_and_a_restart_change_no_bit(whorl):
    whole = whorl.run(SLIT, "time.steps=600")
    first = whorl.run(SLIT, "time.steps=401", "time.checkpoint_every=100", ranks=2)
    assert whorl.resume(first, SLIT, "time.steps=600").hash == whole.hash


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (POWER_LAW[1:], "fluid.power_law: fluid.herschel_bulkley is given too"),
        (["fluid={density=1; dynamic_viscosity=1; power_law={consistency=1; n=0.5;};}"], "is given too"),
        (["fluid={density=1; power_law={consistency=1;};}"], "fluid.power_law.n: this is missing"),
        (["fluid.herschel_bulkley.yield_stress=-1"], "yield_stress: -1"),
        (["fluid.herschel_bulkley.n=0"], "n: 0 is too small"),
        (["boundaries.floor.roughness=0.001"], "does not work with fluid.herschel_bulkley"),
    ],
)
def test_bad_input(whorl, settings, message):
    assert message in whorl.run(SLIT, *settings, status=2).stderr
