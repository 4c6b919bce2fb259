"""A held mean velocity, and the correction of the leak of curved walls."""

import pytest
from cases import COUETTE, WALLED_SLIT
from pytest import approx


def test_a_held_velocity_needs_poiseuilles_force(whorl, storage):
    run = whorl.run(WALLED_SLIT, storage, "drive.mean_velocity=(0.5, 0)", "time.ramp=2")
    assert run["flow.ux"] == approx(0.5, rel=1e-4)
    assert run["flow.acceleration"] == approx(12 * 0.1 * 0.5, rel=0.01)
    assert run["floor.fx"] + run["roof.fx"] == approx(run["flow.acceleration"] * run["flow.mass"], rel=1e-3)


@pytest.mark.parametrize("collision", ["regularized", "trt"])
def test_curved_walls_keep_the_mass_of_a_drum(whorl, collision):
    """Left to leak, they add half a percent or more in the second half."""
    coarse = ["domain.spacing=0.05", "fluid.kinematic_viscosity=0.03", "time={steps=10000;}"]
    case = [COUETTE, *coarse, f"numerics.collision={collision}"]
    half = whorl.run(*case, "time.steps=5000", "time.checkpoint_every=1e9")
    before = half.mass
    after = whorl.resume(half, *case).mass
    assert after == approx(before, rel=1e-5) and after == approx(1, rel=1e-3)


@pytest.mark.slow_on_gpu
def test_a_rotor_off_the_grid_makes_no_mass(whorl):
    """Mass would show as a pressure that rises without end."""
    box = [
        "domain={size=(2, 2); origin=(-1.013, -0.979); spacing=0.05;}",
        "bodies.drum=",
        "fluid.kinematic_viscosity=0.03",
    ]
    run = whorl.run(COUETTE, *box, "time={steps=20000;}", "probes.corner=(0.8, 0.8)", ranks=2)
    assert run["corner.p"] == approx(run.table()["corner.p"][len(run.table()) // 2], abs=1e-3)
