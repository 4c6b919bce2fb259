#!/usr/bin/env python3
"""What stepping from Python, a sweep and pictures cost, each beside a plain run on the same machine.

PYTHONPATH=build/python scripts/benchmark_studies.py build/whorl [stepping] [sweep] [pictures]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import whorl

CONFIGS = Path(__file__).resolve().parent.parent / "configs"


def command(program: str, verb: str, case: str, folder: Path, *words: str, **environment: str) -> float:
    """Returns the wall time. A word with `=` is a setting, unless it is the values of a sweep."""
    settings = [part for word in words for part in (["--set", word] if "=" in word and ":" not in word else [word])]
    start = time.perf_counter()
    subprocess.run(
        [program, verb, CONFIGS / case, "--quiet", "--output", folder, *settings],
        check=True,
        env=os.environ | environment,
        stderr=subprocess.DEVNULL,
    )
    return time.perf_counter() - start


def summary(folder: Path) -> Any:
    return json.loads((folder / "summary.json").read_text())


def stepping(program: str, folder: Path) -> None:
    steps = 3000
    settings = {"domain.spacing": "1/256", "time": {"steps": steps}, "outputs": {"final": False}}
    words = ["domain.spacing=1/256", f"time={{steps={steps};}}", "outputs={final=false;}"]
    command(program, "run", "cavity3d.cfg", folder, *words)
    plain = summary(folder)["run_seconds"]
    with whorl.Simulation(CONFIGS / "cavity3d.cfg", settings) as flow:
        for at_once in (1000, 100, 10, 1):
            start = time.perf_counter()
            for _ in range(steps // at_once):
                flow.step(at_once)
            flow.result("flow.max_speed")
            print(f"step({at_once}) at {flow.shape}: {(time.perf_counter() - start) / plain - 1:+.1%} of {plain:.2f} s")


def sweep(program: str, folder: Path) -> None:
    for case, values in [("cylinder.cfg", "constants.peak=0.27:0.3:0.002"), ("cavity.cfg", "constants.Re=850:1000:10")]:
        one = command(program, "run", case, folder / "one" / case)
        many = command(program, "sweep", case, folder / "many" / case, values)
        print(f"{case}: one takes {one:.2f} s, and 16 take {many:.2f} s, or {many / one:.1f} times as long")


def pictures(program: str, folder: Path) -> None:
    """The speed without pictures does not depend on the time, so that run is shorter. A run's last picture comes
    after its clock has stopped, and is not counted."""
    none, steps = "outputs={final=false;}", 2400
    command(program, "run", "ahmed.cfg", folder / "plain", none, "time={steps=400;}")
    plain = summary(folder / "plain")

    def film(end: int, between: int, *words: str, **environment: str) -> float:
        """Returns the time beyond that of a plain run."""
        picture = f'outputs.view={{type="picture"; every={between * plain["numerics"]["time_step"]};}}'
        until = f"time={{steps={end}; checkpoint_every=1;}}"
        command(program, "run", "ahmed.cfg", folder / "film", none, picture, until, *words, **environment)
        found = summary(folder / "film")
        return float(found["run_seconds"] * (1 - found["mlups"] / plain["mlups"]))

    share = film(steps, 200) / ((steps - 200) * plain["run_seconds"] / 400)
    print(f"a picture every 200 steps: {share:+.1%} of the time at {plain['mlups']:.0f} MLUPS")
    more = film(steps + 50, 10, "--resume", WHORL_SYNCHRONOUS="1")
    print(f"one picture, with the steps waiting for it: {more / 4:.2f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stepping, sweep, pictures)}
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](sys.argv[1], Path(scratch) / name)
