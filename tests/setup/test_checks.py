"""What the set-up measures and refuses before a run."""

import re

import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, STILL_BOX
from pytest import approx


def test_check_measures_the_blockage(whorl):
    tight, wide = (whorl.check(OBSTACLES_2D, f"domain.size=(6.7, {height})").summary for height in (2.9, 14))
    assert (tight["geometry"]["blockage"], wide["geometry"]["blockage"]) == approx((0.66 / 2.9, 0.66 / 14), rel=0.01)
    assert "of the cross-section" in tight["warnings"][0] and wide["warnings"] == []


@pytest.mark.parametrize("ranks", [1, 3])
def test_check_predicts_the_memory(whorl, storage, ranks):
    outputs = """outputs={ a = { type = "clusters"; above = { quantity = "q_criterion"; value = 1; }; };
                 b = { type = "volume"; quantities = ("reynolds_stress"); }; }"""
    checked = whorl.check(OBSTACLES_3D, storage, outputs, ranks=ranks)
    run = whorl.run(OBSTACLES_3D, storage, outputs, ranks=ranks)
    assert checked.summary["memory_bytes"] == run.summary["memory_bytes"]
    assert checked["ball.volume"] == run["ball.volume"]
    assert (checked.vtk("geometry")["solid"] == run.vtk()["solid"]).all()
    assert run.summary["allocations_in_loop"] == 0


def test_too_many_ranks(whorl):
    assert "fewer ranks" in whorl.refusal(STILL_BOX, "domain.spacing=4", ranks=3)


@pytest.mark.parametrize("periodic", ["()", '("x", "z")'])
def test_a_case_too_large_is_refused_with_a_spacing_that_fits(whorl, periodic):
    settings = [f"domain.periodic={periodic}", "domain.size=(4, 4, 6)", "numerics.precision=fp64"]
    refusal = whorl.refusal(STILL_BOX, *settings, "domain.spacing=1e-4", status=4)
    available, spacing = map(float, re.search(r"there are (\S+) GB; use domain.spacing = (\S+) ", refusal).groups())
    assert 0.6 < 96 / spacing**3 * 153e-9 / available < 0.95
    assert periodic == "()" or 2 / spacing == approx(round(2 / spacing), abs=1e-6)


def test_check_only_warns_of_a_case_too_large(whorl):
    """It may be meant for another machine. These running statistics would take over a terabyte."""
    means = '{type="volume"; quantities=("reynolds_stress", "rms_vorticity", "max_velocity", "rms_pressure");}'
    case = STILL_BOX + "outputs={" + "".join(f"m{i}={means};" for i in range(2000)) + "};"
    settings = ["domain.spacing=0.025", "numerics.precision=fp64"]
    assert "a run here would be refused" in whorl.check(case, *settings).stderr
    assert "fewer running means" in whorl.refusal(case, *settings, status=4)
