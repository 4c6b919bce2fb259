import csv
import json
import signal

import pytest
from cases import OBSTACLES_2D, VORTEX_2D
from harness import wait_for
from pytest import approx

UNSTABLE = ["--set", "fluid.kinematic_viscosity=1e-7", "--set", "time.steps=3000"]
UNSTABLE += ["--set", 'numerics={turbulence="none"; lattice_velocity=0.15;}']


def sweep(whorl, case, *words, status=0, **options):
    (whorl.folder / "case.cfg").write_text(case)
    process = whorl.call("sweep", "case.cfg", "--backend", whorl.backend, *words, **options)
    assert options.get("background") or process.returncode == status, process.stdout + process.stderr
    return process


def table(whorl):
    with open(whorl.folder / "case_sweep.out" / "sweep.csv", newline="") as file:
        return list(csv.DictReader(file))


def summary(whorl, point):
    return json.loads((whorl.folder / "case_sweep.out" / point / "summary.json").read_text())


@pytest.mark.parametrize(("ranks", "threads"), [(1, 4), (2, 1)])
def test_each_combination_is_the_run_of_its_settings(whorl, ranks, threads):
    sweep(whorl, VORTEX_2D, "constants.nu=0.05:0.15:0.05", "constants.n=16,24", ranks=ranks, threads=threads)
    rows = table(whorl)
    assert list(rows[0])[:3] == ["constants.nu", "constants.n", "status"]
    assert [(row["constants.nu"], row["constants.n"]) for row in rows] == [
        (nu, n) for nu in ("0.05", "0.1", "0.15") for n in ("16", "24")
    ]
    for row in rows[::5]:
        nu, n = row["constants.nu"], row["constants.n"]
        alone = whorl.run(VORTEX_2D, f"constants.nu={nu}", f"constants.n={n}")
        assert summary(whorl, f"nu={nu},n={n}")["state_hash"] == alone.hash
        energy = alone.summary["results"]["flow.kinetic_energy"]
        assert float(row["flow.kinetic_energy"]) == approx(energy["mean"], rel=1e-12)
        assert float(row["flow.kinetic_energy.error"]) == approx(energy["error"], rel=1e-12)


def test_it_survives_a_point_that_diverges(whorl):
    done = sweep(whorl, OBSTACLES_2D, "numerics.collision=bgk,regularized", *UNSTABLE)
    assert [(row["status"], bool(row["ball.cd"])) for row in table(whorl)] == [("diverged", False), ("finished", True)]
    assert "diverged" in done.stderr
    sweep(whorl, OBSTACLES_2D, "numerics.collision=bgk", *UNSTABLE, status=3)


def test_more_values_leave_finished_points_alone_and_another_case_is_refused(whorl):
    sweep(whorl, VORTEX_2D, "constants.nu=0.1,0.2")
    kept = whorl.folder / "case_sweep.out" / "nu=0.1" / "history.csv"
    written = kept.stat().st_mtime_ns
    assert "2 are done already" in sweep(whorl, VORTEX_2D, "constants.nu=0.1,0.2,0.3").stdout
    assert [row["status"] for row in table(whorl)] == ["finished"] * 3
    assert "--force" in sweep(whorl, VORTEX_2D, "constants.nu=0.1", "--set", "fluid.density=2", status=2).stderr
    assert kept.stat().st_mtime_ns == written and [row["status"] for row in table(whorl)] == ["finished"] * 3
    sweep(whorl, VORTEX_2D, "constants.nu=0.1", "--set", "fluid.density=2", "--force")
    assert float(table(whorl)[0]["flow.mass"]) == approx(8 * 3.14159265**2)


def test_it_goes_on_where_it_was_stopped(whorl):
    words = ["fluid.kinematic_viscosity=0.01,0.02", "--set", "time.steps=8000"]
    process = sweep(whorl, OBSTACLES_2D, *words, background=True)
    wait_for(lambda: any(whorl.folder.glob("case_sweep.out/*/history.csv")), process)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert "stopped" in {row["status"] for row in table(whorl)}
    sweep(whorl, OBSTACLES_2D, *words)
    assert [row["status"] for row in table(whorl)] == ["finished"] * 2
    assert summary(whorl, "fluid.kinematic_viscosity=0.01")["state_hash"] == whorl.run(OBSTACLES_2D, words[2]).hash


def test_values_stay_text_in_names_and_tables(whorl):
    values = ['("y/x < 1 ? 1 : 0", 0)', "(0.5, 0)"]
    sweep(whorl, VORTEX_2D, "initial.velocity=" + ",".join(values), "initial.pressure=-x+1", "--set", "time.steps=2")
    assert [row["initial.velocity"] for row in table(whorl)] == values
    assert table(whorl)[0]["initial.pressure"] == "'-x+1"
    assert len(list(whorl.folder.glob("case_sweep.out/*/summary.json"))) == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing is swept"),
        (["constants.nu"], "not KEY=VALUES"),
        (["constants.nu=1:2"], "from:to:step"),
        (["constants.nu=1:2:-1"], "does not lead"),
        (["constants.nu=1:2:0"], "10000"),
        (["constants.nu=1,,2"], "empty value"),
        (["constants.nu=1,1"], "twice"),
        (["constants.nu=1:200:1", "constants.n=1:200:1"], "10000 points"),
        (["fluid.densty=1,2"], "unknown key"),
        (["fluid.density=1,-2"], "at fluid.density=-2"),
    ],
)
def test_a_mistake_is_found_before_any_point_runs(whorl, words, message):
    assert message in sweep(whorl, VORTEX_2D, *words, status=2).stderr
    assert not (whorl.folder / "case_sweep.out").exists()
