#include "solver/drainage/one_fluid.h"

#include "solver/drainage/pore_lattice.h"

#define ACCELERATION 1e-5f /* the equations are linear, so no result depends on it */
enum { FEWEST_CHECKS = 6, MOST_CHECKS = 600 };

/* At this viscosity the flow in a pore settles about as fast as the pressure along the specimen does. At a
 * sixth of it, the pressure rings. */
static double fastest_viscosity(const PoreSpace *s) {
  size_t faces = 1;
#pragma omp parallel for reduction(+ : faces)
  for (size_t pore = 0; pore < s->count; pore++) {
    int at[3];
    pore_space_locate(s, pore, at);
    UNROLLED(face, 6) faces += pore_space_across(s, at, face) == PORE_WALL;
  }
  const double radius = 1.5 * (double)s->count / (double)faces;
  return CLAMP(0.25 * radius * radius / s->size[2], 0.002, 1.5);
}

/* Returns the sum of the velocities over the acceleration. */
static double sum_velocity(const PoreLattice *l) {
  Totals totals;
  l->device->backend->zero(l->device->main, l->a.totals, sizeof totals);
  l->kernels->sum_velocity(l->device->main, l->count, &l->a);
  device_download(l->device, &totals, l->a.totals, sizeof totals);
  world_sum_totals(l->world, &totals, 1);
  totals_carry(&totals);
  return totals_wide(&totals, 0);
}

bool one_fluid_permeability(Permeability *k, const PoreSpace *part, const World *world, const Hardware *hardware,
                            double tolerance, double negligible, Watcher watcher, Error *error) {
  *k = (Permeability){.has_converged = part->count == 0};
  if (k->has_converged) return true;
  const double viscosity = fastest_viscosity(part);
  const int steps_between_checks = MAX(50, part->size[2] / 2);
  g_auto(PoreLattice) l = pore_lattice_create(part, world, hardware, viscosity);
  l.a.acceleration = ACCELERATION;
  double history[MOST_CHECKS] = {0};
  for (int n = 1; n < MOST_CHECKS && !k->has_converged; n++) {
    if (!pore_lattice_finish(&l, error) || world_any(world, !watcher.goes_on(watcher.context))) return false;
    for (int step = 0; step < steps_between_checks; step++) pore_lattice_step(&l, l.kernels->step_one_fluid);
    k->steps += steps_between_checks;
    k->value = history[n] = viscosity * sum_velocity(&l) / (double)pore_space_cells(part);
    k->change = 0;
    for (int earlier = 2 * n / 3; earlier < n; earlier++) k->change = MAX(k->change, fabs(history[earlier] - k->value));
    k->has_converged = n >= FEWEST_CHECKS && k->value > 0 && k->change < tolerance * (k->value + negligible);
  }
  return pore_lattice_finish(&l, error);
}
