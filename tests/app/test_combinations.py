"""Every pair of features works or is refused, as the table of docs/combinations.md says."""

import itertools
import re

import numpy as np
import pytest
from harness import MODELS, ROOT, has_model

DUCT = """
domain = { size = (2.4, 1.2, 1.2); spacing = 0.1; periodic = ("z"); };
fluid = { density = 1; kinematic_viscosity = 0.02; };
reference = { velocity = 1; length = 0.6; };
time = { steps = 70; };
initial = { velocity = (0.5, 0, "0.1*sin(3*x)"); };
boundaries = {
  in = { on = "x-"; type = "velocity"; velocity = (0.6, 0, 0); };
  out = { on = "x+"; type = "pressure"; pressure = 0; };
};
bodies = { ball = { shape = "sphere"; center = (0.9, 0.6, 0.6); radius = 0.22; }; };
outputs = { final = false; };
"""
INLET, OUTLET = 'boundaries.in={on="x-"; ', 'boundaries.out={on="x+"; '
# The settings of each feature, in the order that they are applied, and what a refusal calls it.
FEATURES = {
    "sample": (["boundaries=", "sample={}", "drive.acceleration=(1, 0, 0)"], "sample|trt"),
    "moments": (["numerics.storage=moments"], "moments"),
    "fixed16": (["numerics.precision=fixed16"], "fixed16|moments"),
    "sparse": (["numerics.storage=sparse"], "sparse|populations"),
    "fp64": (["numerics.precision=fp64"], "fp64|fp32"),
    "trt": (["numerics.collision=trt"], "trt"),
    "cumulant": (["numerics.collision=cumulant"], "collision"),
    "added collision": (["numerics.collision=kbc"], "kbc|collision"),
    "smagorinsky": (["numerics.turbulence=smagorinsky"], "smagorinsky"),
    "wall model": (["numerics.wall_model=true"], "wall.model"),
    "carreau_yasuda": (["fluid.carreau_yasuda={zero_shear=0.05; infinite_shear=0.01; time=1; n=0.5;}"], "carreau"),
    "refine": (['refine.skin={level=1; around="ball"; distance=0.1;}'], "refine"),
    "flow_rate": ([INLET + 'type="flow_rate"; flow_rate=0.4; waveform="1 + t";}'], "flow_rate|open ends"),
    "windkessel": (
        [OUTLET + 'type="windkessel"; windkessel={proximal=1; compliance=1; distal=5;};}'],
        "windk|open ends",
    ),
    "sponge": (['boundaries.vent={on="y+"; type="pressure"; pressure=0; sponge=0.3;}'], "sponge|open ends"),
    "vessel": (
        [
            'bodies.pipe={shape="cylinder"; center=(1.2, 0.65, 0.6); axis="x"; radius=0.57; length=2.3;}',
            "domain.fluid_inside=pipe",
            "boundaries.in.near=(0, 0.6, 0.6)",
            "boundaries.out.near=(2.4, 0.6, 0.6)",
        ],
        "near|open ends",
    ),
    "image": (
        ['bodies.grit={image="grit.raw"; dims=(2, 2, 2); voxel_size=0.1; pore=0; translate=(1.4, 0.3, 0.3);}'],
        "image",
    ),
    "spin": (["bodies.ball.spin={center=(0.9, 0.6, 0.6); rate=2;}"], "spin"),
    "mean_velocity": (["drive.mean_velocity=(0, 0, 0.2)"], "mean_velocity|acceleration"),
    "heat": (
        ["heat={diffusivity=0.02; expansion=0.01;}", "gravity=(0, -9, 0)", 'initial.temperature="300 + x"'],
        "heat",
    ),
    "species": (['species.dye={diffusivity=0.01; initial="y";}'], "species"),
    "particles": (["particles.bead={radius=0.16; density=2; position=(1.7, 0.7, 0.7);}"], "particles"),
    "tracers": (["tracers.dust={count=20; from=(0.3, 0.4, 0.5); to=(0.4, 0.8, 0.7);}"], "tracers"),
    "post-processor": (["post_processors=age"], "post.processor"),
    "steady": (["time.steady=1e-5"], "steady"),
    "conduction": (
        [
            "heat.diffusivity=0.03",
            "heat.heat_capacity=500",
            'bodies.chip={shape="box"; min=(1.1, 0.8, 0.3); max=(1.4, 1, 0.6); conductivity=9; heat=50;}',
        ],
        "heat",
    ),
    "radiation": (
        ["fluid.material=air", "bodies.ball.temperature=330", "bodies.ball.emissivity=0.8"],
        "heat|radiation",
    ),
    "zones": (['zones.mesh={shape="box"; min=(1.9, 0, 0); max=(2, 1.2, 1.2); screen={loss=2;};}'], "zones"),
    "turbulence": (["boundaries.in.turbulence={intensity=0.1; length=0.25;}"], "turbulen"),
}
WORKS, REFUSED, SAME_KEY = "+", "no", "="


def documented():
    """The mark of each pair, the earlier feature first."""
    rows = re.findall(r"^\| \d+ \| `?(.*?)`? \|(.*)", (ROOT / "docs" / "combinations.md").read_text(), re.M)
    assert [name for name, _ in rows] == list(FEATURES)
    marks = {
        (first, name): mark.strip() for name, row in rows for first, mark in zip(FEATURES, row.split("|"), strict=False)
    }
    return {pair: marks[pair] for pair in itertools.combinations(FEATURES, 2)}


def cover(marks):
    """Large sets that work together, and that hold every such pair between them."""
    left, sets = [pair for pair, mark in marks.items() if mark == WORKS], []
    while left:
        chosen = set(left[0])
        for name in sorted(FEATURES, key=lambda name: -sum(name in pair and bool(chosen & set(pair)) for pair in left)):
            if all(marks.get((name, other), marks.get((other, name))) == WORKS for other in chosen - {name}):
                chosen.add(name)
        left = [pair for pair in left if not set(pair) <= chosen]
        sets.append([name for name in FEATURES if name in chosen])
    return sets


MARKS = documented()
# An absent model's features are run alone, to report their skips, so that the others are still covered.
ABSENT = [name for name in FEATURES if any(name in keys and not has_model(model) for model, keys in MODELS.items())]
SETS = cover({pair: mark for pair, mark in MARKS.items() if not set(pair) & set(ABSENT)}) + [[name] for name in ABSENT]


def settings_of(names):
    settings = [setting for name in names for setting in FEATURES[name][0]]
    if "sample" in names and "vessel" in names:  # its ends are the sample's
        settings = [setting.replace("length=2.3", "length=3") for setting in settings if ".near" not in setting]
    if "sample" in names and "turbulence" in names:  # a sample has no inlet of its own
        settings.insert(-1, INLET + 'type="velocity"; velocity=(0.6, 0, 0);}')
    return settings


@pytest.fixture
def load(whorl, examples):
    np.eye(1, 8, dtype=np.uint8).tofile(whorl.folder / "grit.raw")
    return ["--load", examples / "kbc.so", "--load", examples / "age.so"]


@pytest.mark.parametrize("names", SETS, ids=lambda names: ",".join(names[:4]))
def test_they_work_together(whorl, load, names):
    """Each leaves its mark on the flow, and neither ranks nor a restart do."""
    settings = settings_of(names)
    whole = whorl.run(DUCT, *settings, flags=load)
    first = whorl.run(DUCT, *settings, "time.steps=33", "time.checkpoint_every=9", flags=load, ranks=2)
    early = first.hash
    assert whorl.resume(first, DUCT, *settings, flags=load).hash == whole.hash
    assert 0.1 < whole["flow.max_speed"] < 3
    for name in set(names) - {"moments", "sparse", "fixed16", "steady", "sample", "trt"}:
        others = [
            setting for setting in settings if setting not in settings_of([name]) + settings_of(["sample", name])[3:]
        ]
        assert whorl.run(DUCT, *others, "time.steps=33", flags=load).hash != early, name


def test_the_table_marks_the_pairs_that_share_a_key():
    assert set(MARKS.values()) == {WORKS, REFUSED, SAME_KEY}
    for pair, mark in MARKS.items():
        keys = [{setting.split("=")[0] for setting in FEATURES[name][0]} for name in pair]
        assert (mark == SAME_KEY) == bool(keys[0] & keys[1]), pair


@pytest.mark.parametrize("pair", [pair for pair, mark in MARKS.items() if mark == REFUSED], ids=",".join)
def test_the_others_are_refused_by_name(whorl, load, pair):
    message = whorl.refusal(DUCT, *settings_of(pair), flags=load)
    assert "; " in message and all(re.search(FEATURES[name][1], message) for name in pair), message
