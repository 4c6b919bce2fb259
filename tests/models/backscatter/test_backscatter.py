import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D
from harness import ROOT, binary_stl, sphere_triangles
from pytest import approx

BLUFF = ROOT / "validation" / "bluff.cfg"
COARSE = ["domain={size=(8, 5, 5); origin=(-2.5, -2.5, -2.5); spacing=0.25;}", "constants.finest=1", "refine.wake="]

# Two streams that differ by 1 m/s, in cells of 1 m. Nothing disturbs them.
MIXING_LAYER = """
domain = { size = (64, 48, 32); origin = (0, -24, 0); spacing = 1; periodic = ("x", "z"); };
fluid = { density = 1; kinematic_viscosity = 1e-5; };
reference = { velocity = 1; length = 48; };
time = { end = 240; };
numerics = { lattice_velocity = 0.14; backscatter = true; };
initial = { velocity = ("0.5*tanh(y)", 0, 0); };
boundaries = { sides = { on = ("y-", "y+"); type = "slip"; }; };
outputs = { field = { type = "volume"; every = 40; quantities = ("velocity"); }; };
"""


def momentum_thicknesses(run):
    profiles = [run.vtk(frame["name"][:-4])["velocity"][..., 0].mean((0, 2)) for frame in run.series("field")]
    return np.array([np.sum(0.25 - u**2) for u in profiles])


def test_a_mixing_layer_turns_turbulent(whorl):
    """Its momentum thickness grows by 0.014 to 0.022 times the difference in speed (Rogers and Moser 1994)."""
    thickness = momentum_thicknesses(whorl.run(MIXING_LAYER))
    print("momentum thickness", thickness)
    assert 0.012 < (thickness[-1] - 0.5) / 240 < 0.026  # so small a box holds few eddies
    laminar = momentum_thicknesses(whorl.run(MIXING_LAYER, "numerics.backscatter=false", "time.end=80"))
    assert laminar[-1] == approx(0.5, rel=0.05)


def test_it_adds_neither_mass_nor_momentum(whorl, storage):
    periodic = ['domain={size=(20, 16, 12); spacing=1; periodic=("x", "y", "z");}', "boundaries=", "outputs="]
    run = whorl.run(MIXING_LAYER, storage, *periodic, 'initial.velocity=("0.7*sin(2*pi*y/8)", 0, 0)', "time.end=20")
    assert run.vtk()["velocity"][..., 2].std() > 0.01
    assert [run[f"flow.u{axis}"] for axis in "xyz"] == approx([0, 0, 0], abs=1e-6) and run.mass == approx(1, abs=1e-7)


def test_it_leaves_a_resolved_flow_alone(whorl):
    assert whorl.run(OBSTACLES_3D, "numerics.backscatter=true").hash == whorl.run(OBSTACLES_3D).hash


CUBE = 'bodies.body={shape="box"; min=(-0.5, -0.5, -0.5); max=(0.5, 0.5, 0.5);}'
CYLINDER = 'bodies.body={shape="cylinder"; center=(0, 0, 0); radius=0.5; axis="%s"; length=%d;}'
CHOICES = {
    "sphere": ([], True),
    "sphere from a file": (['bodies.body={stl="BALL";}'], True),
    "cylinder from wall to wall": ([CYLINDER % ("z", 20)], True),
    "cylinder along the stream": ([CYLINDER % ("x", 2)], False),
    "cube": ([CUBE], False),
    "turned cube": ([CUBE, "bodies.body.rotate=(0, 20, 30)"], False),
    "laminar wake": (["constants.re=1000"], False),
    "modelled wall": (["constants.re=1e6"], False),
    "steady": (["time.steady=1e-3"], False),
}


@pytest.mark.parametrize("name", CHOICES)
def test_it_is_chosen_for_the_turbulent_wake_of_a_round_body(whorl, name):
    settings, is_on = CHOICES[name]
    ball = whorl.folder / "ball.stl"
    ball.write_bytes(binary_stl(sphere_triangles(np.zeros(3), 0.5, levels=3)))
    run = whorl.check(BLUFF, *COARSE, *(setting.replace("BALL", str(ball)) for setting in settings))
    assert run.summary["numerics"]["backscatter"] == is_on


def test_the_choice_survives_a_restart(whorl):
    whole = whorl.run(BLUFF, *COARSE, "time={steps=37;}")
    first = whorl.run(BLUFF, *COARSE, "time={steps=21; checkpoint_every=100;}")
    assert whorl.resume(first, BLUFF, *COARSE, "time={steps=37;}", ranks=2).hash == whole.hash
    assert whorl.run(BLUFF, *COARSE, "time={steps=37;}", "numerics.backscatter=false").hash != whole.hash


def test_it_is_refused_in_2d(whorl):
    assert "numerics.backscatter: a 2D flow" in whorl.refusal(OBSTACLES_2D, "numerics.backscatter=true")
