/* Three-element Windkessel outlets (Westerhof, Lankhaar and Westerhof 2009):
 *   p = p_c + R_p Q,   C dp_c/dt = Q - (p_c - p_d) / R_d.
 * Every rank advances them all.
 *
 * A jump dp in an outlet's pressure changes its flow by dp / Z, with the acoustic impedance Z = rho c / A. A resistance
 * above Z that acted on the flow of some steps ago would amplify that change, so only a part of the resistance acts on
 * the measured flow. The rest lies behind an inner pressure, which is advanced implicitly, as if the outlet's
 * admittance were STEADYING / Z.
 *
 * An incompressible flow does not feel a pressure that all its outlets share, but the lattice's fluid would be
 * compressed by it. So unless a boundary fixes the pressure, that common level is held outside the lattice. Only its
 * fastest changes are imposed, and they damp the sound. */
#include <xxhash.h>

#include "solver/reductions.h"

#define STEADYING 2.5       /* with 1.2, an outlet of high resistance diverges */
#define FINEST_BALANCE 1e-4 /* above the noise of a flow rate in fp32 */
#define FLOW_NOISE 2e-6     /* that noise at an outlet which is nearly shut, as a share of the reference velocity */

enum { PERIOD = 16 }; /* steps */

/* Pressures are in Pa. Checkpoints store this struct and the next. */
typedef struct {
  double stored;  /* p_c */
  double inner;   /* the pressure behind the part of the resistance that acts at once */
  double imposed; /* the pressure that is imposed on the lattice */
} Windkessel;

/* The pressure that all Windkessels share, which is held outside the lattice. */
typedef struct {
  double change; /* how much `value` changed at the last update */
  double prompt; /* the part that follows the flow, smoothed */
  double value;
} CommonPressure;

typedef struct {
  int count;
  CommonPressure common;
  Totals *totals;  /* on the device */
  Windkessel of[]; /* in the order of the boundaries */
} Windkessels;

static bool has_fixed_level(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_PRESSURE && !case_boundary(c, i)->has_windkessel) return true;
  return false;
}

/* Returns the surface id of the next boundary after `surface` that has a Windkessel, or 0 if none is left. */
static guint next_surface(const Case *c, guint surface) {
  while (surface < c->boundaries->len && !case_boundary(c, surface)->has_windkessel) surface++;
  return surface < c->boundaries->len ? surface + 1 : 0;
}

static void *create(Solver *solver) {
  int count = 0;
  for (guint i = 0; i < solver->setup->c->boundaries->len; i++)
    count += case_boundary(solver->setup->c, i)->has_windkessel;
  if (!count) return NULL;
  Windkessels *all = g_malloc0(sizeof *all + (size_t)count * sizeof(Windkessel));
  all->count = count;
  all->totals = sums_allocate(solver, (size_t)count);
  return all;
}

static int64_t next_step(const void *self G_GNUC_UNUSED, int64_t step) { return next_multiple(step, PERIOD); }

static void reset(void *self, const Solver *solver) {
  Windkessels *all = self;
  const Case *c = solver->setup->c;
  const double level = solver->setup->numerics.units.pressure_level;
  Windkessel *w = all->of;
  for (guint surface = next_surface(c, 0); surface; surface = next_surface(c, surface))
    *w++ = (Windkessel){c->initial.pressure.node ? (c->initial.pressure.text ? level : c->initial.pressure.value)
                                                 : case_boundary(c, surface - 1)->windkessel.distal_pressure};
  all->common = (CommonPressure){0};
}

/* Returns each outlet's mean flow rate since the last update, in SI units. The caller frees the array. */
static double *measure_outflows(Windkessels *all, Solver *solver) {
  const Setup *setup = solver->setup;
  const Units *units = &setup->numerics.units;
  const size_t count = (size_t)all->count;
  guint surface = 0;
  for (size_t i = 0; i < count; i++) {
    surface = next_surface(setup->c, surface);
    sums_over_surface(solver, solver->kernels.take_link_outflows, surface, all->totals, i);
  }
  g_autofree Totals *totals = sums_take_all(solver, all->totals, count);
  double *flows = g_new0(double, count);
  for (size_t i = 0; i < count; i++)
    flows[i] =
        sums_of_grids(solver, totals, i, 0, units->dimensions) * units_volume(units) / (PERIOD * units->time_step);
  return flows;
}

static double outlet_area(const Solver *solver, guint surface) {
  const Units *units = &solver->setup->numerics.units;
  return solver->setup->grids->values.areas[surface] * units_volume(units) / units->spacing;
}

/* The terms of one outlet's equation over one interval, in SI units. With L the common pressure level, the new inner
 * pressure is (pull - L) / stiffness. */
typedef struct {
  double admittance;   /* the assumed drop in outflow per Pa: STEADYING / Z */
  double prompt;       /* the part of the resistance that acts on the measured flow */
  double idle, charge; /* p_c without any flow, and what each unit of flow adds to that */
  double pull, stiffness;
} Interval;

static Interval plan_interval(const Solver *solver, guint surface, const Windkessel *w, double flow) {
  const Units *units = &solver->setup->numerics.units;
  const Boundary *b = case_boundary(solver->setup->c, surface - 1);
  const double decay = b->windkessel.distal * b->windkessel.compliance,
               kept = decay > 0 ? exp(-PERIOD * units->time_step / decay) : 0;
  Interval step = {STEADYING * outlet_area(solver, surface) * sqrt(3) / (units->density * units_velocity(units)), 0,
                   b->windkessel.distal_pressure + kept * (w->stored - b->windkessel.distal_pressure),
                   (1 - kept) * b->windkessel.distal};
  const double resistance = b->windkessel.proximal + step.charge;
  step.prompt = MIN(resistance, 1 / step.admittance);
  step.pull = step.idle - units->pressure_level + (resistance - step.prompt) * (flow + step.admittance * w->inner);
  step.stiffness = 1 + (resistance - step.prompt) * step.admittance;
  return step;
}

static void update(void *self, Solver *solver) {
  Windkessels *all = self;
  const int count = all->count;
  const Case *c = solver->setup->c;
  Windkessel *w = all->of;
  CommonPressure *common = &all->common;
  g_autofree double *flows = measure_outflows(all, solver);
  g_autofree Interval *steps = g_new0(Interval, count);
  double pull = 0, yield = 0, admittance = 0, prompt = 0;
  guint surface = 0;
  for (int i = 0; i < count; i++) {
    surface = next_surface(c, surface);
    steps[i] = plan_interval(solver, surface, &w[i], flows[i]);
    pull += steps[i].admittance * steps[i].pull / steps[i].stiffness;
    yield += steps[i].admittance / steps[i].stiffness;
    admittance += steps[i].admittance;
    prompt += steps[i].admittance * steps[i].prompt * flows[i];
  }
  const double level = has_fixed_level(c) ? 0 : pull / yield;
  const double sound_steps = sqrt(3) * vec_length(vec_of_ints(solver->setup->numerics.cells));
  if (!has_fixed_level(c))
    common->prompt += MIN(1, 1.5 * PERIOD / sound_steps) * (prompt / admittance - common->prompt);
  common->change = solver_step(solver) ? level + common->prompt - common->value : 0;
  common->value = level + common->prompt;
  for (int i = 0; i < count; i++) {
    const double inner = (steps[i].pull - level) / steps[i].stiffness;
    if (solver_step(solver))
      w[i].stored = steps[i].idle + steps[i].charge * (flows[i] - steps[i].admittance * (inner - w[i].inner));
    w[i].inner = inner;
    w[i].imposed = inner + steps[i].prompt * flows[i] - common->prompt;
  }
}

static void tabulate(const void *self, const Solver *solver, double *row) {
  const Windkessels *all = self;
  for (int i = 0; i < all->count; i++) row[i] = all->of[i].imposed / units_pressure(&solver->setup->numerics.units);
}

/* The common pressure is extrapolated linearly between updates, so that it has no jumps. */
static void apply(const void *self, const Solver *solver, ControlValues *values) {
  const CommonPressure *common = &((const Windkessels *)self)->common;
  values->common_pressure = (common->value + common->change * (double)(solver_step(solver) % PERIOD) / PERIOD) /
                            units_pressure(&solver->setup->numerics.units);
  values->common_pressure_varies = true;
}

/* Returns whether each p_c has reached its steady value for the present flow, p_d + R_d Q. */
static bool has_settled(const void *self, const Solver *solver, const WallSums *walls) {
  const Windkessels *all = self;
  const Case *c = solver->setup->c;
  const Units *units = &solver->setup->numerics.units;
  guint surface = 0;
  for (const Windkessel *w = all->of; w < all->of + all->count; w++) {
    surface = next_surface(c, surface);
    const Boundary *b = case_boundary(c, surface - 1);
    const double due = -b->windkessel.distal * walls[surface].inflow * units_volume(units) / units->time_step,
                 scale = MAX(fabs(due), c->fluid.density * pow(c->reference.velocity, 2));
    const double noise = b->windkessel.distal * FLOW_NOISE * c->reference.velocity * outlet_area(solver, surface);
    if (fabs(w->stored - b->windkessel.distal_pressure - due) > MAX(c->time.steady, FINEST_BALANCE) * scale + noise)
      return false;
  }
  return true;
}

static void serialise(void *self, Archive *archive) {
  Windkessels *all = self;
  archive_replicated(archive, "windkessels", sizeof *all->of, (size_t)all->count, all->of);
  archive_replicated(archive, "windkessel level", sizeof all->common, 1, &all->common);
}

static uint64_t hash(const void *self) {
  const Windkessels *all = self;
  return XXH3_64bits_withSeed(all->of, (size_t)all->count * sizeof *all->of,
                              XXH3_64bits(&all->common, sizeof all->common));
}

const Controller windkessel_controller = {
    create,      reset, next_step, update, serialise, .apply = apply, .tabulate = tabulate, .has_settled = has_settled,
    .hash = hash};
