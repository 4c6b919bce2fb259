"""Draws the vortices in a volume output with ParaView.

whorl run configs/taylor_green.cfg --set time.end=9 \
  --set 'outputs.vortices={type="volume"; quantities=("q_criterion", "speed");}'
pvpython examples/vortices.py taylor_green.out/vortices_000001.vtk 10 vortices.png
"""

import sys

from paraview import simple


def draw(volume: str, threshold: float, picture: str) -> None:
    field = simple.OpenDataFile(volume)
    vortices = simple.Contour(Input=field, ContourBy=["POINTS", "q_criterion"], Isosurfaces=[threshold])
    view = simple.CreateRenderView(
        ViewSize=[1000, 760], OrientationAxesVisibility=0, UseColorPaletteForBackground=0, Background=[1, 1, 1]
    )
    shown = simple.Show(vortices, view)
    simple.ColorBy(shown, ("POINTS", "speed"))
    colours = simple.GetColorTransferFunction("speed")
    colours.ApplyPreset("Viridis (matplotlib)")
    shown.RescaleTransferFunctionToDataRange()
    shown.Ambient, shown.Diffuse = 0.25, 0.85
    shown.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(colours, view)
    bar.Title, bar.ComponentTitle, bar.AddRangeLabels = "speed (m/s)", "", 0
    bar.TitleColor = bar.LabelColor = [0, 0, 0]
    simple.Render(view)
    view.CameraPosition, view.CameraFocalPoint, view.CameraViewUp = [5, 3, 2.4], [0, 0, 0], [0, 0, 1]
    view.ResetCamera()
    simple.GetActiveCamera().Dolly(1.15)
    simple.SaveScreenshot(picture, view)


if __name__ == "__main__":
    draw(sys.argv[1], float(sys.argv[2]), sys.argv[3])
