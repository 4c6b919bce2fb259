#include "controls/compressibility.h"

#include "numerics/time_step.h"
#include "solver/reductions.h"

/* The top speed of a turbulent flow is that of a brief gust in a few cells. */
#define MOST_SPEED 0.2
#define MOST_GUST 0.25
#define MOST_EXCESS 0.3
enum { LONGEST_INTERVAL = 1024 };

/* At 16, 32, 48, 64, 96, 128, 192, ..., so that a flow which runs away is caught before it diverges. */
static int64_t next_after(const Solver *s, int64_t step) {
  int64_t interval = time_step_is_fixed(s->setup->c) ? LONGEST_INTERVAL : BATCH_STEPS;
  while (4 * interval <= step && interval < LONGEST_INTERVAL) interval *= 2;
  return (step / interval + 1) * interval;
}

int64_t watch_next_step(const Solver *s) {
  return case_measures_permeability(s->setup->c) ? INT64_MAX : next_after(s, s->step);
}

bool watch_exceeds(const Solver *s, Peaks peaks) {
  return peaks.speed > (s->setup->numerics.turbulence ? MOST_GUST : MOST_SPEED) || peaks.excess > MOST_EXCESS;
}

/* False if the flow has diverged. */
static bool sample(Solver *s, Peaks *peaks) {
  sums_gather_flow(s, TOTALS_FEEDBACK);
  const FlowSums flow = sums_take_flow(s, TOTALS_FEEDBACK);
  if (flow.is_broken) return false;
  *peaks = (Peaks){flow.top_speed,
                   fabs(sums_density(s).peak - (s->damping.follows_leak ? fabs(s->damping.state.stray) : 0))};
  s->watch.most = (Peaks){MAX(s->watch.most.speed, peaks->speed), MAX(s->watch.most.excess, peaks->excess)};
  return true;
}

void watch_look(Solver *s) {
  Watch *watch = &s->watch;
  Peaks peaks;
  if (!s->step || case_measures_permeability(s->setup->c) || next_after(s, s->step - 1) != s->step ||
      !sample(s, &peaks) || watch->exceeded_at > 0)
    return;
  if (watch_exceeds(s, peaks) && watch_exceeds(s, watch->last)) watch->exceeded_at = (double)s->step;
  watch->last = peaks;
  watch->last_step = (double)s->step;
}

void watch_finish(Solver *s) {
  Peaks peaks;
  if (sample(s, &peaks) && time_step_is_fixed(s->setup->c) && watch_exceeds(s, peaks))
    s->watch.exceeded_at = (double)s->step;
}

void watch_keep(Solver *s, Archive *archive) {
  if (archive_has(archive, "watch")) archive_whole(archive, "watch", sizeof s->watch, 1, &s->watch);
}
