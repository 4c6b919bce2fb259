/* A pressure boundary on a face of the domain. The cell beyond it is a copy of the last one inside, except for its
 * density.
 *
 * A fixed pressure reflects sound. An absorbing outlet adds the pressure rho c (u - drift) of the outgoing wave, where
 * the drift is a slow running mean of the outflow velocity u (Rudy and Strikwerda 1980; Poinsot and Lele 1992). A
 * passing vortex changes u too, at the rate u div_t(u). The drift follows that change at once, so vortices are not
 * mistaken for sound (the transverse term of Yoo and Im 2007). A quarter of u is taken from the previous step. Without
 * that, the pressure feeds a checkerboard mode on D3Q19 where the outflow is slow. */
#pragma once
#include "lattice/links.h"
#include "operators/directions.h"

typedef struct {
  scalar excess;    /* rho - 1 */
  scalar outflow;   /* the outward velocity normal to the face */
  scalar spreading; /* the divergence of the velocity within the face, div_t(u) */
} OutletCell;

/* Measures an outlet's cell from the populations that it sent in this step and those that arrive. */
OPERATOR OutletCell outlet_cell(const scalar sent[Q], const scalar arrived[Q], const LinkValue *outlet) {
  OutletCell cell = {0, 0, 0};
  FOR_EACH_DIRECTION(i) {
    const int outward = outlet->side * (outlet->axis == 0   ? velocity(i, 0)
                                        : outlet->axis == 1 ? velocity(i, 1)
                                                            : velocity(i, 2));
    cell.excess += sent[i];
    cell.outflow += R(outward) * sent[i];
    /* The populations that move within the face carry two thirds of the flux along it. */
    if (outward == 0 && i != REST && !(outlet->cut >> i & 1))
      cell.spreading += R(1.5) * (sent[i] - arrived[opposite(i)]);
  }
  return cell;
}

/* Returns the excess density to impose in this step, and advances the outlet's drift. */
OPERATOR scalar outlet_density(const OutletCell *cell, LinkValue *outlet, scalar target) {
  if (outlet->relaxation == 0) return target;
  const scalar drift = R(outlet->drift), sound = R(0.75) * cell->outflow + R(0.25) * R(outlet->outflow) - drift;
  outlet->outflow = cell->outflow;
  outlet->drift += (double)(outlet->relaxation * sound + (drift > 0 ? drift * cell->spreading : 0));
  return target + R(1.7320508075688772) * sound;
}

/* Returns the population that enters through the face. `beside` is what the last cell inside sent in that direction.
 * The density is extrapolated so that it equals `face_excess` on the face, half a cell out. */
OPERATOR scalar pass_through(scalar beside, scalar link_weight, scalar cell_excess, scalar face_excess) {
  return beside + R(2) * link_weight * (face_excess - cell_excess);
}

/* Returns 9/2 (c.u)^2 - 3/2 u.u: the velocity's terms in the even part of the equilibrium, divided by the weight. */
OPERATOR scalar flow_terms(const scalar sent[Q], int direction) {
  scalar along = 0, square = 0;
  FOR_EACH_AXIS(a) {
    scalar momentum = 0;
    FOR_EACH_DIRECTION(i) momentum = add_signed(momentum, velocity(i, a), sent[i]);
    along += momentum * R(velocity(direction, a));
    square += momentum * momentum;
  }
  return R(4.5) * along * along - R(1.5) * square;
}
