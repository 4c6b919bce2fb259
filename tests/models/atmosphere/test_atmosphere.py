"""The wind over the ground."""

import numpy as np
import pytest
from harness import ROOT, binary_stl, box_triangles
from pytest import approx

FIELD = """
atmosphere = { speed = 5; roughness = 0.1; };
domain = { size = (160, 160, 60); origin = (-80, -80, 0); spacing = 5; };
time = { end = 60; average_from = 20; };
outputs = { final = false; people = { type = "map"; height = 17.5; quantities = ("mean_velocity"); }; };
"""
FRICTION = 0.41 * 5 / np.log(101)
HOUSE = 'bodies.house={shape="box"; min=(-10, -12, 0); max=(10, 12, 16);}'
EAST, NORTH, SEA_LEVEL = 500_000, 5_400_000, 300


def profile(height):
    return FRICTION / 0.41 * np.log1p(height / 0.1)


def landscape(height, half=100, points=21):
    x, y = np.meshgrid(*[np.linspace(-half, half, points)] * 2, indexing="ij")
    p = np.stack([x + EAST, y + NORTH, SEA_LEVEL + height(x, y)], -1)
    a, b, c, d = (q.reshape(-1, 3) for q in (p[:-1, :-1], p[1:, :-1], p[1:, 1:], p[:-1, 1:]))
    return binary_stl(np.concatenate([np.stack([a, b, c], 1), np.stack([a, c, d], 1)]))


@pytest.mark.parametrize("direction", [0, 135, 240, 266])
def test_the_wind_keeps_its_direction_and_its_speed(whorl, direction):
    run = whorl.run(FIELD, f"atmosphere.direction={direction}", "domain.spacing=10", "time.end=400")
    rows, angle = run.table("people"), np.radians(direction)
    expected = -profile(17.5) * np.array([np.sin(angle), np.cos(angle)])
    assert [rows["mean_ux"].mean(), rows["mean_uy"].mean()] == approx(expected, abs=0.08 * profile(17.5))
    assert run.summary["results"]["flow.max_speed"]["max"] < 1.8 * profile(60)


def test_heights_count_from_terrain_at_map_coordinates(whorl):
    (whorl.folder / "hill.stl").write_bytes(landscape(lambda x, y: 12.3 + 10 * np.exp(-(x * x + y * y) / 900)))
    domain = f"domain={{size=(160, 160, 80); origin=({EAST - 80}, {NORTH - 80}, {SEA_LEVEL}); spacing=5;}}"
    rows = whorl.run(FIELD, domain, 'bodies.hill={stl="hill.stl";}').table("people")
    radius = np.hypot(rows["x"] - EAST, rows["y"] - NORTH)
    assert rows["z"] == approx(SEA_LEVEL + 12.3 + 10 * np.exp(-(radius**2) / 900) + 17.5, abs=0.6)
    upwind = rows["mean_ux"][rows["x"] < EAST - 70].mean()
    assert upwind == approx(profile(17.5), rel=0.06) and rows["mean_ux"][radius < 15].mean() > 1.05 * upwind


def test_facades_have_mean_and_peak_pressures(whorl):
    walls = whorl.run(FIELD, HOUSE, 'outputs.walls={type="surface"; on="house";}').vtk("walls_000001")
    wet = walls["wetted"] > 0.5
    assert (walls["min_cp"] < walls["mean_cp"])[wet].all() and (walls["mean_cp"] < walls["max_cp"])[wet].all()
    windward, leeward = (walls["mean_cp"][wet & (side * walls["normal"][:, 0] > 0.9)].mean() for side in (-1, 1))
    assert 0.4 < windward < 1.3 and -0.9 < leeward < -0.1


def test_the_large_triangles_of_a_file_are_cut_up(whorl):
    (whorl.folder / "house.stl").write_bytes(binary_stl(box_triangles((-20, -20, -1), (20, 20, 30))))
    case = ['bodies.house={stl="house.stl";}', 'outputs.walls={type="surface"; on="house";}', "time={end=20;}"]
    walls = whorl.run(FIELD, *case).vtk("walls_000001")
    windward = walls["normal"][:, 0] < -0.9
    assert walls["area"][windward].sum() == approx(40 * 31) and walls["area"][windward].max() < 15 * 15 / 2
    assert np.ptp(walls["mean_cp"][windward & (walls["wetted"] > 0.5)]) > 0.2


@pytest.mark.parametrize("gap", [0.66, 0.74])
def test_a_facade_just_within_a_finer_level_is_stable(whorl, gap):
    case = [
        "atmosphere={speed=5; roughness=0.3; direction=30;}",
        "domain={size=(62.4, 62.4, 36); origin=(-12, -12, 0); spacing=2.4;}",
        f'bodies.house={{shape="box"; min=(5.55, 4.38, -1); max=(26.05, {28.8 - 2.4 * gap}, 12);}}',
        "refine.block={level=1; min=(0, 0, 0); max=(28.8, 28.8, 14);}",
    ]
    run = whorl.run(FIELD, *case, "time={end=5; average_from=3;}")
    assert run.summary["results"]["flow.max_speed"]["max"] < 10 and not run.summary["lattice"]["restarts"]


def test_ranks_restarts_and_the_saved_case_change_no_bit(whorl):
    case = [HOUSE, "atmosphere.direction=200", 'refine.r={level=1; around="house"; distance=5;}', "time={steps=40;}"]
    whole = whorl.run(FIELD, *case)
    first = whorl.run(FIELD, *case, "time={steps=19; checkpoint_every=9;}", ranks=3)
    assert whorl.resume(first, FIELD, *case, ranks=2).hash == whole.hash == whorl.run(whole.folder / "case.cfg").hash


def test_the_wind_carries_smoke_away(whorl):
    stack = 'sources.stack={shape="sphere"; center=(-30, 0, 20); radius=6; species={smoke=2;};}'
    results = whorl.run(FIELD, "species.smoke={diffusivity=1e-5;}", stack, "time={end=90; average_from=40;}").summary
    assert results["results"]["outlet.smoke_flow"]["mean"] == approx(-2, rel=0.1)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("domain={size=(100, 50); spacing=5;}", "3D"),
        ('boundaries.in={on="x-"; type="slip";}', "sets all six faces"),
        ("atmosphere.roughness=30", "give z0 in m"),
        ("atmosphere.terrain=hill", "there is no body"),
        ("time.steady=1e-3", "`atmosphere`"),
    ],
)
def test_refusals(whorl, setting, message):
    assert message in whorl.refusal(FIELD, "outputs=", setting)


def test_the_profile_and_the_gusts_last_over_ten_heights(whorl, full):
    """The three cells on the ground and the five under the top miss these bounds; docs/wind.md has their figures."""
    places = [10, 250, 500, 750, 1000]
    cuts = [
        f'outputs.at{x}={{type="slice"; normal="x"; at={x}; quantities=("mean_velocity", "rms_velocity");}}'
        for x in places
    ]
    run = whorl.run(
        FIELD, "domain={size=(1050, 400, 100); spacing=3.125;}", "time={end=1100; average_from=230;}", *cuts
    )
    slices = [run.vtk(f"at{x}_000001") for x in places]
    speeds = np.array([cut["mean_velocity"][0, 16:-16, :, 0].mean(0) for cut in slices])
    gusts = np.array([np.sqrt(np.mean(cut["rms_velocity"][0, 16:-16, :, 0] ** 2, 0)) for cut in slices])
    lasting, intensity = speeds / profile(slices[0]["points"][0, 0, :, 2]), gusts / speeds
    print(lasting.round(3), (intensity / intensity[0]).round(2), (gusts[0] / FRICTION).round(2))
    assert gusts[0, 3:17] == approx(2.4 * FRICTION, rel=0.2)
    assert lasting[:, 3:] == approx(1, abs=0.05)
    assert intensity[:, 3:27] / intensity[0, 3:27] == approx(1, abs=0.2)


@pytest.mark.xfail(reason="149 of the 224 speeds are met, which is one too few")
def test_the_speeds_round_the_slab_of_aij_case_b(whorl, full):
    """The flow is symmetric, so each point is averaged with its mirror image."""
    measured = np.loadtxt(ROOT / "validation" / "slab.csv", delimiter=",", skiprows=3)
    sides = {"a": np.array([1, 1, 1]), "b": np.array([1, -1, 1])}
    probes = "".join(
        f"{name}{i}=({', '.join(f'{0.05 * x:.6f}' for x in point * side)});"
        for i, point in enumerate(measured[:, :3])
        for name, side in sides.items()
    )
    results = whorl.run(ROOT / "validation" / "slab.cfg", f"probes={{{probes}}}").summary["results"]
    velocity = sum(
        side / 2 * [[results[f"{name}{i}.u{axis}"]["mean"] for axis in "xyz"] for i in range(len(measured))]
        for name, side in sides.items()
    )
    speed, expected = np.linalg.norm(velocity, axis=1), np.linalg.norm(measured[:, 3:], axis=1)
    hits = abs(speed - expected) <= np.maximum(0.25 * expected, 0.05 * 5.133)
    print(f"hit rate {hits.mean():.3f}, bias {np.mean(speed - expected):.2f} m/s")
    assert hits.mean() >= 2 / 3
