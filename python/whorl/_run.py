"""Runs a case to its end, and holds what it found."""

import contextlib
import difflib
import html
import itertools
import json
import math
import mmap
import os
import warnings
from collections.abc import Iterable, Mapping
from ctypes import byref, c_int64
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from whorl import _vtk
from whorl._arrays import as_cells
from whorl._case import Case, FilePath, Handle, encoded
from whorl._errors import InputError
from whorl._library import rank, ranks
from whorl._progress import Watcher

_RESUME, _FORCE = 1, 2
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Result:
    """A result's statistics over the averaging time, as in summary.json. What is not known is NaN."""

    mean: float
    error: float
    last: float
    min: float
    max: float
    frequency: float
    drift: float
    grid_error: float
    unit: str

    def __float__(self) -> float:
        return self.mean

    def __str__(self) -> str:
        return f"{self.mean:.6g} ± {self.error:.2g} {self.unit}".rstrip()


class _ByName(dict[str, _Item]):
    def __missing__(self, name: str) -> _Item:
        near = difflib.get_close_matches(str(name), self, 3, 0.4)
        raise KeyError(
            f"there is no result {name}; " + (f"did you mean {' or '.join(near)}?" if near else "see its keys")
        )


def _result(entries: dict[str, Any]) -> Result:
    given: dict[str, Any] = {
        field.name: math.nan if entries[field.name] is None else entries[field.name] for field in fields(Result)
    }
    return Result(**given)


def _history(handle: Handle, name: str) -> NDArray[np.float64]:
    count = c_int64()
    handle.call("history", encoded(name), byref(count), None)
    values = np.empty(count.value)
    handle.call("history", encoded(name), byref(count), values.ctypes.data)
    return values


class Run:
    """What a run found. It holds no memory on the device. In a notebook it shows as its report."""

    def __init__(self, handle: Handle, folder: Path) -> None:
        self.folder: Path = folder.resolve()
        self.report: Path = self.folder / "report.html"
        self.summary: dict[str, Any] = json.loads(handle.ask("summary"))
        self._dimensions = 2 if self.summary["numerics"]["stencil"] == "D2Q9" else 3
        self.status: str = self.summary["status"]
        self.state_hash: str = self.summary["state_hash"]
        self.warnings: list[str] = self.summary["warnings"]
        self.results: dict[str, Result] = _ByName((name, _result(of)) for name, of in self.summary["results"].items())
        self.history: dict[str, NDArray[np.float64]] = _ByName(
            (name, _history(handle, name)) for name in ("time", "step", *self.results)
        )
        self.coordinates: tuple[NDArray[np.float64], ...] = handle.coordinates()[: self._dimensions]
        self._final = self._stamp()

    def _stamp(self) -> tuple[int, int] | None:
        path = self.folder / "final.vtk"
        return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None

    def field(self, quantity: str) -> NDArray[np.float64]:
        """A quantity of final.vtk, indexed as by Simulation.field."""
        if self._final is None:
            raise InputError("this run has kept no fields; leave outputs.final at true")
        if self._stamp() != self._final:
            raise InputError(f"{self.folder} no longer holds this run's fields; give each run its own output")
        with open(self.folder / "final.vtk", "rb") as file:
            arrays = _vtk.read_arrays(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        names = [name for name in arrays if name not in ("POINTS", "CELLS", "CELL_TYPES")]
        if quantity not in names:
            raise InputError(f"final.vtk has no {quantity}; it has {', '.join(names)}")
        cells, spacing = self.summary["cells"], self.summary["numerics"]["spacing"]
        return as_cells(_vtk.on_level_0(arrays, quantity, cells, spacing, self._dimensions), self._dimensions)

    def __repr__(self) -> str:
        answer = "".join(f", {name} = {self.results[name]}" for name in self.summary["answer"][:3])
        return f"<whorl.Run {self.status} in {self.folder}{answer}>"

    def _repr_html_(self) -> str:
        page = html.escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:800px;border:0" srcdoc="{page}"></iframe>'


def _default_folder(case: Case, reuses: bool, is_alone: bool) -> Path:
    """CASE.out, or if that is taken CASE_2.out and so on. To go on, it is the last of those."""
    stem = "case" if isinstance(case, Mapping) else Path(case).stem

    def folder(number: int) -> Path:
        return Path(f"{stem}_{number}.out" if number > 1 else f"{stem}.out")

    while True:
        free = next(number for number in itertools.count(1) if not os.path.lexists(folder(number)))
        with contextlib.suppress(FileExistsError):
            if is_alone and not reuses:
                folder(free).mkdir()  # another process may be looking for one too
            return folder(free - reuses)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def run(
    case: Case,
    set: Mapping[str, Any] | None = None,
    output: FilePath | None = None,
    *,
    backend: str = "auto",
    resume: bool = False,
    force: bool = False,
    progress: bool | None = None,
    load: Iterable[FilePath] = (),
    comm: Any = None,
) -> Run:
    """Runs a case as `whorl run` does, and writes the same files.

    `case` is the path of a case file, or a dict of the same keys. `set` changes dotted keys, and None deletes one.
    Without `output`, each run gets a new folder. Progress shows in a terminal or a notebook, unless `progress` says
    otherwise. A Ctrl-C saves a checkpoint for `resume`, and then raises KeyboardInterrupt.
    """
    handle = Handle(comm)
    is_first = (rank() if comm is None else comm.Get_rank()) == 0
    is_alone = (ranks() if comm is None else comm.Get_size()) == 1
    with contextlib.ExitStack() as at_end:
        at_end.callback(handle.free)
        handle.describe(case, set, backend, load)
        folder = _default_folder(case, resume, is_alone) if output is None else Path(output)
        if output is None and is_alone:
            at_end.callback(_remove_if_empty, folder)
        with Watcher(progress if is_first else False) as watcher:
            handle.call("on_progress", watcher.callback, None)
            handle.call("run", encoded(folder), resume * _RESUME | force * _FORCE)
        found = Run(handle, folder)
    if watcher.is_interrupted or found.summary.get("stopped_by") == "signal":
        raise KeyboardInterrupt(f"stopped at t = {found.summary['time']:.6g} s; resume=True goes on from {folder}")
    for text in found.warnings if is_first else []:
        warnings.warn(text, stacklevel=2)
    return found
