"""The answer must not depend on how the work is shared out, stored or watched."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, SHEAR_WAVE
from pytest import approx

POPULATIONS, MOMENTS = "numerics.storage=populations", "numerics.storage=moments"
FIXED16, D3Q27, SHARED = "numerics.precision=fixed16", "numerics.stencil=D3Q27", "numerics.buffers=shared"
EDDIES, SPONGE = "numerics.turbulence=smagorinsky", "boundaries.outlet.sponge=0.7"
FORCE = "drive.acceleration=(0.3, -0.2, 0.1)"
LONG = ["domain.size=(9.9, 0.9, 0.6)", "bodies=", "probes="]  # so that the ranks split x
TURBULENT = ["fluid.kinematic_viscosity=1e-6", "drive.mean_velocity=(0, 0, 0.3)", "time.steps=141"]
TURBULENT += ["numerics.backscatter=true"]

VARIANTS = {
    "2d populations": (OBSTACLES_2D, [POPULATIONS, SPONGE, "numerics.collision=trt"]),
    "2d moments": (OBSTACLES_2D, [MOMENTS]),
    "2d fixed16": (OBSTACLES_2D, [FIXED16, SPONGE]),
    "populations": (OBSTACLES_3D, [POPULATIONS]),
    "populations d3q27 fp64": (
        OBSTACLES_3D,
        [D3Q27, "numerics.precision=fp64", "numerics.collision=bgk", FORCE, EDDIES, SPONGE],
    ),
    "populations along x": (OBSTACLES_3D, [POPULATIONS, D3Q27, *LONG]),
    "moments": (OBSTACLES_3D, [MOMENTS]),
    "moments with everything": (OBSTACLES_3D, [MOMENTS, D3Q27, FORCE, EDDIES, SPONGE]),
    "moments along x": (OBSTACLES_3D, [MOMENTS, FORCE, *LONG]),
    "modelled walls, held": (OBSTACLES_3D, [MOMENTS, *TURBULENT]),
    "modelled walls, populations": (OBSTACLES_3D, [POPULATIONS, *TURBULENT]),
    "modelled walls, 2d": (OBSTACLES_2D, [FIXED16, "fluid.kinematic_viscosity=1e-6"]),
    "fixed16": (OBSTACLES_3D, [FIXED16, EDDIES]),
    "fixed16 shared": (OBSTACLES_3D, [FIXED16, D3Q27, SHARED]),
    "periodic populations": (SHEAR_WAVE, [POPULATIONS, "constants.n=14", "time.steps=37"]),
    "periodic moments": (SHEAR_WAVE, [MOMENTS, "constants.n=14", "time.steps=37"]),
}


def fingerprint(run):
    return run.hash, run.files("history.csv", "*.vtk")


@pytest.mark.parametrize("name", VARIANTS)
def test_ranks_and_threads(whorl, name):
    case, settings = VARIANTS[name]
    alone = fingerprint(whorl.run(case, *settings, threads=1))
    on_cpu = [{"threads": 3}, {"ranks": 5}] * (whorl.backend == "cpu")  # on a GPU each rank takes long to start
    for shares in [{"ranks": 2}, {"ranks": 3}, *on_cpu]:
        assert fingerprint(whorl.run(case, *settings, **shares)) == alone, shares


@pytest.mark.parametrize("name", ["populations d3q27 fp64", "moments with everything", "periodic populations"])
def test_ranks_that_meet_at_edges(whorl, name):
    case, settings = VARIANTS[name]
    assert fingerprint(whorl.run(case, *settings, ranks=6)) == fingerprint(whorl.run(case, *settings))


def test_the_hash_sees_a_small_change(whorl):
    assert whorl.run(OBSTACLES_3D).hash != whorl.run(OBSTACLES_3D, "bodies.ball.spin.rate=1.0001").hash


def test_a_held_velocity_resumes(whorl):
    whole = whorl.run(OBSTACLES_3D, *TURBULENT)
    for steps in (64, 77):
        first = whorl.run(OBSTACLES_3D, *TURBULENT, f"time.steps={steps}", "time.checkpoint_every=9")
        assert whorl.resume(first, OBSTACLES_3D, *TURBULENT, ranks=2).hash == whole.hash


@pytest.mark.parametrize(
    "name",
    [
        "2d populations",
        "2d moments",
        "populations",
        "moments with everything",
        "modelled walls, held",
        "fixed16 shared",
    ],
)
def test_watching_changes_nothing(whorl, name):
    """On a GPU this also compares replayed steps with launched ones."""
    case, settings = VARIANTS[name]
    seldom = whorl.run(case, *settings, "time.history_every=100")
    assert whorl.run(case, *settings, "time.history_every=1e-9").hash == seldom.hash
    assert whorl.run(case, *settings, "time.history_every=100", flags=["--timings"]).hash == seldom.hash


def test_totals_from_the_sweep_equal_those_on_their_own(whorl):
    with_files = whorl.run(OBSTACLES_3D, POPULATIONS, SPONGE, 'outputs.cut={type="slice"; every=0.03;}')
    assert with_files.files("history.csv") == whorl.run(OBSTACLES_3D, POPULATIONS, SPONGE).files("history.csv")


@pytest.mark.parametrize(
    "name", ["2d moments", "moments", "moments with everything", "modelled walls, held", "fixed16", "periodic moments"]
)
def test_shared_buffers(whorl, name):
    case, settings = VARIANTS[name]
    double, shared = whorl.run(case, *settings), whorl.run(case, *settings, SHARED)
    assert fingerprint(shared) == fingerprint(double)
    assert shared.summary["numerics"]["buffers"] == "shared"
    assert shared.summary["memory_bytes"] < double.summary["memory_bytes"]


@pytest.mark.parametrize("name", ["2d moments", "moments", "moments with everything", "moments along x"])
def test_moments_are_the_same_flow_as_populations(whorl, name):
    case, settings = VARIANTS[name]
    moments, populations = whorl.run(case, *settings), whorl.run(case, *settings, POPULATIONS)
    assert moments.vtk()["velocity"] == approx(populations.vtk()["velocity"], abs=1e-5)
    for result in populations.summary["results"]:
        assert moments[result] == approx(populations[result], rel=1e-3, abs=1e-4), result


@pytest.mark.parametrize("name", ["2d moments", "populations", "moments", "moments with everything", "fixed16"])
def test_launch_shapes(whorl, gpu, monkeypatch, name):
    """The tuner chooses, then its cache does, and then the test."""
    case, settings = VARIANTS[name]
    monkeypatch.delenv("WHORL_SHAPE")
    choices = [{}, {}, *({"WHORL_SHAPE": str(shape)} for shape in (0, 5, 10, 15))]
    assert len({whorl.run(case, *settings, env=choice).hash for choice in choices}) == 1


@pytest.mark.parametrize("collision", ["bgk", "trt", "regularized"])
@pytest.mark.parametrize(
    ("case", "settings"),
    [(OBSTACLES_2D, []), (OBSTACLES_3D, [FORCE]), (OBSTACLES_3D, [D3Q27, EDDIES, SPONGE])],
    ids=["D2Q9", "D3Q19", "D3Q27"],
)
def test_cpu_and_cuda_agree(whorl, gpu, case, settings, collision):
    settings = [*settings, "numerics.precision=fp64", f"numerics.collision={collision}"]
    cuda, cpu = whorl.run(case, *settings), whorl.run(case, *settings, backend="cpu")
    worst = max(np.abs(cuda.vtk()[name] - cpu.vtk()[name]).max() for name in ("velocity", "pressure"))
    print(f"the back ends differ by {worst:.1e}")
    assert worst < 1e-10
    assert cuda["ball.cd"] == approx(cpu["ball.cd"], rel=1e-10)


def test_cpu_and_cuda_agree_at_modelled_walls(whorl, gpu):
    cuda, cpu = (whorl.run(OBSTACLES_3D, MOMENTS, *TURBULENT, backend=backend) for backend in ("cuda", "cpu"))
    assert cuda.vtk()["velocity"] == approx(cpu.vtk()["velocity"], abs=0.01)
    assert cuda["ball.cd"] == approx(cpu["ball.cd"], rel=0.003)
