#include "numerics/time_step.h"

#include "case/model.h"
#include "numerics/case_ranges.h"

/* The greatest factor by which each of these causes may shorten the time step. They have no natural bound. The last
 * is just above 100 / (0.11 sqrt(3)), so that it covers every speed below the Mach 100 that is refused. */
enum { MOST_FOR_FORMULAS = 8, MOST_FOR_PRESSURE = 100, MOST_FOR_SPEED = 525 };

/* The amplitude of a pulse grows by (omega L / c)^2 / 2 on its way through a vessel. Returns the time step that holds
 * this error near 0.5%. */
static double step_for_period(double period, const int cells[3]) {
  return period / (60 * sqrt(3) * MAX(cells[0], MAX(cells[1], cells[2])));
}

static double shortest_waveform(const Case *c) {
  double period = INFINITY;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (boundary_is_open(case_boundary(c, i)) && case_boundary(c, i)->waveform.period > 0)
      period = MIN(period, case_boundary(c, i)->waveform.period);
  return period;
}

/* Returns the limit that follows from the fluid's properties and the reference scales. */
static StepLimit limit_by_scales(const Case *c, const int cells[3], double at_tau_one) {
  const double nu = c->fluid.kinematic_viscosity, diffusivity = c->needs.diffusivity;
  StepLimit limit = {DEFAULT_LATTICE_VELOCITY * c->domain.spacing / case_flow_speed(c),
                     "the reference velocity is 0.05 cells a step"};
  if (c->found.mean_speed > 0) {
    limit.reason = "the mean velocity, which is well below reference.velocity, is 0.05 cells a step";
    /* The saved case gives the step as numerics.lattice_velocity, which may be at most 0.5. */
    step_limit_lower(&limit, 0.4 * c->domain.spacing / c->reference.velocity,
                     "reference.velocity, which is far above the mean velocity, is held to 0.4 cells a step");
  }
  step_limit_lower(&limit, at_tau_one,
                   c->finest_level ? "tau is held to 1 on the finest level, beyond which walls lose accuracy"
                                   : "tau is held to 1, beyond which walls lose accuracy");
  if (diffusivity > 1.000001 * nu)
    step_limit_lower(&limit, at_tau_one * nu / diffusivity,
                     "the greatest diffusivity is held to a sixth of a cell² a step");
  step_limit_lower(&limit, step_for_period(shortest_waveform(c), cells),
                   "sound crosses the domain in a 60th of the waveform's period");
  return limit;
}

/* Returns the limit that follows from the imposed speeds and pressures. Only the first cycle or flow-through time
 * counts, so that the step does not depend on when the run ends. */
static StepLimit limit_by_boundaries(const Case *c, const int cells[3], double longest) {
  const double dx = c->domain.spacing;
  const CaseRanges ranges = case_ranges(c, c->period > 0 ? c->period : c->reference.length / c->reference.velocity);
  StepLimit limit = {longest, NULL};
  if (case_measures_permeability(c)) return limit;
  /* A far greater speed or pressure is in the wrong unit or on another scale. It sets no limit, so
   * numerics_choose refuses it. */
  const double for_speed = MOST_IMPOSED_SPEED * dx / ranges.speed.value;
  if (for_speed > longest / MOST_FOR_SPEED)
    step_limit_lower(&limit, for_speed, "the fastest that the case imposes is held to 0.11 cells a step");
  const double for_pressure = dx * sqrt(MOST_IMPOSED_EXCESS * c->fluid.density / (3 * ranges.pressure_offset.value));
  if (for_pressure > longest / MOST_FOR_PRESSURE &&
      ranges.pressure_offset.node != node_find(c->root, "initial.pressure"))
    step_limit_lower(&limit, for_pressure,
                     "the pressures of the boundaries are held to a tenth of the lattice's density");
  step_limit_lower(&limit, MAX(step_for_period(case_shortest_period(c), cells), longest / MOST_FOR_FORMULAS),
                   "sound crosses the domain before a boundary's formula has changed much");
  /* A body's sound spreads in all directions, so it may take an eighth of the period to cross, and not a 60th. */
  if (c->needs.period > 0)
    step_limit_lower(&limit, MAX(step_for_period(7.5 * c->needs.period, cells), longest / MOST_FOR_FORMULAS),
                     "sound crosses the domain in an eighth of an oscillating body's period");
  return limit;
}

double time_step_choose(Case *c, const int cells[3], GPtrArray *reasons) {
  const double dx = c->domain.spacing, nu = c->fluid.kinematic_viscosity, speed = c->reference.velocity;
  if (node_given(c->root, "numerics.tau")) return (c->numerics.tau - 0.5) * dx * dx / (3 * nu);
  if (node_given(c->root, "numerics.lattice_velocity")) return c->numerics.lattice_velocity * dx / speed;

  const double most_tau = 0.5 + ldexp(0.5, -c->finest_level), at_tau_one = (most_tau - 0.5) * dx * dx / (3 * nu);
  StepLimit limit = limit_by_scales(c, cells, at_tau_one), further = limit_by_boundaries(c, cells, limit.step);
  FOR_EACH_MODEL(row)
    if (models[row]->limit_step) models[row]->limit_step(c, &further);
  if (c->found.time_step > 0) step_limit_lower(&further, c->found.time_step, c->found.reason);
  /* The step shrinks in quarters of an octave, so that a small change of the case seldom changes it. */
  if (further.reason)
    limit = (StepLimit){limit.step * exp2(-0.25 * ceil(4 * log2(limit.step / further.step) - 1e-6)), further.reason};
  add_line(reasons, "time step: %s", limit.reason);

  const double lattice_velocity = speed * limit.step / dx;
  node_remove(node_find(c->root, "numerics"), limit.step == at_tau_one ? "lattice_velocity" : "tau");
  if (limit.step == at_tau_one) {
    case_note_default(c, "numerics.tau", "%.12g", most_tau);
    return at_tau_one;
  }
  if (limit.step == DEFAULT_LATTICE_VELOCITY * dx / speed) {
    case_note_default(c, "numerics.lattice_velocity", "%g", DEFAULT_LATTICE_VELOCITY);
    return limit.step;
  }
  case_note_default(c, "numerics.lattice_velocity", "%.17e", lattice_velocity);
  return lattice_velocity * dx / speed; /* as the saved case will have it */
}

void time_step_limit(Case *c, double limit, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_vsnprintf(c->found.reason, sizeof c->found.reason, format, arguments);
  va_end(arguments);
  c->found.time_step = limit;
}

/* A run begins again at most this often. From the third restart on, it also gives up if the shorter step did not delay
 * the trouble. The time step is then not the cause. */
enum { MOST_RESTARTS = 5 };
#define AIMED_SPEED 0.06 /* in cells a step; far below the limit, because the flow was still speeding up */

void time_step_limit_by_run(Case *c, const Units *units, Peaks peaks, double time) {
  Findings *found = &c->found;
  const double for_speed = AIMED_SPEED / peaks.speed, for_excess = sqrt(MOST_IMPOSED_EXCESS / peaks.excess);
  const double step = units->time_step * CLAMP(MIN(for_speed, for_excess), 0.125, 0.6);
  if (for_speed < for_excess)
    time_step_limit(c, step, "with a longer one, the flow reached %.3g m/s, which was Mach %.2g on the lattice",
                    peaks.speed * units_velocity(units), peaks.speed * sqrt(3));
  else
    time_step_limit(c, step, "with a longer one, a pressure of %.3g Pa changed the lattice's density by %.0f%%",
                    peaks.excess * units_pressure(units), 100 * peaks.excess);
  found->restarts++;
  found->is_final = found->restarts == MOST_RESTARTS || (found->restarts > 2 && time <= found->exceeded_at);
  found->exceeded_at = time;
}
