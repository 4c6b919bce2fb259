"""The volume and the centroid of a phase, and the gauges, against shapes that are known exactly."""

import re

import numpy as np
import pytest
from harness import need_models
from pytest import approx

TANK = """
domain = { size = (2, 1); spacing = 0.03125; };
fluid = { density = 1000; kinematic_viscosity = 0.001; };
reference = { velocity = 1; length = 1; };
gravity = (0, -9.81);
time = { steps = 0; };
outputs = { final = false; };
"""
IN_3D = "domain.size=(2, 1, 1)", "domain.spacing=0.0625", "gravity=(0, 0, -9.81)"


def filled(phase, where, density=2000):
    need_models(phase)
    fluid = f"density={density}; kinematic_viscosity=0.001; surface_tension=0.07;" if phase == "second_fluid" else ""
    return f'{phase}={{where="{where}"; {fluid}}}'


@pytest.fixture(params=["liquid", "second_fluid"])
def phase(request):
    return request.param


def test_gauges_resolve_a_wave_far_below_a_cell(whorl, phase):
    places = [0, 0.37, 1, 1.613, 2]
    gauges = "".join(f"g{i}=({x}, 0.25);" for i, x in enumerate(places))
    run = whorl.run(TANK, filled(phase, "y < 0.51 + 0.003 * cos(pi * x)"), f"gauges={{{gauges} high=(0.5, 0.9);}}")
    heights = [run[f"g{i}.height"] for i in range(len(places))]
    assert heights == approx(0.26 + 0.003 * np.cos(np.pi * np.array(places)), abs=6e-5)
    assert run["high.height"] == approx(-0.39, abs=6e-5)
    assert run[f"{phase}.volume"] == approx(1.02, rel=1e-4)
    assert [run[f"{phase}.{name}"] for name in "xyz"] == approx([1, 0.255, 0], abs=0.002)


def test_gauges_stand_against_a_tilted_gravity_in_3d(whorl):
    settings = filled("liquid", "z + 0.25 * x + 0.125 * y < 0.8"), "gauges={g=(0.9, 0.45, 0.2);}"
    run = whorl.run(TANK, *IN_3D, "gravity=(-2, -1, -8)", *settings)
    assert run["g.height"] == approx((0.8 - 0.2 - 0.225 - 0.05625) / np.linalg.norm([0.25, 0.125, 1]), abs=0.002)


def test_the_report_of_a_draining_tank(whorl):
    hole = 'boundaries={hole={on="y-"; type="pressure"; pressure=0; where="x < 0.25";};}'
    block = 'bodies={block={shape="box"; min=(1.25, -1); max=(1.5, 0.125);};}'
    settings = filled("liquid", "y < 0.6"), hole, block, "gauges={g=(1, 0);}", "time={end=1;}", "reference.velocity=3"
    run = whorl.run(TANK, *settings)
    page, last = (run.folder / "report.html").read_text(), run.summary["results"]["g.height"]["last"]
    assert run.summary["answer"][:3] == ["g.height", "liquid.volume", "block.fx"]
    assert f"<b>{last:.4g} m</b>" in page and "not settled" in page and "still drifts" not in page
    assert float(re.search(r"closes to (\S+)%", page)[1]) < 1


def test_solids_count_only_under_the_liquid(whorl):
    bodies = """bodies={
        sunk={shape="box"; min=(0.25, 0.125); max=(0.5, 0.25);}; step={shape="box"; min=(0.75, -1); max=(1, 0.25);};
        roof={shape="box"; min=(0.25, 0.75); max=(1, 0.875);}; shore={shape="box"; min=(1.5, -1); max=(3, 0.625);};}"""
    gauges = "gauges={a=(0.4, 0); b=(0.9, 0); side=(1.5, 0); dry=(1.8, 0);}"
    run = whorl.run(TANK, filled("liquid", "y < 0.51"), bodies, gauges)
    assert [run[f"{name}.height"] for name in ("a", "b", "side", "dry")] == approx([0.51, 0.51, 0.51, 0.625], abs=1e-4)
    assert run["liquid.volume"] == approx(1.5 * 0.51 - 0.25 * 0.125 - 0.25 * 0.25, rel=1e-4)


@pytest.mark.parametrize("where", ["y < 0.4", "y > 0.4"])
@pytest.mark.parametrize("density", [500, 2000])
def test_gauges_find_the_interface_whichever_fluid_is_below(whorl, where, density):
    run = whorl.run(TANK, filled("second_fluid", where, density), "gauges={g=(1, 0);}")
    assert run["g.height"] == approx(0.4, abs=1e-3)


def test_a_drop_on_a_periodic_face_has_its_own_centroid(whorl, phase):
    drop = filled(phase, "min(abs(x - 1.9), abs(x + 0.1))^2 + (y - 0.5)^2 < 0.09")
    run = whorl.run(TANK, 'domain.periodic=("x", "y")', "gravity=(0, 0)", "initial={velocity=(0.5, -0.25);}", drop)
    assert [run[f"{phase}.{name}"] for name in ("x", "y", "ux", "uy")] == approx([1.9, 0.5, 0.5, -0.25], abs=1e-3)


def test_the_history_is_the_same_on_any_ranks_and_through_a_restart(whorl, phase):
    settings = filled(
        phase, "y > 0.5 + 0.1 * sin(pi * x)" if phase == "second_fluid" else "y < 0.5 + 0.1 * sin(pi * x)", 500
    )
    settings = settings, "gauges={g=(1, 0); h=(0, 0.1);}", 'domain.periodic=("x")'
    whole = whorl.run(TANK, *settings, "time.steps=400")
    assert set(np.diff(whole.table()["step"])) == {20}
    half = whorl.run(TANK, *settings, "time.steps=200", "time.checkpoint_every=100", ranks=3)
    assert whorl.resume(half, TANK, *settings, "time.steps=400").files("history.csv") == whole.files("history.csv")


def test_bad_gauges_and_names_are_refused(whorl):
    assert "no surface to measure" in whorl.refusal(TANK, "gauges={g=(1, 0);}")
    pool = filled("liquid", "y < 0.5")
    assert "outside the domain" in whorl.refusal(TANK, pool, "gauges={g=(1, -0.5);}")
    wall = 'bodies={wall={shape="box"; min=(1.5, -1); max=(3, 2);};}'
    assert "no fluid over or under" in whorl.refusal(TANK, pool, wall, "gauges={g=(1.8, 0);}")
    assert "uses this name" in whorl.refusal(TANK, pool, "probes={liquid=(1, 0.2);}")
    whorl.check(TANK, pool, "probes={second_fluid=(1, 0.2);}")
