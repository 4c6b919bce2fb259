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
  bool modelled; /* it counts only if the case gives it */
  double roughness;
} WallLaw;

/* Once a case is read, the last two are kinds of the two before them. */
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
  double period; /* given or found; 0 if it has none */
  GArray *knots; /* the file's times and factors, in turn */
} Waveform;

typedef struct {
  Named is;
  int type;       /* BoundaryType */
  unsigned faces; /* bit 2 * axis for the lower face, and the next for the upper */
  Vec near;       /* without faces */
  Expression where, velocity[3], pressure, flow_rate;
  bool has_flow_rate, has_windkessel;
  bool is_opening; /* a pressure boundary whose links follow operators/opening.h, and not the rule of a face */
  int profile;     /* Profile */
  struct {
    double proximal, compliance, distal, distal_pressure;
  } windkessel;
  Waveform waveform;
  double sponge;
  bool absorbing;
  WallLaw law;
} Boundary;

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
    double rate;
    bool surface_only;
  } spin;
  WallLaw law;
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
  OUTPUT_PARTICLES /* of particles or tracers, which no key names */
} OutputType;

typedef struct {
  Named is;
  int type; /* OutputType */
  double every;
  const Node *quantities; /* a list of words */
  Vec min, max, stride;
  Vec normal, at;
  bool png;
  Vec range;
  Vec from, to;
  double points;
  struct {
    const char *quantity;
    double value;
    bool absolute;
  } above;
  double min_volume;
  const char *on;
} OutputSpec;

typedef struct {
  double zero_shear, infinite_shear, time, n, a;
} CarreauYasuda;

/* In Pa s (Yasuda, Armstrong and Cohen 1981). */
static inline double carreau_yasuda_viscosity(const CarreauYasuda *m, double shear_rate) {
  return m->infinite_shear +
         (m->zero_shear - m->infinite_shear) * pow(1 + pow(m->time * shear_rate, m->a), (m->n - 1) / m->a);
}

typedef enum { TURBULENCE_NONE, TURBULENCE_SMAGORINSKY, TURBULENCE_QR } Turbulence;
typedef enum { MATERIAL_AIR, MATERIAL_WATER } Material;
typedef enum { BUFFERS_DOUBLE, BUFFERS_SHARED } Buffers;

/* What setting a case up and running it have shown, beyond its file. A checkpoint keeps it. */
typedef struct {
  double time_step; /* the longest that will do, in s; 0 if nothing limits it */
  char reason[160];
  int restarts;       /* how often the run began again with a shorter step */
  double exceeded_at; /* when the last attempt passed the lattice's limits, in s */
  bool is_final;      /* a shorter step did not help */
  /* Its state holds the hydrostatic pressure, and the flow of inlets that were rounded to cells. It goes on so. */
  bool began_in_format_1;
} Findings;

enum { MAX_MODELS = 16 };

/* What the models of a case ask of the flow solver. Each adds to it while its keys are checked. */
typedef struct {
  double diffusivity;     /* the greatest, in m²/s, which limits the time step */
  bool flow_through_time; /* something moves with the flow, so even a creeping flow needs L / U to settle */
  bool sides;             /* the links along the axes, with their normals */
  bool whole_cells;       /* the domain's walls must lie on the faces of cells */
  bool gravity;           /* something feels it */
  GPtrArray *formulas;    /* Expression: those that depend on the time */
  GPtrArray *items;       /* Named: whatever names results or files */
  GPtrArray *field_names; /* text: the fields that outputs can ask for */
} ModelNeeds;

typedef struct {
  Node *root;
  int dimensions;
  GArray *constants; /* Constant, and after them one with no name */
  struct {
    Vec size, origin;
    double spacing;
    unsigned periodic; /* a bit for each axis */
    const char *fluid_inside;
  } domain;
  const Body *container; /* the body that it names, or NULL */
  struct {
    double density, kinematic_viscosity, dynamic_viscosity; /* with the next, those at the reference shear rate */
    CarreauYasuda carreau_yasuda;
    int material; /* Material; it counts only if the case gives it */
    double temperature;
  } fluid;
  struct {
    double velocity, length, area, pressure; /* the area is NaN for "frontal" */
    Vec center, drag, lift;
  } reference;
  struct {
    double end, steps, steady, ramp, average_from, history_every, checkpoint_every;
  } time;
  struct {
    int stencil, collision, turbulence, precision, storage, buffers;
    double cs, magic, lattice_velocity, tau;
    bool wall_model;
  } numerics;
  struct {
    Expression velocity[3], pressure;
  } initial;
  struct {
    double tolerance; /* 0 in a case that is no sample */
    int axis;
  } sample;
  double period; /* of all the waveforms together, or 0 */
  Vec acceleration, mean_velocity, gravity;
  GPtrArray *boundaries, *bodies, *refinements, *probes, *outputs;
  GPtrArray *lists;                 /* every list of named items, the models' too, which the case frees */
  void *model_settings[MAX_MODELS]; /* by row of the table of models */
  ModelNeeds needs;
  int finest_level;
  Findings found;
  bool final;
  bool may_pass_end; /* a program that calls the library may step on */
} Case;

void case_free(Case *c);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_free)

/* Adds a default, in the file's syntax, to a group. */
Node *case_put_default(Node *group, const char *name, const char *text);

/* Records a default that was worked out, so that the saved case has it. The value is in the file's syntax. */
void case_note_default(Case *c, const char *path, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Sets a number and notes it as a default, unless the case gives it. */
void case_fill_default(Case *c, const char *path, double *member, double value);

/* A vector in the file's syntax, to the last bit. Free it. */
char *case_vector_text(const Case *c, Vec v);

static inline const Boundary *case_boundary(const Case *c, guint index) { return c->boundaries->pdata[index]; }
static inline const Body *case_body(const Case *c, guint index) { return c->bodies->pdata[index]; }
static inline const Refinement *case_refinement(const Case *c, guint index) { return c->refinements->pdata[index]; }

static inline bool case_has_material(const Case *c) { return node_given(c->root, "fluid.material"); }

static inline bool case_measures_permeability(const Case *c) { return c->sample.tolerance > 0; }
static inline bool case_has_rheology(const Case *c) { return c->fluid.carreau_yasuda.zero_shear > 0; }

static inline bool case_has_boundary(const Case *c, BoundaryType type) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == (int)type) return true;
  return false;
}

static inline bool case_is_closed(const Case *c) {
  return !case_has_boundary(c, BOUNDARY_VELOCITY) && !case_has_boundary(c, BOUNDARY_PRESSURE);
}

/* Whether the mean miss of its pressure is made up for; see controls/opening_pressure.c. */
static inline bool boundary_has_pressure_correction(const Case *c, const Boundary *b) {
  return b->is_opening ||
         (b->type == BOUNDARY_PRESSURE && !b->absorbing && !c->finest_level && !c->found.began_in_format_1);
}

/* By how many cells the wall on the upper face of an axis lies beyond the last cell. 0 for a face that is not all wall
 * at rest, which moves to fit the cells. */
double case_wall_offset(const Case *c, int axis);

static inline bool case_has_image(const Case *c) {
  for (guint i = 0; i < c->bodies->len; i++)
    if (case_body(c, i)->image) return true;
  return false;
}
