"""Small cases that several tests share."""

# Every kind of boundary and body at once, on a grid that no tile divides.
OBSTACLES_3D = """
domain = { size = (3.7, 1.9, 1.5); spacing = 0.1; periodic = ("z"); };
fluid = { density = 1.2; kinematic_viscosity = 0.02; };
reference = { velocity = 1; length = 0.6; };
time = { steps = 61; ramp = 0.1; };
initial = { velocity = ("0.5 + 0.2*sin(2*pi*z/1.5)", "0.1*sin(3*x)", "0.2*cos(2*y)"); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = ("1 + 0.1*y", 0, "0.1*sin(20*t)"); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; absorbing = true; };
  roof = { on = "y+"; type = "slip"; };
  belt = { on = "y-"; type = "wall"; where = "x > 1 && x < 2.5"; velocity = (0.5, 0, 0); };
};
bodies = {
  ball = { shape = "sphere"; center = (1.2, 0.9, 0.7); radius = 0.33;
           spin = { center = (1.2, 0.9, 0.7); rate = 1; }; };
  plate = { shape = "box"; min = (2.4, 0.5, -1); max = (2.42, 2.5, 0.8); rotate = (0, 0, 5); };
};
probes = { wake = (1.83, 0.97, 0.02); };
"""

OBSTACLES_2D = """
domain = { size = (6.7, 2.9); spacing = 0.05; };
fluid = { density = 1; kinematic_viscosity = 0.01; };
reference = { velocity = 1; length = 0.6; };
time = { steps = 121; };
initial = { velocity = (1, "0.1*sin(3*x)"); };
boundaries = {
  inlet = { on = "x-"; type = "velocity"; velocity = (1, 0); };
  outlet = { on = "x+"; type = "pressure"; pressure = 0; };
  roof = { on = "y+"; type = "slip"; };
};
bodies = { ball = { shape = "cylinder"; center = (3.3, 1.4); radius = 0.33; }; };
probes = { wake = (3.83, 1.47); };
"""

VORTEX_2D = """
constants = { n = 32; nu = 0.05; };
domain = { size = ("2*pi", "2*pi"); spacing = "2*pi/n"; periodic = ("x", "y"); };
fluid = { density = 1; kinematic_viscosity = "nu"; };
reference = { velocity = 1; length = 1; };
time = { end = 4; };
numerics = { tau = 0.56; };
initial = { velocity = ("sin(x)*cos(y)", "-cos(x)*sin(y)"); pressure = "(cos(2*x) + cos(2*y))/4"; };
"""

# In lattice units: a shear wave along the cube's diagonal.
SHEAR_WAVE = """
constants = { n = 32; omega = 1.8; height = 0.01; };
domain = { size = ("n", "n", "n"); spacing = 1; periodic = ("x", "y", "z"); };
fluid = { density = 1; kinematic_viscosity = "(1/omega - 0.5)/3"; };
reference = { velocity = "height"; length = "n"; };
time = { steps = 200; };
numerics = { tau = "1/omega"; turbulence = "none"; stencil = "D3Q19"; };
initial = { velocity = ("height*sin(2*pi*(x + y + z)/n)", "-height*sin(2*pi*(x + y + z)/n)", 0); };
"""

STILL_BOX = """
domain = { size = (4, 4, 4); spacing = 0.1; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1; length = 1; };
time = { steps = 0; };
"""

# For the obstacles: interfaces that meet a periodic face, a moving wall, a mirror, a thin plate and the outlet.
REFINED_3D = """
refine = {
  skin = { level = 2; around = "ball"; distance = 0.05; };
  end = { level = 1; min = (2.3, 0.8, 0); max = (3.7, 1.9, 0.4); };
  belt = { level = 1; min = (0.8, 0, 0.4); max = (1.6, 0.3, 0.9); };
};
"""

REFINED_2D = """
refine = {
  skin = { level = 2; around = "ball"; distance = 0.2; };
  corner = { level = 1; min = (5.5, 2); max = (7, 3); };
};
"""

# A Gaussian vortex of five cells' radius, nearly without viscosity, that a stream carries along x.
CARRIED_VORTEX = """
constants = { r = 0.5; s = 0.4; };
domain = { size = (13, 5); spacing = 0.1; periodic = ("x", "y"); };
fluid = { density = 1; kinematic_viscosity = 1e-6; };
reference = { velocity = 1; length = 1; };
time = { end = 8; };
numerics = { turbulence = "none"; };
initial = {
  velocity = ("1 - s*(y - 2.5)/r*exp(0.5 - ((x - 2)^2 + (y - 2.5)^2)/(2*r^2))",
              "s*(x - 2)/r*exp(0.5 - ((x - 2)^2 + (y - 2.5)^2)/(2*r^2))");
  pressure = "-s^2/2*exp(1 - ((x - 2)^2 + (y - 2.5)^2)/r^2)";
};
outputs = { spin = { type = "slice"; quantities = ("vorticity"); png = true; every = 2; }; };
"""


WALLED_SLIT = """
domain = { size = (0.25, 1); spacing = "1/16"; periodic = ("x"); };
fluid = { density = 2; kinematic_viscosity = 0.1; };
reference = { velocity = 1; length = 1; };
time = { end = 20; };
boundaries = { floor = { on = "y-"; type = "wall"; }; roof = { on = "y+"; type = "wall"; }; };
"""

COUETTE = """
domain = { spacing = 0.04; fluid_inside = "drum"; };
fluid = { density = 1; kinematic_viscosity = 0.2; };
reference = { velocity = 0.5; length = 0.5; };
time = { end = 2; ramp = 0.5; average_from = 1.9; };
bodies = {
  drum = { shape = "cylinder"; center = (0, 0); radius = 1; };
  rotor = { shape = "cylinder"; center = (0, 0); radius = 0.5; spin = { center = (0, 0); rate = 1; }; };
};
"""


OBLIQUE_PIPE = """
constants = { across = 14; length = 4; };
domain = { fluid_inside = "pipe"; spacing = "2/across"; };
fluid = { density = 1; kinematic_viscosity = 0.05; };
reference = { velocity = 1.5; length = 2; };
time = { end = 12; ramp = 2; };
bodies = { pipe = { shape = "cylinder"; center = (0, 0, 0); axis = (5, 3, 2); radius = 1; length = "length"; }; };
boundaries = {
  in = { near = (-1.6, -1, -0.6); type = "flow_rate"; flow_rate = "pi/2"; profile = "parabolic"; };
  out = { near = (1.6, 1, 0.6); type = "pressure"; pressure = 0; };
};
"""

# At a Womersley number of 4. The flow turns round in each cycle.
PULSE = ["boundaries.in.profile=womersley", 'boundaries.in.waveform="0.4 + sin(0.8*t)"']

FORK = """
domain = { size = (3, 1); spacing = "1/24"; };
fluid = { density = 1; kinematic_viscosity = 0.02; };
reference = { velocity = 1.5; length = 1; };
time = { end = 30; ramp = 1; };
bodies = { divider = { shape = "box"; min = (1.5, 0.42); max = (4, 0.58); }; };
boundaries = {
  in = { on = "x-"; type = "flow_rate"; flow_rate = 0.4; profile = "parabolic"; waveform = "1 + 1.3*sin(2*pi*t/10)"; };
  low = { on = "x+"; where = "y < 0.5"; type = "windkessel";
          windkessel = { proximal = 20; compliance = 0.02; distal = 200; distal_pressure = 7; }; };
  high = { on = "x+"; type = "windkessel"; windkessel = { proximal = 60; compliance = 0.005; distal = 300; }; };
};
"""


SHORT_CAVITY = """
domain = { size = (1, 1); spacing = 0.03125; };
fluid = { density = 1; kinematic_viscosity = 0.01; };
reference = { velocity = 1; length = 1; };
time = { steps = 40; };
boundaries = { lid = { on = "y+"; type = "wall"; velocity = (1, 0); }; };
"""


# From CoolProp, at 101325 Pa: the density, viscosity, conductivity, heat capacity and expansion, by the temperature.
MATERIALS = {
    ("water", 293.15): (998.207, 1.00160e-3, 0.59801, 4184.05, 2.0681e-4),
    ("water", 353.15): (971.790, 3.54051e-4, 0.66699, 4196.75, 6.4136e-4),
    ("air", 293.15): (1.20458, 1.82057e-5, 0.025874, 1006.14, 3.4210e-3),
    ("air", 600): (0.588097, 3.07687e-5, 0.046011, 1051.20, 1.6668e-3),
}
