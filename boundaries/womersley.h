/* Tabulates a flow rate that changes in time, as columns of the boundaries' table. Each column belongs to a knot: a
 * value of the steady profile over its peak, evenly spaced from 0 to 1. The column multiplies the steady profile where
 * that has the knot's value. */
#pragma once
#include "case/case.h"
#include "lattice/units.h"

enum { WOMERSLEY_KNOTS = 65 };

typedef struct Womersley Womersley;

/* Creates a flow without inertia, which retains the steady profile. It takes two equal columns, from `column` on. The
 * caller frees it. */
Womersley *womersley_create(const Boundary *boundary, const Units *units, int32_t column);
/* Turns the flow into Womersley's (1955) solution for a pipe of this radius, or a slit of this half width, in m. The
 * viscosity is in m²/s. The flow then takes a column for each knot. `shares` holds each knot's share of the steady flow
 * rate, so that the total stays exact. */
void womersley_add_inertia(Womersley *pulse, double radius, bool is_slit, double viscosity,
                           const double shares[WOMERSLEY_KNOTS]);
void womersley_free(Womersley *pulse);

/* Fills the flow's columns in one row of the table, in lattice units, for a time in s. */
void womersley_tabulate(const Womersley *pulse, double time, double *row, Error *error);
