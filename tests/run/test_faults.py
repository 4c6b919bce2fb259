"""Each fault gives one message and the right exit status, and leaves no half-written file."""

import resource

import numpy as np
import pytest
from cases import OBSTACLES_2D, STILL_BOX
from pytest import approx

UNSTABLE = [
    "fluid.kinematic_viscosity=1e-7",
    'numerics={collision="bgk"; turbulence="none"; lattice_velocity=0.3;}',
    "time={steps=20000;}",
]
# A calm stream, until a patch of the floor starts to blow at step 1501, far beyond what the lattice can carry.
GUST = """
domain = { size = (6, 3); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 0.02; };
reference = { velocity = 1; length = 1; };
time = { end = 100; history_every = 2; };
initial = { velocity = (1, 0); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  sides = { on = ("y-", "y+"); type = "slip"; };
  vent = { on = "y-"; type = "velocity"; where = "abs(x - 4) < 0.1"; velocity = (1, "t > 3.75 && t < 4 ? 100 : 0"); };
};
"""


def limited(which, amount):
    return lambda: resource.setrlimit(which, (amount, amount))


@pytest.fixture
def unsanitized(whorl):
    if b"__asan_init" in open(whorl.program, "rb").read():
        pytest.skip("AddressSanitizer cannot start under a limit on memory")


@pytest.mark.parametrize("ranks", [1, 2])
def test_divergence_writes_only_sound_files(whorl, ranks):
    saving = ['outputs.frames={type="volume"; every=0.1;}', "time.checkpoint_every=0.1"]
    run = whorl.run(OBSTACLES_2D, *UNSTABLE, *saving, status=3, ranks=ranks)
    assert run.summary["status"] == "diverged" and run.stderr.count("the flow diverged at") == 1
    assert "regularized" in run.stderr and not (run.folder / "final.vtk").exists()
    assert np.isfinite(run.table().tolist()).all()
    frames = list(run.folder.glob("frames_*.vtk"))
    assert frames and all(np.isfinite(run.vtk(path.stem)["velocity"]).all() for path in frames)
    onset = run.summary["divergence"]["step"]
    whorl.resume(run, OBSTACLES_2D, *UNSTABLE, f"time.steps={onset - 1}")
    whorl.run(OBSTACLES_2D, *UNSTABLE, f"time.steps={onset}", status=3)


@pytest.mark.parametrize(
    ("setting", "ranks"),
    [("numerics.storage=populations", 1), ("numerics.storage=moments", 3), ("time.checkpoint_every=1", 2)],
)
def test_divergence_is_traced_to_its_start(whorl, setting, ranks):
    run = whorl.run(GUST, setting, status=3, ranks=ranks)
    found = run.summary["divergence"]
    assert found["step"] == 1501 and found["nearest"] == "vent" and found["distance"] < 0.05
    assert found["position"] == approx([4, 0.025, 0], abs=0.13)
    assert found["mach"] == approx(0.05 * 3**0.5, rel=0.1) and found["cell_reynolds"] == approx(2.5, rel=0.1)
    assert "m from vent" in run.stderr and run.summary["error"] in run.stderr
    around = run.vtk("divergence")
    speed = np.linalg.norm(around["velocity"], axis=-1)
    assert around["points"].reshape(-1, 3)[speed.argmax()] == approx(found["position"])
    assert np.median(speed) == approx(1, rel=0.02)


def test_16_bits_cannot_hide_divergence(whorl):
    run = whorl.run(OBSTACLES_2D, *UNSTABLE, "numerics.collision=", "numerics.precision=fixed16", status=3)
    assert run.summary["divergence"]["nearest"] and "fp32" in run.stderr


def test_an_error_on_one_rank_ends_all(whorl):
    run = whorl.run(OBSTACLES_2D, 'initial.velocity=("x > 6.6 ? 1/(y - y) : 1", 0)', ranks=3, status=2)
    assert run.stderr.count("initial.velocity: this is not a number") == 1


def test_a_late_error_on_one_rank_ends_all(whorl):
    late = ['boundaries.outlet.pressure="y > 2.8 && t > 0.2 ? sqrt(-y) : 0"', "time.checkpoint_every=0.05"]
    run = whorl.run(OBSTACLES_2D, *late, ranks=3, status=2)
    assert run.stderr.count("boundaries.outlet.pressure: this is not a number") == 1
    assert run.summary["status"] == "stopped" and "stopped_by" not in run.summary


@pytest.mark.parametrize(
    ("setting", "file"), [("outputs.final=true", "final.vtk"), ("time.checkpoint_every=1", "checkpoint.whorl")]
)
def test_a_full_disk(whorl, setting, file):
    run = whorl.run(
        STILL_BOX, "domain.spacing=0.04", setting, status=4, preexec_fn=limited(resource.RLIMIT_FSIZE, 12_000_000)
    )
    assert run.stderr.count("\n") == 1 and f"{file}: cannot write" in run.stderr
    assert not run.files(f"{file}*")


def test_a_full_disk_keeps_the_last_checkpoint(whorl):
    settings = ["domain.spacing=0.05", "outputs.final=false", "time.checkpoint_every=1"]
    run = whorl.run(STILL_BOX, *settings)
    kept = run.files("*.whorl*")
    whorl.resume(
        run, STILL_BOX, *settings, "time.steps=3", status=4, preexec_fn=limited(resource.RLIMIT_FSIZE, 12_000_000)
    )
    assert run.files("*.whorl*") == kept


def test_a_full_disk_leaves_whole_rows(whorl):
    rake = 'outputs.rake={type="line"; from=(0, 0); to=(6, 2); points=2000; every=1e-9;}'
    run = whorl.run(OBSTACLES_2D, rake, status=4, preexec_fn=limited(resource.RLIMIT_FSIZE, 5_000_000))
    assert "rake.csv: cannot write" in run.stderr
    assert {line.count(",") for line in (run.folder / "rake.csv").read_text().split("\n")[:-1]} == {8}
    assert (run.folder / "rake.csv").read_text().endswith("\n")


def test_a_limit_on_files_is_none_on_memory(whorl):
    settings = ["domain.spacing=0.025", "numerics.storage=populations", "outputs.final=false"]
    run = whorl.run(STILL_BOX, *settings, preexec_fn=limited(resource.RLIMIT_FSIZE, 12_000_000))
    assert run.summary["memory_bytes"] > 19 * 12_000_000


@pytest.mark.parametrize("folder", ["/proc/whorl", "/proc"])
def test_an_unwritable_folder(whorl, folder):
    run = whorl.run(OBSTACLES_2D, folder=folder, ranks=2, status=4)
    assert run.stderr.count("choose another --output") == 1


@pytest.mark.parametrize("spacing", [0.01, 0.003])
def test_too_little_host_memory(whorl, unsanitized, spacing):
    """The first fails in the state, and the second already in the mask."""
    settings = [f"domain.spacing={spacing}", "numerics.precision=fixed16", "numerics.buffers=double"]
    hollow = 'bodies.lump={shape="box"; min=(-1, -1, 0.1); max=(5, 5, 5);}'
    run = whorl.run(
        STILL_BOX,
        *settings,
        *[hollow] * (spacing < 0.01),
        backend="cpu",
        status=4,
        preexec_fn=limited(resource.RLIMIT_AS, 1_200_000_000),
    )
    assert run.stderr.count("\n") == 1 and "memory" in run.stderr


def test_an_stl_past_the_limit_is_refused_unread(whorl):
    with open(whorl.folder / "vast.stl", "wb") as file:
        file.truncate(2_000_000_200)
    assert "40 million" in whorl.refusal(STILL_BOX, 'bodies.b={stl="vast.stl";}')
    assert "not a plain file" in whorl.refusal(STILL_BOX, 'bodies.b={stl="/dev/zero";}')
