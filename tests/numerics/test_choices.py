"""The numerics that a case gets, and the warnings about them."""

import pytest
from cases import OBSTACLES_2D, STILL_BOX
from laminar import Passage
from pytest import approx


def test_defaults(whorl):
    def chosen(viscosity):
        return whorl.check(STILL_BOX, f"fluid.kinematic_viscosity={viscosity}").summary["numerics"]

    assert chosen(10)["tau"] == approx(1)
    assert (
        chosen(0.05).items()
        >= {"stencil": "D3Q19", "precision": "fp32", "turbulence": "none", "lattice_velocity": 0.05}.items()
    )
    assert chosen(1e-5).items() >= {"stencil": "D3Q27", "turbulence": "qr"}.items()
    assert chosen(0.05)["storage"] == ("moments" if whorl.backend == "cuda" else "populations")


def test_check_warns(whorl):
    def warnings(case, *settings):
        return " ".join(whorl.check(case, *settings).warnings)

    assert warnings(OBSTACLES_2D) == warnings(OBSTACLES_2D, "numerics.precision=fixed16") == ""
    pushed = ['domain.periodic=("x")', "boundaries=", "drive.acceleration=(1e-5, 0)"]
    assert "16 bits are too few" in warnings(OBSTACLES_2D, "numerics.precision=fixed16", *pushed)
    assert "x+ moves" in warnings(OBSTACLES_2D, "domain.spacing=0.06")
    assert "below the noise of fp32" in warnings(OBSTACLES_2D, "time.steady=1e-9")
    assert "Mach" in warnings(OBSTACLES_2D, "numerics.lattice_velocity=0.25")


def test_16_bits_count_what_leaves_their_range(whorl):
    spike = 'initial.velocity=("1 + 6*exp(-((x - 1.025)^2 + (y - 0.975)^2)/0.0005)", 0)'
    run = whorl.run(OBSTACLES_2D, "numerics.precision=fixed16", spike, "time.steps=0")
    assert run.summary["clipped"] == 1 and "left the range" in run.summary["warnings"][-1]
    assert run.vtk()["velocity"][20, 19, 0, 0] == approx(2.5, rel=1e-3)  # held at the edge, not wrapped


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_ranks_choose_their_own_threads(whorl, monkeypatch, ranks):
    one = whorl.run(OBSTACLES_2D)
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert whorl.run(OBSTACLES_2D, ranks=ranks).hash == one.hash


@pytest.mark.parametrize("drive", ["velocity", "flow_rate", "pressure", "force"])
@pytest.mark.parametrize("shape", ["slit", "pipe", "duct"])
def test_a_passage_gets_the_numerics_of_its_own_speed(whorl, shape, drive):
    right, high = (Passage(shape, drive, "water", 0, 1, 5, 1000, 0.01, times, False) for times in (1, 5))
    wanted, chosen = (whorl.check(passage.case()).summary["numerics"] for passage in (right, high))
    assert chosen["time_step"] == approx(wanted["time_step"], rel=0.25)
    for key in ("stencil", "collision", "turbulence", "wall_model"):
        assert chosen[key] == wanted[key]


@pytest.mark.slow_on_gpu
def test_such_a_passage_resumes_and_repeats_from_its_saved_case(whorl):
    passage = Passage("slit", "flow_rate", "water", 0, 1, 10, 700, 0.01, 5, False)
    whole = whorl.run(passage.case())
    assert max(map(abs, passage.errors(whole).values())) < 0.02 and not whole.warnings
    first = whorl.run(passage.case(), "time.steps=500", "time.checkpoint_every=1e9")
    assert whorl.resume(first, passage.case(), ranks=2).hash == whole.hash
    again = whorl.run(whole.folder / "case.cfg")
    assert again.hash == whole.hash and not again.warnings


def test_a_far_too_high_reference_changes_no_model(whorl):
    right, high = (Passage("slit", "force", "water", 0, 1, 5, 200, 0.01, times, False) for times in (1, 100))
    wanted, chosen = (whorl.check(passage.case()).summary["numerics"] for passage in (right, high))
    assert (chosen["precision"], chosen["turbulence"]) == (wanted["precision"], "none")
