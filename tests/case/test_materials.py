"""The density and the viscosity of each material. The heat model's tests have its other properties."""

import pytest
from cases import MATERIALS, STILL_BOX
from pytest import approx


@pytest.mark.parametrize(("material", "kelvins"), MATERIALS)
def test_density_and_viscosity(whorl, material, kelvins):
    fluid = f'fluid={{material="{material}"; temperature={kelvins};}}'
    run = whorl.run(STILL_BOX, fluid, "domain.size=(1, 1)")
    assert [run.saved("density"), run.saved("dynamic_viscosity")] == approx(MATERIALS[material, kelvins][:2], rel=0.005)


def test_a_saved_case_follows_a_change_of_its_material(whorl):
    air = whorl.run(STILL_BOX, 'fluid={material="air";}', "domain.size=(1, 1)")
    assert whorl.run(air.folder / "case.cfg").hash == air.hash
    assert whorl.run(air.folder / "case.cfg", "fluid.material=water").saved("density") == approx(998.2, rel=1e-3)
