"""Fields that stay on the device, and pass to other libraries by DLPack."""

import ctypes
from typing import Any

import numpy as np

from whorl._library import Array, library

_CPU, _CUDA = 1, 2  # DLPack's kinds of device
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Memory:
    """Owns an array of the library's, for as long as any view of it lives."""

    def __init__(self, array: Array) -> None:
        self.array, self.free = array, library.whorl_array_free
        self.__array_interface__ = {
            "version": 3,
            "data": (array.data, False),
            "shape": (*array.count[::-1], array.components),
            "typestr": f"=f{array.number_bytes}",
        }

    def __del__(self) -> None:
        self.free(self.array)


class DeviceField:
    """One quantity on this rank's cells, in SI units, where it was computed. Later steps do not change it.

    `torch.from_dlpack` and `cupy.from_dlpack` take it without a copy, and on the CPU so does `numpy.from_dlpack`.
    """

    def __init__(self, array: Array, dimensions: int) -> None:
        self.first: tuple[int, ...] = tuple(array.first[:dimensions])  # of the cell with the index 0, in its level
        self.spacing: float = array.spacing
        self._device = (_CPU, 0) if array.device < 0 else (_CUDA, array.device)
        # NumPy only keeps the shape and the memory's owner here, and never reads the numbers.
        self._view = as_cells(np.asarray(_Memory(array)), dimensions)
        self.shape: tuple[int, ...] = self._view.shape

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        """The numbers are complete already, so no stream has to wait."""
        if copy or (dl_device is not None and tuple(dl_device) != self._device):
            raise BufferError("a DeviceField is only lent where it is; Simulation.field gives a copy on the host")
        capsule = self._view.__dlpack__()
        # A DLTensor begins with its data's address, and then the device.
        device = _capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
        (ctypes.c_int32 * 2).from_address(device)[:] = list(self._device)
        return capsule


def as_cells(values: np.ndarray[Any, Any], dimensions: int) -> np.ndarray[Any, Any]:
    """Turns values by [z, y, x, component] into a view by [x, y, z, component], without a 2D z or a lone component."""
    values = values.transpose(2, 1, 0, 3)
    if dimensions == 2:
        values = values[:, :, 0]
    return values[..., 0] if values.shape[-1] == 1 else values
