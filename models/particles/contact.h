/* The force between two smooth surfaces that are closer than the lattice resolves, along their normal. */
#pragma once
#include "operators/directions.h"

#define LUBRICATION_GAP (2.0 / 3) /* in cells: the lattice resolves wider gaps itself */
#define ROUGHNESS 0.005           /* the thinnest film, as a fraction of the reduced radius */
#define CONTACT_STEPS 10.0        /* the duration of a bounce */
#define CONTACT_DAMPING 0.0335    /* as a fraction of critical damping: a dry bounce keeps 0.9 of its speed */

typedef struct {
  double gap, closing; /* `closing` is the speed at which the gap would shrink without this force */
  double radius, mass; /* the reduced values, 1 / (1 / a + 1 / b) */
  double crowd;        /* the most contacts that either of the two may have */
} Approach;

/* Returns the resistance of Reynolds's lubrication film, less the part that the lattice already resolves (Nguyen and
 * Ladd 2002). */
OPERATOR double film_resistance(double gap, double radius, double viscosity) {
  const double film = fmax(gap, ROUGHNESS * radius);
  if (film >= LUBRICATION_GAP) return 0;
  if (D == 3) return 18.849555921538759 * viscosity * radius * radius * (1 / film - 1 / LUBRICATION_GAP);
  const double near = radius / film, far = radius / LUBRICATION_GAP;
  return 13.328648814475099 * viscosity * (near * sqrt(near) - far * sqrt(far)); /* 3 sqrt(2) pi */
}

/* Returns the force that pushes the surfaces apart. An overlap meets a spring and a dashpot (Cundall and Strack 1979).
 * The damping is implicit, so all of a particle's contacts together may stop it in one step, but cannot reverse it. */
OPERATOR double repulsion(const Approach *a, double viscosity) {
  const double frequency = 3.141592653589793 / CONTACT_STEPS, overlap = fmax(-a->gap, 0.0);
  const double dashpot = overlap > 0 ? 2 * CONTACT_DAMPING * frequency * a->mass : 0;
  const double resistance = film_resistance(a->gap, a->radius, viscosity) + dashpot;
  return a->mass * frequency * frequency * overlap + resistance * a->closing / (1 + resistance * a->crowd / a->mass);
}
