#include "run/frozen_flow.h"

#include "case/formula_sampling.h"
#include "solver/step.h"

/* The relative change of the velocity between two tests, which lie an eighth to a fifth of the run apart. */
#define MOST_CHANGE 2e-5
/* Above this a symmetric wake can stand still for a long time before it sheds. A cylinder's does so from Re = 47. */
#define MOST_REYNOLDS 40
#define STILL_SHARE 1e-6 /* of the case's speed */
enum { FIRST_TEST = 256 };

static bool has_stages(const Model *model) {
  return model->before_flow.queue || model->after_flow.queue || model->after_coupling.queue;
}

/* Returns 0 if a model needs the flow to go on, and infinity if the flow carries nothing. */
static double longest_stride(const Setup *setup, double top_speed) {
  double longest = INFINITY;
  FOR_EACH_GRID(grid, setup)
    FOR_EACH_USED_MODEL(row, grid) {
      const Model *model = models[row];
      if (model->longest_stride)
        longest = fmin(longest, model->longest_stride(setup, top_speed));
      else if (has_stages(model) && !model->rests_with_flow)
        return 0;
    }
  return longest;
}

static bool is_asked_for(const Case *c) { return node_given(c->root, "numerics.frozen_flow"); }

bool flow_may_freeze(const Setup *setup) {
  const Case *c = setup->c;
  g_autoptr(GPtrArray) changing = sampling_changing_formulas(c);
  bool drive_changes = setup->grids->values.pulsates;
  for (guint i = 0; i < changing->len; i++)
    drive_changes |= !g_ptr_array_find(c->needs.carried_formulas, changing->pdata[i], NULL);
  const double longest = longest_stride(setup, 0);
  return !drive_changes && longest > 0 && isfinite(longest) && (c->numerics.frozen_flow || !is_asked_for(c));
}

int64_t freezing_next_test(const Simulation *s, int64_t step) {
  if (!s->flow_steadiness.solver || s->solver->frozen.since) return INT64_MAX;
  const int64_t from = MAX(step, MAX(FIRST_TEST, (int64_t)ceil(s->setup->numerics.ramp_steps)) - 1);
  const int64_t every = (int64_t)1 << (ilogb((double)from) - 2);
  return (from / every + 1) * every;
}

void freezing_test(Simulation *s) {
  const Case *c = s->setup->c;
  const Numerics *n = &s->setup->numerics;
  const int64_t step = solver_step(s->solver);
  if (freezing_next_test(s, step - 1) != step) return;
  const double change = steadiness_change(&s->flow_steadiness);
  sums_gather_flow(s->solver, TOTALS_FEEDBACK);
  const double top_speed = sums_take_flow(s->solver, TOTALS_FEEDBACK).top_speed;
  const bool is_still = top_speed * units_velocity(&n->units) < STILL_SHARE * case_flow_speed(c);
  const bool stays_steady = n->reynolds <= MOST_REYNOLDS || c->time.steady > 0 || is_asked_for(c);
  const bool is_steady = stays_steady && change < fmin(MOST_CHANGE, c->time.steady > 0 ? c->time.steady : 1) &&
                         solver_controllers_have_settled(s->solver, s->results.walls);
  if (s->flow_steadiness.before_step && (is_still || is_steady))
    solver_freeze_flow(s->solver, longest_stride(s->setup, top_speed));
}

char *freezing_text(const Solver *solver) {
  const double time_step = solver->setup->numerics.units.time_step;
  return solver->frozen.since
             ? g_strdup_printf(
                   "The flow was steady at t = %.4g s. What it carries went on alone, in steps of up to %.3g s.",
                   (double)solver->frozen.since * time_step, (double)solver->frozen.stride * time_step)
             : NULL;
}
