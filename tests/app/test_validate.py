"""That `whorl validate` can fail. CTest runs its cases."""

import json
import subprocess
import sys

import pytest
from harness import ROOT


def validate(whorl, *words, **options):
    return whorl.call("validate", "--backend", whorl.backend, *words, **options)


def test_a_viscosity_that_is_2_percent_off_fails(whorl):
    process = validate(whorl, "vortex", "--set", "fluid.kinematic_viscosity=0.051", ranks=2)
    assert process.returncode == 1 and process.stdout.count("FAILED") == 1 and "failed: vortex;" in process.stderr
    process = validate(whorl, "poiseuille", "--set", "fluid.kinematic_viscosity=1.000001e-6")
    assert process.returncode == 1 and "FAILED" in process.stdout


def test_a_run_that_diverges_fails(whorl):
    wild = ["--set", "fluid.kinematic_viscosity=1e-9", "--set", 'numerics={collision="bgk"; turbulence="none";}']
    process = validate(whorl, "cavity", *wild)
    assert process.returncode == 1 and "diverged" in process.stdout


def test_an_unknown_name_lists_the_cases(whorl):
    process = validate(whorl, "vortex", "vortx")
    assert process.returncode == 2 and "poiseuille, vortex" in process.stderr and not process.stdout


def test_the_page_is_made_from_a_run_and_has_every_case(whorl):
    pytest.importorskip("matplotlib")
    assert validate(whorl, "vortex", "duct").returncode == 0
    report = whorl.folder / "validate.out" / "validation.json"
    subprocess.run([sys.executable, ROOT / "scripts" / "make_validation_page.py", report, whorl.folder], check=True)
    measured = json.loads(report.read_text())["cases"]["duct"]["checks"][0]["measured"]
    assert f"| {measured:.6g} | 56.9083 |" in (whorl.folder / "validation.md").read_text()
    names = validate(whorl, "none").stderr.split("they are ")[1].strip().split(", ")
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("validation.md", "turbulence.md"))
    assert len(names) > 20 and all(f"| `{name}`" in pages for name in names)
