"""From a scan to its curves of drainage."""

import signal

import numpy as np
import pytest
from harness import wait_for
from pytest import approx
from scipy import ndimage

VOXEL, TENSION = 2e-6, 0.03


def drain(whorl, solid, *flags, pressures=(), **options):
    solid.astype(np.uint8).T.tofile(whorl.folder / "scan.raw")
    words = ["--voxel-size", VOXEL, "--dims", ",".join(map(str, solid.shape)), "--pore", 0]
    words += ["--surface-tension", TENSION, *flags]
    if len(pressures):
        words += ["--pressures", ",".join(map(str, pressures))]
    return whorl.run(whorl.folder / "scan.raw", command="drainage", flags=words, **options)


def slits(widths, length):
    across = np.concatenate([np.r_[True, np.zeros(width, bool)] for width in widths])
    return np.tile(across[None, :, None], (length, 1, 1))


def rock(shape):
    field = ndimage.gaussian_filter(np.random.default_rng(5).normal(size=shape), 2.5, mode="wrap")
    return field > np.quantile(field, 0.7)


def check_bundle(table, areas, conductances, tolerance):
    """The rows are the full specimen, and then one just below and one just above each entry pressure."""
    drained = (np.arange(len(table)) // 2)[:, None] > np.arange(len(areas))
    kr = drained @ conductances / conductances.sum()
    print(table["saturation"] - (1 - drained @ areas / areas.sum()), table["kr_nonwetting"] - kr)
    assert table["saturation"] == approx(1 - drained @ areas / areas.sum(), abs=0.01)
    assert table["kr_nonwetting"] == approx(kr, abs=tolerance) and table["kr_wetting"] == approx(1 - kr, abs=tolerance)
    assert table["settled"].all()


@pytest.mark.parametrize("angle", [0, 45])
def test_slits_drain_within_5_percent_of_their_entry_pressures(whorl, angle):
    widths = np.array([10, 6])
    entries = 2 * TENSION * np.cos(np.radians(angle)) / (widths * VOXEL)
    run = drain(whorl, slits(widths, 40), "--contact-angle", angle, pressures=np.outer(entries, [0.95, 1.05]).flat)
    check_bundle(run.table("drainage"), widths, widths**3, 0.003)
    assert run["sample.permeability"] == approx((widths**3).sum() / 12 / 18 * VOXEL**2, rel=0.01)
    field = run.vtk("invasion")
    assert field["entry_pressure"][20, [5, 14]].ravel() == approx(1.05 * entries) and not run.warnings
    assert (field["solid"].ravel() == slits(widths, 40).ravel()).all()


@pytest.mark.full
@pytest.mark.parametrize("angle", [0, 30, 60])
def test_tubes_drain_within_5_percent_of_their_entry_pressures(whorl, angle):
    """A tube's radius is that of a circle with its voxels' area."""
    x, y = np.mgrid[:36, :16] + 0.5
    tubes = [np.hypot(x - at, y - 8.3) < radius for at, radius in [(7.2, 6), (19.6, 4.5), (30.1, 3)]]
    areas = np.sum(tubes, axis=(1, 2))
    entries = 2 * TENSION * np.cos(np.radians(angle)) / (np.sqrt(areas / np.pi) * VOXEL)
    solid = np.repeat(~np.any(tubes, axis=0)[:, :, None], 44, axis=2)
    run = drain(whorl, solid, "--contact-angle", angle, pressures=np.outer(entries, [0.95, 1.05]).flat)
    check_bundle(run.table("drainage"), areas, areas**2, 0.015)


def test_the_chosen_pressures_close_in_on_an_entry(whorl):
    run = drain(whorl, slits([7], 28), "--contact-angle", 20)
    result = run.summary["results"]["sample.breakthrough_pressure"]
    assert result["mean"] == approx(2 * TENSION * np.cos(np.radians(20)) / (7 * VOXEL), rel=0.05)
    assert result["error"] < 0.015 * result["mean"] and run["sample.final_saturation"] < 0.01
    assert all(text in (run.folder / "report.html").read_text() for text in ("relative permeability", "image/png"))


def test_a_throat_shields_the_wide_pore_behind_it(whorl):
    solid = np.ones((44, 20, 1), bool)
    solid[:, 7:13] = solid[22:38, 2:18] = False
    table = drain(whorl, solid, pressures=np.array([0.9, 1.1]) * 2 * TENSION / (6 * VOXEL)).table("drainage")
    assert table["saturation"][1] > 0.99 and table["saturation"][2] < 0.1


def test_the_permeability_is_that_of_the_other_command(whorl):
    solid = rock((24, 14, 12))
    run = drain(whorl, solid, pressures=[100])
    measured = solid[round(run.summary["inlet_margin"] / VOXEL) :]
    measured.astype(np.uint8).T.tofile(whorl.folder / "part.raw")
    flags = ["--voxel-size", VOXEL, "--dims", ",".join(map(str, measured.shape)), "--pore", 0, "--axis", "x"]
    other = whorl.run(whorl.folder / "part.raw", command="permeability", flags=flags)
    assert run["sample.permeability"] == approx(other["sample.kxx"], rel=0.05)


def test_ranks_and_threads_change_no_bit(whorl):
    flags = ["--axis", "y", "--contact-angle", 25, "--set", "sample.tolerance=0.5", "--periodic"]
    one, many = (
        drain(whorl, rock((14, 20, 12)), *flags, pressures=[6500], **on) for on in ({"threads": 2}, {"ranks": 3})
    )
    assert 0 < one.table("drainage")["kr_nonwetting"][1] < 1 and one.summary["results"] == many.summary["results"]
    assert one.files("drainage.csv", "invasion.*") == many.files("drainage.csv", "invasion.*")


def test_it_stops_and_goes_on(whorl):
    solid, folder, coarse = rock((24, 20, 1)), whorl.folder / "out", ["--set", "sample.tolerance=0.01"]
    process = drain(whorl, solid, *coarse, folder=folder, background=True)
    wait_for(
        lambda: (folder / "drainage.csv").exists() and (folder / "drainage.csv").read_text().count("\n") > 3, process
    )
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert "add --resume" in drain(whorl, solid, *coarse, folder=folder, status=2).stderr
    assert (
        "another axis" in drain(whorl, solid, *coarse, "--resume", "--contact-angle", 5, folder=folder, status=2).stderr
    )
    rest, whole = drain(whorl, solid, *coarse, "--resume", folder=folder), drain(whorl, solid, *coarse)
    assert "points are done already" in rest.stdout and rest.summary["status"] == "steady"
    assert rest.files("drainage.csv", "invasion.*") == whole.files("drainage.csv", "invasion.*")


def test_it_stops_before_its_first_point(whorl):
    run = drain(whorl, slits([6], 12), "--max-wall-time", "0.000001s")
    assert run.summary["status"] == "stopped" and "add --resume" in run.stdout


def test_low_pressures_get_a_hint(whorl):
    run = drain(whorl, slits([6], 12), "--pressures", "0:2:1,5")
    assert list(run.table("drainage")["capillary_pressure"]) == [0, 1, 2, 5]
    assert "nothing has drained" in run.warnings[0] and "percolate" not in run.stdout


def test_narrow_throats_get_a_warning(whorl):
    run = drain(whorl, slits([4], 12), pressures=[9000])
    assert "a meniscus needs 5" in run.warnings[0]
    assert list(run.table("drainage")["resolved"]) == [1, 0]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--contact-angle", 90], "under 90 degrees"),
        (["--surface-tension", 30], "in N/m"),
        (["--pressures", "200,100"], "above the one before"),
        (["--pressures", "1e6"], "too small for the cells"),
        (["--axis", "all"], "along one axis"),
        (["--axis", "y"], "no pore joins"),
    ],
)
def test_bad_input_is_refused(whorl, flags, message):
    assert message in drain(whorl, slits([6], 12), *flags, status=2).stderr
