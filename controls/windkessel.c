/* An outlet answers a jump of its pressure with a flow of that over the acoustic impedance Z = rho c / A. A resistance
 * above Z that acted on the flow of some steps ago would feed that, so only a part of it does. The rest lies behind an
 * inner pressure, which moves as if the outlet gave way STEADYING times as easily as it does.
 *
 * An incompressible flow does not feel a pressure that all its outlets share, but the lattice's would swell. So unless
 * a boundary fixes the pressure, that level is kept outside. Only its fastest changes stay in, and damp the sound. */
#include "controls/windkessel.h"

#include <xxhash.h>

#include "solver/reductions.h"

#define STEADYING 2.5       /* at 1.2 a great resistance diverges */
#define FINEST_BALANCE 1e-4 /* above the noise of a flow rate in fp32 */
#define FLOW_NOISE 2e-6     /* that noise at an outlet which is nearly shut, as a share of the reference velocity */

static bool has_fixed_level(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_PRESSURE && !case_boundary(c, i)->has_windkessel) return true;
  return false;
}

/* The owner of the next boundary after an owner that has a Windkessel, or 0. */
static guint next_surface(const Case *c, guint surface) {
  while (surface < c->boundaries->len && !case_boundary(c, surface)->has_windkessel) surface++;
  return surface < c->boundaries->len ? surface + 1 : 0;
}

void windkessels_create(Solver *s) {
  Windkessels *w = &s->windkessels;
  for (guint surface = 0; (surface = next_surface(s->setup->c, surface));) w->count++;
  w->of = g_new0(Windkessel, w->count);
  w->totals = device_allocate(s->device, MEMORY_DEVICE, (size_t)w->count * sizeof(Totals));
}

void windkessels_start(Solver *s) {
  const Case *c = s->setup->c;
  const double level = s->setup->numerics.units.pressure_level;
  Windkessel *w = s->windkessels.of;
  for (guint surface = 0; (surface = next_surface(c, surface)); w++)
    *w = (Windkessel){c->initial.pressure.node ? (c->initial.pressure.text ? level : c->initial.pressure.value)
                                               : case_boundary(c, surface - 1)->windkessel.distal_pressure};
  s->windkessels.level = (Level){0};
}

/* In SI units, since the last time. Free them. */
static double *measure_outflows(Solver *s) {
  const Setup *setup = s->setup;
  const Units *units = &setup->numerics.units;
  const size_t count = (size_t)s->windkessels.count;
  LinkSumArguments a = {.view = solver_view(s), .totals = s->windkessels.totals};
  for (guint surface = 0; (surface = next_surface(setup->c, surface)); a.totals++) {
    a.links = s->links_by_surface + setup->surface_start[surface];
    s->kernels->take_link_outflows(s->device->main, setup->surface_start[surface + 1] - setup->surface_start[surface],
                                   &a);
  }
  g_autofree Totals *totals = sums_take_all(s, s->windkessels.totals, count);
  double *flows = g_new0(double, count);
  for (size_t i = 0; i < count; i++)
    flows[i] = totals_value(&totals[i], 0) * units_volume(units) / (WINDKESSEL_STEPS * units->time_step);
  return flows;
}

static double outlet_area(const Solver *s, guint surface) {
  const Units *units = &s->setup->numerics.units;
  return s->setup->values.areas[surface] * units_volume(units) / units->spacing;
}

/* One outlet over one interval. With L the level, the new inner pressure is (pull - L) / stiffness. */
typedef struct {
  double ease;         /* the flow that it is taken to lose for each Pa */
  double prompt;       /* the part of the resistance that acts on the measured flow */
  double idle, charge; /* p_c without any flow, and what each unit of flow adds to that */
  double pull, stiffness;
} Interval;

static Interval plan_interval(const Solver *s, guint surface, const Windkessel *w, double flow) {
  const Units *units = &s->setup->numerics.units;
  const Boundary *b = case_boundary(s->setup->c, surface - 1);
  const double decay = b->windkessel.distal * b->windkessel.compliance,
               kept = decay > 0 ? exp(-WINDKESSEL_STEPS * units->time_step / decay) : 0;
  Interval step = {STEADYING * outlet_area(s, surface) * sqrt(3) / (units->density * units_velocity(units)), 0,
                   b->windkessel.distal_pressure + kept * (w->stored - b->windkessel.distal_pressure),
                   (1 - kept) * b->windkessel.distal};
  const double resistance = b->windkessel.proximal + step.charge;
  step.prompt = MIN(resistance, 1 / step.ease);
  step.pull = step.idle - units->pressure_level + (resistance - step.prompt) * (flow + step.ease * w->inner);
  step.stiffness = 1 + (resistance - step.prompt) * step.ease;
  return step;
}

void windkessels_advance(Solver *s) {
  const int count = s->windkessels.count;
  if (!count || s->step % WINDKESSEL_STEPS) return;
  const Case *c = s->setup->c;
  Windkessel *w = s->windkessels.of;
  Level *common = &s->windkessels.level;
  g_autofree double *flows = measure_outflows(s);
  g_autofree Interval *steps = g_new0(Interval, count);
  double pull = 0, yield = 0, ease = 0, prompt = 0;
  for (guint surface = 0, i = 0; (surface = next_surface(c, surface)); i++) {
    steps[i] = plan_interval(s, surface, &w[i], flows[i]);
    pull += steps[i].ease * steps[i].pull / steps[i].stiffness;
    yield += steps[i].ease / steps[i].stiffness;
    ease += steps[i].ease;
    prompt += steps[i].ease * steps[i].prompt * flows[i];
  }
  const double level = has_fixed_level(c) ? 0 : pull / yield;
  const double sound_steps = sqrt(3) * vec_length(vec_of_ints(s->setup->numerics.cells));
  if (!has_fixed_level(c))
    common->prompt += MIN(1, 1.5 * WINDKESSEL_STEPS / sound_steps) * (prompt / ease - common->prompt);
  common->change = s->step ? level + common->prompt - common->value : 0;
  common->value = level + common->prompt;
  for (int i = 0; i < count; i++) {
    const double inner = (steps[i].pull - level) / steps[i].stiffness;
    if (s->step) w[i].stored = steps[i].idle + steps[i].charge * (flows[i] - steps[i].ease * (inner - w[i].inner));
    w[i].inner = inner;
    w[i].imposed = inner + steps[i].prompt * flows[i] - common->prompt;
  }
}

void windkessels_tabulate(const Solver *s, double *row) {
  for (int i = 0; i < s->windkessels.count; i++)
    row[i] = s->windkessels.of[i].imposed / units_pressure(&s->setup->numerics.units);
}

/* It goes on as it last changed, so that the pressure has no steps. */
double windkessels_shift(const Solver *s) {
  if (!s->windkessels.count) return 0;
  const Level *common = &s->windkessels.level;
  return (common->value + common->change * (double)(s->step % WINDKESSEL_STEPS) / WINDKESSEL_STEPS) /
         units_pressure(&s->setup->numerics.units);
}

bool windkessels_have_settled(const Solver *s, const WallSums *walls) {
  const Case *c = s->setup->c;
  const Units *units = &s->setup->numerics.units;
  const Windkessel *w = s->windkessels.of;
  for (guint surface = 0; (surface = next_surface(c, surface)); w++) {
    const Boundary *b = case_boundary(c, surface - 1);
    const double due = -b->windkessel.distal * walls[surface].inflow * units_volume(units) / units->time_step,
                 scale = MAX(fabs(due), c->fluid.density * pow(c->reference.velocity, 2));
    const double noise = b->windkessel.distal * FLOW_NOISE * c->reference.velocity * outlet_area(s, surface);
    if (fabs(w->stored - b->windkessel.distal_pressure - due) > MAX(c->time.steady, FINEST_BALANCE) * scale + noise)
      return false;
  }
  return true;
}

void windkessels_keep(Solver *s, Archive *archive) {
  Windkessels *w = &s->windkessels;
  if (!w->count) return;
  archive_whole(archive, "windkessels", sizeof *w->of, (size_t)w->count, w->of);
  archive_whole(archive, "windkessel level", sizeof w->level, 1, &w->level);
}

uint64_t windkessels_hash(const Solver *s) {
  const Windkessels *w = &s->windkessels;
  return XXH3_64bits_withSeed(w->of, (size_t)w->count * sizeof *w->of, XXH3_64bits(&w->level, sizeof w->level));
}
