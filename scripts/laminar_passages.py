#!/usr/bin/env python3
"""Runs seeded laminar flows through slits, pipes and ducts with the default settings, against their exact answers."""

import argparse
import importlib
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
laminar, harness = importlib.import_module("laminar"), importlib.import_module("harness")

TOLERANCE = 0.02


def is_right(seed: int, options: argparse.Namespace) -> bool:
    flow = laminar.passage(seed)
    with tempfile.TemporaryDirectory() as folder:
        whorl = harness.Whorl(options.whorl, options.backend, folder)
        run = whorl.run(flow.case(), threads=1 if options.jobs > 1 else None)
        what, error = max(flow.errors(run).items(), key=lambda item: abs(item[1]))
        print(
            f"{seed:3} {flow.shape} by {flow.drive}, {flow.widths} widths, Re {flow.reynolds:g}, reference x "
            f"{flow.misjudged:.2f}: {what} {error:+.2%} after {run.summary['steps']} steps",
            flush=True,
        )
    return bool(abs(error) <= TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=range(200))
    parser.add_argument("--whorl", default="build/whorl")
    parser.add_argument("--backend", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        right = sum(pool.map(lambda seed: is_right(seed, options), options.seeds))
    print(f"{right} of {len(options.seeds)} are within {TOLERANCE:.0%}")
    return right < len(options.seeds)


if __name__ == "__main__":
    sys.exit(main())
