/* The flow's state on a rank's device: a Solver for the whole domain, with a Lattice for its block of each grid. */
#pragma once
#include "comm/communicator.h"
#include "comm/remote_buffer.h"
#include "io/archive.h"
#include "lattice/field.h"
#include "lattice/wet_cells.h"
#include "setup/setup.h"
#include "solver/controller.h"
#include "solver/timings.h"

/* A storage's step is a list of stages. All ranks have the same list. */
typedef struct {
  const char *name; /* the column of timings.csv; NULL for a stage that only orders the others */
  void (*queue)(Lattice *lattice, Stream stream);
  bool on_side; /* it works on the side stream */
  bool
      applies_links; /* and the old state is still there, so a model's stage that is `beside_sweep` may wait till now */
} Stage;

/* How a lattice holds its cells: as populations, as moments, or as populations of the fluid alone. */
typedef struct {
  size_t state_bytes; /* the size of its private struct, Lattice.storage_state */
  void (*create)(Lattice *lattice);
  void (*free)(Lattice *lattice);                 /* may be NULL */
  Columns (*columns)(const Lattice *lattice);     /* where the state lies at the present phase */
  const Stage *(*stages)(const Lattice *lattice); /* the list ends with a stage that has no `queue` */
  /* Returns to phase 0 without stepping, if it can. A recorded graph of steps starts and ends there. */
  void (*rewind)(Lattice *lattice);
  /* Queues one sweep for the tuner to time. It may cover only a part of the block. */
  void (*trial)(Lattice *lattice);
  void (*serialise)(Lattice *lattice, Archive *archive); /* saves or loads; NULL if the columns cover the block */
  bool in_place;                                         /* the sweep overwrites the state, so a trial would spoil it */
  bool sweep_gathers;                                    /* the sweep can sum the flow's totals on its way */
} Storage;

extern const Storage population_storage, moment_storage, sparse_storage;

enum { BATCH_STEPS = 16, MAX_STAGES = 12 };

/* The entries of Lattice.totals. From TOTALS_WALLS on there is one for each group of links at even steps, and then one
 * for each at odd steps. */
enum { TOTALS_FLOW, TOTALS_HASH, TOTALS_FEEDBACK, TOTALS_WALLS };

/* What changes from step to step, tabulated for a batch of steps ahead. */
typedef struct {
  int steps; /* the most steps in a batch */
  int left;  /* the steps of the present batch that have not been queued */
  StepValues *values, *device_values;
  double *rows, *device_rows; /* the boundaries' values, a row for each step */
} StepTables;

/* The device's copy of what a grid's set-up knows about its walls. The links themselves are in the view. */
typedef struct {
  const uint32_t *links_by_surface, *junction_links;
  const int8_t *junction_parts;
  const WallGap *gaps;
  Patches patches;
  RemoteBuffer matching_points; /* the flow at the matching points that lie on other ranks */
} Walls;

/* What a model shows of a body that it moves through a grid, in that grid's coordinates. */
typedef struct MovingWall {
  const Body *body;
  const GArray
      *corners; /* Vec: three for each triangle at the start. In 2D they stand upright; see triangle_section. */
  const GArray *samples; /* SurfacePoint: about one for each cell of the surface, at the start */
  BodyFrame frame;
  MovingCells cells;
  size_t most_cells;   /* the number of items for a kernel over `cells` */
  uint32_t first_load; /* of its samples in Patches.moving */
  void (*find_loads)(Lattice *lattice, const struct MovingWall *wall); /* sets those; collective */
} MovingWall;

/* What a model shows of the solids that conduct heat. It is all zero without them. Neither function is collective. */
typedef struct {
  const GArray *cells;                  /* uint64_t: the host's copy of SolidCells.cells */
  SolidCells (*show)(Lattice *lattice); /* brings the device's temperatures up to date */
  /* Returns the temperature at one of the case's probes, as an observer reads it, or NaN if no such solid is there. */
  double (*at_probe)(const Lattice *lattice, guint probe);
} ConductingSolids;

typedef struct Coupling Coupling;

/* A grid and those within it are independent until their ghost cells are filled. So it steps on a stream of its own,
 * and its kernels fill the gaps between theirs. */
typedef struct {
  bool is_used;
  Stream stream;
  Event forked, joined;
} Branch;

/* A rank's block of one grid. */
struct Lattice {
  Solver *solver;
  const GridSetup *grid;
  Device *device;
  const Kernels *kernels;
  const Storage *storage;
  void *storage_state;
  FieldRegistry fields;
  Communicator *halo;
  StepArguments arguments; /* the kernels' arguments for the step being queued; observers use lattice_view */
  int64_t step;            /* counted in this grid's own steps */
  int64_t phase;           /* the steps since the columns were last at their starting positions */
  StepTables tables;
  Walls walls;
  MovingWall *moving_walls; /* a model owns these */
  int moving_wall_count;
  ConductingSolids solids;
  /* For clusters of the phase. Returns a scalar for each cell, in which the cells with a share above the threshold also
   * hold the shares around them. It uses the scratch memory. Collective. */
  const void *(*gather_drops)(Lattice *lattice, double threshold);
  WetCells wet;
  /* Returns how many cells of the phase PHASE_FIELD does not show. It may be NULL, and is collective. */
  double (*phase_beyond_field)(Lattice *lattice);
  Totals *totals;                 /* on the device; see TOTALS_FLOW */
  Coupling *coupling;             /* to the parent grid; NULL on level 0 */
  Branch branch;                  /* used if grids lie within this one */
  void *model_states[MAX_MODELS]; /* by row of the table of models */
};

/* The id of each stage, as timings_add_stage returned it. */
typedef struct {
  int storage[MAX_STAGES], before_flow[MAX_MODELS], after_flow[MAX_MODELS], after_coupling[MAX_MODELS], forces,
      coupling;
} Timers;

/* A steady flow is frozen: it is no longer stepped, and the models that it carries go on alone. Each of their steps
 * then spans `stride` of the flow's, a power of two. All is zero while the flow runs. */
typedef struct {
  int64_t since; /* a step of level 0 */
  int64_t stride, longest_stride;
} FrozenFlow;

struct Solver {
  const Setup *setup;
  Device *device;
  Lattice *lattices;                        /* one for each grid, level 0 first */
  Kernels kernels;                          /* the variant's, with an extension's collision if the case names one */
  int slabs;                                /* how many slabs of moments share the spare layers; 0 with two copies */
  void *controller_states[MAX_CONTROLLERS]; /* by row of the table of controllers; NULL for one that is not needed */
  bool replays;                             /* the case is small enough to gain from a recorded graph of steps */
  Graph graph;
  int graph_steps;      /* of level 0 */
  int64_t graph_stride; /* FrozenFlow.stride when it was recorded */
  FrozenFlow frozen;
  int64_t spared_steps; /* by strides longer than 1, since the start or the resumption */
  Timings *timings;     /* or NULL */
  Timers timers;
};

#define FOR_EACH_LATTICE(lattice, solver)                                                                              \
  for (Lattice * (lattice) = (solver)->lattices; (lattice) < (solver)->lattices + (solver)->setup->hierarchy.count;    \
       (lattice)++)

#define FOR_EACH_MOVING_WALL(wall, lattice)                                                                            \
  for (const MovingWall *(wall) = (lattice)->moving_walls;                                                             \
       (wall) < (lattice)->moving_walls + (lattice)->moving_wall_count; (wall)++)

/* Loops over the rows of the controllers that the case needs. */
#define FOR_EACH_CONTROLLER(row, solver)                                                                               \
  for (int(row) = 0; controllers[row]; (row)++)                                                                        \
    if ((solver)->controller_states[row])

static inline int lattice_index(const Lattice *lattice) { return grid_index(lattice->grid); }
static inline Lattice *lattice_parent(const Lattice *lattice) {
  return lattice_index(lattice) ? &lattice->solver->lattices[lattice->grid->voxels.grid->parent] : NULL;
}
static inline size_t lattice_totals_bytes(const Lattice *lattice) {
  return (TOTALS_WALLS + 2 * setup_link_groups(lattice->grid->whole)) * sizeof(Totals);
}

/* Returns the present state as a kernel sees it. */
LatticeView lattice_view(const Lattice *lattice);
/* Returns the excess density that observers add to the lattice's own, at a point in the grid's coordinates. It is made
 * of the hydrostatic pressure and the pressures that controllers hold outside the lattice. */
double lattice_pressure_offset(const Lattice *lattice, Vec at);
/* Returns a communicator for the whole halo of fields that have a value for each cell. Collective. */
Communicator *lattice_halo_create(const Lattice *lattice, const Columns *fields, int count);
/* Allocates rows of scalars for cells that are exchanged with other ranks. Collective. */
RemoteBuffer lattice_remote_buffer(const Lattice *lattice, const RemoteCells *cells, int columns);

/* The steps of level 0 so far, and the time in s. */
static inline int64_t solver_step(const Solver *solver) { return solver->lattices->step; }
static inline double solver_time(const Solver *solver) {
  return (double)solver_step(solver) * solver->setup->numerics.units.time_step;
}
/* Returns how many of the flow's time steps the models' latest step spans. */
static inline int64_t solver_stride(const Solver *solver) { return MAX(solver->frozen.stride, 1); }
/* Returns the share of the boundaries' values and of the force that acts at the present step, from 0 to 1. */
static inline double lattice_ramp(const Lattice *lattice) {
  return numerics_ramp(&lattice->grid->numerics, (double)lattice->step);
}

/* Returns the values that the controllers impose at present. */
ControlValues solver_controls(const Solver *solver);
/* Whether every controller has come to rest. `walls` has an entry for each surface. */
bool solver_controllers_have_settled(const Solver *solver, const WallSums *walls);
/* Returns a controller's private state, or NULL if the case does not need that controller. */
void *solver_controller_state(const Solver *solver, const Controller *controller);
