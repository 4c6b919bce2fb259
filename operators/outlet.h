/* A pressure opening on a face. The cell beyond it is taken to be like the last one inside, but for its density and, if
 * it is rigid, for the slope of the velocity across the face. Without that slope, a flow that narrows or widens would
 * miss its pressure by rho c times its change over a cell.
 *
 * A rigid opening echoes sound. An absorbing one adds the pressure rho c (u - drift) of the wave that is leaving, where
 * the drift follows the outflow velocity u slowly (Rudy and Strikwerda 1980; Poinsot and Lele 1992). A vortex changes u
 * too, at the rate u div_t(u) as it is carried past; the drift follows that at once, so vortices are not mistaken for
 * sound (the transverse term of Yoo and Im 2007). A
 * quarter of u is from the step before: without that, the pressure feeds a checkerboard on D3Q19 where the outflow is
 * slow. */
#pragma once
#include "lattice/links.h"
#include "operators/directions.h"

#define STRETCH_RATE 0.02 /* per step: taken at once, the slope feeds a checkerboard */

typedef struct {
  scalar excess;    /* of the density */
  scalar outflow;   /* the velocity across the face */
  scalar spreading; /* the divergence along the face */
  scalar rise;      /* of rho + 3 u + 3 u^2, from the cell behind to this one */
  bool has_behind;
} OutletCell;

/* From the populations that the cell sent in this step, and those that arrive. */
OPERATOR OutletCell outlet_cell(const scalar sent[Q], const scalar arrived[Q], const LinkValue *outlet) {
  OutletCell cell = {0, 0, 0, 0, false};
  FOR_EACH_DIRECTION(i) {
    const int outward = outlet->side * (outlet->axis == 0   ? velocity(i, 0)
                                        : outlet->axis == 1 ? velocity(i, 1)
                                                            : velocity(i, 2));
    cell.excess += sent[i];
    cell.outflow += R(outward) * sent[i];
    /* The populations that move within the face carry two thirds of the flux along it. */
    if (outward == 0 && i != REST && !(outlet->cut >> i & 1))
      cell.spreading += R(1.5) * (sent[i] - arrived[opposite(i)]);
    if (outward == 1 && !(stencil_axes(Q, i) & (stencil_axes(Q, i) - 1)) && !(outlet->cut >> opposite(i) & 1)) {
      cell.rise = (sent[i] - arrived[i]) * R(1 / stencil_weight(Q, i));
      cell.has_behind = true;
    }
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
OPERATOR scalar pass_through(const OutletCell *cell, LinkValue *outlet, scalar beside, scalar link_weight,
                             scalar face_excess) {
  const scalar density_slope = R(2) * (face_excess - cell->excess);
  const scalar stretch = cell->has_behind && outlet->relaxation == 0
                             ? (cell->rise - density_slope) * (R(1.0 / 3) - R(2.0 / 3) * cell->outflow)
                             : 0;
  outlet->stretch += (float)(R(STRETCH_RATE) * (stretch - R(outlet->stretch)));
  return beside + link_weight * (density_slope - R(3) * R(outlet->stretch));
}
