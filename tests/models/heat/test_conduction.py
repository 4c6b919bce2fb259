"""Bodies that conduct heat, and warm walls in still air, against exact and published values."""

import numpy as np
import pytest
from harness import binary_stl, box_triangles
from pytest import approx

STILL = """
domain = { size = (1, 0.25); spacing = "1/32"; };
fluid = { density = 1; kinematic_viscosity = 1; };
heat = { diffusivity = 1; heat_capacity = 1; };
reference = { velocity = 1; length = 1; };
initial = { temperature = 300; };
time = { end = 4; };
boundaries = { cold = { on = "x+"; type = "wall"; temperature = 300; }; };
"""
HOT = 'boundaries.hot={on="x-"; type="wall"; temperature=301;}'


def slab(name, low, high, more):
    return f'bodies.{name}={{shape="box"; min=({low}, -1); max=({high}, 1); {more}}}'


@pytest.mark.parametrize("ratio", [0.1, 1, 1e4])
def test_a_slab_and_the_fluid_are_in_series(whorl, ratio):
    run = whorl.run(STILL, HOT, slab("a", -1, 0.413, f"conductivity={ratio};"), "time.end=8")
    flux = 1 / (0.413 / ratio + 0.587)
    assert (run["a.heat_flow"], -run["cold.heat_flow"]) == approx((flux / 4, flux / 4), rel=0.003)
    assert run["a.surface_T"] - 300 == approx(0.587 * flux, rel=0.003)


def rod_error(whorl, ratio, cells):
    """A rod of radius 0.4 makes 1 W/m, within a tube of radius 1."""
    bodies = (
        'bodies={tube={shape="cylinder"; center=(0, 0); radius=1; temperature=300;};'
        f' rod={{shape="cylinder"; center=(0, 0); radius=0.4; conductivity={ratio}; heat=1;}};}}'
    )
    run = whorl.run(STILL, f'domain={{spacing={1.03 / cells}; fluid_inside="tube";}}', "boundaries=", bodies)
    surface = np.log(2.5) / (2 * np.pi)
    assert run["rod.heat_flow"] == approx(1, rel=2e-3) and abs(run["rod.heat_balance"]) < 2e-3
    assert run["rod.max_T"] - 300 == approx(surface + 1 / (4 * np.pi * ratio), rel=0.03 * (10 / cells) ** 2)
    return (run["rod.T"] - 300) / (surface + 1 / (8 * np.pi * ratio)) - 1


@pytest.mark.slow_on_gpu
@pytest.mark.parametrize("ratio", [0.1, 1, 1e4])
def test_a_heated_rod_converges_with_second_order(whorl, ratio):
    coarse, fine = rod_error(whorl, ratio, 10), rod_error(whorl, ratio, 40)
    assert abs(fine) < 0.001 and abs(fine) < abs(coarse) / 14


def test_heat_passes_a_board_that_is_thinner_than_a_cell(whorl):
    """The chip touches no fluid."""
    (whorl.folder / "board.stl").write_bytes(binary_stl(box_triangles((0.2, -1, -1), (0.205, 1, 1))))
    board = 'bodies.board={stl="board.stl"; conductivity=(0.01, 5);}'
    run = whorl.run(STILL, slab("chip", 0, 0.2, "conductivity=2; heat=0.25;"), board, "time.end=12")
    assert run["board.heat_flow"] == approx(0.25, rel=0.005) and run.summary["answer"][0] == "chip.max_T"
    assert run["chip.max_T"] - 300 == approx(0.795 + 0.5 + 0.05, rel=0.03)


def test_a_thin_fin_conducts_along_itself(whorl):
    """It bridges two cold walls, and the fluid takes next to nothing of its heat."""
    fin = 'bodies.fin={shape="box"; min=(-1, 0.113); max=(2, 0.118); conductivity=1e5; heat=400;}'
    run = whorl.run(STILL, HOT.replace("301", "300"), fin, "time.end=1")
    assert run["fin.max_T"] - 300 == approx(400 / (8 * 1e5 * 0.005), rel=0.01)


def test_a_transient_solid_stores_its_heat(whorl):
    block = slab("a", 0, 0.4, "conductivity=1e3; density=50; heat_capacity=2; heat=0.25;")
    run = whorl.run(STILL, block, "heat.solids=transient", "time.end=12")
    assert run["a.T"] - 300 == approx(0.6 * (1 - np.exp(-12 / (0.6 * 40.2))), rel=0.01)


DUCT = """
domain = { size = (0.04, 0.008); spacing = 0.001; };
fluid = { material = "air"; };
reference = { velocity = 0.5; length = 0.005; };
time = { end = 5; steady = 1e-3; };
boundaries = { in = { on = "x-"; type = "velocity"; velocity = (0.5, 0); temperature = 300; };
               out = { on = "x+"; type = "pressure"; pressure = 0; }; };
bodies = { chip = { shape = "box"; min = (0.01, 0); max = (0.02, 0.002); material = "silicon"; heat = 5; }; };
"""


@pytest.mark.parametrize(
    ("key", "before", "after"),
    [("bodies.chip.heat", 5, 10), ("bodies.chip.heat", 5, 0), ("boundaries.in.temperature", 300, 310)],
)
def test_a_steady_run_ends_on_the_answer_after_a_step(whorl, key, before, after):
    direct = whorl.run(DUCT, f"{key}={after}")
    stepped = whorl.run(DUCT, f'{key}="t < 1.5 ? {before} : {after}"')
    assert stepped.summary["status"] == "steady" and stepped["chip.T"] == approx(direct["chip.T"], abs=0.05)


@pytest.mark.parametrize(("watts", "warning"), [(5, None), (100, "film temperature"), (1000, "known only")])
def test_air_far_from_its_properties_is_warned_of(whorl, watts, warning):
    lines = whorl.run(DUCT, f"bodies.chip.heat={watts}").warnings
    assert [warning in line for line in lines] == [True] * bool(warning)


def test_the_progress_line_shows_the_hottest_solid(whorl):
    board = 'bodies.board={shape="box"; min=(0.025, 0); max=(0.03, 0.002); material="Aluminum";}'
    line = next(line for line in whorl.run(DUCT, board).stdout.splitlines() if line.startswith("t = "))
    assert line.count("max_T") == 1 and "nusselt" not in line


def test_a_solid_that_still_stores_heat_is_not_steady(whorl):
    """It needs minutes to follow the step."""
    run = whorl.run(DUCT, "heat.solids=transient", 'bodies.chip.heat="t < 1.5 ? 0 : 0.1"', "time.steady=0.01")
    assert run.summary["status"] == "finished" and run["chip.heat_balance"] == approx(0.1, rel=0.05)


@pytest.mark.slow_on_gpu
@pytest.mark.parametrize(("ratio", "nusselt"), [(1, 2.0796), (10, 3.7036)])
def test_the_conjugate_cavity(whorl, ratio, nusselt):
    """Kaminski and Prakash's (1986) case at Gr 1e5. The values are those of a spectral solution."""
    case = """
        domain = { size = (1.2, 1); origin = (-0.2, 0); spacing = 0.02; };
        fluid = { density = 1; kinematic_viscosity = "1e5^-0.5"; };
        heat = { diffusivity = "1e5^-0.5/0.7"; heat_capacity = "0.7*1e5^0.5"; expansion = 1; };
        gravity = (0, -1);
        reference = { velocity = 0.3; length = 1; };
        initial = { temperature = 300.4; };
        time = { end = 150; };
        boundaries = { cold = { on = "x+"; type = "wall"; temperature = 300; }; };
    """
    wall = f'bodies.a={{shape="box"; min=(-1, -1); max=(0, 2); conductivity={ratio};}}'
    assert -whorl.run(case, HOT, wall)["cold.heat_flow"] == approx(nusselt, rel=0.02)


def test_a_person_in_still_air_has_churchill_and_chu_s_temperature(whorl):
    """At 48 W/m² on a height of 1.2 m, their law gives 14 K."""
    case = """
        domain = { size = (2.4, 2, 2.6); spacing = 0.2; };
        fluid = { density = 1.2; kinematic_viscosity = 1.5e-5; };
        reference = { velocity = 0.5; length = 2.6; };
        time = { end = 120; };
        gravity = (0, 0, -9.81);
        heat = { diffusivity = 2.1e-5; heat_capacity = 1005; expansion = 3.4e-3; };
        initial = { temperature = 293; };
        bodies = { person = { shape = "box"; min = (1, 0.8, 0); max = (1.4, 1.2, 1.2); heat_flux = 48; }; };
    """
    run = whorl.run(case)
    assert run["person.T"] - run["flow.T"] == approx(14, rel=0.15)


@pytest.mark.slow_on_gpu
@pytest.mark.parametrize(
    ("spacing", "warm"),
    [
        (0.1, "temperature=303;"),
        (0.1, "heat_flux=60;"),
        pytest.param(0.05, "temperature=296;", marks=pytest.mark.full),
    ],
)
def test_a_wall_in_a_room_has_churchill_and_chu_s_heat_flow(whorl, spacing, warm):
    case = """
        domain = { size = (3, 2.5); spacing = 0.1; };
        fluid = { density = 1.2; kinematic_viscosity = 1.5e-5; };
        heat = { diffusivity = 2.1e-5; heat_capacity = 1005; expansion = 3.4e-3; };
        gravity = (0, -9.81);
        reference = { velocity = 0.5; length = 2.5; };
        initial = { temperature = 293; };
        time = { end = 150; average_from = 70; };
        boundaries = { side = { on = "x+"; type = "pressure"; pressure = 0; };
                       top = { on = "y+"; type = "pressure"; pressure = 0; }; };
    """
    run = whorl.run(case, f"domain.spacing={spacing}", f'boundaries.warm={{on="x-"; type="wall"; {warm}}}')
    flow, temperature = (run.summary["results"][name]["mean"] for name in ("warm.heat_flow", "warm.T"))
    rayleigh = 9.81 * 3.4e-3 * (temperature - 293) * 2.5**3 / (1.5e-5 * 2.1e-5)
    nusselt = (0.825 + 0.387 * rayleigh ** (1 / 6) / (1 + (0.492 * 2.1 / 1.5) ** (9 / 16)) ** (8 / 27)) ** 2
    assert flow == approx(nusselt * 1.2 * 1005 * 2.1e-5 * (temperature - 293), rel=0.1)


@pytest.mark.parametrize("more", [[], ["gravity=(0, 0, -9)", "heat={diffusivity=1; heat_capacity=1; expansion=1;}"]])
def test_ranks_and_restarts_change_no_bit(whorl, more):
    case = [
        "domain={size=(1, 0.5, 0.5); spacing=0.0625;}",
        'boundaries.in={on="x-"; type="velocity"; velocity=(1, 0, 0);}',
        'boundaries.cold={on="x+"; type="pressure"; pressure=0;}',
        'bodies.a={shape="sphere"; center=(0.4, 0.25, 0.1); radius=0.17; material="steel"; heat="1 + t";}',
        "refine.r={level=1; min=(0.3, 0, 0); max=(0.7, 0.5, 0.25);}",
        *more,
    ]
    whole = whorl.run(STILL, *case, "time={steps=60;}")
    first = whorl.run(STILL, *case, "time={steps=27; checkpoint_every=9;}", ranks=3)
    resumed = whorl.resume(first, STILL, *case, "time={steps=60;}", ranks=2)
    assert resumed.hash == whole.hash and resumed["a.max_T"] == whole["a.max_T"] > 300.01


@pytest.mark.parametrize(
    ("more", "setting", "message"),
    [
        ("conductivity=1; heat=1;", slab("lid", 0.4, 0.5, ""), "no way out"),
        ("heat=1;", HOT, "add `conductivity`"),
        ("conductivity=1; temperature=300;", HOT, "a body that conducts"),
        ("conductivity=1;", "heat.solids=transient", "a transient needs this"),
        ("conductivity=1;", HOT.replace("301", '"301 + t"'), "cannot use t"),
        ("conductivity=1;", "heat.heat_capacity=", "heat_capacity"),
    ],
)
def test_what_cannot_conduct_is_refused(whorl, more, setting, message):
    assert message in whorl.run(STILL, slab("a", 0, 0.4, more), setting, status=2).stderr
