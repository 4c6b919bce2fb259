/* The interface of a post-processor, which has a field of one number per cell that starts at 0. After each step,
 *   OPERATOR scalar update_NAME(const Surroundings *here)
 * returns a fluid cell's new value. All quantities are in SI units. */
#pragma once
#include "lattice/links.h"
#include "operators/directions.h"

typedef struct {
  scalar value;        /* the cell's value a step ago */
  scalar beside[D][2]; /* the values below and above on each axis; across a boundary, the cell's own value */
  SideKind side[D][2]; /* the kind of boundary on each of those sides, or SIDE_FLUID */
  scalar position[D], velocity[D];
  scalar pressure;    /* in Pa, relative to the outlets' pressure level */
  scalar strain_rate; /* sqrt(2 S:S) in 1/s, from the cell's own stress */
  scalar spacing, time_step;
} Surroundings;
