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
    {"size", KEY_VECTOR, IN_CASE(domain.size), "m", "The box's edges. Two entries make the case 2D.",
     .implied = "required, or fitted to `fluid_inside`", POSITIVE},
    {"origin", KEY_VECTOR, IN_CASE(domain.origin), "m", "The box's lowest corner.", .implied = "0"},
    {"spacing", KEY_NUMBER, IN_CASE(domain.spacing), "m", "The size of a cell, where `refine` makes it no finer.",
     POSITIVE},
    {"periodic", KEY_CHOICES, IN_CASE(domain.periodic), "", "The axes along which the flow repeats.", "()",
     .choices = WORDS("x", "y", "z")},
    {"fluid_inside", KEY_WORD, IN_CASE(domain.fluid_inside), "",
     "A shape or an STL of `bodies` that the fluid fills. All outside it is solid.", .implied = "none"},
    {0}};

static const Key carreau_yasuda_keys[] = {
    {"zero_shear", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.zero_shear), "Pa s", "The viscosity at rest.", POSITIVE},
    {"infinite_shear", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.infinite_shear), "Pa s", "That in very strong shear.",
     NOT_NEGATIVE},
    {"time", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.time), "s", "1 over the shear rate at which it begins to change.",
     POSITIVE},
    {"n", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.n), "", "The power law's index. Below 1 the fluid thins.",
     .above = 0, .most = 2},
    {"a", KEY_NUMBER, IN_CASE(fluid.carreau_yasuda.a), "", "How sharply it begins. Carreau's model has 2.", "2",
     .above = 0.1, .most = 20},
    {0}};

static const Key fluid_keys[] = {
    {"material", KEY_CHOICE, IN_CASE(fluid.material), "", "Gives the properties that `fluid` and `heat` leave out.",
     .implied = "none", .choices = WORDS("air", "water")},
    {"temperature", KEY_NUMBER, IN_CASE(fluid.temperature), "K", "That at which the material's properties are taken.",
     .implied = "293.15", .above = 0, .most = 1e30},
    {"density", KEY_NUMBER, IN_CASE(fluid.density), "kg/m³", "The density.", .implied = OF_MATERIAL, POSITIVE},
    {"kinematic_viscosity", KEY_NUMBER, IN_CASE(fluid.kinematic_viscosity), "m²/s", "The viscosity over the density.",
     .implied = OF_MATERIAL, POSITIVE, .alternative = "dynamic_viscosity", .third = "carreau_yasuda"},
    {"dynamic_viscosity", KEY_NUMBER, IN_CASE(fluid.dynamic_viscosity), "Pa s", "The viscosity.",
     .implied = OF_MATERIAL, POSITIVE, .alternative = "kinematic_viscosity", .third = "carreau_yasuda"},
    {"carreau_yasuda", KEY_GROUP, 0, "",
     "A viscosity that depends on the shear rate. Re and tau are those at 8 × velocity/length of `reference`.",
     .implied = "none", .members = carreau_yasuda_keys, .alternative = "kinematic_viscosity",
     .third = "dynamic_viscosity"},
    {0}};

static const Key reference_keys[] = {
    {"velocity", KEY_NUMBER, IN_CASE(reference.velocity), "m/s",
     "A typical speed. It sets Re, the coefficients and the time step.", POSITIVE},
    {"length", KEY_NUMBER, IN_CASE(reference.length), "m", "A typical length. It sets Re.", POSITIVE},
    {"area", KEY_NUMBER, IN_CASE(reference.area), "m² (m in 2D)",
     "The area in cd and cl. \"frontal\" measures the bodies' shadow along `drag`, before `rotate`. Parts beyond a "
     "face are left out, unless `rotate` turns them towards or away from it.",
     .implied = "length², or length in 2D", POSITIVE, .word = "frontal"},
    {"pressure", KEY_NUMBER, IN_CASE(reference.pressure), "Pa", "The pressure from which forces count.",
     .implied = "the outlets' level"},
    {"center", KEY_VECTOR, IN_CASE(reference.center), "m", "The point about which moments are taken.", .implied = "0"},
    {"drag", KEY_DIRECTION, IN_CASE(reference.drag), "", "The direction of cd.", "\"x\""},
    {"lift", KEY_DIRECTION, IN_CASE(reference.lift), "", "The direction of cl.", .implied = "y in 2D, z in 3D"},
    {0}};

static const Key time_keys[] = {
    {"end", KEY_NUMBER, IN_CASE(time.end), "s", "When the run ends.", .implied = "required without `steps`",
     NOT_NEGATIVE},
    {"steps", KEY_WHOLE, IN_CASE(time.steps), "", "The number of steps. It wins over `end`.", .implied = "from `end`",
     .above = -1, .most = 1e12},
    {"steady", KEY_NUMBER, IN_CASE(time.steady), "",
     "Ends the run once the flow, the results and any Windkessel have settled to within this share.",
     .implied = "never", .above = 0, .most = 1},
    {"ramp", KEY_NUMBER, IN_CASE(time.ramp), "s",
     "The time over which boundary values, spin and drive blend in from the initial flow.", "0", NOT_NEGATIVE},
    {"average_from", KEY_NUMBER, IN_CASE(time.average_from), "s", "When statistics and running means begin.",
     .implied = "half the run; with a waveform, the last cycle", NOT_NEGATIVE},
    {"history_every", KEY_NUMBER, IN_CASE(time.history_every), "s",
     "The time between rows of the history, and between samples of running means.",
     .implied = "length/velocity/20, and 50 steps at least; less in a short run, in creeping flow, and where a "
                "boundary changes faster; at most 100,000 rows",
     POSITIVE},
    {"checkpoint_every", KEY_NUMBER, IN_CASE(time.checkpoint_every), "s",
     "The time between checkpoints. With it there is also one at the end.", .implied = "only when the run is stopped",
     POSITIVE},
    {0}};

static const Key numerics_keys[] = {
    {"stencil", KEY_CHOICE, IN_CASE(numerics.stencil), "", "The lattice.",
     .implied = "D2Q9; in 3D D3Q19, or D3Q27 above a cell Reynolds number of 30 unless it is a laminar duct",
     .choices = stencil_names},
    {"collision", KEY_CHOICE, IN_CASE(numerics.collision), "", "The collision. `--load` adds others.",
     .implied = "regularized; on D3Q27 cumulant above a cell Reynolds number of 100", .choices = collision_names},
    {"magic", KEY_NUMBER, IN_CASE(numerics.magic), "", "The magic parameter of trt.", "0.1875", .above = 0,
     .most = 100},
    {"turbulence", KEY_CHOICE, IN_CASE(numerics.turbulence), "", "The model of eddies smaller than a cell.",
     .implied = "above a cell Reynolds number of 100: qr, or smagorinsky with a wall model or cs",
     .choices = turbulence_names},
    {"cs", KEY_NUMBER, IN_CASE(numerics.cs), "", "Smagorinsky's constant.", "0.1", .above = 0, .most = 1},
    {"wall_model", KEY_FLAG, IN_CASE(numerics.wall_model), "",
     "Takes friction from the law of the wall, on all walls that do not choose for themselves.",
     .implied = "true in 3D with modelled eddies, where the Reynolds number passes 2300 and y+ is expected to pass 11"},
    {"precision", KEY_CHOICE, IN_CASE(numerics.precision), "", "How the state is stored.",
     .implied = "fp32, or fp64 for a drive too gentle for it", .choices = precision_names},
    {"storage", KEY_CHOICE, IN_CASE(numerics.storage), "",
     "What is stored. Moments need the regularized or cumulant collision, in fp32 or fixed16. Sparse keeps the "
     "populations of the fluid alone.",
     .implied = "sparse where little of the box is fluid; or else moments on a GPU where they can be",
     .choices = storage_names},
    {"buffers", KEY_CHOICE, IN_CASE(numerics.buffers), "", "Two copies of the moments, or one with spare layers.",
     .implied = "double if it fits", .choices = buffers_names},
    {"lattice_velocity", KEY_NUMBER, IN_CASE(numerics.lattice_velocity), "",
     "The reference velocity in cells a step. It fixes the time step.", .implied = "0.05, or less as the flow needs",
     .above = 0, .most = 0.5, .alternative = "tau"},
    {"tau", KEY_NUMBER, IN_CASE(numerics.tau), "", "The viscous relaxation time in steps. It fixes the time step.",
     .implied = "from `lattice_velocity`", .above = 0.5, .most = 100, .alternative = "lattice_velocity"},
    {0}};

static const Key initial_keys[] = {{"velocity", KEY_FIELD_VECTOR, IN_CASE(initial.velocity), "m/s",
                                    "The velocity at the start.", .implied = "0", .variables = USES_SPACE},
                                   {"pressure", KEY_FIELD, IN_CASE(initial.pressure), "Pa",
                                    "The pressure at the start.", .implied = "the outlets' level",
                                    .variables = USES_SPACE},
                                   {0}};

static const Key drive_keys[] = {
    {"acceleration", KEY_VECTOR, IN_CASE(acceleration), "m/s²", "A uniform body force, for each unit of mass.",
     .implied = "0", .alternative = "mean_velocity"},
    {"mean_velocity", KEY_VECTOR, IN_CASE(mean_velocity), "m/s",
     "A mean over the fluid, which a force along it holds. That force is flow.acceleration.", .implied = "none",
     .alternative = "acceleration"},
    {0}};

static const Key sample_keys[] = {{"tolerance", KEY_NUMBER, IN_CASE(sample.tolerance), "",
                                   "Ends the run once the permeability is within this share of its final value.",
                                   "0.001", .above = 1e-12, .most = 0.5},
                                  {0}};

static const Key windkessel_keys[] = {
    {"proximal", KEY_NUMBER, IN_BOUNDARY(windkessel.proximal), "Pa s/m³", "The resistance before the compliance.",
     NOT_NEGATIVE},
    {"compliance", KEY_NUMBER, IN_BOUNDARY(windkessel.compliance), "m³/Pa",
     "It starts at initial.pressure, or else at `distal_pressure`.", NOT_NEGATIVE},
    {"distal", KEY_NUMBER, IN_BOUNDARY(windkessel.distal), "Pa s/m³", "The resistance behind it.", NOT_NEGATIVE},
    {"distal_pressure", KEY_NUMBER, IN_BOUNDARY(windkessel.distal_pressure), "Pa", "The pressure at the far end.", "0"},
    {0}};

static const Key waveform_keys[] = {{"formula", KEY_FIELD, IN_BOUNDARY(waveform.formula), "", "A formula of t.",
                                     .alternative = "file", .variables = USES_T},
                                    {"file", KEY_PATH, IN_BOUNDARY(waveform.file), "",
                                     "A CSV of seconds and factors, which are interpolated linearly.",
                                     .alternative = "formula"},
                                    {"period", KEY_NUMBER, IN_BOUNDARY(waveform.period), "s", "After which it repeats.",
                                     .implied = "from the file's first row to its last; a formula's own", POSITIVE},
                                    {0}};

static const Key boundary_keys[] = {
    {"type", KEY_CHOICE, IN_BOUNDARY(type), "", "What the boundary does.",
     .choices = WORDS("wall", "slip", "velocity", "pressure", "flow_rate", "windkessel")},
    {"on", KEY_CHOICES, IN_BOUNDARY(faces), "", "A face of the box, or a list of them.", .choices = face_names,
     .alternative = "near"},
    {"near", KEY_VECTOR, IN_BOUNDARY(near), "m",
     "A point by an opening of the body that holds the fluid. `whorl check` lists them.", .alternative = "on"},
    {"where", KEY_FIELD, IN_BOUNDARY(where), "", "Narrows it to the patch on which this formula is true.",
     .implied = "what no patch takes", .variables = USES_SPACE},
    {"velocity", KEY_FIELD_VECTOR, IN_BOUNDARY(velocity), "m/s", "The velocity of the wall or of the inflow.",
     .implied = "0 for a wall", .only = "wall velocity", .needed_by = "velocity", .variables = USES_SPACE | USES_T},
    {"pressure", KEY_FIELD, IN_BOUNDARY(pressure), "Pa", "The pressure on the opening.", .only = "pressure",
     .variables = USES_SPACE | USES_T},
    {"flow_rate", KEY_FIELD, IN_BOUNDARY(flow_rate), "m³/s (m²/s in 2D)", "What flows in. It may use t.",
     .only = "flow_rate", .variables = USES_T},
    {"profile", KEY_CHOICE, IN_BOUNDARY(profile), "",
     "How that is spread: evenly, or as in a long duct of the opening's shape, in steady or in pulsing flow.",
     "\"parabolic\"", .choices = WORDS("flat", "parabolic", "womersley"), .only = "flow_rate"},
    {"windkessel", KEY_GROUP, 0, "", "The vessels beyond an outlet, as two resistances and a compliance.",
     .only = "windkessel", .members = windkessel_keys},
    {"waveform", KEY_GROUP, 0, "", "Multiplies the velocity, flow rate or pressure. A bare value stands for `formula`.",
     .implied = "1", .only = "wall velocity pressure flow_rate", .members = waveform_keys, .shorthand = "formula"},
    {"sponge", KEY_NUMBER, IN_BOUNDARY(sponge), "m",
     "The thickness of a layer before the face in which the viscosity rises.", "0", NOT_NEGATIVE, .only = "pressure"},
    {"absorbing", KEY_FLAG, IN_BOUNDARY(absorbing), "",
     "Lets sound leave. The pressure is then held as a mean over the face.",
     .implied = "true with a steady inlet, if all outlets lie on one face; never on a patch, a vessel, or a domain 15 "
                "times as long as wide",
     .only = "pressure"},
    {"wall_model", KEY_FLAG, IN_BOUNDARY(law.modelled), "", "Takes friction from the law of the wall.",
     .implied = "true with `roughness`, or else numerics.wall_model", .only = "wall"},
    {"roughness", KEY_NUMBER, IN_BOUNDARY(law.roughness), "m",
     "The roughness length z0: a 30th of the size of sand grains.", .implied = "smooth", NOT_NEGATIVE, .only = "wall"},
    {0}};

static const Key spin_keys[] = {{"center", KEY_VECTOR, IN_BODY(spin.center), "m", "A point on the axis."},
                                {"axis", KEY_DIRECTION, IN_BODY(spin.axis), "", "The axis.", "\"z\""},
                                {"rate", KEY_NUMBER, IN_BODY(spin.rate), "rad/s", "The right-handed rate."},
                                {"surface_only", KEY_FLAG, IN_BODY(spin.surface_only), "",
                                 "Allows a shape that is not round about the axis, such as a wheel with a tread.",
                                 "false"},
                                {0}};

static const Key body_keys[] = {
    SHAPE_KEYS,
    {"image", KEY_PATH, IN_BODY(image), "",
     "A scan: a raw file, a TIFF stack, an NRRD, or a folder of PNG or TIFF slices. Its corner is at the origin.",
     .implied = "none", .alternative = "shape", .third = "stl"},
    {"voxel_size", KEY_NUMBER, IN_BODY(voxel_size), "m",
     "The edge of a voxel along x. Its shape is a cube, unless the file states another.", POSITIVE, .only = "image"},
    {"pore", KEY_NUMBER, IN_BODY(pore), "", "The stored value that is fluid. All others are solid.", .only = "image",
     .alternative = "threshold"},
    {"threshold", KEY_NUMBER, IN_BODY(threshold), "", "Stored values below this are fluid.", .only = "image",
     .alternative = "pore"},
    {"dims", KEY_VECTOR, IN_BODY(dims), "voxels", "The size of a raw file, x fastest.",
     .implied = "required for a raw file", .above = 0, .most = 1e6, .only = "image"},
    {"bits", KEY_WHOLE, IN_BODY(bits), "", "Of each voxel of a raw file: 8, or 16 little-endian.", .implied = "8",
     .above = 0, .most = 16, .only = "image"},
    {"sheet", KEY_FLAG, IN_BODY(sheet), "", "Leaves fluid on both sides of the surface.", "false", .only = "stl"},
    {"spin", KEY_GROUP, 0, "", "Moves the surface along itself, as on a wheel. The shape stays where it is.",
     .implied = "at rest", .members = spin_keys},
    {"wall_model", KEY_FLAG, IN_BODY(law.modelled), "", "Takes friction from the law of the wall.",
     .implied = "true with `roughness`, or else numerics.wall_model"},
    {"roughness", KEY_NUMBER, IN_BODY(law.roughness), "m",
     "The roughness length z0: a 30th of the size of sand grains.", .implied = "smooth", NOT_NEGATIVE},
    {0}};

static const Key refine_keys[] = {
    {"level", KEY_WHOLE, offsetof(Refinement, level), "",
     "How often the spacing and the time step are halved. The levels below it are laid around it as needed.",
     .above = 0, .most = 10},
    {"min", KEY_VECTOR, offsetof(Refinement, min), "m", "The lowest corner of a box.", .alternative = "around"},
    {"max", KEY_VECTOR, offsetof(Refinement, max), "m", "The highest corner of a box.", .alternative = "around"},
    {"around", KEY_WORD, offsetof(Refinement, around), "", "A body to lay a shell around.", .alternative = "min"},
    {"distance", KEY_NUMBER, offsetof(Refinement, distance), "m", "How far the shell reaches from the body's surface.",
     POSITIVE, .alternative = "min"},
    {0}};

static const Key probe_keys[] = {
    {"", KEY_VECTOR, offsetof(Probe, at), "m", "A point. One on a wall is extrapolated from the fluid."}, {0}};

static const Key above_keys[] = {
    {"quantity", KEY_WORD, IN_OUTPUT(above.quantity), "", "The quantity to test. A vector is tested by its length."},
    {"value", KEY_NUMBER, IN_OUTPUT(above.value), "the quantity's", "The threshold."},
    {"absolute", KEY_FLAG, IN_OUTPUT(above.absolute), "", "Tests the quantity without its sign.", "false"},
    {0}};

static const Key output_keys[] = {
    {"type", KEY_CHOICE, IN_OUTPUT(type), "", "What is written.",
     .choices = WORDS("volume", "slice", "line", "points", "clusters", "surface")},
    {"every", KEY_NUMBER, IN_OUTPUT(every), "s", "The time between files.", .implied = "once, at the end", POSITIVE},
    {"quantities", KEY_WORDS, IN_OUTPUT(quantities), "",
     "Any of velocity, speed, pressure, vorticity, q_criterion, strain_rate, reynolds_stress, temperature and the "
     "species; on a surface, any of "
     "cp, pressure, wall_shear_stress and y_plus, which are all its default, and tawss and osi. mean_, rms_ or max_ "
     "before a name gives that over the averaging time.",
     "(\"velocity\", \"pressure\")", .only = "volume slice line points surface"},
    {"on", KEY_WORD, IN_OUTPUT(on), "", "The body or wall boundary to show.", .only = "surface"},
    {"min", KEY_VECTOR, IN_OUTPUT(min), "m", "The lowest corner of the part to write.", .implied = "the domain's",
     .only = "volume slice"},
    {"max", KEY_VECTOR, IN_OUTPUT(max), "m", "The highest corner of the part to write.", .implied = "the domain's",
     .only = "volume slice"},
    {"stride", KEY_SPREAD, IN_OUTPUT(stride), "cells", "Writes one cell in so many, along each axis.", "1", .above = 0,
     .most = 1e6, .only = "volume slice"},
    {"normal", KEY_DIRECTION, IN_OUTPUT(normal), "", "The axis across the slice.", "\"z\"", .only = "slice"},
    {"at", KEY_SPREAD, IN_OUTPUT(at), "m",
     "A coordinate along the normal, or a point. The nearest layer of cells is written.", .implied = "the middle",
     .only = "slice"},
    {"png", KEY_FLAG, IN_OUTPUT(png), "", "Also draws the first quantity.", "false", .only = "slice"},
    {"range", KEY_INTERVAL, IN_OUTPUT(range), "the quantity's", "The ends of the colour bar.",
     .implied = "fitted to each frame", .only = "slice"},
    {"from", KEY_VECTOR, IN_OUTPUT(from), "m", "The first point.", .only = "line"},
    {"to", KEY_VECTOR, IN_OUTPUT(to), "m", "The last point.", .only = "line"},
    {"points", KEY_WHOLE, IN_OUTPUT(points), "", "The number of points.",
     .implied = "one for each of the finest cells' length", .above = 1, .most = 100000, .only = "line"},
    {"above", KEY_GROUP, 0, "", "Which cells count.", .only = "points clusters", .members = above_keys},
    {"min_volume", KEY_NUMBER, IN_OUTPUT(min_volume), "m³ (m² in 2D)", "Leaves out smaller clusters.", "0",
     NOT_NEGATIVE, .only = "clusters"},
    {0}};

static const Key beside_outputs[] = {{"final", KEY_FLAG, IN_CASE(final), "", "Writes final.vtk and final.png.", "true"},
                                     {0}};

const Key flow_keys[] = {
    {"constants", KEY_CONSTANTS, 0, "", "Any names, for formulas and for sweeps with --set. They may use each other.",
     "{}"},
    {"domain", KEY_GROUP, 0, "", "The box that the fluid fills.", .members = domain_keys},
    {"fluid", KEY_GROUP, 0, "", "What flows.", .members = fluid_keys},
    {"reference", KEY_GROUP, 0, "", "The flow's scales.", .members = reference_keys},
    {"time", KEY_GROUP, 0, "", "How long to run, and when to measure.", .members = time_keys},
    {"numerics", KEY_GROUP, 0, "", "All optional. `whorl check` says what was chosen, and why.", "{}",
     .members = numerics_keys},
    {"initial", KEY_GROUP, 0, "", "The flow at the start, as numbers or formulas of x, y and z.", "{}",
     .members = initial_keys},
    {"drive", KEY_GROUP, 0, "", "What pushes the whole fluid.", "{}", .members = drive_keys},
    {"sample", KEY_GROUP, 0, "",
     "Measures the permeability along the axis of drive.acceleration, as `whorl permeability` does.", .implied = "none",
     .members = sample_keys},
    {"gravity", KEY_VECTOR, IN_CASE(gravity), "m/s²",
     "A vector, in m/s². It acts through buoyancy and on particles; the hydrostatic pressure is left out.",
     .implied = "0"},
    {"boundaries", KEY_NAMED, IN_CASE(boundaries), "",
     "The box's faces, and a vessel's openings. A face that none names is a wall at rest. Values may use x, y, z and "
     "t.",
     "{}", .members = boundary_keys, .item_bytes = sizeof(Boundary)},
    {"bodies", KEY_NAMED, IN_CASE(bodies), "", "Solids in the flow.", "{}", .members = body_keys,
     .item_bytes = sizeof(Body)},
    {"refine", KEY_NAMED, IN_CASE(refinements), "", "Where the cells are finer than domain.spacing.", "{}",
     .members = refine_keys, .item_bytes = sizeof(Refinement)},
    {"probes", KEY_NAMED, IN_CASE(probes), "", "Points whose velocity and pressure are results.", "{}",
     .members = probe_keys, .item_bytes = sizeof(Probe)},
    {"outputs", KEY_NAMED, IN_CASE(outputs), "", "Files to write.", "{}", .members = output_keys,
     .item_bytes = sizeof(OutputSpec), .beside = beside_outputs},
    {0}};

const Key *key_find(const Key *keys, const char *name) {
  for (; keys && keys->name; keys++)
    if (!g_ascii_strcasecmp(keys->name, name)) return keys;
  return NULL;
}
