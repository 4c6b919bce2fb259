#include "run/simulation.h"

#include "analysis/grid_error.h"

double simulation_mlups(const Simulation *s) {
  const int64_t steps = s->stepped - (s->solver ? s->solver->spared_steps : 0);
  return s->loop_seconds > 0 ? 1e-6 * setup_cell_counts(s->setup).updates * (double)steps / s->loop_seconds : 0;
}

Statistics simulation_statistics(const Simulation *s, size_t result) {
  Statistics of = results_statistics(&s->results, result, s->ending == END_STEADY);
  const double of_grid = grid_error_of(&s->results, result, of.mean, s->grid_error);
  if (of_grid > 0) of.error = fmax(of.error, 0) + of_grid;
  return of;
}
