"""Tests of the manual: its examples run and print what it shows, and its links and the man page are complete.

The label of a code block says what the test does with it:

    sh           Runs the commands, with large cases cut short.
    sh setup     Skips them, since they install software.
    cfg          Runs the block as a whole case. `cfg COMMAND` uses that command in place of `run`.
    cfg on FILE  Runs FILE, with the block's settings in place of its own.
    python       Runs the page's blocks as one script.
    text         Expects these lines, in this order, in the output of the last `sh` block.
    text full    The same, for output that needs the whole run. It is compared on a GPU, or with --full.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import MPI, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Settings that cut the large cases short, by the words of the command that they are added to.
SHORTER = {
    "run configs/ahmed.cfg": "--set domain.spacing=0.05 --set constants.finest=1 --set time.steps=2",
    "tunnel configs/ahmed.stl": "--cells 2e4 --set time.steps=2",
    "configs/tunnel.cfg": "--set domain.spacing=0.3 --set time.steps=4",
    "run configs/bifurcation.cfg": "--set domain.spacing=0.6e-3 --set time.steps=40",
    "run configs/electronics.cfg": "--set constants.cell=0.0025 --set time.steps=20",
    "run mixer.cfg": "--set constants.cells_across=12 --set time.end=1",
    "run sloshing.cfg": "--set time.steps=40",
    "run droplets.cfg": "--set time.steps=40",
    "run room.cfg": "--set constants.cell=0.2 --set time.steps=4",
    "run configs/valve.cfg": "--set constants.across=10 --set time.steps=4",
    "configs/town.cfg": "--set domain.spacing=19.2 --set refine= --set time.steps=4",
    "run configs/rushton.cfg": "--set constants.n=8 --set time.steps=4",
    "run configs/propeller.cfg": "--set constants.cell=0.008 --set time.steps=2",
    "configs/airfoil.cfg": "--set constants.finest=1 --set refine.near= --set refine.far= --set time.steps=2",
    "drainage packing.raw": "--pressures 500 --set sample.tolerance=0.5",
    "configs/cylinder.cfg": "--set time.steps=4",
    "--set constants.Re=400": "--set time.steps=4",
}
# The cases whose output is in a `text full` block. They are cut short only if that block is not compared.
SHORTER_UNLESS_FULL = {"permeability rock.raw": "--set time.steps=4"}
NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
RESULT_TOLERANCE = 1e-3  # relative; it allows for rounding that differs between the back ends
ORDER_TOLERANCE = 0.05  # relative; an order of convergence comes from small differences between results
TEMPLATES = [
    "cavity",
    "tunnel",
    "wind",
    "convection",
    "electronics",
    "valve",
    "mixer",
    "sloshing",
    "droplets",
    "room",
    "vessel",
    "particles",
]


def blocks(page):
    return re.findall(r"^```(.*)\n((?:.*\n)*?)```$", page.read_text(), re.M)


def numbers_agree(text_before, shown, printed):
    if text_before.endswith("± "):
        return True  # the error bar of a steady result is rounding noise
    if shown.isdigit():
        return shown == printed
    tolerance = ORDER_TOLERANCE if text_before.endswith("order ") else RESULT_TOLERANCE
    return float(printed) == pytest.approx(float(shown), rel=tolerance, abs=0)


def words_and_numbers(line):
    """Splits a line into the text around its numbers, and the numbers. The default storage depends on the back end."""
    line = re.sub(r"fp32 (moments|populations)$", "fp32", " ".join(line.split()))
    parts = re.split(NUMBER, line)
    return parts[::2], parts[1::2]


def lines_agree(shown, printed):
    words, shown_numbers = words_and_numbers(shown)
    printed_words, printed_numbers = words_and_numbers(printed)
    return words == printed_words and all(map(numbers_agree, words, shown_numbers, printed_numbers))


def first_missing_line(excerpt, output):
    """The first line of the excerpt that the output lacks or has out of order, or None."""
    remaining = iter(output.splitlines())
    for shown in filter(str.strip, excerpt.splitlines()):
        if not any(lines_agree(shown, printed) for printed in remaining):
            return shown
    return None


def shell(whorl, script, is_full):
    """Runs a block of commands, and returns their standard output."""
    for words, more in (SHORTER if is_full else SHORTER | SHORTER_UNLESS_FULL).items():
        script = script.replace(words, f"{words} {more}")
    script = script.replace("--cells 512", "--cells 16 --set time.steps=4").replace("mpirun", "mpirun --oversubscribe")
    script = re.sub(
        r"whorl (run|check|converge|sweep|wind|permeability|diffusivity|drainage|bench|validate)",
        rf"\g<0> --backend {whorl.backend}",
        script,
    )
    script = re.sub(r"\S+\.py", rf"{sys.executable} \g<0>", script).replace(
        "mine/channel", f"mine/channel {whorl.backend}"
    )
    environment = {**os.environ, **MPI, "PATH": f"{os.path.dirname(whorl.program)}:{os.environ['PATH']}"}
    process = subprocess.run(
        ["bash", "-e", "-c", script], cwd=whorl.folder, env=environment, capture_output=True, text=True
    )
    assert process.returncode == 0, script + process.stdout + process.stderr
    return process.stdout


def run_case(whorl, words, text):
    """A whole case, perhaps for another command; or `on` one of configs/, settings that replace its own."""
    if words[:1] != ["on"]:
        return whorl.run(text, "time.steps=4", command=(words or ["run"])[0])
    base = whorl.folder / "configs" / "base.cfg"
    base.write_text((ROOT / words[1]).read_text())
    settings = [setting.strip().rstrip(";") for setting in re.split(r"\n(?=\w)", text)]
    coarse = {"tunnel": ["domain.spacing=0.3"], "sphere": ["constants.n=4"]}.get(Path(words[1]).stem, [])
    return whorl.run(base, *settings, *coarse, "time.steps=4")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_what_a_page_shows_runs(whorl, request, page):
    shutil.copytree(ROOT / "configs", whorl.folder / "configs")
    for name in ("examples", "scripts"):
        (whorl.folder / name).symlink_to(ROOT / name)
    (whorl.folder / "build").mkdir()
    (whorl.folder / "build" / "whorl").symlink_to(whorl.program)
    (whorl.folder / "configs" / "rock.raw").symlink_to("../rock.raw")
    (whorl.folder / "configs" / "beads.csv").write_text("x,y,z\n0.02,0.02,0.02\n")
    if page.stem == "library":
        (whorl.folder / "mine").symlink_to(request.getfixturevalue("examples"))
    if page.stem == "vessels":
        pytest.importorskip("vtkmodules")
    is_full = whorl.backend == "cuda" or request.config.option.full
    output = None
    if script := "".join(text for label, text in blocks(page) if label == "python"):
        package = {**os.environ, **MPI, "PYTHONPATH": whorl.python_path()}
        subprocess.run([sys.executable, "-B", "-c", script], cwd=whorl.folder, env=package, check=True)
    for label, text in blocks(page):
        kind, *words = label.split() or [""]
        assert kind in ("sh", "cfg", "text", "python"), label
        if label == "sh":
            output = shell(whorl, text, is_full)
        elif kind == "cfg":
            run_case(whorl, words, text)
        elif kind == "text":
            assert words in ([], ["full"]), label
            # A block with no command before it is a diagram.
            if output is not None and (is_full or not words):
                assert first_missing_line(text, output) is None, output


@pytest.mark.parametrize(
    ("excerpt", "agrees"),
    [
        ("cells 4096\n\nux -0.2092 ± 3e-07 m/s", True),
        ("cells 4097", False),
        ("ux -0.21 ± 7e-07 m/s", False),
        ("ux 0.2092 ± 7e-07 m/s", False),
        ("uy -0.2092 ± 7e-07 m/s", False),
        ("ux -0.2092 ± 7e-07 m/s\ncells 4096", False),
    ],
)
def test_a_wrong_excerpt_is_noticed(excerpt, agrees):
    output = "cells   4096\nsteady\n  ux   -0.209194 ± 6.9e-07 m/s\n"
    assert (first_missing_line(excerpt, output) is None) == agrees


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    assert page.stem == "README" or f"(docs/{page.name})" in PAGES[0].read_text()
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], anchor


@pytest.mark.parametrize("name", TEMPLATES)
def test_templates_run(whorl, name):
    run = whorl.run(whorl.call("new", name, ranks=2).stdout, "time.steps=4", "time.average_from=")
    assert run["flow.max_speed"] > 0
    assert all(
        re.search("modelled|uncertain by|residence time|before it was steady|time.ramp", line) for line in run.warnings
    )


def test_the_man_page_and_the_completion_have_every_command_and_option(whorl):
    usage = whorl.call("help").stdout.split("Exit status")[0]
    words = {*re.findall(r"--[a-z-]+", usage), *re.findall(r"^  whorl (\w+)", usage, re.M), *TEMPLATES}
    assert len(words) > 30 and {path.stem for path in (ROOT / "templates").iterdir()} == set(TEMPLATES)
    for file in ("whorl.1", "whorl.bash"):
        assert words <= set(
            re.findall(r"[\w-]+", (ROOT / "packaging" / file).read_text().replace("\\-", "-").replace("\\fP", " "))
        ), file
    script = '. packaging/whorl.bash; COMP_WORDS=(whorl new c); COMP_CWORD=2; _whorl; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True) == "cavity convection\n"
