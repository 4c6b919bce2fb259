"""Reads files with VTK's own reader, as ParaView would."""

import numpy as np
import pytest


def read_with_vtk(path):
    legacy = pytest.importorskip("vtkmodules.vtkIOLegacy", reason="VTK's Python package is not installed")
    from vtkmodules.util.numpy_support import vtk_to_numpy

    reader, complaints = legacy.vtkDataSetReader(), []
    for event in ("ErrorEvent", "WarningEvent"):
        reader.AddObserver(event, lambda *_: complaints.append(path))
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    assert not complaints
    arrays = {
        data.GetPointData().GetArrayName(i): vtk_to_numpy(data.GetPointData().GetArray(i))
        for i in range(data.GetPointData().GetNumberOfArrays())
    }
    return np.array([data.GetPoint(i) for i in range(data.GetNumberOfPoints())]), arrays, data
