"""From a scan to its effective diffusivity."""

import numpy as np
import pytest
from pytest import approx
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

ARRAY = """
domain = { size = (1, 1); spacing = "1/256"; periodic = ("x", "y"); };
bodies = { post = { shape = "box"; min = (0.25, 0.25); max = (0.75, 0.75); }; };
"""


def measure(whorl, solid, *flags, **options):
    solid.astype(np.uint8).T.tofile(whorl.folder / "scan.raw")
    words = ["--voxel-size", 2e-6, "--dims", ",".join(map(str, solid.shape)), "--pore", 0, *flags]
    return whorl.run(whorl.folder / "scan.raw", command="diffusivity", flags=words, **options)


def rock(porosity=0.4, shape=(23, 18, 14)):
    field = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=shape), 1.2, mode="wrap")
    return field > np.quantile(field, porosity)


def solve_directly(solid, axis, periodic):
    """The relative diffusivity from the flux, and the concentration, by a sparse factorisation."""
    index, length = np.arange(solid.size).reshape(solid.shape), solid.shape[axis]
    matrix, source = 1e-13 * sparse.eye(solid.size), np.zeros(solid.size)  # the shift fixes sealed pores
    for a in range(3):
        wraps = np.indices(solid.shape)[a] == solid.shape[a] - 1
        is_open = ~solid & ~np.roll(solid, -1, a) & (periodic | ~wraps)
        cells = sparse.eye(solid.size, format="csr")
        drop = cells[index[is_open]] - cells[np.roll(index, -1, a)[is_open]]
        matrix += drop.T @ drop
        if a == axis:
            along, jump = drop, wraps[is_open] * 1.0
            source -= drop.T @ jump
    low, high = (index.take(end, axis)[~solid.take(end, axis)] for end in (0, -1))
    if not periodic:
        matrix += sparse.diags(2.0 * np.bincount(np.r_[low, high], minlength=solid.size))
        source[low] += 2
    c = spsolve(matrix.tocsc(), source)
    flux = (along @ c + jump).sum() / length if periodic else 2 * c[high].sum()
    return flux * length**2 / solid.size, c.reshape(solid.shape)


@pytest.mark.parametrize("ends", [[], ["--periodic"]], ids=["open", "periodic"])
def test_a_straight_pore_beside_a_sealed_one(whorl, ends):
    solid = np.ones((10, 7, 10), bool)
    solid[1:5, :, 1:8] = solid[7:9, 2:4, 2:4] = solid[7, 5, 7] = False
    run = measure(whorl, solid, *ends)
    assert run["sample.relative_diffusivity_y"] == approx(0.28, rel=1e-9)
    assert run["sample.tortuosity_factor_y"] == approx(205 / 196, rel=1e-9)
    assert run["sample.relative_diffusivity_x"] == 0 and "sample.tortuosity_factor_x" not in run.summary["results"]
    assert "does not percolate along x" in run.stdout and run.summary["status"] == "steady"


def test_a_winding_pore_has_the_square_of_its_length_ratio(whorl):
    solid = np.ones((61, 40, 1), bool)
    solid[1::2] = solid[0::4, 0] = solid[2::4, -1] = False
    run = measure(whorl, solid, "--axis", "x")
    assert run["sample.tortuosity_factor_x"] == approx(((~solid).sum() / 61) ** 2, rel=1e-3)


@pytest.mark.parametrize("porosity", [0.22, 0.5])
@pytest.mark.parametrize("ends", [[], ["--periodic"]], ids=["open", "periodic"])
def test_a_random_rock_against_a_direct_solution(whorl, ends, porosity):
    solid = rock(porosity)
    run = measure(whorl, solid, *ends)
    for axis, name in enumerate("xyz"):
        exact, _ = solve_directly(solid, axis, bool(ends))
        result = run.summary["results"][f"sample.relative_diffusivity_{name}"]
        assert result["mean"] == approx(exact, abs=result["error"] + 1e-9) and result["error"] <= 1e-3 * abs(exact)


def test_a_tight_tolerance_and_the_field(whorl):
    solid = rock()
    run = measure(whorl, solid, "--axis", "z", "--set", "sample.tolerance=1e-10")
    exact, concentration = solve_directly(solid, 2, False)
    labels, _ = ndimage.label(~solid)
    is_fed = np.isin(labels, labels[:, :, [0, -1]]) & ~solid
    field = run.vtk("concentration_z")
    assert run["sample.relative_diffusivity_z"] == approx(exact, rel=1e-8) and (field["solid"] == solid).all()
    assert field["concentration"][is_fed] == approx(concentration[is_fed], abs=1e-5)


def test_an_array_of_squares(whorl):
    """Squares that cover a quarter of the plane give 1/√3 (Obnosov 1999)."""
    run = whorl.run(ARRAY, command="diffusivity")
    print(run["sample.relative_diffusivity_x"] * 3**0.5 - 1)
    assert [run[f"sample.relative_diffusivity_{a}"] for a in "xy"] == approx([3**-0.5] * 2, rel=1e-3)


def test_an_array_of_spheres(whorl):
    """Rayleigh's (1892) formula. The sphere's steps make the error of first order."""
    solid, errors = 0.2, []
    exact = 1 - 3 * solid / (2 + solid - 0.39 * solid ** (10 / 3))
    ball = f'bodies.post={{shape="sphere"; center=(0.5, 0.5, 0.5); radius={(0.75 * solid / np.pi) ** (1 / 3)};}}'
    for cells in (32, 96):
        domain = f'domain={{size=(1, 1, 1); spacing="1/{cells}"; periodic=("x", "y", "z");}}'
        run = whorl.run(ARRAY, ball, domain, command="diffusivity", flags=["--axis", "y"])
        errors.append(run["sample.relative_diffusivity_y"] / exact - 1)
    print(errors)
    assert abs(errors[1]) < 0.01 and abs(3 * errors[1] - errors[0]) / 2 < 0.005


@pytest.mark.parametrize("ends", [[], ["--periodic"]], ids=["open", "periodic"])
def test_ranks_and_threads_change_no_bit(whorl, ends):
    solid = rock()
    solid[:, :10] = True  # so that some rank has no pore
    one, many = measure(whorl, solid, *ends, threads=2), measure(whorl, solid, *ends, ranks=5)
    assert one.summary["results"] == many.summary["results"] and len(one.files("concentration_*")) == 4
    assert one.files("concentration_*") == many.files("concentration_*")


def test_it_stops_and_goes_on(whorl):
    stopped = measure(whorl, rock(), "--max-wall-time", "0.000001s")
    assert stopped.summary["runs"] == {"x": "stopped"} and "have not converged" in stopped.stdout
    assert stopped.summary["results"]["sample.tortuosity_factor_x"]["error"] is None
    assert "already" not in measure(whorl, rock(), "--resume", "--axis", "x", folder=stopped.folder).stdout
    rest = measure(whorl, rock(), "--resume", folder=stopped.folder, ranks=2)
    assert rest.stdout.count("already") == 1 and rest.summary["results"] == measure(whorl, rock()).summary["results"]
    assert "different case" in measure(whorl, rock(0.5), "--resume", folder=rest.folder, status=2).stderr


def test_refinement_is_refused(whorl):
    box = "refine.box={level=1; min=(0.1, 0.1); max=(0.2, 0.2);}"
    message = whorl.refusal(ARRAY, box, command="diffusivity", ranks=2)
    assert "refine" in message and "whorl diffusivity" in message


def test_a_file_of_the_user_is_kept(whorl):
    (whorl.folder / "out").mkdir()
    (whorl.folder / "out" / "concentration_y.png").write_text("mine")
    assert "is not known to be Whorl's" in measure(whorl, rock(), folder=whorl.folder / "out", status=2).stderr


@pytest.mark.full
def test_the_electrode_against_taufactor(whorl, inputs):
    """The reference is what TauFactor 1.2.1 gives with its defaults."""
    flags = ["--voxel-size", 3.9e-7, "--pore", 0, "--axis", "z"]
    run = whorl.run(inputs / "voxels" / "electrode_256.tiff", command="diffusivity", flags=flags)
    assert run["sample.tortuosity_factor_z"] == approx(2.0776, rel=0.01)
