"""The wall model."""

import numpy as np
import pytest
from cases import WALLED_SLIT
from harness import CONFIGS
from pytest import approx

PLUG = """
domain = { size = (0.4, 1, 0.4); spacing = 0.1; periodic = ("x", "z"); };
fluid = { density = 1.2; kinematic_viscosity = 1e-5; };
reference = { velocity = 5; length = 1; };
time = { steps = 1; };
initial = { velocity = (3, 0, 4); };
boundaries = { floor = { on = "y-"; type = "wall"; }; roof = { on = "y+"; type = "slip"; }; };
"""

# A plate with the nose of the Ahmed body, twelve cells in radius. Without its wall layer it slows to 0.4.
NOSE = """
domain = { size = (14, 8); spacing = "1/12"; };
fluid = { density = 1; kinematic_viscosity = 4e-6; };
reference = { velocity = 1; length = 10; };
time = { end = 20; };
numerics = { wall_model = true; };
initial = { velocity = (1, 0); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+"); type = "slip"; };
};
bodies = {
  nose = { shape = "cylinder"; center = (6, 0); radius = 1; };
  plate = { shape = "box"; min = (6, -1); max = (15, 1); };
};
outputs = { roof = { type = "line"; from = (6, "1 + 1/24"); to = (11, "1 + 1/24"); quantities = ("mean_velocity"); }; };
"""


def spalding_friction(speed, height, viscosity):
    plus = np.linspace(0.01, 40, 400000)
    k = 0.41 * plus
    reynolds = plus * (plus + np.exp(-0.41 * 5.2) * (np.exp(k) - 1 - k - k**2 / 2 - k**3 / 6))
    return speed / np.interp(speed * height / viscosity, reynolds, plus)


@pytest.mark.parametrize("stencil", ["D3Q19", "D3Q27"])
@pytest.mark.parametrize("viscosity", [1e-1, 1e-3, 1e-7])
def test_a_smooth_wall_takes_the_stress_of_the_law(whorl, storage, stencil, viscosity):
    settings = [f"fluid.kinematic_viscosity={viscosity}", f"numerics.stencil={stencil}", "numerics.wall_model=true"]
    run = whorl.run(PLUG, storage, *settings)
    force = 1.2 * spalding_friction(5, 0.25, viscosity) ** 2 * 0.16
    assert (run["floor.fx"], run["floor.fz"]) == approx((0.6 * force, 0.8 * force), rel=2e-3)


def test_a_rough_belt_takes_the_stress_of_the_law(whorl, storage):
    run = whorl.run(PLUG, storage, "boundaries.floor.roughness=0.002", "boundaries.floor.velocity=(3, 0, 1)")
    friction = 3 * 0.41 / np.log(1 + 0.25 / 0.002)
    assert (run["floor.fx"], run["floor.fz"]) == approx((0, 1.2 * friction**2 * 0.16), abs=2e-5)


@pytest.mark.parametrize("floor", [0, 0.0731])
def test_the_model_leaves_a_resolved_wall_alone(whorl, storage, floor):
    body = ["boundaries.floor=", f'bodies.floor={{shape="box"; min=(-1, -1); max=(9, {floor});}}'] if floor else []
    run = whorl.run(WALLED_SLIT, storage, *body, "numerics.wall_model=true", "boundaries.roof.velocity=(0.2, 0)")
    assert run["floor.fx"] == approx(2 * 0.1 * 0.2 / (1 - floor) * 0.25, rel=2e-3)


def test_the_flow_follows_a_round_nose(whorl, storage):
    run = whorl.run(NOSE, storage)
    roof = run.table("roof")
    print("least speed in the first cell", roof["mean_ux"].min())
    assert roof["mean_ux"].min() > 0.7


def test_choices_at_a_high_reynolds_number(whorl):
    numerics = whorl.check(PLUG).summary["numerics"]
    assert [numerics[key] for key in ("stencil", "collision", "turbulence")] == ["D3Q27", "cumulant", "smagorinsky"]
    assert numerics["wall_model"] and "wall model: y+ is expected to be" in whorl.check(PLUG).stdout
    assert not whorl.check(PLUG, "fluid.kinematic_viscosity=4e-3").summary["numerics"]["wall_model"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["numerics.collision=cumulant", "numerics.stencil=D3Q19"], "too few directions"),
        (["numerics.collision=trt", "boundaries.floor.wall_model=true"], "does not work with trt"),
        (["boundaries.floor.roughness=0.01", "boundaries.floor.wall_model=false"], "acts through the wall model"),
        (['outputs.skin={type="surface"; on="floor"; quantities=("speed");}'], "not known on a surface"),
        (['outputs.cut={type="slice"; quantities=("cp");}'], "known only on walls"),
    ],
)
def test_refusals(whorl, settings, message):
    assert message in whorl.refusal(PLUG, *settings)


def bulk_over_friction(run):
    return run.summary["results"]["flow.acceleration"]["mean"] ** -0.5


def test_a_modelled_channel_follows_dean(whorl, full):
    run = whorl.run(CONFIGS / "channel.cfg")
    print("U+", bulk_over_friction(run), run.summary["results"]["flow.acceleration"])
    assert bulk_over_friction(run) == approx((0.073 / 2 * 86720**-0.25) ** -0.5, rel=0.05)


def test_a_resolved_channel_follows_moser_kim_and_mansour(whorl, full):
    run = whorl.run(CONFIGS / "channel.cfg", "constants.re_bulk=5585.5", "constants.n=60")
    print("U+", bulk_over_friction(run), run.summary["results"]["flow.acceleration"])
    assert bulk_over_friction(run) == approx(15.679, rel=0.03)


def test_refinement_leaves_a_modelled_channel_as_it_is(whorl, full):
    bands = (
        "refine={low={level=1; min=(0, -1, 0); max=(9, -0.6, 9);}; high={level=1; min=(0, 0.6, 0); max=(9, 1, 9);};}"
    )
    run = whorl.run(CONFIGS / "channel.cfg", "constants.n=10", bands)
    print("U+", bulk_over_friction(run), run.summary["results"]["flow.acceleration"])
    assert bulk_over_friction(run) == approx((0.073 / 2 * 86720**-0.25) ** -0.5, rel=0.05)
