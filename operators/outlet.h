/* A pressure opening. The cell beyond it is taken to be like the last one inside, but for its density.
 *
 * A rigid opening echoes sound. An absorbing one adds the pressure rho c (u - drift) of the wave that is leaving, where
 * the drift follows the outflow velocity u slowly (Rudy and Strikwerda 1980; Poinsot and Lele 1992). A vortex changes u
 * too, at the rate u div_t(u) as it is carried past; the drift follows that at once, so vortices are not mistaken for
 * sound (the transverse term of Yoo and Im 2007). A quarter of u is from the step before: without that, the
 * pressure feeds a checkerboard on D3Q19 where the outflow is slow. */
#pragma once
#include "lattice/links.h"
#include "operators/directions.h"

typedef struct {
  scalar excess;    /* of the density */
  scalar outflow;   /* the velocity across the face */
  scalar spreading; /* the divergence along the face */
} OutletCell;

/* From the populations that the cell sent in this step, and those that arrive. */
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

/* The excess density to impose in this step. It advances the outlet's drift. */
OPERATOR scalar outlet_density(const OutletCell *cell, LinkValue *outlet, scalar target) {
  if (outlet->relaxation == 0) return target;
  const scalar drift = R(outlet->drift), sound = R(0.75) * cell->outflow + R(0.25) * R(outlet->outflow) - drift;
  outlet->outflow = cell->outflow;
  outlet->drift += (double)(outlet->relaxation * sound + (drift > 0 ? drift * cell->spreading : 0));
  return target + R(1.7320508075688772) * sound;
}

/* `beside` is what the last cell inside sent in the returning direction. The density is met on the face. */
OPERATOR scalar pass_through(scalar beside, scalar link_weight, scalar cell_excess, scalar face_excess) {
  return beside + R(2) * link_weight * (face_excess - cell_excess);
}

/* Of the equilibrium's even part along a direction, over its weight. */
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
