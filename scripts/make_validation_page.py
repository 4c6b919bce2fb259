#!/usr/bin/env python3
"""Writes validation.md and its plot into a folder, from the validation.json of `whorl validate --full`.

scripts/make_validation_page.py validate.out/validation.json docs. It needs matplotlib.
"""

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

PAGE = """# Validation

`whorl validate` runs cases with exact or published answers, on your own machine and with your own MPI. It prints a
table, and exits with status 1 if a check fails. The quick cases take about a minute on two cores. `--full` adds the
large cases, which need a GPU. To run only some cases, name them:

```sh
mpirun -n 2 whorl validate vortex duct
```

`--set` applies to every case, so you can validate other numerics, or confirm that a wrong viscosity fails. CTest runs
the same cases on each back end, with the labels `quick` and `full`.

## Results

`scripts/make_validation_page.py` made this page from a run of Whorl {version} (MPI ranks: {ranks}; device: {device}).
For a curve, the error is the largest difference divided by the largest reference value. Published values were read from
public transcriptions of the papers. [Turbulent flow](turbulence.md#measured-accuracy) has the modelled walls.
[Methods](methods.md) gives the errors that the other tests measure.

| Case | Flow; source of the reference | Check | Measured | Reference | Error | Tolerance |
| --- | --- | --- | --- | --- | --- | --- |
{rows}

![Whorl's curves and their references](images/validation.png)
"""


def rows(name: str, case: dict[str, Any]) -> list[str]:
    lines, lead = [], f"`{name}`{' (full)' * case['full']} | {case['about']}; {case['credit']}"
    for check in case["checks"]:
        numbers = "a curve | " if "along" in check else f"{check['measured']:.6g} | {check['reference']:.6g}"
        error = f"{100 * check['error']:.2g}%{'' if check['passed'] else ' **failed**'}"
        lines.append(f"| {lead} | {check['what']} | {numbers} | {error} | {100 * check['tolerance']:.2g}% |")
        lead = " | "
    return lines


def plot(cases: dict[str, Any], path: Path) -> None:
    curves = [(name, check) for name, case in cases.items() for check in case["checks"] if "along" in check]
    lines = -(-len(curves) // 4)
    figure, views = plt.subplots(lines, 4, figsize=(12, 2.7 * lines), layout="constrained")
    for view in views.flat[len(curves) :]:
        view.remove()
    for view, (name, check) in zip(views.flat, curves, strict=False):
        reference = np.array(check["reference"])
        view.plot(*np.transpose(check["measured"]), color="#1f5fbf", label="Whorl")
        view.plot(*reference[:: 1 + len(reference) // 30].T, "o", color="#c4432b", markersize=3, label="reference")
        view.set_title(f"{name}\n{check['what']}", fontsize=10)
        view.set_xlabel(check["along"])
    views.flat[0].legend(frameon=False)
    figure.savefig(path, dpi=80)


def main(report_path: Path, folder: Path) -> None:
    report = json.loads(report_path.read_text())
    table = [line for name, case in report["cases"].items() for line in rows(name, case)]
    (folder / "images").mkdir(parents=True, exist_ok=True)
    (folder / "validation.md").write_text(PAGE.format(rows="\n".join(table), **report))
    plot(report["cases"], folder / "images" / "validation.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
