/* Integral control of the pressure on openings and rigid outlets.
 *
 * The rule of operators/opening.h has a pressure error of a few percent of rho u c. The rule of a rigid face has one of
 * rho c times the change of u over a cell. So each boundary's mean pressure error is measured, and a share of it is
 * subtracted from the boundary's target. */
#include "solver/reductions.h"

#define GAIN 0.5
enum { OPENING_PERIOD = 16, FACE_PERIOD = 64 }; /* steps; with any opening, all boundaries use the first */

typedef struct {
  int count, period;
  Totals *totals;       /* on the device */
  double corrections[]; /* excess densities, in the order of the boundaries */
} OpeningPressures;

static void *create(Solver *solver) {
  const Case *c = solver->setup->c;
  int count = 0, period = FACE_PERIOD;
  for (guint i = 0; i < c->boundaries->len; i++) {
    count += boundary_has_pressure_correction(c, case_boundary(c, i));
    if (case_boundary(c, i)->is_opening) period = OPENING_PERIOD;
  }
  if (!count) return NULL;
  OpeningPressures *p = g_malloc0(sizeof *p + (size_t)count * sizeof(double));
  *p = (OpeningPressures){count, period, sums_allocate(solver, (size_t)count)};
  return p;
}

static void reset(void *self, const Solver *solver G_GNUC_UNUSED) {
  OpeningPressures *p = self;
  memset(p->corrections, 0, (size_t)p->count * sizeof(double));
}

static int64_t next_step(const void *self, int64_t step) {
  return next_multiple(step, ((const OpeningPressures *)self)->period);
}

/* A face is corrected more slowly than sound crosses the domain and returns, so that its error still damps the
 * sound. */
static double gain_of(const OpeningPressures *p, const Boundary *b, const int cells[3]) {
  return b->is_opening ? GAIN : MIN(GAIN, p->period / (4 * sqrt(3) * MAX(cells[0], MAX(cells[1], cells[2]))));
}

static void update(void *self, Solver *solver) {
  OpeningPressures *p = self;
  const Case *c = solver->setup->c;
  if (solver_step(solver) == 0) return;
  for (guint k = 0, i = 0; k < c->boundaries->len; k++)
    if (boundary_has_pressure_correction(c, case_boundary(c, k)))
      sums_over_surface(solver, solver->kernels.sum_pressure_errors, 1 + k, p->totals, i++);
  g_autofree Totals *totals = sums_take_all(solver, p->totals, (size_t)p->count);
  for (guint k = 0, i = 0; k < c->boundaries->len; k++) {
    const Boundary *b = case_boundary(c, k);
    if (!boundary_has_pressure_correction(c, b)) continue;
    const double weight = sums_of_grids(solver, totals, i, WALL_WEIGHT, c->dimensions - 1);
    if (weight > 0)
      p->corrections[i] -= gain_of(p, b, solver->setup->numerics.cells) *
                           sums_of_grids(solver, totals, i, WALL_DENSITY, c->dimensions - 1) / weight;
    i++;
  }
}

static void serialise(void *self, Archive *archive) {
  OpeningPressures *p = self;
  archive_replicated(archive, "trims", sizeof(double), (size_t)p->count, p->corrections);
}

static void tabulate(const void *self, const Solver *solver, double *row) {
  const OpeningPressures *p = self;
  memcpy(row + solver->setup->grids->values.first_correction_column, p->corrections, (size_t)p->count * sizeof(double));
}

const Controller opening_pressure_controller = {create, reset, next_step, update, serialise, .tabulate = tabulate};
