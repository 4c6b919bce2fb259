#include "numerics/settling.h"

#include "case/waveform.h"

enum { DEFAULT_END = 1000 }; /* in the times on which the flow settles */
/* A creeping flow stops by itself at this tolerance, if its run is longer than both of these. */
#define DEFAULT_TOLERANCE 1e-5
enum { MANY_VISCOUS_TIMES = 100, MANY_STEPS = 100000 };
/* Of the viscous time. An impulsive inflow excites a checkerboard of momentum, which only the flow itself carries
 * out. */
#define RAMP_SHARE 0.1
enum { DEVELOPING_LENGTHS = 20 };

/* In creeping flow, momentum diffuses across the reference length sooner than the flow carries it. */
static bool creeps(const Numerics *n, const Case *c) {
  return n->reynolds < 1 && !c->needs.free_bodies && !case_measures_permeability(c);
}

static bool drive_changes(const Case *c) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (boundary_flow_changes(case_boundary(c, i)) || case_boundary(c, i)->has_windkessel) return true;
  return false;
}

/* Returns whether a creeping flow would go on long after anything in the case has changed. */
static bool outlasts_its_start(const Numerics *n, const Case *c, double viscous_time) {
  const bool ends_otherwise = node_given(c->root, "time.steps") || c->time.drag_tolerance > 0;
  const bool is_noisy = node_given(c->root, "numerics.precision") && c->numerics.precision == PRECISION_FIXED16;
  if (ends_otherwise || is_noisy || drive_changes(c) || c->needs.flow_through_time || c->needs.formulas->len ||
      c->needs.field_names->len)
    return false;
  return c->time.end > MAX(MANY_VISCOUS_TIMES * viscous_time, MANY_STEPS * n->units.time_step);
}

void settling_choose(Numerics *n, Case *c, GPtrArray *reasons) {
  const double passage = c->reference.length / case_flow_speed(c);
  const double share = creeps(n, c) && !c->needs.flow_through_time ? n->reynolds : 1;
  const double viscous_time = passage * n->reynolds;
  n->flow_through_time = MAX(1, passage / n->units.time_step * share);
  if (creeps(n, c) && !node_given(c->root, "time.steady") && outlasts_its_start(n, c, viscous_time)) {
    case_fill_default(c, "time.steady", &c->time.steady, DEFAULT_TOLERANCE);
    add_line(reasons, "steady: a creeping flow settles on its viscous time of %.3g s, long before time.end",
             viscous_time);
  }
  if (!(c->time.steady > 0)) return;
  if (creeps(n, c) && !case_is_closed(c) && !drive_changes(c))
    case_fill_default(c, "time.ramp", &c->time.ramp, RAMP_SHARE * viscous_time);
  if (!node_given(c->root, "time.steps")) case_fill_default(c, "time.end", &c->time.end, DEFAULT_END * passage * share);
}

double settling_developed_time(const Numerics *n, const Case *c) {
  const double length = c->reference.length;
  return n->ramp_steps * n->units.time_step +
         fmin(length * length / c->fluid.kinematic_viscosity, DEVELOPING_LENGTHS * length / c->reference.velocity);
}

/* Between walls H apart, the slowest motion decays as exp(-pi^2 nu t / H^2). Returns 2 H^2 / nu in steps, over whose
 * second half the means are within 5e-5. */
static double steps_to_forget_start(const Numerics *n, const Case *c) {
  int width = 0;
  for (int a = 0; a < c->dimensions; a++) width = MAX(width, n->cells[a]);
  return 6.0 * width * width / (n->tau - 0.5);
}

double settling_limit_steps(const Numerics *n, const Case *c, double steps, GPtrArray *warnings) {
  const bool has_scalars = c->needs.diffusivity > 0;
  if (!(c->time.steady > 0) || !c->moving_bodies->len || !creeps(n, c) || has_scalars || drive_changes(c)) return steps;
  const double most = round(n->ramp_steps + steps_to_forget_start(n, c));
  if (steps <= most) return steps;
  add_line(warnings,
           "a creeping flow follows its stirrer at once, so the run ends at t = %.3g s, and its results are for the "
           "angle that the stirrer has then; for whole turns, remove time.steady",
           most * n->units.time_step);
  return most;
}
