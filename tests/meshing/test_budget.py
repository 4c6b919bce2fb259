import json

import pytest
from harness import CONFIGS, ROOT

VALIDATION = ROOT / "validation"
CASES = {
    "car": (CONFIGS / "ahmed.cfg", True),
    "aircraft": (CONFIGS / "tunnel.cfg", True),
    "sphere": (CONFIGS / "sphere.cfg", True),
    "airfoil": (CONFIGS / "airfoil.cfg", True),
    "cylinder": (CONFIGS / "shedding.cfg", True),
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
    assert len(whorl.check(CONFIGS / "cylinder.cfg", *SMALL, "numerics.storage=sparse").summary["grids"]) == 1


BOX = """
domain = { size = (40, 20); cells = 1e5; };
fluid = { density = 1; kinematic_viscosity = 0.02; };
reference = { velocity = 1; length = 1; };
time = { steps = 2; };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+"); type = "slip"; };
};
"""


def disc(name, x, y, radius=0.5):
    return f'bodies.{name}={{shape="sphere"; center=({x}, {y}); radius={radius};}}'


def spacings_at(run, *points):
    """The finest of the grids whose boxes hold each point."""

    def holds(grid, point):
        return all(low <= x <= high for low, x, high in zip(grid["min"], point, grid["max"], strict=False))

    return [min(grid["spacing"] for grid in run.summary["grids"] if holds(grid, point)) for point in points]


def test_bodies_far_apart_have_their_own_levels(whorl):
    first, second, between = spacings_at(
        whorl.check(BOX, disc("a", 5, 4), disc("b", 30, 16)), (5, 4), (30, 16), (17, 10)
    )
    assert first == second < 1 / 50 and between >= 4 * first


def test_a_narrow_gap_gets_finer_cells(whorl):
    run = whorl.check(BOX, disc("a", 10, 8, 1.98), disc("b", 10, 12, 1.98))
    gap, side = spacings_at(run, (10, 10), (10, 6))
    assert gap == pytest.approx(side / 4)


def test_a_tight_curve_gets_finer_cells_and_a_sharp_edge_does_not(whorl):
    block = 'bodies.block={shape="box"; min=(10, 8); max=(14, 12);}'
    wire, corner, side = spacings_at(whorl.check(BOX, block, disc("wire", 9, 10, 0.05)), (9, 10), (14, 12), (12, 8))
    assert wire < corner == side


def test_a_jet_without_any_body_gets_finer_cells(whorl):
    jet = 'boundaries.inlet.velocity=("abs(y - 5) < 0.5 ? 1 : 0.02", 0)'
    inside, beside = spacings_at(whorl.check(BOX, jet, "domain.cells=2e5"), (1, 5.5), (1, 15))
    assert inside < beside


def test_the_grid_is_the_same_for_any_numerics_and_ranks(whorl):
    def boxes(*settings, **options):
        grids = whorl.run(BOX, disc("a", 10, 10), "domain.cells=4e4", *settings, **options).summary["grids"]
        return [(grid["min"], grid["max"], grid["fluid_cells"]) for grid in grids]

    assert boxes() == boxes("numerics.precision=fp64", ranks=2)


def test_a_thin_rod_across_the_domain_gets_shells(whorl):
    rod = 'bodies={rod={shape="cylinder"; center=(3, 0, 0); axis=(1, 1, 1); radius=0.1; length=12;};}'
    run = whorl.check(CONFIGS / "sphere.cfg", "domain.cells=3.9e5", "refine=", "outputs=", rod)
    assert fluid_cells(run) < 1.15 * 3.9e5 and run.summary["grids"][-1]["spacing"] < 0.05


def test_a_slit_between_blocks_that_overhang_the_domain_gets_finer_cells(whorl):
    blocks = [
        f'bodies.b{y}={{shape="box"; min=(10, {low}); max=(11, {high});}}'
        for y, low, high in [(0, -50, 9.85), (1, 10.15, 70)]
    ]
    slit, away = spacings_at(whorl.check(BOX, *blocks, "domain.cells=3e4"), (10.5, 10), (35, 3))
    assert slit < 0.05 and away > 3 * slit


@pytest.mark.parametrize("height", [0.618, 0.866, 0.37])
def test_any_periodic_box_gets_a_grid(whorl, height):
    periodic = f'domain={{size=(1, {height}); cells=2e4; periodic=("x", "y");}}'
    grid = whorl.check(BOX, periodic, "boundaries={}", disc("a", 0.5, 0.2, 0.05)).summary["grids"][0]
    assert grid["max"][:2] == pytest.approx([1, height], rel=2e-3)


def test_a_creeping_flow_gets_no_levels_that_only_shorten_its_time_step(whorl):
    creeping = ["domain.size=(10, 6)", "domain.cells=4e4", disc("a", 4, 3)]
    slow, fast = (whorl.check(BOX, *creeping, f"fluid.kinematic_viscosity={nu}") for nu in (2, 0.002))
    assert slow.summary["grids"][-1]["spacing"] > 2 * fast.summary["grids"][-1]["spacing"]


def test_an_inlet_moves_rather_than_a_wall(whorl):
    turned = ["boundaries.inlet.on=x+", "boundaries.outlet.on=x-", "boundaries.inlet.velocity=(-1, 0)"]
    run = whorl.check(BOX, *turned, "domain={size=(22, 4.1); cells=12000;}", disc("a", 20, 2))
    assert run.summary["grids"][0]["max"][1] == pytest.approx(4.1)


def test_a_study_refines_the_laid_grid(whorl):
    run = whorl.run(CONFIGS / "cylinder.cfg", *SMALL, command="converge", flags=["--ratio", "1.6"])
    grids = [json.loads((run.folder / f"grid{n}" / "summary.json").read_text())["grids"] for n in (1, 2, 3)]
    assert len(grids[0]) == len(grids[2]) > 1 and grids[2][0]["spacing"] < grids[0][0]["spacing"] / 2


def test_a_budget_and_a_spacing_are_refused_together(whorl):
    assert "is given too" in whorl.refusal(CONFIGS / "cavity.cfg", "domain={size=(1, 1); spacing=0.1; cells=1000;}")
