"""Ranks get equal work, and solid that nobody needs is dropped, without changing a bit."""

import json
import os
import random
import subprocess

import numpy as np
import pytest
from cases import OBSTACLES_3D
from harness import MPI

OUTPUTS = """
outputs = {
  all = { type = "volume"; stride = 2; quantities = ("pressure", "vorticity", "mean_speed"); };
  cut = { type = "slice"; png = true; };
  fast = { type = "points"; above = { quantity = "speed"; value = 0.3; }; };
  cores = { type = "clusters"; above = { quantity = "vorticity"; value = 1; }; };
};
"""
# Two thirds of the box are solid, at one end and along one side.
CORNER = """
domain = { size = (9, 3, 3); spacing = 0.1; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { steps = 9; };
initial = { velocity = ("sin(y)", "cos(z)", 0); pressure = 1e5; };
bodies = { end = { shape = "box"; min = (4.5, -1, -1); max = (10, 4, 4); };
           side = { shape = "box"; min = (-1, 2, -1); max = (10, 4, 4); }; };
"""


def test_solid_is_dropped_and_fluid_shared_evenly(whorl):
    run = whorl.run(CORNER, ranks=5)
    cells = [np.prod(block["cells"]) for block in run.summary["blocks"]]
    assert sum(cells) == run.summary["fluid_cells"] == 45 * 20 * 30
    assert max(cells) < 1.2 * np.mean(cells)  # a block with fewer walls gets more cells
    field = run.vtk()
    solid = (field["points"][..., 0] > 4.5) | (field["points"][..., 1] > 2)
    assert (field["solid"] == solid).all() and (field["pressure"][solid] == 1e5).all()
    assert run["end.volume"] == pytest.approx(4.5 * 9)
    assert (whorl.check(CORNER, ranks=2).vtk("geometry")["solid"] == solid).all()


def test_check_divides_the_work_among_ranks_that_do_not_run(whorl):
    planned = whorl.check(CORNER, flags=["--ranks", "5"])
    assert planned.summary["imbalance"] == whorl.check(CORNER, ranks=5).summary["imbalance"] > 0
    assert "on 5 ranks a step takes" in planned.stdout
    assert whorl.check(CORNER, "domain.spacing=0.04", flags=["--ranks", "100"]).summary["imbalance"] < 0.05
    assert "use fewer ranks" in whorl.refusal(CORNER, command="check", flags=["--ranks", "60000"])


def test_a_dropped_cell_looks_like_any_solid_one(whorl, storage):
    """A thin column of fluid in the far corner keeps one rank from dropping anything. Bricks would drop the
    solid in place of the boxes."""
    nearly = ["bodies.end.max=(10, 2.9, 4)", "bodies.side.max=(8.9, 4, 4)", "bodies.side.min=(-1, 2, -1)", storage]
    whole = whorl.run(CORNER + OUTPUTS, *nearly)
    parts = whorl.run(CORNER + OUTPUTS, *nearly, ranks=4, env={"WHORL_BRICKS": "0"})
    assert whole.summary["blocks"][0]["cells"] == [90, 30, 30]
    assert sum(np.prod(block["cells"]) for block in parts.summary["blocks"]) < 0.7 * 90 * 30 * 30
    assert parts.files("*.vtk", "*.png", "*.csv") == whole.files("*.vtk", "*.png", "*.csv")


def random_case(chance):
    size = [chance.randint(5, 18) for _ in range(3)]
    periodic = [axis for axis in "xyz" if chance.random() < 0.4]
    kinds = ['"slip"', '"wall"', '"pressure"; pressure = 0; absorbing = true', '"velocity"; velocity = (0.3, 0.2, 0.1)']
    faces = [axis + side for axis in "xyz" for side in "-+" if axis not in periodic]
    bodies = ""
    for index in range(4):
        low = [chance.uniform(-0.3, 0.6) * edge for edge in size]
        high = [start + chance.uniform(0.4, 0.7) * edge for start, edge in zip(low, size, strict=True)]
        bodies += f'b{index} = {{ shape = "box"; min = {tuple(low)}; max = {tuple(high)}; }};'
    types = [chance.choice(kinds) for _ in faces]
    if kinds[3] in types:  # it needs a way out
        types[types.index(kinds[3]) ^ 1] = kinds[2]
    boundaries = "".join(f'f{i} = {{ on = "{face}"; type = {types[i]}; }};' for i, face in enumerate(faces))
    return f"""domain = {{ size = {tuple(size)}; spacing = 1; periodic = {json.dumps(periodic)}; }};
        fluid = {{ density = 1; kinematic_viscosity = 0.5; }};
        reference = {{ velocity = 1; length = 5; }};
        time = {{ steps = 15; checkpoint_every = 1; }};
        numerics = {{ stencil = "{chance.choice(["D3Q19", "D3Q27"])}"; }};
        initial = {{ velocity = ("sin(y)", "cos(z)", "sin(2*x)"); }};
        boundaries = {{ {boundaries} }}; bodies = {{ {bodies} }};"""


@pytest.mark.parametrize("seed", range(6))
def test_random_geometry_on_random_ranks(whorl, storage, seed):
    chance = random.Random(seed)
    case, patterns = random_case(chance) + OUTPUTS, ("*.vtk", "*.png", "*.csv", "*.whorl")
    assert whorl.run(case, storage, ranks=chance.randint(3, 7)).files(*patterns) == whorl.run(case, storage).files(
        *patterns
    )


def test_transports(whorl, gpu, storage):
    alone = whorl.run(OBSTACLES_3D, storage)
    for transport in ("ipc", "pinned"):
        run = whorl.run(OBSTACLES_3D, storage, ranks=3, flags=["--transport", transport])
        assert (run.summary["transport"], run.hash) == (transport, alone.hash)


def test_cuda_aware_mpi(whorl, storage):
    answer = whorl.call("info", "--transport", "cuda-aware")
    if answer.returncode:
        assert answer.returncode == 2 and "cannot take device pointers" in answer.stderr
        pytest.skip("this MPI is not CUDA-aware")
    run = whorl.run(OBSTACLES_3D, storage, ranks=3, flags=["--transport", "cuda-aware"])
    assert run.summary["transport"] == ("cuda-aware" if whorl.backend == "cuda" else "host")
    assert run.hash == whorl.run(OBSTACLES_3D, storage).hash


def test_another_mpis_launcher_is_refused(whorl):
    assert "3" in whorl.refusal(CORNER, env={"PMI_SIZE": "3"})


def test_a_folder_that_the_ranks_do_not_share_is_refused(whorl):
    (whorl.folder / "case.cfg").write_text(CORNER)
    for node in "ab":
        (whorl.folder / node / "out").mkdir(parents=True)
    run = [whorl.program, "run", whorl.folder / "case.cfg", "--backend", "cpu", "--output", "out"]
    command = ["mpirun", "--oversubscribe", "-n", "1", "-wdir", "a", *run, ":", "-n", "1", "-wdir", "b", *run]
    process = subprocess.run(
        command, cwd=whorl.folder, env=os.environ | MPI, capture_output=True, text=True, check=False
    )
    assert process.returncode == 2 and "rank" in process.stderr and not list(whorl.folder.glob("?/out/*.vtk"))
