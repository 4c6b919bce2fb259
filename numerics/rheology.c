#include "numerics/rheology.h"

#include "lattice/octave_table.h"

/* At rest a power law's viscosity is infinite or zero. It is held within these multiples of the reference viscosity, so
 * a plug is a very viscous fluid, as in the bi-viscosity model. A stiffer plug would ring, and never be steady. */
#define MOST_VISCOSITY 1e3
#define LEAST_VISCOSITY 1e-3

/* Returns the viscosity in Pa s at a shear rate in 1/s. */
static double viscosity_at(const Case *c, double shear_rate) {
  const double viscosity = case_viscosity_at(c, shear_rate), reference = c->fluid.dynamic_viscosity;
  if (c->fluid.herschel_bulkley.consistency == 0) return viscosity;
  return CLAMP(viscosity, LEAST_VISCOSITY * reference, MOST_VISCOSITY * reference);
}

/* Returns the viscosity mu at which (mu + added) gamma is the stress. That rises with the shear rate gamma, so
 * bisection finds it. */
static double viscosity_under(const Case *c, double stress, double added) {
  const double newtonian = stress / (c->fluid.dynamic_viscosity + added);
  double low = 1e-9 * newtonian, high = 1e9 * newtonian;
  for (int round = 0; round < 36; round++) {
    const double rate = sqrt(low * high);
    if ((viscosity_at(c, rate) + added) * rate < stress)
      low = rate;
    else
      high = rate;
  }
  return viscosity_at(c, sqrt(low * high));
}

double rheology_viscosity_under(const Case *c, double stress) { return viscosity_under(c, stress, 0); }

/* A cell's stress is P = tau gamma sqrt(2) / 3, in which the 1/2 of tau acts as an added viscosity. The first table's
 * knots are those of P^2, so a cell needs no iteration. The second's are those of (P / tau)^2. */
const float *rheology_upload(const Case *c, const Numerics *n, Device *device) {
  if (!case_has_rheology(c)) return NULL;
  const double reference = c->fluid.dynamic_viscosity, to_tau = (n->tau - 0.5) / reference;
  float table[2 * TABLE_KNOTS];
  for (uint32_t knot = 0; knot < TABLE_KNOTS; knot++) {
    const double product = 3 * sqrt((double)table_knot(knot) / 2) / n->units.time_step;
    table[knot] = (float)(to_tau * (viscosity_under(c, product / to_tau, 0.5 / to_tau) - reference));
    table[TABLE_KNOTS + knot] = (float)(to_tau * (viscosity_at(c, product) - reference));
  }
  return device_upload(device, table, sizeof table);
}
