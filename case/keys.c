/* The table of the flow's keys. Their help texts are printed by `whorl help`, which also makes docs/keys.md. */
#include "case/keys.h"

#include "case/extensions.h"

#define IN_CASE(member) offsetof(Case, member)
#define IN_BOUNDARY(member) offsetof(Boundary, member)
#define IN_OUTPUT(member) offsetof(OutputSpec, member)

const char *const stencil_names[] = {"D2Q9", "D3Q19", "D3Q27", NULL};
const char *const turbulence_names[] = {"none", "smagorinsky", "qr", NULL};
const char *const precision_names[] = {"fp64", "fp32", "fixed16", NULL};
const char *const storage_names[] = {"populations", "moments", "sparse", NULL};
const char *const buffers_names[] = {"double", "shared", NULL};
const char *const face_names[] = {"x-", "x+", "y-", "y+", "z-", "z+", NULL};

static const Key domain_keys[] = {
    {"size", KEY_VECTOR, IN_CASE(domain.size), "m",
     "The length of the domain along each axis. Two entries make the case 2D.",
     .implied = "It is fitted to the fluid of `fluid_inside` or `fluid_at`, and is required without them.", POSITIVE},
    {"origin", KEY_VECTOR, IN_CASE(domain.origin), "m", "The corner of the domain with the lowest coordinates.",
     .implied = "0"},
    {"spacing", KEY_NUMBER, IN_CASE(domain.spacing), "m",
     "The edge length of a cell. Regions of `refine` have smaller cells.", POSITIVE, .alternative = "cells"},
    {"cells", KEY_NUMBER, IN_CASE(domain.cells), "",
     "A budget of fluid cells. Whorl then chooses the spacing, refines the grid at bodies, wakes, tight curves and "
     "narrow gaps, and adds the regions of `refine`.",
     .above = 99, .most = 1e13, .alternative = "spacing"},
    {"periodic", KEY_CHOICES, IN_CASE(domain.periodic), "",
     "The axes along which the domain is periodic: what leaves by one face enters by the opposite one.", "()",
     .choices = WORDS("x", "y", "z")},
    {"fluid_inside", KEY_WORD, IN_CASE(domain.fluid_inside), "",
     "The name of a shape or a mesh in `bodies` that contains the fluid, such as a pipe. Everything outside it is "
     "solid.",
     .implied = "none"},
    {"fluid_at", KEY_VECTOR, IN_CASE(domain.fluid_at), "m",
     "A point in the passage of a solid part or an assembly, which `bodies` gives. The fluid is the space that is "
     "connected to it. Whorl finds the passage's openings and caps them.",
     .implied = "none"},
    {0}};

static const Key carreau_yasuda_keys[] = {
    {"zero_shear", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.zero_shear), "Pa s",
     "The dynamic viscosity at a shear rate of zero.", POSITIVE},
    {"infinite_shear", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.infinite_shear), "Pa s",
     "The dynamic viscosity in the limit of a very high shear rate.", NOT_NEGATIVE},
    {"time", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.time), "s",
     "The model's time constant. The viscosity begins to change at a shear rate of 1/time.", POSITIVE},
    {"n", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.n), "",
     "The power-law index. Below 1, the viscosity falls as the shear rate rises.", .above = 0, .most = 2},
    {"a", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.a), "",
     "The Yasuda exponent, which sets how sharply the viscosity changes from its zero-shear value to the power law. A "
     "value of 2 gives Carreau's model.",
     "2", .above = 0.1, .most = 20},
    {0}};

static const Key power_law_keys[] = {
    {"consistency", KEY_NUMBER, IN_CASE(fluid.herschel_bulkley.consistency), "Pa sⁿ",
     "The consistency K, which is the dynamic viscosity at a shear rate of 1/s.", POSITIVE},
    {"n", KEY_NUMBER, IN_CASE(fluid.herschel_bulkley.n), "",
     "The flow index. Below 1 the fluid thins with shear, and above 1 it thickens.", .above = 0, .most = 2},
    {0}};

static const Key herschel_bulkley_keys[] = {
    {"yield_stress", KEY_NUMBER, IN_CASE(fluid.herschel_bulkley.yield_stress), "Pa",
     "The shear stress below which the fluid moves as a solid.", NOT_NEGATIVE},
    {"consistency", KEY_NUMBER, IN_CASE(fluid.herschel_bulkley.consistency), "Pa sⁿ",
     "The consistency K. In a Bingham plastic it is the plastic viscosity.", POSITIVE},
    {"n", KEY_NUMBER, IN_CASE(fluid.herschel_bulkley.n), "", "The flow index. A value of 1 gives a Bingham plastic.",
     "1", .above = 0, .most = 2},
    {0}};

static const Key fluid_keys[] = {
    {"material", KEY_CHOICE, IN_CASE(fluid.material), "",
     "A built-in material, which supplies any properties that `fluid` and `heat` leave out.", .implied = "none",
     .choices = WORDS("air", "water")},
    {"temperature", KEY_NUMBER, IN_CASE(fluid.temperature), "K",
     "The temperature at which the properties of `material` are evaluated, and that of the tracers' Brownian motion.",
     .implied = "293.15", .above = 0, .most = 1e30},
    {"density", KEY_NUMBER, IN_CASE(fluid.density), "kg/m³", "The density of the fluid.", .implied = OF_MATERIAL,
     POSITIVE},
    {"kinematic_viscosity", KEY_NUMBER, IN_CASE(fluid.kinematic_viscosity), "m²/s",
     "The kinematic viscosity of the fluid, which is its dynamic viscosity divided by its density.",
     .implied = OF_MATERIAL, POSITIVE, .alternative = "dynamic_viscosity", .third = "carreau_yasuda"},
    {"dynamic_viscosity", KEY_NUMBER, IN_CASE(fluid.dynamic_viscosity), "Pa s", "The dynamic viscosity of the fluid.",
     .implied = OF_MATERIAL, POSITIVE, .alternative = "kinematic_viscosity", .third = "carreau_yasuda"},
    {"carreau_yasuda", KEY_GROUP, 0, "",
     "The Carreau-Yasuda model of a viscosity that depends on the shear rate, as in blood. The reported Reynolds "
     "number and tau use the viscosity at a shear rate of 8 × reference.velocity / reference.length.",
     .implied = "none", .members = carreau_yasuda_keys, .alternative = "kinematic_viscosity",
     .third = "dynamic_viscosity"},
    {"power_law", KEY_GROUP, 0, "",
     "A fluid whose shear stress is consistency × (shear rate)ⁿ, such as a polymer solution.", .implied = "none",
     .members = power_law_keys, .alternative = "kinematic_viscosity", .third = "dynamic_viscosity"},
    {"herschel_bulkley", KEY_GROUP, 0, "",
     "A fluid whose shear stress is yield_stress + consistency × (shear rate)ⁿ, such as a paste or a mud.",
     .implied = "none", .members = herschel_bulkley_keys, .alternative = "kinematic_viscosity",
     .third = "dynamic_viscosity"},
    {0}};

static const Key reference_keys[] = {
    {"velocity", KEY_NUMBER, IN_CASE(reference.velocity), "m/s",
     "A typical speed of the flow. It sets the Reynolds number, the force coefficients and the time step.", POSITIVE},
    {"length", KEY_NUMBER, IN_CASE(reference.length), "m",
     "A typical length of the flow, such as a diameter. It sets the Reynolds number.", POSITIVE},
    {"area", KEY_NUMBER, IN_CASE(reference.area), "m² (m in 2D)",
     "The reference area of the drag and lift coefficients, cd and cl. \"frontal\" measures the bodies' area projected "
     "along `drag`, before `rotate` is applied. Parts beyond a face of the domain are left out, unless `rotate` turns "
     "them towards or away from that face.",
     .implied = "It is reference.length squared, or reference.length in 2D.", POSITIVE, .word = "frontal"},
    {"pressure", KEY_NUMBER, IN_CASE(reference.pressure), "Pa",
     "The ambient pressure. Forces and the pressure coefficient cp are relative to it.",
     .implied = "It is the lowest outlet's pressure at the start."},
    {"center", KEY_VECTOR, IN_CASE(reference.center), "m", "The point about which the moments of forces are taken.",
     .implied = "It is 0, or with `atmosphere` the ground in the middle of the buildings."},
    {"drag", KEY_DIRECTION, IN_CASE(reference.drag), "", "The direction of the force in the drag coefficient, cd.",
     .implied = "It is that of the stream from an inlet to an outlet on the opposite face, or else x."},
    {"lift", KEY_DIRECTION, IN_CASE(reference.lift), "", "The direction of the force in the lift coefficient, cl.",
     .implied = "It is y in 2D, and z in 3D. If the stream runs along that axis, it is x."},
    {0}};

static const Key time_keys[] = {
    {"end", KEY_NUMBER, IN_CASE(time.end), "s", "The simulated time at which the run ends.",
     .implied = "It is required unless `steps` or `steady` is given. With `steady` it is 1000 flow-through times, or "
                "1000 viscous times in creeping flow.",
     NOT_NEGATIVE},
    {"steps", KEY_WHOLE, IN_CASE(time.steps), "",
     "The number of time steps to run. If `end` is also given, this takes precedence.",
     .implied = "It follows from `end`.", .above = -1, .most = 1e12},
    {"steady", KEY_NUMBER, IN_CASE(time.steady), "",
     "A relative tolerance. The run ends early once the flow, the results and any Windkessel outlet have settled to "
     "within it.",
     .implied = "The run does not end early. A creeping flow that would far outlast its viscous time takes 1e-5.",
     .above = 0, .most = 1},
    {"drag_tolerance", KEY_NUMBER, IN_CASE(time.drag_tolerance), "",
     "A relative tolerance. The run ends early once the 95% interval of each body's mean drag is within it. The means "
     "then cover at least five times reference.length / reference.velocity, from `average_from` on.",
     .implied = "The run does not end early.", .above = 0, .most = 1},
    {"ramp", KEY_NUMBER, IN_CASE(time.ramp), "s",
     "The time over which the boundaries' values, the bodies' spin and the drive change smoothly from the initial "
     "state to their full values. Unless this is given, a creeping flow with `steady` and an opening takes a "
     "tenth of its viscous time.",
     "0", NOT_NEGATIVE},
    {"average_from", KEY_NUMBER, IN_CASE(time.average_from), "s",
     "The simulated time at which statistics and time averages begin.",
     .implied = "They cover the second half of the run, or the last cycle of a waveform.", NOT_NEGATIVE},
    {"history_every", KEY_NUMBER, IN_CASE(time.history_every), "s",
     "The simulated time between rows of the history of results. Time averages are sampled at the same interval.",
     .implied = "It is a 20th of reference.length / reference.velocity, and at least 50 steps. It is shorter in a "
                "short run, in creeping flow, and where a boundary changes faster. With `liquid` or `second_fluid` it "
                "is 50 steps, or 20 under gravity. It gives at most 100,000 rows.",
     POSITIVE},
    {"checkpoint_every", KEY_NUMBER, IN_CASE(time.checkpoint_every), "s",
     "The simulated time between checkpoints, from which `--resume` continues a run. If this is set, a checkpoint is "
     "also saved at the end. With or without it, a long run also saves one every 15 minutes of wall time.",
     .implied = "A checkpoint is saved every 15 minutes of wall time, and when the run is stopped.", POSITIVE},
    {0}};

static const Key numerics_keys[] = {
    {"stencil", KEY_CHOICE, IN_CASE(numerics.stencil), "",
     "The set of lattice velocities. DnQm has m velocities in n dimensions.",
     .implied = "It is D2Q9 in 2D and D3Q19 in 3D. Above a cell Reynolds number of 30, 3D cases other than laminar "
                "ducts use D3Q27.",
     .choices = stencil_names},
    {"collision", KEY_CHOICE, IN_CASE(numerics.collision), "",
     "The collision operator. `--load` adds operators from an extension.",
     .implied = "It is regularized, or cumulant on D3Q27 above a cell Reynolds number of 100. With `sample` it is trt.",
     .choices = collision_names},
    {"magic", KEY_NUMBER, IN_CASE(numerics.magic), "",
     "The magic parameter of the two-relaxation-time collision, trt. It is the product of the two relaxation times, "
     "each less 1/2.",
     "0.1875", .above = 0, .most = 100},
    {"turbulence", KEY_CHOICE, IN_CASE(numerics.turbulence), "",
     "The subgrid model, which stands in for eddies that are smaller than a cell.",
     .implied =
         "There is none up to a cell Reynolds number of 100. Above that it is qr, or smagorinsky if `cs` is given.",
     .choices = turbulence_names},
    {"cs", KEY_NUMBER, IN_CASE(numerics.cs), "", "The constant of the smagorinsky turbulence model.", "0.1", .above = 0,
     .most = 1},
    {"wall_model", KEY_FLAG, IN_CASE(numerics.wall_model), "",
     "If true, the friction on walls comes from the law of the wall. A boundary or a body can override this with its "
     "own `wall_model`.",
     .implied = "It is true with a subgrid model, if the Reynolds number is above 2300 and y+ is expected to be above "
                "11. In a pipe or duct it is true above a Reynolds number of 4000."},
    {"backscatter", KEY_FLAG, IN_CASE(numerics.backscatter), "",
     "If true, a random force stands in for the small eddies that make a separated shear layer turbulent. It needs 3D.",
     .implied = "It is true for round bluff bodies in a stream that have a subgrid model but no wall model, above a "
                "Reynolds number of 2300. It is false if `time.steady` is given."},
    {"frozen_flow", KEY_FLAG, IN_CASE(numerics.frozen_flow), "",
     "If true, the flow is no longer stepped once it is steady, and heat, species and tracers go on without it.",
     .implied = "It is true up to a Reynolds number of 40, with `time.steady`, and in a fluid at rest."},
    {"precision", KEY_CHOICE, IN_CASE(numerics.precision), "",
     "The number format of the stored flow: 64-bit or 32-bit floating point, or 16-bit fixed point.",
     .implied = "It is fp32, or fp64 if the driving force is too weak for fp32 to resolve.",
     .choices = precision_names},
    {"storage", KEY_CHOICE, IN_CASE(numerics.storage), "",
     "What is stored for each cell. \"populations\" stores the distribution functions of all cells, and \"sparse\" "
     "those of the fluid cells alone. \"moments\" stores the density, momentum and stress; it needs the regularized or "
     "cumulant collision, in fp32 or fixed16.",
     .implied = "It is sparse if little of the domain is fluid. Otherwise it is moments on a GPU, where the collision "
                "and the precision allow that, or else populations.",
     .choices = storage_names},
    {"buffers", KEY_CHOICE, IN_CASE(numerics.buffers), "",
     "How moment storage uses memory. \"double\" holds two copies of the moments. \"shared\" holds one copy and a few "
     "spare layers, so a larger case fits.",
     .implied = "It is double if that fits in memory, or else shared.", .choices = buffers_names},
    {"lattice_velocity", KEY_NUMBER, IN_CASE(numerics.lattice_velocity), "",
     "The value of reference.velocity in cells per time step. Giving it fixes the time step.",
     .implied = "It is 0.05, or less if the flow needs a shorter time step.", .above = 0, .most = 0.5,
     .alternative = "tau"},
    {"tau", KEY_NUMBER, IN_CASE(numerics.tau), "",
     "The relaxation time that sets the lattice's viscosity, in time steps. Giving it fixes the time step.",
     .implied = "It follows from `lattice_velocity`.", .above = 0.5, .most = 100, .alternative = "lattice_velocity"},
    {0}};

static const Key initial_keys[] = {
    {"velocity", KEY_FIELD_VECTOR, IN_CASE(initial.velocity), "m/s",
     "The velocity of the fluid at the start of the run.", .implied = "0", .variables = USES_SPACE},
    {"pressure", KEY_FIELD, IN_CASE(initial.pressure), "Pa", "The pressure of the fluid at the start of the run.",
     .implied = "It is the lowest outlet's pressure at the start.", .variables = USES_SPACE},
    {0}};

static const Key drive_keys[] = {{"acceleration", KEY_VECTOR, IN_CASE(acceleration), "m/s²",
                                  "A uniform body force per unit mass, which acts on all the fluid.", .implied = "0",
                                  .alternative = "mean_velocity"},
                                 {"mean_velocity", KEY_VECTOR, IN_CASE(mean_velocity), "m/s",
                                  "The mean velocity of the fluid, which Whorl holds by adjusting a uniform force "
                                  "along it. That force is reported as the result flow.acceleration.",
                                  .implied = "none", .alternative = "acceleration"},
                                 {0}};

static const Key sample_keys[] = {
    {"tolerance", KEY_NUMBER, IN_CASE(sample.tolerance), "",
     "A relative tolerance. The run ends once the permeability or the diffusivity is this close to its final value.",
     "0.001", .above = 1e-12, .most = 0.5},
    {0}};

static const Key windkessel_keys[] = {
    {"proximal", KEY_NUMBER, IN_BOUNDARY(windkessel.proximal), "Pa s/m³ (Pa s/m² in 2D)",
     "The resistance between the outlet and the compliance.", NOT_NEGATIVE},
    {"compliance", KEY_NUMBER, IN_BOUNDARY(windkessel.compliance), "m³/Pa (m²/Pa in 2D)",
     "The compliance, which is the volume that the vessels beyond the outlet store per unit of pressure. Its pressure "
     "starts at initial.pressure if that is given, or else at `distal_pressure`.",
     NOT_NEGATIVE},
    {"distal", KEY_NUMBER, IN_BOUNDARY(windkessel.distal), "Pa s/m³ (Pa s/m² in 2D)",
     "The resistance between the compliance and the far end of the Windkessel.", NOT_NEGATIVE},
    {"distal_pressure", KEY_NUMBER, IN_BOUNDARY(windkessel.distal_pressure), "Pa",
     "The pressure at the far end of the Windkessel, beyond the distal resistance.", "0"},
    {0}};

static const Key waveform_keys[] = {
    {"formula", KEY_FIELD, IN_BOUNDARY(waveform.formula), "", "The waveform's factor, as a formula of the time t.",
     .alternative = "file", .variables = USES_T},
    {"file", KEY_PATH, IN_BOUNDARY(waveform.file), "",
     "A CSV file with two columns: the time in s, and the waveform's factor. Whorl interpolates linearly between its "
     "rows.",
     .alternative = "formula"},
    {"period", KEY_NUMBER, IN_BOUNDARY(waveform.period), "s", "The time after which the waveform repeats.",
     .implied = "It is the time from a file's first row to its last. Whorl detects the period of a formula.", POSITIVE},
    {0}};

static const Key boundary_keys[] = {
    {"type", KEY_CHOICE, IN_BOUNDARY(type), "", "The kind of boundary condition.",
     .choices = WORDS("wall", "slip", "velocity", "pressure", "flow_rate", "windkessel")},
    {"on", KEY_CHOICES, IN_BOUNDARY(faces), "", "The face of the domain that the boundary lies on, or a list of faces.",
     .choices = face_names, .alternative = "near"},
    {"near", KEY_VECTOR, IN_BOUNDARY(near), "m",
     "A point near an opening of the body domain.fluid_inside, or of the passage at domain.fluid_at. The boundary lies "
     "on that opening. `whorl check` lists the openings.",
     .alternative = "on"},
    {"where", KEY_FIELD, IN_BOUNDARY(where), "",
     "A formula of x, y and z. The boundary covers only the patch of its faces on which the formula is true.",
     .implied = "The boundary covers its faces, except for the patches of other boundaries.", .variables = USES_SPACE},
    {"velocity", KEY_FIELD_VECTOR, IN_BOUNDARY(velocity), "m/s", "The velocity of the wall or of the inflow.",
     .implied = "A wall is at rest. A velocity boundary requires this key.", .only = "wall velocity",
     .needed_by = "velocity", .variables = USES_SPACE | USES_T},
    {"pressure", KEY_FIELD, IN_BOUNDARY(pressure), "Pa", "The pressure that the boundary holds.", .only = "pressure",
     .variables = USES_SPACE | USES_T},
    {"flow_rate", KEY_FIELD, IN_BOUNDARY(flow_rate), "m³/s (m²/s in 2D)",
     "The volume flow rate into the domain. It may be a formula of the time t.", .only = "flow_rate",
     .variables = USES_T},
    {"profile", KEY_CHOICE, IN_BOUNDARY(profile), "",
     "The velocity profile that carries the flow rate. \"flat\" is uniform. \"parabolic\" and \"womersley\" are the "
     "developed profiles of steady and of pulsating flow in a long duct of the opening's shape.",
     "\"parabolic\"", .choices = WORDS("flat", "parabolic", "womersley"), .only = "flow_rate"},
    {"windkessel", KEY_GROUP, 0, "",
     "A three-element Windkessel, which models the vessels beyond an outlet as two resistances and a compliance.",
     .only = "windkessel", .members = windkessel_keys},
    {"waveform", KEY_GROUP, 0, "",
     "A factor that varies in time and multiplies the boundary's velocity, flow rate or pressure. A bare value in "
     "place of the group is taken as `formula`.",
     .implied = "1", .only = "wall velocity pressure flow_rate", .members = waveform_keys, .shorthand = "formula"},
    {"sponge", KEY_NUMBER, IN_BOUNDARY(sponge), "m",
     "The thickness of a layer in front of the outlet in which the viscosity rises, to damp eddies before they leave.",
     "0", NOT_NEGATIVE, .only = "pressure"},
    {"total", KEY_FLAG, IN_BOUNDARY(total), "",
     "If true, fluid that flows in comes from rest, as from a room or a tank. `pressure` is then its total pressure, "
     "and "
     "the static pressure is lower by half of ρu².",
     .implied = "It is true with a fan, with `liquid`, and under gravity with two fluids whose densities differ over "
                "20 times. It is also true on a `where` patch if the case has another pressure boundary, and on a face "
                "through which a turbulent stream leaves.",
     .only = "pressure"},
    {"absorbing", KEY_FLAG, IN_BOUNDARY(absorbing), "",
     "If true, sound waves leave through the outlet without reflection. The pressure is then held only as a mean over "
     "the face.",
     .implied = "It is true if the inflow is steady and all outlets lie on one face. It is false on a `where` patch, "
                "with domain.fluid_inside or fluid_at, and in a domain more than 15 times as long as it is wide.",
     .only = "pressure"},
    {"wall_model", KEY_FLAG, IN_BOUNDARY(law.modelled), "",
     "If true, the friction on this surface comes from the law of the wall.",
     .implied = "It is true with `roughness` or `tripped`, and otherwise follows numerics.wall_model.", .only = "wall"},
    {"roughness", KEY_NUMBER, IN_BOUNDARY(law.roughness), "m",
     "The roughness length z0 in the law of the wall, which is a 30th of the equivalent sand-grain size.",
     .implied = "The surface is smooth.", NOT_NEGATIVE, .only = "wall"},
    {"tripped", KEY_FLAG, IN_BOUNDARY(law.tripped), "",
     "If true, the boundary layer on this surface is turbulent from its start, at any Reynolds number.",
     .implied = "A modelled wall of the domain is turbulent throughout.", .only = "wall"},
    {0}};

static const Key spin_keys[] = {
    {"center", KEY_VECTOR, IN_BODY(spin.center), "m", "A point on the axis of rotation."},
    {"axis", KEY_DIRECTION, IN_BODY(spin.axis), "", "The direction of the axis of rotation.", "\"z\""},
    {"rate", KEY_FIELD, IN_BODY(spin.formula), "rad/s",
     "The angular velocity about the axis, positive by the right-hand rule. It may be a formula of t.",
     .variables = USES_T},
    {"surface_only", KEY_FLAG, IN_BODY(spin.surface_only), "",
     "If true, the shape stays in place and only its surface slides, as suits a wheel with a tread. A body that is "
     "round about the axis does so anyway.",
     "false"},
    {0}};

static const Key body_keys[] = {
    SHAPE_KEYS,
    {"image", KEY_PATH, IN_BODY(image), "",
     "A voxel image, such as a CT scan: a raw file, a TIFF stack, an NRRD file, or a folder of PNG or TIFF slices. Its "
     "lowest corner lies at the origin.",
     .implied = "none", .alternative = "shape", .third = "stl"},
    {"voxel_size", KEY_NUMBER, IN_BODY(voxel_size), "m",
     "The edge length of a voxel along x. Voxels are cubes, unless the file states another shape.", POSITIVE,
     .only = "image"},
    {"pore", KEY_NUMBER, IN_BODY(pore), "", "The voxel value that marks fluid. All other values are solid.",
     .only = "image", .alternative = "threshold"},
    {"threshold", KEY_NUMBER, IN_BODY(threshold), "",
     "Voxels with a value below this are fluid, and the others are solid.", .only = "image", .alternative = "pore"},
    {"dims", KEY_VECTOR, IN_BODY(dims), "voxels",
     "The number of voxels along each axis of a raw file, in which x varies fastest.",
     .implied = "It is required for a raw file.", .above = 0, .most = 1e6, .only = "image"},
    {"bits", KEY_WHOLE, IN_BODY(bits), "",
     "The number of bits in each voxel of a raw file: 8, or 16 in little-endian order.", .implied = "8", .above = 0,
     .most = 16, .only = "image"},
    {"sheet", KEY_FLAG, IN_BODY(sheet), "",
     "If true, the mesh is a thin sheet with fluid on both sides, and does not enclose a solid.", "false",
     .only = "stl"},
    {"spin", KEY_GROUP, 0, "", "Turns the body about a fixed axis.", .implied = "The body is at rest.",
     .members = spin_keys},
    {"wall_model", KEY_FLAG, IN_BODY(law.modelled), "",
     "If true, the friction on this surface comes from the law of the wall.",
     .implied = "It is true with `roughness` or `tripped`, and otherwise follows numerics.wall_model. If Whorl chooses "
                "that, it is false on a bluff body in a stream below the drag crisis."},
    {"roughness", KEY_NUMBER, IN_BODY(law.roughness), "m",
     "The roughness length z0 in the law of the wall, which is a 30th of the equivalent sand-grain size.",
     .implied = "The surface is smooth.", NOT_NEGATIVE},
    {"tripped", KEY_FLAG, IN_BODY(law.tripped), "",
     "If true, the boundary layer on this surface is turbulent from its start, at any Reynolds number.",
     .implied = "In a stream, the layer is laminar up to Re 5e5 on the distance from the body's front."},
    {0}};

static const Key refine_keys[] = {
    {"level", KEY_WHOLE, offsetof(Refinement, level), "",
     "The number of times that the cell size and the time step are halved in this region. Whorl adds the coarser "
     "levels around it as needed.",
     .above = 0, .most = 10},
    {"min", KEY_VECTOR, offsetof(Refinement, min), "m", "The corner of the refined box with the lowest coordinates.",
     .alternative = "around"},
    {"max", KEY_VECTOR, offsetof(Refinement, max), "m", "The corner of the refined box with the highest coordinates.",
     .alternative = "around"},
    {"around", KEY_WORD, offsetof(Refinement, around), "",
     "The name of a body. The cells within `distance` of its surface are refined.", .alternative = "min"},
    {"distance", KEY_NUMBER, offsetof(Refinement, distance), "m",
     "How far the refinement reaches from the surface of the body that `around` names.", POSITIVE,
     .alternative = "min"},
    {0}};

static const Key probe_keys[] = {{"", KEY_VECTOR, offsetof(Probe, at), "m",
                                  "The position of the probe. On a wall, its values are extrapolated from the fluid."},
                                 {0}};

static const Key above_keys[] = {
    {"quantity", KEY_WORD, IN_OUTPUT(above.quantity), "",
     "The quantity that is compared with the threshold. For a vector, its magnitude is compared."},
    {"value", KEY_NUMBER, IN_OUTPUT(above.value), "the quantity's", "The threshold that the quantity must exceed."},
    {"absolute", KEY_FLAG, IN_OUTPUT(above.absolute), "",
     "If true, the absolute value of the quantity is compared with the threshold.", "false"},
    {0}};

#define IN_SHOWN(member) offsetof(Shown, member)
#define ONE_OF_FOUR "An item has one of `surface`, `iso`, `streamlines` and `slice`."

static const Key shown_keys[] = {
    {"surface", KEY_WORD, IN_SHOWN(surface), "",
     "Shows the body or the wall boundary of this name, or \"liquid\" or \"second_fluid\".", .implied = ONE_OF_FOUR},
    {"iso", KEY_WORD, IN_SHOWN(iso), "",
     "Shows the surface on which this quantity equals `value`. With q_criterion it shows the vortices.",
     .implied = ONE_OF_FOUR},
    {"value", KEY_NUMBER, IN_SHOWN(value), "the quantity's", "The value on the iso-surface.",
     .implied = "For q_criterion it follows from the reference values and the cells. Otherwise it is the middle of the "
                "range."},
    {"streamlines", KEY_WHOLE, IN_SHOWN(streamlines), "",
     "Shows this many streamlines. If `color` is a mean, they follow the mean flow.", .implied = ONE_OF_FOUR,
     .above = 0, .most = 5000},
    {"slice", KEY_CHOICE, IN_SHOWN(slice), "", "Shows a plane that is normal to this axis.", .implied = ONE_OF_FOUR,
     .choices = WORDS("x", "y", "z")},
    {"at", KEY_NUMBER, IN_SHOWN(at), "m", "The position of the slice along its axis.",
     .implied = "The slice lies in the middle."},
    {"color", KEY_WORD, IN_SHOWN(color), "",
     "The quantity that colours the item, or \"none\". A vector gives its magnitude.",
     .implied = "A surface, a liquid and a second fluid are plain, and the other items show the speed."},
    {"range", KEY_INTERVAL, IN_SHOWN(range), "the quantity's", "The values at the two ends of the colour bar.",
     .implied = "For the speed and cp round a body in a stream it is fixed. Otherwise it is fitted to each picture."},
    {0}};

static const Key camera_keys[] = {
    {"from", KEY_VECTOR, IN_OUTPUT(camera.from), "m", "The position of the camera.",
     .implied = "The camera stands above and to one side, where it sees the whole subject."},
    {"to", KEY_VECTOR, IN_OUTPUT(camera.to), "m", "The point in the middle of the picture.",
     .implied = "It is the middle of the subject."},
    {0}};

static const Key phase_keys[] = {
    {"period", KEY_NUMBER, IN_OUTPUT(phase.period), "s",
     "The time from one sample to the next, such as from blade to blade.", POSITIVE},
    {"at", KEY_NUMBER, IN_OUTPUT(phase.at), "s", "A time at which the cycle has the wanted phase.", "0"},
    {0}};

static const Key output_keys[] = {
    {"type", KEY_CHOICE, IN_OUTPUT(type), "", "The kind of output.",
     .choices = WORDS("volume", "slice", "line", "points", "clusters", "surface", "picture", "map")},
    {"every", KEY_NUMBER, IN_OUTPUT(every), "s", "The simulated time between the files of this output.",
     .implied = "The output is written once, at the end.", POSITIVE},
    {"quantities", KEY_WORDS, IN_OUTPUT(quantities), "",
     "The quantities to write: any of velocity, speed, pressure, vorticity, q_criterion, strain_rate, reynolds_stress, "
     "viscosity, temperature, liquid, second_fluid and the names of species. A wall's surface writes cp, pressure, "
     "wall_shear_stress and y_plus by "
     "default, "
     "and also offers tawss (time-averaged wall shear stress) and osi (oscillatory shear index), and with heat "
     "temperature, heat_flux, heat_transfer_coefficient and radiated_flux. The prefix mean_, "
     "rms_, min_ or max_ gives that statistic over the averaging time. With `atmosphere`, a surface, a map, and a line "
     "or a slice without `every` write statistics by default.",
     "(\"velocity\", \"pressure\")", .only = "volume slice line points surface map"},
    {"phase", KEY_GROUP, 0, "", "Takes the statistics, such as mean_velocity, at only one phase of a cycle.",
     .implied = "They are taken at each row of the history.", .members = phase_keys},
    {"on", KEY_WORD, IN_OUTPUT(on), "",
     "The name of the body or wall boundary whose surface is written, or \"liquid\" or \"second_fluid\".",
     .only = "surface"},
    {"min", KEY_VECTOR, IN_OUTPUT(min), "m", "The lowest corner of the part of the domain that is written.",
     .implied = "It is the domain's corner. A picture frames the bodies and their wake, and a map the finest cells.",
     .only = "volume slice picture map"},
    {"max", KEY_VECTOR, IN_OUTPUT(max), "m", "The highest corner of the part of the domain that is written.",
     .implied = "It is the domain's corner. A picture frames the bodies and their wake, and a map the finest cells.",
     .only = "volume slice picture map"},
    {"stride", KEY_SPREAD, IN_OUTPUT(stride), "cells",
     "The step between the cells that are written, along each axis. A stride of 2 writes every second cell.", "1",
     .above = 0, .most = 1e6, .only = "volume slice"},
    {"normal", KEY_DIRECTION, IN_OUTPUT(normal), "", "The axis that is normal to the slice.", "\"z\"", .only = "slice"},
    {"at", KEY_SPREAD, IN_OUTPUT(at), "m",
     "The position of the slice, as a coordinate along `normal` or as a point. The nearest layer of cells is written.",
     .implied = "The slice lies in the middle.", .only = "slice"},
    {"png", KEY_FLAG, IN_OUTPUT(png), "", "If true, the first quantity is also drawn as a PNG picture.", "false",
     .only = "slice"},
    {"range", KEY_INTERVAL, IN_OUTPUT(range), "the quantity's",
     "The values at the two ends of the picture's colour bar.", .implied = "The range is fitted to each picture.",
     .only = "slice"},
    {"from", KEY_VECTOR, IN_OUTPUT(from), "m", "The point at which the line starts.", .only = "line"},
    {"to", KEY_VECTOR, IN_OUTPUT(to), "m", "The point at which the line ends.", .only = "line"},
    {"points", KEY_WHOLE, IN_OUTPUT(points), "", "The number of evenly spaced points on the line.",
     .implied = "The points are one cell of the finest level apart.", .above = 1, .most = 100000, .only = "line"},
    {"height", KEY_NUMBER, IN_OUTPUT(height), "m", "The height of the map's points above the ground.", "1.5", POSITIVE,
     .only = "map"},
    {"spacing", KEY_NUMBER, IN_OUTPUT(spacing), "m", "The distance between the map's points.",
     .implied = "It is that of the finest cells, or a multiple that gives at most 250,000 points.", POSITIVE,
     .only = "map"},
    {"above", KEY_GROUP, 0, "", "Selects the cells in which a quantity exceeds a threshold.", .only = "points clusters",
     .implied = "Clusters are the drops or bubbles of `liquid` or `second_fluid`.", .needed_by = "points",
     .members = above_keys},
    {"min_volume", KEY_NUMBER, IN_OUTPUT(min_volume), "m³ (m² in 2D)",
     "Clusters with a smaller volume than this are left out.", "0", NOT_NEGATIVE, .only = "clusters"},
    {"show", KEY_LIST, IN_OUTPUT(show), "", "The things that the picture shows, as a list of groups.",
     .implied = "It shows the bodies with their pressure, and the vortices or the streamlines. With `liquid` or "
                "`second_fluid` it shows that, and the bodies.",
     .only = "picture", .members = shown_keys, .item_bytes = sizeof(Shown)},
    {"camera", KEY_GROUP, 0, "", "Places the camera.", .implied = "The camera frames the subject.", .only = "picture",
     .members = camera_keys},
    {"pixels", KEY_PIXELS, IN_OUTPUT(pixels), "",
     "The width and the height of the picture. One number gives the width, at 16 to 9.", "(1920, 1080)", .above = 63,
     .most = 16000, .only = "picture"},
    {0}};

static const Key beside_outputs[] = {
    {"final", KEY_FLAG, IN_CASE(final), "",
     "If true, the flow at the end of the run is written to final.vtk and drawn in final.png.", "true"},
    {0}};

const Key flow_keys[] = {
    {"constants", KEY_CONSTANTS, 0, "",
     "This group defines named numbers, which formulas can use and --set can change. Constants may use each other.",
     "{}"},
    {"domain", KEY_GROUP, 0, "",
     "This group describes the box in which the flow is computed, and the size of its cells.", .members = domain_keys},
    {"fluid", KEY_GROUP, 0, "", "This group gives the properties of the fluid.", .members = fluid_keys},
    {"reference", KEY_GROUP, 0, "",
     "This group gives the flow's typical speed and size, and the reference values of forces and their coefficients.",
     .members = reference_keys},
    {"time", KEY_GROUP, 0, "", "This group sets how long the run lasts, and when it records results and checkpoints.",
     .members = time_keys},
    {"numerics", KEY_GROUP, 0, "",
     "This group overrides the numerical method, and all its keys are optional. `whorl check` says what Whorl chose, "
     "and why.",
     "{}", .members = numerics_keys},
    {"initial", KEY_GROUP, 0, "",
     "This group gives the flow at the start of the run, as numbers or as formulas of x, y and z.", "{}",
     .members = initial_keys},
    {"drive", KEY_GROUP, 0, "", "This group drives the flow with a uniform force on all the fluid.", "{}",
     .members = drive_keys},
    {"sample", KEY_GROUP, 0, "",
     "This group makes the run measure the permeability of a porous sample along the axis of drive.acceleration, as "
     "`whorl permeability` does.",
     .implied = "none", .members = sample_keys},
    {"gravity", KEY_FIELD_VECTOR, IN_CASE(gravity_formula), "m/s²",
     "The acceleration of gravity. With `liquid` or `second_fluid` it may use t, and the pressure includes its head. "
     "Otherwise it acts only through buoyancy and on particles and free bodies, and the pressure leaves the head out.",
     .implied = "0", .variables = USES_T},
    {"boundaries", KEY_NAMED, IN_CASE(boundaries), "",
     "This group names the boundary conditions on the faces of the domain and on the openings of a vessel. A face "
     "without one is a wall at rest. Values may be formulas of x, y, z and t.",
     "{}", .members = boundary_keys, .item_bytes = sizeof(Boundary)},
    {"bodies", KEY_NAMED, IN_CASE(bodies), "",
     "This group names the solid bodies. Each is a simple shape, a mesh or a voxel image.", "{}", .members = body_keys,
     .item_bytes = sizeof(Body)},
    {"refine", KEY_NAMED, IN_CASE(refinements), "",
     "This group names the regions in which the cells are smaller than domain.spacing.", "{}", .members = refine_keys,
     .item_bytes = sizeof(Refinement)},
    {"probes", KEY_NAMED, IN_CASE(probes), "",
     "This group names points at which the velocity and the pressure are reported as results.", "{}",
     .members = probe_keys, .item_bytes = sizeof(Probe)},
    {"outputs", KEY_NAMED, IN_CASE(outputs), "",
     "This group names the fields, surfaces and pictures that the run writes to files.", "{}", .members = output_keys,
     .item_bytes = sizeof(OutputSpec), .beside = beside_outputs},
    {0}};

const Key *key_find(const Key *keys, const char *name) {
  for (; keys && keys->name; keys++)
    if (!g_ascii_strcasecmp(keys->name, name)) return keys;
  return NULL;
}
