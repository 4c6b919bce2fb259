/* A flow rate that changes in time, as columns of the boundaries' table. Each multiplies the steady profile where that
 * is a certain share of its peak: the knots go evenly from 0 to 1. */
#pragma once
#include "case/case.h"
#include "lattice/units.h"

enum { PULSE_KNOTS = 65 };

typedef struct Womersley Womersley;

/* With the same value at all knots, it takes two columns. */
Womersley *womersley_create(const Boundary *boundary, const Units *units, int32_t column);
/* Makes it Womersley's (1955) flow in a pipe of a radius, or in a slit of that half width, in m. It then takes a column
 * for each knot. `shares` are those of the steady flow that each knot has, so that the flow rate stays exact. */
void pulse_add_inertia(Womersley *pulse, double radius, bool is_slit, double viscosity,
                       const double shares[PULSE_KNOTS]);
void womersley_free(Womersley *pulse);

void womersley_tabulate(const Womersley *pulse, double time, double *row, Error *error);
