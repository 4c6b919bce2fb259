"""Case files as people save and type them, and the messages for those that are wrong."""

import json
import re

import pytest
from cases import OBSTACLES_2D, VORTEX_2D
from harness import CONFIGS, MODELS, ROOT, Whorl, binary_stl, box_triangles, need_models
from PIL import Image
from pytest import approx

CLEAN = OBSTACLES_2D.replace("steps = 121", "steps = 3")

SAME = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: "# title\r" + text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "UTF-16": lambda text: text.encode("utf-16"),
    "latin-1 comment": lambda text: b"# Sch\xe4fer\n" + text.encode(),
    "last comment without newline": lambda text: text + "# the end",
    "trailing comma": lambda text: text.replace("(6.7, 2.9)", "(6.7, 2.9, )"),
    "square brackets": lambda text: text.replace("(6.7, 2.9)", "[6.7, 2.9]"),
    "no spaces": lambda text: text.replace(" ", ""),
    "reals for integers": lambda text: text.replace("density = 1;", "density = 1.0;").replace("= 3;", "= 3.0;"),
    "letter case": lambda text: text.replace("domain", "DOMAIN").replace("type", "Type").replace('"x-"', '"X-"'),
    "formulas": lambda text: (
        'constants = { a = "b/2"; b = 2; };' + text.replace("density = 1;", 'density = "a*log(exp(1))*-cos(pi)";')
    ),
    "dynamic viscosity": lambda text: text.replace("kinematic", "dynamic"),
    "comment marks in comments": lambda text: '/* "\n # */ // /* "\n' + text,
}


@pytest.fixture(scope="module")
def clean(request, tmp_path_factory):
    option = request.config.option
    return Whorl(option.whorl, option.backend, tmp_path_factory.mktemp("clean")).run(CLEAN)


@pytest.mark.parametrize("name", SAME)
def test_means_the_same(whorl, clean, name):
    assert whorl.run(SAME[name](CLEAN)).hash == clean.hash


# The first two stand for those of test_refusals.c, which are found as the case is read.
WRONG = [
    ("spacing = 0.05", "spacng = 0.05", r"2: domain.spacng: unknown key; did you mean `spacing`"),
    ('"x-"', "“x-”", r"8: syntax: .*curly quote"),
    ("0.05", "1e-9", r"2: domain.spacing: .*limit"),
    ("0.05", "50", r"2: domain.spacing: .*less than a cell"),
    ('"0.1*sin(3*x)"', '"0.1*sqrt(x - 1)"', r"6: initial.velocity: .*not a number at"),
    ("initial = {", "initial = { pressure = 101325;", r"6: initial.pressure: .*one scale"),
    ("velocity = (1, 0); };", "velocity = (3000, 0); };", r"8: boundaries.inlet.velocity: .*Mach"),
    ("velocity = (1, 0); };", 'velocity = ("sqrt(1e-5 - t)", 0); };', r"8: boundaries.inlet.velocity: .*not a number"),
    ('"slip";', '"slip"; where = "x > 100";', r"10: boundaries.roof: no fluid cell touches"),
    ("(3.3, 1.4)", "(330, 140)", r"12: bodies.ball: .*meets no cell"),
    ("radius = 0.33", "radius = 330", r"12: bodies.ball: .*leaves no fluid"),
    ("(3.83, 1.47)", "(3.3, 1.4)", r"13: probes.wake: .*inside a body"),
    ("(3.83, 1.47)", "(3.3, 14)", r"13: probes.wake: .*outside the domain"),
]


@pytest.mark.parametrize(("old", "new", "message"), WRONG)
def test_names_file_line_key_and_cure(whorl, old, new, message):
    assert old in CLEAN
    line = whorl.refusal(CLEAN.replace(old, new, 1))
    assert re.match(r".*case\.cfg:" + message, line), line
    assert "; " in line


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            ['numerics={storage="moments"; collision="trt";}'],
            'use collision = "regularized", or storage = "populations"',
        ),
        (['numerics={precision="fixed16"; collision="bgk";}'], "moments cannot express bgk"),
        (['numerics={storage="moments"; precision="fp64";}'], "fp32 or fixed16"),
        (['numerics={storage="populations"; precision="fixed16";}'], "fp32 or fp64"),
        (["numerics.stencil=D3Q19"], "--set:1: numerics.stencil: D3Q19 does not fit a 2D case"),
        (["boundaries=", "domain.periodic=x", "domain.spacing=0.06"], "--set:3: domain.spacing: the periodic axis x"),
        (['outputs.o={type="volume"; quantities=("vortcity");}'], 'did you mean "vorticity"'),
        (['outputs.o={type="slice"; normal="x"; at=40;}'], "outside the domain"),
        (
            [
                'boundaries.a={on="y-"; type="slip"; where="x < 3";}',
                'boundaries.b={on="y-"; type="wall"; where="x > 2";}',
            ],
            "overlaps `a`",
        ),
    ],
)
def test_refuses_overrides(whorl, settings, message):
    assert message in whorl.refusal(CLEAN, *settings)


def test_several_ranks_refuse_a_case_once(whorl):
    assert whorl.run(CLEAN, "domain.size=(1, 2", ranks=3, status=2).stderr.count("--set:1: syntax") == 1


def test_files_that_are_not_cases(whorl):
    assert "not plain text" in whorl.refusal(b"PK\3\4\0\0" + CLEAN.encode())
    assert "1 MiB" in whorl.refusal("#" * 2_000_000)
    assert "nested" in whorl.refusal("a = " + "(" * 100_000)
    assert "domain: this is missing" in whorl.refusal("")
    assert "cannot read" in whorl.refusal(whorl.folder / "absent.cfg")
    assert "cannot read" in whorl.refusal(whorl.folder)


def test_includes(whorl, clean):
    parts = whorl.folder / "parts"
    parts.mkdir()
    (parts / "main.cfg").write_text('@include "rest.cfg"\nspeed = 3;\n')
    (parts / "rest.cfg").write_bytes(b"\xef\xbb\xbf" + CLEAN.encode())
    assert "main.cfg:2: speed: unknown key" in whorl.refusal(parts / "main.cfg")
    assert whorl.run('@include "parts/rest.cfg"').hash == clean.hash
    assert whorl.run('@INCLUDE "parts/rest.cfg";').hash == clean.hash
    assert "case.cfg:2: cannot read" in whorl.refusal('\n@include "parts"')
    assert "include itself" in whorl.refusal('@include "case.cfg"')


def test_a_misspelt_name_is_no_new_one(whorl):
    case = "constants = { g = 1; spare = 2; }; probes = { middle = (1, 1); };" + VORTEX_2D.split("\n", 2)[2]
    case = case.replace("/n", "/8").replace('"nu"', '"g/20"')
    message = whorl.refusal(case, "time.steps=1", "constants.G=2")
    assert message.startswith("--set:2: constants.G: ") and message.endswith("against g, spare")
    whorl.check(case, "constants.spare=3", "constants.G=2", "fluid.density=G")
    assert "probes.middle has this name too" in whorl.refusal(case, "probes.Middle=(2, 2)")
    assert "uses this name itself" in whorl.refusal(case, 'outputs.History={type="volume";}')


def test_long_integers_do_not_wrap(whorl):
    assert whorl.check(CLEAN.replace("steps = 3", "steps = 5000000000")).summary["planned_steps"] == 5_000_000_000


def test_leading_zeros_are_decimal(whorl):
    assert whorl.check(CLEAN.replace("steps = 3", "steps = 010")).summary["planned_steps"] == 10
    assert whorl.check(CLEAN, "time.steps=+0000000000089").summary["planned_steps"] == 89


@pytest.mark.parametrize("name", ["rim", "nose", "tail", "fin", "body", "aft", "vane", "x10", "x64", "Wing"])
def test_windows_paths(whorl, name):
    (whorl.folder / name).mkdir()
    (whorl.folder / name / f"{name}.stl").write_bytes(binary_stl(box_triangles((1, 1, -1), (2, 1.5, 1))))
    for spelling in (rf".\{name}\{name}.stl", rf"{name}\\{name}.stl"):
        run = whorl.run(CLEAN.replace("bodies = {", f'bodies = {{ part = {{ stl = "{spelling}"; }};'))
        assert run["part.volume"] == approx(0.5)
    assert whorl.check(run.folder / "case.cfg")["part.volume"] == approx(0.5)


def test_windows_paths_elsewhere(whorl):
    (whorl.folder / "parts" / "slices").mkdir(parents=True)
    (whorl.folder / "parts" / "rest.cfg").write_text(CLEAN)
    Image.new("L", (10, 5), 255).save(whorl.folder / "parts" / "slices" / "0.png")
    case = r'@include "parts\rest.cfg"'
    scan = r'bodies.part={image="parts\slices\"; voxel_size="1/10"; pore=0; translate=(1, 1);}'
    assert whorl.check(case, scan)["part.volume"] == approx(0.5)
    assert "parts/rim.stl" in whorl.refusal(case, r'bodies.part={stl="parts\rim.stl";}')
    assert "C: is a drive of Windows" in whorl.refusal(case, r'bodies.part={stl="C:\tests\rim.stl";}')
    (whorl.folder / "odd\\na\tme.stl").write_bytes(binary_stl(box_triangles((1, 1, -1), (2, 1.5, 1))))
    saved = whorl.run(case, r'bodies.part={stl="odd\\na\tme.stl";}').folder / "case.cfg"
    assert whorl.check(saved)["part.volume"] == approx(0.5)


def test_overrides(whorl):
    def numerics(*settings):
        return whorl.check(CONFIGS / "poiseuille.cfg", *settings).summary["numerics"]

    assert numerics("numerics.lattice_velocity=0.01")["lattice_velocity"] == approx(0.01)
    assert numerics("numerics={tau=0.6;}")["collision"] == "regularized"
    assert numerics("numerics.collision=")["collision"] == "regularized"
    assert numerics("domain.spacing=H/42", "constants.H=2e-3")["spacing"] == approx(2e-3 / 42)
    assert numerics("numerics.tau=-2^2 + 4.75")["tau"] == approx(0.75)


def test_the_saved_case_runs_again(whorl):
    first = whorl.run(
        CLEAN,
        "constants.third=1/3",
        "bodies.ball.radius=third",
        "fluid.density=1.0000000000000002",
        "reference.area=frontal",
    )
    again = whorl.run(first.folder / "case.cfg")
    assert again.hash == first.hash and again.summary["results"] == first.summary["results"]
    assert again.files("case.cfg") == first.files("case.cfg")
    whorl.run(first.folder / "case.cfg", folder=first.folder)


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.cfg")), ids=lambda path: path.name)
def test_configs_are_valid(whorl, path):
    coarser = {
        "ahmed.cfg": ["domain.spacing=0.1", "constants.finest=2"],
        "sphere.cfg": ["constants.n=8"],
        "taylor_green.cfg": ["constants.cells=64"],
        "town.cfg": ["domain.spacing=38.4"],
    }.get(path.name, [])
    summary = json.loads((whorl.check(path, *coarser).folder / "summary.json").read_text())
    assert summary["status"] == "checked" and summary["fluid_cells"] > 0


def test_help(whorl):
    assert "[m]" in whorl.call("help", "domain.spacing").stdout
    assert "boundaries.NAME.sponge" in whorl.call("help", "boundaries.outlet.sponge").stdout
    assert whorl.call("help", "nonsense").returncode == 2


def test_the_page_of_keys_is_the_help(whorl):
    need_models(*MODELS)
    assert whorl.call("help", "--markdown").stdout == (ROOT / "docs" / "keys.md").read_text()
