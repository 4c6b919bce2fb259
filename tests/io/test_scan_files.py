"""One rock, as imaging programs save it."""

import gzip
import io

import numpy as np
import pytest
import tifffile
from pytest import approx

ROCK = np.full((8, 10, 12), 255, np.uint8)  # z, y, x; 0 is pore
ROCK[1:4, 2:7, :] = ROCK[5:7, 1:4, 3:9] = 0
ZYX = {"axes": "ZYX"}
CASE = """
domain = { size = (12, 10, 24); spacing = 1; };
fluid = { density = 1; kinematic_viscosity = 1; };
reference = { velocity = 0.01; length = 1; };
time = { steps = 0; };
bodies = { rock = { image = "scan"; voxel_size = 1; pore = 0; }; };
"""


def tiff(*pages, **options):
    """Each of `pages` is an array, or an array with its own options."""
    file = io.BytesIO()
    with tifffile.TiffWriter(
        file, **{key: options.pop(key) for key in ("imagej", "ome", "byteorder") if key in options}
    ) as writer:
        for page in pages:
            array, own = page if isinstance(page, tuple) else (page, {})
            writer.write(array, **options, **own)
    return file.getvalue()


def nrrd(fields="type: uint8\nencoding: raw\n", data=ROCK.tobytes(), sizes="12 10 8"):  # noqa: B008
    return f"NRRD0004\ndimension: {len(sizes.split())}\nsizes: {sizes}\n{fields}\n".encode() + data


def solid(whorl, contents, *settings):
    (whorl.folder / "scan").write_bytes(contents)
    return whorl.run(CASE, *settings).vtk()["solid"] > 0


def refusal(whorl, contents):
    (whorl.folder / "scan").write_bytes(contents)
    return whorl.refusal(CASE)


def test_one_rock_in_every_form(whorl):
    preview = {"subfiletype": 1}
    forms = {
        "float": tiff(ROCK.astype(np.float32), imagej=True, metadata=ZYX),
        "double": tiff(ROCK / 7),
        "half": tiff(ROCK.astype(np.float16)),
        "signed, big-endian": tiff(-ROCK.astype(np.int16), byteorder=">"),
        "32 bits": tiff(ROCK.astype(np.uint32) << 16, compression="zlib"),
        "ImageJ's large form": tiff(ROCK.astype(np.uint16), imagej=True, byteorder=">", truncate=True, metadata=ZYX),
        "tifffile's large form": tiff(ROCK, truncate=True),
        "pages called channels": tiff(ROCK, imagej=True),
        "OME": tiff(ROCK[None, :, None], ome=True, metadata={"axes": "TZCYX"}),
        "thumbnail first": tiff((ROCK[0, ::2, ::2], preview), ROCK, metadata=None),
        "preview last": tiff(ROCK, (ROCK[2], preview), metadata=None),
        "page by page": tiff(*ROCK),
        "NRRD": nrrd(),
        "packed NRRD": nrrd("type: float\nendian: big\nencoding: gzip\n", gzip.compress(ROCK.astype(">f4").tobytes())),
        "NRRD with an axis of one": nrrd(sizes="1 12 10 8"),
    }
    clean = solid(whorl, tiff(ROCK))
    assert (clean[:, :, :8] == (ROCK.T > 0)).all()
    for name, contents in forms.items():
        assert (solid(whorl, contents) == clean).all(), name


def test_values_may_be_negative_or_fractions(whorl):
    clean = solid(whorl, tiff(ROCK))
    assert (solid(whorl, tiff(ROCK.astype(np.int16) - 1000), "bodies.rock.threshold=-900") == clean).all()
    assert (solid(whorl, tiff(ROCK + np.float32(0.1)), "bodies.rock.pore=0.1") == clean).all()


TALL = {
    "ImageJ": tiff(ROCK, imagej=True, resolution=(2, 2), metadata=ZYX | {"spacing": 1.5, "unit": "um"}),
    "OME": tiff(ROCK, ome=True, metadata=ZYX | {"PhysicalSizeX": 2.0, "PhysicalSizeZ": 6e3, "PhysicalSizeZUnit": "nm"}),
    "NRRD": nrrd("type: uint8\nencoding: raw\nspace dimension: 3\nspace directions: (2,0,0) (0,-2,0) (0,0,6)\n"),
}


@pytest.mark.parametrize("contents", TALL.values(), ids=TALL)
def test_voxels_keep_their_shape(whorl, contents):
    assert (solid(whorl, contents) == (ROCK.T > 0).repeat(3, 2)).all()
    flags = ["--voxel-size", "1e-6", "--axis", "x"]
    tall = whorl.run(whorl.folder / "scan", command="permeability", flags=flags)
    (whorl.folder / "scan").write_bytes(tiff(ROCK.repeat(3, 0)))
    assert tall["sample.kxx"] == approx(
        whorl.run(whorl.folder / "scan", command="permeability", flags=flags)["sample.kxx"], abs=0
    )


def test_gzipped_slices(whorl):
    (whorl.folder / "slices").mkdir()
    for z, layer in enumerate(ROCK):
        (whorl.folder / "slices" / f"s{z + 5}.tif.gz").write_bytes(gzip.compress(tiff(layer)))
    assert (solid(whorl, tiff(ROCK)) == solid(whorl, b"", 'bodies.rock.image="slices"')).all()


def test_ambiguous_and_damaged_scans(whorl):
    two = np.stack([ROCK, ROCK], 1)
    for contents, cause in [
        (tiff(two, ome=True, metadata={"axes": "ZCYX"}), "several volumes"),
        (tiff(two, metadata={"axes": "ZCYX"}), "several volumes"),
        (tiff(two, imagej=True, metadata={"axes": "TZYX"}), "several volumes"),
        (tiff(ROCK, ROCK, ome=True, metadata=ZYX), "several volumes"),
        (nrrd(data=two.tobytes(), sizes="12 10 2 8"), "several volumes"),
        (tiff(ROCK, imagej=True, truncate=True, metadata=ZYX)[:-300], "fewer slices"),
        (nrrd()[:-9], "cannot be read"),
        (nrrd(sizes="100000 100000 100000"), "32 GB"),
        (b"\x93NUMPY\x01\x00", "NumPy"),
        (b"NDims = 3\nDimSize = 12 10 8\n", "MetaImage"),
    ]:
        assert cause in refusal(whorl, contents)
