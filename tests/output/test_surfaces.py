"""Loads on bodies and walls."""

import numpy as np
import pytest
from cases import OBSTACLES_3D
from harness import CONFIGS, binary_stl, box_triangles, sphere_triangles
from pytest import approx

BALL = """
domain = { size = (3, 3, 3); origin = (-1.52, -1.47, -1.5); spacing = "1/12"; periodic = ("x", "y", "z"); };
fluid = { density = 1.5; kinematic_viscosity = 0.15; };
reference = { velocity = 1; length = 1.4; };
time = { end = 1.5; };
initial = { velocity = (1, 0, 0); };
outputs = { final = false; skin = { type = "surface"; on = "ball"; }; };
"""
WALL_MODEL = ["fluid.kinematic_viscosity=1e-6", "time.history_every=0.02", "time.average_from=0.05"]
LOADS = 'quantities=("cp", "mean_wall_shear_stress", "rms_cp", "max_y_plus", "min_cp");'
SKINS = [f'outputs.{name}={{type="surface"; on="{on}"; {LOADS}}}' for name, on in (("skin", "ball"), ("band", "belt"))]


def force_on(skin):
    return ((skin["wall_shear_stress"] - skin["pressure"][:, None] * skin["normal"]) * skin["area"][:, None]).sum(0)


def test_the_shear_of_poiseuille_flow(whorl):
    case = CONFIGS / "poiseuille.cfg"
    wall = ['boundaries.floor={on="y-"; type="wall";}', 'outputs.skin={type="surface"; on="floor";}']
    run = whorl.run(case, *wall)
    skin, length = run.table("skin"), run.summary["cells"][0] * run.summary["numerics"]["spacing"]
    assert len(skin) == run.summary["cells"][0] and skin["normal_y"] == approx(1)
    assert skin["wall_shear_stress_x"] == approx(run["floor.fx"] / length, rel=1e-4)


@pytest.mark.parametrize("form", ["shape", "stl"])
def test_the_loads_on_a_ball_add_up_to_its_drag(whorl, form):
    triangles = sphere_triangles(np.zeros(3), 0.7, levels=3)
    (whorl.folder / "ball.stl").write_bytes(binary_stl(triangles))
    keys = 'stl="ball.stl";' if form == "stl" else 'shape="sphere"; center=(0, 0, 0); radius=0.7;'
    run = whorl.run(BALL, f"bodies.ball={{{keys}}}")
    skin = run.vtk("skin_000001")
    assert skin["wetted"] == approx(1) and skin["area"].sum() == approx(4 * np.pi * 0.49, rel=0.02)
    coarse = whorl.run(BALL, f"bodies.ball={{{keys}}}", "domain.spacing=0.125")
    errors = [np.abs(force_on(r.vtk("skin_000001")) / r["ball.fx"] - (1, 0, 0)).max() for r in (coarse, run)]
    assert errors[1] < 0.1 and errors[1] < errors[0] / 1.5, errors
    assert skin["cp"] == approx(skin["pressure"] / 0.75, rel=1e-5)
    friction = np.sqrt(np.linalg.norm(skin["wall_shear_stress"], axis=1) / 1.5)
    assert skin["y_plus"].mean() == approx(friction.mean() / 24 / 0.15, rel=0.01)
    if form == "stl":
        assert skin["points"][skin["polygons"][:, 1:].astype(int)].mean(1) == approx(triangles.mean(1), abs=1e-5)


def test_a_sheet_has_two_sides(whorl):
    (whorl.folder / "ball.stl").write_bytes(binary_stl(box_triangles((0, -0.6, -0.6), (1, 0.6, 0.6))[8:10]))
    run = whorl.run(BALL, 'bodies.ball={stl="ball.stl"; sheet=true;}', "time.end=0.5")
    skin = run.vtk("skin_000001")
    upwind = skin["normal"][:, 0] < 0
    assert upwind.sum() == 2 and len(upwind) == 4 and skin["cp"][upwind].min() > skin["cp"][~upwind].max()
    assert force_on(skin)[0] == approx(run["ball.fx"], rel=0.25)


def test_modelled_walls_on_any_ranks_and_after_a_restart(whorl, storage):
    whole = whorl.run(OBSTACLES_3D, storage, *WALL_MODEL, *SKINS)
    assert whole.summary["numerics"]["wall_model"] and whole.vtk("band_000001")["area"].sum() == approx(1.5 * 1.5)
    first = whorl.run(OBSTACLES_3D, storage, *WALL_MODEL, *SKINS, "time.steps=33", "time.checkpoint_every=9", ranks=5)
    rest = whorl.resume(first, OBSTACLES_3D, storage, *WALL_MODEL, *SKINS, ranks=3)
    assert rest.hash == whole.hash
    for name in ("skin", "band"):
        assert (rest.folder / f"{name}_000001.vtk").read_bytes() == (whole.folder / f"{name}_000001.vtk").read_bytes()


def test_the_peak_suction_is_the_least_of_the_frames(whorl):
    skin = 'outputs.skin={type="surface"; on="ball"; every=0.05; quantities=("cp", "min_cp");}'
    disc = ['bodies.ball={shape="cylinder"; center=(0, 0); radius=0.7;}', "initial.velocity=(1, 0)"]
    flat = 'domain={size=(3, 3); origin=(-1.52, -1.47); spacing="1/12"; periodic=("x", "y");}'
    rows = whorl.run(BALL, flat, *disc, skin, "time={end=0.5; history_every=0.05; average_from=0.1;}").table("skin")
    cp, least = (rows[name].reshape(10, -1) for name in ("cp", "min_cp"))
    assert least[0] == approx(cp[0]) and least[1:] == approx(np.minimum.accumulate(cp[1:]))
    assert (least[-1] < cp[-1] - 0.1).any()


def test_vtk_opens_a_surface(whorl):
    legacy = pytest.importorskip("vtkmodules.vtkIOLegacy")
    run = whorl.run(OBSTACLES_3D, *SKINS, "time.steps=4")
    reader = legacy.vtkPolyDataReader()
    reader.SetFileName(str(run.folder / "skin_000001.vtk"))
    reader.Update()
    surface, skin = reader.GetOutput(), run.vtk("skin_000001")
    assert surface.GetNumberOfPolys() == len(skin["cp"]) == 2 * surface.GetNumberOfPoints() - 4
    assert surface.GetBounds() == approx((0.87, 1.53, 0.57, 1.23, 0.37, 1.03), abs=1e-6)
    for name in ("cp", "mean_wall_shear_stress", "normal", "wetted"):
        assert surface.GetCellData().GetArray(name).GetTuple(7) == approx(np.atleast_1d(skin[name][7]))
