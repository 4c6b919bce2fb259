"""What a command does with the files that are already in its folder."""

import pytest
from cases import OBSTACLES_2D, VORTEX_2D
from harness import binary_stl, box_triangles, has_rows, wait_for

SMALL = ["constants.n=8", "time.steps=8", "numerics="]
SLIT = """
domain = { size = (1, 1); spacing = 0.125; periodic = ("x", "y"); };
bodies = { post = { shape = "cylinder"; center = (0.5, 0.5); radius = 0.3; }; };
"""


def test_an_edited_input_file_makes_a_different_case(whorl):
    case, folder = [OBSTACLES_2D, 'bodies.ball={stl="part.stl";}', "time.steps=2"], whorl.folder / "out"
    (whorl.folder / "part.stl").write_bytes(binary_stl(box_triangles((2, 1, -1), (2.5, 1.5, 1))))
    whorl.run(*case, folder=folder)
    first = whorl.run(*case, folder=folder, ranks=2).files("*")
    (whorl.folder / "part.stl").write_bytes(binary_stl(box_triangles((2, 1, -1), (2.5, 1.7, 1))))
    refused = whorl.run(*case, folder=folder, status=2)
    assert "a different case" in refused.stderr and refused.files("*") == first


@pytest.mark.parametrize("name", ["rake", "history"])
def test_no_table_takes_the_place_of_an_input(whorl, name):
    table = whorl.folder / f"{name}.csv"
    table.write_text("0,1\n1,2\n")
    (whorl.folder / "mine.cfg").write_text(OBSTACLES_2D)
    settings = [
        f'boundaries.inlet.waveform={{file="{name}.csv";}}',
        'outputs.rake={type="line"; from=(1, 1); to=(1, 2);}',
    ]
    message = whorl.refusal(whorl.folder / "mine.cfg", *settings, folder=whorl.folder, ranks=2)
    assert "take this file's place" in message and table.read_text() == "0,1\n1,2\n"


def test_the_frames_of_an_earlier_case_are_named(whorl):
    frames = 'outputs.old={type="volume";}'
    folder = whorl.run(VORTEX_2D, *SMALL, frames).folder
    assert whorl.run(VORTEX_2D, *SMALL, frames, folder=folder).warnings == []
    (warning,) = whorl.run(VORTEX_2D, *SMALL, folder=folder, flags=["--force"]).warnings
    assert "old.vtk.series" in warning and (folder / "old_000001.vtk").exists()


def test_a_check_leaves_a_checkpoint_alone(whorl):
    settings = *SMALL, "time.checkpoint_every=1000"
    run = whorl.run(VORTEX_2D, *settings)
    before = run.files("checkpoint.whorl", "summary.json")
    whorl.check(VORTEX_2D, *settings, folder=run.folder)
    assert (run.folder / "checkpoint.whorl").exists() and run.files("checkpoint.whorl", "summary.json") == before


def test_a_run_does_not_replace_an_extrapolation(whorl):
    folder = whorl.run(VORTEX_2D, *SMALL).folder
    study = whorl.run(VORTEX_2D, *SMALL, command="converge", folder=folder)
    summary = study.summary
    whorl.check(VORTEX_2D, *SMALL, folder=folder)
    assert "whorl converge" in whorl.refusal(VORTEX_2D, *SMALL, folder=folder, ranks=2) and study.summary == summary
    assert "spacings" not in whorl.run(VORTEX_2D, *SMALL, folder=folder, flags=["--force"]).summary


@pytest.mark.parametrize(
    ("command", "case", "settings", "ending"),
    [("converge", VORTEX_2D, SMALL, "finished"), ("permeability", SLIT, [], "steady")],
    ids=["converge", "permeability"],
)
def test_a_study_is_stopped_from_its_own_folder(whorl, command, case, settings, ending):
    done = whorl.run(case, *settings, command=command)
    results = done.summary["results"]
    (done.folder / "STOP").touch()
    stopped = whorl.run(case, *settings, command=command, folder=done.folder, flags=["--force"], ranks=2).summary
    assert (stopped["status"], stopped["stopped_by"]) == ("stopped", "file") and stopped["results"] != results
    summary = whorl.resume(done, case, *settings, command=command).summary
    assert summary["status"] == ending
    assert [result["last"] for result in summary["results"].values()] == [result["last"] for result in results.values()]


@pytest.mark.parametrize(
    ("command", "case", "settings", "last"),
    [("converge", VORTEX_2D, SMALL, "grid3"), ("permeability", SLIT, [], "y")],
    ids=["converge", "permeability"],
)
def test_a_refused_study_changes_nothing(whorl, command, case, settings, last):
    done = whorl.run(case, *settings, command=command)
    (done.folder / last / "checkpoint.whorl").touch()
    before = done.files("*.json", "*/summary.json")
    refused = whorl.run(case, *settings, command=command, folder=done.folder, status=2, ranks=2)
    assert f"{last} holds a checkpoint" in refused.stderr and refused.files("*.json", "*/summary.json") == before


def test_a_stop_at_the_end_of_one_grid_stops_the_next(whorl):
    (whorl.folder / "out").mkdir()
    (whorl.folder / "out" / "STOP").touch()
    study = whorl.run(VORTEX_2D, *SMALL, "time.steps=2", command="converge", folder=whorl.folder / "out")
    assert (study.summary["status"], study.summary["stopped_by"]) == ("stopped", "file")
    assert not (study.folder / "grid3").exists()


def test_an_output_without_a_table_may_be_named_after_an_input(whorl):
    (whorl.folder / "pulse.csv").write_text("0,1\n1,2\n")
    (whorl.folder / "mine.cfg").write_text(OBSTACLES_2D)
    settings = ['boundaries.inlet.waveform={file="pulse.csv";}', 'outputs.pulse={type="volume";}', "time.steps=2"]
    assert whorl.run(whorl.folder / "mine.cfg", *settings, folder=whorl.folder).series("pulse")


COMMANDS = pytest.mark.parametrize(
    ("command", "case", "settings", "change"),
    [
        ("run", VORTEX_2D, SMALL, "constants.nu=0.06"),
        ("converge", VORTEX_2D, SMALL, "constants.nu=0.06"),
        ("permeability", SLIT, [], "bodies.post.radius=0.2"),
    ],
    ids=["run", "converge", "permeability"],
)


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def with_a_file(whorl, name):
    path = whorl.folder / "mine" / name
    path.parent.mkdir(parents=True)
    path.write_text("time,step,notes\n")
    return whorl.folder / "mine"


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *[("run", name) for name in ("case.cfg", "history.csv", "report.html", "summary.json", "final.png")],
        *[("run", name) for name in ("final.vtk.partial", "rake.csv", "cut_000007.vtk", "cut.vtk.series")],
        ("check", "geometry.png"),
        ("check", "summary.json"),
        ("converge", "summary.json"),
        ("converge", "grid1/report.html"),
    ],
)
def test_a_users_file_is_replaced_only_by_force(whorl, command, name):
    folder = with_a_file(whorl, name)
    outputs = 'outputs={cut={type="volume";}; rake={type="line"; from=(1, 1); to=(2, 2);};}'
    assert name in whorl.refusal(VORTEX_2D, *SMALL, outputs, command=command, folder=folder)
    assert (folder / name).read_text() == "time,step,notes\n"
    whorl.run(VORTEX_2D, *SMALL, outputs, command=command, folder=folder, flags=["--force"])
    assert b"time,step,notes\n" not in everything(folder).values()


@pytest.mark.parametrize("name", ["timings.csv", "geometry.png", "notes.txt", "other_000001.vtk"])
def test_a_users_file_may_lie_beside_the_results(whorl, name):
    folder = with_a_file(whorl, name)
    for _ in range(2):
        whorl.run(VORTEX_2D, *SMALL, folder=folder)
    assert (folder / name).read_text() == "time,step,notes\n"


def test_a_result_that_the_user_has_edited_is_kept(whorl):
    run = whorl.run(VORTEX_2D, *SMALL)
    with open(run.folder / "report.html", "a") as report:
        report.write("<p>My remarks</p>")
    before = everything(run.folder)
    assert "report.html has changed" in whorl.refusal(VORTEX_2D, *SMALL, folder=run.folder)
    assert everything(run.folder) == before


@COMMANDS
@pytest.mark.parametrize("has_list", [True, False], ids=["listed", "as version 0.1 left it"])
def test_only_the_same_case_takes_a_folder_again(whorl, command, case, settings, change, has_list):
    run = whorl.run(case, *settings, command=command, flags=["--resume"])
    for path in [] if has_list else list(run.folder.rglob(".written-by-whorl")):
        path.unlink()
    before = everything(run.folder)
    for flags in ([], ["--resume"]):
        message = whorl.refusal(case, *settings, change, command=command, folder=run.folder, flags=flags)
        assert "a different case" in message and everything(run.folder) == before
    whorl.resume(run, case, *settings, command=command)
    whorl.run(case, *settings, command=command, folder=run.folder)


def test_a_run_that_was_killed_keeps_its_folder(whorl):
    folder = whorl.folder / "killed"
    process = whorl.run(OBSTACLES_2D, "time={end=1e5;}", folder=folder, background=True)
    wait_for(lambda: has_rows(folder), process)
    process.kill()
    process.communicate()
    before = everything(folder)
    for flags in ([], ["--resume"]):
        assert "a different case" in whorl.refusal(VORTEX_2D, *SMALL, folder=folder, flags=flags)
    assert everything(folder) == before
    whorl.run(OBSTACLES_2D, "time={end=1e5;}", folder=folder, flags=["--max-wall-time", "0.1s"])
