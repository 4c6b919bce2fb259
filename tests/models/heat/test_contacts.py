"""Gaps, thin and enclosed bodies, and walls that lose heat to their surroundings, against resistances in series."""

import re

import numpy as np
import pytest
from harness import binary_stl, box_triangles
from pytest import approx

# The fluid's conductivity is 1. The cells' centres lie at 0.025, 0.075 and so on.
STILL = """
domain = { size = (1, 0.2); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 1; };
heat = { diffusivity = 1; heat_capacity = 1; };
reference = { velocity = 1; length = 1; };
initial = { temperature = 300; };
time = { end = 6; };
boundaries = { cold = { on = "x+"; type = "wall"; temperature = 300; }; };
"""
HOT = 'boundaries.hot={on="x-"; type="wall"; temperature=301;}'
LOSING = 'boundaries.cold={on="x+"; type="wall"; heat_transfer_coefficient=4; ambient_temperature=299;}'


def slab(name, low, high, more):
    return f'bodies.{name}={{shape="box"; min=({low}, -1); max=({high}, 1); {more}}}'


def chip(high):
    """It passes 1 W/m² along x."""
    return slab("chip", -1, high, "conductivity=1e3; heat=0.2;")


@pytest.mark.parametrize(
    ("low", "high"),
    [(0.4, 0.405), (0.38, 0.42), (0.423, 0.427), (0.424, 0.45), (0.41, 0.425), (0.425, 0.44), (0.39, 0.46)],
    ids=["no cell", "across a face", "round a centre", "near a centre", "up to a centre", "from a centre", "wide"],
)
def test_a_gap_conducts_through_its_fluid(whorl, low, high):
    run = whorl.run(STILL, chip(low), slab("sink", high, 0.8, "conductivity=1e3;"), "time.end=12")
    across = run["chip.surface_T"] - run["sink.T"] - (0.8 - high) / 2e3
    assert across == approx(high - low, rel=0.01) and run["cold.heat_flow"] == approx(-0.2, rel=0.005)


@pytest.mark.parametrize("radius", [0.49, 0.47])
def test_a_curved_gap_conducts_to_a_fixed_temperature(whorl, radius):
    bodies = (
        'bodies={tube={shape="cylinder"; center=(0, 0); radius=0.5; temperature=300;};'
        f' rod={{shape="cylinder"; center=(0, 0); radius={radius}; conductivity=1e4; heat=100;}};}}'
    )
    run = whorl.run(STILL, 'domain={spacing=0.0317; fluid_inside="tube";}', "boundaries=", bodies, "time.end=0.5")
    assert run["rod.T"] - 300 == approx(100 * np.log(0.5 / radius) / (2 * np.pi), rel=0.03)


def test_a_gap_to_a_wall_conducts(whorl):
    run = whorl.run(STILL, slab("chip", 0.5, 0.99, "conductivity=1e4; heat=0.2;"))
    assert (run["chip.T"] - 300, run["cold.T"]) == approx((0.01, 300), rel=0.01)


def test_a_gap_on_a_coarser_level_conducts_once(whorl):
    """It holds a centre of the elements' level, and none of its own."""
    fine = "refine.r={level=1; min=(0.7, 0); max=(1, 0.2);}"
    run = whorl.run(
        STILL,
        slab("chip", 0.1, 0.2, "conductivity=1e4; heat=0.2;"),
        slab("sink", 0.22, 0.85, "conductivity=1e4;"),
        fine,
        "time.end=2",
    )
    assert run["chip.T"] - run["sink.T"] == approx(0.02, rel=0.01)


@pytest.mark.parametrize("thickness", [0.005, 0.0005])
def test_a_thin_pad_has_its_resistance(whorl, thickness):
    (whorl.folder / "pad.stl").write_bytes(binary_stl(box_triangles((0.41, -1, -1), (0.41 + thickness, 1, 1))))
    pad = f'bodies.pad={{stl="pad.stl"; conductivity={thickness};}}'
    run = whorl.run(STILL, chip(0.41), pad, slab("sink", 0.41 + thickness, 0.8, "conductivity=1e3;"))
    assert (run["chip.T"], run["pad.max_T"], run["pad.T"]) == approx((301.2, 301.2, 300.7), abs=0.015)
    assert run["pad.surface_T"] == approx(300.7, abs=0.015) and not run.warnings
    assert run["chip.surface_T"] == approx(run["chip.T"], abs=1e-3)


def test_a_die_within_a_package_heats_it(whorl):
    die = slab("die", 0.205, 0.215, "conductivity=100; heat=0.2;")
    run = whorl.run(STILL, die, slab("package", -1, 0.8, "conductivity=0.5;"))
    assert run["die.max_T"] - 300 == approx(0.2 + 0.59 / 0.5, abs=0.05 / 0.5)  # to within a cell
    assert run["cold.heat_flow"] == approx(-0.2, rel=0.005)


def test_a_cold_pipe_within_a_plate_cools_it(whorl):
    plate = slab("plate", -1, 0.8, "conductivity=0.5;")
    run = whorl.run(STILL, HOT, plate, slab("pipe", 0.4, 0.5, "temperature=302;"))
    assert (run["plate.heat_flow"], run["pipe.T"]) == approx((0.2 * 2 / (0.3 / 0.5 + 0.2), 302), rel=0.01)


@pytest.mark.parametrize(
    ("more", "resistance"),
    [
        ([LOSING], 1.25),
        ([LOSING, "numerics.frozen_flow=false"], 1.25),
        ([LOSING, slab("a", 0.6, 2, "conductivity=2;")], 1.05),
        ([LOSING, slab("a", 0.6, 0.99, "conductivity=2;")], 1.055),
        (["boundaries.cold=", slab("a", 0.613, 2, "heat_transfer_coefficient=4; ambient_temperature=299;")], 0.863),
        (
            [
                'boundaries.cold={on=("y-", "y+"); type="slip";}',
                slab("a", 0.6, 2, "conductivity=2; heat_transfer_coefficient=4; ambient_temperature=299;"),
            ],
            1.05,
        ),
    ],
    ids=["wall", "not frozen", "under a solid", "behind a gap", "body", "solid"],
)
def test_a_wall_and_its_surroundings_are_in_series(whorl, more, resistance):
    assert whorl.run(STILL, HOT, *more)["hot.heat_flow"] == approx(0.2 * 2 / resistance, rel=0.003)


def test_a_wall_loses_the_same_in_the_long_steps_of_a_frozen_flow(whorl):
    run = whorl.run(STILL, HOT, LOSING, "heat={diffusivity=0.1; heat_capacity=10;}", "time.end=20")
    assert float(re.search(r"in steps of up to (\S+) s", run.stdout)[1]) > 5 * 20 / run.summary["steps"]
    assert run["hot.heat_flow"] == approx(0.2 * 2 / 1.25, rel=0.003)


def test_a_wall_that_only_a_solid_touches_has_that_s_temperature(whorl):
    run = whorl.run(STILL, HOT, LOSING, slab("a", 0.6, 2, "conductivity=2;"))
    assert run["cold.T"] - 299 == approx(2 / 1.05 / 4, rel=0.003)


def test_a_tube_loses_heat_over_its_true_area(whorl):
    """The surroundings are at the initial temperature."""
    bodies = (
        'bodies={tube={shape="cylinder"; center=(0, 0); radius=0.5; heat_transfer_coefficient=5;};'
        ' rod={shape="cylinder"; center=(0, 0); radius=0.2; conductivity=1e4; heat=1;};}'
    )
    run = whorl.run(STILL, 'domain={spacing=0.0317; fluid_inside="tube";}', "boundaries=", bodies, "time.end=2")
    assert run["tube.T"] - 300 == approx(1 / (5 * np.pi), rel=0.02)


def test_a_round_solid_loses_heat_over_its_true_area(whorl):
    """It lies within a body that stands for the surroundings."""
    room = slab("room", -1, 0.8, "heat_transfer_coefficient=5;")
    rod = 'bodies.rod={shape="cylinder"; center=(0.41, 0.1); radius=0.08; conductivity=1e4; heat=1;}'
    run = whorl.run(STILL, room, rod, "time.end=0.1")
    assert run["rod.T"] - 300 == approx(1 / (5 * 0.16 * np.pi), rel=0.02)


def test_a_part_loses_heat_on_its_dry_side_alone(whorl):
    """The edges lie on quarters of cells, to which areas are measured. The cavity's faces point inwards."""
    cavity = box_triangles((-0.3, -0.3, -0.3), (0.3, 0.3, 0.3))
    shell = [*box_triangles((-0.425, -0.425, -0.425), (0.425, 0.425, 0.425)), *(triangle[::-1] for triangle in cavity)]
    (whorl.folder / "shell.stl").write_bytes(binary_stl(shell))
    domain = "domain={fluid_at=(0, 0, 0); origin=(-0.5, -0.5, -0.5); size=(1, 1, 1); spacing=0.1;}"
    body = 'bodies.shell={stl="shell.stl"; conductivity=1e3; heat=10; heat_transfer_coefficient=5;}'
    run = whorl.run(STILL, domain, "boundaries=", body, "time.end=1")
    assert run["shell.T"] - 300 == approx(10 / (5 * 6 * 0.85**2), rel=0.005)


def test_a_wall_loses_what_it_gets_by_radiation_too(whorl):
    hot = 'boundaries.hot={on="x-"; type="wall"; temperature=400; emissivity=1;}'
    run = whorl.run(STILL, hot, LOSING, "boundaries.cold.emissivity=1", 'domain.periodic="y"')
    wall = run["cold.T"]
    assert 4 * (wall - 299) == approx(400 - wall + 5.670374e-8 * (400**4 - wall**4), rel=0.005)


def test_a_body_that_moves_loses_heat(whorl):
    def rod(more):
        more += "heat_transfer_coefficient=2; ambient_temperature=310;"
        body = f'bodies.rod={{shape="cylinder"; center=(0.4, 0.3); radius=0.15; {more}}}'
        return whorl.run(STILL, "domain.size=(1, 0.6)", body, "time.end=2")["rod.heat_flow"]

    assert rod('displacement=("0.001*t", 0);') == approx(rod(""), rel=0.03)


def test_ranks_and_restarts_change_no_bit_of_gaps_and_losses(whorl):
    losing = LOSING.replace("=4", '="4 + y"').replace("299", '"299 - t"')
    case = [STILL, losing, chip(0.4), slab("sink", 0.405, 0.8, "conductivity=3;")]
    whole = whorl.run(*case, "time={steps=90;}")
    first = whorl.run(*case, "time={steps=27; checkpoint_every=9;}", ranks=2)
    resumed = whorl.resume(first, *case, "time={steps=90;}")
    assert resumed.hash == whole.hash and resumed["sink.max_T"] == whole["sink.max_T"] > 300


@pytest.mark.parametrize(
    ("settings", "warns"),
    [
        ([chip(0.4)], True),
        (['boundaries.cold={on="x+"; type="wall"; heat_flux=-2;}', chip(0.4)], True),
        (['boundaries.cold={on="x+"; type="wall"; heat_flux=-1;}', chip(0.4)], False),
        (['sources.s={shape="box"; min=(0, 0); max=(0.2, 0.2); heat=1;}'], True),
        ([LOSING, chip(0.4)], False),
    ],
)
def test_heat_without_a_way_out_is_warned_of(whorl, settings, warns):
    assert any("has no way" in line for line in whorl.check(STILL, "boundaries=", *settings).warnings) == warns


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("boundaries.cold.heat_transfer_coefficient=-1", "0 or more"),
        ("boundaries.cold.heat_transfer_coefficient=", "needs `heat_transfer_coefficient`"),
        ("boundaries.cold.temperature=300", "call this `ambient_temperature`"),
        ("boundaries.cold.heat_flux=1", "divide it by that"),
        ('boundaries.cold={on="x+"; type="pressure"; pressure=0; heat_transfer_coefficient=1;}', "make it a wall"),
        (
            'bodies.a={shape="box"; min=(0.2, 0.05); max=(0.5, 0.15); conductivity=1; heat_transfer_coefficient=1;}',
            "reaches out",
        ),
        (slab("a", 2, 2.01, "conductivity=1;"), "from (2, -1) to (2.01, 1) m, and meets no cell"),
    ],
)
def test_what_cannot_lose_heat_is_refused(whorl, setting, message):
    assert message in whorl.run(STILL, LOSING, setting, status=2).stderr
