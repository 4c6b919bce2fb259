"""A fluid's properties come from its material or from the case, and are never guessed."""

import pytest
from cases import MATERIALS
from pytest import approx

GAP = """
domain = { size = (0.01, 0.004); spacing = 0.001; };
fluid = { material = "water"; };
reference = { velocity = 1e-4; length = 0.01; };
time = { end = 700; };
boundaries = {
  hot = { on = "x-"; type = "wall"; temperature = 303; };
  cold = { on = "x+"; type = "wall"; temperature = 293; };
};
"""
PLAIN = ["fluid={density=998; kinematic_viscosity=1e-6;}", "heat={diffusivity=1.43e-7;}"]
FLUX = 'boundaries.hot={on="x-"; type="wall"; heat_flux=600;}'


@pytest.mark.parametrize(("material", "kelvins"), MATERIALS)
def test_properties(whorl, material, kelvins):
    density, viscosity, conductivity, capacity, expansion = MATERIALS[material, kelvins]
    fluid = f'fluid={{material="{material}"; temperature={kelvins};}}'
    run = whorl.run(GAP, fluid, "gravity=(0, -1e-6)", "time={steps=1;}")
    keys = ("density", "dynamic_viscosity", "diffusivity", "heat_capacity", "expansion")
    right = (density, viscosity, conductivity / density / capacity, capacity, expansion)
    assert [run.saved(key) for key in keys] == approx(right, rel=0.005)


def test_water_conducts(whorl):
    run = whorl.run(GAP)
    assert run["hot.heat_flow"] == approx(0.598 * 10 * 0.4, rel=0.002) and not run.warnings


def test_a_key_that_is_set_wins(whorl):
    run = whorl.run(GAP, "heat={diffusivity=2e-7; heat_capacity=3000;}", "fluid.density=900")
    assert run["hot.heat_flow"] == approx(900 * 3000 * 2e-7 * 10 * 0.4, rel=0.002)


def test_one_warm_wall_heats_a_material(whorl):
    run = whorl.run(GAP, "boundaries.cold=", "time.end=20")
    assert 293.15 < run["flow.T"] < 298 and run["hot.heat_flow"] > 0


def test_no_watts_come_out_without_a_heat_capacity(whorl):
    run = whorl.run(GAP, *PLAIN)
    assert not [name for name in run.summary["results"] if "heat_flow" in name]
    assert (run["hot.nusselt"], run["flow.T"]) == approx((1, 298), rel=0.001)


def test_the_nusselt_number_of_a_flux_is_on_the_walls_own_rise(whorl):
    assert whorl.run(GAP, FLUX, "time.end=2500")["hot.nusselt"] == approx(1, rel=0.002)


@pytest.mark.parametrize(
    "settings, words",
    [
        ([*PLAIN, FLUX], "boundaries.hot.heat_flux: watts need the fluid's heat capacity"),
        ([*PLAIN, 'sources={s={shape="box"; min=(0, 0); max=(1, 1); heat="t";};}'], "sources.s.heat: watts need"),
        ([*PLAIN, "heat={}"], "heat.diffusivity: this is missing"),
    ],
)
def test_refusals(whorl, settings, words):
    assert words in whorl.refusal(GAP, *settings)
