"""A run that is stopped and resumed must be the run that never was."""

import contextlib
import json
import os
import random
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D
from harness import CONFIGS, ROOT, Run, binary_stl, box_triangles, has_rows, surprises, wait_for
from pytest import approx

STORED = ROOT / "tests" / "analysis" / "checkpoints"
WATCHED = (
    OBSTACLES_3D.replace("steps = 61;", "steps = 61; history_every = 0.02; average_from = 0.06;")
    + """outputs = {
  mean = { type = "volume"; stride = 2; every = 0.1; quantities = ("mean_velocity", "reynolds_stress", "max_speed"); };
  cut = { type = "slice"; every = 0.045; png = true; quantities = ("vorticity"); };
  rake = { type = "line"; from = (0.3, 0.2, 0.1); to = (3.5, 1.7, 1.4); every = 0.05; quantities = ("rms_pressure"); };
  fast = { type = "points"; above = { quantity = "mean_speed"; value = 0.9; }; };
  cores = { type = "clusters"; above = { quantity = "q_criterion"; value = 1; }; every = 0.07; };
};"""
)
SAVES = "time.checkpoint_every=100"
STORAGES = {
    "populations fp32": ["numerics.storage=populations"],
    "populations fp64": ["numerics.precision=fp64", "numerics.stencil=D3Q27", "numerics.collision=trt"],
    "moments fp32": ["numerics.storage=moments", "drive.acceleration=(0.3, 0, 0)"],
    "moments shared": ["numerics.buffers=shared"],
    "fixed16": ["numerics.precision=fixed16"],
    "fixed16 shared": ["numerics.precision=fixed16", "numerics.buffers=shared", "numerics.stencil=D3Q27"],
}


def outcome(run):
    return run.hash, run.summary["results"], run.files("*.vtk", "*.png", "*.csv", "*.series", "*.partial")


@pytest.mark.parametrize("name", STORAGES)
def test_resumes_exactly_on_other_ranks(whorl, name):
    unbroken = whorl.run(WATCHED, *STORAGES[name], SAVES, threads=2)
    run = whorl.run(WATCHED, *STORAGES[name], SAVES, "time.steps=27", ranks=2)
    whorl.resume(run, WATCHED, *STORAGES[name], SAVES, ranks=3)
    assert run.summary["first_step"] == 27 and run.warnings == unbroken.warnings
    expected = ["trt can ring beside bodies.ball"] if "numerics.collision=trt" in STORAGES[name] else []
    assert [warning.split(",")[0] for warning in run.warnings] == expected
    assert outcome(run) == outcome(unbroken)
    assert run.files("checkpoint.whorl") == unbroken.files("checkpoint.whorl")


def test_resumes_at_every_kind_of_step(whorl, storage):
    """At 0, on a row, just before one, on a frame, where the means begin, and at the end."""
    unbroken = whorl.run(WATCHED, storage)
    run = whorl.run(WATCHED, storage, SAVES, "time.steps=0")
    for steps in (1, 3, 4, 9, 12, 13, 20, 61, 61):
        whorl.resume(run, WATCHED, storage, SAVES, f"time.steps={steps}")
    assert outcome(run) == outcome(unbroken)


def test_a_steady_run_ends_where_it_would_have(whorl):
    case, settings = CONFIGS / "cavity.cfg", ["domain.spacing=1/24", "fluid.kinematic_viscosity=0.02", SAVES]
    unbroken = whorl.run(case, *settings, "time.history_every=0.1")
    assert unbroken.summary["status"] == "steady"
    run = whorl.run(case, *settings, "time.history_every=0.1", f"time.steps={unbroken.summary['steps'] - 7}")
    for _ in range(2):
        assert outcome(whorl.resume(run, case, *settings, "time.history_every=0.1")) == outcome(unbroken)


def test_the_checkpoint_pins_the_numerics(whorl):
    unbroken = whorl.run(OBSTACLES_2D, "numerics.precision=fixed16")
    run = whorl.run(OBSTACLES_2D, "numerics.precision=fixed16", SAVES, "time.steps=33")
    assert whorl.resume(run, OBSTACLES_2D).hash == unbroken.hash


def test_16_bit_ranges_widen_for_a_longer_run(whorl):
    rising = ['boundaries.inlet.velocity=("1 + 2*t", 0)', "numerics.lattice_velocity=0.02", "time.steps=1500"]
    run = whorl.run(OBSTACLES_2D, *rising, "numerics.precision=fixed16", SAVES, "time.steps=11")
    whorl.resume(run, OBSTACLES_2D, *rising)
    assert run.summary["clipped"] == 0
    assert run["flow.kinetic_energy"] == approx(whorl.run(OBSTACLES_2D, *rising)["flow.kinetic_energy"], rel=1e-3)


def test_statistics_weigh_time_when_the_interval_changes(whorl):
    case = CONFIGS / "cavity.cfg"
    settings = ["domain.spacing=1/16", "fluid.kinematic_viscosity=0.05", "time={end=8; average_from=0;}", SAVES]
    settings += [
        'boundaries.lid.velocity=("t/8 + sin(2*pi*t)/2", 0)',
        'outputs={m={type="volume"; quantities=("mean_velocity", "rms_speed");};}',
    ]
    unbroken = whorl.run(case, *settings, "time.history_every=0.025")
    run = whorl.run(case, *settings, "time.history_every=0.1", "time.end=4")
    whorl.resume(run, case, *settings, "time.history_every=0.025")
    found, expected = (r.summary["results"]["lid.fx"] for r in (run, unbroken))
    assert found["frequency"] == approx(1, rel=0.005) and found["mean"] == approx(expected["mean"], rel=0.02)
    for name in ("mean_velocity", "rms_speed"):
        assert run.vtk("m_000001")[name] == approx(unbroken.vtk("m_000001")[name], abs=0.01)


def test_an_output_left_out_for_a_while_keeps_its_files(whorl):
    run = whorl.run(WATCHED, SAVES, "time.steps=27")
    earlier = run.files("cut_*")
    whorl.resume(run, WATCHED, "time.steps=45", "outputs.cut=", "outputs.rake=")
    whorl.resume(run, WATCHED)
    assert run.summary["first_step"] == 45 and earlier.items() < run.files("cut_*").items()
    assert np.unique(run.table("rake")["time"]) == approx([0.05, 0.1, 0.135, 0.25, 0.3, 0.305])


def test_files_that_the_user_has_touched(whorl):
    run = whorl.run(WATCHED, SAVES, "time.steps=27")
    rake, rows = run.folder / "rake.csv", whorl.run(WATCHED).table("rake")
    lines = rake.read_text().splitlines()
    rake.write_bytes("\r\n".join(["\ufeff" + lines[0], *lines[4:], "0.1"]).encode())
    (run.folder / "cut_000001.vtk").unlink()
    whorl.resume(run, WATCHED)
    assert run.table("rake").tolist() == rows[3:].tolist()
    frames = json.loads((run.folder / "cut.vtk.series").read_text())["files"]
    assert [frame["name"] for frame in frames] == list(run.files("cut_*.vtk"))


@pytest.mark.parametrize("storage", ["populations", "moments"])
def test_resumes_on_the_other_back_end(whorl, gpu, storage):
    unbroken = whorl.run(WATCHED, f"numerics.storage={storage}")
    run = whorl.run(WATCHED, f"numerics.storage={storage}", SAVES, "time.steps=27")
    whorl.resume(run, WATCHED, SAVES, "time.steps=40", backend="cpu")
    whorl.resume(run, WATCHED)
    assert run.summary["numerics"]["storage"] == storage
    assert run.vtk()["velocity"] == approx(unbroken.vtk()["velocity"], abs=1e-5)


def test_outputs_and_probes_may_change(whorl):
    run = whorl.run(WATCHED, SAVES, "time.steps=27")
    changes = ["outputs.cut=", 'outputs.late={type="volume"; quantities=("mean_speed");}', "probes={new=(2, 1, 1);}"]
    whorl.resume(run, WATCHED, *changes, "outputs.cores.every=0.2")
    assert run.hash == whorl.run(WATCHED).hash
    history = run.table()
    assert (np.isnan(history["new.ux"]) == (history["step"] < 27)).all()
    assert run.summary["results"]["new.ux"]["mean"] == approx(np.nanmean(history["new.ux"]))
    assert len(run.warnings) == 1 and "outputs.late begin at t = 0.135" in run.warnings[0]
    assert "nan" not in (run.folder / "report.html").read_text().split("<h2>Results")[1]


def test_a_later_averaging_time_begins_the_means_anew(whorl):
    run = whorl.run(WATCHED, SAVES, "time.steps=27")
    whorl.resume(run, WATCHED, "time.average_from=0.2")
    assert run.files("mean_000004.vtk") == whorl.run(WATCHED, "time.average_from=0.2").files("mean_000004.vtk") != {}


def test_a_change_of_physics_is_refused_by_its_key(whorl):
    stl = whorl.folder / "block.stl"
    stl.write_bytes(binary_stl(box_triangles((3, 1, 0.2), (3.3, 1.4, 0.6))))
    given = ["constants={U=1;}", 'boundaries.belt.velocity=("U*x/4", 0, 0)', f'bodies.block={{stl="{stl}";}}']
    run = whorl.run(WATCHED, *given, SAVES, "time.steps=27", "numerics.storage=moments")
    before = run.files("*")
    for setting, key in {
        "domain.spacing=0.05": "domain.spacing",
        "fluid.kinematic_viscosity=0.03": "fluid.kinematic_viscosity",
        "constants.U=2": "boundaries.belt.velocity",
        "bodies.ball.spin=": "bodies.ball.spin.center",
        "bodies.plate=": "bodies",
        "drive.acceleration=(1, 0, 0)": "drive.acceleration",
        "numerics.storage=populations": "numerics.storage",
        "numerics.tau=0.6": "numerics.tau",
        "probes.wake=(2, 1, 1)": "probes.wake",
        'outputs.rake.quantities="speed"': "outputs.rake",
        "time.steps=26": "time.steps",
    }.items():
        assert f": {key}: " in whorl.refusal(WATCHED, *given, setting, folder=run.folder, flags=["--resume"])
    assert run.files("*") == before
    spare = "constants = { U = 1; unused = 2; };" + WATCHED
    whorl.resume(run, spare, *given[1:], 'domain.spacing="1/10"', "numerics.buffers=shared")
    whorl.resume(run, run.folder / "case.cfg", "time.steps=70")
    stl.write_bytes(binary_stl(box_triangles((3, 1, 0.2), (3.3, 1.5, 0.6))))
    assert ": bodies.block.stl: " in whorl.refusal(WATCHED, *given, folder=run.folder, flags=["--resume"])


def test_a_folder_with_a_checkpoint_is_kept(whorl):
    run = whorl.run(OBSTACLES_2D, "time.checkpoint_every=0.1", flags=["--resume"])
    assert len(run.files("*.whorl")) == 2
    assert "--resume" in whorl.refusal(OBSTACLES_2D, "time.checkpoint_every=0.1", folder=run.folder)
    assert "at step 121" in whorl.check(OBSTACLES_2D, folder=run.folder, flags=["--resume"]).stdout
    assert not whorl.run(OBSTACLES_2D, folder=run.folder, flags=["--force"]).files("*.whorl")


def test_a_damaged_checkpoint_is_refused_and_the_one_before_serves(whorl):
    settings = ["time.checkpoint_every=0.105"]
    run = whorl.run(WATCHED, *settings, "time.steps=30")
    path = run.folder / "checkpoint.whorl"
    good = path.read_bytes()
    table_offset = struct.unpack_from("<Q", good, 16)[0]
    sections = json.loads(good[table_offset:])["sections"].values()
    places = [0, 17, 25, 33, len(good) - 9] + [s["offset"] + s["records"] * s["record_bytes"] // 2 for s in sections][
        :8
    ]
    damaged = [good[:place] + bytes([good[place] ^ 4]) + good[place + 1 :] for place in places]
    for index, contents in enumerate([*damaged, b"", good[:-1], good[: len(good) // 2], good + b"\n"]):
        path.write_bytes(contents)
        before = run.files("*")
        message = whorl.refusal(WATCHED, *settings, folder=run.folder, flags=["--resume"], ranks=1 + (index == 5))
        assert "checkpoint.whorl is damaged" in message and "checkpoint.previous.whorl" in message
        assert run.files("*") == before
    path.write_bytes(good[:8] + struct.pack("<Q", 3) + good[16:])
    assert "newer Whorl" in whorl.refusal(WATCHED, *settings, folder=run.folder, flags=["--resume"])
    path.unlink()
    assert outcome(whorl.resume(run, WATCHED, *settings)) == outcome(whorl.run(WATCHED))
    assert run.summary["first_step"] == 21


def test_the_file_is_as_documented(whorl):
    run = whorl.run(OBSTACLES_2D, SAVES, "numerics.storage=moments", ranks=2)
    data = (run.folder / "checkpoint.whorl").read_bytes()
    magic, version, offset, size = struct.unpack_from("<8s3Q", data)
    table = json.loads(data[offset : offset + size])
    assert (magic, version, table["facts"]["step"]) == (b"WHORLCKP", 2, 121)
    moments = np.frombuffer(data, "<f4", 134 * 58 * 5, table["sections"]["moments"]["offset"]).reshape(58, 134, 5)
    assert 20 * moments[..., 1].T == approx(run.vtk()["velocity"][..., 0, 0], abs=1e-6)


@pytest.mark.parametrize("stored", sorted(STORED.glob("*.whorl")), ids=lambda path: path.stem)
def test_stored_checkpoints_still_open(whorl, stored):
    """Never write these again: they stand for what users have kept. Format 1 went on with a compressible equilibrium,
    which differs by the few percent that the density varies in these sudden starts."""
    expected = json.loads(stored.with_suffix(".json").read_text())
    (whorl.folder / "old").mkdir()
    shutil.copy(stored, whorl.folder / "old" / "checkpoint.whorl")
    case, options = stored.with_suffix(".cfg"), {"folder": whorl.folder / "old", "flags": ["--resume"]}
    assert whorl.run(case, "time.steps=21", **options).hash == expected["state_hash at 21"]
    run = whorl.run(case, **options)
    assert run.table()["step"].tolist() == list(range(0, 41, 4))
    assert run.summary["results"]["rod.cd"]["mean"] == approx(expected["mean rod.cd"], rel=0.02)
    assert run.vtk("mean_000002")["mean_speed"].mean() == approx(expected["mean speed"], rel=0.02)


SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU]


@pytest.mark.parametrize(("how", "ranks"), [("wall_time", 2), ("file", 2), *[(number, 1) for number in SIGNALS]])
def test_stops_with_a_checkpoint(whorl, how, ranks):
    folder, rows = whorl.folder / "stopped", ["time={end=1e5; history_every=0.5; average_from=0;}"]
    flags = ["--max-wall-time", "1s"] if how == "wall_time" else []
    # Under nohup or in a shell's background, the run would inherit that a signal is ignored.
    heed = {"preexec_fn": lambda: signal.signal(how, signal.SIG_DFL)} if how in SIGNALS else {}
    process = whorl.run(OBSTACLES_2D, *rows, flags=flags, folder=folder, ranks=ranks, background=True, **heed)
    wait_for(lambda: has_rows(folder), process)
    if how == "file":
        (folder / "STOP").touch()
    elif how != "wall_time":
        process.send_signal(how)
        time.sleep(0.001)
        process.send_signal(how)  # as `timeout` does
    assert surprises(process.communicate()[1].splitlines()) == [] and process.returncode == 0
    run = Run(folder, process)
    assert run.summary["status"] == "stopped" and not (folder / "STOP").exists()
    assert run.summary["stopped_by"] == (how if isinstance(how, str) else "signal")
    assert run.table()["step"][-1] == run.summary["steps"]
    end = f"time.steps={run.summary['steps'] + 301}"
    assert outcome(whorl.resume(run, OBSTACLES_2D, *rows, end)) == outcome(whorl.run(OBSTACLES_2D, *rows, end))


def kill_session(process, once=lambda: True):
    """mpirun gives each rank a process group of its own."""
    members = []
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError):
            members += [int(entry.name)] * (os.getsid(int(entry.name)) == process.pid)
    wait_for(once, process)
    for member in members:
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
    return process.communicate()[1]


def test_a_run_outlives_its_terminal_under_nohup(whorl):
    folder = whorl.folder / "out"
    options = {"stdout": subprocess.PIPE, "preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}
    process = whorl.run(
        OBSTACLES_2D, "time={end=1e5;}", folder=folder, flags=["--max-wall-time", "2s"], background=True, **options
    )
    process.stdout.close()
    wait_for(lambda: has_rows(folder), process)
    process.send_signal(signal.SIGHUP)
    assert process.wait() == 0
    process.stderr.close()
    assert json.loads((folder / "summary.json").read_text())["stopped_by"] == "wall_time"


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_long_run_saves_by_the_clock(whorl, ranks):
    folder, rows = whorl.folder / "killed", "time={end=1e5; history_every=0.5; average_from=0;}"
    often = {"WHORL_AUTOSAVE_SECONDS": "0.1"}
    process = whorl.run(OBSTACLES_2D, rows, folder=folder, ranks=ranks, env=often, background=True)
    kill_session(process, (folder / "checkpoint.previous.whorl").exists)
    reached = whorl.check(OBSTACLES_2D, rows, folder=folder, flags=["--resume"]).summary["first_step"]
    for name in ("geometry.vtk", "geometry.png"):
        (folder / name).unlink()
    end = f"time.steps={reached + 301}"
    run = whorl.run(OBSTACLES_2D, rows, end, folder=folder, flags=["--resume"], env=often)
    assert reached > 0 and outcome(run) == outcome(whorl.run(OBSTACLES_2D, rows, end))


def test_one_run_to_a_folder(whorl):
    folder = whorl.folder / "busy"
    process = whorl.run(OBSTACLES_2D, "time={end=1e5;}", folder=folder, background=True)
    try:
        wait_for(lambda: has_rows(folder), process)
        assert "in use by another run" in whorl.refusal(OBSTACLES_2D, folder=folder, flags=["--resume"])
    finally:
        kill_session(process)


def wait_for_checkpoint(folder, process):
    path = folder / "checkpoint.whorl"

    def written():
        return path.exists() and path.stat().st_mtime_ns

    before = written()
    wait_for(lambda: written() != before, process)


@pytest.mark.slow_on_gpu
def test_fifty_kills(whorl):
    """Every other one falls as soon as a checkpoint is seen being written."""
    # With a longer step the flow grows too fast, and a run that gets that far starts again from step 0.
    case = WATCHED + "numerics = { lattice_velocity = 0.0125; };"
    chance, folder = random.Random(5), whorl.folder / "killed"
    settings = ["time.checkpoint_every=0.00875", "outputs.cut.every=0.3", "outputs.mean.every=0.4"]
    marker, partial, in_writes = folder / "case.cfg", folder / "checkpoint.whorl.partial", 0
    for kill in range(50):
        marker.unlink(missing_ok=True)
        options = {"folder": folder, "flags": ["--resume"], "ranks": chance.choice([1, 1, 2, 3]), "background": True}
        process = whorl.run(case, *settings, "time.steps=100000", **options)
        wait_for(marker.exists, process)
        if kill % 5 == 0:  # so that the run gets on, however slow the machine
            wait_for_checkpoint(folder, process)
        time.sleep(chance.uniform(0, 0.08))
        complaint = kill_session(process, partial.exists if kill % 2 else lambda: True)
        assert process.returncode == -signal.SIGKILL, complaint
        in_writes += partial.exists()
    reached = whorl.check(case, "time.steps=100000", folder=folder, flags=["--resume"]).summary["first_step"]
    print(f"{in_writes} kills fell in a write, and the run reached step {reached}")
    assert in_writes >= 3 and reached > 50
    end = f"time.steps={reached + 10}"
    for name in ("geometry.vtk", "geometry.png"):
        (folder / name).unlink()
    run = whorl.run(case, *settings, end, folder=folder, flags=["--resume"])
    assert outcome(run) == outcome(whorl.run(case, *settings[1:], end))


def test_the_slurm_script_requeues_until_done(whorl):
    mocks = {"srun": 'exec "$@"', "scontrol": 'echo "$@" >> requeued'}
    for name, body in mocks.items():
        (whorl.folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (whorl.folder / name).chmod(0o755)
    (whorl.folder / "whorl").symlink_to(whorl.program)
    (whorl.folder / "long.cfg").write_text(OBSTACLES_2D.replace("steps = 121", "steps = 100000000"))
    environment = {
        **os.environ,
        "PATH": f"{whorl.folder}:{os.environ['PATH']}",
        "SLURM_JOB_ID": "7",
        "WALL_TIME": "0.3s",
    }

    def job():
        words = [ROOT / "examples" / "requeue.sbatch", "long.cfg"]
        subprocess.run(words, cwd=whorl.folder, env=environment, check=True, capture_output=True)
        return (whorl.folder / "requeued").read_text()

    assert job() == "requeue 7\n" and job() == "requeue 7\n" * 2
    (whorl.folder / "long.out" / "STOP").touch()
    environment["WALL_TIME"] = "1h"
    assert job() == "requeue 7\n" * 2


def test_a_new_interval_keeps_the_frame_of_the_checkpoint(whorl):
    case = [OBSTACLES_2D, 'outputs.cut={type="slice"; every=0.05;}', "time.checkpoint_every=9"]
    first = whorl.run(*case, "time.steps=40")
    before = first.files("cut_*.vtk")
    resumed = whorl.resume(first, *case, "time.steps=60", "outputs.CUT.every=0.075")
    assert [frame["time"] for frame in resumed.series("cut")] == approx([0.05, 0.1, 0.15])
    assert len(before) == 2 and before.items() <= resumed.files("cut_*.vtk").items()
