#include "run/simulation.h"

double simulation_mlups(const Simulation *s) {
  return s->loop_seconds > 0 ? 1e-6 * setup_cell_counts(s->setup).updates * (double)s->stepped / s->loop_seconds : 0;
}
