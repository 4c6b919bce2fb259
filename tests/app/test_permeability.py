"""From a scan to its permeability."""

import gzip

import numpy as np
import pytest
import stokes
from PIL import Image
from pytest import approx
from scipy import ndimage

SPHERE_ARRAY = """
constants = { n = 32; solid = 0.125; };
domain = { size = (1, 1, 1); spacing = "1/n"; periodic = ("x", "y", "z"); };
bodies = { ball = { shape = "sphere"; center = (0.5, 0.5, 0.5); radius = "(0.75*solid/pi)^(1/3)"; }; };
"""
# The drag of a simple cubic array by its solid fraction (Zick and Homsy 1982).
ARRAY_DRAG = {0.027: 2.008, 0.064: 2.810, 0.125: 4.292, 0.216: 7.442, 0.343: 15.4, 0.45: 28.1, 0.5236: 42.1}
QUICK = ["--set", "time.steps=20"]


def measure(whorl, scan, *flags, size=1, **options):
    return whorl.run(whorl.folder / scan, command="permeability", flags=["--voxel-size", size, *flags], **options)


def measure_raw(whorl, solid, *flags, **options):
    solid.astype(np.uint8).T.tofile(whorl.folder / "scan.raw")
    return measure(whorl, "scan.raw", "--dims", ",".join(map(str, solid.shape)), "--pore", 0, *flags, **options)


def rock(shape=(22, 18, 14), porosity=0.45, seed=3):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1.5, mode="wrap")
    return field > np.quantile(field, porosity)


def pages(values):
    return [Image.fromarray(np.ascontiguousarray(page)) for page in values.T]


def save_stack(path, values, **options):
    first, *rest = pages(values)
    first.save(path, save_all=True, append_images=rest, **options)


def save_slices(folder, values):
    folder.mkdir()
    for z, page in enumerate(pages(values)):
        page.save(folder / f"Slice {z + 1} 8bit.PNG")


@pytest.mark.parametrize("ends", [[], ["--periodic"]], ids=["open", "periodic"])
def test_a_square_duct(whorl, ends):
    solid = np.ones((22, 6, 22), bool)
    solid[1:-1, :, 1:-1] = False
    run = measure_raw(whorl, solid, *ends, size=2e-6)
    assert run["sample.kyy"] == approx(2 / 56.9083 * (20 * 2e-6) ** 2 * (20 / 22) ** 2, rel=0.004)  # Shah and London
    assert run["sample.tortuosity_y"] == approx(1, abs=1e-4) and run["sample.porosity"] == approx((20 / 22) ** 2)
    assert run["sample.kxx"] == run["sample.kzz"] == run["sample.connected_porosity_x"] == 0
    assert "does not percolate along x" in run.stdout and f"{run['sample.kyy'] / 9.869233e-16:.5g}" in run.stdout


def array_error(whorl, solid, cells, *settings):
    words = [f"constants={{n={cells}; solid={solid};}}", *settings]
    run = whorl.run(SPHERE_ARRAY, *words, command="permeability", flags=["--axis", "x"])
    return run["sample.kxx"] * 6 * np.pi * (0.75 * solid / np.pi) ** (1 / 3) * ARRAY_DRAG[solid] - 1


def test_a_sphere_array_at_any_viscosity(whorl):
    errors = [array_error(whorl, 0.216, 24, f"numerics.tau={tau}", "sample.tolerance=1e-4") for tau in (0.6, 1, 2)]
    print(errors)
    assert abs(errors[0]) < 0.02 and np.ptp(errors) < 3e-4


@pytest.mark.parametrize("solid", ARRAY_DRAG)
def test_sphere_arrays_at_96_cells(whorl, full, solid):
    error = array_error(whorl, solid, 96)
    print(f"{solid}: {error:+.2%}")
    assert abs(error) < 0.01


@pytest.mark.parametrize("ends", [[], ["--periodic"]], ids=["open", "periodic"])
def test_a_rock_at_any_viscosity(whorl, ends):
    def k(*settings):
        words = [word for setting in settings for word in ("--set", setting)]
        return measure_raw(whorl, rock(), "--axis", "x", *ends, *words)["sample.kxx"]

    exact = [k(f"numerics.tau={tau}", "sample.tolerance=1e-5") for tau in (0.6, 2)]
    print(exact)
    assert exact[0] == approx(exact[1], rel=2e-4)
    assert k() == approx(exact[0], rel=1e-3)


def test_a_rock_on_finer_cells_meets_finite_differences(whorl):
    """Both are too high with one cell to a voxel, each by its own amount, so only their limits can agree."""
    solid = rock((12, 10, 10))
    flags = ["--axis", "x", "--periodic", "--set"]
    runs = [measure_raw(whorl, solid, *flags, f"domain.spacing={1 / n}") for n in (1, 2, 4)]
    ours, errors = ([run.summary["results"]["sample.kxx"][key] for run in runs] for key in ("mean", "error"))
    theirs = [stokes.permeability(np.kron(~solid, np.ones((n, n, n), bool))) / n**2 for n in (1, 2, 4)]
    limits = [fine - (fine - middle) ** 2 / (fine - 2 * middle + coarse) for coarse, middle, fine in (ours, theirs)]
    print(ours, theirs, limits, errors)
    for value, error in zip(ours, errors, strict=True):
        assert error / 3 < value - limits[1] < error
    assert limits[0] == approx(limits[1], rel=0.01)


def test_open_ends_are_those_of_a_mirrored_sample(whorl):
    solid = np.pad(rock((14, 12, 12), 0.6), ((0, 0), (1, 1), (1, 1)), constant_values=True)
    mirrored = measure_raw(whorl, np.concatenate([solid, solid[::-1]]), "--axis", "x", "--periodic")
    assert measure_raw(whorl, solid, "--axis", "x")["sample.kxx"] == approx(mirrored["sample.kxx"], rel=1e-3)


def test_the_tensor_of_slanted_layers(whorl):
    x, y, _ = np.indices((24, 24, 2))
    run = measure_raw(whorl, (x - y) % 12 < 4, "--periodic")
    for name in ("kxy", "kyx", "kyy"):
        assert run[f"sample.{name}"] == approx(run["sample.kxx"], rel=2e-3)
    assert run["sample.kzz"] == approx(2 * run["sample.kxx"], rel=0.1)
    assert run["sample.tortuosity_x"] == approx(np.sqrt(2), rel=0.01)
    assert abs(run["sample.kzx"]) < 1e-5 * run["sample.kxx"]


@pytest.mark.parametrize("seed", range(3))
def test_connected_porosity_is_that_of_scipy(whorl, seed):
    solid = rock((30, 24, 20), 0.2, seed)
    labels = ndimage.label(~solid)[0]
    run = measure_raw(whorl, solid, *QUICK, ranks=1 + 2 * seed)
    spanning = [np.intersect1d(labels.take(0, axis), labels.take(-1, axis)) for axis in range(3)]
    for axis, kept in zip("xyz", spanning, strict=True):
        assert run[f"sample.connected_porosity_{axis}"] == approx((np.isin(labels, kept) & ~solid).mean())
    assert run["sample.connected_porosity"] == approx((np.isin(labels, np.concatenate(spanning)) & ~solid).mean())


def test_every_format_is_the_same_rock(whorl):
    solid, folder = rock(), whorl.folder
    grey = (solid * 200 + np.random.default_rng(1).integers(0, 50, solid.shape)).astype(np.uint8)
    wide = grey.astype("<u2") * 100
    save_stack(folder / "plain.tif", grey)
    save_stack(folder / "wide.TIFF", wide, compression="tiff_adobe_deflate")
    save_stack(folder / "bits.tif", solid, compression="group4")
    (folder / "packed.tif.gz").write_bytes(gzip.compress((folder / "plain.tif").read_bytes()))
    (folder / "wide.raw.gz").write_bytes(gzip.compress(wide.T.tobytes()))
    save_slices(folder / "slices", grey)
    (folder / "slices" / "notes.txt").write_text("not a slice")
    flags = ["--axis", "z", *QUICK]
    expected = measure_raw(whorl, solid, *flags, threads=2).hash
    for scan, more, ranks in (
        ("plain.tif", ["--threshold", 100], 1),
        ("wide.TIFF", ["--threshold", 10000], 3),
        ("bits.tif", ["--pore", 0], 1),
        ("packed.tif.gz", ["--threshold", 100], 2),
        ("wide.raw.gz", ["--threshold", 10000, "--dims", "22x18x14", "--bits", 16], 1),
        ("slices", ["--threshold", 100], 4),
    ):
        assert measure(whorl, scan, *flags, *more, ranks=ranks).hash == expected, scan


def test_one_picture_is_a_flat_sample(whorl):
    solid = np.zeros((4, 20, 1), np.uint8)
    solid[:, :4] = 255
    pages(solid)[0].save(whorl.folder / "slit.png")
    assert measure(whorl, "slit.png", "--pore", 0)["sample.kxx"] == approx(0.8 * 16**2 / 12, rel=0.003)


def test_what_is_unclear_is_asked(whorl):
    grey = (rock() * 255).astype(np.uint8)
    save_stack(whorl.folder / "rock.tif", grey)
    save_slices(whorl.folder / "gap", grey)
    (whorl.folder / "gap" / "Slice 7 8bit.PNG").unlink()
    grey.T.tofile(whorl.folder / "rock.raw")
    (whorl.folder / "short.tif").write_bytes((whorl.folder / "rock.tif").read_bytes()[:3000])
    for scan, flags, words in (
        ("rock.tif", [], ["--pore", "45.00%", "55.00%"]),
        ("rock.tif", ["--pore", 1], ["no voxel would be pore"]),
        ("rock.raw", ["--pore", 0], ["dims"]),
        ("rock.raw", ["--pore", 0, "--dims", "22,18,15"], ["5544 bytes"]),
        ("rock.raw", ["--pore", 0, "--dims", "22,18,7"], ["5544 bytes"]),
        ("gap", ["--pore", 0], ["Slice 8 8bit.PNG", "missing"]),
        ("short.tif", ["--pore", 0], ["short.tif", "again"]),
        ("nothing.tif", [], ["check its path"]),
    ):
        message = measure(whorl, scan, *flags, status=2, ranks=2 if scan == "gap" else 1).stderr
        assert all(word in message for word in words), message


def test_an_image_in_an_ordinary_case(whorl):
    solid = rock((10, 10, 10), 0.7)
    solid.astype(np.uint8).T.tofile(whorl.folder / "plug.raw")
    case = """
    domain = { size = (3, 1, 1); spacing = 0.05; };
    fluid = { density = 1; kinematic_viscosity = 0.1; };
    reference = { velocity = 1; length = 1; };
    time = { steps = 40; };
    boundaries = { in = { on = "x-"; type = "flow_rate"; flow_rate = 0.2; };
                   out = { on = "x+"; type = "pressure"; pressure = 0; }; };
    bodies = { plug = { image = "plug.raw"; dims = (10, 10, 10); voxel_size = 0.1; pore = 0;
                        translate = (1, 0, 0); }; };
    """
    run = whorl.run(case)
    assert (run.vtk()["solid"][20:40] == np.kron(solid, np.ones((2, 2, 2)))).all()
    assert run["plug.volume"] == approx(solid.mean()) and run["plug.fx"] > 0 and run["in.flow_rate"] == approx(0.2)


@pytest.mark.parametrize(
    ("scan", "flags", "porosity", "connected"),
    [
        ("duct_24x14x50.raw", ["--dims", "24,14,50"], 0.595238, (0, 0, 0.595238)),
        ("bcc_100x100x100.raw", ["--dims", "100,100,100"], 0.300306, (0.299778,) * 3),
        ("berea_128_png", [], 0.206915, (0.205763,) * 3),
        pytest.param("electrode_256.tiff", [], 0.449917, (0.449438,) * 3, marks=pytest.mark.full),
        pytest.param("berea_400.tif.gz", [], 0.196453, (0.195220,) * 3, marks=pytest.mark.full),
    ],
)
def test_real_scans(whorl, inputs, scan, flags, porosity, connected):
    run = measure(whorl, inputs / "voxels" / scan, *flags, "--pore", 0, "--axis", "z", *QUICK)
    assert run["sample.porosity"] == approx(porosity, abs=6e-7)
    assert [run[f"sample.connected_porosity_{axis}"] for axis in "xyz"] == approx(connected, abs=6e-7)


def test_it_repeats_and_resumes_without_redoing_an_axis(whorl):
    first = measure_raw(whorl, rock(), "--axis", "x")
    again = measure_raw(whorl, rock(), "--axis", "x", folder=first.folder)["sample.kxx"]
    cut = measure_raw(whorl, rock(), "--resume", "--set", "time.steps=100", folder=first.folder)
    assert cut.stdout.count("converged already") == 1 and cut.summary["status"] == "finished"
    whole = measure_raw(whorl, rock(), "--resume", folder=first.folder, ranks=2)
    assert (
        whole.stdout.count("at step 100") == 2 and whole.summary["status"] == "steady" and whole["sample.kxx"] == again
    )
    other = measure_raw(whorl, rock(seed=4), "--resume", "--force", "--axis", "x", folder=first.folder)
    assert other["sample.kxx"] != again


def test_a_case_files_own_settings_count(whorl):
    own = "time = { steps = 30; }; numerics = { tau = 0.9; }; fluid = { density = 2; dynamic_viscosity = 3; };"
    summary = whorl.run(SPHERE_ARRAY + own, command="permeability", flags=["--axis", "x"]).summary
    assert (summary["steps"], summary["numerics"]["time_step"]) == (30, approx(0.4 / 3 / 32**2 / 1.5))
    assert "unknown key" in whorl.refusal(SPHERE_ARRAY + "time = { stpes = 3; };", command="permeability")
    assert "no cell is pore" in whorl.refusal(SPHERE_ARRAY, "constants.solid=9", command="permeability")


@pytest.mark.parametrize("porosity", [0.45, 0.85], ids=["then sealed", "still open"])
def test_a_scan_that_was_a_jpeg_is_doubted(whorl, porosity):
    values = 255 * rock(porosity=porosity).astype(np.uint8)
    for compression, doubted in (("jpeg", True), ("tiff_lzw", False)):
        save_stack(whorl.folder / "scan.tif", values, compression=compression)
        run = measure(whorl, "scan.tif", "--pore", 0, "--axis", "x", *QUICK, ranks=2)
        assert (run.stderr.count("once a JPEG"), "once a JPEG" in " ".join(run.warnings)) == (doubted, doubted)


def test_a_box_beyond_the_scan_is_named(whorl):
    assert "beyond the scan" not in measure_raw(whorl, rock(), "--axis", "x", *QUICK).stderr
    assert "beyond the scan" not in measure_raw(whorl, rock(), "--set", "domain.size=(20, 18, 14)", *QUICK).stderr
    assert "beyond the scan" in measure_raw(whorl, rock(), "--set", "domain.size=(22, 19, 14)", *QUICK).stderr


def test_the_users_settings_are_counted_from_one(whorl):
    assert measure_raw(whorl, rock(), *QUICK, "--set", "time.stpes=1", status=2).stderr.startswith("--set:2: ")


def test_a_tolerance_below_the_noise_is_named(whorl):
    settings = ["--set", "sample.tolerance=1e-9", "--set", "numerics.precision=fp32"]
    assert "below the noise of fp32" in measure_raw(whorl, rock(), *QUICK, *settings).stderr
