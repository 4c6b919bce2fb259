"""The flow across the interfaces between levels."""

import numpy as np
import pytest
from cases import CARRIED_VORTEX, OBSTACLES_2D, OBSTACLES_3D, REFINED_2D, REFINED_3D, VORTEX_2D
from harness import CONFIGS
from pytest import approx

STREAM = """
domain = { size = (2.4, 2, 1.2); spacing = 0.1; periodic = ("y", "z"); };
fluid = { density = 1; kinematic_viscosity = 1e-5; };
reference = { velocity = 1; length = 1; };
time = { steps = 70; };
initial = { velocity = (1, 0, 0); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
};
refine = {
  by_the_seam = { level = 2; min = (0.9, 0, 0.5); max = (1.1, 0.1, 0.6); };
  by_the_inlet = { level = 1; min = (0, 0.9, 0.2); max = (0.2, 1.2, 0.5); };
  by_the_outlet = { level = 1; min = (2.1, 0.9, 0); max = (2.4, 1.2, 1.2); };
};
"""

SLIT = """
constants = { n = 24; };
domain = { size = (1, 1); spacing = "1/n"; periodic = ("x"); };
fluid = { density = 1; kinematic_viscosity = 0.1; };
reference = { velocity = 1; length = 1; };
time = { end = 5; };
initial = { velocity = ("4*y*(1 - y)", 0); };
drive = { acceleration = (0.8, 0); };
boundaries = { walls = { on = ("y-", "y+"); type = "wall"; }; };
"""

CAVITY = """
domain = { size = (1, 1); spacing = "1/32"; };
fluid = { density = 1; kinematic_viscosity = 0.002; };
reference = { velocity = 1; length = 1; };
time = { steps = 10000; };
boundaries = { lid = { on = "y+"; type = "wall"; velocity = (1, 0); }; floor = { on = "y-"; type = "slip"; }; };
"""

ROTOR = 'bodies.rotor={shape="cylinder"; center=(0.5, 0.5); radius=0.19; spin={center=(0.5, 0.5); rate=4;};}'


def box(level, low, high, name="box"):
    return f"refine.{name}={{level={level}; min={low}; max={high};}}"


@pytest.mark.parametrize("setting", ["storage=moments", "storage=populations", "precision=fp64"])
@pytest.mark.parametrize("velocity", [(1, 0, 0), (1, 0.4, -0.3)], ids=["through openings", "oblique"])
def test_a_uniform_flow_crosses_unchanged(whorl, setting, velocity):
    periodic = ["boundaries={}", 'domain.periodic=("x", "y", "z")'] if velocity[1] else []
    run = whorl.run(STREAM, f"numerics.{setting}", f"initial.velocity={velocity}", *periodic)
    cells = run.vtk()
    errors = abs(cells["velocity"] - velocity).max(), abs(cells["pressure"]).max()
    print("velocity and pressure", errors)
    assert max(errors) < (1e-12 if "fp64" in setting else 1e-5) and set(cells["level"]) == {0, 1, 2}
    assert periodic or (run["inlet.flow_rate"], run["outlet.flow_rate"]) == approx((2.4, -2.4), rel=1e-5)


@pytest.mark.parametrize("setting", ["storage=moments", "storage=populations", "collision=trt"])
@pytest.mark.parametrize(
    "region",
    [((0, 0), (1, 0.25)), ((0.25, 0), (0.625, 1)), ((0, 0.3), (0.4, 0.6))],
    ids=["along", "from wall to wall", "on the periodic face"],
)
@pytest.mark.slow_on_gpu
def test_poiseuille_flow(whorl, setting, region):
    run = whorl.run(SLIT, box(1, *region), f"numerics.{setting}")
    cells = run.vtk()
    y = cells["points"][:, 1]
    error = abs(cells["velocity"] - np.outer(4 * y * (1 - y), [1, 0, 0])).max()
    print("error", error)
    assert error < 1e-3
    assert run["walls.fx"] == approx(0.8, rel=2e-3)


def test_a_held_velocity_pushes_all_levels(whorl):
    run = whorl.run(SLIT, box(2, (0, 0), (1, 0.1)), "drive={mean_velocity=(0.6, 0);}", "constants.n=16", "time.end=4")
    assert run["flow.ux"] == approx(0.6, rel=1e-4) and run["flow.acceleration"] == approx(0.72, rel=0.01)


def test_the_error_is_of_second_order(whorl):
    def error(n):
        run = whorl.run(VORTEX_2D, f"constants.n={n}", "time.end=2", box(1, (0.8, 0.8), (3.1, 3.9)))
        cells = run.vtk()
        x, y, _ = cells["points"].T
        exact = np.exp(-0.1 * run.summary["time"]) * np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], 1)
        return abs(cells["velocity"][:, :2] - exact).max()

    orders = -np.diff(np.log2([error(n) for n in (16, 32, 64)]))
    print("orders", orders)
    assert orders == approx(2, abs=0.3)


def test_a_vortex_leaves_no_mark(whorl, storage):
    run = whorl.run(CARRIED_VORTEX, storage, box(1, (4, 0), (7, 5)))
    for frame in (1, 2, 3, 4):
        cells = run.vtk(f"spin_00000{frame}")
        x, y, _ = cells["points"].T
        squared = ((x - 2 - 2 * frame) ** 2 + (y - 2.5) ** 2) / 0.25
        error = abs(cells["vorticity"][:, 2] / (1.6 * np.exp(0.5)) - (1 - squared / 2) * np.exp(-squared / 2))
        print("in the vortex and left behind", error.max(), error[squared > 20].max())
        assert error.max() < 0.052 and error[squared > 20].max() < 1e-3


@pytest.mark.parametrize(
    "region", [((0.3, 0.3), (0.7, 0.8)), ((0.7, 0), (1, 1))], ids=["inside", "across the lid and a mirror"]
)
@pytest.mark.slow_on_gpu
def test_a_stirred_box_keeps_its_mass(whorl, storage, region):
    drift = abs(whorl.run(CAVITY, storage, box(1, *region)).mass - 1)
    print("drift", drift)
    assert drift < 1e-4


def test_the_cylinder_needs_a_fifth_of_the_updates(whorl, full):
    uniform = whorl.run(CONFIGS / "cylinder.cfg", "domain.spacing=0.0025")
    refined = whorl.run(CONFIGS / "cylinder_refined.cfg")
    share = refined.summary["cell_updates"] / uniform.summary["cell_updates"]
    print("cd", refined["cylinder.cd"], uniform["cylinder.cd"], "share of the updates", share)
    assert refined["cylinder.cd"] == approx(uniform["cylinder.cd"], rel=0.005) and share < 0.2


@pytest.mark.slow_on_gpu
def test_the_refined_cylinder_follows_john_and_matthies(whorl):
    run = whorl.run(CONFIGS / "cylinder_refined.cfg", "time.steady=1e-4")
    assert run["cylinder.cd"] == approx(5.57954, rel=0.005)
    assert run["front.p"] - run["back.p"] == approx(0.11752, rel=0.015)
    assert run["inlet.flow_rate"] == approx(-run["outlet.flow_rate"], rel=1e-3)


def test_a_body_may_cross_an_interface(whorl):
    coarse = [CONFIGS / "cylinder.cfg", "domain.spacing=0.01", "time.steady=1e-4", "domain.size=(1, 0.41)"]
    run = whorl.run(*coarse, box(1, (0.1, 0.1), (0.2, 0.3)))
    assert 5.57954 < run["cylinder.cd"] < whorl.run(*coarse)["cylinder.cd"]
    assert run["cylinder.volume"] == approx(np.pi / 400, rel=0.03)
    assert not run.warnings


@pytest.mark.slow_on_gpu
def test_the_force_on_a_body_across_an_interface_is_of_second_order(whorl):
    """In a periodic box the body takes all the force that drives the fluid."""
    array = ['domain={size=(2, 2); spacing="1/n"; periodic=("x", "y");}', "boundaries={}", "initial={}", "time.end=1.6"]
    array += ["drive.acceleration=(3, 1)", "fluid.kinematic_viscosity=1", "reference.velocity=0.4", "numerics.tau=0.75"]

    def error(n, center):
        disc = f'bodies.disc={{shape="cylinder"; center={center}; radius=0.5;}}'
        run = whorl.run(SLIT, *array, f"constants.n={n}", disc, box(1, (0.2, 0.2), (1.2, 1.8)), "outputs.final=false")
        volume = sum(grid["fluid_cells"] * grid["spacing"] ** 2 for grid in run.summary["grids"])
        return np.hypot(run["disc.fx"] / volume - 3, run["disc.fy"] / volume - 1) / np.hypot(3, 1)

    coarse, fine = ([error(n, center) for center in [(0.937, 1.052), (1.07, 1.03)]] for n in (10, 40))
    print(coarse, fine)
    assert max(coarse) < 0.007 and max(fine) < max(coarse) / 12


def test_a_modelled_wall_across_an_interface_earns_a_warning(whorl):
    run = whorl.check(CAVITY, ROTOR, "bodies.rotor.wall_model=true", box(1, (0.45, 0.2), (0.8, 0.6)))
    assert any("bodies.rotor meets the edge of a level" in warning for warning in run.warnings)


def test_a_body_on_two_levels_feels_no_uniform_pressure(whorl):
    still = ["boundaries={}", "time.steps=4", "reference.pressure=-101325", 'initial.pressure="x < 0.95 ? 1 : -5"']
    run = whorl.run(CAVITY, ROTOR.replace("rate=4", "rate=0"), box(1, (0.45, 0.2), (0.8, 0.6)), *still)
    assert [run[f"rotor.{what}"] for what in ("fx", "fy", "mz")] == approx([0, 0, 0], abs=1e-4)


def test_a_rotor_on_two_levels_keeps_the_mass_and_its_torque(whorl):
    case = [CAVITY, ROTOR, "boundaries={}", "fluid.kinematic_viscosity=0.02", "time.steps=3000"]
    run = whorl.run(*case, box(1, (0.45, 0.2), (0.8, 0.6)))
    print("drift", run.mass - 1, "torque", run["rotor.mz"])
    assert run.mass == approx(1, rel=1e-6) and run["rotor.mz"] == approx(whorl.run(*case)["rotor.mz"], rel=0.05)


def test_trt_is_stable_or_warns(whorl):
    stream = ['initial={velocity=("1 + 0.01*sin(y)", 0);}', 'numerics={collision="trt";}', box(1, (2, 2), (4, 4))]
    run = whorl.run(VORTEX_2D, *stream, "constants.nu=0.034", "time.end=80")
    assert run["flow.max_speed"] < 1.01 and not run.warnings
    assert "can diverge at the edge of a level" in whorl.check(VORTEX_2D, *stream, "constants.nu=0.03").warnings[0]


def test_a_block_may_be_one_cell_thick_at_an_outlet(whorl):
    case = [
        OBSTACLES_2D,
        "domain.size=(0.2, 0.15)",
        "bodies={}",
        "probes={}",
        "time.steps=9",
        "numerics.storage=populations",
    ]
    run = whorl.run(*case, ranks=8)
    assert any(block["first"][0] == 3 for block in run.summary["blocks"]) and run.hash == whorl.run(*case).hash


def test_a_thin_wall_across_an_interface_passes_nothing(whorl):
    wall = 'bodies.wall={shape="box"; min=(-1, 0.4); max=(2, 0.402); rotate=10;}'
    run = whorl.run(CAVITY, wall, box(1, (0.3, 0.2), (0.7, 0.8)), "time.steps=1500")
    cells = run.vtk()
    x, y, _ = cells["points"].T
    speed = np.linalg.norm(cells["velocity"], axis=1)
    assert speed[y < 0.4 + x * np.tan(np.radians(10))].max() < 1e-3 < 0.5 < speed.max()


@pytest.mark.parametrize(
    "settings",
    [
        ["numerics.storage=populations", "boundaries.outlet=", "boundaries.inlet="],
        ["numerics.storage=moments", "fluid.kinematic_viscosity=1e-5"],
        ["numerics.precision=fixed16", "numerics.buffers=shared"],
    ],
    ids=["populations in a closed box", "modelled walls", "fixed16 in shared buffers"],
)
def test_ranks_and_restarts_change_no_bit(whorl, settings):
    case = [OBSTACLES_3D + REFINED_3D, *settings, "time.history_every=0.05", "time.average_from=0"]
    whole = whorl.run(*case, "time.steps=36", threads=2)
    assert whole.summary["clipped"] == 0
    run = whorl.run(*case, "time.steps=20", "time.checkpoint_every=9", ranks=3)
    whorl.resume(run, *case, "time.steps=36", ranks=2)
    assert (run.hash, run.summary["results"]) == (whole.hash, whole.summary["results"])
    assert run.files("final.*") == whole.files("final.*")


def test_the_hash_covers_the_fine_cells(whorl):
    bump = 'initial.pressure="abs(x - 3.3) < 0.45 && abs(y - 1.4) < 0.45 ? 0.01 : 0"'
    case = [OBSTACLES_2D + REFINED_2D, "time.steps=0"]
    assert whorl.run(*case).hash != whorl.run(*case, bump).hash


def test_the_storages_agree(whorl):
    first, second = (whorl.run(OBSTACLES_3D + REFINED_3D, f"numerics.storage={s}") for s in ("moments", "populations"))
    assert abs(first.vtk()["velocity"] - second.vtk()["velocity"]).max() < 1e-4
    assert first["ball.fx"] == approx(second["ball.fx"], rel=1e-4)


def test_every_level_is_shared_evenly(whorl):
    summary = whorl.check(OBSTACLES_2D, box(2, (1, 1), (2, 2)), "bodies={}", ranks=3).summary
    cells = [np.prod(block["cells"]) for block in summary["grids"][2]["blocks"]]
    assert len(cells) == 3 and max(cells) < 1.2 * min(cells) and 0 < summary["imbalance"] < 0.05


def test_a_divergence_is_found_on_its_level(whorl):
    jet = 'initial.velocity=("abs(x - 0.5) < 0.04 && abs(y - 0.5) < 0.04 ? 10 : 0", 0)'
    rough = ["fluid.kinematic_viscosity=1e-7", "numerics.turbulence=none", "numerics.collision=bgk", "boundaries={}"]
    run = whorl.run(CAVITY, box(1, (0.2, 0.2), (0.8, 0.8)), jet, *rough, status=3, ranks=2)
    assert run.summary["divergence"]["position"][:2] == approx([0.5, 0.5], abs=0.2)
    assert np.diff(run.vtk("divergence")["points"][:, 0, 0, 0]) == approx(1 / 64)
