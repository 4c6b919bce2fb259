/* A small sphere among molecules, in SI units. */
#pragma once
#include "case/case.h"

#define BOLTZMANN 1.380649e-23  /* J/K */
#define AIR_GAS_CONSTANT 287.05 /* J/(kg K) */
#define MOST_GAS_VISCOSITY 1e-4 /* Pa s; liquids have more */
#define MOST_GAS_DENSITY 100    /* kg/m³ */

/* Kinetic theory's mean free path, mu / (0.499 rho c), with the mean speed c of air's molecules. It is 0 in a liquid.
 */
static inline double usual_mean_free_path(const Case *c) {
  const double nu = c->fluid.kinematic_viscosity;
  if (nu * c->fluid.density > MOST_GAS_VISCOSITY || c->fluid.density > MOST_GAS_DENSITY) return 0;
  return nu / (0.499 * sqrt(8 * AIR_GAS_CONSTANT * c->fluid.temperature / G_PI));
}

/* Cunningham's factor, by which slip lowers the drag, with the constants of Davies (1945). */
static inline double slip_correction(double diameter, double mean_free_path) {
  const double knudsen = 2 * mean_free_path / diameter;
  return knudsen > 0 ? 1 + knudsen * (1.257 + 0.4 * exp(-1.1 / knudsen)) : 1;
}

/* Stokes and Einstein's diffusivity. */
static inline double brownian_diffusivity(const Case *c, double diameter, double slip) {
  return BOLTZMANN * c->fluid.temperature * slip /
         (3 * G_PI * c->fluid.kinematic_viscosity * c->fluid.density * diameter);
}
