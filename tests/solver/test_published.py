"""The cases of configs/ against published values. Each file's comment gives the source."""

import numpy as np
import pytest
from harness import CONFIGS, binary_stl, sphere_triangles
from pytest import approx

CAVITY_2D = (-0.3885698, 0.3769447, -0.5270771)  # Botella and Peyret 1998
CAVITY_3D = (-0.2803833, 0.2466511, -0.4350186)  # Albensoeder and Kuhlmann 2005
CYLINDER_CD, CYLINDER_DP = 5.57953523, 0.11752017  # John and Matthies 2001
SHEDDING = (3.22739, 0.98657, 3.0184)  # FeatFlow: peak cd, peak cl and frequency
FIXED16 = "numerics.precision=fixed16"


def agrees(what, found, expected, tolerance):
    print(f"{what}: off by {np.round(100 * (np.divide(found, expected) - 1), 2)}%")
    return found == approx(expected, rel=tolerance)


def extrema(run):
    ux, uy = run.table("vertical")["ux"], run.table("horizontal")["uy"]
    return ux.min(), uy.max(), uy.min()


def swings(run):
    results = run.summary["results"]
    return results["cylinder.cd"]["max"], results["cylinder.cl"]["max"], results["cylinder.cl"]["frequency"]


def test_cavity(whorl, storage):
    run = whorl.run(CONFIGS / "cavity.cfg", storage)
    assert run.summary["status"] == "steady"
    assert agrees(storage, extrema(run), CAVITY_2D, 0.01)


def test_coarse_cubic_cavity(whorl):
    """A third of the resolution, so nine times the tolerance."""
    run = whorl.run(CONFIGS / "cavity3d.cfg", "domain.spacing=1/44", "time.end=40")
    assert agrees("44 cells", extrema(run), CAVITY_3D, 0.09)


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
def test_cubic_cavity(whorl, full, storage, stencil):
    run = whorl.run(CONFIGS / "cavity3d.cfg", storage, f"numerics.stencil={stencil}")
    assert agrees(f"{storage} {stencil}", extrema(run), CAVITY_3D, 0.01)


def check_cylinder(run, cd_tolerance, dp_tolerance):
    assert agrees("cd", run["cylinder.cd"], CYLINDER_CD, cd_tolerance)
    assert agrees("dp", run["front.p"] - run["back.p"], CYLINDER_DP, dp_tolerance)
    assert run["inlet.flow_rate"] == approx(0.082, rel=1e-5)
    assert run["outlet.flow_rate"] == approx(-0.082, rel=1e-3)
    assert run.summary["status"] == "steady"


def test_cylinder(whorl, storage):
    check_cylinder(whorl.run(CONFIGS / "cylinder.cfg", storage), 0.015, 0.03)


def test_fine_cylinder(whorl, full, storage):
    check_cylinder(whorl.run(CONFIGS / "cylinder.cfg", storage, "domain.spacing=0.0025"), 0.005, 0.015)


def check_shedding(run, slack):
    for name, found, expected, tolerance in zip(
        ("cd", "cl", "Hz"), swings(run), SHEDDING, (0.02, 0.04, 0.01), strict=True
    ):
        assert agrees(name, found, expected, slack * tolerance)


def test_coarse_shedding(whorl):
    """Half the resolution, so four times the tolerance."""
    check_shedding(whorl.run(CONFIGS / "shedding.cfg", "domain.spacing=0.005", "outputs.wake="), 4)


def test_shedding(whorl, full, storage):
    check_shedding(whorl.run(CONFIGS / "shedding.cfg", storage), 1)


def test_taylor_green(whorl, full):
    """The spectral solution of the High-Order CFD Workshop peaks at 0.012858."""
    history = whorl.run(CONFIGS / "taylor_green.cfg", "outputs.final=false").table()
    loss = -np.gradient(history["flow.kinetic_energy"], history["time"])
    assert agrees("peak loss", loss.max(), 0.012858, 0.03)
    assert agrees("its time", history["time"][loss.argmax()], 8.97, 0.03)


def check_sixteen_bits(whorl, case, measure, *settings):
    narrow, wide = whorl.run(case, FIXED16, *settings), whorl.run(case, "numerics.storage=moments", *settings)
    assert agrees(f"fixed16 {case.name}", measure(narrow), measure(wide), 0.01)
    assert narrow.summary["clipped"] == 0


def test_coarse_cavity_in_16_bits(whorl):
    check_sixteen_bits(whorl, CONFIGS / "cavity.cfg", extrema, "domain.spacing=1/64", "time={end=60;}")


@pytest.mark.parametrize(("name", "measure"), [("cavity", extrema), ("cavity3d", extrema), ("shedding", swings)])
def test_16_bits(whorl, full, name, measure):
    check_sixteen_bits(whorl, CONFIGS / f"{name}.cfg", measure)


def sphere_drag(whorl, *settings):
    return whorl.run(CONFIGS / "sphere.cfg", *settings).summary["results"]["sphere.cd"]["mean"]


def test_a_steady_sphere_as_a_shape_and_as_a_mesh(whorl, full):
    """A quarter of it, between mirrors."""
    quarter = [
        "domain.size=(20, 6, 6)",
        "domain.origin=(-7, 0, 0)",
        "reference.area=pi/16",
        "initial.velocity=(1, 0, 0)",
    ]
    (whorl.folder / "ball.stl").write_bytes(binary_stl(sphere_triangles(np.zeros(3), 0.5, levels=5)))
    shape = sphere_drag(whorl, *quarter)
    mesh = sphere_drag(whorl, *quarter, f'bodies.sphere={{stl="{whorl.folder}/ball.stl";}}')
    assert agrees("mesh", mesh, shape, 0.005) & agrees("Re 100", shape, 1.087, 0.03)


def test_a_shedding_sphere(whorl, full):
    """Half of it, since the wake keeps one plane of symmetry."""
    half = ["domain.size=(20, 5, 10)", "domain.origin=(-7, 0, -5)", "reference.area=pi/8"]
    settings = ["constants.re=300", "numerics.lattice_velocity=0.08", "time={end=100; average_from=70;}"]
    assert agrees("Re 300", sphere_drag(whorl, *half, *settings), 0.656, 0.03)
