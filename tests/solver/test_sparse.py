"""Sparse storage is the same flow as dense populations, in less memory."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, SHEAR_WAVE
from pytest import approx

SPARSE, DENSE, FP64 = "numerics.storage=sparse", "numerics.storage=populations", "numerics.precision=fp64"
EVERYTHING = [
    "numerics.stencil=D3Q27",
    "numerics.turbulence=smagorinsky",
    "boundaries.outlet.sponge=0.7",
    "drive.acceleration=(0.3, -0.2, 0.1)",
]
MODELS = [
    "heat={diffusivity=0.03; expansion=0.01;}",
    "gravity=(0, -9.8, 0)",
    "bodies.ball.temperature=310",
    "initial.temperature=300",
    'tracers.dust={count=50; on="inlet";}',
]
LONG = ["domain.size=(9.9, 0.9, 0.6)", "bodies=", "probes="]
VARIANTS = {
    "2d": (OBSTACLES_2D, ["numerics.collision=trt"]),
    "3d": (OBSTACLES_3D, []),
    "everything": (OBSTACLES_3D, EVERYTHING),
    "along x": (OBSTACLES_3D, LONG),
    "modelled walls": (OBSTACLES_3D, ["fluid.kinematic_viscosity=1e-6", "drive.mean_velocity=(0, 0, 0.3)"]),
    "models": (OBSTACLES_3D, MODELS),
    "particles": (OBSTACLES_3D, ["particles.bead={radius=0.2; density=2; position=(3.1, 1, 1.1);}"]),
    "periodic": (SHEAR_WAVE, ["constants.n=14", "time.steps=37"]),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_it_is_the_dense_flow(whorl, name):
    case, settings = VARIANTS[name]
    sparse, dense = (whorl.run(case, *settings, FP64, storage) for storage in (SPARSE, DENSE))
    assert sparse.summary["numerics"]["storage"] == "sparse"
    assert sparse.vtk()["velocity"] == approx(dense.vtk()["velocity"], abs=1e-12)
    for result in dense.summary["results"]:
        assert sparse[result] == approx(dense[result], rel=1e-9, abs=1e-11), result


@pytest.mark.parametrize("name", VARIANTS)
def test_ranks_and_restarts(whorl, name):
    case, settings = VARIANTS[name]
    whole = whorl.run(case, *settings, SPARSE, threads=2)
    first = whorl.run(case, *settings, SPARSE, "time.steps=17", "time.checkpoint_every=9", ranks=5)
    assert whorl.resume(first, case, *settings, SPARSE, ranks=2).hash == whole.hash


def test_it_is_chosen_where_little_is_fluid(whorl):
    pipe = ['domain={fluid_inside="pipe"; spacing=0.1;}', "boundaries=", "probes=", "time.steps=40"]
    pipe.append('bodies={pipe={shape="cylinder"; center=(0, 0, 0); axis=(1, 1, 1); radius=0.5; length=9;};}')
    chosen, dense = whorl.run(OBSTACLES_3D, *pipe), whorl.run(OBSTACLES_3D, *pipe, DENSE)
    assert chosen.summary["numerics"]["storage"] == "sparse"
    small, large = (whorl.check(OBSTACLES_3D, *pipe, "outputs.final=false", kind).summary for kind in (SPARSE, DENSE))
    assert small["memory_bytes"] < large["memory_bytes"] / 2
    assert np.abs(chosen.vtk()["velocity"] - dense.vtk()["velocity"]).max() < 1e-6
    assert whorl.check(OBSTACLES_3D).summary["numerics"]["storage"] != "sparse"
