"""Resolved particles."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, SHORT_CAVITY
from harness import CONFIGS
from pytest import approx
from vtk_reader import read_with_vtk

# ten Cate and others (2002): the oil's density and viscosity, the speed without walls, and the greatest measured.
OILS = {
    "E1": (970, 0.373, 0.038, 0.035986),
    "E2": (965, 0.212, 0.060, 0.05718),
    "E3": (962, 0.113, 0.091, 0.087269),
    "E4": (960, 0.058, 0.128, 0.12224),
}

# In lattice units.
BOX = """
constants = { nu = 0.05; };
domain = { size = (32, 28, 24); spacing = 1; periodic = ("x", "y", "z"); };
fluid = { density = 1; kinematic_viscosity = "nu"; };
reference = { velocity = 0.05; length = 10; };
time = { steps = 400; };
numerics = { lattice_velocity = 0.05; };
particles = {
  a = { radius = 4; density = 6; position = (25, 12, 22); velocity = (0.1, 0.01, 0.02); };
  b = { radius = 5; density = 1; position = (3.5, 14, 1); velocity = (-0.05, 0, 0); };
};
"""

TANK = """
domain = { size = (40, 40); spacing = 1; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
gravity = (0, -3e-4);
reference = { velocity = 0.05; length = 10; };
time = { steps = 6000; };
numerics = { lattice_velocity = 0.05; };
particles = { disc = { radius = 5; density = 3; position = (20, 28); }; };
"""

CROWD = 'particles={crowd={file="crowd.csv"; radius=4; density=2;};}'


def vector(run, group, letter=""):
    return np.array([run[f"{group}.{letter}{axis}"] for axis in "xyz"])


def settle(whorl, name, *settings):
    density, viscosity, speed, measured = OILS[name]
    oil = f"fluid={{density={density}; dynamic_viscosity={viscosity};}}"
    scales = [f"reference.velocity={speed}", f"time.end={0.166 / speed}"]
    run = whorl.run(CONFIGS / "settling_sphere.cfg", oil, *scales, "outputs.final=false", *settings)
    return run, -run.summary["results"]["ball.uz"]["min"] / measured


@pytest.mark.parametrize("name", OILS)
def test_the_settling_sphere(whorl, full, name):
    run, share = settle(whorl, name)
    print(name, share, run["ball.z"])
    assert share == approx(1, abs=0.05) and not run.warnings
    assert 0.0074 < run["ball.z"] < 0.009


def test_the_settling_sphere_on_coarse_cells(whorl):
    _, share = settle(whorl, "E4", "domain.spacing=0.0025", "time.end=0.9")
    assert share == approx(1, abs=0.05)


@pytest.mark.parametrize("viscosity, collision", [(0.02, "regularized"), (1 / 6, "regularized"), (0.1, "trt")])
def test_the_drag_does_not_depend_on_the_viscosity(whorl, viscosity, collision):
    """A simple cubic array at a solid fraction of 0.064 has 2.810 times Stokes's drag (Zick and Homsy 1982)."""
    side, push = 18, 1e-5 * viscosity
    radius = side * (0.064 * 3 / (4 * np.pi)) ** (1 / 3)
    run = whorl.run(
        BOX,
        f"domain.size=({side}, {side}, {side})",
        f"constants.nu={viscosity}",
        f"numerics.collision={collision}",
        f"drive.acceleration=({push}, 0, 0)",
        f"particles={{a={{radius={radius}; density=1e12; position=(10.2, 11.4, 3.7);}};}}",
        f"time.steps={round(130 / viscosity)}",
        "numerics.precision=fp64",
    )
    drag = push * side**3 / (6 * np.pi * viscosity * radius * run["flow.ux"])
    print(drag / 2.810)
    assert drag == approx(2.810, rel=0.04)


def momentum(run):
    """The fluid fills the particles too, so they add only their excess mass."""
    final = run.vtk()
    fluid = final["velocity"].sum((0, 1, 2))
    return fluid + 5 * 4 / 3 * np.pi * 4**3 * vector(run, "a", "u")


@pytest.mark.parametrize("setting, tolerance", [("numerics.precision=fp64", 1e-8), ("numerics.storage=moments", 2e-5)])
def test_a_collision_across_periodic_faces_conserves_momentum(whorl, setting, tolerance):
    start, end = whorl.run(BOX, setting, "time.steps=0"), whorl.run(BOX, setting)
    given = 4 / 3 * np.pi * (6 * 4**3 * np.array([0.1, 0.01, 0.02]) + 5**3 * np.array([-0.05, 0, 0]))
    assert momentum(start) == approx(given, rel=0.01)
    print(np.abs(momentum(end) - momentum(start)).max() / given[0])
    assert momentum(end) == approx(momentum(start), abs=tolerance * given[0])
    assert end["b.ux"] > 0 and end["a.x"] < 16
    apart = (vector(end, "a") - vector(end, "b") + (16, 14, 12)) % (32, 28, 24) - (16, 14, 12)
    assert np.linalg.norm(apart) > 8.95


@pytest.mark.parametrize("density", [0.5, 1, 4])
def test_a_disc_in_shear_turns_at_half_its_rate(whorl, density):
    walls = [f'boundaries.w{y}={{on="y{side}"; type="wall"; velocity=({y / 50}, 0);}}' for y, side in enumerate("-+")]
    disc = f"particles.disc={{radius=4; density={density}; position=(20, 30);}}"
    shear = ['domain={size=(80, 60); spacing=1; periodic=("x");}', 'initial.velocity=("y/3000", 0)', "gravity="]
    run = whorl.run(TANK, *walls, disc, *shear, "time.steps=6000", "fluid.kinematic_viscosity=0.15")
    assert run["disc.wz"] == approx(-1 / 6000, rel=0.04) and run["disc.ux"] == approx(run["disc.y"] / 3000, rel=0.02)


@pytest.mark.parametrize(
    "body, rest",
    [
        ("{}", (20, 5)),
        ('{floor={shape="box"; min=(-1, -1); max=(41, 7.3);};}', (20, 12.3)),
        ('{v={shape="box"; min=(0, 0); max=(90, 90); rotate=45; translate=(20, 3);};}', (20, 3 + 5 * 2**0.5)),
    ],
)
def test_a_disc_comes_to_rest_on_a_wall(whorl, body, rest):
    run = whorl.run(TANK, f"bodies={body}", *(["domain.fluid_inside=v"] if "v=" in body else []))
    assert vector(run, "disc")[:2] == approx(rest, abs=0.1) and abs(run["disc.uy"]) < 2e-4
    assert run.summary["results"]["disc.y"]["min"] > rest[1] - 0.15


@pytest.mark.parametrize("radius, density", [(5, 0.5), (2.5, 0.9), (1.6, 1.1)])
def test_a_light_or_small_disc_lies_still(whorl, radius, density):
    disc = f"particles.disc={{radius={radius}; density={density}; position=(20, {radius + 0.3});}}"
    gravity = f"gravity=(0, {3e-4 / (1 - density)})"
    history = whorl.run(TANK, disc, gravity, "time.steps=2000", "time.history_every=7").table()
    assert np.abs(history["disc.uy"][-20:]).max() < 1e-4


def test_a_film_slows_a_sphere_as_reynolds_says(whorl):
    """Near a wall the drag is Stokes's times R/h + ln(R/h)/5 + 0.9713 (Cox and Brenner 1967)."""
    ball = "particles={a={radius=5; density=2; position=(16, 14, 5.3);};}"
    run = whorl.run(BOX, ball, 'domain.periodic=("x", "y")', "gravity=(0, 0, -1e-4)", "constants.nu=0.15")
    ratio = 5 / (run["a.z"] - 5)
    assert run["a.uz"] == approx(-2 / 9 * 25e-4 / 0.15 / (ratio + np.log(ratio) / 5 + 0.9713), rel=0.15)


def test_a_particle_leaves_by_an_outlet(whorl):
    openings = [
        'boundaries.in={on="x-"; type="velocity"; velocity=(0.05, 0);}',
        'boundaries.out={on="x+"; type="pressure"; pressure=0;}',
    ]
    run = whorl.run(TANK, *openings, "gravity=", "time.steps=1500")
    assert run["disc.count"] == 0 and run["disc.x"] == approx(40, abs=0.1) and run["flow.max_speed"] < 0.09
    assert len(run.vtk("disc_000001")["points"]) == 1 and len(run.vtk("disc_000020")["points"]) == 0


def crowd(seed=1):
    grid = np.stack(np.meshgrid(*[np.arange(n) for n in (3, 3, 2)]), -1).reshape(-1, 3) * (10.6, 9.3, 9) + (1, 4.5, 9)
    return np.hstack([grid, np.random.default_rng(seed).uniform(-0.08, 0.08, grid.shape)]).round(4)


def write_crowd(whorl, header="x,y,z,ux,uy,uz", separator=",", point=".", end="\n", quote=""):
    rows = [separator.join(quote + str(number).replace(".", point) + quote for number in row) for row in crowd()]
    (whorl.folder / "crowd.csv").write_bytes(end.join([header, *rows, ""]).encode())


@pytest.mark.parametrize(
    "setting", ["numerics.precision=fp64", "numerics.storage=moments", "numerics.precision=fixed16"]
)
def test_ranks_and_restarts(whorl, setting):
    write_crowd(whorl)
    settings = [CROWD, setting, 'domain.periodic=("x", "y")', "gravity=(1e-4, 0, -5e-3)", "time.steps=90"]
    settings += ["time.history_every=10", "particles.crowd.write_every=30"]
    whole = whorl.run(BOX, *settings, threads=2)
    first = whorl.run(BOX, *settings, "time.steps=31", "time.checkpoint_every=999", ranks=4)
    resumed = whorl.resume(first, BOX, *settings, ranks=3)
    assert resumed.hash == whole.hash and resumed.files("history.csv") == whole.files("history.csv")
    assert resumed.files("crowd_000003.vtk") == whole.files("crowd_000003.vtk")
    last = whole.vtk("crowd_000003")
    assert (
        list(last["id"]) == list(range(18)) and last["radius"] == approx(4) and 3.7 < last["points"][:, 2].min() < 4.6
    )


@pytest.mark.parametrize(
    "form",
    [
        {"header": "\ufeffX,Y,Z,Ux,Uy,Uz", "end": "\r\n"},
        {"header": 'Beads, run 3;;\n;;\n"x (m)";y [m];z;u;v;w', "separator": ";", "point": ",", "end": ";\r\n;;;\r\n"},
        {"header": "# x y z ux uy uz", "separator": "  ", "end": "\r"},
        {"header": "x\ty\tz\tvx\tvy\tvz", "separator": "\t", "point": ","},
        {"header": '"Beads, 2"" sieve",,\nx,y,z,ux,uy,uz', "point": ",", "quote": '"'},
        {"header": '"x (m)" "y (m)" "z (m)" u v w', "separator": " "},
    ],
)
def test_files_as_people_save_them(whorl, form):
    write_crowd(whorl)
    clean = whorl.run(BOX, CROWD, "time.steps=1")
    write_crowd(whorl, **form)
    assert whorl.run(BOX, CROWD, "time.steps=1").hash == clean.hash


@pytest.mark.parametrize(
    "text, words",
    [
        ("x (ft),y,z\n9,9,9\n", 'crowd.csv:1: the column "x (ft)" is not known'),
        ("x,y,z\n9,5,9,5,9,5\n", "crowd.csv:2: this row has 6 fields"),
        ('x,y,z,density\n9,9,9,"2,500"\n', "crowd.csv:2: the comma in 2,500 may part the thousands"),
        ("x;y;z;density\n9,5;9;9;2\n20;9;9;2.500\n", "crowd.csv:3: the point in 2.500 may part the thousands"),
        ("x\ty\tz\tdensity\n9.5\t9\t9\t2,500\n", "crowd.csv:2: the comma in 2,500 may part the thousands"),
        ('x,y,z\n"9,5",,9\n20,9,9\n', "crowd.csv:2: this row has a field that is empty"),
        ("9,9,9,4\n", "crowd.csv:1: 4 columns need a header"),
        ("x,y,z\n9,,9\n20,9,9\n", "crowd.csv:2: this row has a field that is empty"),
        ("x,y,z\n9,9,9\n20,nan,9\n", 'crowd.csv:3: "nan" is not a number'),
        ("x,y,z\n9,9,9\n#N/A,9,9\n", 'crowd.csv:3: "#N/A" is not a number'),
        ("#DIV/0!,9,9\n20,9,9\n", "crowd.csv:1: this line has both text and numbers"),
        ("x,y\n9,9\n", "there is no column z"),
        ("x,y,z\n", "there is no row of numbers"),
        ("x,y,z\n1,9,9\n\n30,9,9\n", "crowd.csv:4: particles.crowd: this particle overlaps that on line 2"),
        ("x,y,z\n99,9,9\n", "reaches out of the domain"),
        ("x,y,z,radius\n9,9,9,0.004\n", "must be from 1.5 to 250"),
        ("x,y,z,density\n9,9,9,0.1\n", "below half"),
    ],
)
def test_bad_files(whorl, text, words):
    (whorl.folder / "crowd.csv").write_text(text)
    assert words in whorl.refusal(BOX, CROWD)


@pytest.mark.parametrize(
    "setting, words",
    [
        ("time.steady=1e-5", "does not work with `particles`"),
        (
            'bodies={rod={shape="cylinder"; center=(20, 22); radius=3;};}',
            "particles.disc: this particle overlaps a body",
        ),
        ("particles.disc.radius=", "particles.disc.radius: this is missing"),
        ("particles.disc.file=none.csv", "particles.disc.file: "),
    ],
)
def test_refusals(whorl, setting, words):
    assert words in whorl.refusal(TANK, setting, ranks=2)


def test_vtk_reads_particles(whorl):
    bead = "particles={bead={radius=0.2; density=2000; position=(1, 1); velocity=(0.5, 0);};}"
    run = whorl.run(OBSTACLES_2D, bead, "time.steps=20")
    points, arrays, data = read_with_vtk(run.folder / "bead_000020.vtk")
    assert points[0, :2] == approx((run["bead.x"], run["bead.y"])) and arrays["radius"] == approx(0.2)
    assert arrays["velocity"][0, 0] == approx(run["bead.ux"]) and data.GetNumberOfVerts() == 1


def beads(whorl, contents, status=0):
    (whorl.folder / "beads.csv").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return whorl.run(SHORT_CAVITY, 'particles.p={file="beads.csv"; radius=0.125; density=2;}', status=status)


def test_one_list_of_particles_in_every_form(whorl):
    clean = beads(whorl, "x,y,ux\n0.3,0.7,0.1\n0.7,0.7,0\n").hash
    for contents in (
        ",x,y,ux\n0,0.3,0.7,0.1\n1,0.7,0.7,0\n",
        "particle,x,y,ux\n1,0.3,0.7,0.1\n2,0.7,0.7,0\n",
        "x (mm),Y_cm,ux [mm/s],DiameterMm,density (g/cm3)\n300,70,100,250,0.002\n700,70,0,250,0.002\n",
        "x\ty\tux\r\n0,3\t0,7\t0,1\r\n0,7\t0,7\t0\r\n".encode("utf-16"),
    ):
        assert beads(whorl, contents).hash == clean, contents
    assert "beads.csv:1: this line names a unit" in beads(whorl, "Positions (mm)\nx,y\n0.3,0.7\n", status=2).stderr


@pytest.mark.parametrize("density", [1, 3])
def test_momentum_holds_as_a_disc_crosses_interfaces(whorl, density):
    """The disc starts on level 2, and ends on level 0 at the speed that it has on a uniform grid."""
    disc = f"particles={{disc={{radius=5; density={density}; position=(22, 21); velocity=(0.05, 0.004);}};}}"
    stream = ['domain={size=(80, 40); spacing=1; periodic=("x", "y");}', "initial.velocity=(0.03, 0)", "time.steps=900"]
    case = [TANK, disc, *stream, "gravity=(0, 0)", "fluid.kinematic_viscosity=0.02"]
    run = whorl.run(*case, "refine.box={level=2; min=(12, 12); max=(30, 30);}")
    uniform, history = whorl.run(*case), run.table()
    momentum = 3200 * history["flow.ux"] + (density - 1) * 25 * np.pi * history["disc.ux"]
    print(np.ptp(momentum), [(run[key], uniform[key]) for key in ("disc.x", "disc.ux")])
    assert run["disc.x"] > 45 and np.ptp(momentum) < 0.02 * density * 25 * np.pi * 0.02
    assert run["disc.ux"] - 0.03 == approx(uniform["disc.ux"] - 0.03, rel=0.05)


def test_a_disc_settles_through_an_interface_onto_a_coarser_floor(whorl):
    case = [TANK, "refine.top={level=1; min=(8, 18); max=(32, 40);}"]
    run, uniform = whorl.run(*case), whorl.run(TANK)
    assert run.table()["disc.y"] == approx(uniform.table()["disc.y"], abs=0.5)
    assert run["disc.y"] == approx(5, abs=0.4)
    assert whorl.run(*case, "time.steps=600", ranks=3).hash == whorl.run(*case, "time.steps=600").hash


def test_ranks_pass_on_particles_that_they_alone_hold(whorl):
    """The channel is much longer than the range in which a rank holds copies. Some discs collide, and some leave."""
    random = np.random.default_rng(3)
    x, y = np.mgrid[6:396:6, 5:20:6].reshape(2, -1)
    rows = np.c_[x, y, random.uniform(1.6, 2.8, x.size), random.uniform(-0.04, 0.04, (x.size, 2))]
    np.savetxt(whorl.folder / "crowd.csv", rows, delimiter=",", header="x,y,radius,ux,uy", comments="")
    ends = (
        'boundaries={in={on="x-"; type="velocity"; velocity=(0.06, 0);}; out={on="x+"; type="pressure"; pressure=0;};}'
    )
    case = [TANK, "domain={size=(400, 22); spacing=1;}", ends, "initial.velocity=(0.06, 0)", "gravity=(0, -1e-4)"]
    case += [CROWD, "time.steps=400", "time.history_every=50", "particles.crowd.write_every=200"]
    whole = whorl.run(*case)
    first = whorl.run(*case, "time.steps=250", "time.checkpoint_every=999", ranks=4)
    resumed = whorl.resume(first, *case, ranks=3)
    assert 100 < whole["crowd.count"] < x.size and resumed.hash == whole.hash
    assert resumed.files("history.csv", "crowd_000002.vtk") == whole.files("history.csv", "crowd_000002.vtk")


def test_a_large_disc_shares_its_momentum_with_many_small_ones(whorl):
    x, y = np.mgrid[2.5:80:5, 2.5:80:5].reshape(2, -1)
    rows = [f"{a},{b}" for a, b in zip(x, y, strict=True) if np.hypot(a - 40, b - 40) > 17.1]
    (whorl.folder / "crowd.csv").write_text("\n".join(rows))
    large = "particles.large={radius=15; density=4; position=(40, 40); velocity=(0.08, 0);}"
    box = ['domain={size=(80, 80); spacing=1; periodic=("x", "y");}', "gravity=(0, 0)", "time.steps=500"]
    case = [TANK, *box, CROWD.replace("radius=4; density=2", "radius=2; density=8"), large]
    run = whorl.run(*case)
    history = run.table()
    momentum = 6400 * history["flow.ux"] + np.pi * (
        3 * 225 * history["large.ux"] + 7 * 4 * len(rows) * history["crowd.ux"]
    )
    assert np.ptp(momentum) < 1e-3 * momentum[0]
    small = run.vtk(run.series("crowd")[-1]["name"][:-4])["points"]
    gaps = np.hypot(small[:, 0] - run["large.x"], small[:, 1] - run["large.y"]) - 17
    assert run["large.x"] > 44 and -0.2 < gaps.min() < 0.5
    assert whorl.run(*case, ranks=2).hash == run.hash
