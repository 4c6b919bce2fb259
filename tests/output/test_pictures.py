"""Pictures in 3D show known shapes at their true size and in their true colours."""

import numpy as np
import pytest
from cases import OBSTACLES_2D, OBSTACLES_3D, REFINED_3D, STILL_BOX
from PIL import Image
from pytest import approx
from scipy import ndimage

SIDE, DISTANCE, HALF_HEIGHT = 400, 10, 0.2  # the last is the tangent of half the lens's angle
CAMERA = f"pixels=({SIDE}, {SIDE}); camera={{from=(2, {2 - DISTANCE}, 2); to=(2, 2, 2);}};"
# The speed is a tenth of the distance from the middle of the box.
RADIAL = 'initial.velocity=("0.1*sqrt((x - 2)^2 + (y - 2)^2 + (z - 2)^2)", 0, 0)'
HALF_REFINED = "refine.half={level=1; min=(2, 0.6, 0.6); max=(3.4, 3.4, 3.4);}"
EVERYTHING = """outputs.p={type="picture"; pixels=320; every=0.1; show=({surface="ball"; color="cp";},
  {surface="belt"; color="wall_shear_stress";}, {iso="vorticity";}, {streamlines=20;},
  {slice="x"; color="mean_pressure";});}"""


def picture(whorl, show, *settings, case=STILL_BOX):
    run = whorl.run(case, f'outputs.p={{type="picture"; {CAMERA} show=({show});}}', "outputs.final=false", *settings)
    return np.asarray(Image.open(run.folder / "p_000001.png").convert("RGB"), float)


def coloured_region(pixels):
    """The coloured region round the middle of the picture, with its highlights."""
    labels, _ = ndimage.label(ndimage.binary_fill_holes(np.ptp(pixels, axis=-1) > 35))
    assert labels[SIDE // 2, SIDE // 2]
    return labels == labels[SIDE // 2, SIDE // 2]


def radius_of_ball(pixels):
    tangent = np.sqrt(coloured_region(pixels).sum() / np.pi) / (SIDE / 2) * HALF_HEIGHT
    return DISTANCE * tangent / np.hypot(1, tangent)


@pytest.mark.parametrize("refined", [[], [HALF_REFINED]], ids=["uniform", "refined"])
def test_an_isosurface_has_its_true_size_and_no_cracks(whorl, refined):
    pixels = picture(whorl, '{iso="speed"; value=0.1; range=(0, 0.2);}', RADIAL, *refined)
    assert radius_of_ball(pixels) == approx(1, rel=0.015)
    inside = ndimage.binary_erosion(coloured_region(pixels), iterations=15)
    assert ndimage.morphological_gradient(pixels[..., 1], 3)[inside].max() < 30


def test_a_body_is_shaded_and_smooth_at_its_edge(whorl):
    ball = 'bodies.ball={shape="sphere"; center=(2, 2, 2); radius=0.8;}'
    pixels = picture(whorl, '{surface="ball"; color="y_plus"; range=(-1, 1);}', ball)
    assert radius_of_ball(pixels) == approx(0.8, rel=0.015)
    region, green = coloured_region(pixels), pixels[..., 1]
    assert green[150, 170] > green[260, 240] + 25  # the light comes from the upper left
    rim = ndimage.binary_dilation(region) & ~region
    assert (pixels[rim, 0] < 220).mean() > 0.15  # partly covered pixels


def test_a_slice_has_the_colours_of_its_bar(whorl):
    pixels = picture(whorl, '{slice="y"; color="speed"; range=(0, 0.4);}', 'initial.velocity=(0, "0.1*x", 0)')
    bar = pixels[382, 100:300]
    for x in (0.5, 1.3, 2.2, 3.5):
        column = round(SIDE / 2 * (1 + (x - 2) / (DISTANCE * HALF_HEIGHT)))
        assert pixels[SIDE // 2, column] == approx(bar[round(x / 4 * len(bar))], abs=4)


def test_streamlines_follow_the_flow(whorl):
    """In a rigid rotation each is a circle, so the lines of a ring keep their radius at all angles."""
    turning = 'initial.velocity=("0.1*(2 - y)", "0.1*(x - 2)")'
    case = STILL_BOX.replace("(4, 4, 4)", "(4, 4)")
    show = 'outputs.p={type="picture"; pixels=(1400, 1400); show=({streamlines=12; range=(0, 1);});}'
    pixels = np.asarray(Image.open(whorl.run(case, turning, show).folder / "p_000001.png").convert("RGB"), float)
    labels, count = ndimage.label(np.ptp(pixels, axis=-1) > 35, np.ones((3, 3)))
    rings = [np.argwhere(labels == k) for k in range(1, count + 1)]
    rings = [ring for ring in rings if np.ptp(ring[:, 0]) > 200 and abs(np.subtract(*np.ptp(ring, axis=0))) < 3]
    rings = [ring for ring in rings if np.ptp(ring[:, 1]) / 2 + ring[:, 1].min() == approx(700, abs=3)]
    assert len(rings) >= 2
    for ring in rings:
        assert np.linalg.norm(ring - (ring.min(0) + ring.max(0)) / 2, axis=1).std() < 1.5


@pytest.mark.parametrize("case", [OBSTACLES_3D, OBSTACLES_3D + REFINED_3D], ids=["uniform", "refined"])
def test_pictures_do_not_depend_on_ranks_or_restarts(whorl, case):
    settings = [EVERYTHING, "time.average_from=0.05", "time.history_every=0.05", "time.checkpoint_every=9"]
    whole = whorl.run(case, *settings)
    frames = whole.files("p_*.png")
    assert len(set(frames.values())) == len(frames) > 2
    assert Image.open(whole.folder / "p.webp").n_frames == len(frames)
    assert whorl.run(case, *settings, ranks=3).files("p_*.png", "p.webp") == whole.files("p_*.png", "p.webp")
    first = whorl.run(case, *settings, "time.steps=40")
    last = max(whorl.resume(first, case, *settings, ranks=2).files("p_*.png").items())[1]
    assert last == max(frames.items())[1]


def test_the_defaults_frame_the_subject(whorl):
    for case in (OBSTACLES_2D, OBSTACLES_3D, STILL_BOX):
        run = whorl.run(case, 'outputs.p={type="picture"; pixels=640;}')
        pixels = np.asarray(Image.open(run.folder / "p_000001.png").convert("RGB"), float)
        assert pixels.shape == (360, 640, 3)
        assert (np.ptp(pixels[:300], axis=-1) > 35).mean() > 0.02


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('show=({surface="bal";});', "neither a body nor"),
        ('show=({iso="speed"; slice="x";});', "exactly one of"),
        ('show=({iso="sped";});', "sped"),
        ('show=({slice="x"; at=9;});', "outside the domain"),
        ('show=({surface="ball"; color="q_criterion";});', "q_criterion"),
        ("show=();", "give 1 to 16"),
        ("pixels=(100000, 100000);", "pixels"),
        ("camera={from=(1, 1, 1); to=(1, 1, 1);};", "where the camera is"),
        ("min=(9, 0, 0);", "nothing of the domain"),
    ],
)
def test_mistakes_are_named(whorl, keys, message):
    assert message in whorl.refusal(OBSTACLES_3D, f'outputs.p={{type="picture"; {keys}}}')
