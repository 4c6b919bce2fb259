"""Heat and species, against exact solutions and published values."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, REFINED_2D, REFINED_3D
from harness import CONFIGS
from pytest import approx

CAVITY = CONFIGS / "heated_cavity.cfg"
FP64 = "numerics.precision=fp64"

# de Vahl Davis (1983) as later work has refined it, and Le Quéré (1991).
NUSSELT = {1e3: 1.1178, 1e4: 2.245, 1e5: 4.522, 1e6: 8.8252}

PLATES = """
constants = { Ra = 1700; };
domain = { size = (2.016, 1); spacing = 0.032; periodic = ("x"); };
fluid = { density = 1; kinematic_viscosity = "sqrt(0.71/Ra)"; };
heat = { diffusivity = "1/sqrt(0.71*Ra)"; expansion = 1; reference_temperature = 0; };
gravity = (0, -1);
reference = { velocity = 1; length = 1; };
time = { end = 40; };
numerics = { lattice_velocity = 0.1; precision = "fp64"; };
initial = { temperature = "0.5 - y + 1e-3*sin(pi*y)*cos(pi*x)"; pressure = "y*(1 - y)/2"; };
boundaries = {
  floor = { on = "y-"; type = "wall"; temperature = 0.5; };
  roof = { on = "y+"; type = "wall"; temperature = -0.5; };
};
outputs = { final = false; };
"""

ANNULUS = """
constants = { n = 16; };
domain = { spacing = "1/n"; fluid_inside = "outer"; };
fluid = { density = 2; kinematic_viscosity = 1; };
heat = { diffusivity = 1; heat_capacity = 3; };
reference = { velocity = 1; length = 0.8; };
time = { end = 0.6; };
numerics = { precision = "fp64"; tau = 0.9; };
bodies = {
  outer = { shape = "cylinder"; center = (0.013, 0.007); radius = 1; temperature = 300; };
  inner = { shape = "cylinder"; center = (0.013, 0.007); radius = 0.4; temperature = 310; };
};
"""

STIRRED = """
domain = { size = (1, 1); spacing = "1/40"; };
fluid = { density = 1; kinematic_viscosity = 0.005; };
species = {
  dye = { diffusivity = 1e-4; initial = "x < 0.4 && y > 0.5 ? 3 : 0"; };
  salt = { diffusivity = 1e-5; initial = 35; };
};
reference = { velocity = 1; length = 1; };
time = { steps = 2000; };
boundaries = { lid = { on = "y+"; type = "wall"; velocity = (1, 0); }; };
bodies = {
  rod = { shape = "cylinder"; center = (0.6, 0.4); radius = 0.13; spin = { center = (0.6, 0.4); rate = 4; }; };
};
"""

DUCT = """
domain = { size = (4, 1); spacing = 0.05; };
fluid = { density = 1000; kinematic_viscosity = 0.02; };
heat = { diffusivity = 0.02; heat_capacity = 4000; };
species = { dye = { diffusivity = 0.002; }; };
reference = { velocity = 1; length = 1; };
time = { end = 60; steady = 1e-5; };
numerics = { lattice_velocity = 0.03; };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = ("6*y*(1 - y)", 0); temperature = 290; };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
};
"""

DRIFT = """
constants = { D = 1e-3; };
domain = { size = (1, 1); spacing = "1/64"; periodic = ("x", "y"); };
fluid = { density = 1; kinematic_viscosity = 0.01; };
species = { dye = { diffusivity = "D"; initial = "sin(2*pi*(x + y))"; }; };
reference = { velocity = 1; length = 1; };
time = { end = 1; };
numerics = { lattice_velocity = 0.1; };
initial = { velocity = (1, 1); };
"""

HEAT_2D = [
    "heat={diffusivity=0.004; expansion=0.01; heat_capacity=1000;}",
    "gravity=(0, -9.8)",
    'species={dye={diffusivity=1e-5; initial="y > 1";};}',
    'boundaries.inlet.temperature="300 + y + sin(9*t)"',
    "boundaries.inlet.species={dye=2;}",
    "bodies.ball.heat_flux=300",
    'sources={stove={shape="sphere"; center=(3.2, 1.9); radius=0.3; heat="900*(1 + t)"; species={dye=0.1;};};}',
]
HEAT_3D = [
    *HEAT_2D[:-1],
    "gravity=(0, -9.8, 0)",
    "bodies.plate.temperature=305",
    'sources={stove={shape="box"; min=(0.7, 0.2, 0); max=(1.3, 0.7, 0.5); heat=900;};}',
]


@pytest.mark.parametrize("rayleigh", [1e3, 1e4, 1e5])
def test_the_heated_cavity(whorl, rayleigh):
    run = whorl.run(CAVITY, f"constants.Ra={rayleigh}", "domain.spacing=1/48")
    assert run.summary["status"] == "steady" and not run.warnings
    assert run["hot.nusselt"] == approx(NUSSELT[rayleigh], rel=0.01)
    assert run["cold.nusselt"] == approx(-run["hot.nusselt"], rel=1e-3)
    final = run.vtk()
    assert final["velocity"][3, 24, 0, 1] > 0 and final["temperature"][24, -2, 0] > 300


@pytest.mark.parametrize("rayleigh", NUSSELT)
def test_the_heated_cavity_in_full(whorl, full, rayleigh):
    run = whorl.run(CAVITY, f"constants.Ra={rayleigh}", f"domain.spacing=1/{256 if rayleigh > 1e5 else 128}")
    print(rayleigh, run["hot.nusselt"], run.summary["status"])
    assert run["hot.nusselt"] == approx(NUSSELT[rayleigh], rel=0.01)


@pytest.mark.parametrize(
    "setting",
    [
        "numerics.storage=moments",
        "numerics.precision=fixed16",
        "numerics.collision=trt",
        "refine={wall={level=1; min=(0, 0); max=(0.2, 0.7);};}",
    ],
)
def test_the_heated_cavity_in_other_ways(whorl, setting):
    run = whorl.run(CAVITY, "constants.Ra=1e4", "domain.spacing=1/32", "time={end=30;}", setting)
    assert run["hot.nusselt"] == approx(NUSSELT[1e4], rel=0.01)
    assert run["cold.nusselt"] == approx(-run["hot.nusselt"], rel=3e-3)


@pytest.mark.slow_on_gpu
def test_the_onset_of_convection(whorl):
    """Chandrasekhar (1961): between rigid plates, at Ra 1707.76."""
    rates = []
    for rayleigh in (1670, 1750):
        history = whorl.run(PLATES, f"constants.Ra={rayleigh}", "domain.size=(2, 1)", "domain.spacing=1/32").table()
        late = history[history["time"] > 25]
        rates.append(np.polyfit(late["time"], np.log(late["flow.kinetic_energy"]), 1)[0] * np.sqrt(rayleigh))
    onset = np.interp(0, rates, (1670, 1750))
    print(onset)
    assert rates[0] < 0 < rates[1] and onset == approx(1707.76, rel=0.01)


def annulus_error(run, inner):
    final = run.vtk()
    radius = np.linalg.norm(final["points"][..., :2] - (0.013, 0.007), axis=-1)
    error = final["temperature"] - (300 + inner * np.log(radius) / np.log(0.4))
    return np.sqrt(np.mean(error[final["solid"] == 0] ** 2)) / inner


def test_conduction_between_cylinders_is_second_order(whorl):
    runs = [whorl.run(ANNULUS, f"constants.n={n}") for n in (10, 20, 40)]
    errors = [annulus_error(run, 10) for run in runs]
    order = -np.polyfit(np.log([10, 20, 40]), np.log(errors), 1)[0]
    print(errors, order)
    assert order > 1.85 and errors[-1] < 3e-4
    assert runs[-1]["inner.heat_flow"] == approx(2 * np.pi * 6 * 10 / np.log(2.5), rel=2e-3)
    assert runs[-1]["inner.nusselt"] == approx(2 / np.log(2.5), rel=5e-3)


def test_a_flux_on_a_curved_body(whorl):
    run = whorl.run(ANNULUS, "constants.n=24", "bodies.inner.heat_flux=100", "time.end=1.5")
    rise = 100 * 0.4 * np.log(2.5) / 6
    assert run["outer.heat_flow"] == approx(-100 * 2 * np.pi * 0.4, rel=0.01)
    assert run["inner.T"] - 300 == approx(rise, rel=0.02) and annulus_error(run, rise) < 0.01


def test_a_sphere_in_a_shell(whorl):
    shapes = [f"bodies.{name}.{key}" for name in ("inner", "outer") for key in ("shape=sphere", "center=(0.01, 0, 0)")]
    run = whorl.run(ANNULUS, *shapes, "time.end=0.3", "numerics.precision=fp32")
    assert run["inner.heat_flow"] == approx(4 * np.pi * 6 * 10 / 1.5, rel=0.01)


@pytest.mark.parametrize(
    "settings, tolerance",
    [
        ([FP64], 1e-13),
        ([FP64, "refine={top={level=2; min=(0.1, 0.8); max=(0.4, 1);};}", "time.steps=600"], 1e-13),
        (["numerics.storage=moments"], 1e-6),
        (["fluid.kinematic_viscosity=1e-6", "numerics.wall_model=false"], 1e-6),
        (["fluid.kinematic_viscosity=1e-6", FP64, 'initial.velocity=("y - 0.5", "0.5 - x")'], 1e-13),
    ],
)
def test_a_closed_box_keeps_its_species(whorl, settings, tolerance):
    run = whorl.run(STIRRED, *settings)
    history, final = run.table(), run.vtk()
    assert history["flow.dye"] == approx(history["flow.dye"][0], rel=tolerance, abs=0)
    fluid = final["solid"] == 0
    assert final["salt"][fluid] == approx(35, rel=10 * tolerance)
    assert final["dye"][fluid & (final["points"][..., 0] > 0.7)].max() > 0.5
    assert -0.36 < final["dye"].min() and final["dye"].max() < 3.36


def test_taylor_dispersion(whorl):
    """In a slit the variance grows at 2 D (1 + Pe^2 / 210) (Taylor 1953; Aris 1956; Wooding 1960)."""
    case = """
    domain = { size = (36, 1); spacing = "1/24"; periodic = ("x"); };
    fluid = { density = 1; kinematic_viscosity = 0.1; };
    species = { dye = { diffusivity = "1/30"; initial = "exp(-(x - 6)^2)"; }; };
    drive = { acceleration = (1.2, 0); };
    initial = { velocity = ("6*y*(1 - y)", 0); };
    reference = { velocity = 1; length = 1; };
    time = { end = 16; };
    outputs = { cloud = { type = "volume"; quantities = ("dye"); every = 8; }; };
    """
    run, variances = whorl.run(case), []
    for frame in ("cloud_000001", "cloud_000002"):
        cloud = run.vtk(frame)
        x, dye = cloud["points"][..., 0], cloud["dye"]
        variances.append(np.average((x - np.average(x, weights=dye)) ** 2, weights=dye))
    print(np.diff(variances)[0] / 16 * 30, 1 + 900 / 210)
    assert np.diff(variances)[0] / 16 == approx((1 + 900 / 210) / 30, rel=0.02)


def test_diffusion_does_not_depend_on_the_speed(whorl, storage):
    final = whorl.run(DRIFT, storage).vtk()
    assert np.sqrt(2 * np.mean(final["dye"] ** 2)) == approx(np.exp(-8e-3 * np.pi**2), rel=2e-3)


def test_still_fluid_adds_no_diffusion(whorl):
    final = whorl.run(DRIFT, "initial=", "constants.D=1e-4", "domain.spacing=1/20", "time.end=20").vtk()
    assert np.sqrt(2 * np.mean(final["dye"] ** 2)) == approx(np.exp(-16e-3 * np.pi**2), rel=5e-3)


def test_pressure_openings_bring_their_value_in_alone(whorl):
    inlet = 'boundaries.inlet={on="x-"; type="pressure"; pressure=960;}'
    heater = 'boundaries.floor={on="y-"; type="wall"; heat_flux=1e6;}'
    run = whorl.run(DUCT, inlet, heater, "initial.temperature=290", "boundaries.outlet.temperature=200")
    assert run["inlet.T"] == approx(290)
    assert run["outlet.T"] - 290 == approx(-1 / run["outlet.flow_rate"], rel=0.01)


def test_a_front_without_diffusion(whorl):
    settings = [
        "constants.D=1e-12",
        'species.dye.initial="abs(x - 0.5) < 0.25 && abs(y - 0.5) < 0.25"',
        "time.end=10",
        "numerics.lattice_velocity=0.05",
    ]
    dye = whorl.run(DRIFT, *settings).vtk()["dye"]
    print(dye.min(), dye.max())
    assert -1e-5 < dye.min() and 0.9 < dye.max() < 1 + 1e-5


def test_what_enters_a_duct_leaves_it(whorl, storage):
    source = 'sources={s={shape="cylinder"; center=(1, 0.4); radius=0.15; heat=2e6; species={dye=0.3;};};}'
    heater = 'boundaries.floor={on="y-"; type="wall"; heat_flux=1e6; species_flux={dye=0.05;};}'
    run = whorl.run(DUCT, storage, source, heater, "probes={mid=(3, 0.5);}", "time.end=400")
    assert run.summary["status"] == "steady"
    assert run["floor.heat_flow"] == approx(4e6) and run["floor.dye_flow"] == approx(0.2)
    assert run["inlet.heat_flow"] + run["outlet.heat_flow"] == approx(-6e6, rel=1e-3)
    assert run["outlet.dye_flow"] == approx(-0.5, rel=1e-3) and run["inlet.dye_flow"] == approx(0, abs=1e-9)
    assert run["outlet.dye"] == approx(-0.5 / run["outlet.flow_rate"], rel=3e-3)
    assert run["inlet.T"] == approx(290) and 290 < run["mid.T"] < run["floor.T"]


def test_the_nusselt_number_of_a_slit(whorl):
    """With an even flux on both walls it is 140/17 on twice the gap (Shah and London 1978)."""
    walls = 'boundaries.walls={on=("y-", "y+"); type="wall"; heat_flux=1.6e5;}'
    final = whorl.run(DUCT, walls, "domain.size=(6, 1)", "heat.diffusivity=0.04", "species=").vtk()
    u, temperature = final["velocity"][80, :, 0, 0], final["temperature"][80, :, 0]
    assert 2 / (temperature[0] + 0.025 - np.average(temperature, weights=u)) == approx(140 / 17, rel=0.01)


def test_an_inflow_fills_the_wake_of_an_insulated_body(whorl):
    settings = ["heat={diffusivity=1e-6; reference_temperature=0;}", "boundaries.inlet.temperature=350"]
    final = whorl.run(OBSTACLES_2D, *settings, "initial.temperature=350", "time.steps=600").vtk()
    assert final["temperature"][final["solid"] == 0] == approx(350, abs=1e-4)


def test_eddies_mix(whorl):
    """In plain shear Smagorinsky's viscosity is (C_s dx)^2 du/dy."""
    case = """
    domain = { size = (0.25, 1); spacing = "1/16"; periodic = ("x"); };
    fluid = { density = 1; kinematic_viscosity = 0.002; };
    heat = { diffusivity = 0.002; turbulent_prandtl = 0.5; };
    reference = { velocity = 1; length = 1; };
    time = { end = 5; };
    numerics = { turbulence = "smagorinsky"; cs = 0.8; };
    initial = { velocity = ("y", 0); temperature = "y"; };
    boundaries = {
      floor = { on = "y-"; type = "wall"; temperature = 0; };
      roof = { on = "y+"; type = "wall"; temperature = 1; velocity = (1, 0); };
    };
    """
    assert whorl.run(case)["roof.nusselt"] == approx(1 + 0.05**2 / 0.5 / 0.002, rel=0.01)


def test_a_modelled_wall_follows_kaders_law(whorl):
    case = """
    domain = { size = (0.25, 1, 0.25); spacing = "1/16"; periodic = ("x", "z"); };
    fluid = { density = 1; kinematic_viscosity = 1e-5; };
    heat = { diffusivity = "1e-5/7"; heat_capacity = 1; };
    reference = { velocity = 1; length = 1; };
    time = { end = 1; };
    initial = { velocity = (1, 0, 0); temperature = 0; };
    boundaries = { floor = { on = "y-"; type = "wall"; temperature = 1; }; roof = { on = "y+"; type = "slip"; }; };
    """
    run = whorl.run(case)
    assert run.summary["numerics"]["wall_model"]
    friction = np.sqrt(run["floor.fx"] / 0.25**2)
    plus = 2.12 * np.log(7 * (1 + friction / 32 / 1e-5)) + (3.85 * 7 ** (1 / 3) - 1.3) ** 2
    drop = 1 - run.vtk()["temperature"][:, 0].mean()
    assert run["floor.heat_flow"] / 0.25**2 == approx(friction * drop / plus, rel=0.02)


SHARED_OUT = {
    "2d": (OBSTACLES_2D, [*HEAT_2D, FP64]),
    "2d refined": (OBSTACLES_2D + REFINED_2D, [*HEAT_2D, "numerics.storage=moments"]),
    "3d": (OBSTACLES_3D, [*HEAT_3D, "numerics.storage=populations"]),
    "3d turbulent": (OBSTACLES_3D, [*HEAT_3D, "numerics.precision=fixed16", "fluid.kinematic_viscosity=1e-6"]),
    "3d refined": (OBSTACLES_3D + REFINED_3D, [*HEAT_3D, "time.ramp=0.02"]),
}


@pytest.mark.parametrize("name", SHARED_OUT)
def test_ranks_and_restarts(whorl, name):
    case, settings = SHARED_OUT[name]
    means = 'outputs={mean={type="slice"; quantities=("mean_temperature", "rms_dye");};}'
    settings = [*settings, means, "time.steps=21", "time.average_from=0", "time.history_every=0.02"]
    whole = whorl.run(case, *settings, threads=2)
    first = whorl.run(case, *settings, "time.steps=9", "time.checkpoint_every=9", ranks=3)
    resumed = whorl.resume(first, case, *settings, ranks=2)
    assert resumed.hash == whole.hash
    assert resumed.files("history.csv", "*.vtk") == whole.files("history.csv", "*.vtk")


def test_the_hash_sees_a_species(whorl):
    assert whorl.run(DRIFT, "time.steps=2").hash != whorl.run(DRIFT, "time.steps=2", "constants.D=1.001e-3").hash


@pytest.mark.parametrize(
    "settings, words",
    [
        (["heat="], "boundaries.inlet.temperature: the case has no temperature"),
        (["boundaries.inlet.species={die=1;}"], "species.die: there is no such species"),
        (["boundaries.inlet.heat_flux=5"], "takes a value, not a flux"),
        (["species={p={diffusivity=1;};}"], "species.p: Whorl uses this name"),
        (['initial.temperature="sqrt(x - 1)"'], "initial.temperature: this is not a number"),
        (['sources={s={shape="sphere"; center=(9, 9); radius=1; heat=1;};}'], "sources.s: no fluid cell"),
        (['sources={s={shape="sphere"; center=(1, 1); radius=1;};}'], "sources.s: this gives nothing"),
        (["heat.expansion=1", "gravity=(0, -10)", "heat.reference_temperature=20"], "all on one scale"),
        (["particles={b={radius=0.2; density=2000; position=(1, 0.5);};}"], "do not work with `heat`"),
    ],
)
def test_refusals(whorl, settings, words):
    assert words in whorl.refusal(DUCT, *settings, ranks=2)


@pytest.mark.parametrize(
    "setting",
    [
        'boundaries.inlet.temperature="WHEN"',
        'bodies.ball.heat_flux="WHEN"',
        'sources.coil={shape="cylinder"; center=(1, 1); radius=0.3; heat="WHEN";}',
    ],
)
def test_a_steady_stop_waits_for_what_changes_later(whorl, setting):
    case = [OBSTACLES_2D, "heat={diffusivity=0.01; heat_capacity=1;}", "domain.spacing=0.1", "time={end=9; steady=1;}"]
    fixed, late = (whorl.run(*case, setting.replace("WHEN", when)).summary["time"] for when in ("1", "(t > 5)"))
    assert fixed < 5 < late
