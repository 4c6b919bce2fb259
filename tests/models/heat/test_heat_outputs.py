"""Heat on surfaces, and the temperature within solids."""

import numpy as np
import pytest
from pytest import approx

STILL = """
domain = { size = (1, 0.25); spacing = "1/32"; };
fluid = { density = 1; kinematic_viscosity = 1; };
heat = { diffusivity = 1; heat_capacity = 2; };
reference = { velocity = 1; length = 1; };
initial = { temperature = 300; };
time = { end = 4; average_from = 3; };
boundaries = {
  hot = { on = "x-"; type = "wall"; temperature = 310; };
  cold = { on = "x+"; type = "wall"; temperature = 300; };
};
"""
STREAM = """
domain = { size = (2, 1.2, 1.2); spacing = 0.06; };
fluid = { density = 1; kinematic_viscosity = 0.03; };
heat = { diffusivity = 0.04; heat_capacity = 100; };
reference = { velocity = 1; length = 0.6; };
initial = { temperature = 300; velocity = (1, 0, 0); };
time = { end = 0.5; };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = (1, 0, 0); };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
outputs = { final = false; };
"""
BALL = 'shape="sphere"; center=(0.8, 0.61, 0.58); radius=0.3;'
BOX = 'shape="box"; min=(0.6, 0.36, 0.36); max=(1.08, 0.84, 0.84);'
HEAT = '"temperature", "heat_flux", "heat_transfer_coefficient", "radiated_flux"'
SLAB = 'bodies.a={shape="box"; min=(-1, -1); max=(0.413, 1); conductivity=0.5;}'
INERT = ["bodies.a.conductivity=", "bodies.a.temperature=310", "boundaries.hot="]
THIN = ["fluid.kinematic_viscosity=1e-5", "heat.diffusivity=1.4e-5"]
SLAB_FLUX = 10 / (0.413 / 0.5 + 0.587 / 2)


def skin(on, more=""):
    return f'outputs.skin={{type="surface"; on="{on}"; quantities=({HEAT}{more});}}'


def in_series(x):
    return np.where(x < 0.413, 310 - SLAB_FLUX * x / 0.5, 300 + SLAB_FLUX * (1 - x) / 2)


@pytest.mark.parametrize("hot", ["temperature=310;", "heat_flux=20;"])
def test_a_wall_s_rows_have_its_heat(whorl, hot):
    wall = f'boundaries.hot={{on="x-"; type="wall"; {hot}}}'
    rows = whorl.run(STILL, wall, skin("hot", ', "mean_temperature", "max_heat_flux"')).table("skin")
    assert len(rows) == 8 and not rows["radiated_flux"].any()
    for name, value in [("heat_flux", 20), ("max_heat_flux", 20), ("heat_transfer_coefficient", 2)]:
        assert rows[name] == approx(value, rel=2e-3)
    assert rows["T"] == approx(310, abs=0.02) and rows["mean_T"] == approx(310, abs=0.02)


@pytest.mark.parametrize(
    ("body", "more"),
    [
        (BALL + "temperature=340;", []),
        (BALL + "conductivity=3; heat=500;", ["time.end=1.5"]),
        (BOX + "heat_flux=500;", []),
        (BALL + "temperature=340;", THIN),
        (BALL + "temperature=340; tripped=true;", THIN),
        (BOX + "temperature=340; tripped=true; rotate=(0, 0, 9);", THIN),
    ],
    ids=["fixed", "conducting", "flux", "unresolved", "modelled", "slanted"],
)
def test_the_flux_adds_up_to_the_heat_flow(whorl, body, more):
    run = whorl.run(STREAM, f"bodies.a={{{body} emissivity=0.8;}}", skin("a"), *more)
    surface = run.vtk("skin_000001")
    area = surface["area"] * surface["wetted"]
    assert area @ surface["heat_flux"] == approx(run["a.heat_flow"], rel=0.02)
    assert area @ surface["radiated_flux"] == approx(run["a.radiated_heat"], rel=0.02)
    mean = run["a.surface_T" if "conductivity" in body else "a.T"]
    assert np.average(surface["temperature"], weights=area) - 300 == approx(mean - 300, rel=0.01)
    expected = surface["heat_flux"] / (surface["temperature"] - 300)
    assert area @ surface["heat_transfer_coefficient"] == approx(area @ expected, rel=0.01)


@pytest.mark.parametrize("bricks", ["0", "1"])
def test_fields_and_probes_show_the_temperature_in_a_solid(whorl, bricks):
    more = ["probes.core=(0.2, 0.1)", 'outputs.all={type="volume"; quantities="mean_temperature";}']
    run = whorl.run(STILL, SLAB, *more, "numerics.storage=moments", env={"WHORL_BRICKS": bricks})
    field = run.vtk()
    x = field["points"][..., 0]
    assert (field["solid"] == (x < 0.413)).all() and field["temperature"] == approx(in_series(x), abs=0.03)
    assert run.vtk("all_000001")["mean_temperature"] == approx(in_series(x), abs=0.03)
    assert run["core.T"] == approx(in_series(0.2), abs=0.03) and run["core.ux"] == 0


def test_pictures_show_the_temperature_in_a_solid(whorl):
    """One that does not conduct is grey."""
    image = pytest.importorskip("PIL.Image")
    outputs = """outputs={ cut = { type = "slice"; quantities = "temperature"; png = true; };
      view = { type = "picture"; pixels = 400; show = ({ slice = "z"; color = "temperature"; }); }; }"""
    runs = [whorl.run(STILL, SLAB, outputs, *more, "time={end=0.2;}") for more in ([], INERT)]
    for name in ("cut", "view"):
        pixels = [np.array(image.open(run.folder / f"{name}_000001.png").convert("RGB"), int) for run in runs]
        coloured = [(np.ptp(p, axis=2) > 20).sum() for p in pixels]
        assert coloured[0] > 1.4 * coloured[1], name


def test_the_files_are_the_same_on_any_ranks_and_after_a_restart(whorl):
    case = [
        "domain.spacing=0.1",
        f"bodies.a={{{BALL} conductivity=3; heat=500; emissivity=0.8;}}",
        'bodies.base={shape="box"; min=(-1, -1, -1); max=(3, 3, 0.3); conductivity=9;}',
        "refine.r={level=1; min=(0.7, 0.4, 0.4); max=(1.3, 0.8, 0.9);}",
        skin("a", ', "mean_heat_flux", "min_temperature"'),
        'outputs.all={type="volume"; quantities=("temperature", "mean_temperature");}',
        """outputs.view={type="picture"; pixels=320;
           show=({surface="a"; color="mean_temperature";}, {slice="y"; color="temperature";}, {slice="x";});}""",
    ]
    time = "time={{steps={}; history_every=0.02; average_from=0.04; checkpoint_every=9;}}"
    whole = whorl.run(STREAM, *case, time.format(60))
    first = whorl.run(STREAM, *case, time.format(27), ranks=3)
    resumed = whorl.resume(first, STREAM, *case, time.format(60), ranks=2)
    assert resumed.files("*1.vtk", "*1.png") == whole.files("*1.vtk", "*1.png") != {}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ([skin("hot"), "heat.heat_capacity="], "heat.heat_capacity"),
        (['outputs.a={type="volume"; quantities="heat_flux";}'], "known only on walls"),
        ([skin("a"), 'bodies.a={shape="box"; min=(0.4, 0.08); max=(0.6, 0.18); displacement=("t/99", 0);}'], "moves"),
        (["probes.p=(0.2, 0.1)", SLAB, *INERT], "inside a body"),
    ],
)
def test_what_is_not_known_is_refused(whorl, settings, message):
    assert message in whorl.run(STILL, *settings, status=2).stderr
