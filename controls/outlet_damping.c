/* Controls the mean pressure of the domain, in one of three ways.
 *
 * Sound rings between an inlet and outlets that hold their pressure rigidly. To damp it, all outlets get the same added
 * pressure: that of a resistance which acts on the outflow less the inflow. An incompressible flow has no such
 * difference, and does not feel a pressure that its outlets share. So the flow is unchanged, and the added pressure is
 * taken off whatever is observed.
 *
 * An absorbing outlet adds a pressure of its own, whose mean is taken off in the same way. So is the mean pressure that
 * the leak of curved walls builds up in a domain without outlets. */
#include "setup/force_correction.h"
#include "solver/reductions.h"

/* The resistance, as a share of the one that would absorb a wave completely. A larger one would oscillate, because it
 * acts one period late. */
#define SHARE 0.5
enum { OFFSET_PERIOD = 64, DRIFT_PERIOD = 256 }; /* steps */

typedef struct {
  int64_t period;     /* in steps */
  bool follows_drift; /* the domain has no outlet */
  double offset_rate; /* the share of its error that `offset` removes per update; 0 unless the outlets absorb */
  double time;        /* the resistance times the fluid's compliance, in steps */
  Totals *totals;     /* on the device */
  /* Excess densities. */
  struct {
    double mean;   /* of the fluid, at the last update */
    double added;  /* at the outlets */
    double offset; /* what absorbing outlets add, or the drift */
  } state;
} Damping;

/* Returns whether sound would ring between the inlets and outlets. Absorbing outlets and Windkessels damp it
 * already. */
static bool rings(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->has_windkessel || (b->type == BOUNDARY_PRESSURE && b->absorbing && !b->is_opening)) return false;
  }
  return case_has_boundary(c, BOUNDARY_VELOCITY) && case_has_boundary(c, BOUNDARY_PRESSURE) &&
         !case_measures_permeability(c);
}

static bool all_absorb(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_PRESSURE && !case_boundary(c, i)->absorbing) return false;
  return case_has_boundary(c, BOUNDARY_PRESSURE);
}

static bool is_outlet(const Surface *surface) {
  return surface->boundary && surface->boundary->type == BOUNDARY_PRESSURE;
}

/* The resistance follows from the lowest acoustic mode. A pipe of length V / A rings at its quarter wave. A room with a
 * small outlet rings as a Helmholtz resonator whose neck is about as long as it is wide. */
static void choose_resistance(Damping *d, const Setup *setup, double longest) {
  const double area = setup_link_area(setup, is_outlet);
  if (!(area > 0)) return;
  const double pipe = setup_cell_counts(setup).fluid_volume / area, length = MIN(pipe, sqrt(pipe * longest));
  /* Of two fluids the lighter sets the resistance. A pressure that suits the heavier would blow it away. */
  const double first = setup->c->fluid.density, second = setup->c->needs.second_density;
  d->time = SHARE * sqrt(3) * length * (second > 0 ? MIN(first, second) / MAX(first, second) : 1);
  d->period = BATCH_STEPS;
  while (2.0 * (double)d->period <= 2.5 * sqrt(length)) d->period *= 2;
  /* Sound must not cross the fluid between two updates. */
  if (length < 1.5 * BATCH_STEPS) d->period = MAX(1, (int64_t)exp2(floor(log2(length / 1.5))));
}

static void *create(Solver *solver) {
  const Setup *setup = solver->setup;
  if (case_has_free_surface(setup->c)) return NULL;
  const int *cells = setup->numerics.cells;
  const double longest = MAX(cells[0], MAX(cells[1], cells[2]));
  Damping d = {.follows_drift = !case_has_boundary(setup->c, BOUNDARY_PRESSURE) && setup->c->bodies->len &&
                                !case_measures_permeability(setup->c)};
  if (d.follows_drift) d.period = DRIFT_PERIOD;
  if (all_absorb(setup->c)) {
    d.period = OFFSET_PERIOD;
    d.totals = sums_allocate(solver, 1);
    d.offset_rate = MIN(1, OFFSET_PERIOD / (sqrt(3) * longest));
  }
  if (rings(setup->c)) choose_resistance(&d, setup, longest);
  return d.period ? g_memdup2(&d, sizeof d) : NULL;
}

static void reset(void *self, const Solver *solver G_GNUC_UNUSED) {
  Damping *d = self;
  d->state.added = d->state.offset = 0;
}

static int64_t next_step(const void *self, int64_t step) {
  return next_multiple(step, (double)((const Damping *)self)->period);
}

static double mean_outlet_error(Damping *d, Solver *solver) {
  const Setup *setup = solver->setup;
  for (guint surface = 1; surface <= setup->c->boundaries->len; surface++)
    if (is_outlet(scene_surface(setup->scene, (int)surface)))
      sums_over_surface(solver, solver->kernels.sum_pressure_errors, surface, d->totals, 0);
  g_autofree Totals *totals = sums_take_all(solver, d->totals, 1);
  return sums_of_grids(solver, totals, 0, WALL_DENSITY, setup->c->dimensions - 1) /
         sums_of_grids(solver, totals, 0, WALL_WEIGHT, setup->c->dimensions - 1);
}

static void update(void *self, Solver *solver) {
  Damping *d = self;
  const bool has_stepped = solver_step(solver) > 0;
  if (d->offset_rate > 0) {
    if (has_stepped) d->state.offset += d->offset_rate * (mean_outlet_error(d, solver) - d->state.offset);
    return;
  }
  const double mean = sums_density(solver).mean;
  if (d->follows_drift) {
    if (!has_stepped || isnan(d->state.mean)) d->state.mean = mean;
    d->state.offset = mean - d->state.mean;
    return;
  }
  d->state.added = has_stepped && isfinite(d->state.mean) ? -d->time * (mean - d->state.mean) / (double)d->period : 0;
  d->state.mean = mean;
}

/* A checkpoint of format 1 lacks the section, so its first update only measures the mean. */
static void serialise(void *self, Archive *archive) {
  Damping *d = self;
  if (archive_has(archive, "damping"))
    archive_replicated(archive, "damping", sizeof d->state, 1, &d->state);
  else
    d->state.mean = NAN;
}

static void apply(const void *self, const Solver *solver G_GNUC_UNUSED, ControlValues *values) {
  const Damping *d = self;
  values->outlet_excess = d->state.added;
  if (d->follows_drift)
    values->pressure_drift = d->state.offset;
  else
    values->outlet_offset = d->state.offset;
}

const Controller outlet_damping_controller = {create, reset, next_step, update, serialise, .apply = apply};
