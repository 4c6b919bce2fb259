"""How a site lies in the domain, and what is reported of it."""

import re

import numpy as np
import pytest
from harness import box_triangles
from PIL import Image
from pytest import approx

EAST, NORTH = 500_000, 5_400_000
SITE = f"""
atmosphere = {{ speed = 5; roughness = 0.1; }};
domain = {{ size = (160, 160, 80); origin = ({EAST}, {NORTH}, 410); spacing = 8; }};
time = {{ steps = 4; }};
bodies = {{
  land = {{ stl = "land.obj"; }};
  house = {{ shape = "box"; min = ({EAST + 60}, {NORTH + 30}, 411); max = ({EAST + 100}, {NORTH + 70}, 432); }};
}};
"""


def save(whorl, triangles):
    corners = np.reshape(triangles, (-1, 3)) + np.array([EAST, NORTH, 0])
    faces = "".join(f"f {i + 1} {i + 2} {i + 3}\n" for i in range(0, len(corners), 3))
    (whorl.folder / "land.obj").write_text("".join(f"v {x} {y} {z}\n" for x, y, z in corners) + faces)


def tile(gap=0, is_closed=False):
    box = box_triangles((gap, gap, 400), (160 - gap, 160 - gap, 416))
    return box if is_closed else box[2:4]


@pytest.mark.parametrize(("gap", "is_closed"), [(1, False), (12, False), (1, True)])
def test_terrain_that_stops_short_of_the_faces_is_the_same_ground(whorl, gap, is_closed):
    save(whorl, tile())
    whole = whorl.run(SITE)
    save(whorl, tile(gap, is_closed))
    short = whorl.run(SITE)
    assert re.search("ground +bodies.land, up to z = 416 m.*stretched", short.stdout) and not short.warnings
    assert "stretched" not in whole.stdout
    assert short["inlet.flow_rate"] == approx(whole["inlet.flow_rate"], rel=1e-4)


@pytest.mark.parametrize(
    ("setting", "warning"),
    [
        (f"domain.origin=({EAST}, {NORTH}, 370)", "bodies.house is 16 m high, in 34 m of air"),
        (f"domain.origin=({EAST}, {NORTH}, 419)", "bodies.land dips to z = 416"),
        (
            f"bodies.house.min=({EAST}, {NORTH + 30}, 411)",
            "bodies.house is 0 m from the face x-, where the wind enters",
        ),
        ("domain.size=(240, 240, 80)", "so it is not ground"),
    ],
)
def test_a_site_that_lies_badly_is_warned_of(whorl, setting, warning):
    land = np.array([[[0, 0, 416], [160, 0, 416], [160, 160, 426]], [[0, 0, 416], [160, 160, 426], [0, 160, 426]]])
    save(whorl, land if "dips" in warning else tile())
    assert warning in whorl.check(SITE, setting).stderr


def test_a_missing_origin_is_the_cure_offered(whorl):
    save(whorl, tile())
    message = whorl.refusal(SITE, "domain.origin=")
    assert "(500000, 5400000, 416) to (500160, 5400160, 416)" in message and "domain.origin" in message


def test_an_obj_keeps_its_centimetres(whorl):
    save(whorl, box_triangles((20.13, 20.13, 412), (22.31, 22.31, 414)))
    domain = f"domain={{size=(8, 8, 8); origin=({EAST + 17}, {NORTH + 17}, 410); spacing=0.4;}}"
    found = re.search(r"land: (\S+) x (\S+)", whorl.check(SITE, domain, "bodies.house=").stdout).groups()
    assert [float(cells) for cells in found] == approx([2.18 / 0.4] * 2, abs=0.002)


def test_forces_lead_moments_are_about_the_site_and_a_map_has_means(whorl):
    save(whorl, tile())
    outputs = 'outputs={m={type="map"; height=20;}; s={type="slice"; normal="z"; at=440; png=true;};}'
    run = whorl.run(SITE, "time={end=20; average_from=10;}", outputs)
    assert "house.fx" in re.search("^t = .*", run.stdout, re.M)[0] and ".cd" not in run.stdout
    assert "Drag coefficient" not in (run.folder / "report.html").read_text()
    assert f"about ({EAST + 80}, {NORTH + 50}, 416)" in run.stdout
    about = whorl.run(SITE, "time={end=20; average_from=10;}", f"reference.center=({EAST + 80}, {NORTH + 50}, 416)")
    assert run["house.my"] == approx(about["house.my"]) and 0 < run["house.my"] < 40 * run["house.fx"]
    assert {"mean_speed", "rms_speed", "mean_ux"} <= set(run.table("m").dtype.names)
    assert not re.search(r"(land|ground|flow)\.\w+ still drifts", run.stderr)
    picture = np.asarray(Image.open(next(run.folder.glob("s*.png"))).convert("L"))
    assert picture[:, :3].min() == 255  # no label is cut off


def test_the_frontal_area_leaves_out_the_terrain(whorl):
    save(whorl, tile())
    printed = whorl.check(SITE, "reference.area=frontal", f"bodies.house.min=({EAST + 60}, {NORTH + 30}, 416)").stdout
    assert float(re.search(r"frontal area is (\S+)", printed)[1]) == approx(40 * 16, rel=0.01)


def test_the_same_wind_takes_the_same_time_at_whatever_height_it_is_given(whorl):
    def end(height):
        speed = 5 * np.log1p(height / 0.1) / np.log(101)
        wind = f'atmosphere={{speed={speed}; height={height}; roughness=0.1; direction="SW";}}'
        printed = whorl.check(SITE, wind, "bodies=", "time=", "domain.size=(160, 160, 120)").stdout
        assert "from 225°" in printed
        return float(re.search(r"s, to (\S+) s", printed)[1])

    assert [end(2), end(100)] == approx([1200 + 1.5 * np.hypot(160, 160) / 5] * 2, rel=0.002)
