/* The state of a rank's blocks on its device, and the steps that advance it. */
#pragma once
#include "comm/communicator.h"
#include "comm/remote_buffer.h"
#include "controls/compressibility.h"
#include "controls/opening_pressure.h"
#include "controls/outlet_damping.h"
#include "controls/pi_control.h"
#include "controls/wall_leak.h"
#include "controls/windkessel.h"
#include "io/archive.h"
#include "lattice/field.h"
#include "solver/model.h"
#include "solver/timings.h"

/* A step is a list of stages. All ranks have the same list. */
typedef struct {
  const char *name; /* NULL for one that only orders the others */
  void (*queue)(Solver *solver, Stream stream);
  bool on_side; /* the stream that it works on */
} Stage;

/* How a block keeps its state. */
typedef struct {
  void (*create)(Solver *solver);
  Columns (*state)(const Solver *solver);
  const Stage *(*stages)(const Solver *solver); /* ends with one that has no `queue` */
  void (*after_setting)(Solver *solver);        /* cells, between steps */
  /* Returns to phase 0 without stepping, if it can. A recorded run of steps starts and ends there. */
  void (*rewind)(Solver *solver);
  /* One sweep for the tuner, which may be shorter than a whole one. */
  void (*trial)(Solver *solver);
  void (*serialise)(Solver *solver, Archive *archive); /* NULL where the state is columns over the block */
  bool in_place;                                       /* so a trial would spoil the state */
  bool sweep_gathers;                                  /* the flow's totals */
} Storage;

extern const Storage population_storage, moment_storage, sparse_storage;

enum { BATCH_STEPS = 16, MAX_STAGES = 12 };
enum {
  TOTALS_FLOW,
  TOTALS_HASH,
  TOTALS_FEEDBACK,
  TOTALS_WALLS
}; /* the last: one for each group of links at even steps, then at odd ones */

typedef struct Coupling Coupling;
typedef struct Advection Advection;
typedef struct Particles Particles;
typedef struct Tracers Tracers;
typedef struct PostProcessors PostProcessors;

/* There is one for each grid, as there is a Setup. That of level 0 comes first, and stands for them all in the calls
 * that create, start and advance. */
struct Solver {
  const Setup *setup;
  Solver *grids;
  Coupling *coupling; /* with its parent */
  Device *device;
  Timings *timings; /* or NULL */
  const Kernels *kernels;
  Kernels extended; /* those, with the collision of an extension */
  const Storage *storage;
  FieldRegistry fields;
  Communicator *halo;
  StepArguments arguments; /* of the step being queued; use solver_view for the state */
  int64_t step;
  int64_t phase; /* the steps since the columns were where they began */

  Feedback drive, balance; /* on level 0: of a held velocity, and of the mass */
  Watch watch;             /* likewise */
  Damping damping;
  Windkessels windkessels;
  Trims trims;
  Leak leak;
  Patches patches;
  RemoteBuffer wall_samples; /* if any rank has a remote one */

  const Model *models[MAX_MODELS + 1]; /* those that the case uses, and their state */
  Advection *advection;
  Particles *particles;
  Tracers *tracers;
  PostProcessors *post_processors;

  /* The storages' own. */
  int slabs; /* moments: how many share the spare layers; 0 with two copies */
  uint32_t *slab_start;
  const uint32_t *border, *others, *all_cells;
  const uint32_t *explicit_links; /* sparse: the links that do not bounce by themselves */
  uint32_t explicit_link_count;
  size_t border_count, other_count;
  Event forked, joined;

  bool replays;
  Graph graph;
  int batch_steps;
  StepValues step_values[BATCH_STEPS + 1], *device_step_values;
  double *rows, *device_rows;
  int stage_timer[MAX_STAGES], model_timer[MAX_MODELS], wall_timer, wall_model_timer, coupling_timer;

  Totals *totals;
  const uint32_t *links_by_surface, *junction_links;
  const int8_t *junction_parts;
};

#define FOR_EACH_GRID(each, solver)                                                                                    \
  for (Solver * (each) = (solver)->grids; (each) < (solver)->grids + (solver)->setup->hierarchy.count; (each)++)

static inline int solver_grid_index(const Solver *solver) { return (int)(solver - solver->grids); }
static inline Solver *solver_parent(const Solver *solver) {
  return solver == solver->grids ? NULL : &solver->grids[solver->setup->voxels.grid->parent];
}

/* Allocates, and declares its scratch. It works on a dry device too. `slabs` is 0, or for moments with shared buffers
 * the number of slabs. Failures are in the device's error. */
Solver *solver_create(const Setup *setup, Device *device, int slabs, Timings *timings);
void solver_free(Solver *solver);

/* Tunes the kernels, and takes the state from a checkpoint, or without one sets the initial flow. Collective. */
bool solver_start(Solver *solver, Archive *checkpoint, Error *error);
/* Goes back to such a state. */
bool solver_restart(Solver *solver, Archive *checkpoint, Error *error);

LatticeView solver_view(const Solver *solver);
/* The share of the boundaries' values and of the force that acts by now. */
double solver_ramp(const Solver *solver);
/* The excess density that is observed on top of the lattice's, at a point in the grid's lattice coordinates. */
double solver_excess_beyond_lattice(const Solver *solver, Vec at);
static inline double solver_time(const Solver *solver) {
  return (double)solver->step * solver->setup->numerics.units.time_step;
}

static inline bool solver_holds_velocity(const Solver *solver) {
  return vec_length(solver->setup->numerics.mean_velocity) > 0;
}

/* Queues steps until `step`. Collective. Forces are gathered over the two steps that end at `measure_at`, since in one
 * alone they can alternate. With `gather_flow`, the flow's totals before the first step are gathered too, by the sweep
 * itself where it can. */
void solver_advance(Solver *solver, int64_t step, int64_t measure_at, bool gather_flow);
