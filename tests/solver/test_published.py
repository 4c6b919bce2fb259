"""The cases of configs/ against published values, in variants that `whorl validate` does not have."""

import numpy as np
import pytest
from harness import CONFIGS, binary_stl, sphere_triangles
from pytest import approx

CAVITY_3D = (-0.2803833, 0.2466511, -0.4350186)  # Albensoeder and Kuhlmann 2005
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


def test_coarse_cubic_cavity(whorl):
    """A third of the resolution, so nine times the tolerance. Half of it, since the flow is symmetric."""
    half = ["domain.size=(1, 1, 0.5)", 'boundaries.mirror={on="z+"; type="slip";}']
    run = whorl.run(CONFIGS / "cavity3d.cfg", *half, "domain.spacing=1/44", "time.end=20")
    assert agrees("44 cells", extrema(run), CAVITY_3D, 0.09)


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
def test_cubic_cavity(whorl, full, storage, stencil):
    run = whorl.run(CONFIGS / "cavity3d.cfg", storage, f"numerics.stencil={stencil}")
    assert agrees(f"{storage} {stencil}", extrema(run), CAVITY_3D, 0.01)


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
