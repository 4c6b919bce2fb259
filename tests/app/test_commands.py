"""Exit statuses, folders, and what is printed."""

import json
import os
import re
import socket
import subprocess

import numpy as np
import pytest
from cases import OBSTACLES_2D
from harness import CONFIGS
from pytest import approx


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["rnu"],
        ["run"],
        ["run", "a", "b"],
        ["run", "a", "--frob"],
        ["bench", "--cells", "0"],
        ["validate", "--resume"],
        ["new", "boat"],
        ["bench", "--backend", "fpga"],
        ["bench", "--transport", "pigeon"],
    ],
)
def test_bad_usage(whorl, words):
    process = whorl.call(*words)
    assert process.returncode == 2 and "; " in process.stderr and not process.stdout


def test_says_what_it_chose(whorl):
    chosen = re.search(r"auto chooses (\w+)", whorl.call("info").stdout)[1]
    run = whorl.run(OBSTACLES_2D, backend="auto")
    assert run.summary["backend"] == chosen and f"back end  {chosen}" in run.stdout
    if chosen == "cpu":
        assert "--backend cpu" in whorl.refusal(OBSTACLES_2D, backend="cuda", status=4)


def test_prints_once(whorl):
    assert whorl.run(OBSTACLES_2D, ranks=3).stdout.count("finished at") == 1
    assert whorl.run(OBSTACLES_2D, flags=["--quiet"]).stdout == ""


def test_results_of_another_case_are_kept(whorl):
    first = whorl.run(OBSTACLES_2D, 'outputs.frames={type="volume"; every=0.05;}')
    before = first.files("*")
    other = ['outputs.frames={type="volume"; every=0.2;}']
    assert "--force" in whorl.refusal(OBSTACLES_2D, *other, folder=first.folder)
    whorl.check(OBSTACLES_2D, *other, folder=first.folder, status=2)
    assert first.files("*") == before
    assert len(whorl.run(OBSTACLES_2D, *other, folder=first.folder, flags=["--force"]).files("frames_*")) == 2
    assert whorl.check(OBSTACLES_2D, *other, folder=first.folder).summary["status"] == "finished"


def test_the_case_file_is_not_written_over(whorl):
    assert "case file itself" in whorl.refusal(OBSTACLES_2D, folder=whorl.folder)


def test_the_default_folder(whorl):
    assert whorl.call("run", CONFIGS / "poiseuille.cfg", "--set", "time.steps=1").returncode == 0
    assert (whorl.folder / "poiseuille.out" / "final.png").exists()


@pytest.mark.parametrize("ranks", [1, 2])
def test_timings(whorl, storage, ranks):
    run = whorl.run(OBSTACLES_2D, storage, "time.steps=2000", flags=["--timings"], ranks=ranks)
    table = run.table("timings")
    assert table["step"].tolist() == list(range(2001))
    assert (table["sweep"][1:] > 0).all()
    assert "imbalance" in run.stdout and "sweep" in run.stdout
    bars = json.loads((run.folder / "timeline.json").read_text())["traceEvents"]
    for rank in range(ranks):
        sweeps = [bar for bar in bars if bar["pid"] == rank and bar["name"] == "sweep"]
        assert [bar["args"]["step"] for bar in sweeps] == list(range(1991, 2001))
        assert (np.diff([bar["ts"] for bar in sweeps]) > 0).all()


@pytest.mark.parametrize("case", ["box", "cavity"])
def test_bench_reports(whorl, case):
    words = ["bench", "--backend", whorl.backend, "--cells", "40x24x16", "--case", case, "--json"]
    report = json.loads(whorl.call(*words, "--set", "numerics.storage=populations", "--set", "time.steps=12").stdout)
    assert report["bytes_per_update"] == 153 and report["steps"] == 12
    assert report["mlups"] == approx(40 * 24 * 16 * 12e-6 / report["seconds"], rel=1e-4)
    assert report["bandwidth_share"] == approx(153e6 * report["mlups"] / report["bandwidth"], rel=1e-4)


def test_bench_reports_scaling(whorl):
    words = ["bench", "--backend", whorl.backend, "--cells", "24", "--json", "--set", "time.steps=12"]
    report = json.loads(whorl.call(*words, ranks=3).stdout)
    one, two, three = report["scaling"]
    assert [one["ranks"], two["ranks"], three["ranks"]] == [1, 2, 3] and three["strong_mlups"] == report["mlups"]
    assert two["weak_efficiency"] == approx(two["weak_mlups"] / 2 / one["strong_mlups"], rel=1e-4)


def test_runs_side_by_side_share_no_scratch_folder(whorl):
    """A file stands where Open MPI would put the folder that they all use."""
    if ") 4." not in subprocess.check_output(["mpirun", "--version"], text=True):
        pytest.skip("only Open MPI 4 would give them one folder")
    scratch = whorl.folder / "scratch"
    scratch.mkdir()
    taken = scratch / f"ompi.{socket.gethostname().split('.')[0]}.{os.geteuid()}"
    taken.touch()
    whorl.run(OBSTACLES_2D, "time.steps=1", env={"TMPDIR": str(scratch)})
    assert list(scratch.iterdir()) == [taken]
