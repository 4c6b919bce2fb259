"""The surface of a liquid or a second fluid in files and pictures, against shapes that are known exactly."""

import numpy as np
import pytest
from harness import need_models
from PIL import Image
from pytest import approx
from vtk_reader import read_with_vtk

TANK = """
domain = { size = (2, 1, 1); origin = (-1, 0, 0); spacing = 0.04; };
fluid = { density = 1000; kinematic_viscosity = 0.001; };
reference = { velocity = 1; length = 1; };
gravity = (0, 0, -9.81);
time = { steps = 0; };
outputs = { final = false; };
"""
FLAT = "domain={size=(2, 1); origin=(-1, 0); spacing=0.02;}", "gravity=(0, -9.81)"
DROP = "x^2 + (y - 0.5)^2 + (z - 0.5)^2 < 0.16"
POST = 'bodies={post={shape="cylinder"; center=(0.3, 0.5, 0); radius=0.25;};}'
FROM_SIDE = "pixels=(400, 200); camera={from=(0, -6, 0.5); to=(0, 0, 0.5);};"


def filled(where, phase="liquid"):
    need_models(phase)
    fluid = "density=500; kinematic_viscosity=0.001; surface_tension=0.07;" if phase == "second_fluid" else ""
    return f'{phase}={{where="{where}"; {fluid}}}'


def surface_of(whorl, where, *settings, phase="liquid"):
    output = f'outputs.s={{type="surface"; on="{phase}";}}'
    run = whorl.run(TANK, filled(where, phase), output, *settings)
    surface = run.vtk("s_000001")
    assert len(read_with_vtk(run.folder / "s_000001.vtk")[0]) == len(surface["points"])
    return surface


def enclosed(surface):
    """The volume within a surface, or the area within lines, which must be closed and wound outwards."""
    pieces = surface.get("polygons", surface.get("lines"))[:, 1:].astype(int)
    if pieces.shape[1] == 2:
        assert sorted(pieces[:, 0]) == sorted(pieces[:, 1])
        return np.linalg.det(surface["points"][pieces][..., :2]).sum() / 2
    edges = np.stack([pieces, np.roll(pieces, -1, 1)], -1).reshape(-1, 2)
    assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())
    return np.linalg.det(surface["points"][pieces]).sum() / 6


def picture(whorl, *settings, keys=""):
    run = whorl.run(TANK, f'outputs.p={{type="picture"; {keys}}}', *settings)
    return np.asarray(Image.open(run.folder / "p_000001.png").convert("RGB"), int)


def is_blue(pixels):
    return pixels[..., 2] - pixels[..., 0] > 50


def test_a_pool_is_closed_by_its_walls_and_has_its_level_and_pressure(whorl):
    surface = surface_of(whorl, "z < 0.61")
    assert enclosed(surface) == approx(2 * 0.61, rel=1e-4)
    free = np.unique(surface["polygons"][surface["on_wall"].ravel() == 0, 1:].astype(int))
    assert surface["points"][free, 2] == approx(0.61, abs=1e-4)
    assert surface["pressure"] == approx(9810 * (0.61 - surface["points"][:, 2]), abs=9810 * 0.04)


def test_a_drop_has_its_size_and_its_velocity(whorl):
    surface = surface_of(whorl, DROP, "gravity=(0, 0, 0)", "initial={velocity=(0.5, 0, -0.25);}")
    assert np.linalg.norm(surface["points"] - (0, 0.5, 0.5), axis=1) == approx(0.4, abs=0.006)
    assert enclosed(surface) == approx(4 / 3 * np.pi * 0.4**3, rel=0.015)
    assert not surface["on_wall"].any()
    assert np.allclose(surface["velocity"], (0.5, 0, -0.25), atol=1e-4)


@pytest.mark.parametrize("motion", [[], ['bodies.post.displacement=("0.1 * t", 0, 0)']], ids=["fixed", "moving"])
def test_the_surface_is_closed_round_a_body(whorl, motion):
    ball = 'bodies={post={shape="sphere"; center=(0.3, 0.5, 0.5); radius=0.3;};}'
    surface = surface_of(whorl, "z < 0.5", ball, *motion)
    assert enclosed(surface) == approx(1 - 2 / 3 * np.pi * 0.3**3, rel=0.005)
    free = np.unique(surface["polygons"][surface["on_wall"].ravel() == 0, 1:].astype(int))
    assert surface["points"][free, 2] == approx(0.5, abs=0.01)


@pytest.mark.parametrize("phase", ["liquid", "second_fluid"])
def test_in_2d_the_surface_is_lines(whorl, phase):
    surface = surface_of(whorl, "y < 0.5 + 0.1 * cos(pi * x)", *FLAT, phase=phase)
    assert enclosed(surface) == approx(1, rel=0.001)
    x, y, z = surface["points"][np.unique(surface["lines"][surface["on_wall"].ravel() == 0, 1:].astype(int))].T
    assert y == approx(0.5 + 0.1 * np.cos(np.pi * x), abs=0.002)
    assert not z.any()


def test_files_and_pictures_are_the_same_on_any_ranks(whorl):
    outputs = """outputs={s={type="surface"; on="liquid"; every=0.01;}; p={type="picture"; pixels=200;};
        cut={type="slice"; normal="y"; png=true;}; drops={type="clusters";};}"""
    settings = filled("z < 0.5 + 0.2 * x"), POST, outputs, "time={end=0.02;}"
    one, three = (whorl.run(TANK, *settings, ranks=ranks) for ranks in (1, 3))
    assert len(one.series("s")) >= 2
    assert one.files("*.vtk", "*.png", "drops.csv") == three.files("*.vtk", "*.png", "drops.csv")
    assert "liquid" in one.vtk().keys() & one.vtk("cut_000001").keys()
    assert '"name":"liquid"' in (one.folder / "report.html").read_text()


def test_a_picture_shows_the_pool_and_a_body_under_its_surface(whorl):
    pool = picture(whorl, filled("z < 0.5"), keys=FROM_SIDE)
    assert is_blue(pool[105:135, 130:270]).all()
    assert not is_blue(pool[:95]).any()
    for item in ("surface", "iso"):
        assert (picture(whorl, filled("z < 0.5"), keys=f'{FROM_SIDE} show=({{{item}="liquid";}});') == pool).all()
    ball = 'bodies={ball={shape="sphere"; center=(0, 0.5, 0.25); radius=0.2;};}'
    changed = np.abs(picture(whorl, filled("z < 0.5"), ball, keys=FROM_SIDE) - pool).max(-1) > 4
    assert changed.sum() == approx(np.pi * (0.2 / 6.5 * 500) ** 2, rel=0.2)


@pytest.mark.parametrize("phase", ["liquid", "second_fluid"])
def test_the_default_pictures_in_2d_show_the_phase(whorl, phase):
    where = "y < 0.3" if phase == "liquid" else "y > 0.3"  # the second fluid is the lighter
    run = whorl.run(TANK, *FLAT, filled(where, phase), 'outputs={p={type="picture"; pixels=400;};}')
    for name in ("final.png", "p_000001.png"):
        blue = is_blue(np.asarray(Image.open(run.folder / name).convert("RGB"), int))
        assert blue[:, blue.shape[1] // 3].sum() / blue[np.argmax(blue.sum(1))].sum() == approx(0.15, rel=0.06)


@pytest.mark.parametrize("phase", ["liquid", "second_fluid"])
def test_clusters_list_the_drops(whorl, phase):
    drops = filled("(x + 0.5)^2 + (y - 0.5)^2 < 0.09 || (x - 0.503)^2 + (y - 0.407)^2 < 0.04", phase)
    table = whorl.run(TANK, *FLAT, "gravity=(0, 0)", drops, 'outputs.drops={type="clusters";}').table("drops")
    assert table["volume"] == approx([0.09 * np.pi, 0.04 * np.pi], rel=0.001)
    assert table["peak"] == approx(1, abs=0.05)
    assert table["x"] == approx([-0.5, 0.503], abs=0.003)


def test_small_drops_on_a_wall_and_on_a_periodic_face_have_their_volumes_on_any_ranks(whorl):
    where = "(x - 0.6)^2 + (y - 0.32)^2 + z^2 < 0.0576 || min(x, 1.2 - x)^2 + (y - 0.32)^2 + (z - 0.4)^2 < 0.04"
    output = 'outputs={drops={type="clusters"; above={quantity="second_fluid"; value=0.5;};};}'
    box = 'domain={size=(1.2, 0.64, 0.8); spacing=0.04; periodic=("x", "y");}'
    settings = filled(where, "second_fluid"), output, box, "gravity=(0, 0, 0)"
    one, two = (whorl.run(TANK, *settings, ranks=ranks) for ranks in (1, 2))
    assert one.table("drops")["volume"] == approx([4 / 3 * np.pi * 0.2**3, 2 / 3 * np.pi * 0.24**3], rel=0.005)
    assert one.files("drops.csv") == two.files("drops.csv")
    assert '"name":"fluid"' in (one.folder / "report.html").read_text()  # the denser


def test_a_film_thinner_than_half_a_cell_gives_an_empty_frame(whorl):
    assert surface_of(whorl, "z < 0.01")["points"].size == 0


def test_what_cannot_be_shown_is_refused(whorl):
    pool = filled("z < 0.5")
    assert "above: this is missing" in whorl.refusal(TANK, 'outputs.c={type="clusters";}')
    assert "above: this is missing" in whorl.refusal(TANK, pool, 'outputs.c={type="points";}')
    assert "or liquid" in whorl.refusal(TANK, pool, 'outputs.s={type="surface"; on="second_fluid";}')
    assert "only on walls" in whorl.refusal(TANK, pool, 'outputs.s={type="surface"; on="liquid"; quantities=("cp");}')
    assert "between 0 and 1" in whorl.refusal(
        TANK, pool, 'outputs.p={type="picture"; show=({iso="liquid"; value=2;});}'
    )
