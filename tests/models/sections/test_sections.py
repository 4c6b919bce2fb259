"""Sections, the mixing index and the loss coefficient, against exact solutions."""

import numpy as np
import pytest
from harness import need_models
from pytest import approx

CHANNEL = """
domain = { size = (4, 1); spacing = 0.05; };
fluid = { density = 2; kinematic_viscosity = 0.1; };
reference = { velocity = 1; length = 1; };
time = { end = 15; ramp = 1; };
boundaries = {
  in = { on = "x-"; type = "flow_rate"; flow_rate = 1; };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
outputs = { final = false; };
"""
GRADIENT = 12 * 2 * 0.1
STREAMS = """
domain = { size = (1e-3, 2e-4); spacing = "2e-4 / 32"; };
fluid = { density = 1000; kinematic_viscosity = 1e-6; };
reference = { velocity = 0.01; length = 2e-4; };
time = { end = 0.15; };
species = { dye = { diffusivity = 4e-10; }; };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = (0.01, 0); species = { dye = "y < 1e-4 ? 1 : 0"; }; };
  sides = { on = ("y-", "y+"); type = "slip"; };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
sections = { cut = { normal = "x"; at = 0.9e-3; }; };
outputs = { final = false; };
"""


def test_poiseuille_s_flow_on_straight_tilted_and_limited_sections(whorl, storage):
    sections = """sections={
        a={normal="x"; at=1.513;}; b={normal=(-1, 0); at=(2.5, 7);}; tilted={normal=(2, 1); at=(2, 0.5);};
        half={normal="x"; at=2; max=(9, 0.5);}; along={normal="y"; at=0.3; min=(1, 0); max=(3, 1);};
        end={normal="x"; at=4;};}"""
    run = whorl.run(CHANNEL, storage, sections)
    flows = [run[f"{name}.flow_rate"] for name in ("a", "b", "tilted", "half", "along", "end")]
    assert flows == approx([1, -1, 1, 0.5, 0, 1], abs=0.003)
    assert run["a.p"] - run["b.p"] == approx(GRADIENT * 0.987, rel=0.01)
    # A parabola carries 54/35 of the kinetic energy of a plug.
    assert (run["a.total_p"] - run["a.p"], run["out.total_p"] - run["out.p"]) == approx((54 / 35,) * 2, rel=0.02)
    assert run["flow.loss_coefficient"] == approx(4 * GRADIENT, rel=0.02)


def test_the_loss_leaves_out_the_weight_and_the_change_of_speed(whorl):
    step = 'bodies.step={shape="box"; min=(2, -1); max=(5, 0.5);}'
    level, upright = whorl.run(CHANNEL, step), whorl.run(CHANNEL, step, "drive.acceleration=(-9, -4)")
    assert level["flow.loss_coefficient"] == approx(level["flow.pressure_drop"] + 1 - 2**2, rel=1e-3)
    assert upright["flow.pressure_drop"] > level["flow.pressure_drop"] + 60
    assert upright["flow.loss_coefficient"] == approx(level["flow.loss_coefficient"], rel=1e-3)


def test_kv_is_that_of_a_screen_s_loss_in_any_fluid(whorl):
    case = """
        domain = { size = (0.4, 0.1, 0.1); spacing = 0.0125; };
        fluid = { density = 800; kinematic_viscosity = 0.002; };
        reference = { velocity = 1; length = 0.1; };
        time = { end = 4; };
        boundaries = {
          in = { on = "x-"; type = "velocity"; velocity = (1, 0, 0); };
          out = { on = "x+"; type = "pressure"; pressure = 0; };
          sides = { on = ("y-", "y+", "z-", "z+"); type = "slip"; };
        };
        zones = { screen = { shape = "box"; min = (0.2, 0, 0); max = (0.21, 0.1, 0.1); screen = { loss = 4; }; }; };
    """
    run = whorl.run(case)
    assert run["flow.loss_coefficient"] == approx(4, rel=0.02)
    assert run["flow.kv"] == approx(3600 * 0.01 * np.sqrt(2 * 1e5 / (1000 * 4)), rel=0.01)


def test_two_streams_side_by_side_have_the_exact_mixing_index(whorl):
    need_models("heat")
    run = whorl.run(STREAMS)
    n = np.arange(1, 4001, 2)
    variance = np.sum(2 / (np.pi * n) ** 2 * np.exp(-2 * (np.pi * n / 2e-4) ** 2 * 4e-10 * 0.09))
    assert run["cut.dye_mixing"] == approx(1 - np.sqrt(variance) / 0.5, rel=0.05)
    assert (run["cut.dye"], run["cut.dye_cov"]) == approx((0.5, np.sqrt(variance) / 0.5), rel=0.005)


def test_the_mixing_index_counts_from_the_streams_that_flow_in(whorl):
    need_models("heat")
    settings = ['boundaries.in.species.dye="y < 0.5e-4 ? 7 : 3"', "domain.spacing=1.25e-5", "time.end=0.2"]
    run = whorl.run(STREAMS, *settings, "species.dye.diffusivity=1e-13")
    assert (run["cut.dye"], run["cut.dye_mixing"], run["out.dye_mixing"]) == approx((4, 0, 0), abs=0.01)


def test_ranks_and_levels_keep_the_sums_and_a_section_may_be_added_on_resuming(whorl):
    fine = "refine={middle={min=(1.5, -1); max=(2.5, 0.5); level=1;};}"
    sections = (
        'sections={across={normal="x"; at=2;}; edge={normal="x"; at=1.5;}; tilted={normal=(3, 1); at=(1.5, 0.4);};}'
    )
    one = whorl.run(CHANNEL, fine, sections, "time.end=6")
    part = whorl.run(CHANNEL, fine, "time.end=3", "time.checkpoint_every=3")
    two = whorl.resume(part, CHANNEL, fine, sections, "time.end=6", ranks=2)
    for name in ("across", "edge", "tilted"):
        assert one[f"{name}.flow_rate"] == approx(1, rel=0.01)
        assert (two[f"{name}.flow_rate"], two[f"{name}.total_p"]) == (one[f"{name}.flow_rate"], one[f"{name}.total_p"])


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ('normal="x"; at=40;', "cuts no fluid"),
        ("normal=(1, 1); at=2;", "give a point"),
        ('normal="z"; at=0;', "2D"),
        ('normal="x"; at=2; min=(0, 1); max=(4, 0);', "swap"),
        ('normal="x";', "at"),
    ],
)
def test_a_bad_section_is_refused(whorl, section, words):
    assert words in whorl.refusal(CHANNEL, f"sections.cut={{{section}}}")


def test_an_inlet_downstream_does_not_count_in_the_mixing_index(whorl):
    need_models("heat")
    settings = [
        "species.dye={diffusivity=0.01;}",
        'boundaries.in.species={dye="y < 0.5";}',
        'sections.s={normal="x"; at=1;}',
    ]
    tap = 'boundaries.tap={on="y+"; where="x > 3 && x < 3.5"; type="flow_rate"; flow_rate=0.01; species={dye=99;};}'
    assert whorl.run(CHANNEL, *settings, tap)["s.dye_mixing"] == approx(
        whorl.run(CHANNEL, *settings)["s.dye_mixing"], rel=0.01
    )


def test_the_loss_has_the_error_of_a_narrow_gap(whorl):
    results = whorl.run(
        CHANNEL,
        'bodies.post={shape="cylinder"; center=(2, 0.5); radius=0.33;}',
        "time.end=3",
        "boundaries.in.flow_rate=0.1",
    ).summary["results"]
    shares = [
        results[name]["grid_error"] / results[name]["mean"]
        for name in ("in.p", "flow.pressure_drop", "flow.loss_coefficient")
    ]
    assert shares[0] > 0.02 and shares == approx([shares[0]] * 3)


def test_air_comes_in_by_both_vents_of_a_room_with_an_extract(whorl):
    vents = """boundaries={a={on="x-"; where="y > 0.6"; type="pressure"; pressure=0;};
        b={on="x+"; where="y < 0.4"; type="pressure"; pressure=0;};
        fan={on="y+"; where="abs(x - 3) < 0.2"; type="flow_rate"; flow_rate=-0.4; profile="flat";};}"""
    run = whorl.run(CHANNEL, vents, "fluid.kinematic_viscosity=1e-3", "time.end=40")
    assert (run["a.flow_rate"], run["b.flow_rate"]) == approx((0.2, 0.2), abs=0.06)
