"""Grey radiation, against exact solutions."""

import numpy as np
import pytest
from harness import binary_stl, box_triangles
from pytest import approx
from scipy.optimize import brentq

SIGMA = 5.670374419e-8
# The fluid is at rest, and has a conductivity of 1 W/(m K).
STILL = """
domain = { size = (1, 1); spacing = "1/16"; };
fluid = { density = 1; kinematic_viscosity = 1; };
heat = { diffusivity = 1; heat_capacity = 1; };
reference = { velocity = 1; length = 1; };
initial = { temperature = 300; };
time = { steps = 2; };
outputs = { final = false; };
"""
CUBE = 'domain={size=(1, 1, 1); spacing="1/12";}'
SETTLED = "time={end=3;}"


def wall(name, on, more):
    return f'boundaries.{name}={{on={on}; type="wall"; {more}}}'


def black(hot, cold=300):
    return SIGMA * (hot**4 - cold**4)


def plates(hot):
    return [wall("hot", '"x-"', hot + " emissivity=0.8;"), wall("cold", '"x+"', "temperature=300; emissivity=0.3;")]


GAP = 1 / (1 / 0.8 + 1 / 0.3 - 1)


@pytest.mark.parametrize(
    "sides",
    [['domain.periodic=("y")'], ['boundaries.mirror={on=("y-", "y+"); type="slip";}']],
    ids=["periodic", "slip"],
)
def test_parallel_plates(whorl, sides):
    run = whorl.run(STILL, *plates("temperature=400;"), *sides)
    assert (run["hot.radiated_heat"], -run["cold.radiated_heat"]) == approx([GAP * black(400)] * 2, rel=1e-4)


@pytest.mark.parametrize("flux", [500, 50000, -100])
def test_a_given_flux_is_shared_by_the_fluid_and_the_radiation(whorl, flux):
    run = whorl.run(STILL, *plates(f"heat_flux={flux};"), 'domain.periodic=("y")', SETTLED)
    hot = brentq(lambda t: GAP * black(t) + t - 300 - flux, 1, 5000)
    assert run["hot.T"] - 300 == approx(hot - 300, rel=1e-3)
    assert (run["hot.heat_flow"], run["hot.radiated_heat"]) == approx((hot - 300, flux - hot + 300), rel=2e-3)


def test_an_insulated_shield_halves_the_radiation(whorl):
    """It is a conducting sheet, thinner than a cell, whose two sides see only a wall each."""
    shield = 'bodies.shield={shape="box"; min=(0.49, -1); max=(0.51, 2); conductivity=1e3; emissivity=1;}'
    walls = [
        wall("hot", '"x-"', "temperature=400; emissivity=1;"),
        wall("cold", '"x+"', "temperature=300; emissivity=1;"),
    ]
    run = whorl.run(STILL, *walls, shield, 'domain.periodic=("y")', SETTLED)
    assert run["hot.radiated_heat"] + run["hot.heat_flow"] == approx((black(400) + 100 / 0.49) / 2, rel=2e-3)


@pytest.mark.parametrize("rod", ["temperature=400;", "conductivity=50; heat=1200;"])
def test_concentric_cylinders(whorl, rod):
    bodies = (
        'bodies={tube={shape="cylinder"; center=(0, 0); radius=1; temperature=300; emissivity=0.4;};'
        f' rod={{shape="cylinder"; center=(0, 0); radius=0.4; emissivity=0.7; {rod}}};}}'
    )
    run = whorl.run(STILL, 'domain={spacing=0.0437; fluid_inside="tube";}', bodies, "time={end=1.5;}")
    hot = 400 if "temperature" in rod else run["rod.surface_T"]
    exact = 2 * np.pi * 0.4 * black(hot) / (1 / 0.7 + 0.4 * (1 / 0.4 - 1))
    assert run["rod.radiated_heat"] == approx(exact, rel=0.015)
    assert run["rod.radiated_heat"] == approx(-run["tube.radiated_heat"], rel=1e-9)
    if "heat" in rod:
        assert run["rod.radiated_heat"] + run["rod.heat_flow"] == approx(1200, rel=1e-3)


def test_a_small_ball_in_a_large_room(whorl):
    ball = 'bodies.ball={shape="sphere"; center=(0.45, 0.52, 0.5); radius=0.1; temperature=400; emissivity=0.6;}'
    room = wall("room", '("x-", "x+", "y-", "y+", "z-", "z+")', "temperature=300;")
    run = whorl.run(STILL, CUBE, ball, room, 'refine.skin={level=2; around="ball"; distance=0.03;}')
    area = 4 * np.pi * 0.01
    assert run["ball.radiated_heat"] == approx(area * black(400) / (1 / 0.6 + area / 6 * (1 / 0.9 - 1)), rel=0.015)


def test_the_view_factors_in_a_cube(whorl):
    """A face sees 0.19982 of the opposite one."""
    floor, lid = (
        wall("floor", '"z-"', "temperature=400; emissivity=1;"),
        wall("lid", '"z+"', "temperature=300; emissivity=1;"),
    )
    run = whorl.run(
        STILL, CUBE, floor, lid, wall("sides", '("x-", "x+", "y-", "y+")', "temperature=300; emissivity=1;")
    )
    assert run["floor.radiated_heat"] == approx(black(400), rel=1e-3)
    assert -run["lid.radiated_heat"] == approx(0.19982 * black(400), rel=0.015)


def test_black_fins_radiate_as_their_envelope(whorl):
    """They have three times its area, and see each other with the rest. Openings are black."""
    parts = [box_triangles((0.25, 0.25, -1), (0.75, 0.3125, 1))]
    parts += [box_triangles((x, 0.26, -1), (x + 0.03125, 0.75, 1)) for x in np.linspace(0.25, 0.71875, 6)]
    (whorl.folder / "sink.stl").write_bytes(binary_stl(np.concatenate(parts)))
    sink = 'bodies.sink={stl="sink.stl"; temperature=400; emissivity=1;}'
    ends = [
        'boundaries.in={on="x-"; type="pressure"; pressure=0;}',
        'boundaries.out={on="x+"; type="pressure"; pressure=0;}',
    ]
    walls = wall("walls", '("y-", "y+")', "temperature=300; emissivity=1;")
    run = whorl.run(STILL, 'domain.spacing="1/64"', sink, *ends, walls)
    assert run["sink.radiated_heat"] == approx(2 * black(400), rel=0.015)
    assert (run["in.radiated_heat"], run["out.radiated_heat"]) == approx([-0.5 * black(400)] * 2, rel=0.02)


def test_a_window_in_a_wall_is_seen_by_its_own_size(whorl):
    """By Hottel's crossed strings."""
    window = wall("window", '"y+"', 'where="x < 0.25"; temperature=300; emissivity=1;')
    rest = wall("rest", '("x-", "x+", "y+")', "temperature=300; emissivity=1;")
    run = whorl.run(STILL, window, rest, wall("floor", '"y-"', "temperature=400; emissivity=1;"))
    share = (np.hypot(0.25, 1) + np.sqrt(2) - 1 - np.hypot(0.75, 1)) / 2
    assert -run["window.radiated_heat"] == approx(share * black(400), rel=0.015)


def test_the_heat_of_a_chip_in_a_box_balances(whorl):
    """The walls that the case does not name pass what they absorb to the fluid."""
    chip = 'bodies.chip={shape="box"; min=(0.3, 0); max=(0.55, 0.13); material="silicon"; heat=300; emissivity=0.8;}'
    run = whorl.run(STILL, chip, wall("lid", '"y+"', "temperature=300;"), SETTLED)
    assert run["chip.heat_flow"] + run["chip.radiated_heat"] == approx(300, rel=1e-3)
    assert run["lid.heat_flow"] + run["lid.radiated_heat"] == approx(-300, rel=1e-3)
    assert run["chip.radiated_heat"] > 150 and "radiated (W/m)" in (run.folder / "report.html").read_text()


def test_ranks_threads_and_restarts_change_no_bit(whorl):
    case = [
        "domain={size=(1, 0.5, 0.5); spacing=0.0625;}",
        'boundaries.in={on="x-"; type="velocity"; velocity=(1, 0, 0); temperature="300 + 900*t";}',
        'boundaries.out={on="x+"; type="pressure"; pressure=0;}',
        wall("lid", '"z+"', 'heat_flux="200*x + 1000*t";'),
        'bodies.a={shape="sphere"; center=(0.4, 0.25, 0.1); radius=0.17; material="steel"; heat=50; emissivity=0.5;}',
        "refine.r={level=1; min=(0.3, 0, 0); max=(0.7, 0.5, 0.25);}",
    ]
    whole = whorl.run(STILL, *case, "time={steps=60;}", threads=2)
    first = whorl.run(STILL, *case, "time={steps=27; checkpoint_every=9;}", ranks=3)
    resumed = whorl.resume(first, STILL, *case, "time={steps=60;}", ranks=2)
    assert resumed.hash == whole.hash and resumed["a.radiated_heat"] == whole["a.radiated_heat"] != 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("boundaries.hot.emissivity=1.2", "emissivity"),
        ("boundaries.hot.type=slip", "a slip face is a mirror"),
        ("heat.heat_capacity=", "heat_capacity"),
        ("boundaries.cold.temperature=0", "in kelvins"),
        ('bodies.a={shape="box"; min=(0.4, 0.4); max=(0.6, 0.6); displacement=("t", 0); emissivity=1;}', "that moves"),
    ],
)
def test_what_cannot_radiate_is_refused(whorl, setting, message):
    assert message in whorl.run(STILL, *plates("temperature=400;"), setting, status=2).stderr
