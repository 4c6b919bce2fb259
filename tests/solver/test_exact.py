"""Flows whose solutions are known exactly."""

import numpy as np
import pytest
from cases import SHEAR_WAVE, VORTEX_2D
from harness import CONFIGS
from pytest import approx

POISEUILLE = CONFIGS / "poiseuille.cfg"
CHANNEL = """
domain = { size = (4, 1); spacing = 0.05; };
fluid = { density = 2; kinematic_viscosity = 0.1; };
reference = { velocity = 1; length = 1; };
time = { end = 20; ramp = 1; };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = ("6*y*(1 - y)", 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  floor = { on = "y-"; type = "wall"; };
};
"""
STREAM = """
constants = { L = 6; };
domain = { size = ("L", 4); spacing = 0.05; periodic = ("y"); };
fluid = { density = 1; kinematic_viscosity = 1e-3; };
reference = { velocity = 1; length = 1; };
time = { end = 1; };
initial = { velocity = (1, 0); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
};
"""


@pytest.mark.parametrize("stencil", ["D2Q9", "D3Q19", "D3Q27"])
def test_poiseuille(whorl, stencil):
    deep = [
        'domain.size=("H/3", "H", "H/7")',
        'domain.periodic=("x", "z")',
        'drive.acceleration=("g", 0, 0)',
        "probes=",
    ]
    run = whorl.run(POISEUILLE, f"numerics.stencil={stencil}", *([] if stencil == "D2Q9" else deep))
    field = run.vtk()
    y = field["points"][..., 1]
    error = np.abs(field["velocity"][..., 0] - 0.01 * y * (1e-3 - y) / 2e-6).max() / 1.25e-3
    print(f"{stencil}: off by {error:.1e} of the peak")
    assert error < 1e-9
    if stencil == "D2Q9":
        assert run["middle.ux"] == approx(1.25e-3, rel=1e-9)


def test_walls_bear_the_drive(whorl, storage):
    walls = 'boundaries={low={on="y-"; type="wall";}; high={on="y+"; type="wall";};}'
    run = whorl.run(POISEUILLE, "numerics={tau=0.8;}", storage, walls, "time.end=2")
    assert run["low.fx"] == approx(1000 * 0.01 * 1e-6 / 3 / 2, rel=2e-4)
    # Along a wall with no ends, the lever arm is only known to half a cell.
    assert run["high.mz"] / run["high.fx"] == approx(-1e-3, abs=0.51e-3 / 21)
    assert run["middle.ux"] == approx(1.25e-3, rel=3e-3)
    assert run["flow.dissipation"] == approx(0.01 * run["flow.ux"], rel=0.01)


@pytest.mark.parametrize("setting", ["collision=bgk", "collision=trt", "storage=populations", "storage=moments"])
def test_vortex_converges_at_second_order(whorl, setting):
    errors = []
    for n in (32, 64, 128):
        run = whorl.run(VORTEX_2D, f"constants.n={n}", f"numerics.{setting}")
        field = run.vtk()
        x, y, _ = np.moveaxis(field["points"], -1, 0)
        exact = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0 * x], -1) * np.exp(
            -0.1 * run.summary["time"]
        )
        errors.append(np.linalg.norm(field["velocity"] - exact) / np.linalg.norm(exact))
    orders = np.log2(np.divide(errors[:-1], errors[1:]))
    print(f"{setting}: errors {errors}, orders {orders}")
    assert orders == approx([2, 2], abs=0.2)


def decay_rate(run):
    history = run.table()
    late = history[history["step"] >= history["step"][-1] / 5]
    return -np.polyfit(late["time"], np.log(late["flow.kinetic_energy"]), 1)[0] / 2


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
def test_shear_wave_has_the_viscosity(whorl, storage, stencil):
    run = whorl.run(SHEAR_WAVE, storage, f"numerics.stencil={stencil}")
    assert decay_rate(run) == approx((1 / 1.8 - 0.5) * (2 * np.pi / 32) ** 2, rel=0.01)


def check_wave_in_16_bits(whorl, *settings):
    narrow = whorl.run(SHEAR_WAVE, "numerics.precision=fixed16", "outputs.final=false", *settings)
    wide = whorl.run(SHEAR_WAVE, "numerics.storage=moments", "outputs.final=false", *settings)
    print(f"{settings}: fixed16 decays at {decay_rate(narrow) / decay_rate(wide):.4f} of fp32's rate")
    assert decay_rate(narrow) == approx(decay_rate(wide), rel=0.03)
    assert narrow.summary["warnings"] == []


@pytest.mark.parametrize("omega", [1.8, 1.998])
def test_short_wave_in_16_bits(whorl, omega):
    check_wave_in_16_bits(whorl, f"constants.omega={omega}", f"time.steps={200 if omega < 1.9 else 1500}")


@pytest.mark.parametrize("omega", [1.8, 1.9, 1.98, 1.998])
def test_long_wave_in_16_bits(whorl, full, omega):
    check_wave_in_16_bits(
        whorl, f"constants.omega={omega}", "constants.n=128", f"time.steps={2000 if omega < 1.95 else 10000}"
    )


def test_channel_has_the_pressure_drop(whorl, storage):
    run = whorl.run(CHANNEL, storage, "numerics.lattice_velocity=0.02")
    assert run["inlet.p"] - run["outlet.p"] == approx(12 * 0.2 * 4, rel=0.02)
    assert abs(run["outlet.p"]) < 0.02
    field = run.vtk()
    y = field["points"][-1, :, 0, 1]
    assert field["velocity"][-1, :, 0, 0] == approx(6 * y * (1 - y), abs=0.01)


def test_pressure_drives_a_channel(whorl, storage):
    run = whorl.run(CHANNEL, storage, 'boundaries.inlet={on="x-"; type="pressure"; pressure=0.96;}', "time.end=10")
    assert run["inlet.flow_rate"] == approx(0.1, rel=0.01)


def test_the_pressure_level_changes_nothing(whorl):
    low = whorl.run(CHANNEL, "time.end=1")
    high = whorl.run(CHANNEL, "time.end=1", "boundaries.outlet.pressure=101325")
    absolute = whorl.run(CHANNEL, "time.end=1", "boundaries.outlet.pressure=101325", "reference.pressure=0")
    assert high.hash == low.hash
    assert high.vtk()["pressure"] - 101325 == approx(low.vtk()["pressure"], abs=1e-5)
    assert high["floor.fy"] == low["floor.fy"]
    assert absolute["floor.fy"] - low["floor.fy"] == approx(-4 * 101325, rel=1e-9)


def test_a_spinning_cylinder_feels_stokes_torque(whorl, storage):
    """Far from the walls of a large box, the torque is -4 pi mu omega R^2 / (1 - (R / 1.08 half-widths)^2)."""
    run = whorl.run(
        """domain = { size = (2, 2); origin = (-1, -1); spacing = 0.025; };
        fluid = { density = 3; kinematic_viscosity = 0.5; };
        reference = { velocity = 0.5; length = 0.5; };
        time = { end = 1.5; };
        bodies = { rod = { shape = "cylinder"; center = (0, 0); radius = 0.25;
                           spin = { center = (0, 0); rate = 2; }; }; };""",
        storage,
    )
    assert run["rod.mz"] == approx(-4 * np.pi * 1.5 * 2 * 0.25**2 / (1 - (0.25 / 1.08) ** 2), rel=0.01)


def test_an_oscillating_wall_makes_stokes_layer(whorl, storage):
    run = whorl.run(
        """domain = { size = (0.04, 2); spacing = 0.02; periodic = ("x"); };
        fluid = { density = 1; kinematic_viscosity = 0.05; };
        reference = { velocity = 1; length = 1; };
        time = { end = 12; history_every = 0.02; };
        boundaries = { plate = { on = "y-"; type = "wall"; velocity = ("sin(2*pi*t)", 0); }; };
        probes = { near = (0.02, 0.1); };""",
        storage,
    )
    late, k = run.table()[-100:], np.sqrt(np.pi / 0.05)
    assert late["near.ux"] == approx(np.exp(-0.1 * k) * np.sin(2 * np.pi * late["time"] - 0.1 * k), abs=0.005)
    assert run.summary["results"]["near.ux"]["frequency"] == approx(1, rel=0.003)


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
def test_slip_walls_are_mirrors(whorl, storage, stencil):
    case, settings = (
        CONFIGS / "taylor_green.cfg",
        ["constants.cells=24", "time={steps=60;}", storage, f"numerics.stencil={stencil}"],
    )
    whole = whorl.run(case, *settings).vtk()
    mirrors = 'boundaries.sides={on=("x-", "x+", "y-", "y+", "z-", "z+"); type="slip";}'
    eighth = whorl.run(case, *settings, 'domain.size=("pi", "pi", "pi")', "domain.periodic=", mirrors).vtk()
    assert eighth["velocity"] == approx(whole["velocity"][:12, :12, :12], abs=1e-5)


def test_the_ramp_blends_from_the_initial_flow(whorl):
    run = whorl.run(STREAM, "boundaries.inlet.velocity=(2, 0)", "time={end=2; ramp=2; history_every=0.5;}")
    assert run.table()["inlet.flow_rate"][1:] / 4 == approx([1.1035, 1.5, 1.8965, 2], abs=0.005)


def test_uniform_flow_stays_uniform(whorl, storage):
    run = whorl.run(STREAM, storage, "domain.periodic=", 'boundaries.sides={on=("y-", "y+"); type="slip";}')
    assert np.abs(run.vtk()["velocity"] - [1, 0, 0]).max() < 2e-5


def test_sound_leaves_by_the_outlet(whorl, storage):
    pulse = "0.01*exp(-(x - 4)^2/0.05)"
    settings = [storage, f'initial={{velocity=("1 + {pulse}", 0); pressure="20/sqrt(3)*{pulse}";}}', "time.end=0.35"]
    absorbed, echoed = (
        np.ptp(whorl.run(STREAM, *settings, f"boundaries.outlet.absorbing={flag}").vtk()["pressure"])
        / (0.2 / np.sqrt(3))
        for flag in ("true", "false")
    )
    print(f"the echo is {absorbed:.3f} of the pulse, and {echoed:.3f} from a rigid outlet")
    assert absorbed < 0.04 and echoed > 0.2


@pytest.mark.parametrize("sponge", [0, 1])
def test_a_vortex_leaves_by_the_outlet(whorl, storage, sponge):
    bell = "exp(-((x - 3)^2 + (y - 2)^2)/0.18)"
    vortex = f'initial={{velocity=("1 - (y - 2)*{bell}", "(x - 3)*{bell}"); pressure="-0.045*{bell}^2";}}'
    run = whorl.run(STREAM, storage, vortex, "time.end=5", f"boundaries.outlet.sponge={sponge}")
    left = np.linalg.norm(run.vtk()["velocity"] - [1, 0, 0], axis=-1).max() / (0.3 * np.exp(-0.5))
    print(f"{left:.4f} of the vortex's speed is left")
    assert left < 0.02


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
@pytest.mark.parametrize(("speed", "viscosity"), [(0, 0.01), (0, 3), (0.4, 0.1)])
def test_noise_dies_at_an_outlet_with_little_outflow(whorl, stencil, speed, viscosity):
    run = whorl.run(
        f"""domain = {{ size = (24, 8, 8); spacing = 1; periodic = ("y", "z"); }};
        fluid = {{ density = 1; kinematic_viscosity = {viscosity}; }};
        reference = {{ velocity = 1; length = 8; }};
        time = {{ steps = 2000; }};
        numerics = {{ stencil = "{stencil}"; }};
        initial = {{ velocity = ("{speed} + 0.01*sin(7*x*y*z + z^3)", 0, 0); }};
        boundaries = {{ inlet = {{ on = "x-"; type = "velocity"; velocity = ({speed}, 0, 0); }};
                       outlet = {{ on = "x+"; type = "pressure"; pressure = 0; }}; }};"""
    )
    assert run["flow.max_speed"] == approx(speed, abs=0.002)


def test_a_closed_box_keeps_its_mass(whorl, storage):
    mass = whorl.run(
        CONFIGS / "cavity3d.cfg", storage, "domain.spacing=1/20", "time={steps=300;}", "fluid.kinematic_viscosity=0.01"
    ).mass
    assert mass == approx(1, abs=1e-7)
