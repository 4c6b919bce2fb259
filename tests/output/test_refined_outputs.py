"""The regions of `refine`, and what outputs make of them."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, REFINED_2D, REFINED_3D
from harness import binary_stl, sphere_triangles
from pytest import approx
from scipy import ndimage

# Before the first step every cell holds its formula, whatever its level.
FIELD = """
domain = { size = (2, 1.6, 1.2); spacing = 0.1; periodic = ("x"); };
fluid = { density = 1; kinematic_viscosity = 0.01; };
reference = { velocity = 2; length = 1; };
time = { steps = 0; };
initial = { velocity = ("y^2", "z", "0.5*y*z"); pressure = "sin(pi*x + 1)*sin(4*y)"; };
refine = {
  deep = { level = 2; min = (0.1, 0.6, 0.5); max = (0.3, 0.8, 0.7); };
  wide = { level = 1; min = (0.9, 0.2, 0); max = (1.3, 1.1, 0.4); };
};
"""


def velocity_at(points):
    _, y, z = np.transpose(points)
    return np.stack([y**2, z, 0.5 * y * z], -1)


def finest_boxes(cells, spacing):
    low = np.rint((cells["points"] - cells["sizes"] / 2) / spacing).astype(int)
    high = np.maximum(np.rint((cells["points"] + cells["sizes"] / 2) / spacing).astype(int), low + 1)
    return [tuple(map(slice, a, b)) for a, b in zip(low, high, strict=True)]


def on_finest(cells, values, spacing, shape):
    painted = np.zeros(shape)
    for where, value in zip(finest_boxes(cells, spacing), np.broadcast_to(values, len(cells["level"])), strict=True):
        painted[where] += value
    return painted


@pytest.mark.parametrize("seed", range(6))
def test_random_regions_nest_and_fill_the_domain_once(whorl, seed):
    random = np.random.default_rng(seed)
    boxes = [(int(random.integers(1, 4)), low := random.uniform(0, 2.7, 2), low + random.uniform(0.01, 0.4, 2))]
    boxes += [(int(random.integers(1, 4)), low := random.uniform(0, 2.8, 2), low + 0.1) for _ in range(3)]
    settings = [
        f"refine.r{i}={{level={level}; min={tuple(low.tolist())}; max={tuple(high.tolist())};}}"
        for i, (level, low, high) in enumerate(boxes)
    ]
    periodic = ['domain.periodic=("x", "y")', "boundaries={}"] if seed % 2 else []
    run = whorl.check(OBSTACLES_2D, *settings, *periodic, ranks=1 + seed % 3)
    cells, h = run.vtk("geometry"), 0.05 / 8
    assert (on_finest(cells, 1, h, (1072, 464, 1)) == 1).all()
    levels = on_finest(cells, cells["level"], h, (1072, 464, 1))[..., 0]
    for level, low, high in boxes:
        assert levels[tuple(map(slice, (low / h).astype(int), np.ceil(high / h).astype(int)))].min() >= level
    assert (ndimage.maximum_filter(levels, 9, mode="wrap" if periodic else "nearest") - levels).max() == 1
    assert run.summary["fluid_cells"] == approx(
        (cells["sizes"][:, 0] / cells["sizes"][:, 1] * (1 - cells["solid"])).sum()
    )


@pytest.mark.parametrize("ball", ['shape="sphere"; center=(1, 0.8, 0.6); radius=0.25', 'stl="ball.stl"'])
def test_a_shell_follows_its_body(whorl, ball):
    (whorl.folder / "ball.stl").write_bytes(binary_stl(sphere_triangles(np.array([1, 0.8, 0.6]), 0.25)))
    run = whorl.run(FIELD, f"bodies.ball={{{ball};}}", 'refine={skin={level=2; around="ball"; distance=0.12;};}')
    cells = run.vtk()
    distance = np.linalg.norm(cells["points"] - [1, 0.8, 0.6], axis=1) - 0.25
    assert (cells["level"][distance < 0.12] == 2).all() and distance[cells["level"] == 2].max() < 0.12 + 3 * 0.05
    assert run["ball.volume"] == approx(4 / 3 * np.pi * 0.25**3, rel=0.02)
    assert run.summary["geometry"]["bodies"]["ball"]["cells_across"] == approx([20] * 3, rel=0.01)
    for grid in run.summary["grids"]:
        assert f"level {grid['level']}   {grid['fluid_cells']} fluid cells" in run.stdout
    costs = [(cells["solid"][cells["level"] == level] == 0).sum() * 2**level for level in range(3)]
    assert [grid["share_of_updates"] for grid in run.summary["grids"]] == approx(costs / np.sum(costs))


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ("level=1; min=(3, 3, 3); max=(4, 4, 4)", "refine.r: this lies outside the domain"),
        ("level=1; min=(0, 0, 0); max=(2, 2, 2)", "leaves no fluid on level 0"),
        ("level=1; min=(0.95, 0.75, 0.55); max=(1.05, 0.85, 0.65)", "level 1 has no fluid here"),
    ],
)
def test_refusals(whorl, region, message):
    ball = 'bodies.ball={shape="sphere"; center=(1, 0.8, 0.6); radius=0.4;}'
    assert message in whorl.refusal(FIELD, ball, f"refine={{r={{{region};}};}}")


def test_check_shows_what_a_run_has(whorl):
    case = [
        FIELD,
        'bodies.pipe={shape="cylinder"; center=(1, 0.8, 0.6); axis="x"; radius=0.5;}',
        "domain.fluid_inside=pipe",
    ]
    bars, cells = whorl.check(*case, ranks=2).vtk("geometry"), whorl.run(*case).vtk()
    assert len(bars["level"]) < len(cells["level"]) / 4
    for name in ("solid", "level"):
        assert (
            on_finest(bars, bars[name], 0.025, (80, 64, 48)) == on_finest(cells, cells[name], 0.025, (80, 64, 48))
        ).all()


def test_a_box_may_be_set_to_a_shell(whorl):
    shell = ["refine.deep.around=ball", "refine.deep.distance=0.05"]
    run = whorl.check(FIELD, 'bodies.ball={shape="sphere"; center=(1, 0.8, 0.6); radius=0.2;}', *shell)
    assert run.summary["geometry"]["bodies"]["ball"]["cells_across"] == approx([16] * 3)


def test_a_region_far_too_large_is_refused_at_once(whorl):
    assert "far too many for the memory" in whorl.refusal(FIELD, "refine.wide.level=10", status=4)


def test_a_checkpoint_keeps_its_regions(whorl):
    run = whorl.run(OBSTACLES_2D + REFINED_2D, "time.steps=4", "time.checkpoint_every=9")
    for change in ("refine.skin.distance=0.3", "refine={}"):
        assert "in the checkpoint" in whorl.resume(run, OBSTACLES_2D + REFINED_2D, change, status=2).stderr


def test_vtk_reads_all_levels(whorl):
    legacy, verdict = pytest.importorskip("vtkmodules.vtkIOLegacy"), pytest.importorskip("vtkmodules.vtkFiltersVerdict")
    as_numpy = pytest.importorskip("vtkmodules.util.numpy_support").vtk_to_numpy
    run = whorl.run(FIELD, 'outputs.cut={type="slice"; normal="x"; at=0.21;}', ranks=2)
    for name, measure, whole in (("final", "Volume", 2 * 1.6 * 1.2), ("cut_000001", "Area", 1.6 * 1.2)):
        reader, sizes = legacy.vtkDataSetReader(), verdict.vtkCellSizeFilter()
        reader.SetFileName(str(run.folder / f"{name}.vtk"))
        sizes.SetInputConnection(reader.GetOutputPort())
        sizes.Update()
        data = sizes.GetOutput().GetCellData()
        assert as_numpy(data.GetArray(measure)).sum() == approx(whole)
        assert set(as_numpy(data.GetArray("level"))) == {0, 1, 2}
        assert (as_numpy(data.GetArray("velocity")) == run.vtk(name)["velocity"]).all()


def test_outputs_take_the_finest_data(whorl, storage):
    run = whorl.run(
        FIELD,
        storage,
        "probes={fine=(0.21, 0.72, 0.61); edge=(0.9, 0.2, 0.33); coarse=(1.5, 1.4, 1);}",
        'outputs.ray={type="line"; from=(0, 0.1, 0.1); to=(0.4, 1.4, 1.1);}',
        'outputs.part={type="volume"; min=(0.15, 0.3, 0.3); max=(1, 1.2, 0.9);}',
        'outputs.part.quantities=("vorticity", "mean_speed")',
        'outputs.thin={type="volume"; stride=3;}',
        'outputs.fast={type="points"; above={quantity="speed"; value=0.8;};}',
    )
    cells, ray, part, thin = run.vtk(), run.table("ray"), run.vtk("part_000001"), run.vtk("thin_000001")
    assert cells["velocity"] == approx(velocity_at(cells["points"]), abs=1e-5)
    for name, point in (("fine", (0.21, 0.72, 0.61)), ("edge", (0.9, 0.2, 0.33)), ("coarse", (1.5, 1.4, 1))):
        assert [run[f"{name}.u{axis}"] for axis in "xyz"] == approx(velocity_at(point), abs=1e-4)
    assert run["fine.p"] == approx(np.sin(np.pi * 0.21 + 1) * np.sin(4 * 0.72), abs=2e-5)
    assert ray["ux"] == approx(ray["y"] ** 2, abs=1e-4) and not ray["solid"].any()
    _, y, z = part["points"].T
    assert part["vorticity"] == approx(np.stack([0.5 * z - 1, 0 * y, -2 * y], 1), abs=1e-4)
    assert part["mean_speed"] == approx(np.linalg.norm(velocity_at(part["points"]), axis=1), abs=1e-5)
    assert on_finest(part, 1, 0.025, (80, 64, 48))[6:40, 12:48, 12:36].min() == 1
    assert thin["velocity"] == approx(velocity_at(thin["points"]), abs=1e-5) and set(thin["level"]) == {0, 1, 2}
    assert 1 < 27 * len(thin["level"]) / len(cells["level"]) < 1.3
    fast = cells["points"][np.linalg.norm(cells["velocity"], axis=1) > 0.8]
    assert run.vtk("fast_000001")["points"] == approx(fast, abs=1e-6)
    assert run["flow.mass"] == approx(2 * 1.6 * 1.2, rel=1e-4) and run["flow.uy"] == approx(0.6)


@pytest.mark.parametrize(("quantity", "value"), [("pressure", 0.3), ("strain_rate", 2.0)])
def test_clusters_go_on_across_levels(whorl, quantity, value):
    spec = f'outputs.blobs={{type="clusters"; above={{quantity="{quantity}"; value={value};}};}}'
    run = whorl.run(FIELD, spec, f'outputs.all={{type="volume"; quantities=("{quantity}");}}', ranks=3)
    cells, blobs, h = run.vtk("all_000001"), run.table("blobs"), 0.025
    values = on_finest(cells, cells[quantity], h, (80, 64, 48))
    labels, count = ndimage.label(values > value)
    for first, last in {*zip(labels[0].ravel(), labels[-1].ravel(), strict=True)}:
        if first and last:
            labels[labels == last] = first
    groups = sorted((labels == label for label in range(1, count + 1) if label in labels), key=lambda g: -g.sum())
    assert blobs["volume"] == approx([group.sum() * h**3 for group in groups])
    assert blobs["integral"] == approx([values[group].sum() * h**3 for group in groups], rel=1e-5)
    assert blobs["peak"] == approx([values[group].max() for group in groups], rel=1e-5)
    assert blobs["y"] == approx([(np.nonzero(group)[1].mean() + 0.5) * h for group in groups])
    assert blobs["cells"].sum() == (cells[quantity] > value).sum()


def test_files_do_not_depend_on_ranks_or_restarts(whorl):
    settings = [
        'outputs.cut={type="slice"; quantities=("rms_vorticity", "mean_velocity"); png=true;}',
        'outputs.ray={type="line"; from=(0, 0.9, 0.7); to=(3.7, 1, 0.1); quantities=("mean_speed");}',
        'outputs.eddies={type="points"; above={quantity="q_criterion"; value=1;};}',
        'outputs.blobs={type="clusters"; above={quantity="vorticity"; value=3;};}',
        'outputs.skin={type="surface"; on="plate"; quantities=("mean_cp");}',
        'outputs.band={type="surface"; on="belt";}',
        "time={steps=20; history_every=0.01; average_from=0; steady=1e-5;}",
    ]
    whole = whorl.run(OBSTACLES_3D + REFINED_3D, *settings, flags=["--timings"])
    run = whorl.run(OBSTACLES_3D + REFINED_3D, *settings, "time.steps=10", "time.checkpoint_every=9", ranks=2)
    whorl.resume(run, OBSTACLES_3D + REFINED_3D, *settings, ranks=4)
    patterns = "*_000001.*", "ray.csv", "blobs.csv", "history.csv"
    assert run.files(*patterns) == whole.files(*patterns) and len(whole.files(*patterns)) == 8
    assert whole.vtk("band_000001")["area"].sum() == approx(1.5 * 1.5)
    assert (whole.table("timings")["coupling"][1:] > 0).all()


def test_a_surface_spans_levels(whorl):
    settings = ['outputs.skin={type="surface"; on="ball";}', 'initial={pressure="x";}', "time.steps=0"]
    skin = whorl.run(FIELD, 'bodies.ball={shape="sphere"; center=(0.6, 0.8, 0.6); radius=0.35;}', *settings)
    skin = skin.vtk("skin_000001")
    x = skin["points"][skin["polygons"][:, 1:].astype(int), 0].mean(1)
    assert skin["area"].sum() == approx(4 * np.pi * 0.35**2, rel=0.01)
    assert skin["pressure"] == approx(x, abs=0.1) and skin["pressure"][x < 0.3] == approx(x[x < 0.3], abs=0.025)
    rim = whorl.run(OBSTACLES_2D, *settings, "refine.half={level=1; min=(3.3, 0.5); max=(4, 2.5);}").table("skin")
    assert rim["p"] == approx(rim["x"], abs=0.03) and (rim["x"] > 3.3).sum() > 1.5 * (rim["x"] < 3.3).sum()
