/* A block's state on its device, and the steps that advance it. */
#pragma once
#include "comm/communicator.h"
#include "io/archive.h"
#include "lattice/field.h"
#include "solver/drive.h"
#include "solver/setup.h"
#include "solver/timings.h"

typedef struct Solver Solver;

/* A step is a list of stages. All ranks have the same list. */
typedef struct {
  const char *name; /* NULL for one that only orders the others */
  void (*queue)(Solver *solver, Stream stream);
  bool on_side; /* the stream that it works on */
} Stage;

/* How a block keeps its state. Nothing outside the solver asks which it is. */
typedef struct {
  void (*create)(Solver *solver);
  Columns (*state)(const Solver *solver);
  const Stage *(*stages)(const Solver *solver); /* ends with one that has no `queue` */
  void (*after_initial)(Solver *solver);
  /* Returns to phase 0 without stepping, if it can. A recorded run of steps starts and ends there. */
  void (*rewind)(Solver *solver);
  /* One sweep for the tuner, which may be shorter than a whole one. */
  void (*trial)(Solver *solver);
  bool in_place;      /* so a trial would spoil the state */
  bool sweep_gathers; /* the flow's totals */
} Storage;

extern const Storage population_storage, moment_storage;

enum { BATCH_STEPS = 16, MAX_STAGES = 12 };
enum {
  TOTALS_FLOW,
  TOTALS_HASH,
  TOTALS_DRIVE,
  TOTALS_WALLS
}; /* the last: one for each owner at even steps, then at odd ones */

struct Solver {
  const Setup *setup;
  Device *device;
  Timings *timings; /* or NULL */
  const Kernels *kernels;
  const Storage *storage;
  FieldRegistry fields;
  Communicator *halo;
  StepArguments arguments; /* of the step being queued; use solver_view for the state */
  int64_t step;
  int64_t phase; /* the steps since the columns were where they began */

  Drive drive;
  Patches patches;
  Communicator *sample_exchange; /* NULL if no rank has a remote sample */

  /* The storages' own. */
  int slabs; /* moments: how many share the spare layers; 0 with two copies */
  uint32_t *slab_start;
  const uint32_t *shell, *others, *all_cells;
  size_t shell_count, other_count;
  Event forked, joined;

  bool replays;
  Graph graph;
  int batch_steps;
  StepValues step_values[BATCH_STEPS + 1], *device_step_values;
  double *rows, *device_rows;
  int stage_timer[MAX_STAGES], wall_timer, model_timer;

  Totals *totals;
  const uint32_t *links_by_owner;
};

/* Allocates, and declares its scratch. It works on a dry device too. `slabs` is 0, or for moments with shared buffers
 * the number of slabs. Failures are in the device's error. */
Solver *solver_create(const Setup *setup, Device *device, int slabs, Timings *timings);
void solver_free(Solver *solver);

/* Tunes the kernels, and takes the state from a checkpoint, or without one sets the initial flow. Collective. */
bool solver_start(Solver *solver, Archive *checkpoint, Error *error);
/* Goes back to such a state. */
bool solver_restart(Solver *solver, Archive *checkpoint, Error *error);

LatticeView solver_view(const Solver *solver);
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
/* Queues the flow's totals on their own. */
void solver_gather_flow(Solver *solver);

/* These wait for the device, and give all ranks the sum over all. Taking the flow's totals empties them. */
void solver_read_totals(Solver *solver, size_t first, size_t count, Totals *totals);
Totals solver_take_flow(Solver *solver);
/* One for each owner, at a step that was measured at. Returns the number of steps that they cover. */
int solver_read_walls(Solver *solver, Totals *walls);
uint64_t solver_state_hash(Solver *solver);
/* How often a cell has left the 16-bit ranges. */
uint64_t solver_clipped(Solver *solver);

/* What the moments in a wall's totals are multiplied by. */
double solver_arm_scale(const Solver *solver);
