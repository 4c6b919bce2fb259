"""Reads the cells of final.vtk."""

import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPES = {"float": ">f4", "double": ">f8", "unsigned_char": "u1", "int": ">i4"}


def read_arrays(file: mmap.mmap) -> dict[str, NDArray[Any]]:
    """Each array by name, with a row for each item, as a view of the file. The grid's own are POINTS and CELLS."""
    arrays, items = {}, 0

    def numbers(count: int, width: int, kind: str) -> NDArray[Any]:
        values = np.frombuffer(file, _TYPES[kind], count * width, file.tell())
        file.seek(values.nbytes, 1)
        return values.reshape(count, width)

    file.seek(0)
    for _ in range(4):
        file.readline()
    for line in iter(file.readline, b""):
        word, *rest = line.decode().split() or ["FIELD"]
        if word.endswith("_DATA"):
            items = int(rest[0])
        elif word == "POINTS":
            arrays[word] = numbers(int(rest[0]), 3, rest[1])
        elif word in ("CELLS", "CELL_TYPES"):
            arrays[word] = numbers(int(rest[0]), int(rest[-1]) // int(rest[0]), "int")
        elif word in ("SCALARS", "VECTORS"):
            if word == "SCALARS":
                file.readline()
            arrays[rest[0]] = numbers(items, 3 if word == "VECTORS" else 1, rest[1])
        elif word not in ("FIELD", "DIMENSIONS", "ORIGIN", "SPACING"):
            arrays[word] = numbers(int(rest[1]), int(rest[0]), rest[2])
    return arrays


def on_level_0(
    arrays: dict[str, NDArray[Any]], name: str, cells: list[int], spacing: float, dimensions: int
) -> NDArray[Any]:
    """One array by [z, y, x, component]. Refined cells give the mean over their fluid, or the solid's share."""
    values = arrays[name].astype(float)
    if "CELLS" not in arrays:
        return values.reshape(*cells[::-1], -1)
    points = arrays["POINTS"][:, :dimensions].astype(float)
    low, high = points[arrays["CELLS"][:, 1]], points[arrays["CELLS"][:, -1]]
    at = (((low + high) / 2 - points.min(0)) / spacing).astype(int)
    place = np.ravel_multi_index(tuple(at.T[::-1]), cells[:dimensions][::-1])
    weight = (high - low).prod(1)
    if name != "solid":
        weight *= np.where(arrays["solid"][:, 0], 1e-30, 1)  # a cell without fluid keeps the solid's value
    sums = [np.bincount(place, weight * column) for column in values.T]
    means: NDArray[Any] = np.stack(sums, -1) / np.bincount(place, weight)[:, None]
    return means.reshape(*cells[::-1], -1)
