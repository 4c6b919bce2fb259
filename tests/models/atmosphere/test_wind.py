"""`whorl wind`."""

import math
import re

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
        ("sector,f,A,k\n1,50,3,2\n2,50,3,2\n", "only number the sectors"),
        ("direction,0-4,2-6\n0,50,50\n", "rose.csv:1: the classes of speed"),
        (ROSE.replace("4.5", "-4.5"), "rose.csv:3: weibull_scale"),
    ],
)
def test_a_bad_rose_is_refused(whorl, rose, message):
    assert message in study(whorl, rose=rose, status=2).stderr


def sectors_read(whorl, rose):
    """The report's rows of direction, share in per cent, scale and shape; and the warnings."""
    run = study(whorl, "time={steps=2;}", "domain.spacing=10", "bodies=", rose=rose, folder=whorl.folder / "study")
    table = (run.folder / "report.html").read_text().split("<h2>Directions")[1]
    rows = [re.sub("<[^>]*>", " ", row).split()[:4] for row in re.findall("<tr><td>.*", table)]
    return np.array(rows, float), run.stderr


def classes(edges, *sectors):
    return [",".join(f"{-p * x:.4f}" for x in np.diff(np.exp(-((np.array(edges) / a) ** k)))) for p, a, k in sectors]


def test_roses_as_people_save_them(whorl):
    north, other = classes([0, 2, 4, 6, np.inf], (30, 3, 2), (60, 4.5, 1.8))
    knot = 1852 / 3600
    in_knots = classes([0, 3.5, 6.5, 10.5, np.inf], (300, 3 / knot, 2), (600, 4.5 / knot, 1.8))
    means = 3 * math.gamma(1.5), 4.5 * math.gamma(1 + 1 / 1.8)
    for rose in [
        "Direction,Frequency (%),A (m/s),k\nN,30,3,2\nWSW,60,4.5,1.8\n",
        "dir;f;A;k\nNorth;0,3;3;2\nwest-south-west;0,6;4,5;1,8\nCalm;0,1;;\nTotal;1;;\n",
        "direction,frequency,A,k\n0°,30%,3,2\n247.5°,60%,4.5,1.8\nCalm,10%,,\nTotal,100%,,\n",
        "direction,frequency (hours),A,k\n0,2628,3,2\n247.5,5256,4.5,1.8\nCalm (<0.5 m/s),876,,\n",
        "Sector,Direction,Center angle,Frequency,Weibull A,Weibull k\n1,N,0,.3,3,2\n2,WSW,247.5,.6,4.5,1.8\n",
        f"direction,frequency,mean_speed,k\n0,30,{means[0]},2\n247.5,60,{means[1]},1.8\n",
        f",0-2,2-4,4-6,>6,Total\nN,{north},30\nWSW,{other},60\n",
        f"Hours, by speed in knots\nSector,<3,4-6,7-10,11+\nN,{in_knots[0]}\nWSW,{in_knots[1]}\nCalm,100\n",
    ]:
        found, warnings = sectors_read(whorl, rose)
        assert found == approx(np.array([[0, 30, 3, 2], [247.5, 60, 4.5, 1.8]]), rel=0.005), rose
        assert "rose.csv" not in warnings
    assert sectors_read(whorl, "direction,frequency,mean_speed\n0,1,4\n")[0][0] == approx([0, 100, 4.51, 2])
    assert "rose.csv:2: weibull_shape is 7" in sectors_read(whorl, "direction,frequency,A,k\n0,1,2,7\n")[1]


def test_the_only_doubt_is_the_error_of_each_direction_s_map(whorl):
    run = study(whorl, "time={end=12; average_from=4;}")
    errors = re.findall(r"from +(\d+)°  done, with means to ± ([\d.]+)%", run.stdout)
    doubts = re.findall(r"(\d+)% from (\d+)°", run.stderr)
    assert len(errors) == 2 and "drifts" not in run.stderr
    large = {direction: float(share) for direction, share in errors if float(share) > 10}
    assert large and {direction: float(share) for share, direction in doubts} == approx(large, abs=0.6)


def test_a_budget_refines_the_mapped_ground_alike_for_all_directions(whorl):
    case = [SITE, "domain.spacing=", "domain.cells=2e5", "outputs.people.height=2.5", "time={steps=1;}"]
    first, second = (whorl.check(*case, f"atmosphere.direction={direction}") for direction in (270, 30))
    levels = re.findall("^level .*", first.stdout, re.M)
    assert levels == re.findall("^level .*", second.stdout, re.M) and "shears" not in first.stdout
    low, high = (np.array(corner.split(","), float) for corner in re.findall(r"\((.*?)\)", levels[-1]))
    assert (low <= [-25, -25, 0]).all() and (high[:2] >= 25).all() and "of the map" not in first.stderr


def test_the_command_s_help_is_short(whorl):
    text = whorl.call("wind", "--help").stdout
    assert "--rose" in text and "--set" in text and "whorl tunnel" not in text and text.count("\n") < 30
