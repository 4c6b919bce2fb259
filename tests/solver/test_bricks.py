"""Grids that store only the bricks that they need."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, REFINED_2D, REFINED_3D
from harness import CONFIGS

ROD = """
constants = { n = 40; };
domain = { size = (1, 1, 1); spacing = "1/n"; };
fluid = { density = 1; kinematic_viscosity = 1e-3; };
reference = { velocity = 1; length = 0.02; };
time = { steps = 1; };
initial = { velocity = (1, 0, 0); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
};
bodies = { rod = { shape = "cylinder"; center = (0.5, 0.5, 0.5); axis = (1, 1, 1); length = 1.4; radius = 0.012; }; };
refine = { skin = { level = 3; around = "rod"; distance = 0.012; }; };
outputs = { final = false; };
"""
FILES = ("*.csv", "*.vtk")
MEANS = 'outputs.all={type="volume"; quantities=("mean_velocity", "vorticity");}'
CASES = {
    "2D": [OBSTACLES_2D + REFINED_2D, "numerics.storage=moments"],
    "3D": [OBSTACLES_3D + REFINED_3D, "numerics.storage=moments"],
    "modelled walls": [OBSTACLES_3D + REFINED_3D, "fluid.kinematic_viscosity=1e-5", "numerics.backscatter=true"],
    "fixed16 in shared buffers": [OBSTACLES_3D + REFINED_3D, "numerics.precision=fixed16", "numerics.buffers=shared"],
    "a vessel": [CONFIGS / "bifurcation.cfg", "numerics.storage=moments", "outputs={}"],
}


@pytest.mark.parametrize("name", CASES)
def test_bricks_change_no_bit(whorl, name):
    """Nor does a checkpoint tell which layout wrote it."""
    case = [*CASES[name], MEANS, "time={steps=14; average_from=0; history_every=1e-9;}"]
    whole = whorl.run(*case, env={"WHORL_BRICKS": "0"})
    bricks = whorl.run(*case, env={"WHORL_BRICKS": "1"})
    assert bricks.hash == whole.hash and bricks.files(*FILES) == whole.files(*FILES)
    part = whorl.run(*case, "time.steps=7", "time.checkpoint_every=9", env={"WHORL_BRICKS": "1"}, ranks=2)
    assert whorl.resume(part, *case, env={"WHORL_BRICKS": "0"}).hash == whole.hash


@pytest.mark.parametrize("seed", range(3))
def test_bricks_change_no_bit_among_random_bodies(whorl, seed):
    random = np.random.default_rng(seed)
    settings = [f'domain.periodic=("{"xyz"[seed]}")', "boundaries={}", "bodies={}", "refine={}", "time.steps=5"]
    settings += ["constants.n=18", 'initial.velocity=("sin(6*y)", "sin(6*z)", "sin(6*x)")', "numerics.storage=moments"]
    for k in range(3):
        place, axis = random.uniform(0, 1, 3).round(3).tolist(), random.normal(size=3).round(2).tolist()
        settings.append(f'bodies.b{k}={{shape="cylinder"; center={place}; axis={axis}; length=0.5; radius=0.1;}}')
        settings.append(f'refine.r{k}={{level=1; around="b{k}"; distance=0.05;}}')
    assert len({whorl.run(ROD, *settings, env={"WHORL_BRICKS": choice}).hash for choice in "01"}) == 1


def test_a_thin_region_takes_the_memory_of_its_cells(whorl):
    run = whorl.run(ROD, "time.checkpoint_every=1e-9")
    cells = run.summary["fluid_cells"]
    finest = run.summary["grids"][-1]
    assert np.prod(np.subtract(finest["max"], finest["min"]) / finest["spacing"]) > 40 * cells
    assert run.summary["memory_bytes"] < 350 * cells
    assert (run.folder / "checkpoint.whorl").stat().st_size < 80 * cells


def test_the_core_of_a_body_stays_coarse_unless_it_has_a_passage(whorl):
    """The slit is a quarter of a coarse cell wide, and lies between two rows of them."""
    halves = [((4, 4), (28, 15.9)), ((4, 16.15), (28, 28))]
    corners = [(x, y, z) for low, high in halves for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (-1, 1)]
    faces = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    lines = [f"v {x} {y} {z}" for x, y, z in corners]
    lines += ["f " + " ".join(str(8 * half + i) for i in face) for half in range(2) for face in faces]
    (whorl.folder / "block.obj").write_text("\n".join(lines) + "\n")
    case = """domain = { size = (32, 32); spacing = 0.5; }; fluid = { density = 1; kinematic_viscosity = 1; };
    reference = { velocity = 1; length = 1; }; time = { steps = 0; }; bodies = { block = { stl = "block.obj"; }; };
    refine = { skin = { level = 2; around = "block"; distance = 0.5; }; };"""
    cells = whorl.run(case).vtk()
    x, y, _ = cells["points"].T
    middle = abs(x - 16) < 1
    assert (
        set(cells["level"][middle & (abs(y - 16) < 0.5)]) == {2}
        and (cells["solid"][middle & (abs(y - 16) < 0.1)] == 0).all()
    )
    assert cells["level"][middle & (abs(y - 10) < 0.5)].max() < 2
