"""Ordinary cases with the default settings. Each stands for a way in which a lattice can go wrong."""

from pathlib import Path

import numpy as np
import pytest
from harness import need_models
from laminar import Passage, passage
from pytest import approx

CASES = Path(__file__).parent / "ordinary"
RIGHT = {
    "voxel_duct": {"flow.ux": 0.01, "flow.mass": 4e-9},  # Q / A
    "riser": {"inlet.p": 99.6, "flow.uy": 0.05},  # rho g L + 12 mu U L / H²
    "orifice": {"inlet.p": 0.240, "flow.mass": 1.578},  # with reference.velocity at the jet's speed
    "open_sides": {"flow.ux": 0.002},
    "slanted_stream": {"flow.uy": 2e-4, "flow.max_speed": 0.00201},
    "in_and_out": {"flow.mass": 0.2, "outlet.flow_rate": -5e-5},
    "inlet_patch": {"inlet.flow_rate": 1.2e-5},
    "laminar_smagorinsky": {"flow.ux": 0.06667},  # g H² / (12 nu)
    "thin_plate": {"plate.fx": 8e-4},
    "periodic_body": {"flow.ux": 2.43e-4},  # Sangani and Acrivos 1982
    "hollow_stl": {"box.volume": 3.584e-6},
    "long_channel_pressure": {"flow.ux": 0.01},  # dp H² / (12 mu L)
    "long_channel": {"flow.ux": 0.01, "flow.mass": 5e-4, "front.ux": 0.015},
}


def run_case(whorl, name, *settings, **options):
    return whorl.run(CASES / f"{name}.cfg", *settings, **options)


def statistics(run, name):
    return run.summary["results"][name]


@pytest.mark.parametrize("name", RIGHT)
def test_right_values(whorl, name):
    run = run_case(whorl, name)
    assert {result: statistics(run, result)["mean"] for result in RIGHT[name]} == approx(RIGHT[name], rel=0.02)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("blocked_inlet", "nowhere to go"), ("wall_normal", "through the wall")],
)
def test_what_has_no_answer_is_refused(whorl, name, cause):
    assert cause in whorl.refusal(CASES / f"{name}.cfg", ranks=2)


def test_a_paddle_gives_the_power_that_the_fluid_dissipates(whorl):
    need_models("moving_bodies")
    run = run_case(whorl, "paddle")
    dissipated = statistics(run, "flow.dissipation")["mean"] * run["flow.mass"]
    assert statistics(run, "paddle.power")["mean"] == approx(dissipated, rel=0.05)


@pytest.mark.slow_on_gpu
def test_a_dead_end_takes_nothing_from_an_inlet(whorl):
    pocket = """bodies={plate={shape="box"; min=(-1, 0.007); max=(0.01, 0.008);};
        end={shape="box"; min=(0.009, 0.007); max=(0.01, 1);};}"""
    run = run_case(whorl, "blocked_inlet", pocket, "time.end=40", "probes.pocket=(0.005, 0.009)", ranks=2)
    assert run["outlet.flow_rate"] == approx(-run["inlet.flow_rate"], rel=0.01)
    assert abs(run["pocket.ux"]) < 1e-6 and abs(run["pocket.p"]) < 0.1


def test_a_run_that_begins_again_has_the_same_bits_on_any_ranks_and_through_a_restart(whorl):
    coarse = ['domain.spacing="H/32"', "time.end=12"]
    whole = run_case(whorl, "orifice", *coarse)
    assert whole.summary["lattice"]["restarts"] == 1 and whole.summary["lattice"]["top_mach"] < 0.3
    for end in (1.5, 8):  # before it has found the jet, and after
        part = run_case(whorl, "orifice", *coarse, f"time.end={end}", "time.checkpoint_every=100", ranks=3)
        assert whorl.resume(part, CASES / "orifice.cfg", *coarse, ranks=2).hash == whole.hash
    fixed = run_case(whorl, "orifice", *coarse, "numerics.lattice_velocity=0.025")
    assert fixed.summary["lattice"]["restarts"] == 0 and "reached Mach" in fixed.stderr


def test_backflow_through_a_turbulent_outlet_dies_away(whorl):
    """A draught from one outlet to another has no source. It loses rho u^2 / 2, so 1/u = 1/u0 + t/2L."""
    case = """
        domain = { size = (2, 1); spacing = "1/16"; };
        fluid = { density = 1; kinematic_viscosity = 1e-5; };
        reference = { velocity = 2; length = 1; };
        time = { end = 4; };
        initial = { velocity = (2, 0); };
        boundaries = {
          in = { on = "y-"; type = "velocity"; velocity = (0, 1e-4); where = "abs(x - 1) < 0.1"; };
          out = { on = ("x-", "x+"); type = "pressure"; pressure = 0; };
          sides = { on = ("y-", "y+"); type = "slip"; };
        };
    """
    assert whorl.run(case)["flow.ux"] == approx(2 / 3, rel=0.1)
    assert whorl.run(case, "boundaries.out.total=false")["flow.ux"] > 1.5


def test_the_pressure_takes_a_uniform_force(whorl):
    pushed, free = run_case(whorl, "cavity_force"), run_case(whorl, "cavity_force", "drive=")
    assert pushed["flow.kinetic_energy"] == approx(free["flow.kinetic_energy"], rel=1e-4)
    assert pushed["middle.uy"] == approx(5.62e-4, rel=0.02)


def test_the_outflow_swings_as_the_inflow(whorl):
    outflow = statistics(run_case(whorl, "swinging_inlet"), "outlet.flow_rate")
    assert (outflow["min"], outflow["max"]) == approx((-1e-5, 1e-5), rel=0.02)


def test_a_vessel_does_not_ring(whorl):
    pressure = statistics(run_case(whorl, "vessel_ringing"), "inlet.p")
    assert (pressure["min"], pressure["max"]) == approx((13.1, 13.1), rel=0.02)


@pytest.mark.slow_on_gpu
def test_a_patch_holds_its_pressure(whorl):
    dynamic_pressure = 0.096
    assert abs(statistics(run_case(whorl, "patch_outlet_pressure"), "exhaust.p")["mean"]) < 0.2 * dynamic_pressure


def test_a_wall_stays_where_it_is_given(whorl):
    for spacing in (10.4, 10.6):
        slit = Passage("slit", "force", "water", 0, 1, 5, 1, 1e-3, 1, False)
        run = whorl.run(
            slit.case(),
            f"domain.spacing={1e-3 / spacing}",
            f"domain.size=({2e-3 / spacing}, 1e-3)",
            "probes.middle=(1e-4, 5e-4)",
        )
        assert run["flow.ux"] == approx(slit.speed, rel=0.025)
        assert run["middle.ux"] == approx(1.5 * slit.speed, rel=0.02) and run.warnings == []


ROAD = """
domain = { size = (4, 1); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { end = 30; };
boundaries = { road = { on = "y-"; type = "wall"; velocity = (1, 0); }; };
"""


def test_a_stream_over_a_moving_road_stays_uniform(whorl):
    ends = [
        'boundaries.inlet={on="x-"; type="velocity"; velocity=(1, 0);}',
        'boundaries.outlet={on="x+"; type="pressure"; pressure=0;}',
    ]
    run = whorl.run(ROAD, *ends, 'boundaries.sky={on="y+"; type="slip";}')
    assert run["flow.max_speed"] == approx(1, abs=1e-3) and run["inlet.flow_rate"] == approx(1)


@pytest.mark.parametrize(
    "box", ["min=(2, -1); max=(2.5, 2);", "min=(2.01, -1); max=(2.52, 0.6);"], ids=["two chambers", "off the grid"]
)
def test_a_moving_wall_builds_no_pressure_up_beside_a_body(whorl, box):
    run = whorl.run(ROAD, f'bodies.divider={{shape="box"; {box}}}', "probes.left=(1, 0.5)")
    assert abs(run["left.p"]) < 0.5 and abs(statistics(run, "left.p")["drift"]) < 0.02


def test_the_time_step_allows_for_falling_sand(whorl):
    air = ['fluid={material="air";}', "reference.velocity=0.05", "gravity=(0, -9.81)", "boundaries=", "time.end=1"]
    run = whorl.run(ROAD, *air, "tracers.sand={count=1; at=(1, 0.9); diameter=3e-4; density=2650;}")
    assert run["sand.left"] == 1 and 0.9 / 2.4 < run["sand.residence_time"] < 0.8


def test_hot_water_needs_its_own_temperature(whorl):
    assert "fluid.temperature" in whorl.refusal(ROAD, 'fluid={material="water";}', "initial.temperature=353")


@pytest.mark.slow_on_gpu
def test_a_rotor_keeps_the_pressure(whorl):
    run = run_case(whorl, "spin_off_grid", "probes.corner=(0.038, 0.038)")
    pressure = statistics(run, "corner.p")
    assert run["flow.mass"] == approx(1.284) and pressure["max"] - pressure["min"] < 0.01 * 1000 * 0.01**2


@pytest.mark.parametrize("settings", [[], ["time.history_every=0.5"]])
@pytest.mark.parametrize("width", [0.011, 0.002])
@pytest.mark.slow_on_gpu
def test_statistics_see_a_short_pulse(whorl, settings, width):
    pulse = f'boundaries.inlet.flow_rate="1e-5*exp(-((t - 1.0125)/{width})^2)"'
    settings = [pulse, "time.end=2", *settings]
    run = run_case(whorl, "short_pulse", *settings)
    inflow = statistics(run, "inlet.flow_rate")
    assert (inflow["mean"], inflow["max"]) == approx((1e-5 * width * np.sqrt(np.pi) / 2, 1e-5), rel=0.02)
    part = run_case(whorl, "short_pulse", *settings, "time.checkpoint_every=1.012")
    (part.folder / "checkpoint.whorl").unlink(missing_ok=not (part.folder / "checkpoint.previous.whorl").exists())
    assert statistics(whorl.resume(part, CASES / "short_pulse.cfg", *settings), "inlet.flow_rate") == inflow


@pytest.mark.slow_on_gpu
def test_a_steady_run_has_settled(whorl):
    run = run_case(whorl, "steady_early")
    assert run.summary["status"] == "steady" and run["middle.ux"] == approx(0.1, rel=0.005)
    early = statistics(run_case(whorl, "steady_early", "time={end=20;}"), "middle.ux")
    assert 0.1 - early["mean"] < early["error"] < 3 * (0.1 - early["mean"])


def test_a_steady_run_waits_for_the_last_change(whorl):
    rate = 'boundaries.inlet.flow_rate="t < 3 ? 1e-6 : 2e-6"'
    run = run_case(whorl, "short_pulse", rate, "time={end=10; steady=1e-3;}")
    assert run.summary["status"] == "steady" and run["outlet.flow_rate"] == approx(-2e-6, rel=0.01)


@pytest.mark.parametrize(("gap", "place"), [(2, 1.03), (2, 1), (3.5, 1.06), (5, 1.04)])
@pytest.mark.slow_on_gpu
def test_the_error_covers_a_narrow_gap(whorl, gap, place):
    run = run_case(whorl, "narrow_gap", f"constants={{gap={gap}e-4; y0={place}e-3;}}", ranks=2)
    speed, exact = statistics(run, "flow.ux"), (gap * 1e-4) ** 2 / 12e-6
    assert abs(speed["mean"] - exact) < speed["error"] and "between" in run.warnings[0]


def test_half_a_body_feels_half_the_drag(whorl):
    assert run_case(whorl, "half_body")["rod.fx"] == approx(
        run_case(whorl, "half_body", "constants.low=-0.02")["rod.fx"] / 2, rel=1e-3
    )


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
def test_a_cube_on_the_floor_feels_the_pressure_on_its_top(whorl, stencil):
    run = run_case(whorl, "cube_on_floor", f"numerics.stencil={stencil}", ranks=2)
    assert [run[f"cube.f{axis}"] for axis in "xyz"] == approx([0, 0, -0.1], abs=1e-3)


def test_a_height_surface_is_ground(whorl):
    run = run_case(whorl, "terrain", "time={steps=10;}")
    assert (run["ground.volume"], run["inlet.flow_rate"]) == approx((260000, 40000), rel=0.02)


def test_no_heat_capacity_is_guessed(whorl):
    assert "hot.heat_flow" not in run_case(whorl, "heat_capacity").summary["results"]
    assert run_case(whorl, "heat_capacity", "heat.heat_capacity=4182")["hot.heat_flow"] == approx(5.97, rel=0.02)


def test_a_laminar_fin_gets_no_eddy_viscosity(whorl):
    """47 K is from cells of a third the size."""
    assert statistics(run_case(whorl, "laminar_fin"), "fin.T")["mean"] - 293 == approx(47, rel=0.1)


def test_a_dye_mixes_at_its_own_rate_and_stays_in_bounds(whorl):
    """The error function's profile gives 0.049."""
    dye = run_case(whorl, "mixing_index_coflow", "constants.N=32").table("cut")["dye"][-32:]
    assert 1 - dye.std() / 0.5 == approx(0.049, rel=0.1) and dye.min() > -1e-6 and dye.max() < 1 + 1e-6


@pytest.mark.slow_on_gpu
def test_a_fibre_intercepts_particles(whorl):
    """Paths that were integrated through this flow on their own, without slip or diffusion, give 1.65% and 21.4%."""
    plain = ["fluid.mean_free_path=0", "tracers.p2.brownian=false", "tracers.p5.brownian=false"]
    run = run_case(whorl, "fibre_interception", *plain)
    assert (run["fibre.p2_count"], run["fibre.p5_count"]) == approx((16.5, 214), rel=0.2)


QUICK_PASSAGES = [4, 18, 28, 43, 79, 104]


@pytest.mark.parametrize("seed", QUICK_PASSAGES)
def test_laminar_passages(whorl, seed):
    """scripts/laminar_passages.py runs all 200."""
    errors = passage(seed).errors(whorl.run(passage(seed).case()))
    assert errors == approx(dict.fromkeys(errors, 0), abs=0.02)


@pytest.mark.slow_on_gpu
def test_a_pressure_drives_a_pipe_without_an_entry_loss(whorl):
    pipe = Passage("pipe", "pressure", "water", 2, -1, 2, 30, 1e-3, 1, True)
    errors = pipe.errors(whorl.run(pipe.case(), ranks=2))
    assert errors == approx(dict.fromkeys(errors, 0), abs=0.02)
