"""Water under air with pressure boundaries, and slips in the keys of a phase."""

import numpy as np
import pytest
from harness import need_models
from PIL import Image
from pytest import approx

TANK = """
domain = { size = (1, 0.4); spacing = 0.02; };
fluid = { material = "water"; };
reference = { velocity = 1.5; length = 0.25; };
gravity = (0, -9.81);
time = { end = 0.8; };
"""
AIR = 'second_fluid={material="air"; where="y > 0.24";}'
OPEN = 'type="pressure"; pressure=0;'


@pytest.fixture(autouse=True)
def models():
    need_models("second_fluid", "liquid")


@pytest.mark.parametrize("top", [[], [f'boundaries.top={{on="y+"; {OPEN}}}']])
def test_a_pool_pours_out_at_ritter_s_rate(whorl, top):
    table = whorl.run(TANK, AIR, f'boundaries={{side={{on="x+"; {OPEN}}};}}', *top).table()
    late = table[table["time"] > 0.4]
    rate = np.polyfit(late["time"], late["second_fluid.volume"], 1)[0]
    assert rate == approx(8 / 27 * np.sqrt(9.81 * 0.24**3), rel=0.1)
    assert np.abs(late["side.p"]).max() < 5


@pytest.mark.parametrize("absorbing", ["true", "false"])
def test_a_tap_fills_an_open_bucket(whorl, absorbing):
    tap = 'tap={on="y+"; type="velocity"; velocity=(0, -0.5); where="abs(x - 0.03) < 0.01";};'
    table = whorl.run(
        TANK,
        'second_fluid={material="air"; where=1;}',
        "domain={size=(0.06, 0.06); spacing=0.002;}",
        f'boundaries={{{tap} top={{on="y+"; {OPEN} absorbing={absorbing};}};}}',
        "time.end=0.1",
    ).table()
    assert 0.06**2 - table["second_fluid.volume"][-1] == approx(0.01 * 0.1, rel=0.03)
    assert np.abs(table["top.p"][table["time"] > 0.02]).max() < 10


def test_an_outlet_with_the_head_holds_the_level_through_a_ramp(whorl):
    head = "998.2 * 9.81 * max(0.24 - y, 0) + 1.2 * 9.81 * (0.4 - max(y, 0.24))"
    outlet = f'boundaries={{out={{on="x+"; type="pressure"; pressure="{head}";}};}}'
    table = whorl.run(TANK, AIR, outlet, "gauges={middle=(0.5, 0);}", "time.ramp=0.5").table()
    assert table["middle.height"] == approx(0.24, abs=5e-4)
    assert np.abs(table["out.flow_rate"]).max() < 2e-3


def test_default_pictures_draw_the_denser_fluid_blue(whorl):
    run = whorl.run(TANK, AIR, "time={steps=1;}", 'outputs={p={type="picture"; pixels=300;};}')
    for path in run.folder / "final.png", *run.folder.glob("p_*.png"):
        pixels = np.asarray(Image.open(path).convert("RGB"), int)
        column = pixels[:, pixels.shape[1] // 2]
        assert np.flatnonzero(column[:, 2] > column[:, 0] + 60).mean() > len(column) / 2


@pytest.mark.parametrize("phase", ["liquid={", 'second_fluid={material="air";'])
def test_slips_in_a_phase_are_named(whorl, phase):
    for where, cure in [
        ('"0.1 < y < 0.25"', "a < b && b < c"),
        ("0.25", "true (1) or false (0)"),
        ('"y - 0.25"', "true (1) or false (0)"),
        ('"y > 0.1 and y < 0.25"', "&& for and, || for or"),
        ('"!(y > 0.25)"', "== 0 for not"),
    ]:
        assert cure in whorl.refusal(TANK, f"{phase} where={where};}}")
    slips = whorl.check(TANK, f'{phase} where="y < 25"; surface_tension=72;}}')
    assert "fills the whole domain" in slips.stdout + slips.stderr and "mN/m" in slips.stdout + slips.stderr
    sound = whorl.check(TANK, f'{phase} where="(x < 0.5 ? y < 0.2 : y <= 0.1) == (y > 0) || x > 0.9";}}')
    assert "whole domain" not in sound.stdout + sound.stderr
