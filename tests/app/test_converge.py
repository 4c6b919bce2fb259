"""Extrapolation over grids, and the warning of a drifting mean."""

import json

import numpy as np
from cases import VORTEX_2D
from harness import CONFIGS, ROOT
from pytest import approx


def test_a_vortex_extrapolates_to_its_exact_decay(whorl):
    settings = ["constants.n=24", "numerics.precision=fp64", "time={steps=288; average_from=100;}"]
    run = whorl.run(VORTEX_2D, *settings, command="converge", ranks=2)
    summary = run.summary
    assert summary["spacings"] == approx(2 * np.pi / np.array([24, 36, 54])) and summary["cells"] == [54, 54, 1]
    assert summary["numerics"]["tau"] == approx(0.56) and summary["steps"] == 288 * 2.25**2
    energy, exact = summary["results"]["flow.kinetic_energy"], np.exp(-4 * 0.05 * summary["time"]) / 4
    assert energy["order"] == approx(2, abs=0.3) and abs(energy["mean"] - exact) < energy["uncertainty"]
    assert abs(energy["extrapolated"] - exact) < 0.2 * abs(energy["mean"] - exact)
    assert all("uncertainty" in result for result in summary["results"].values())


def test_it_says_what_is_not_monotone(whorl):
    """The cells inside x < 0.33 end at 1/2, 1/4 and 3/8."""
    box = 'bodies.part={shape="box"; min=(-1, -1); max=(0.33, 9);}'
    settings = ["domain={size=(1, 1); spacing=0.5;}", box, "time={steps=0;}", "initial=", "numerics="]
    run = whorl.run(VORTEX_2D, *settings, command="converge", flags=["--ratio", "2"])
    volume = run.summary["results"]["part.volume"]
    assert volume["grids"] == approx([0.5, 0.25, 0.375]) and volume["convergence"] == "oscillating"
    assert volume["order"] is None and volume["uncertainty"] == approx(0.75) and "not monotone" in run.stdout


def test_bad_ratios(whorl):
    for ratio in ("1", "1,5", "nan"):
        assert "from 1.1 to 4" in whorl.refusal(VORTEX_2D, command="converge", flags=["--ratio", ratio])
    assert "belongs to: converge" in whorl.refusal(VORTEX_2D, flags=["--ratio", "2"])


def test_the_cylinder_extrapolates_to_its_reference(whorl, full):
    cd = whorl.run(CONFIGS / "cylinder.cfg", command="converge").summary["results"]["cylinder.cd"]
    print(cd)
    assert cd["extrapolated"] == approx(5.57953523, rel=0.003)
    assert abs(cd["extrapolated"] - 5.57953523) < cd["uncertainty"]


def test_a_drifting_mean_is_reported(whorl):
    lid = 'boundaries.lid={on="y+"; type="wall"; velocity=(1, 0);}'
    box = ["domain={size=(1, 1); spacing=0.1;}", "initial=", lid]
    early = whorl.run(VORTEX_2D, *box, "time={end=1; average_from=0.2; history_every=0.02;}")
    assert "still drifts" in early.summary["warnings"][0]
    settled = whorl.run(VORTEX_2D, *box, "time={end=20; average_from=10;}")
    assert settled.summary["warnings"] == []


def test_a_laminar_bluff_body_stays_without_the_wall_model(whorl):
    coarse = ["domain={size=(6, 4, 4); origin=(-2, -2, -2); spacing=0.25;}", "refine=", "time={steps=1;}"]
    run = whorl.run(ROOT / "validation" / "bluff.cfg", *coarse, command="converge")
    for grid in (1, 2, 3):
        summary = json.loads((run.folder / f"grid{grid}" / "summary.json").read_text())
        assert summary["numerics"]["backscatter"] and not summary["geometry"]["bodies"]["body"]["wall_model"]
