"""A case that the caller steps."""

import json
import math
import warnings
from collections.abc import Iterable, Mapping
from ctypes import byref, c_double, c_int, c_int64, c_uint64
from sys import is_finalizing
from types import TracebackType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whorl._arrays import DeviceField, as_cells
from whorl._case import Case, FilePath, Handle, encoded, setting_text
from whorl._errors import Error, InputError
from whorl._library import Array

# The cell updates in one call of the library: about 0.1 s, after which Python can take a Ctrl-C.
_UPDATES_AT_ONCE = {"cpu": 2e7, "cuda": 2e9}


class Simulation:
    """A flow to step, read and steer. It writes no files, and takes no means over time.

    `case` is the path of a case file, or a dict of the same keys. `set` changes dotted keys, and None deletes one.
    `load` names extensions, and `comm` is an mpi4py communicator to use in place of all ranks.
    """

    def __init__(
        self,
        case: Case,
        set: Mapping[str, Any] | None = None,
        *,
        backend: str = "auto",
        load: Iterable[FilePath] = (),
        comm: Any = None,
    ) -> None:
        self._handle, self._ranks, self._warned = Handle(comm), 1, 0
        try:
            self._handle.describe(case, set, backend, load)
            self._handle.call("start")
        except Error:
            self.close()
            raise
        summary = json.loads(self._handle.ask("summary"))
        self._cells, self._ranks = (c_int * 3)(*summary["cells"]), summary["ranks"]
        self.dimensions: int = 2 if summary["numerics"]["stencil"] == "D2Q9" else 3
        self.backend: str = summary["backend"]
        self.time_step: float = summary["numerics"]["time_step"]
        self.shape: tuple[int, ...] = tuple(self._cells[: self.dimensions])
        self.spacing: float = summary["numerics"]["spacing"]
        self.coordinates: tuple[NDArray[np.float64], ...] = self._handle.coordinates()[: self.dimensions]
        updates = sum(grid["fluid_cells"] << grid["level"] for grid in summary["grids"])
        self._steps_at_once = int(min(1 + _UPDATES_AT_ONCE[self.backend] / updates, 10000))
        self._part_of_step = 0.0
        self._warn()

    def step(self, count: int = 1) -> None:
        """Takes this many time steps. After a Ctrl-C the flow is whole, and can go on."""
        if not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"a flow cannot take {count!r} steps; give a whole number, 0 or more")
        for done in range(0, count, self._steps_at_once):
            self._handle.call("advance", min(count - done, self._steps_at_once))

    def advance(self, seconds: float) -> None:
        """Takes the whole number of steps that comes nearest to this time. The next call makes up the difference."""
        if not 0 <= seconds < math.inf:
            raise InputError(f"a flow cannot advance by {seconds} s; give 0 or more")
        steps = self._part_of_step + seconds / self.time_step
        self._part_of_step = steps - round(steps)
        self.step(round(steps))

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        step = c_int64()
        self._handle.call("clock", byref(step), byref(c_double()))
        return step.value

    @property
    def time(self) -> float:
        return self.steps * self.time_step

    @property
    def state_hash(self) -> str:
        value = c_uint64()
        self._handle.call("state_hash", byref(value))
        return f"{value.value:016x}"

    def result(self, name: str) -> float:
        """The present value of a result, such as "cylinder.cd"."""
        value = c_double()
        self._handle.call("result", encoded(name), byref(value))
        return value.value

    @property
    def results(self) -> dict[str, float]:
        return {name: self.result(name) for name in self._handle.texts("result_name")}

    def field(self, quantity: str) -> NDArray[np.float64]:
        """A quantity, or "solid", by [x, y, z] or [x, y], and then by component. A vector always has three.

        Every rank gets the whole domain. A refined cell gives the mean over its fluid.
        """
        components = c_int()
        self._handle.call("components", encoded(quantity), byref(components))
        values = np.empty((*self._cells[::-1], components.value))
        self._handle.call("field", encoded(quantity), (c_int * 3)(), self._cells, values.ctypes.data)
        return as_cells(values, self.dimensions)

    def device_field(self, quantity: str, grid: int = 0) -> DeviceField:
        """The same for this rank's box of one grid, without leaving the device. The grids count from level 0."""
        array = Array()
        self._handle.call("array", encoded(quantity), grid, byref(array))
        return DeviceField(array, self.dimensions)

    def set(self, key: str, value: Any) -> None:
        """Changes a value that the case gives to a boundary, a body or a source, from the next step on."""
        self._handle.call("change", encoded(key), encoded(setting_text(value, key)))

    def _warn(self) -> None:
        texts = self._handle.texts("warning")
        for text in texts[self._warned :]:
            warnings.warn(text, stacklevel=3)
        self._warned = len(texts)

    def close(self) -> None:
        """Frees the flow's memory. Fields that were read stay valid."""
        if self._handle.pointer:
            self._warn()
            self._handle.free()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """Closing waits for all ranks, and only Whorl's own exceptions are known to reach them all."""
        if self._ranks == 1 or error is None or isinstance(error, Error):
            self.close()

    def __del__(self) -> None:
        if self._ranks == 1 and not is_finalizing():  # MPI has ended by then
            self._handle.free()
