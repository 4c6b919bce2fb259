"""Finds the ellipse of a given area that has the least drag in a stream at Re 20.

A long one has little pressure drag but much friction, so the best shape lies between the circle and the needle.
"""

import math
import tempfile

import whorl
from scipy.optimize import minimize_scalar


def drag(stretch: float) -> float:
    """The drag coefficient of an ellipse that is `stretch` times as long as it is thick, of the area pi/4."""
    scale = (math.sqrt(stretch), 1 / math.sqrt(stretch))
    case = {
        "domain": {"size": (32, 24), "origin": (-12, -12), "spacing": 0.25},
        "refine": {"near": {"level": 2, "around": "ellipse", "distance": 0.4}},
        "fluid": {"density": 1, "kinematic_viscosity": 1 / 20},
        "reference": {"velocity": 1, "length": 1},
        "time": {"end": 60, "average_from": 50},
        "initial": {"velocity": (1, 0)},
        "boundaries": {
            "inlet": {"on": "x-", "type": "velocity", "velocity": (1, 0)},
            "outlet": {"on": "x+", "type": "pressure", "pressure": 0},
            "sides": {"on": ("y-", "y+"), "type": "slip"},
        },
        "bodies": {"ellipse": {"shape": "cylinder", "center": (0, 0), "radius": 0.5, "scale": scale}},
    }
    with tempfile.TemporaryDirectory() as folder:
        cd = whorl.run(case, output=folder).results["ellipse.cd"]
    print(f"stretch {stretch:.2f}: cd = {cd}")
    return cd.mean


best = minimize_scalar(drag, bounds=(1, 8), method="bounded", options={"xatol": 0.2})
print(f"The least drag, cd = {best.fun:.3f}, is that of an ellipse {best.x:.1f} times as long as it is thick.")
