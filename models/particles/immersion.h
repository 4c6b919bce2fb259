/* The weight that couples a cell to a particle. In each step the cell loses a share B of its slip on the rigid motion.
 *
 * A share that followed the covered volume would make the particle's size depend on the viscosity. In steady shear
 * along a plane, a force F makes the lattice obey
 *   nu D2(v) + F = 0,   v = u + (8 magic - 3) F / (12 nu)
 * (Ginzburg 2008), where D2 is the second difference. Inside, v falls by r = 3 - sqrt(8) from cell to cell. For v to be
 * the straight line through zero on the surface, the first cell outside, at a distance d, needs
 *   B = nu / (d / (1 - (1 - r) d) + offset),   offset = (8 magic - 3) / 12 + nu / 2.
 * That is much like the weight of Noble and Torczynski (1998), and vanishes at d = 1 / (1 - r).
 *
 * With that weight a sphere acts larger than it is. So d is counted from a retracted surface, as in Breugem (2012).
 * The retraction is a fit to the Stokes drag of a cubic array (Sangani and Acrivos 1982) at a radius of 5 cells. It
 * holds to 0.06 of a cell for each collision, from tau = 0.515 to 1. */
#pragma once
#include "models/particles/kernels.h"

PORTABLE float coupling_weight_at(float distance, float viscosity, float offset) {
  const float room = 1 - distance * (1 / PARTICLE_REACH), held = viscosity * room, loose = distance + offset * room;
  return distance <= 0 || loose <= held ? 1 : room > 0 ? held / loose : 0;
}

static inline double weight_offset(double viscosity, double magic) { return (8 * magic - 3) / 12 + viscosity / 2; }
static inline double surface_retraction(double magic) { return fmax(0.52 - 0.8 * sqrt(magic), 0.0); }
