/* Converts a case in SI units to the parameters of the lattice, and gives a reason for each choice. */
#pragma once
#include "base/lines.h"
#include "numerics/parameters.h"

#define MAX_STEPS 1e12

/* Chooses the numerics of level 0. Adds lines of text to `reasons` and `warnings`, and notes the defaults in the
 * case. */
bool numerics_choose(Numerics *numerics, Case *c, bool on_gpu, GPtrArray *reasons, GPtrArray *warnings, Error *error);

/* Switches to sparse storage if few of the cells are fluid and the case leaves the choice open. */
void numerics_consider_sparse(Numerics *numerics, const Case *c, double fluid_cells, GPtrArray *reasons);
/* Refuses a speed, in m/s, that the lattice cannot hold, and warns of one that it holds badly. */
bool numerics_check_speed(const Numerics *numerics, const Case *c, double speed, const Node *node, GPtrArray *warnings,
                          Error *error);

/* Converts the numerics of level 0 to those of a finer level. */
Numerics numerics_of_level(const Numerics *root, int level);

/* Rises from 0 to 1 with its first two derivatives continuous, so that it makes little sound. */
static inline double smooth_rise(double step, double steps) {
  const double t = step < steps ? step / steps : 1;
  return t * t * t * (10 + t * (6 * t - 15));
}

/* Returns the share of the boundaries' values and of the force that acts at a step. */
static inline double numerics_ramp(const Numerics *n, double step) { return smooth_rise(step, n->ramp_steps); }
static inline bool numerics_holds_velocity(const Numerics *n) { return vec_length(n->mean_velocity) > 0; }

/* Returns a cell's volume, in cells of level 0. */
static inline double numerics_cell_share(const Numerics *n) { return ldexp(1, -n->level * n->units.dimensions); }
static inline double numerics_cells(const Numerics *n) { return (double)n->cells[0] * n->cells[1] * n->cells[2]; }
static inline bool numerics_is_sparse(const Numerics *n) { return n->variant.storage == STORAGE_SPARSE; }
static inline size_t numerics_scalar_bytes(const Numerics *n) { return n->variant.precision == PRECISION_FP64 ? 8 : 4; }
static inline int numerics_moments(const Numerics *n) { return n->units.dimensions == 2 ? 5 : 9; }
/* Returns the size of one copy of a cell's state, in bytes. */
size_t numerics_state_bytes(const Numerics *numerics);

/* Returns the first step from `step` on that is nearest to a multiple of `every` steps, not counting 0. Returns
 * INT64_MAX if `every` is 0. */
int64_t first_multiple(int64_t step, double every);
/* Returns the first step after `step` that is nearest to a multiple of `every` steps. */
int64_t next_multiple(int64_t step, double every);

/* The constant of the QR model is near 1 / pi^2, the Poincaré constant of a cell (Verstappen 2011). */
#define QR_CONSTANT 0.1

/* Above this cell Reynolds number, the cells resolve neither eddies nor the velocity's slope at a wall. */
#define RESOLVED_CELL_REYNOLDS 100
static inline double numerics_cell_reynolds(const Numerics *n) { return 3 * n->flow_speed / (n->tau - 0.5); }
