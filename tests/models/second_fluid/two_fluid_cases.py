"""Cases of two fluids with known answers. Each function runs one, and returns what it measured."""

import numpy as np

# Lengths are in cells.
BOX = """
domain = { size = (64, 64); spacing = 1; };
fluid = { density = 1; kinematic_viscosity = 0.1; };
second_fluid = { density = 1; kinematic_viscosity = 0.1; surface_tension = 0.01; };
reference = { velocity = 0.01; length = 32; };
time = { end = 3000; };
"""

# The left half of the box of Hysing and others (2009).
HYSING = """
domain = { size = (0.5, 2); spacing = "1/80"; };
fluid = { density = 1000; dynamic_viscosity = 10; };
second_fluid = { where = "(x - 0.5)^2 + (y - 0.5)^2 < 0.25^2";
                 density = 100; dynamic_viscosity = 1; surface_tension = 24.5; };
reference = { velocity = 0.25; length = 0.5; };
gravity = (0, -0.98);
boundaries = { sides = { on = ("x-", "x+"); type = "slip"; }; };
time = { end = 3; };
"""
SECOND_BUBBLE = "second_fluid.density=1", "second_fluid.dynamic_viscosity=0.1", "second_fluid.surface_tension=1.96"


def where(formula):
    return f'second_fluid.where="{formula}"'


def interface_points(final):
    """Returns the places between two cells of fluid at which the share is a half."""
    share = np.clip(final["second_fluid"], 1e-6, 1 - 1e-6)
    distance = np.where(final["solid"] > 0, np.nan, np.log(share / (1 - share)))
    found = []
    for axis in range(3):
        d, points = np.moveaxis(distance, axis, 0), np.moveaxis(final["points"], axis, 0)
        crosses = d[:-1] * d[1:] < 0
        part = d[:-1][crosses] / (d[:-1] - d[1:])[crosses]
        found.append(points[:-1][crosses] + part[:, None] * (points[1:] - points[:-1])[crosses])
    return np.concatenate(found)[:, : 2 + (share.shape[2] > 1)]


def fitted_sphere(points):
    terms = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(1), rcond=None)[0]
    return terms[:-1], np.sqrt(terms[-1] + terms[:-1] @ terms[:-1])


def laplace(whorl, *settings, radius=16, dimensions=2):
    """Returns the pressure jump of a drop in a corner of mirrors over the exact one, and the capillary number of the
    currents around it."""
    axes = "xyz"[:dimensions]
    faces = ", ".join(f'"{axis}-"' for axis in axes)
    run = whorl.run(
        BOX,
        f"domain.size={(radius + 12,) * dimensions}",
        f'boundaries={{mirrors={{on=({faces}); type="slip";}};}}',
        where(" + ".join(f"{axis}^2" for axis in axes) + f" < {radius}^2"),
        *settings,
    )
    pressure = run.vtk()["pressure"]
    jump = pressure[0, 0, 0] - pressure[-1, -1, -1]
    return jump / ((dimensions - 1) * 0.01 / radius), run["flow.max_speed"] * 0.1 / 0.01


def contact_angle(whorl, angle, wall, *settings):
    """Returns the angle at which a drop comes to rest on the floor, on a slope, on a scan of it, or on a cylinder."""
    tilt = np.radians(0 if wall in ("floor", "cylinder") else 25)
    normal, foot, post = np.array([-np.sin(tilt), np.cos(tilt)]), np.array([50, 0 if wall == "floor" else 28.3]), 24
    if wall == "scan":
        x, y = np.meshgrid(np.arange(100) + 0.5, np.arange(72) + 0.5)
        ((np.stack([x, y], -1) - foot) @ normal < 0).astype("u1").tofile(whorl.folder / "slope.raw")
    bodies = {
        "floor": "",
        "slope": f'b={{shape="box"; min=(-99, -99); max=(99, 0); rotate=25; translate=({foot[0]}, {foot[1]});}};',
        "scan": 'b={image="slope.raw"; dims=(100, 72); voxel_size=1; pore=0;};',
        "cylinder": f'b={{shape="cylinder"; center=({foot[0]}, {foot[1] - post}); radius={post};}};',
    }[wall]
    # It starts as a cap that is 10 degrees nearer to a right angle.
    start = np.radians(180 - angle + 10 * np.sign(angle - 90))
    radius = 18 if wall == "cylinder" else np.sqrt(600 / (start - np.sin(start) * np.cos(start)))
    height = (
        np.sqrt(radius**2 + post**2 - 2 * radius * post * np.cos(start)) - post
        if wall == "cylinder"
        else -radius * np.cos(start)
    )
    x, y = foot + height * normal
    run = whorl.run(
        BOX,
        f"domain.size=(100, {48 if wall == 'floor' else 72})",
        f"bodies={{{bodies}}}",
        f"second_fluid.contact_angle={angle}",
        where(f"(x - {x})^2 + (y - {y})^2 < {radius}^2"),
        f"time.end={60000 if angle > 120 else 20000}",
        *settings,
    )
    points = interface_points(run.vtk())
    axis = foot - post * normal
    heights = np.linalg.norm(points - axis, axis=1) - post if wall == "cylinder" else (points - foot) @ normal
    centre, radius = fitted_sphere(points[heights > 2])
    cosine = (centre - foot) @ normal / radius
    if wall == "cylinder":
        cosine = ((centre - axis) @ (centre - axis) - radius**2 - post**2) / (2 * radius * post)
    return np.degrees(np.arccos(cosine))


def contact_angle_in_3d(whorl, angle):
    """The same for a quarter of a drop on the floor."""
    start = np.radians(180 - angle + 10 * np.sign(angle - 90))
    radius = (6000 / np.pi / (2 - 3 * np.cos(start) + np.cos(start) ** 3)) ** (1 / 3) * 1.4
    run = whorl.run(
        BOX,
        f"domain.size={(22, 22, 26) if angle < 90 else (32, 32, 14)}",
        'boundaries={mirrors={on=("x-", "y-"); type="slip";};}',
        f"second_fluid.contact_angle={angle}",
        where(f"x^2 + y^2 + (z + {radius * np.cos(start)})^2 < {radius}^2"),
        "time.end=8000",
    )
    points = interface_points(run.vtk())
    centre, radius = fitted_sphere(points[points[:, 2] > 2])
    return np.degrees(np.arccos(centre[2] / radius))


def layered_flow(whorl, ratio, *settings, cells=48):
    """Returns the greatest error of the profile over its top speed, and the error of the flow rate. The second fluid
    fills the inner half of the channel, and is `ratio` times as viscous. The case is the upper half."""
    outer, inner = 0.15 / max(ratio, 1), 0.15 * min(ratio, 1)
    push = 0.02 * min(outer, inner) / cells**2
    run = whorl.run(
        BOX,
        f'domain={{size=(2, {cells}); spacing=1; periodic="x";}}',
        'boundaries={middle={on="y-"; type="slip";};}',
        f"fluid.kinematic_viscosity={outer}",
        f"second_fluid.kinematic_viscosity={inner}",
        where(f"y < {cells / 2}"),
        f"drive={{acceleration=({push}, 0);}}",
        f"time.end={2.5 * cells**2 / min(outer, inner) / (1 if ratio > 1 else 3)}",
        *settings,
    )
    final = run.vtk()
    y, u = final["points"][0, :, 0, 1], final["velocity"][0, :, 0, 0]
    exact = push / 2 * ((cells**2 - np.maximum(y, cells / 2) ** 2) / outer + np.maximum(cells**2 / 4 - y**2, 0) / inner)
    return np.abs(u - exact).max() / exact.max(), u.sum() / exact.sum() - 1


def washburn(whorl, *settings, width=20, length=1200, start=1000, end=1e5):
    """The first fluid is drawn into a slit against one that is a tenth as viscous. Returns the time that a stretch
    takes over Washburn's, with the static angle and with the angle of the moving meniscus."""
    run = whorl.run(
        BOX,
        f"domain.size=({length}, {width / 2})",
        'boundaries={middle={on="y-"; type="slip";}; ends={on=("x-", "x+"); type="pressure"; pressure=0;};}',
        "second_fluid.kinematic_viscosity=0.01",
        "second_fluid.contact_angle=45",
        where(f"x > {start}"),
        f"time={{end={end};}}",
        *settings,
    )
    table = run.table()[len(run.table()) // 2 :]
    x = length - table["second_fluid.volume"][[0, -1]] / (width / 2)
    points = interface_points(run.vtk())
    points = points[points[:, 1] < width / 2 - 2]
    radius = fitted_sphere(np.r_[points, points * (1, -1)])[1]
    pull = np.diff(0.1 * x**2 / 2 + 0.01 * (length * x - x**2 / 2))[0] / (table["time"][-1] - table["time"][0])
    return pull / (0.01 * width / 6) / np.array([np.cos(np.pi / 4), width / 2 / radius])


def rising_bubble(whorl, *settings):
    """Returns the top speed of the first rise, and the final height."""
    run = whorl.run(HYSING, *settings)
    table = run.table()
    return table["second_fluid.uy"][table["time"] < 1.4].max(), run["second_fluid.y"]
