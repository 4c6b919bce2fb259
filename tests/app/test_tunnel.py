import numpy as np
import pytest
from harness import Run, binary_stl, box_triangles, sphere_triangles
from pytest import approx

BRIEF = ["--cells", "2e4", "--set", "time.steps=2"]


def tunnel(whorl, triangles, *words, status=0, **options):
    (whorl.folder / 'my "body".stl').write_bytes(binary_stl(triangles))
    folder = whorl.folder / "out"
    words = ["tunnel", 'my "body".stl', "--backend", whorl.backend, "--output", folder, "--force", *words]
    process = whorl.call(*words, **options)
    assert process.returncode == status, process.stdout + process.stderr
    return Run(folder, process)


def test_a_sphere_in_water_has_its_drag_and_ends_early(whorl):
    """Johnson and Patel (1999) give cd = 1.09 at Re 100."""
    ball = sphere_triangles(np.array([3, 4, 5]), 5)
    run = tunnel(whorl, ball, "--speed", "0.01004", "--scale", "0.001", "--material", "Water", "--cells", "6e4")
    drag = run.summary["results"]["body.cd"]
    assert drag["mean"] == approx(1.09, rel=0.06) and drag["error"] < 0.01 * drag["mean"]
    assert run.table()["time"][-1] < 400 * 0.01 / 0.01004 / 3 and f"cd = {drag['mean']:.4g}" in run.stdout
    assert run.summary["geometry"]["blockage"] < 0.01 and not run.warnings


@pytest.mark.parametrize(("lowest", "floor"), [(0.2, 0.2), (-0.01, 0), (-0.5, -0.5)])
def test_the_ground_lies_under_the_body(whorl, lowest, floor):
    run = tunnel(whorl, box_triangles((0, 0, lowest), (2, 1, 1)), "--speed", "30", "--ground", *BRIEF)
    assert run.summary["grids"][0]["min"][2] == approx(floor, abs=1e-6) and "ground.fx" in run.summary["results"]
    assert "too coarse" in run.stderr and "too coarse" in (run.folder / "report.html").read_text()


def test_pitch_gives_lift_and_yaw_a_side_force(whorl):
    wing, fin = box_triangles((0, -1, 0), (1, 1, 0.1)), box_triangles((0, 0, -1), (1, 0.1, 1))
    short = ["--speed", "0.002", "--cells", "2e4", "--set", "time={steps=60;}"]
    assert tunnel(whorl, wing, "--pitch", "20", *short)["body.cl"] > 0.3
    yawed = tunnel(whorl, fin, "--yaw", "20", *short)
    assert yawed["body.fy"] < -0.3 * yawed["body.fx"] < 0


def test_a_run_whose_time_is_up_goes_on_with_its_own_grid(whorl):
    box = box_triangles((0, 0, 0), (2, 1, 1))
    first = tunnel(whorl, box, "--speed", "30", "--cells", "3e4", "--minutes", "0.001", ranks=2)
    assert "no drag yet" in first.stdout and "--resume" in first.stdout
    steps = f"time.steps={first.summary['steps'] + 3}"
    whole = whorl.run(first.folder / "tunnel.cfg", steps)
    assert tunnel(whorl, box, "--speed", "30", "--resume", "--set", steps).hash == whole.hash


def test_the_saved_case_can_be_changed_and_is_kept(whorl):
    run = tunnel(whorl, box_triangles((0, 0, 0), (2, 1, 1)), "--speed", "200", *BRIEF)
    assert any("flows at Mach 0.58" in line for line in run.warnings)
    assert any("time.drag_tolerance" in line for line in run.warnings)
    case = run.folder / "tunnel.cfg"
    case.write_text(case.read_text().replace('"air"', '"water"').replace("U = 200", "U = 2"))
    assert whorl.check(case).summary["numerics"]["reynolds"] == approx(2 * 2 / 1.004e-6, rel=0.01)
    again = whorl.call("tunnel", 'my "body".stl', "--speed", "200", "--output", run.folder, *BRIEF)
    assert again.returncode == 2 and "holds another case" in again.stderr and "water" in case.read_text()


def test_a_sheet_that_lies_edge_on_needs_an_area(whorl):
    sheet, words = box_triangles((0, 0, 0), (1, 3, 1))[:2], ["--speed", "9", "--pitch", "10", *BRIEF]
    assert "--set reference.area" in tunnel(whorl, sheet, *words, status=2).stderr
    assert "area is 3 m²" in tunnel(whorl, sheet, *words, "--set", "reference.area=3").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "the speed is missing"),
        (["--speed", "30km/h"], "is not a speed in m/s"),
        (["--speed", "3", "--material", "oil"], "write air or water"),
        (["--speed", "3", "--scale", "0"], "--scale 0 is not a factor"),
        (["--speed", "3", "--cells", "10"], "--cells 10 is not"),
    ],
)
def test_refusals(whorl, words, message):
    assert message in tunnel(whorl, box_triangles((0, 0, 0), (2, 1, 1)), *words, status=2).stderr
