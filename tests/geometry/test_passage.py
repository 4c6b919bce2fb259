"""domain.fluid_at: the passage of a solid part, its openings and its leaks. The bore's radius is 1 throughout."""

import re

import numpy as np
import pytest
from harness import CONFIGS, binary_stl, box_triangles, text_stl

SIDES = 48
BORE_AREA = SIDES / 2 * np.sin(2 * np.pi / SIDES)
SPACING = 0.2
ENDS = """boundaries = {
  feed = { near = (-3, 0, 0); type = "flow_rate"; flow_rate = 0.3; profile = "parabolic"; };
  drain = { near = (3, 0, 0); type = "pressure"; pressure = 0; };
};"""


def ring(x, radius):
    angles = 2 * np.pi * np.arange(SIDES) / SIDES
    return np.stack([np.full(SIDES, x), radius * np.cos(angles), radius * np.sin(angles)], 1)


def skin(rings):
    """Joins each ring to the next, and the last to the first."""
    a, b = np.array(rings), np.roll(rings, -1, 0)
    c, d = np.roll(b, 1, 1), np.roll(a, 1, 1)
    return np.concatenate([np.stack([a, b, c], 2), np.stack([a, c, d], 2)]).reshape(-1, 3, 3)


def turned(*outline):
    """Turns an outline of points (x, radius) about the x axis."""
    return skin([ring(*point) for point in outline])


def pipe(low=-3, high=3, bore=1, outside=1.3):
    return turned((low, bore), (high, bore), (high, outside), (low, outside))


def rotation(about_z, about_y):
    (s, t), (c, d) = np.sin(np.radians([about_z, about_y])), np.cos(np.radians([about_z, about_y]))
    return np.array([[d, 0, t], [0, 1, 0], [-t, 0, d]]) @ [[c, -s, 0], [s, c, 0], [0, 0, 1]]


def part(whorl, more="", at=(0, 0, 0), shapes="", **meshes):
    for name, triangles in meshes.items():
        (whorl.folder / f"{name}.stl").write_bytes(binary_stl(triangles))
    bodies = "".join(f'{name} = {{ stl = "{name}.stl"; }};' for name in meshes)
    return f"""domain = {{ fluid_at = {tuple(map(float, at))}; spacing = {SPACING}; }};
fluid = {{ density = 1; kinematic_viscosity = 0.1; }}; reference = {{ velocity = 0.2; length = 2; }};
time = {{ end = 30; }}; bodies = {{ {bodies} {shapes} }}; {more}"""


def numbers(text):
    return np.array(text.split(","), float)


def openings(run):
    """The centre, the normal and the area of each opening that `check` offers, in the order of x."""
    found = re.findall(r"^opening .* near = \((.*?)\).*# normal \((.*?)\), area (\S+)", run.stdout, re.M)
    return sorted(((numbers(c), numbers(n), float(a)) for c, n, a in found), key=lambda opening: opening[0][0])


def assert_is_pipe(run, axis=(1, 0, 0), volume=6 * BORE_AREA):
    found = openings(run)
    assert len(found) == 2, run.stdout
    for (centre, normal, area), side in zip(found, (-1, 1), strict=True):
        assert centre == pytest.approx(3 * side * np.array(axis), abs=0.02)
        assert normal == pytest.approx(side * np.array(axis), abs=0.002)
        assert area == pytest.approx(BORE_AREA, rel=0.005)
    assert run.summary["fluid_cells"] * SPACING**3 == pytest.approx(volume, rel=0.04)


def leak(message):
    return numbers(re.search(r"case.cfg:1: .*the fluid leaks out of the part near \((.*?)\) m", message)[1])


PIPES = {
    "plain": pipe(),
    "inside out": pipe()[:, ::-1],
    "thinner than a cell": pipe(outside=1.02),
    "bevelled": turned((-3, 1), (3, 1), (2.7, 1.3), (-2.7, 1.3)),
    "two solids that touch": np.concatenate([pipe(high=1), pipe(low=1, outside=1.5)]),
    "two solids that overlap": np.concatenate([pipe(high=1.2), pipe(low=0.8, outside=1.5)]),
    "a crack": np.concatenate([pipe(high=1), pipe(low=1.03)]),
    "a cavity in the wall": np.concatenate([pipe(outside=2.5), pipe(-2, 2, 1.4, 2.1)[:, ::-1]]),
}


@pytest.mark.parametrize("name", PIPES)
def test_a_pipe_has_its_bore_and_two_openings(whorl, name):
    assert_is_pipe(whorl.check(part(whorl, pipe=PIPES[name])))


def without(triangles, faces, facets=slice(None), halves=slice(None)):
    """Removes triangles from a turned mesh. Those of `pipe` have the faces bore, end, outside and end."""
    kept = np.ones((2, len(triangles) // (2 * SIDES), SIDES), bool)
    for face in faces:
        kept[halves, face, facets] = False
    return triangles[kept.ravel()]


THICK = pipe(outside=1.6)
HOLES = {
    "in the bore": without(THICK, [0], 5, 0),
    "three whole facets": without(THICK, [0], slice(5, 8)),
    "two that touch at a corner": without(THICK, [0], slice(5, 7), 0),
    "inside and outside": without(THICK, [0, 2], 5, 0),
    "in an end": without(THICK, [1], 5),
}


@pytest.mark.parametrize("name", HOLES)
def test_holes_in_the_mesh_are_closed(whorl, name):
    run = whorl.check(part(whorl, pipe=HOLES[name]))
    assert_is_pipe(run)
    assert "in its surface, now closed" in " ".join(run.warnings)


def test_a_mesh_with_holes_has_the_flow_of_the_whole_one(whorl):
    whole, holed = (
        whorl.run(part(whorl, ENDS, pipe=mesh), "time={steps=100;}") for mesh in (THICK, HOLES["inside and outside"])
    )
    assert holed["flow.pressure_drop"] == pytest.approx(whole["flow.pressure_drop"], rel=1e-4)


def test_open_edges_round_a_bore_are_no_hole(whorl):
    assert_is_pipe(whorl.check(part(whorl, pipe=without(THICK, [3]))))
    plate = without(turned((1, 0.5), (1, 1.1)), [1])
    assert_is_pipe(whorl.check(part(whorl, pipe=THICK, plate=plate)))


def test_a_hole_that_cannot_be_closed_is_located(whorl):
    """A length of the bore is missing all round."""
    mesh = without(turned((1.5, 1), (3, 1), (3, 1.6), (-3, 1.6), (-3, 1), (1, 1)), [5])
    message = whorl.refusal(part(whorl, ENDS, pipe=mesh))
    x, y, z = numbers(re.search(r"bodies.pipe.stl: .* through a hole .* near \((.*?)\) m", message)[1])
    assert 0.9 < x < 1.6 and np.hypot(y, z) == pytest.approx(1, abs=0.1)


def test_a_ragged_hole_does_not_widen_an_opening(whorl):
    mesh = without(THICK, [0, 1], slice(5, 8), 0)
    assert "through a hole in this surface" in whorl.refusal(part(whorl, ENDS, pipe=mesh), command="check")


def test_a_forgotten_scale_is_named(whorl):
    message = whorl.refusal(part(whorl, ENDS, pipe=10 * pipe(0, 6)), "domain={fluid_at=(9, 0, 0); spacing=2;}")
    assert "belongs to `feed` already" in message and "scale = 0.001" in message


@pytest.mark.parametrize("angles", [(30, 0), (41, 27)])
def test_ports_lie_at_any_angle(whorl, angles):
    turn = rotation(*angles)
    assert_is_pipe(whorl.check(part(whorl, pipe=pipe() @ turn.T)), turn[:, 0])


def test_an_assembly_of_files_and_shapes(whorl):
    """The handle touches no fluid, and the pin crosses the wall."""
    shapes = 'pin = { shape = "cylinder"; center = (2, 0, 0); axis = "z"; radius = 0.3; length = 4; };'
    meshes = {"first": pipe(high=0.9), "gasket": pipe(0.9, 1, outside=1.2), "second": pipe(low=1)}
    run = whorl.check(part(whorl, shapes=shapes, handle=box_triangles((0, -0.2, 2), (2.3, 0.2, 2.3)), **meshes))
    assert_is_pipe(run, volume=6 * BORE_AREA - 2 * np.pi * 0.3**2)


def test_an_assembly_of_named_solids(whorl):
    case = part(whorl, pipe=pipe())
    (whorl.folder / "pipe.stl").write_text(text_stl({"first": pipe(high=1), "second": pipe(low=1)}))
    assert_is_pipe(whorl.check(case))


def test_an_orifice_within_is_no_opening(whorl):
    run = whorl.check(part(whorl, pipe=pipe(), plate=pipe(1, 1.2, 0.5, 1.1)))
    assert_is_pipe(run, volume=(6 - 0.2 * 0.75) * BORE_AREA)


def test_a_chamfered_end_a_socket_and_a_slanted_cut(whorl):
    found = openings(
        whorl.check(part(whorl, pipe=turned((-3, 1.2), (-2.8, 1), (2, 1), (2, 1.3), (3, 1.3), (3, 1.6), (-3, 1.6))))
    )
    assert [area / BORE_AREA for _, _, area in found] == pytest.approx([1.2**2, 1.3**2], rel=0.01)
    slanted = pipe()
    slanted[..., 0] += slanted[..., 1] * (slanted[..., 0] > 0)
    _, (_, normal, area) = openings(whorl.check(part(whorl, pipe=slanted)))
    assert normal == pytest.approx([0.707, -0.707, 0], abs=0.002) and area == pytest.approx(
        2**0.5 * BORE_AREA, rel=0.005
    )


def test_the_facets_of_a_rounded_lip_are_no_openings(whorl):
    def rounded(points):
        lip = [(3 + 0.15 * np.sin(a), 1.15 - 0.15 * np.cos(a)) for a in np.linspace(0, np.pi, points)]
        return part(whorl, pipe=turned((-3, 1), *lip, (-3, 1.3)))

    assert len(openings(whorl.check(rounded(41)))) == 2
    assert "cut its end flat" in whorl.refusal(rounded(7))


def test_bolt_holes_are_no_openings(whorl):
    found = openings(whorl.check(CONFIGS / "valve.cfg", "constants.across=12", "boundaries="))
    assert np.array([centre for centre, _, _ in found]) == pytest.approx(np.outer([-0.15, 0.4], [1, 0, 0]), abs=1e-4)
    assert [area for _, _, area in found] == pytest.approx([np.pi * 0.025**2] * 2, rel=0.005)


def test_a_side_port_that_several_bodies_surround(whorl):
    """A square duct of plates, whose lid is in two pieces."""
    corners = [((-3, -1.3, -1.3), (3, 1.3, -1)), ((-3, -1.3, -1), (3, -1, 1.3)), ((-3, 1, -1), (3, 1.3, 1.3))]
    corners += [((-3, -1, 1), (1, 1, 1.3)), ((2, -1, 1), (3, 1, 1.3))]
    case = part(whorl, **{f"plate{i}": box_triangles(*box) for i, box in enumerate(corners)})
    found = openings(whorl.check(case))
    assert [area for _, _, area in found] == pytest.approx([4, 2, 4], rel=0.005)
    assert found[1][0] == pytest.approx([1.5, 0, 1.3], abs=0.02) and found[1][1] == pytest.approx([0, 0, 1])


@pytest.mark.parametrize("angles", [(0, 0), (41, 27)])
def test_a_leak_is_located(whorl, angles):
    turn = rotation(*angles)
    case = part(whorl, at=turn @ [-1, 0, 0], first=pipe(high=1) @ turn.T, second=pipe(low=1.4) @ turn.T)
    x, y, z = leak(whorl.refusal(case, command="check", ranks=1 + bool(angles[0]))) @ turn
    assert abs(x - 1.2) < 0.3 and 0.6 < np.hypot(y, z) < 1.7


def test_a_flange_that_gapes_on_one_side(whorl):
    hinge = np.array([1, 1.3, 0])
    second = (pipe(low=1) - hinge) @ rotation(10, 0).T + hinge
    x, y, _ = leak(whorl.refusal(part(whorl, first=pipe(high=1), second=second), command="check"))
    assert abs(x - 1.2) < 0.3 and y < -0.3


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ((0, 1.15, 0), "this lies in the metal of bodies.pipe"),
        ((0, 0, 40), "this lies outside the part, which reaches from (-3, -1.3, -1.3) to (3, 1.3, 1.3) m"),
        ((0, 1.2, 1.2), "this lies in the open air"),
    ],
)
def test_a_point_that_is_not_in_the_passage(whorl, at, message):
    assert f"case.cfg:1: domain.fluid_at: {message}" in whorl.refusal(part(whorl, ENDS, at, pipe=pipe()))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("bodies=", "there is no part round this point"),
        ("domain.fluid_inside=pipe", "fluid_inside"),
        ("boundaries.drain=", "no boundary names its opening"),
        ('bodies.gate={shape="box"; min=(1, -1.2, -1.2); max=(1.1, 1.2, 1.2);}', "the way to it is shut"),
    ],
)
def test_a_case_that_cannot_work(whorl, setting, message):
    assert message in whorl.refusal(part(whorl, ENDS, pipe=pipe()), setting)


def test_the_cuts_show_the_metal_the_fluid_and_the_openings(whorl):
    """In the cut across the pipe, which is the lowest, the colours have the areas of the bore and of the wall."""
    image = pytest.importorskip("matplotlib.image")
    run = whorl.check(part(whorl, ENDS, pipe=pipe()))
    assert "passage.png" in run.stdout
    pixels = np.round(255 * image.imread(run.folder / "passage.png")[..., :3])
    metal, fluid, rim = ((pixels == colour).all(2) for colour in ((128, 128, 128), (120, 175, 225), (230, 97, 1)))
    top = np.flatnonzero(np.diff((metal.sum(1) > 12).astype(int)) > 0)[-1]
    assert metal[top:].sum() / (fluid | rim)[top:].sum() == pytest.approx(1.3**2 - 1, rel=0.1)
    assert rim[top:].sum() > 1000


def test_the_flow_is_poiseuilles_on_any_ranks_and_after_a_restart(whorl):
    case = part(whorl, ENDS + "probes = { a = (-1, 0, 0); b = (1, 0, 0); };", first=pipe(high=0), second=pipe(low=0))
    run = whorl.run(case, "time={steps=400;}")
    assert run["a.p"] - run["b.p"] == pytest.approx(8 * np.pi * 0.1 * 0.3 * 2 / BORE_AREA**2, rel=0.03)
    assert run["drain.flow_rate"] == pytest.approx(-0.3, rel=0.005)
    assert whorl.resume(whorl.run(case, "time={steps=150;}"), case, "time={steps=400;}", ranks=2).hash == run.hash


def test_the_ends_of_a_turbulent_pipe_add_no_loss(whorl):
    """Prandtl's law gives a friction factor of 0.018 at Re 1e5, and the entrance adds to it. Wrong normals at the rims
    would add a loss of many times that."""
    flow = (
        'boundaries.feed.profile="flat"',
        f"boundaries.feed.flow_rate={0.2 * BORE_AREA}",
        "initial.velocity=(0.2,0,0)",
    )
    settings = "fluid.kinematic_viscosity=4e-6", "time={end=80; average_from=40;}"
    run = whorl.run(part(whorl, ENDS, pipe=pipe()), *flow, *settings)
    loss = run.summary["results"]["flow.pressure_drop"]["mean"] / (0.2**2 / 2)
    assert loss == pytest.approx(3 * 0.018, abs=0.03)


@pytest.mark.parametrize(
    "shape",
    [
        'shape="cylinder"; center=(1, 0, 0); axis="x"; radius=0.5; length=2;',
        'shape="box"; min=(0, 0, 0); max=(2, 1, 1);',
    ],
)
def test_nor_do_ends_in_the_faces_of_the_domain(whorl, shape):
    case = f"""
        domain = {{ fluid_inside = "pipe"; spacing = "1/12"; }};
        fluid = {{ density = 1; kinematic_viscosity = 1e-5; }};
        reference = {{ velocity = 1; length = 1; }};
        time = {{ end = 12; }};
        bodies = {{ pipe = {{ {shape} }}; }};
        boundaries = {{ in = {{ on = "x-"; type = "velocity"; velocity = (1, 0, 0); }};
                        out = {{ on = "x+"; type = "pressure"; pressure = 0; }}; }};
    """
    assert whorl.run(case).summary["results"]["flow.loss_coefficient"]["mean"] == pytest.approx(2 * 0.018, abs=0.03)


@pytest.mark.parametrize(
    "setting", ["domain={fluid_at=(0, 0, 0); cells=2e4;}", "refine.end={level=1; min=(1, -2, -2); max=(4, 2, 2);}"]
)
def test_a_budget_or_refinement_keeps_the_volume(whorl, setting):
    run = whorl.check(part(whorl, ENDS, pipe=pipe()), setting)
    grids = run.summary.get("grids") or [{**run.summary["numerics"], **run.summary}]
    assert sum(grid["fluid_cells"] * grid["spacing"] ** 3 for grid in grids) == pytest.approx(6 * BORE_AREA, rel=0.04)


def test_the_domain_takes_in_a_part_that_conducts(whorl):
    case = part(whorl, ENDS, metal=pipe(outside=2))
    heat = ["heat={diffusivity=0.1; heat_capacity=1;}", "bodies.metal.conductivity=10", "bodies.metal.heat=1"]
    assert whorl.check(case).summary["cells"][1] < 15 and whorl.check(case, *heat).summary["cells"][1] >= 20
