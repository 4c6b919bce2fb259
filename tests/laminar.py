"""Ordinary laminar flows through straight passages, made from a seed, with their exact answers."""

import math
import random
from dataclasses import dataclass

CELLS = 20  # across
FLUIDS = {  # as a case gives it, its density and its kinematic viscosity
    "water": ("density = 998; kinematic_viscosity = 1e-6;", 998, 1e-6),
    "air": ("density = 1.2; dynamic_viscosity = 1.8e-5;", 1.2, 1.5e-5),
    "oil": ("density = 870; dynamic_viscosity = 0.087;", 870, 1e-4),
}
# The pressure gradient is this times mu U / D², for the width D (Shah and London 1978).
RESISTANCE = {"slit": 12, "pipe": 32, "duct": 28.454}
PEAK = {"slit": 1.5, "pipe": 2, "duct": 2.0962}
AREA = {"slit": 1, "pipe": math.pi / 4, "duct": 1}


@dataclass
class Passage:
    shape: str
    drive: str
    fluid: str
    axis: int
    sense: int
    widths: int
    reynolds: float
    width: float
    misjudged: float  # reference.velocity over the mean velocity
    by_openings: bool  # a pipe's ends are named with `near`

    @property
    def dimensions(self):
        return 2 if self.shape == "slit" else 3

    @property
    def speed(self):
        return self.reynolds * FLUIDS[self.fluid][2] / self.width

    @property
    def gradient(self):
        _, density, viscosity = FLUIDS[self.fluid]
        return RESISTANCE[self.shape] * density * viscosity * self.speed / self.width**2

    @property
    def flow_rate(self):
        return self.speed * AREA[self.shape] * self.width ** (self.dimensions - 1)

    def vector(self, along, across=0):
        return "(" + ", ".join(str(along if a == self.axis else across) for a in range(self.dimensions)) + ")"

    def profile(self):
        """Over the mean velocity. A duct's is Boussinesq's series."""
        a, *rest = [f"({'xyz'[i]}/{self.width} - 0.5)" for i in range(self.dimensions) if i != self.axis]
        if self.shape == "slit":
            return f"1.5*(1 - 4*{a}^2)"
        if self.shape == "pipe":
            return f"2*(1 - 4*{a}^2 - 4*{rest[0]}^2)"
        terms = [
            f"{(-1) ** (n // 2) * 4 / (n * math.pi) ** 3 / math.cosh(n * math.pi / 2):+.9e}"
            f"*cosh({n}*pi*{rest[0]})*cos({n}*pi*{a})"
            for n in (1, 3, 5, 7)
        ]
        return f"{RESISTANCE['duct']}*((1 - 4*{a}^2)/8 - ({''.join(terms)}))"

    def boundaries(self):
        length, name = self.widths * self.width, "xyz"[self.axis]
        if self.drive == "force":
            push = self.sense * self.gradient / FLUIDS[self.fluid][1]
            return f"drive = {{ acceleration = {self.vector(push)}; }};"
        ends = [f'on = "{name}-"', f'on = "{name}+"']
        if self.by_openings:
            ends = [f"near = {self.vector(at, self.width / 2)}" for at in (0, length)]
        velocity = self.vector(f'"{self.sense * self.speed}*{self.profile()}"')
        inlet = {
            "velocity": f'type = "velocity"; velocity = {velocity}',
            "flow_rate": f'type = "flow_rate"; flow_rate = {self.flow_rate}',
            "pressure": f'type = "pressure"; pressure = {self.gradient * length}',
        }[self.drive]
        first, last = ends[:: self.sense]
        outlet = f'outlet = {{ {last}; type = "pressure"; pressure = 0; }};'
        return f"boundaries = {{ inlet = {{ {first}; {inlet}; }}; {outlet} }};"

    def case(self):
        length, middle = self.widths * self.width, self.vector(self.widths * self.width / 2, self.width / 2)
        domain = f"size = {self.vector(length, self.width)}; spacing = {self.width / CELLS};"
        domain += f' periodic = ("{"xyz"[self.axis]}");' * (self.drive == "force")
        pipe = ""
        if self.shape == "pipe":
            domain += ' fluid_inside = "pipe";'
            ends = f"length = {length};" * self.by_openings
            pipe = f"""bodies = {{ pipe = {{ shape = "cylinder"; center = {middle}; axis = "{"xyz"[self.axis]}";
                radius = {self.width / 2}; {ends} }}; }};"""
        settling = self.width**2 / FLUIDS[self.fluid][2]
        return f"""domain = {{ {domain} }};
            fluid = {{ {FLUIDS[self.fluid][0]} }};
            reference = {{ velocity = {self.misjudged * self.speed}; length = {self.width}; }};
            time = {{ end = {settling * (2 + self.widths**2 / 20)}; steady = 1e-3; }};
            outputs = {{ final = false; }};
            probes = {{ middle = {middle}; }};
            {self.boundaries()} {pipe}"""

    def errors(self, run):
        """Each result over its exact value, less 1."""
        name = "u" + "xyz"[self.axis]
        ratios = {
            "mean velocity": self.sense * run[f"flow.{name}"] / self.speed,
            "peak velocity": self.sense * run[f"middle.{name}"] / self.speed / PEAK[self.shape],
        }
        if self.drive != "force":
            ratios["inflow"] = run["inlet.flow_rate"] / self.flow_rate
            ratios["outflow"] = -run["outlet.flow_rate"] / self.flow_rate
            ratios["pressure drop"] = (run["inlet.p"] - run["outlet.p"]) / (self.gradient * self.widths * self.width)
        return {what: ratio - 1 for what, ratio in ratios.items()}


def passage(seed):
    chance = random.Random(seed)

    def between(low, high):
        return math.exp(chance.uniform(math.log(low), math.log(high)))

    shape, drive = chance.choice(list(RESISTANCE)), chance.choice(["velocity", "flow_rate", "pressure", "force"])
    return Passage(
        shape,
        drive,
        fluid=chance.choice(list(FLUIDS)),
        axis=chance.randrange(2 if shape == "slit" else 3),
        sense=chance.choice([1, -1]),
        widths=round(between(5, 200)),
        reynolds=float(f"{between(0.01, 1000):.3g}"),
        width=float(f"{between(1e-4, 1e-1):.2g}"),
        misjudged=between(0.2, 5),
        by_openings=chance.random() < 0.5 and shape == "pipe" and drive != "force",
    )
