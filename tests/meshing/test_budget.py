import json

import pytest
from harness import CONFIGS, ROOT

VALIDATION = ROOT / "validation"
CASES = {
    "car": (CONFIGS / "ahmed.cfg", True),
    "aircraft": (CONFIGS / "tunnel.cfg", True),
    "sphere": (CONFIGS / "sphere.cfg", True),
    "airfoil": (VALIDATION / "airfoil.cfg", True),
    "cylinder": (CONFIGS / "cylinder.cfg", True),
    "cavity": (CONFIGS / "cavity.cfg", False),
    "vessel": (CONFIGS / "bifurcation.cfg", False),
    "pipe": (VALIDATION / "turbulent_pipe.cfg", False),
}
SMALL = ["domain.cells=6000", "time={steps=12;}"]


def fluid_cells(run):
    return run.summary["fluid_cells"]


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("budget", [6e4, 5e5])
def test_the_grid_keeps_to_the_budget(whorl, name, budget):
    case, is_refined = CASES[name]
    run = whorl.check(case, f"domain.cells={budget}", "refine=", "time={steps=1;}", flags=["--quiet"])
    print("share of the budget", fluid_cells(run) / budget)
    assert 0.5 < fluid_cells(run) / budget < 1.15
    assert (len(run.summary["grids"]) > 1) == is_refined


def test_a_small_budget_gives_a_cylinder_its_drag(whorl):
    """John and Matthies (2001) give cd = 5.5795 for this cylinder."""
    run = whorl.run(CONFIGS / "cylinder.cfg", "domain.cells=12000")
    assert run["cylinder.cd"] == pytest.approx(5.5795, rel=0.01)
    assert not [warning for warning in run.warnings if "y+" in warning]


def test_the_saved_case_and_other_ranks_have_the_same_grid(whorl):
    first = whorl.run(CONFIGS / "cylinder.cfg", *SMALL)
    assert "cells" not in (first.folder / "case.cfg").read_text()
    assert whorl.run(first.folder / "case.cfg").hash == first.hash
    assert whorl.run(CONFIGS / "cylinder.cfg", *SMALL, ranks=3).hash == first.hash
    begun = whorl.run(CONFIGS / "cylinder.cfg", SMALL[0], "time={steps=5; checkpoint_every=100;}")
    assert whorl.resume(begun, CONFIGS / "cylinder.cfg", *SMALL).hash == first.hash


def test_the_regions_of_the_case_are_added(whorl):
    run = whorl.check(CONFIGS / "cylinder.cfg", *SMALL, "refine.far={level=1; min=(1.7, 0.1); max=(1.9, 0.3);}")
    assert any(grid["level"] == 1 and grid["max"][0] > 1.89 for grid in run.summary["grids"])


def test_a_slab_of_ground_does_not_take_the_finest_cells(whorl):
    slab = 'bodies.slab={shape="box"; min=(-99, -99, -99); max=(99, 99, -3);}'
    alone, above = (whorl.check(CONFIGS / "sphere.cfg", "domain.cells=1e5", "refine=", *more) for more in ([], [slab]))
    assert above.summary["grids"][-1]["spacing"] <= alone.summary["grids"][-1]["spacing"]


def test_a_case_that_cannot_be_refined_gets_a_uniform_grid(whorl):
    rheology = "fluid={density=1; carreau_yasuda={zero_shear=0.01; infinite_shear=0.001; time=1; n=0.5;};}"
    assert len(whorl.check(CONFIGS / "cylinder.cfg", *SMALL, rheology).summary["grids"]) == 1


def test_a_study_refines_the_laid_grid(whorl):
    run = whorl.run(CONFIGS / "cylinder.cfg", *SMALL, command="converge")
    grids = [json.loads((run.folder / f"grid{n}" / "summary.json").read_text())["grids"] for n in (1, 2, 3)]
    assert len(grids[0]) == len(grids[2]) > 1 and grids[2][0]["spacing"] < grids[0][0]["spacing"] / 2


def test_a_budget_and_a_spacing_are_refused_together(whorl):
    assert "is given too" in whorl.refusal(CONFIGS / "cavity.cfg", "domain={size=(1, 1); spacing=0.1; cells=1000;}")
