"""`whorl wind`."""

import numpy as np
import pytest
from harness import read_vtk
from pytest import approx
from scipy.optimize import brentq

SITE = """
atmosphere = { speed = 5; roughness = 0.1; };
domain = { size = (120, 120, 50); origin = (-60, -60, 0); spacing = 5; };
bodies = { house = { shape = "box"; min = (-10, -10, 0); max = (10, 10, 15); }; };
time = { end = 30; average_from = 10; };
outputs = { people = { type = "map"; height = 12.5; }; };
"""
ROSE = "direction,frequency,weibull_scale,weibull_shape\n0,0.3,3,2\n250,0.6,4.5,1.8\n"
SECTORS = {0: (0.3, 3, 2), 250: (0.6, 4.5, 1.8)}


def study(whorl, *settings, rose=ROSE, flags=(), **options):
    (whorl.folder / "rose.csv").write_bytes(rose.encode())
    return whorl.run(SITE, *settings, command="wind", flags=["--rose", "rose.csv", *flags], **options)


def comfort(run):
    return {name: array[:, :, 0].swapaxes(0, 1).ravel() for name, array in read_vtk(run.folder / "comfort.vtk").items()}


def test_the_classes_follow_from_the_maps_and_the_rose(whorl):
    run = study(whorl)
    found, felt = comfort(run), {}
    for direction in SECTORS:
        rows = run.table(f"from_{direction}/people")
        rows = rows[rows["time"] == rows["time"][-1]]
        felt[direction] = np.maximum(rows["mean_speed"], (rows["mean_speed"] + 3.5 * rows["rms_speed"]) / 1.85) / 5
    fluid = np.flatnonzero(rows["solid"] == 0)

    def excess(speed, point):
        return sum(p * np.exp(-((speed / (felt[d][point] * a)) ** k)) for d, (p, a, k) in SECTORS.items()) - 0.05

    speeds = np.array([brentq(excess, 1e-3, 100, point) for point in fluid])
    assert found["comfort_speed"][fluid] == approx(speeds, rel=1e-3)
    assert (found["lawson_class"][fluid] == np.searchsorted([2.5, 4, 6, 8], found["comfort_speed"][fluid])).all()
    assert (found["lawson_class"] == -1).sum() == 16 and len(set(found["lawson_class"])) > 2
    lee = (abs(rows["x"]) < 5) & (abs(rows["y"] + 15) < 5)
    assert found["ratio_0"][lee].mean() < 0.7 * found["ratio_250"][lee].mean()
    assert (run.folder / "comfort.png").stat().st_size > 1000 and "from_250" in (run.folder / "report.html").read_text()


def test_another_rose_needs_no_new_runs_and_may_come_from_a_spreadsheet(whorl):
    first = study(whorl, "time={steps=20;}")
    clean, written = comfort(first), (first.folder / "from_0" / "history.csv").stat().st_mtime_ns
    typed = "\ufeffWind rose\r\nDirection (°);Frequency (%);A (km/h);k\r\n250;60;16,2;1,8\r\n\r\n360;30;10,8;2\r\n"
    again = study(whorl, "time={steps=20;}", rose=typed, folder=first.folder, ranks=2)
    assert comfort(again)["comfort_speed"] == approx(clean["comfort_speed"], rel=1e-5)
    assert (first.folder / "from_0" / "history.csv").stat().st_mtime_ns == written
    open_land = study(whorl, "time={steps=20;}", folder=first.folder, flags=["--station-roughness", "0.03"])
    factor = (0.1 / 0.03) ** 0.07 * np.log(101) / np.log(1 + 10 / 0.03)
    assert comfort(open_land)["comfort_speed"] == approx(factor * clean["comfort_speed"], rel=1e-4)


@pytest.mark.parametrize(
    ("rose", "message"),
    [
        (ROSE.replace("weibull_shape", "remark"), "rose.csv:1: no column stands for `weibull_shape`"),
        (ROSE + "360,0.1,3,2\n", "rose.csv:4: this direction is given twice"),
        (ROSE.replace("0.6,", "0.06,"), "add up to 0.36"),
        (ROSE.replace("4.5", "-4.5"), "rose.csv:3: weibull_scale"),
    ],
)
def test_a_bad_rose_is_refused(whorl, rose, message):
    assert message in study(whorl, rose=rose, status=2).stderr
