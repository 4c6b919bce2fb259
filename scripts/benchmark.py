#!/usr/bin/env python3
"""Measures the GPU figures of docs/performance.md, and prints a line of JSON for each. The rock needs numpy."""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

CONFIGS = Path(__file__).resolve().parent.parent / "configs"

# The flow of `whorl bench --cells 512` as an ordinary case, with eight vortices along each edge.
VORTICES = """
constants = { k = "2*pi*4/512"; };
domain = { size = (512, 512, 512); spacing = 1; periodic = ("x", "y", "z"); };
fluid = { density = 1; kinematic_viscosity = 0.2; };
reference = { velocity = 1; length = 512; };
numerics = { lattice_velocity = 0.005; };
time = { steps = 2000; };
initial = { velocity = ("sin(k*x)*cos(k*y)*cos(k*z)", "-cos(k*x)*sin(k*y)*cos(k*z)", 0); };
outputs = { final = false; };
"""
CORES = 'above={quantity="q_criterion"; value="0.72*k^2";};'
WATCHED = [
    'outputs.cut={type="slice"; every=1; png=true;}',
    f'outputs.cores={{type="points"; every=1; {CORES}}}',
    f'outputs.table={{type="clusters"; every=1; {CORES}}}',
]
POPULATIONS, FIXED16 = "numerics.storage=populations", "numerics.precision=fixed16"
D3Q27, SHARED = "numerics.stencil=D3Q27", "numerics.buffers=shared"
# Three levels with 104 million cells: each has a box of 336 cells a side, and the next takes the middle eighth of it.
LEVELS = [
    "refine.one={level=1; min=(84, 84, 84); max=(252, 252, 252);}",
    "refine.two={level=2; min=(126, 126, 126); max=(210, 210, 210);}",
]
VARIANTS = {
    "populations fp32": [POPULATIONS],
    "moments fp32": [],
    "moments fp32 D3Q27": [D3Q27],
    "moments fp32 shared": [SHARED],
    "moments fixed16": [FIXED16],
    "moments fixed16 shared": [FIXED16, SHARED],
}


def call(words: list[str], settings: list[str], ranks: int) -> str:
    launcher = ["mpirun", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []
    sets = [word for setting in settings for word in ("--set", setting)]
    return subprocess.run([*launcher, *words, *sets], stdout=subprocess.PIPE, text=True, check=True).stdout


def bench(
    whorl: str, settings: list[str], case: str = "box", cells: str = "512", ranks: int = 1, transport: str = "ipc"
) -> dict[str, Any]:
    flags = ["--json", "--cells", cells, "--case", case, "--transport", transport]
    report = json.loads(call([whorl, "bench", *flags], settings, ranks))
    keys = ("mlups", "bytes_per_update", "bytes_per_cell", "bandwidth", "device", "scaling")
    return {key: report[key] for key in keys if key in report}


def run(whorl: str, case: Path | str, settings: list[str], ranks: int = 1) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if isinstance(case, str):
            (folder / "given.cfg").write_text(case)
            case = folder / "given.cfg"
        call([whorl, "run", str(case), "--quiet", "--output", name], settings, ranks)
        summary = json.loads((folder / "summary.json").read_text())
        figures = {key: summary[key] for key in ("mlups", "setup_seconds", "state_hash", "allocations_in_loop")}
        figures["steps_a_second"] = summary["steps"] / summary["run_seconds"]
        figures |= {name: result["mean"] for name, result in summary["results"].items() if name.endswith(".cd")}
        counts = [re.search(rb"POINTS (\d+)", path.read_bytes()) for path in folder.glob("cores_*.vtk")]
        if counts:
            points = sum(int(count[1]) for count in counts if count)
            figures["share_of_cells"] = points / len(counts) / summary["fluid_cells"]
        return figures


def rock(whorl: str, settings: list[str]) -> dict[str, Any]:
    """From the command to the number, for a packing of 512 cubed."""
    with tempfile.TemporaryDirectory() as name:
        scan = Path(name) / "rock.raw"
        subprocess.run([CONFIGS.parent / "examples" / "make_rock.py", scan, "512", "32", "0.2"], check=True)
        flags = "--dims 512,512,512 --voxel-size 1e-6 --pore 0 --periodic --axis x --quiet --output".split()
        start = time.monotonic()
        call([whorl, "permeability", str(scan), *flags, name], settings, 1)
        seconds, summary = time.monotonic() - start, json.loads((Path(name) / "summary.json").read_text())
        figures = {key: summary[key] for key in ("status", "mlups", "steps", "bytes_per_fluid_cell")}
        return {**figures, "seconds": seconds, "kxx": summary["results"]["sample.kxx"]["mean"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("whorl", help="the program")
    parser.add_argument("--only", default="", help="a regular expression for the names of the figures")
    parser.add_argument("--tunnel", type=Path, default=CONFIGS / "tunnel.cfg")
    arguments = parser.parse_args()

    def measure(name: str, how: Any, *words: Any, **options: Any) -> None:
        if re.search(arguments.only, name):
            print(json.dumps({"name": name, **how(arguments.whorl, *words, **options)}), flush=True)

    for name, settings in VARIANTS.items():
        for case in ("box", "cavity"):
            measure(f"{name}, {case}", bench, settings, case)
    measure("500x300x200", bench, [], cells="500x300x200")
    for storage, settings in (("moments", []), ("populations", [POPULATIONS])):
        measure(f"one level, {storage}", bench, settings, cells="480")
        measure(f"three levels, {storage}", bench, [*settings, *LEVELS], cells="336")
    measure("4 ranks", bench, [], ranks=4)
    measure("2 ranks, pinned", bench, ["time.steps=100"], ranks=2, transport="pinned")
    measure("run", run, VORTICES, [])
    measure("run with outputs", run, VORTICES, WATCHED)
    measure("cylinder", run, CONFIGS / "cylinder.cfg", [])
    measure("rock", rock, [])
    measure("ahmed, refined", run, CONFIGS / "ahmed.cfg", ["time={steps=60;}", "outputs={final=false;}"])
    narrow = "domain={size=(5, 1.875, 1.4); origin=(-1.3, -0.9375, 0); spacing=0.00625;}"
    uniform = ["refine={}", narrow, "time={steps=600;}", "outputs={final=false;}"]
    measure("ahmed, uniform", run, CONFIGS / "ahmed.cfg", uniform)
    fine = ["domain.spacing=0.02", "time={steps=1000;}", "outputs.final=false"]
    for ranks in (1, 2):
        measure(f"tunnel on {ranks}", run, arguments.tunnel, fine, ranks)


if __name__ == "__main__":
    main()
