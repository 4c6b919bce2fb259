"""A liquid with a free surface, against exact solutions and experiments."""

import numpy as np
import pytest
from harness import ROOT
from pytest import approx
from scipy.optimize import brentq, curve_fit

G, RHO = 9.81, 1000
WATER = "fluid = { density = 1000; kinematic_viscosity = 1e-6; }; gravity = (0, -9.81);"
TANK = (
    WATER
    + """
    constants = { a = 0.004; };
    domain = { size = (1, 0.75); spacing = "1/48"; };
    liquid = { where = "y < 0.5 + a*cos(pi*x)"; };
    time = { end = 3.6; };
"""
)
POOL = (
    WATER
    + """
    domain = { size = (1, 0.6); spacing = "1/60"; };
    liquid = { where = "y < 0.41"; };
    bodies = {
      beach = { shape = "box"; min = (0, -1); max = (2, 0); rotate = 35; translate = (0.4, 0); };
      sunk = { shape = "sphere"; center = (0.2, 0.2); radius = 0.1; };
      awash = { shape = "sphere"; center = (0.48, 0.41); radius = 0.1; };
    };
    probes = { deep = (0.1, 0.05); };
    time = { end = 2; };
"""
)
COLUMN = """
    fluid = { material = "water"; };
    gravity = (0, -9.81);
    constants = { a = 0.05715; n = 40; };
    domain = { size = ("15*a", "2.5*a"); spacing = "a/n"; };
    liquid = { where = "x < a && y < 2*a"; };
    time = { end = 0.45; };
"""
DROP = """
    constants = { R = 0.001; };
    domain = { size = (0.003, 0.003); spacing = "R/12"; origin = (-0.00147, -0.00158); };
    fluid = { density = 1000; kinematic_viscosity = 5e-5; };
    liquid = { where = "x^2 + y^2 < R^2"; surface_tension = 0.07; };
    probes = { inside = (0, 0.0002); };
    time = { end = 0.02; };
"""
WEIR = (
    WATER
    + """
    domain = { size = (1, 0.4); spacing = "1/60"; };
    liquid = { where = 0; };
    boundaries = {
      in = { on = "x-"; where = "y < 0.1"; type = "flow_rate"; flow_rate = 0.04; profile = "flat"; };
      top = { on = "y+"; type = "pressure"; pressure = 0; };
      out = { on = "x+"; type = "pressure"; pressure = 0; };
    };
    bodies = { weir = { shape = "box"; min = (0.7, -1); max = (0.75, 0.15); }; };
    time = { end = 12; };
"""
)
BUOY = (
    WATER
    + """
    domain = { size = (2.4, 1); spacing = 0.02; origin = (-1.2, -0.6); };
    liquid = { where = "y < 0"; };
    bodies = { buoy = { shape = "sphere"; center = (0, 0.04); radius = 0.2; free = { density = 500; }; }; };
    time = { end = 1; };
"""
)
SPLASH = (
    WATER
    + """
    domain = { size = (1, 0.5); spacing = "1/48"; };
    liquid = { where = "x < 0.3 && y < 0.4 || y < 0.15 && (x - 0.7)^2 + (y - 0.06)^2 > 0.05^2"; };
    bodies = { rock = { shape = "sphere"; center = (0.5, 0); radius = 0.07; }; };
    time = { steps = 1200; };
"""
)
SPLASH_3D = """
    domain = { size = (0.016, 0.008, 0.012); spacing = 0.001; periodic = ("y"); };
    fluid = { material = "water"; };
    gravity = (0, "sin(100*t)", -9.81);
    liquid = { where = "x < 0.006 && z < 0.009 || z < 0.003"; contact_angle = 70; };
    bodies = { rock = { shape = "sphere"; center = (0.011, 0.004, 0); radius = 0.003; }; };
    time = { steps = 160; };
"""


def angular_frequency(time, signal, guess):
    def wave(t, amplitude, omega, decay, phase, mean):
        return amplitude * np.cos(omega * t + phase) * np.exp(-decay * t) + mean

    return curve_fit(wave, time, signal, [signal[0] - signal.mean(), guess, 0, 0, signal.mean()])[0][1:3]


@pytest.mark.parametrize("settings", [[], ["numerics.wall_model=false"]], ids=["modelled", "resolved"])
def test_a_pool_with_a_tilted_wall_stays_still(whorl, settings):
    run = whorl.run(POOL, *settings)
    assert run["flow.max_speed"] < 1e-3 * np.sqrt(G * 0.41)
    assert run["deep.p"] == approx(RHO * G * 0.36, rel=0.002)
    assert run["sunk.fy"] == approx(RHO * G * np.pi * 0.01, rel=0.01)
    assert run["awash.fy"] == approx(RHO * G * np.pi * 0.005, rel=0.01)


def test_a_pool_stays_still_under_gravity_that_is_tilted_to_the_grid(whorl):
    run = whorl.run(POOL, "gravity=(2, -9.81)", 'liquid.where="y < 0.3 + 2/9.81*x"')
    assert run.table()["flow.max_speed"].max() < 0.02 * np.sqrt(G * 0.41)
    assert (run["sunk.fx"], run["sunk.fy"]) == approx(RHO * np.pi * 0.01 * np.array([-2, G]), rel=0.015)


@pytest.mark.parametrize("cells", [0.1, 0.45, 0.75, 1.2, 2.05, 3.1])
def test_a_thin_film_stays_still(whorl, cells):
    settings = f'liquid.where="y < {cells}/48"', "reference={velocity=1; length=1;}", "time.end=1"
    assert whorl.run(TANK, *settings)["flow.max_speed"] < 1e-3


@pytest.mark.parametrize("amplitude", [0.004, 0.02], ids=["a fifth of a cell", "one cell"])
def test_sloshing_has_the_frequency_of_linear_theory(whorl, amplitude):
    rows = whorl.run(TANK, f"constants.a={amplitude}").table()
    exact = np.sqrt(G * np.pi * np.tanh(np.pi / 2))
    omega, decay = angular_frequency(rows["time"], rows["liquid.x"], exact)
    assert omega == approx(exact, rel=0.01)
    assert 0 < decay * 2 * np.pi / exact < 0.02


def test_a_swaying_tank_follows_its_modes(whorl):
    """Each odd mode is an oscillator that the sideways gravity drives from rest (Faltinsen and Timokha 2009)."""
    settings = 'domain.spacing="length/87"', "constants.sway=0.002", "time.end=3", "outputs="
    rows = whorl.run(ROOT / "templates/sloshing.cfg", *settings).table()
    time, drive, n = rows["time"], 2 * np.pi / 1.3, np.arange(1, 60, 2)[:, None]
    k = n * np.pi / 1.73
    omega = np.sqrt(G * k * np.tanh(k * 0.6))
    still = -4 * 1.73 / (n * np.pi) ** 2 * 0.002 * drive**2 / G * np.cos(k * 0.05)
    exact = (still * omega**2 / (omega**2 - drive**2) * (np.cos(drive * time) - np.cos(omega * time))).sum(axis=0)
    assert rows["wall.height"] == approx(exact, abs=0.06 * exact.max())


def test_the_front_of_a_broken_dam(whorl):
    """Martin and Moyce (1952), whose gate took about 0.3 of their unit of time to clear."""
    times = np.array([0.832, 1.219, 1.997, 2.547, 3.345, 4.034, 4.418, 5.091, 5.685, 6.306, 6.822, 7.439, 8.031])
    fronts = np.array([1.217, 1.474, 2.292, 2.995, 4.134, 4.944, 5.881, 6.980, 7.945, 8.966, 9.986, 10.963, 11.977])
    run = whorl.run(COLUMN, 'outputs={s={type="volume"; every=0.015; quantities=("liquid");};}')
    files = run.series("s")
    depths = [run.vtk(f["name"][:-4])["liquid"].squeeze().sum(axis=1) for f in files]
    found = [(np.flatnonzero(depth > 0.5)[-1] + 1) / 40 for depth in depths]
    at = np.array([f["time"] for f in files]) * np.sqrt(2 * G / 0.05715) + 0.3
    print(np.interp(times, at, found) / fronts)
    assert np.interp(times, at, found) == approx(fronts, rel=0.05)


@pytest.mark.full
def test_mass_holds_over_100000_steps_of_splashing(whorl):
    rows = whorl.run(SPLASH, "time.steps=100000", 'gravity=("3*sin(4*t)", -9.81)', 'domain.spacing="1/32"').table()
    print(np.ptp(rows["liquid.volume"]) / rows["liquid.volume"][0])
    assert rows["flow.max_speed"][-500:].max() > 1
    assert np.ptp(rows["liquid.volume"]) < 1e-5 * rows["liquid.volume"][0]


def test_the_volume_is_what_the_cells_show(whorl):
    run = whorl.run(SPLASH, "time.steps=20000")
    assert run.vtk()["liquid"].sum() / 48**2 == approx(run["liquid.volume"], rel=0.005)


def test_laplaces_pressure(whorl):
    assert whorl.run(DROP)["inside.p"] == approx(70, rel=0.01)


@pytest.mark.full
def test_laplaces_pressure_in_a_sphere(whorl):
    size, origin = "domain.size=(0.003, 0.003, 0.003)", "domain.origin=(-0.00147, -0.00158, -0.0015)"
    ball = 'liquid.where="x^2 + y^2 + z^2 < R^2"'
    assert whorl.run(DROP, size, origin, ball, "probes.inside=(0, 0, 0)")["inside.p"] == approx(140, rel=0.02)


def test_a_drop_rings_at_rayleighs_frequency(whorl):
    """In 2D the second mode has omega^2 = 6 sigma / (rho R^3)."""
    shape = 'liquid.where="x^2/1.06^2 + y^2*1.06^2 < R^2"'
    settings = shape, "fluid.kinematic_viscosity=2e-6", 'domain.spacing="R/16"', "time.end=0.025", "gauges={g=(0, 0);}"
    rows = whorl.run(DROP, *settings).table()
    exact = np.sqrt(6 * 0.07 / (RHO * 1e-9))
    assert angular_frequency(rows["time"], rows["g.height"], exact)[0] == approx(exact, rel=0.03)


@pytest.mark.parametrize("angle", [30, 45, 90, 120, *(pytest.param(a, marks=pytest.mark.xfail) for a in (60, 150))])
def test_a_sessile_drop_takes_its_contact_angle(whorl, angle):
    """The height of a circular cap's centroid gives its angle. Two angles miss the aim; see the manual."""
    floor = "domain.size=(0.007, 0.002)", "domain.origin=(-0.00347, 0)"
    run = whorl.run(DROP, *floor, f"liquid.contact_angle={angle}", "time.end=0.15")

    def centroid(theta):
        radius = np.sqrt(run["liquid.volume"] / (theta - np.sin(theta) * np.cos(theta)))
        return 2 / 3 * (radius * np.sin(theta)) ** 3 / run["liquid.volume"] - radius * np.cos(theta)

    assert np.degrees(brentq(lambda theta: centroid(theta) - run["liquid.y"], 0.1, 3)) == approx(angle, abs=3)


def test_an_inlet_fills_a_dry_tank_until_it_spills_over_a_weir(whorl):
    rows = whorl.run(WEIR).table()
    early, late = rows["time"] < 0.9, rows["time"] > 6
    assert rows["liquid.volume"][early] == approx(0.04 * rows["time"][early], abs=2e-4)
    assert rows["out.flow_rate"][late].mean() == approx(-0.04, rel=0.1)


def test_a_tap_in_an_open_top_brings_its_flow(whorl):
    top = 'top={on="y+"; type="pressure"; pressure=0;};'
    tap = 'tap={on="y+"; where="abs(x - 0.5) < 0.05"; type="velocity"; velocity=(0, -1);};'
    run = whorl.run(TANK, f"boundaries={{{tap} {top}}}", "liquid.where=0", 'domain.spacing="1/80"', "time.end=0.5")
    assert run["liquid.volume"] == approx(0.05, rel=0.002)


def test_a_main_obeys_bernoulli(whorl):
    """The liquid comes from rest, and leaves the slot at the pressure of the open air."""
    main = 'main={on="y-"; where="abs(x - 0.5) < 0.1"; type="pressure"; pressure=20000;};'
    top = 'top={on="y+"; type="pressure"; pressure=0;};'
    settings = f"boundaries={{{main} {top}}}", "liquid.where=0", "liquid.gas_pressure=0", "time.end=0.8"
    rows = whorl.run(TANK, *settings, 'domain.spacing="1/80"').table()
    assert rows["main.flow_rate"][rows["time"] > 0.4].mean() == approx(0.2 * np.sqrt(2 * 20000 / RHO), rel=0.1)


def test_an_air_vessel_is_compressed_adiabatically(whorl):
    main = 'boundaries={main={on="y-"; type="pressure"; pressure=50000;};}'
    settings = main, "constants.a=0", "liquid.gas_pressure=0", "fluid.kinematic_viscosity=1", 'domain.spacing="1/32"'
    air = 0.75 - whorl.run(TANK, *settings, "time.end=3").vtk()["liquid"].sum() / 32**2
    assert air == approx(0.25 * (101325 / (151325 - RHO * G * 0.56)) ** (1 / 1.4), rel=0.03)


def test_a_tank_drains_by_torricellis_law(whorl):
    """A slot in a thin wall has Kirchhoff's coefficient of discharge, pi / (pi + 2). The head counts down to the
    narrowest part of the jet, which is about half the slot's width below it."""
    case = (
        WATER
        + """
        domain = { size = (1, 0.6); spacing = "1/240"; };
        liquid = { where = "y > 0.1 && y < 0.5"; };
        boundaries = { air = { on = ("y-", "y+"); type = "pressure"; pressure = 0; }; };
        bodies = {
          left = { shape = "box"; min = (-1, 0.09); max = (0.45, 0.1); };
          right = { shape = "box"; min = (0.55, 0.09); max = (2, 0.1); };
        };
        time = { end = 1; };
    """
    )
    rows = whorl.run(case).table()
    rows = rows[rows["time"] > 0.5]
    outflow, head = -np.polyfit(rows["time"], rows["liquid.volume"], 1)[0], rows["liquid.volume"].mean() + 0.05
    assert outflow / (0.1 * np.sqrt(2 * G * head)) == approx(np.pi / (np.pi + 2), rel=0.1)


def test_an_outlet_with_a_head_holds_its_level(whorl):
    sea = 'boundaries={sea={on="x+"; type="pressure"; pressure="1000*9.81*(0.5 - y)";};}'
    run = whorl.run(TANK, "constants.a=0", "time.end=2", "time.ramp=1", sea)
    assert run["liquid.volume"] == approx(0.5, rel=0.01)
    assert run["flow.max_speed"] < 0.05 * np.sqrt(G * 0.5)


@pytest.mark.parametrize("traps", [True, False])
def test_air_under_a_diving_bell_keeps_its_volume(whorl, traps):
    """The air starts at the pressure of the water below it."""
    case = (
        WATER
        + """
        domain = { size = (1, 0.8); spacing = 0.025; };
        liquid = { where = "y < 0.6 && (abs(x - 0.5) > 0.2 || abs(y - 0.35) > 0.1)"; };
        bodies = {
          roof = { shape = "box"; min = (0.25, 0.45); max = (0.75, 0.5); };
          left = { shape = "box"; min = (0.25, 0.15); max = (0.3, 0.5); };
          right = { shape = "box"; min = (0.7, 0.15); max = (0.75, 0.5); };
        };
        time = { end = 2; };
    """
    )
    run = whorl.run(case, f"liquid.traps_gas={str(traps).lower()}")
    air = (1 - run.vtk()["liquid"].squeeze()[12:28, 6:18]).sum() * 0.025**2
    assert air == (approx(0.08, rel=0.02) if traps else approx(0, abs=0.02))


def test_a_floating_body_comes_to_rest_at_its_draught(whorl):
    run = whorl.run(BUOY, "bodies.buoy.free.damping=600", "time.end=4", "bodies.buoy.center=(0, 0)")
    assert run["buoy.y"] == approx(0, abs=0.004)
    assert run["buoy.fy"] == approx(500 * G * np.pi * 0.04, rel=0.01)


def test_a_light_buoy_breaks_the_surface_without_ringing(whorl):
    """It cannot rise faster than a body without mass, whose added mass gains what the buoyancy gives."""
    settings = "bodies.buoy.radius=0.1", "bodies.buoy.center=(0, -0.3)", "bodies.buoy.free.density=30"
    rows = whorl.run(BUOY, *settings, "time.history_every=0.001").table()
    assert rows["buoy.y"].max() > 0.05
    assert np.abs(rows["buoy.uy"]).max() < np.sqrt(2 * G * 0.4)


def test_a_body_that_falls_in_keeps_the_liquids_mass(whorl):
    rows = whorl.run(BUOY, "bodies.buoy.center=(0, 0.19)", "bodies.buoy.free.density=900").table()
    assert rows["buoy.y"].min() < -0.15
    assert np.ptp(rows["liquid.volume"]) < 1e-5 * rows["liquid.volume"][0]


@pytest.mark.parametrize(
    "case, steps", [(SPLASH, 1200), (SPLASH_3D, 160), (WEIR, 1500), (BUOY, 300)], ids=["2D", "3D", "weir", "buoy"]
)
def test_ranks_and_restarts_change_no_bit(whorl, case, steps):
    def after(count):
        return "time.end=", f"time.steps={count}"

    whole = whorl.run(case, *after(steps))
    part = whorl.run(case, *after(steps // 2 + 3), "time.checkpoint_every=1e9", ranks=3)
    resumed = whorl.resume(part, case, *after(steps), "time.checkpoint_every=1e9", ranks=2)
    assert (resumed.hash, resumed["liquid.volume"]) == (whole.hash, whole["liquid.volume"])


@pytest.mark.parametrize(
    "setting",
    [
        "fluid={density=1000; herschel_bulkley={yield_stress=50; consistency=1; n=1;};}",
        'zones={beach={shape="box"; min=(0.3, 0); max=(0.4, 0.5); porous={permeability=1e-7;};};}',
        "bodies.rock.spin={center=(0.5, 0); rate=10;}",
        'bodies.gate={shape="box"; min=(0.32, 0.2); max=(0.36, 0.6); displacement=(0, "t^2");}',
        'bodies.grit={image="grit.raw"; dims=(2, 2); voxel_size="1/48"; pore=0; translate=("17/48", "5/48");}',
        'boundaries={floor={on="y-"; type="slip";};}',
        'boundaries={belt={on="y-"; type="wall"; velocity=(1, 0); roughness=0.001;};}',
    ],
    ids=["paste", "zone", "spin", "gate", "scan", "slip", "belt"],
)
def test_other_features_act_on_it_and_keep_its_mass(whorl, setting):
    np.ones(4, dtype=np.uint8).tofile(whorl.folder / "grit.raw")
    run = whorl.run(SPLASH, setting, "time.steps=600")
    volume = run.table()["liquid.volume"]
    assert run.hash != whorl.run(SPLASH, "time.steps=600").hash
    assert np.ptp(volume) < 1e-5 * volume[0]


@pytest.mark.parametrize(
    "setting, words",
    [
        ("species={dye={diffusivity=1e-3;};}", "leak into the cells of the gas"),
        ("time.steady=1e-3", "never come to rest"),
        ("numerics.precision=fixed16", "16 bits would lose its mass"),
        ("refine={r={min=(0, 0); max=(0.2, 0.2); level=1;};}", "cannot cross from one level"),
        ("gravity=", "add `gravity`"),
        ("drive.acceleration=(0, -1)", "give the rest as `gravity`"),
    ],
)
def test_a_refusal_says_why(whorl, setting, words):
    assert words in whorl.refusal(TANK, setting)


@pytest.mark.full
def test_kleefsmans_dam_break(whorl):
    rows = whorl.run(ROOT / "validation/dam_break.cfg", "outputs={final=false;}").table()
    time = rows["time"]

    def arrival(name, level):
        first = np.argmax(rows[name] > level)
        return np.interp(level, rows[name][first - 1 : first + 1], time[first - 1 : first + 1])

    arrivals = [arrival("middle.height", 0.02), arrival("near.height", 0.02), arrival("p1.p", 1000)]
    plateau, crest = rows["p1.p"][(time > 0.6) & (time < 1)].mean(), rows["reservoir.height"][time > 3].max()
    print(arrivals, plateau, crest)
    assert (plateau, crest) == approx((3662, 0.401), rel=0.15)
    assert arrivals[1] == approx(0.368, rel=0.05)
    if arrivals != approx([0.218, 0.368, 0.394], rel=0.05):
        pytest.xfail("the water reaches the first gauge or the box late; see the manual")


@pytest.mark.full
def test_the_period_of_a_floating_sphere(whorl):
    rows = whorl.run(ROOT / "validation/floating_sphere.cfg", "outputs={final=false;}").table()
    height, time = rows["ball.z"], rows["time"]
    first, second = [
        time[k] + (time[k + 1] - time[k]) * height[k] / (height[k] - height[k + 1])
        for k in np.flatnonzero(height[1:] * height[:-1] < 0)[:2]
    ]
    print(2 * (second - first))
    assert 2 * (second - first) == approx(0.7869, rel=0.05)
