#include "controls/outlet_damping.h"

#include "setup/force_correction.h"
#include "solver/reductions.h"

/* The resistance, as a share of the one that would absorb a wave whole. More would ring with the interval's delay. */
#define SHARE 0.5
enum { STRAY_STEPS = 64, LEAK_LOOK_STEPS = 256 };

/* An absorbing outlet and a Windkessel damp the sound themselves. */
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

/* A pipe of length V / A rings at its quarter wave. A room with a small outlet rings as Helmholtz's resonator does,
 * whose neck is about as long as it is wide. */
void damping_create(Solver *s) {
  const Setup *setup = s->setup;
  const int *cells = setup->numerics.cells;
  const double longest = MAX(cells[0], MAX(cells[1], cells[2]));
  if (all_absorb(setup->c)) {
    s->damping.interval = STRAY_STEPS;
    s->damping.stray_rate = MIN(1, STRAY_STEPS / (sqrt(3) * longest));
  }
  s->damping.follows_leak =
      !case_has_boundary(setup->c, BOUNDARY_PRESSURE) && setup->c->bodies->len && !case_measures_permeability(setup->c);
  if (s->damping.follows_leak) s->damping.interval = LEAK_LOOK_STEPS;
  if (!rings(setup->c)) return;
  const double area = setup_link_area(setup, is_outlet);
  if (!(area > 0)) return;
  const double pipe = setup_cell_counts(setup).fluid_volume / area, length = MIN(pipe, sqrt(pipe * longest));
  s->damping.time = SHARE * sqrt(3) * length;
  s->damping.interval = BATCH_STEPS;
  while (2.0 * (double)s->damping.interval <= 2.5 * sqrt(length)) s->damping.interval *= 2;
  /* Sound must not cross the fluid between two corrections. */
  if (length < 1.5 * BATCH_STEPS) s->damping.interval = MAX(1, (int64_t)exp2(floor(log2(length / 1.5))));
}

static double mean_stray(Solver *solver) {
  double sum = 0, weight = 0;
  FOR_EACH_GRID(s, solver) {
    const Setup *setup = s->setup;
    LinkSumArguments a = {.view = solver_view(s), .totals = s->totals + TOTALS_FEEDBACK};
    for (int surface = 1; surface <= (int)setup->c->boundaries->len; surface++) {
      a.links = s->links_by_surface + setup->surface_start[surface];
      if (is_outlet(scene_surface(setup->scene, surface)))
        s->kernels->sum_pressure_errors(s->device->main,
                                        setup->surface_start[surface + 1] - setup->surface_start[surface], &a);
    }
    const Totals totals = sums_take_totals(s, TOTALS_FEEDBACK);
    sum += link_area_share(setup) * totals_value(&totals, WALL_DENSITY);
    weight += link_area_share(setup) * totals_value(&totals, WALL_WEIGHT);
  }
  return sum / weight;
}

void damping_correct(Solver *s) {
  Damping *d = &s->damping;
  if (!d->interval || s->step % d->interval) return;
  if (d->stray_rate > 0) {
    if (s->step) d->state.stray += d->stray_rate * (mean_stray(s) - d->state.stray);
    return;
  }
  const double mean = sums_density(s).mean;
  if (d->follows_leak) {
    if (!s->step || isnan(d->state.mean)) d->state.mean = mean;
    d->state.stray = mean - d->state.mean;
    return;
  }
  d->state.added = s->step && isfinite(d->state.mean) ? -d->time * (mean - d->state.mean) / (double)d->interval : 0;
  d->state.mean = mean;
}

void damping_keep(Solver *s, Archive *archive) {
  Damping *d = &s->damping;
  if (!d->interval) return;
  if (archive_has(archive, "damping"))
    archive_whole(archive, "damping", sizeof d->state, 1, &d->state);
  else
    d->state.mean = NAN;
}
