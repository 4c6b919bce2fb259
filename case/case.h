/* A case as plain structs, in SI units. case/keys.c says what each member means. */
#pragma once
#include "case/formula.h"
#include "case/node.h"
#include "lattice/kernels.h"

/* The first member of everything that has a name. */
typedef struct {
  const char *name;
  const Node *node; /* for node_given and node_fail */
} Named;

typedef struct {
  bool modelled;    /* the key `wall_model`; valid only if the case gives it */
  double roughness; /* the roughness length z0, in m */
  bool tripped;     /* its boundary layer is turbulent from the start */
} WallLaw;

/* Returns the key by which a surface asks for the wall model, or NULL. */
static inline const char *wall_law_key(WallLaw law) {
  return law.modelled ? "wall_model" : law.roughness > 0 ? "roughness" : law.tripped ? "tripped" : NULL;
}

/* Once a case is read, a flow rate has the type BOUNDARY_VELOCITY and a Windkessel BOUNDARY_PRESSURE. The flags
 * has_flow_rate and has_windkessel then tell them apart. */
typedef enum {
  BOUNDARY_WALL,
  BOUNDARY_SLIP,
  BOUNDARY_VELOCITY,
  BOUNDARY_PRESSURE,
  BOUNDARY_FLOW_RATE,
  BOUNDARY_WINDKESSEL
} BoundaryType;
typedef enum { PROFILE_FLAT, PROFILE_PARABOLIC, PROFILE_WOMERSLEY } Profile;

typedef struct {
  Expression formula;
  const char *file;
  double period; /* in s, given or detected; 0 if the waveform does not repeat */
  GArray *knots; /* double: the file's rows, as pairs of a time and a factor */
} Waveform;

typedef struct {
  Named is;
  int type;       /* BoundaryType */
  unsigned faces; /* bit 2 * axis for the lower face, and the next for the upper */
  Vec near;       /* a point near a vessel's opening; used if `faces` is 0 */
  Expression where, velocity[3], pressure, flow_rate;
  bool has_flow_rate, has_windkessel;
  bool is_opening; /* a pressure boundary whose links follow operators/opening.h, and not the rule of a face */
  int profile;     /* Profile */
  struct {
    double proximal, compliance, distal, distal_pressure;
  } windkessel;
  Waveform waveform;
  double sponge;
  bool absorbing, total;
  WallLaw law;
} Boundary;

/* Returns whether the boundary is an inlet or an outlet. */
static inline bool boundary_is_open(const Boundary *b) { return b->type >= BOUNDARY_VELOCITY; }

typedef enum { SHAPE_SPHERE, SHAPE_CYLINDER, SHAPE_BOX } ShapeKind;

typedef struct {
  Named is;
  int shape;               /* ShapeKind */
  const char *stl, *image; /* absolute paths; with neither it is a shape */
  double voxel_size, pore, threshold, bits;
  Vec dims;
  bool sheet;
  Vec center, axis, min, max;
  double radius, length;
  Vec scale, rotate, translate;
  struct {
    Vec center, axis;
    Expression formula; /* of the rate */
    double rate;        /* 0 if the formula uses t */
    bool surface_only;
  } spin;
  WallLaw law;
  guint index;     /* among all bodies of the file */
  bool is_terrain; /* heights in an atmosphere count from its surface */
  bool conducts;   /* it conducts heat, so it needs no cell or link */
  Bounds swept;    /* if it moves: a box in m that it stays in */
  /* setup/laminar_bodies.c sets these. */
  bool is_laminar;       /* it has no wall model */
  Vec stream;            /* the direction of the open stream that it lies in, or zero */
  double front;          /* where its boundary layer starts along that stream, in m; -infinity if it starts outside */
  double laminar_length; /* in m; 0 if the layer is turbulent from its start */
} Body;

typedef struct {
  Named is;
  double level;
  Vec min, max;
  const char *around;
  double distance;
} Refinement;

typedef struct {
  Named is;
  Vec at;
} Probe;

typedef enum {
  OUTPUT_VOLUME,
  OUTPUT_SLICE,
  OUTPUT_LINE,
  OUTPUT_POINTS,
  OUTPUT_CLUSTERS,
  OUTPUT_SURFACE,
  OUTPUT_PICTURE,
  OUTPUT_MAP,
  OUTPUT_PARTICLES,    /* added by the particle and tracer models; a case cannot ask for it by `type` */
  OUTPUT_PHASE_SURFACE /* what a surface becomes if it is on `liquid` or `second_fluid` */
} OutputType;

/* One thing that a picture shows. */
typedef struct {
  Named is;
  const char *surface, *iso, *color; /* without a `color` it is plain */
  double value, streamlines, at;     /* `value` and `at` are NaN where Whorl chooses them */
  int slice;                         /* an axis */
  bool is_slice;
  bool is_phase;   /* `iso` is `liquid` or `second_fluid`, which is drawn as a body of fluid */
  bool all_bodies; /* in place of `surface`: those that the fluid flows round */
  Vec range;
} Shown;

static inline bool shown_is_wall(const Shown *item) { return item->surface || item->all_bodies; }

/* Returns where to report a fault in one of an item's keys. */
static inline const Node *shown_node(const Shown *item, const char *key) {
  return item->is.node && node_find(item->is.node, key) ? node_find(item->is.node, key) : item->is.node;
}

typedef struct OutputSpec {
  Named is;
  int type; /* OutputType */
  double every;
  struct {
    double period, at;
  } phase;
  const Node *quantities; /* a list of words */
  Vec min, max, stride;
  Vec normal, at;
  bool png;
  Vec range;
  Vec from, to;
  double points;
  double height, spacing;
  struct {
    const char *quantity;
    double value;
    bool absolute;
  } above;
  double min_volume;
  const char *on;
  GPtrArray *show; /* Shown */
  struct {
    Vec from, to;
  } camera;
  Vec pixels;
  const struct OutputSpec *picture; /* for a surface that writes no file: the picture that it colours */
} OutputSpec;

typedef struct {
  double zero_shear, infinite_shear, time, n, a;
} CarreauYasuda;

/* Returns the viscosity in Pa s at a shear rate in 1/s (Yasuda, Armstrong and Cohen 1981). */
static inline double carreau_yasuda_viscosity(const CarreauYasuda *m, double shear_rate) {
  return m->infinite_shear +
         (m->zero_shear - m->infinite_shear) * pow(1 + pow(m->time * shear_rate, m->a), (m->n - 1) / m->a);
}

/* A power law is the same without a yield stress. */
typedef struct {
  double yield_stress, consistency, n;
} HerschelBulkley;

typedef enum { TURBULENCE_NONE, TURBULENCE_SMAGORINSKY, TURBULENCE_QR } Turbulence;
typedef enum { MATERIAL_AIR, MATERIAL_WATER } Material;
typedef enum { BUFFERS_DOUBLE, BUFFERS_SHARED } Buffers;

/* What the set-up and earlier attempts to run have shown about a case. Checkpoints store it. */
typedef struct {
  double time_step;   /* the longest acceptable time step, in s; 0 if nothing limits it */
  char reason[160];   /* the cause of that limit, in words */
  double mean_speed;  /* of the flow along a straight passage, in m/s, if reference.velocity is well above it; or 0 */
  int restarts;       /* how often the run began again with a shorter step */
  double exceeded_at; /* when the last attempt passed the lattice's limits, in s */
  bool is_final;      /* a shorter step did not help, so the run does not begin again */
  /* The run was resumed from a checkpoint of format 1, and retains that format's conventions: the density includes the
   * hydrostatic pressure, and inlets are rounded to whole cells. */
  bool began_in_format_1;
} Findings;

/* The neutral surface layer. Its mean speed is u* ln(1 + z / z0) / kappa, at the height z above the ground. */
typedef struct {
  double speed, height, roughness, direction;
  const char *terrain;
  Vec stream;      /* the unit vector along which the wind blows */
  double friction; /* the friction velocity u*, in m/s */
  GroundMap ground;
} Atmosphere;

static inline double atmosphere_speed(const Atmosphere *air, double height) {
  return air->speed * log1p(MAX(height, 0) / air->roughness) / log1p(air->height / air->roughness);
}

enum { MAX_MODELS = 16 };

/* What the models of a case ask of the flow solver. Each adds to it while its keys are checked. */
typedef struct {
  double diffusivity;     /* the greatest diffusivity, in m²/s, which limits the time step */
  double speed;           /* the greatest that they impose, in m/s */
  const Node *fastest;    /* the key that imposes that speed */
  double period;          /* the shortest period of an oscillating body, in s, or 0 */
  double last_start;      /* the time in s at which a model begins something, before which nothing is steady */
  bool flow_through_time; /* something moves with the flow, so even a creeping flow needs L / U to settle */
  bool free_bodies;       /* the flow moves bodies, so it needs that long to settle itself */
  bool sides;             /* a model needs the links along the axes, with their normals */
  bool whole_cells;       /* the domain's walls must lie on the faces of cells */
  bool solids_conduct;    /* so a wall that only a body touches has a use */
  bool draws_in;          /* something sucks fluid in through the pressure boundaries */
  bool obstructs;         /* something besides the bodies stands in the flow */
  bool whole_meshes;      /* every rank needs all triangles of the fixed bodies */
  bool gravity;           /* a model uses the key `gravity` */
  /* The key of the model whose phase fills a part of the domain, or NULL. It also names that phase's field and results.
   * Such a model steps the flow itself, and gravity is then a force on the lattice. */
  const char *phase;
  const double *gas_pressure;  /* in Pa, above a free surface; NULL if fluid fills the whole domain */
  double second_density;       /* of a phase that is a second fluid, in kg/m³, or 0 */
  GPtrArray *formulas;         /* Expression: the models' formulas that depend on time */
  GPtrArray *carried_formulas; /* those of them that only change what the flow carries */
  GPtrArray *items;            /* Named: the models' items whose names appear in results or files */
  GPtrArray *field_names;      /* char *: the names of the models' fields, which outputs can ask for */
} ModelNeeds;

typedef struct {
  Node *root;
  int dimensions;
  GArray *constants; /* Constant; the array ends with one that has no name */
  struct {
    Vec size, origin;
    double spacing, cells; /* meshing/budget.h turns a budget of cells into a spacing */
    unsigned periodic;     /* a bit for each axis */
    const char *fluid_inside;
    Vec fluid_at;
    bool is_in_part; /* the case gives fluid_at */
  } domain;
  struct Passage *passage; /* the space round fluid_at, once domain_fit has found it */
  void (*free_passage)(struct Passage *passage);
  const Body *container; /* the body that domain.fluid_inside names, or NULL */
  struct {
    /* With a rheology, the two viscosities are those at the reference shear rate. */
    double density, kinematic_viscosity, dynamic_viscosity;
    CarreauYasuda carreau_yasuda;
    HerschelBulkley herschel_bulkley;
    int material; /* Material; valid only if the case gives it */
    double temperature;
  } fluid;
  struct {
    double velocity, length, area, pressure; /* the area is NaN for "frontal" */
    Vec center, drag, lift;
  } reference;
  struct {
    double end, steps, steady, drag_tolerance, ramp, average_from, history_every, checkpoint_every;
  } time;
  struct {
    int stencil, collision, turbulence, precision, storage, buffers;
    double cs, magic, lattice_velocity, tau;
    bool wall_model, backscatter, frozen_flow;
  } numerics;
  struct {
    Expression velocity[3], pressure;
  } initial;
  struct {
    double tolerance; /* 0 unless the case measures a permeability */
    int axis;         /* the axis of the permeability */
  } sample;
  double period; /* the common period of all waveforms, in s, or 0 if they have none */
  Vec acceleration, mean_velocity;
  Expression gravity_formula[3];
  Vec gravity;                  /* at the start */
  const Atmosphere *atmosphere; /* or NULL */
  GPtrArray *boundaries, *bodies, *refinements, *probes, *outputs;
  GPtrArray *moving_bodies;         /* those that a model has taken from `bodies` */
  GPtrArray *lists;                 /* every list of named items, the models' too, which the case frees */
  void *model_settings[MAX_MODELS]; /* by row of the table of models */
  ModelNeeds needs;
  int finest_level;
  Findings found;
  bool final;
  OutputSpec view;   /* what the report shows in 3D; it has no name if there is none */
  bool may_pass_end; /* a program that calls the library may step beyond time.end */
} Case;

void case_free(Case *c);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_free)

/* Adds a default value, written in the file's syntax, to a group. Returns the new node, which the group owns. */
Node *case_put_default(Node *group, const char *name, const char *text);

/* Records a default that was worked out, so that the saved case has it. The value is in the file's syntax. */
void case_note_default(Case *c, const char *path, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Sets a number and notes it as a default, unless the case gives it. */
void case_fill_default(Case *c, const char *path, double *member, double value);

/* Returns a vector in the file's syntax, exact to the last bit. The caller frees the text. */
char *case_vector_text(const Case *c, Vec v);

/* Returns the acceleration of gravity at a time in s. */
Vec case_gravity_at(const Case *c, double time);
/* Returns the axis along which gravity is greatest at the start, or else the last. */
int case_vertical_axis(const Case *c);

static inline const Boundary *case_boundary(const Case *c, guint index) { return c->boundaries->pdata[index]; }
static inline const Body *case_body(const Case *c, guint index) { return c->bodies->pdata[index]; }
static inline const Body *case_moving_body(const Case *c, guint index) { return c->moving_bodies->pdata[index]; }
static inline const Refinement *case_refinement(const Case *c, guint index) { return c->refinements->pdata[index]; }

static inline bool shown_has_body(const Shown *item, const Case *c, const Body *body) {
  return item->all_bodies ? !body->image && body != c->container : !g_strcmp0(item->surface, body->is.name);
}

/* The speed in m/s that the time step and the numerics are chosen for. */
static inline double case_flow_speed(const Case *c) {
  return c->found.mean_speed > 0 ? c->found.mean_speed : c->reference.velocity;
}

static inline bool case_has_free_surface(const Case *c) { return c->needs.gas_pressure; }

/* Whether the fluid lies within a vessel, or in the passage of a part. */
static inline bool case_is_internal(const Case *c) { return c->container || c->domain.is_in_part; }

/* Whether the fluid fills an empty box or a cylinder, whose walls are at rest and whose faces have no patches. */
bool case_is_plain_passage(const Case *c);

static inline bool case_has_material(const Case *c) { return node_given(c->root, "fluid.material"); }

static inline bool case_measures_permeability(const Case *c) { return c->sample.tolerance > 0; }
static inline bool case_has_rheology(const Case *c) {
  return c->fluid.carreau_yasuda.zero_shear > 0 || c->fluid.herschel_bulkley.consistency > 0;
}

/* Returns the key that gives the rheology. */
static inline const char *case_rheology_key(const Case *c) {
  return node_given(c->root, "fluid.herschel_bulkley") ? "fluid.herschel_bulkley"
         : node_given(c->root, "fluid.power_law")      ? "fluid.power_law"
                                                       : "fluid.carreau_yasuda";
}

/* Returns the rheology's viscosity in Pa s at a shear rate in 1/s. */
static inline double case_viscosity_at(const Case *c, double shear_rate) {
  const HerschelBulkley *law = &c->fluid.herschel_bulkley;
  return law->consistency > 0 ? law->yield_stress / shear_rate + law->consistency * pow(shear_rate, law->n - 1)
                              : carreau_yasuda_viscosity(&c->fluid.carreau_yasuda, shear_rate);
}

static inline bool case_has_boundary(const Case *c, BoundaryType type) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == (int)type) return true;
  return false;
}

/* Returns whether the case has neither an inlet nor an outlet. */
static inline bool case_is_closed(const Case *c) {
  return !case_has_boundary(c, BOUNDARY_VELOCITY) && !case_has_boundary(c, BOUNDARY_PRESSURE);
}

/* Returns whether controls/opening_pressure.c corrects this boundary's mean pressure error. */
static inline bool boundary_has_pressure_correction(const Case *c, const Boundary *b) {
  return !case_has_free_surface(c) && (b->is_opening || (b->type == BOUNDARY_PRESSURE && !b->absorbing &&
                                                         !c->found.began_in_format_1 && !c->needs.phase));
}

/* Returns how far the wall on the upper face of an axis lies beyond the last cell, in cells. Returns 0 where the face
 * moves to fit the cells instead, as it does unless all of it is a wall at rest. */
double case_wall_offset(const Case *c, int axis);

static inline bool case_has_image(const Case *c) {
  for (guint i = 0; i < c->bodies->len; i++)
    if (case_body(c, i)->image) return true;
  return false;
}

/* Returns the first inlet that lies on a face of the domain, or NULL. */
static inline const Boundary *case_first_inlet(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_VELOCITY && case_boundary(c, i)->faces) return case_boundary(c, i);
  return NULL;
}
