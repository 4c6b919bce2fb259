"""Shapes and STL files, as voxels and as walls."""

import csv

import numpy as np
import pytest
from cases import STILL_BOX
from harness import CONFIGS, binary_stl, box_triangles, sphere_triangles, text_stl
from pytest import approx

CUBE = box_triangles((1, 1, 1), (2, 2.5, 3))
FLOWING = ["time.steps=60", 'domain.periodic=("x", "y", "z")', "initial.velocity=(1, 0.2, 0)", "outputs.final=false"]


def with_stl(whorl, contents, keys=""):
    (whorl.folder / "part.stl").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return STILL_BOX + f'bodies = {{ part = {{ stl = "part.stl"; {keys} }}; }};'


@pytest.mark.parametrize(
    ("keys", "volume"),
    [
        ('shape="sphere"; center=(2.02, 1.97, 2.04); radius=1.3;', 4 / 3 * np.pi * 1.3**3),
        ('shape="cylinder"; center=(2, 2, 2); radius=0.9; axis=(1, 2, 3); length=2;', np.pi * 0.81 * 2),
        ('shape="cylinder"; center=(2, 2.02, 2.03); radius=1.5; axis="x";', np.pi * 2.25 * 4),
        (
            'shape="box"; min=(-1, -1, -1); max=(1, 1, 0); scale=(1, 0.5, 2);'
            "rotate=(10, 20, 30); translate=(2, 2, 2.5);",
            4,
        ),
    ],
)
def test_volumes(whorl, keys, volume):
    assert whorl.check(STILL_BOX, f"bodies.part={{{keys}}}")["part.volume"] == approx(volume, rel=0.01)


def test_scale_then_rotate_then_translate(whorl):
    """About x, y goes to z; then about z, x goes to y."""
    keys = "scale=0.5; rotate=(90, 0, 90); translate=(1, 2, 0.5);"
    for case in (
        with_stl(whorl, binary_stl(CUBE), keys),
        STILL_BOX + f'bodies={{part={{shape="box"; min=(1, 1, 1); max=(2, 2.5, 3); {keys}}};}};',
    ):
        field = whorl.check(case).vtk("geometry")
        solid = field["points"][field["solid"] == 1]
        assert solid.min(0) == approx([1.55, 2.55, 1.05]) and solid.max(0) == approx([2.45, 2.95, 1.7], abs=0.051)


def scrambled(triangles):
    random = np.random.default_rng(1)
    flipped = np.where(random.random((len(triangles), 1, 1)) < 0.5, triangles, triangles[:, ::-1])
    return random.permutation(flipped + random.uniform(-3e-7, 3e-7, triangles.shape))


FORMS = {
    "binary that begins with solid": binary_stl(CUBE, b"solid cube"),
    "stray bytes": binary_stl(CUBE) + b"\n\0",
    "stray bytes and a long normal": binary_stl(CUBE)[:84] + np.float32(7).tobytes() + binary_stl(CUBE)[88:] + b"\n",
    "text": text_stl({"cube": CUBE}),
    "capitals, CRLF and a byte-order mark": "\ufeff" + text_stl({"cube": CUBE}).upper().replace("\n", "\r\n"),
    "decimal commas": text_stl({"": CUBE}).replace(".", ","),
    "normals that are not numbers": text_stl({"cube": CUBE}).replace("0 0 0", "nan -1.#IND 0"),
    "mixed winding and loose corners": binary_stl(scrambled(CUBE)),
    "overlapping parts": binary_stl(
        np.concatenate([box_triangles((1, 1, 1), (2, 2.4, 3)), box_triangles((1, 1.2, 1), (2, 2.5, 3))])
    ),
    "inside out": binary_stl(CUBE[:, ::-1]),
    "every triangle twice": binary_stl(np.concatenate([CUBE, CUBE[:6], CUBE[6:, ::-1]])),
    "degenerate triangles": binary_stl(np.concatenate([CUBE, CUBE[:3, [0, 0, 1]]])),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_cube(whorl, form):
    run = whorl.check(with_stl(whorl, FORMS[form]))
    assert run["part.volume"] == approx(3) and run.summary["warnings"] == []


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (binary_stl(CUBE)[:-20], "needs 684"),
        (text_stl({"cube": CUBE})[:900], "part.stl:"),
        (text_stl({"cube": CUBE}).replace("endsolid cube", ""), "cut short"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"),
        ("", "not an STL"),
        (binary_stl([]), "no triangles"),
        (binary_stl(CUBE * np.nan), "not a number"),
        (binary_stl(CUBE)[:300] + np.random.default_rng(2).bytes(50) + binary_stl(CUBE)[350:], "beyond 1e12"),
        (binary_stl(CUBE * 0.9)[:300] + bytes(8) + binary_stl(CUBE * 0.9)[300:], "out of step"),
        ((CONFIGS / "aircraft.stl").read_bytes().replace(b"\n", b"\r\n"), "again"),
        (binary_stl(CUBE * 1000), "scale = 0.001"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 20 else "",
)
def test_bad_files(whorl, contents, message):
    line = whorl.refusal(with_stl(whorl, contents))
    assert "case.cfg:6: bodies.part" in line and message in line


def test_corners_on_cell_centres(whorl):
    octahedron = sphere_triangles(np.full(3, 2.0625), 1.5, levels=0)
    run = whorl.check(with_stl(whorl, binary_stl(octahedron)), "domain.spacing=0.125")
    assert run["part.volume"] == approx(4 / 3 * 1.5**3, rel=0.01)


def test_a_hole_is_closed_with_a_warning(whorl):
    ball = sphere_triangles(np.full(3, 2.0), 1.2)
    whole = whorl.check(with_stl(whorl, binary_stl(ball)))
    holed = whorl.run(with_stl(whorl, binary_stl(ball[ball[:, :, 0].min(1) < 3.1])), *FLOWING)
    assert holed["part.volume"] == approx(whole["part.volume"], rel=0.01)
    assert "open edges" in holed.summary["warnings"][0]


def test_a_mesh_feels_the_force_of_its_shape(whorl, storage):
    centre = np.array([2.03, 1.96, 2.0])
    mesh = whorl.run(with_stl(whorl, binary_stl(sphere_triangles(centre, 0.8, levels=5))), storage, *FLOWING)
    shape = whorl.run(STILL_BOX, storage, *FLOWING, 'bodies.part={shape="sphere"; center=(2.03, 1.96, 2); radius=0.8;}')
    assert mesh["part.fx"] == approx(shape["part.fx"], rel=0.003)
    assert mesh["part.mz"] == approx(centre[0] * mesh["part.fy"] - centre[1] * mesh["part.fx"], rel=0.003)


@pytest.mark.parametrize("height", [1.5, 1.53, 1.55])
def test_a_wall_without_thickness_holds(whorl, storage, height):
    sheet = np.array([[(-1, height, -1), (9, height, -1), (-1, height, 9)]], float)
    lid = 'boundaries.lid={on="y+"; type="wall"; velocity=(1, 0, 0);}'
    field = whorl.run(with_stl(whorl, binary_stl(sheet)), storage, lid, "domain.size=(2, 2, 1)", "time.steps=200").vtk()
    above = field["points"][..., 1] > height - 1e-6
    assert np.abs(field["velocity"][~above]).max() == 0 and np.abs(field["velocity"][above]).max() > 0.5


def test_a_tilted_sheet_lets_nothing_through(whorl, storage):
    sheet = np.array([[(0.6, -1, -1), (2.1, 9, -1), (1.7, -1, 9)]], float)
    ends = 'boundaries={high={on="x-"; type="pressure"; pressure=0.5;}; low={on="x+"; type="pressure"; pressure=0;};}'
    settings = [ends, "domain.size=(2, 1, 1)", "time.steps=2000", "initial.pressure=0"]
    run = whorl.run(with_stl(whorl, binary_stl(sheet), "sheet=true;"), storage, *settings)
    assert run["low.flow_rate"] == 0 and run["part.fx"] == approx(0.5, rel=0.1)


def test_check_names_the_faults(whorl):
    broken = np.concatenate([CUBE[1:2, ::-1], CUBE[2:], CUBE[5:7], CUBE[:1, [0, 0, 1]]])
    run = whorl.check(with_stl(whorl, binary_stl(broken)))
    geometry = run.summary["geometry"]
    mesh = geometry["bodies"]["part"]["mesh"]
    assert [mesh[key] for key in ("open_edges", "miswound_edges", "duplicates", "degenerate")] == [3, 2, 2, 1]
    assert geometry["bodies"]["part"]["cells_across"] == approx([10, 15, 20], abs=1e-4)
    assert geometry["blockage"] == approx(3 / 16, rel=0.01)
    assert "3 open edges, 2 miswound edges" in run.stdout and run["part.volume"] == approx(3, rel=0.01)


def test_a_body_a_thousand_times_too_small(whorl):
    run = whorl.check(with_stl(whorl, binary_stl(CUBE), "scale=0.001; translate=(1.0485, 1.0485, 1);"))
    assert any("remove `scale`" in line for line in run.summary["warnings"])


def test_fluid_fills_a_closed_mesh(whorl):
    case = with_stl(whorl, binary_stl(sphere_triangles(np.full(3, 7.0), 1.2)))
    summary = whorl.check(case, 'domain={spacing=0.1; fluid_inside="part";}').summary
    assert summary["cells"] == [24, 24, 24]
    assert summary["fluid_cells"] * 1e-3 == approx(4 / 3 * np.pi * 1.2**3, rel=0.015)


def test_a_wall_lies_at_its_true_distance(whorl, storage):
    floor = 'bodies.floor={shape="box"; min=(-1, -1); max=(9, 0.0731);}'
    run = whorl.run(
        STILL_BOX,
        storage,
        floor,
        'domain={size=(0.3, 1); spacing=0.1; periodic=("x");}',
        "time={end=40;}",
        'boundaries.lid={on="y+"; type="wall"; velocity=(1, 0);}',
        'outputs.all={type="volume"; quantities=("velocity", "vorticity", "strain_rate");}',
    )
    field = run.vtk("all_000001")
    fluid = field["solid"] == 0
    assert field["velocity"][fluid][:, 0] == approx((field["points"][fluid][:, 1] - 0.0731) / 0.9269, abs=2e-4)
    assert field["vorticity"][fluid][:, 2] == approx(-1 / 0.9269, rel=1e-3)
    assert field["strain_rate"][fluid] == approx(1 / 0.9269, rel=1e-3)


def test_solids_have_their_own_results(whorl):
    parts = {'left, "1"': box_triangles((0.5, 1, 1), (1.5, 2, 2)), "右": box_triangles((2.5, 1, 1), (3, 2, 2))}
    run = whorl.run(with_stl(whorl, text_stl(parts)), *FLOWING)
    assert (run["part.left___1_.volume"], run["part.右.volume"]) == approx((1, 0.5))
    assert run["part.fx"] == approx(run["part.left___1_.fx"] + run["part.右.fx"])
    assert len({len(row) for row in csv.reader((run.folder / "history.csv").read_text().splitlines())}) == 1


def test_a_2d_case_takes_the_section(whorl):
    assert whorl.check(with_stl(whorl, binary_stl(box_triangles((1, 1, 0), (2, 2.5, 1)))), "domain.size=(4, 4)")[
        "part.volume"
    ] == approx(1.5)


def test_frontal_area(whorl):
    turned = whorl.check(with_stl(whorl, binary_stl(CUBE), "rotate=(0, 0, 20);"), "reference.area=frontal")
    ball = whorl.check(STILL_BOX, 'bodies.part={shape="sphere"; center=(2, 2, 2); radius=1;}', "reference.area=frontal")
    assert (turned.summary["reference_area"], ball.summary["reference_area"]) == approx((3, np.pi), rel=1e-3)


@pytest.mark.parametrize(
    ("body", "area"),
    [
        ('shape="cylinder"; center=(2, 2, 2); radius=0.5; length=9;', 4),
        ('shape="sphere"; center=(2, 0, 2); radius=1;', np.pi / 2),
        ('shape="box"; min=(-1, -3, -0.25); max=(1, 3, 0.25); rotate=(0, 10, 0); translate=(2, 0, 2);', 1.5),
    ],
    ids=["through both walls", "half a ball", "half a wing"],
)
def test_frontal_area_leaves_out_what_is_beyond_the_faces(whorl, body, area):
    run = whorl.check(STILL_BOX, f"bodies.part={{{body}}}", "reference.area=frontal")
    assert run.summary["reference_area"] == approx(area, rel=2e-3)


def test_a_rotated_body_leaves_the_frontal_area_of_another_alone(whorl):
    ball = 'bodies.half={shape="sphere"; center=(2, 0, 2); radius=1;}'
    flap = 'bodies.flap={shape="box"; min=(0, 0, 0); max=(0.5, 0.5, 0.5); rotate=(5, 5, 5); translate=(2, 2, 2);}'
    run = whorl.check(STILL_BOX, ball, flap, "reference.area=frontal")
    assert run.summary["reference_area"] == approx(np.pi / 2 + 0.25, rel=2e-3)


def test_the_tunnel_has_lift_on_any_ranks(whorl):
    settings = ["domain.spacing=0.15", "time={steps=150;}", "outputs.final=false"]
    one, two = (whorl.run(CONFIGS / "tunnel.cfg", *settings, ranks=n, threads=3 - n) for n in (1, 2))
    assert one.summary["results"] == two.summary["results"]
    assert one["aircraft.cd"] > 0 and one.summary["results"]["aircraft.cl"]["mean"] > 0


@pytest.mark.parametrize(("inlet", "outlet", "stream"), [("x+", "x-", "(-1, 0)"), ("y-", "y+", "(0, 1)")])
def test_the_drag_follows_the_stream(whorl, inlet, outlet, stream):
    case = """
        domain = { size = (3, 3); spacing = 0.1; };
        fluid = { density = 1; kinematic_viscosity = 0.05; };
        reference = { velocity = 1; length = 1; };
        time = { steps = 100; };
        bodies = { rod = { shape = "cylinder"; center = (1.5, 1.5); radius = 0.4; }; };
    """

    def ends(first, last, velocity):
        inflow = f'a={{on="{first}"; type="velocity"; velocity={velocity};}};'
        return inflow + f'b={{on="{last}"; type="pressure"; pressure=0;}};'

    def run(first, last, velocity):
        return whorl.run(case, f"boundaries={{{ends(first, last, velocity)}}}", f"initial.velocity={velocity}")

    turned = run(inlet, outlet, stream)
    assert turned["rod.cd"] == approx(run("x-", "x+", "(1, 0)")["rod.cd"], rel=1e-3) and abs(turned["rod.cl"]) < 1e-3
    assert whorl.run(turned.folder / "case.cfg")["rod.cd"] == turned["rod.cd"]
    # A checkpoint keeps its direction, as those of a release whose default was x must.
    settings = [f"boundaries={{{ends(inlet, outlet, stream)}}}", "time.checkpoint_every=9"]
    resumed = whorl.resume(whorl.run(case, *settings, "reference.drag=x", "time.steps=50"), case, *settings)
    assert resumed["rod.cd"] == approx(2 * resumed["rod.fx"])
