"""The examples, as they were built against the installed package."""

import subprocess

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, SHEAR_WAVE
from harness import Whorl
from pytest import approx

PLUG = """
domain = { size = (2, 0.3, 0.2); spacing = 0.05; periodic = ("y", "z"); };
fluid = { density = 1; kinematic_viscosity = 0.01; };
reference = { velocity = 2; length = 1; };
time = { end = 2; };
initial = { velocity = (2, 0, 0); };
boundaries = { in = { on = "x-"; type = "velocity"; velocity = (2, 0, 0); };
               out = { on = "x+"; type = "pressure"; pressure = 0; }; };
post_processors = ("age");
outputs = { axis = { type = "line"; from = (0.5, 0.1, 0.1); to = (1.5, 0.1, 0.1); quantities = ("max_age"); }; };
"""
KBC, AGE = ["numerics.collision=kbc", "numerics.stencil=D3Q19"], "post_processors=age"


@pytest.fixture
def load(examples):
    return ["--load", examples / "kbc.so", "--load", examples / "age.so"]


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_program_on_the_library(whorl, examples, ranks):
    process = Whorl(examples / "channel", whorl.backend, whorl.folder).call(whorl.backend, ranks=ranks)
    assert process.returncode == 0, process.stderr
    y, velocity = np.loadtxt(process.stdout.splitlines()).T
    assert velocity == approx(4 * y * (1 - y), abs=0.01)
    assert float(process.stdout.split()[5]) == approx(200, rel=1e-3)


def test_the_library_shows_nothing_but_its_header(examples):
    linked = subprocess.run(["ldd", examples / "channel"], capture_output=True, text=True, check=True).stdout
    library = next(line.split()[2] for line in linked.splitlines() if "libwhorl.so.0" in line)
    symbols = subprocess.run(
        ["nm", "-D", "--defined-only", "--format=just-symbols", library], capture_output=True, text=True, check=True
    ).stdout.split()
    assert len(symbols) > 10 and all(name.lower().startswith("whorl_") for name in symbols)


@pytest.mark.parametrize("kind", ["populations", "sparse"])
def test_an_added_collision_has_the_right_viscosity(whorl, load, kind):
    settings = ["constants={n=24; omega=1.6; height=0.01;}", "time.steps=60", f"numerics.storage={kind}"]
    run, plain = whorl.run(SHEAR_WAVE, *settings, *KBC, flags=load), whorl.run(SHEAR_WAVE, *settings)
    energy = run.table()["flow.kinetic_energy"]
    assert np.log(energy[2] / energy[-1]) == approx(6 * (2 * np.pi / 24) ** 2 / 24 * 48, rel=0.03)
    assert run.summary["numerics"]["collision"] == "kbc" and run.hash != plain.hash


def test_an_added_collision_survives_where_bgk_diverges(whorl, load):
    thin = ["fluid.kinematic_viscosity=1e-5", "numerics.turbulence=none", "time.steps=600"]
    whorl.run(OBSTACLES_3D, *thin, *KBC, "numerics.collision=bgk", status=3)
    jet = whorl.run(OBSTACLES_3D, *thin, "numerics.collision=cumulant")["flow.max_speed"]
    assert whorl.run(OBSTACLES_3D, *thin, *KBC, flags=load)["flow.max_speed"] == approx(jet, rel=0.05)


@pytest.mark.parametrize("kind", ["storage=populations", "storage=moments", "storage=sparse", "precision=fp64"])
def test_an_added_field_is_exchanged_and_written(whorl, load, kind):
    run = whorl.run(PLUG, f"numerics.{kind}", flags=load, ranks=3)
    final, axis = run.vtk(), run.table("axis")
    assert final["age"] == approx((final["points"][..., 0] + 0.025) / 2, rel=1e-4)
    assert axis["max_age"] == approx((axis["x"] + 0.025) / 2, rel=1e-4)


def test_ranks_and_restarts(whorl, load):
    case = [OBSTACLES_3D, *KBC, AGE, "boundaries.outlet.sponge=0.5"]
    whole = whorl.run(*case, flags=load, threads=2)
    first = whorl.run(*case, "time.steps=17", "time.checkpoint_every=9", flags=load, ranks=3)
    resumed = whorl.resume(first, *case, flags=load, ranks=2)
    assert (resumed.hash, resumed.files("final.vtk")) == (whole.hash, whole.files("final.vtk"))
    assert whorl.run(*case, "post_processors=", flags=load).hash != whole.hash


def test_what_is_not_loaded_is_refused(whorl, load):
    assert "--load" in whorl.refusal(OBSTACLES_3D, *KBC) and "--load" in whorl.refusal(PLUG)
    assert "WhorlExtension" in whorl.refusal(PLUG, flags=["--load", "case.cfg"], ranks=2)
    assert "moments cannot express kbc" in whorl.refusal(OBSTACLES_3D, *KBC, "numerics.storage=moments", flags=load)
    for setting in (AGE, KBC[0]):
        assert "not built for D2Q9" in whorl.refusal(OBSTACLES_2D, setting, flags=load)


def test_no_species_takes_the_name_of_an_added_field(whorl, load):
    assert "too" in whorl.refusal(PLUG, "species.age={diffusivity=1;}", flags=load)
