"""One surface as STL, OBJ and PLY."""

import gzip
import re
import struct

import numpy as np
import pytest
from harness import binary_stl, box_triangles, text_stl
from pytest import approx

CASE = """
domain = { size = (1, 1, 1); spacing = 0.0625; };
fluid = { density = 1; kinematic_viscosity = 0.01; };
reference = { velocity = 1; length = 1; };
time = { steps = 4; };
boundaries = { lid = { on = "y+"; type = "wall"; velocity = (1, 0, 0); }; };
bodies = { b = { stl = "surface"; }; };
"""
BOXES = [((0.125, 0.25, 0.25), (0.375, 0.625, 0.75)), ((0.625, 0.25, 0.25), (0.75, 0.625, 0.75))]
VOLUMES = [np.prod(np.subtract(high, low)) for low, high in BOXES]
POINTS = [[box[i >> a & 1][a] for a in range(3)] for box in BOXES for i in range(8)]
SIDES = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
QUADS = [[first + i for i in side] for first in (0, 8) for side in SIDES]
STL = binary_stl(np.concatenate([box_triangles(*box) for box in BOXES]))


def obj(before=(), corner="{n}", points=POINTS, faces=QUADS):
    """`before` holds what to write before some faces."""
    lines = ["v {} {} {}".format(*point) for point in points]
    for k, face in enumerate(faces):
        lines += [dict(before)[k]] if k in dict(before) else []
        lines.append("f " + " ".join(corner.format(n=i + 1, back=i - len(points)) for i in face))
    return "\n".join(lines) + "\n"


def ply(form, real="float", faces=QUADS, points=POINTS):
    """Each vertex begins with a byte that is a line feed."""
    header = f"ply\nformat {form} 1.0\ncomment two boxes\nelement vertex 16\nproperty uchar red\n"
    header += "".join(f"property {real} {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nproperty short mark\n"
    header += "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
    rows = [(f"B3{real[0]}", 10, *point) for point in points] + [("B4ih", 4, *face, -1) for face in faces]
    rows.append(("2i", 0, 1))
    if form == "ascii":
        return (header + "".join(" ".join(map(str, row[1:])) + "\n" for row in rows)).encode()
    return header.encode() + b"".join(struct.pack("<>"["big" in form] + row[0], *row[1:]) for row in rows)


def counted(count):
    return STL[:80] + struct.pack("<I", count) + STL[84:]


def load(whorl, contents, *settings, **options):
    (whorl.folder / "surface").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return whorl.run(CASE, *settings, **options)


FORMS = {
    "gzipped STL": gzip.compress(STL),
    "a short count": counted(12),
    "no count, and padding": counted(0) + bytes(4096),
    "padding of spaces": STL + b" " * 100,
    "a signature": STL + b"EXPORTED 2024-01-01 12:00:00 BY CAD 12.0.1 BUILD 20240101 (C) 2024\n",
    "OBJ": obj(),
    "gzipped OBJ": gzip.compress(obj().encode()),
    "OBJ with textures": "mtllib absent.mtl\nvt 0 0\nvn 0 0 1\n" + obj({0: "usemtl a", 3: "usemtl b\ns 1"}, "{n}/1/1"),
    "OBJ counted backwards": obj(corner="{back}//1"),
    "OBJ from Windows": ("# C:\\parts\\\n" + obj()).replace("\n", "\r\n").encode("utf-16"),
    "OBJ by hand": obj().replace("0.", ".").replace("\n", " # note\n\t").replace("f 1 ", "f 1 \\\n"),
    "OBJ with colours and lines": re.sub("(?m)^v .*", r"\g<0> 1 0 0", obj()) + "l 1 2\n",
    "text PLY": ply("ascii"),
    "text PLY from Windows": ply("ascii").replace(b"\n", b"\r\n"),
    "binary PLY": ply("binary_little_endian"),
    "gzipped big-endian PLY": gzip.compress(ply("binary_big_endian", "double")),
}


def test_one_surface_in_every_form(whorl):
    clean = load(whorl, STL)
    assert clean["b.volume"] == approx(sum(VOLUMES))
    for name, contents in FORMS.items():
        run = load(whorl, contents)
        assert run.hash == clean.hash and run.warnings == clean.warnings, name


@pytest.mark.parametrize(
    "before",
    [
        {0: "g default\ng big box", 6: "g small"},
        {0: "o big_box", 6: "o small"},
        {0: "o all\ng big box", 6: "g small"},
    ],
)
def test_groups_are_solids(whorl, before):
    run = load(whorl, obj(before))
    solids = {name for name in run.summary["results"] if name.startswith("b.") and name.endswith(".fx")}
    assert solids == {"b.fx", "b.big_box.fx", "b.small.fx"}
    named = text_stl({"big box": box_triangles(*BOXES[0]), "small": box_triangles(*BOXES[1])})
    assert run.files("history.csv") == load(whorl, named).files("history.csv")


@pytest.mark.parametrize("first", range(0, 9, 2))
def test_a_face_that_is_not_convex(whorl, first):
    outline = np.roll([(1, 1), (4, 1), (7, 1), (7, 7), (5, 7), (5, 3), (3, 3), (3, 7), (1, 7)], first, 0) / 8
    points = [(x, y, z) for z in (0.25, 0.75) for x, y in outline]
    faces = [range(8, -1, -1), range(9, 18), *((i, (i + 1) % 9, (i + 1) % 9 + 9, i + 9) for i in range(9))]
    run = load(whorl, obj(points=points, faces=faces), 'outputs.skin={type="surface"; on="b";}')
    skin = run.vtk("skin_000001")
    a, b, c = skin["points"][skin["polygons"][:, 1:].astype(int)].swapaxes(0, 1)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == approx(2 * 28 / 64 + 4 * 0.5, rel=1e-4)
    assert run["b.volume"] == approx(28 / 64 * 0.5) and not any("edges" in line for line in run.warnings)


def test_coordinates_that_would_lose_their_digits(whorl):
    far = np.array([500000, 5400000, 0])
    back = f"bodies.b.translate={tuple((-far).tolist())}"
    assert load(whorl, obj(points=POINTS + far), back).hash == load(whorl, obj()).hash
    assert "far from its origin" in load(whorl, ply("ascii", points=POINTS + far), back, status=2).stderr


DAMAGED = [
    (gzip.compress(STL)[:-9], "cut short"),
    (obj()[:-7], "cannot be read"),
    (obj().replace("f 1 ", "f 17 ", 1), "out of range"),
    (obj(faces=[]), "no faces"),
    (ply("ascii")[:70], "cut short"),
    (ply("ascii")[:-20], "cut short"),
    (ply("binary_little_endian")[:-20], "again"),
    (ply("binary_little_endian").replace(b"vertex 16", b"vertex 4000000000"), "other rows"),
    (ply("ascii").replace(b"vertex 16", b"vertex 15"), "other rows"),
    (ply("ascii", faces=[(0, 1, 2, 16)]), "out of range"),
    (ply("ascii", faces=[]), "no faces"),
]


@pytest.mark.parametrize(("contents", "message"), DAMAGED, ids=range(len(DAMAGED)))
def test_damaged_files(whorl, contents, message):
    assert message in load(whorl, contents, status=2).stderr
