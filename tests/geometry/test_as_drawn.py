"""Periodic copies, cavities and ground."""

import numpy as np
import pytest
from cases import STILL_BOX
from harness import binary_stl, box_triangles, sphere_triangles
from pytest import approx

PERIODIC = 'domain.periodic=("x", "y", "z")'
FIBRES = """
constants = { c = 0; };
domain = { size = (1e-3, 1e-3); spacing = "1e-3/40"; periodic = ("x", "y"); };
fluid = { density = 1000; kinematic_viscosity = 1e-6; };
reference = { velocity = 2e-4; length = 1e-3; center = ("c", "c"); };
drive = { acceleration = (0.01, 0); };
time = { end = 0.2; };
bodies = { fibre = { shape = "cylinder"; center = ("c", "c"); radius = "1e-3*sqrt(0.2/pi)"; }; };
"""


def part(whorl, triangles, keys=""):
    (whorl.folder / "part.stl").write_bytes(binary_stl(triangles))
    return f'bodies.part={{stl="part.stl"; {keys}}}'


def test_a_fibre_on_the_corner_is_whole(whorl):
    """Sangani and Acrivos (1982) give F / (mu U) = 51.53, with U the superficial velocity."""
    corner, middle = whorl.run(FIBRES, ranks=2), whorl.run(FIBRES, "constants.c=5e-4")
    assert corner["flow.ux"] == approx(0.01 * 1e-6 / 51.53e-6 / 0.8, rel=0.02)
    for result in ("flow.ux", "fibre.fx", "fibre.volume"):
        assert corner[result] == approx(middle[result], rel=1e-4)


@pytest.mark.parametrize(
    ("keys", "volume"),
    [
        ('shape="sphere"; center=(0.03, 3.9, 0.2); radius=1.3;', 4 / 3 * np.pi * 1.3**3),
        ('shape="sphere"; center=(0.1, 2, 2); radius=2.2;', 4 / 3 * np.pi * 2.2**3 - 2 * np.pi * 0.04 * 6.4),
        ('shape="box"; min=(-2, 1, 3.5); max=(2, 2, 4.5);', 4),
        ('shape="box"; min=(5, 1, 1); max=(6, 2, 2);', 1),
        ('shape="box"; min=(-9, 1.5, -9); max=(9, 2.5, 9); rotate=(0, 0, 5);', 16 / np.cos(np.radians(5))),
    ],
    ids=["ball", "wider than the period", "one period long", "a period away", "through both faces"],
)
def test_shapes_wrap(whorl, keys, volume):
    assert whorl.check(STILL_BOX, PERIODIC, f"bodies.part={{{keys}}}")["part.volume"] == approx(volume, rel=0.01)


def test_a_wrapped_mesh_is_the_same_body(whorl):
    flowing = [PERIODIC, "time.steps=30", "initial.velocity=(1, 0.2, 0)", "outputs.final=false"]
    ball = sphere_triangles(np.array([0.03, 0.11, 3.8]), 0.8, levels=3)
    corner, middle = (whorl.run(STILL_BOX, *flowing, part(whorl, ball + shift)) for shift in (0, (2, 2, -2)))
    for result in ("part.volume", "part.fx", "part.fy"):
        assert corner[result] == approx(middle[result], rel=1e-3)


def test_each_grain_of_a_bed_wraps(whorl):
    bed = np.concatenate([box_triangles((-0.5, 0, 0), (0.5, 1, 1)), box_triangles((3.2, 2, 2), (4.2, 3, 3))])
    assert whorl.check(STILL_BOX, PERIODIC, part(whorl, bed))["part.volume"] == approx(2)


def cube(low, high):
    return box_triangles(np.full(3, low), np.full(3, high))


OUTER, HOLLOW, ISLAND = cube(0.5, 3.5), cube(1, 3)[:, ::-1], cube(1.5, 2.5)


@pytest.mark.parametrize(
    ("shells", "volume"),
    [
        ([OUTER, HOLLOW], 19),
        ([HOLLOW[:, ::-1], OUTER[:, ::-1]], 19),
        ([OUTER, HOLLOW[:1, ::-1], HOLLOW[1:]], 19),
        ([ISLAND, OUTER, HOLLOW], 20),
        ([OUTER, ISLAND], 27),
        ([OUTER, box_triangles((3, 1, 1), (3.9, 2, 2))[:, ::-1]], 27.4),
    ],
    ids=["cavity", "inside out", "a flipped triangle", "island", "buried part", "mirrored part"],
)
def test_cavities_are_kept(whorl, shells, volume):
    assert whorl.check(STILL_BOX, part(whorl, np.concatenate(shells)))["part.volume"] == approx(volume)


def ridge(margin=0.0):
    """Its height over x and y is 1, and rises to 2 at x = 2. The volume beneath is 20."""
    xs, ys = [-margin, 1, 2, 3, 4 + margin], [-margin, 1.9, 2.1, 4 + margin]
    at = [[(x, y, 2 if x == 2 else 1) for y in ys] for x in xs]
    quads = [(at[i][j], at[i + 1][j], at[i + 1][j + 1], at[i][j + 1]) for i in range(4) for j in range(3)]
    return np.array([[q[0], q[k], q[k + 1]] for q in quads for k in (1, 2)], float)


@pytest.mark.parametrize(
    ("triangles", "settings", "volume"),
    [
        (ridge(), [], 20),
        (ridge(3)[:, ::-1], [], 20),
        (ridge()[..., [1, 2, 0]], [], 20),
        (ridge()[..., [2, 0, 1]], [], 20),
        (ridge(3)[..., [0, 2, 1]], ["domain.size=(4, 4)"], 5),
        (ridge(), ['domain.periodic=("x", "y")'], 20),
        (np.delete(ridge(), 2, 0), [], 20),
        (np.concatenate([ridge(), box_triangles((0.2, 1, 1), (0.7, 3, 2))[2:]]), [], 21),
    ],
    ids=["z", "wider and flipped", "y", "x", "2D", "periodic", "with a hole", "with a house"],
)
def test_a_height_surface_is_ground(whorl, triangles, settings, volume):
    """The slopes pass through the cells' centres, so a whole layer of them may fall on either side."""
    assert whorl.check(STILL_BOX, *settings, part(whorl, triangles))["part.volume"] == approx(volume, rel=0.021)


def test_a_sheet_is_no_ground(whorl):
    assert whorl.check(STILL_BOX, part(whorl, ridge(), "sheet=true;"))["part.volume"] == 0


def test_the_wind_enters_above_the_ground(whorl):
    faces = """boundaries={inlet={on="x-"; type="velocity"; velocity=(1, 0, 0);};
        outlet={on="x+"; type="pressure"; pressure=0;}; sides={on=("y-", "y+", "z+"); type="slip";};}"""
    run = whorl.run(STILL_BOX, faces, "domain.spacing=0.2", "time.steps=20", part(whorl, ridge()))
    assert run["inlet.flow_rate"] == approx(12, rel=0.02) and run.warnings == []
