"""Openings at any angle, pulses and blood's viscosity, against exact solutions."""

import re

import numpy as np
import pytest
from cases import FORK, OBLIQUE_PIPE, PULSE
from harness import CONFIGS, ROOT, binary_stl, text_stl
from pytest import approx
from scipy.optimize import brentq
from scipy.special import jv

AXIS = np.array([5, 3, 2]) / np.sqrt(38)


PERIOD = 2 * np.pi / 0.8


def womersley(radius, time):
    """The velocity, and the stress on the wall."""
    z = 4 * 1j**1.5
    swing = -0.5j * np.exp(0.8j * time) / (1 - 2 * jv(1, z) / (z * jv(0, z)))
    velocity = 0.4 * (1 - radius**2) + (swing * (1 - jv(0, z * radius) / jv(0, z))).real
    return velocity, 0.05 * (0.8 - (swing * z * jv(1, z) / jv(0, z)).real)


def along_and_radius(points):
    along = points @ AXIS
    return along, np.sqrt(np.maximum((points**2).sum(-1) - along**2, 0))


def womersley_errors(run, frames):
    """Of the velocity and the wall's stress, in L2 over the middle half of the pipe and the last cycle."""
    errors, norms = np.zeros(2), np.zeros(2)
    times = [entry["time"] for entry in run.series("flow3d")]
    for frame in range(len(times) - frames, len(times)):
        flow, wall = (run.vtk(f"{name}_{frame + 1:06}") for name in ("flow3d", "wall"))
        along, radius = along_and_radius(flow["points"])
        inside = (abs(along) < 1) & (radius < 1)
        velocity, stress = womersley(radius[inside], times[frame])
        along, radius = along_and_radius(wall["points"][wall["polygons"][:, 1:].astype(int)].mean(1))
        shown = wall["wall_shear_stress"][(abs(along) < 1) & (radius > 0.9)]
        errors[0] += ((flow["velocity"][inside] - velocity[:, None] * AXIS) ** 2).sum()
        errors[1] += ((shown - stress * AXIS) ** 2).sum()
        norms += (velocity**2).sum(), stress**2 * len(shown)
    return np.sqrt(errors / norms)


def run_womersley(whorl, across, *settings):
    frames = f"every={PERIOD / 6};"
    return whorl.run(
        OBLIQUE_PIPE,
        *PULSE,
        f"constants.across={across}",
        f"time.end={3 * PERIOD}",
        f'outputs.flow3d={{type="volume"; {frames}}}',
        f'outputs.wall={{type="surface"; on="pipe"; {frames}}}',
        'outputs.cycle={type="surface"; on="pipe"; quantities=("tawss", "osi");}',
        *settings,
    )


def mean(run, result):
    return run.summary["results"][result]["mean"]


@pytest.mark.parametrize(
    ("across", "bounds"), [(12, (0.05, 0.18)), pytest.param(40, (0.02, 0.05), marks=pytest.mark.full)]
)
def test_womersley_flow(whorl, across, bounds):
    run = run_womersley(whorl, across)
    errors, balance = womersley_errors(run, 6), mean(run, "out.flow_rate") / mean(run, "in.flow_rate") + 1
    print(f"velocity and stress off by {errors}, and the balance by {balance:.1e}")
    assert (errors < bounds).all() and abs(balance) < 1e-3
    wall, stress = run.vtk("cycle_000001"), womersley(0, np.linspace(0, PERIOD, 500))[1]
    along, radius = along_and_radius(wall["points"][wall["polygons"][:, 1:].astype(int)].mean(1))
    middle = (abs(along) < 1) & (radius > 0.9)
    assert wall["tawss"][middle].mean() == approx(abs(stress).mean(), rel=bounds[1] / 2)
    assert wall["osi"][middle].mean() == approx((1 - abs(stress.mean()) / abs(stress).mean()) / 2, abs=0.02)
    assert run.summary["cycle"]["period"] == approx(PERIOD) and run.summary["cycle"]["change"] < 0.01
    assert "cycle" in (run.folder / "report.html").read_text()


def test_steady_flow_has_poiseuilles_pressure_and_no_leak(whorl, storage):
    run = whorl.run(OBLIQUE_PIPE, storage, "constants.across=10", "time.end=20")
    assert mean(run, "in.flow_rate") == approx(np.pi / 2, rel=1e-5)
    assert mean(run, "out.flow_rate") == approx(-np.pi / 2, rel=2e-4)
    assert mean(run, "in.p") - mean(run, "out.p") == approx(0.8, rel=0.05)


@pytest.mark.parametrize("axis", [(0.77, 0.539, -0.342), (0.994, 0.099, 0.05)])
def test_an_outlet_that_links_graze_settles_at_a_reynolds_number_of_10(whorl, axis):
    end = np.multiply(axis, 1.2)
    run = whorl.run(
        OBLIQUE_PIPE,
        "constants={across=12.5; length=2.4;}",
        "fluid.kinematic_viscosity=0.2",
        "reference.velocity=1",
        "time={steps=3000; history_every=0.2;}",
        f"bodies.pipe.axis={axis}",
        "boundaries.in.flow_rate=pi",
        f"boundaries.in.near={tuple((-end).tolist())}",
        f"boundaries.out.near={tuple(end.tolist())}",
    )
    history = run.table()[-15:]
    assert history["flow.kinetic_energy"] == approx(history["flow.kinetic_energy"][-1], rel=2e-5)
    assert history["flow.max_speed"] == approx(2, rel=0.05)


def test_pressure_openings_hold_their_values_at_a_low_viscosity(whorl):
    inlet = 'boundaries.in={near=(-1.6, -1, -0.6); type="pressure"; pressure=0.16;}'
    run = whorl.run(
        OBLIQUE_PIPE,
        inlet,
        "fluid.kinematic_viscosity=0.01",
        "constants.across=10",
        "time.end=90",
        "numerics.lattice_velocity=0.1",
    )
    assert (mean(run, "in.p"), mean(run, "out.p")) == approx((0.16, 0), abs=1e-3)
    assert mean(run, "in.flow_rate") == approx(np.pi / 2, rel=0.05)


def test_an_outlet_beside_a_modelled_wall(whorl):
    run = whorl.run(OBLIQUE_PIPE, "numerics.wall_model=true", "constants.across=10", "time.end=6")
    assert run.table()["flow.max_speed"].max() < 1.3


def test_the_rim_of_an_outlet_stays_calm_as_its_flow_turns(whorl):
    run = whorl.run(ROOT / "templates" / "vessel.cfg", "time.end=0.76", "time.history_every=0.002")
    assert np.diff(run.table()["flow.max_speed"][-50:], 2) == approx(0, abs=1e-3)


def test_flow_rates_without_an_outlet_must_balance(whorl):
    outlet = 'boundaries.out={{near=(1.6, 1, 0.6); type="flow_rate"; flow_rate="{}";}}'.format
    assert "cannot be compressed" in whorl.refusal(OBLIQUE_PIPE, outlet("pi/2"))
    assert whorl.check(OBLIQUE_PIPE, outlet("-pi/2")).warnings == []


def test_backflow_that_the_cells_do_not_resolve(whorl):
    pulse = 'boundaries.in.waveform="0.2 - 1.5*sin(t)"'
    run = whorl.run(OBLIQUE_PIPE, pulse, "fluid.kinematic_viscosity=4e-4", "constants.across=12", "time.end=8")
    assert run.table()["flow.max_speed"].max() < 2.2


@pytest.mark.parametrize("kind", ["sparse", "moments"])
def test_ranks_and_restarts(whorl, kind):
    case = [
        CONFIGS / "bifurcation.cfg",
        "domain.spacing=0.6e-3",
        "time.ramp=1e-3",
        'boundaries.common={near=(-0.02, 0, 0); type="flow_rate"; flow_rate="6e-6*(1 - t/0.006)";}',  # it turns late
        f"numerics.storage={kind}",
    ]
    whole = whorl.run(*case, "time.steps=200", threads=2)
    first = whorl.run(*case, "time.steps=129", "time.checkpoint_every=1", ranks=3)
    assert whorl.resume(first, *case, "time.steps=200", ranks=2).hash == whole.hash


def test_a_fluid_that_thins(whorl, storage):
    case = """
    domain = { size = (0.1, 1); origin = (0, -0.5); spacing = "1/40"; periodic = ("x"); };
    fluid = { density = 2; carreau_yasuda = { zero_shear = 1; infinite_shear = 0.1; time = 2; n = 0.4; a = 1.5; }; };
    reference = { velocity = 0.5; length = 1; };
    drive = { acceleration = (1, 0); };
    time = { end = 12; };
    boundaries = { floor = { on = "y-"; type = "wall"; }; };
    outputs = { skin = { type = "surface"; on = "floor"; }; };
    """
    run, heights = whorl.run(case, storage), np.linspace(0, 0.5, 201)
    rates = [brentq(lambda g, y=y: g * (0.1 + 0.9 * (1 + (2 * g) ** 1.5) ** -0.4) - 2 * y, 0, 99) for y in heights]
    exact = np.concatenate([[0], np.cumsum(np.add(rates[1:], rates[:-1]) / 2 * heights[1])])
    final = run.vtk()
    expected = exact[-1] - np.interp(abs(final["points"][0, :, 0, 1]), heights, exact)
    assert final["velocity"][0, :, 0, 0] == approx(expected, abs=0.01 * exact[-1])
    assert run.table("skin")["wall_shear_stress_x"] == approx(1, rel=0.01)


def tube():
    """The wall and the two caps of OBLIQUE_PIPE."""
    side = np.cross(AXIS, (0, 0, 1)) / np.hypot(*AXIS[:2])
    angles = np.linspace(0, 2 * np.pi, 49)[:, None] % (2 * np.pi)
    ring = np.cos(angles) * side + np.sin(angles) * np.cross(AXIS, side)
    low, high = ring - 2 * AXIS, ring + 2 * AXIS
    wall = np.concatenate([np.stack([low[:-1], low[1:], high[1:]], 1), np.stack([low[:-1], high[1:], high[:-1]], 1)])
    ends = [np.stack([0 * rim[1:] + z * AXIS, rim[1:], rim[:-1]], 1) for rim, z in ((low, -2), (high[::-1], 2))]
    return {"wall": wall, "inflow": ends[0], "outflow": ends[1]}


@pytest.mark.parametrize("form", ["open", "capped", "named"])
def test_openings_are_listed_ready_to_paste(whorl, form):
    parts = tube()
    triangles = parts["wall"] if form == "open" else np.concatenate(list(parts.values()))
    (whorl.folder / "tube.stl").write_bytes(text_stl(parts).encode() if form == "named" else binary_stl(triangles))
    settings = ['bodies.pipe={stl="tube.stl";}', "constants.across=10"]
    checked = whorl.check(OBLIQUE_PIPE, *settings, "boundaries=")
    openings = sorted(checked.summary["geometry"]["openings"], key=lambda opening: opening["center"][0])
    for opening, side in zip(openings, (-1, 1), strict=True):
        assert opening["center"] == approx(2 * side * AXIS, abs=1e-4) and opening["area"] == approx(np.pi, rel=0.005)
        assert opening["normal"] == approx(side * AXIS, abs=1e-4)
    lines = re.findall(r"^opening +(\w+) = (.*); +#", checked.stdout, re.M)
    pasted = [f"boundaries.{name}={text}" for name, text in lines]
    run = whorl.run(OBLIQUE_PIPE, *settings, "boundaries=", *pasted)
    assert sum(mean(run, f"{name}.flow_rate") for name, _ in lines) == approx(0, abs=0.005)
    assert "no boundary names its opening" in whorl.refusal(OBLIQUE_PIPE, *settings, "boundaries=", pasted[0])


def test_a_waveform_as_spreadsheets_save_it(whorl):
    def run(text, status=0):
        (whorl.folder / "pulse.csv").write_bytes(text.encode())
        return whorl.run(FORK, 'boundaries.in.waveform={file="pulse.csv";}', "time={steps=1500;}", status=status)

    clean = run("0,1\n0.5,2.5\n1,0.5\n2,1\n")
    history = clean.table()[1:]
    assert history["in.flow_rate"] == approx(
        0.4 * np.interp(history["time"], (0, 0.5, 1, 2), (1, 2.5, 0.5, 1)), abs=2e-3
    )
    assert run("\ufeffMy pulse;\r\nTime (s);Flow\r\n0;1\r\n0,5;2,5\r\n;\r\n1;0,5\r\n2;1\r\n").hash == clean.hash
    for above in ("Flow by Doppler (US)", "# saved by Excel (Microsoft)", "# vessel diameter (mm): 6", "t h"):
        run(f"{above}\n0 1\n5 2\n10 1\n", 0)
    assert "pulse.csv:3: " in run("0,1\n1,2\n0.5,1\n", 2).stderr


def test_a_real_aorta(whorl, inputs, full):
    case = f"""
    domain = {{ fluid_inside = "aorta"; spacing = 0.5e-3; }};
    fluid = {{ density = 1060; dynamic_viscosity = 0.0035; }};
    reference = {{ velocity = 1; length = 0.015; }};
    time = {{ end = 3; ramp = 0.05; }};
    bodies = {{ aorta = {{ stl = "{inputs}/stl/aorta-surface-open-ends.stl"; scale = 0.001; }}; }};
    boundaries = {{
      in = {{ near = (0.221, 0.178, 0.021); type = "flow_rate"; flow_rate = 2e-5; profile = "womersley";
             waveform = "1 + 2*sin(2*pi*t) + 2*sin(4*pi*t)"; }};
      left = {{ near = (0.235, 0.102, 0.029); type = "pressure"; pressure = 0; }};
      right = {{ near = (0.210, 0.103, 0.031); type = "pressure"; pressure = 0; }};
    }};
    """
    run = whorl.run(case)
    outflow, fastest = -mean(run, "left.flow_rate") - mean(run, "right.flow_rate"), run.table()["flow.max_speed"].max()
    print(f"the balance is off by {outflow / 2e-5 - 1:.1e}, and the greatest speed is {fastest:.2f} m/s")
    assert outflow == approx(2e-5, rel=2e-3) and fastest < 2
