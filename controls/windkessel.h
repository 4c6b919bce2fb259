/* Three-element Windkessel outlets (Westerhof, Lankhaar and Westerhof 2009):
 *   p = p_c + R_p Q,   C dp_c/dt = Q - (p_c - p_d) / R_d.
 * Every rank advances them all, on the host. The calls do nothing in a case without any. */
#pragma once
#include "controls/opening_pressure.h"

struct WallSums;

enum { WINDKESSEL_STEPS = OPENING_CORRECTION_STEPS }; /* between two of its own */

/* Pressures are in Pa. */
typedef struct {
  double stored;  /* p_c */
  double inner;   /* see windkessel.c */
  double imposed; /* on the lattice */
} Windkessel;

/* What they have in common, which the lattice is spared. */
typedef struct {
  double change; /* at the last advance */
  double prompt; /* its part that follows the flow, smoothed */
  double value;
} Level;

typedef struct {
  int count;
  Windkessel *of; /* in the order of the boundaries */
  Level level;
  Totals *totals;
} Windkessels;

void windkessels_create(Solver *solver);
void windkessels_start(Solver *solver);
/* At a multiple of its steps. Collective. */
void windkessels_advance(Solver *solver);
/* Into a row of the boundaries' table. */
void windkessels_tabulate(const Solver *solver, double *row);
/* What the lattice is spared, as an excess density. */
double windkessels_shift(const Solver *solver);
/* Whether each holds the pressure that the present flow would leave it with, for a steady stop. */
bool windkessels_have_settled(const Solver *solver, const struct WallSums *walls);

void windkessels_keep(Solver *solver, Archive *archive);
uint64_t windkessels_hash(const Solver *solver);
