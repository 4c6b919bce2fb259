#include "solver/drainage/drainage.h"

#include "solver/drainage/opening.h"
#include "solver/drainage/two_fluids.h"

#define NARROWEST_THROAT 3.0 /* in cells across */
#define LEAST_SATURATION 0.02
#define LARGEST_FALL 0.1    /* of the saturation from point to point, unless the rise is the smallest */
#define SMALLEST_RISE 0.025 /* of the pressure's logarithm */
#define LARGEST_RISE 0.2
#define FLOW_TOLERANCE 10 /* that of a permeability, over that of the saturation */
enum { ROUND_STEPS = 500, MOST_ROUNDS = 100 };

double drainage_entry_pressure(const Drainage *d, double diameter) {
  return 2 * (d->space->dimensions - 1) * d->settings.tension * cos(d->settings.angle) /
         (diameter * d->settings.spacing);
}

/* At large angles a throat's shape holds a meniscus more than its walls do, so the cosine counts as at least a half. */
double drainage_highest_pressure(const Drainage *d) {
  return drainage_entry_pressure(d, NARROWEST_THROAT) * MAX(1, 0.5 / cos(d->settings.angle));
}

bool drainage_create(Drainage *d, const PoreSpace *space, const World *world, const Hardware *hardware,
                     DrainageSettings settings, Error *error) {
  *d = (Drainage){space,
                  world,
                  hardware,
                  settings,
                  two_fluids_create(space, world, hardware, settings.angle),
                  opening_radii(space)};
  d->throat = 2 * opening_throat(space, d->radii);
  for (size_t pore = 0; pore < space->first_inside; pore++)
    d->widest_inlet = MAX(d->widest_inlet, 2 * d->radii[pore] + 1);
  d->margin = MIN((int)d->widest_inlet, (space->size[2] - INLET_SLICES) / 4);
  d->state = (DrainageState){g_array_new(false, true, sizeof(DrainagePoint)), .rise = LARGEST_RISE,
                             .shares = g_new0(float, space->count), g_new0(float, space->count)};
  for (size_t pore = 0; pore < space->first_inside / INLET_SLICES; pore++) d->state.shares[pore] = 1;
  return pore_lattice_finish(&d->lattice, error);
}

void drainage_free(Drainage *d) {
  if (!d->space) return;
  pore_lattice_free(&d->lattice);
  g_array_unref(d->state.points);
  g_free(d->state.shares);
  g_free(d->state.entry_pressures);
  g_free(d->radii);
}

static const DrainagePoint *last_point(const Drainage *d) { return drainage_point(d, d->state.points->len - 1); }

bool drainage_is_resolved(const Drainage *d, const DrainagePoint *p) {
  return p->pressure <= drainage_entry_pressure(d, RESOLVED_THROAT);
}

const char *drainage_doubt(const Drainage *d, const DrainagePoint *p) {
  if (!p->is_at_rest) return "not at rest";
  if (!p->flows_have_converged) return "flow not converged";
  return drainage_is_resolved(d, p) ? "" : "narrow throats";
}

bool drainage_is_complete(const Drainage *d) {
  if (d->state.points->len == 0) return false;
  if (d->settings.pressures->len) return d->state.points->len > d->settings.pressures->len;
  return last_point(d)->saturation < LEAST_SATURATION || last_point(d)->pressure >= drainage_highest_pressure(d);
}

/* Returns the wetting fluid's saturation from a slice on. */
static double saturation_of(const PoreSpace *space, const float *shares, int first_slice) {
  const size_t first = pore_space_first_of_slice(space, first_slice);
  double sum = 0;
  for (size_t pore = first; pore < space->count; pore++) sum += shares[pore];
  return 1 - sum / (double)(space->count - first);
}

/* Lets the fluids come to rest at the point's pressure, or gives up once the saturation is below `least`. Between the
 * rounds, the opening fills at once the wide pores that a meniscus has broken into. */
static bool relax(Drainage *d, DrainagePoint *p, double least, float *shares, Watcher watcher, Error *error) {
  const double curvature = p->pressure * d->settings.spacing / d->settings.tension;
  double history[MOST_ROUNDS + 1] = {last_point(d)->saturation}, with_margin = INFINITY;
  memcpy(shares, d->state.shares, d->space->count * sizeof *shares);
  p->is_at_rest = false;
  for (int n = 1; n <= MOST_ROUNDS && !p->is_at_rest && history[n - 1] >= least; n++) {
    if (world_any(d->world, !watcher.goes_on(watcher.context))) return false;
    if (opening_invade(d->space, d->radii, (d->space->dimensions - 1) / curvature, shares) || n == 1)
      two_fluids_set(&d->lattice, shares);
    two_fluids_advance(&d->lattice, LATTICE_TENSION * curvature, ROUND_STEPS);
    if (!two_fluids_get(&d->lattice, shares, error)) return false;
    const double before = with_margin;
    with_margin = saturation_of(d->space, shares, 0);
    if (!isfinite(with_margin))
      return error_set(error, STATUS_DIVERGED, "the two fluids diverged at %.4g Pa; use a smaller domain.spacing",
                       p->pressure);
    p->steps += ROUND_STEPS;
    p->saturation = history[n] = saturation_of(d->space, shares, INLET_SLICES + d->margin);
    p->saturation_error = fabs(history[n] - history[2 * n / 3]);
    p->is_at_rest = fabs(with_margin - before) < d->settings.tolerance / 4;
  }
  return true;
}

/* The first pressure is half of what enters the inlet's widest pore if that is round, since it may be a slit. */
static double next_pressure(const Drainage *d, double rise) {
  if (d->settings.pressures->len) return g_array_index(d->settings.pressures, double, d->state.points->len - 1);
  if (d->state.points->len > 1) return MIN(last_point(d)->pressure * exp(rise), drainage_highest_pressure(d));
  return drainage_entry_pressure(d, MAX(d->widest_inlet, NARROWEST_THROAT)) / 2;
}

/* A pressure that drains too much is given up for a lower one, so the points crowd where the curve is flat. */
static bool find_equilibrium(Drainage *d, DrainagePoint *p, double *rise, float *shares, Watcher watcher,
                             Error *error) {
  const double before = last_point(d)->saturation;
  const bool chooses = !d->settings.pressures->len && d->state.points->len > 1;
  for (bool is_first_try = true;; is_first_try = false) {
    const double least = chooses && *rise > SMALLEST_RISE ? before - LARGEST_FALL : -INFINITY;
    p->pressure = next_pressure(d, *rise);
    if (!relax(d, p, least, shares, watcher, error)) return false;
    if (p->saturation >= least) {
      if (is_first_try && before - p->saturation < 0.4 * LARGEST_FALL) *rise = MIN(2 * *rise, LARGEST_RISE);
      return true;
    }
    *rise = MAX(*rise / 2, SMALLEST_RISE);
  }
}

static bool measure_fluid(const Drainage *d, const float *shares, int fluid, Permeability *k, Watcher watcher,
                          Error *error) {
  g_autofree bool *is_filled = g_new(bool, d->space->count);
  for (size_t pore = 0; pore < d->space->count; pore++)
    is_filled[pore] = (shares[pore] >= 0.5f) == (fluid == NONWETTING);
  g_auto(PoreSpace) part = pore_space_part(d->space, is_filled, INLET_SLICES + d->margin);
  return one_fluid_permeability(k, &part, d->world, d->hardware, FLOW_TOLERANCE * d->settings.tolerance,
                                d->state.permeability / 50, watcher, error);
}

static bool add_full_specimen(Drainage *d, Watcher watcher, Error *error) {
  Permeability k;
  if (!measure_fluid(d, d->state.shares, WETTING, &k, watcher, error)) return false;
  if (!(k.value > 0))
    return error_set(error, STATUS_DIVERGED,
                     "the flow through the full specimen did not settle; use a smaller domain.spacing");
  d->state.permeability = k.value;
  d->state.permeability_error = k.change;
  const DrainagePoint full = {.saturation = 1, .kr = {1, 0}, .is_at_rest = true, k.has_converged};
  g_array_append_val(d->state.points, full);
  return true;
}

bool drainage_add_point(Drainage *d, Watcher watcher, Error *error) {
  DrainageState *state = &d->state;
  if (state->points->len == 0) return add_full_specimen(d, watcher, error);
  g_autofree float *shares = g_new(float, d->space->count);
  DrainagePoint p = {.flows_have_converged = true};
  double rise = state->rise;
  if (!find_equilibrium(d, &p, &rise, shares, watcher, error)) return false;
  for (int fluid = 0; fluid < FLUIDS; fluid++) {
    Permeability k;
    if (!measure_fluid(d, shares, fluid, &k, watcher, error)) return false;
    p.kr[fluid] = MAX(k.value, 0) / state->permeability; /* a value below 0 has not converged */
    p.kr_error[fluid] = (k.change + p.kr[fluid] * state->permeability_error) / state->permeability;
    p.flows_have_converged &= k.has_converged;
  }
  for (size_t pore = 0; pore < d->space->count; pore++) {
    state->shares[pore] = shares[pore];
    if (shares[pore] >= 0.5f && state->entry_pressures[pore] == 0) state->entry_pressures[pore] = (float)p.pressure;
  }
  state->rise = rise;
  g_array_append_val(state->points, p);
  return true;
}
