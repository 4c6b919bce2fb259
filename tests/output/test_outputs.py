"""Files hold the right values at the right places, however they were written."""

import json

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, STILL_BOX
from harness import CONFIGS
from PIL import Image
from pytest import approx
from scipy import ndimage
from vtk_reader import read_with_vtk

KNOWN_FLOW = [
    "domain={size=(2, 1.5, 1); origin=(-1, 3, 10); spacing=0.1;}",
    'initial={velocity=("x/2", "(y - 3)^2/4", "x*(z - 10)/2"); pressure="x + 2*y - 7";}',
]
EVERYTHING = """outputs={
  box = { type = "volume"; every = 0.05; min = (0.5, 0, 0.2); max = (3, 1.5, 1.5); stride = (2, 1, 3);
          quantities = ("vorticity", "mean_q_criterion", "reynolds_stress"); };
  cut = { type = "slice"; normal = "y"; at = 0.9; every = 0.04; png = true;
          quantities = ("strain_rate", "max_speed"); };
  row = { type = "line"; from = (0, 0.9, 0); to = (3.7, 0.9, 1.5); points = 300; every = 0.1;
          quantities = ("rms_velocity", "vorticity"); };
  fast = { type = "points"; above = { quantity = "speed"; value = 0.7; }; every = 0.05;
           quantities = ("pressure", "vorticity"); };
  whirls = { type = "clusters"; above = { quantity = "q_criterion"; value = 0.1; absolute = true; }; every = 0.05; };
}"""
ALL_FILES = ("*.vtk", "*.png", "*.csv", "*.series")


def known_flow(points):
    x, y, z = np.moveaxis(points, -1, 0)
    return np.stack([x / 2, (y - 3) ** 2 / 4, x * (z - 10) / 2], -1), x + 2 * y - 7


@pytest.mark.parametrize("precision", ["fp32", "fp64"])
def test_vtk_reads_the_right_values_at_the_right_places(whorl, precision):
    outputs = """outputs={
      crop = { type = "volume"; min = (-0.5, 3.2, 10); max = (0.9, 4, 11); stride = 3;
               quantities = ("speed", "vorticity", "velocity", "pressure", "reynolds_stress"); };
      cut = { type = "slice"; normal = "x"; at = 0.26; };
      high = { type = "points"; above = { quantity = "pressure"; value = 1.52; }; };
      none = { type = "points"; above = { quantity = "speed"; value = 100; }; }; }"""
    run = whorl.run(STILL_BOX, *KNOWN_FLOW, outputs, f"numerics.precision={precision}", ranks=3)
    seen = {
        name: read_with_vtk(run.folder / f"{name}.vtk")
        for name in ("final", "crop_000001", "cut_000001", "high_000001")
    }
    for points, arrays, _ in seen.values():
        velocity, pressure = known_flow(points)
        assert arrays["velocity"] == approx(velocity, abs=1e-5) and arrays["pressure"] == approx(pressure, abs=1e-4)
    assert seen["final"][2].GetBounds() == approx((-0.95, 0.95, 3.05, 4.45, 10.05, 10.95))
    assert not seen["final"][1]["solid"].any()
    assert seen["crop_000001"][2].GetBounds() == approx((-0.45, 0.75, 3.25, 3.85, 10.05, 10.95))
    assert seen["crop_000001"][1].keys() == {"speed", "vorticity", "velocity", "pressure", "reynolds_stress", "solid"}
    assert seen["cut_000001"][0][:, 0] == approx(0.25)
    assert (
        seen["high_000001"][2].GetNumberOfCells()
        == len(seen["high_000001"][0])
        == (seen["final"][1]["pressure"] > 1.52).sum()
        > 0
    )
    assert len(read_with_vtk(run.folder / "none_000001.vtk")[0]) == 0


def test_lines_and_probes_are_exact_for_quadratics(whorl):
    """Up to the walls and on them: the box's faces, and a sphere."""
    ball = 'bodies.ball={shape="sphere"; center=(0, 3.75, 10.5); radius=0.33;}'
    line = 'outputs.row={type="line"; from=(-1, 3.1, 10); to=(1, 4.4, 11); points=101;}'
    run = whorl.run(
        STILL_BOX, *KNOWN_FLOW, ball, line, "probes.skin=(0.33, 3.75, 10.5)", "numerics.precision=fp64", ranks=2
    )
    table = run.table("row")
    assert table.dtype.names[:8] == ("time", "x", "y", "z", "ux", "uy", "uz", "p") and len(table) == 101
    assert table["solid"][50] == 1 and table["solid"][:30].sum() == 0
    outside = np.hypot(np.hypot(table["x"], table["y"] - 3.75), table["z"] - 10.5) >= 0.33
    fluid = table[outside]
    velocity, pressure = known_flow(np.stack([fluid[axis] for axis in "xyz"], -1))
    assert np.stack([fluid["u" + axis] for axis in "xyz"], -1) == approx(velocity, abs=1e-4)
    assert fluid["p"] == approx(pressure, abs=1e-4)
    assert run["skin.p"] == approx(0.83, abs=1e-5)


def test_gradients(whorl, storage):
    volume = 'outputs.all={type="volume"; quantities=("vorticity", "q_criterion", "strain_rate");}'
    field = whorl.run(
        CONFIGS / "taylor_green.cfg", storage, "constants.cells=24", "time={steps=0;}", volume, ranks=4
    ).vtk("all_000001")
    (sx, sy, sz), (cx, cy, cz) = (f(np.moveaxis(field["points"], -1, 0)) for f in (np.sin, np.cos))
    h = 2 * np.pi / 24
    g = (
        np.sin(h)
        / h
        * np.array(
            [
                [cx * cy * cz, sx * sy * cz, 0 * cx],
                [-sx * sy * cz, -cx * cy * cz, 0 * cx],
                [-sx * cy * sz, cx * sy * sz, 0 * cx],
            ]
        )
    )
    assert field["vorticity"] == approx(
        np.stack([g[1, 2] - g[2, 1], g[2, 0] - g[0, 2], g[0, 1] - g[1, 0]], -1), abs=1e-5
    )
    assert field["q_criterion"] == approx(-0.5 * np.einsum("ab...,ba...->...", g, g), abs=1e-5)
    assert field["strain_rate"] == approx(np.sqrt(0.5 * ((g + g.swapaxes(0, 1)) ** 2).sum((0, 1))), abs=1e-5)


def test_vorticity_beside_walls(whorl):
    field = whorl.run(CONFIGS / "poiseuille.cfg", 'outputs.all={type="volume"; quantities="vorticity";}').vtk(
        "all_000001"
    )
    assert field["vorticity"][..., 2] == approx(-0.01 * (1e-3 - 2 * field["points"][..., 1]) / 2e-6, abs=1e-8)


def test_running_statistics(whorl, storage):
    outputs = """outputs={ frames = { type = "volume"; every = 0.025; };
      means = { type = "volume";
                quantities = ("mean_velocity", "rms_velocity", "max_pressure", "rms_pressure", "reynolds_stress",
                              "min_pressure", "min_velocity"); };
    }"""
    run = whorl.run(OBSTACLES_3D, storage, outputs, "time={end=0.3; history_every=0.025; average_from=0.1;}")
    series = json.loads((run.folder / "frames.vtk.series").read_text())["files"]
    assert [entry["time"] for entry in series] == approx(0.025 * np.arange(1, 13))
    frames = [run.vtk(entry["name"][:-4]) for entry in series[3:]]
    u, p, means = (
        np.array([f["velocity"] for f in frames]),
        np.array([f["pressure"] for f in frames]),
        run.vtk("means_000001"),
    )
    assert means["mean_velocity"] == approx(u.mean(0), abs=1e-5) and means["rms_velocity"] == approx(u.std(0), abs=1e-5)
    assert means["max_pressure"] == approx(p.max(0), abs=1e-5) and means["rms_pressure"] == approx(p.std(0), abs=1e-4)
    assert means["min_pressure"] == approx(p.min(0), abs=1e-5) and means["min_velocity"] == approx(u.min(0), abs=1e-5)
    swing = u - u.mean(0)
    pairs = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2)]
    assert means["reynolds_stress"] == approx(
        np.stack([(swing[..., a] * swing[..., b]).mean(0) for a, b in pairs], -1), abs=1e-6
    )
    late = run.table()["ball.cd"][4:]
    assert [run.summary["results"]["ball.cd"][key] for key in ("mean", "min", "max")] == approx(
        [late.mean(), late.min(), late.max()]
    )


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_slow_writer_loses_nothing(whorl, storage, ranks):
    expected = whorl.run(OBSTACLES_3D, storage, EVERYTHING, env={"WHORL_SYNCHRONOUS": "1"}).files(*ALL_FILES)
    assert len(expected) > 30
    for ring in ("0", "65536"):
        slow = {"WHORL_WRITER_DELAY": "0.002", "WHORL_SNAPSHOT_BYTES": ring}
        found = whorl.run(OBSTACLES_3D, storage, EVERYTHING, env=slow, ranks=ranks).files(*ALL_FILES)
        assert [name for name in expected if found[name] != expected[name]] == []


def test_files_are_the_same_when_ranks_split_rows(whorl, storage):
    settings = [storage, EVERYTHING, "domain.size=(19.9, 1, 1.5)", "bodies="]
    assert whorl.run(OBSTACLES_3D, *settings, ranks=3).files(*ALL_FILES) == whorl.run(OBSTACLES_3D, *settings).files(
        *ALL_FILES
    )


def label(selected, periodic):
    labels, count = ndimage.label(selected)
    for axis in periodic:
        for i in range(labels.take(0, axis).size):
            a, b = labels.take(0, axis).flat[i], labels.take(-1, axis).flat[i]
            if a and b:
                labels[labels == max(a, b)] = min(a, b)
    return labels


@pytest.mark.parametrize(
    ("size", "periodic", "value", "absolute", "ranks", "ring"),
    [
        ("(2.3, 1.9, 1.7)", "", 0.5, False, 1, 0),
        ("(2.3, 1.9, 1.7)", "", 0.35, False, 3, 65536),
        ("(2.3, 1.9, 1.7)", "xyz", 0.75, True, 4, 65536),
        ("(2.3, 1.9, 1.7)", "xz", 0.2, False, 2, 0),
        ("(9.1, 3.7)", "xy", -0.1, False, 3, 65536),
    ],
)
def test_clusters_match_scipy(whorl, storage, size, periodic, value, absolute, ranks, ring):
    noise = "sin(43758.5*sin(129.9*x + 782.3*y" + (" + 377.1*z))" if size.count(",") == 2 else "))")
    axes = ", ".join(f'"{axis}"' for axis in periodic)
    settings = [
        f"domain={{size={size}; spacing=0.1; periodic=({axes});}}",
        f'initial.pressure="asin({noise})*2/pi"',
        "outputs.blobs.type=clusters",
        f'outputs.blobs.above={{quantity="pressure"; value={value}; absolute={str(absolute).lower()};}}',
    ]
    run = whorl.run(STILL_BOX, storage, *settings, ranks=ranks, env={"WHORL_SNAPSHOT_BYTES": str(ring)})
    field, table = run.vtk(), run.table("blobs")
    p, points, cell = field["pressure"], field["points"], 0.1 ** (size.count(",") + 1)
    tested = np.abs(p) if absolute else p
    labels = label(tested > value, ["xyz".index(axis) for axis in periodic])
    assert len(table) == len(np.unique(labels)) - 1 > 20 and (np.diff(table["volume"]) <= 0).all()
    for row in table:
        peak = tuple(round((row["peak_" + axis] - points[0, 0, 0, a]) / 0.1) for a, axis in enumerate("xyz"))
        inside = labels == labels[peak]
        assert row["volume"] == approx(inside.sum() * cell) and row["integral"] == approx(
            p[inside].sum() * cell, abs=1e-7
        )
        assert row["peak"] == approx(p[peak]) and tested[peak] == tested[inside].max()
        for a, axis in enumerate("xyz"[: size.count(",") + 1]):
            along, length = points[inside][:, a], 0.1 * p.shape[a]
            if axis in periodic and len(np.unique(along)) == p.shape[a]:
                continue  # it may have no end
            if axis in periodic:
                along = (along - row[axis + "_min"]) % length + row[axis + "_min"]
            assert (row[axis], row[axis + "_min"], row[axis + "_max"]) == approx(
                (along.mean(), along.min() - 0.05, along.max() + 0.05), abs=1e-9
            )
    large = whorl.run(STILL_BOX, storage, *settings, f"outputs.blobs.min_volume={3 * cell}").table("blobs")
    assert large.tolist() == table[table["cells"] >= 3].tolist()


def test_a_picture_shows_the_flow_and_the_body(whorl):
    cut = 'outputs.cut={type="slice"; png=true; quantities="speed"; range=(0, 1);}'
    run = whorl.run(OBSTACLES_2D, "time.steps=0", 'initial.velocity=("y/2.9", 0)', cut)
    pixels = np.asarray(Image.open(run.folder / "cut_000001.png"))
    rows, columns = np.nonzero(ndimage.binary_erosion((pixels == 128).all(-1), iterations=3))
    radius = (np.ptp(columns) + 7) / 2
    assert np.ptp(rows) == approx(np.ptp(columns), rel=0.1)
    up = np.linspace(rows.mean() + 4 * radius, rows.mean() - 4 * radius, 12).astype(int)
    brightness = pixels[up, int(columns.mean() + 3 * radius)] @ [0.21, 0.72, 0.07]
    assert (np.diff(brightness) > 0).all()
