/* The force between two smooth surfaces that are closer than the lattice resolves, along their normal. */
#pragma once
#include "operators/directions.h"

#define LUBRICATION_GAP (2.0 / 3) /* in cells */
#define ROUGHNESS 0.005           /* of the reduced radius: the film gets no thinner */
#define CONTACT_STEPS 10.0        /* that a bounce takes */
#define CONTACT_DAMPING 0.0335    /* of the critical one: a dry bounce keeps 0.9 of its speed */

typedef struct {
  double gap, closing; /* the speed at which the gap would shrink without this force */
  double radius, mass; /* reduced: 1 / (1 / a + 1 / b) */
  double crowd;        /* the most that either of the two may touch */
} Approach;

/* Reynolds's film, less the part that the lattice has already (Nguyen and Ladd 2002). */
OPERATOR double film_resistance(double gap, double radius, double viscosity) {
  const double film = fmax(gap, ROUGHNESS * radius);
  if (film >= LUBRICATION_GAP) return 0;
  if (D == 3) return 18.849555921538759 * viscosity * radius * radius * (1 / film - 1 / LUBRICATION_GAP);
  const double near = radius / film, far = radius / LUBRICATION_GAP;
  return 13.328648814475099 * viscosity * (near * sqrt(near) - far * sqrt(far)); /* 3 sqrt(2) pi */
}

/* Overlap meets a spring and a dashpot (Cundall and Strack 1979). The dampers act on the speed that they leave, so all
 * of a particle's together may stop it in one step, but not turn it back. */
OPERATOR double repulsion(const Approach *a, double viscosity) {
  const double frequency = 3.141592653589793 / CONTACT_STEPS, overlap = fmax(-a->gap, 0.0);
  const double dashpot = overlap > 0 ? 2 * CONTACT_DAMPING * frequency * a->mass : 0;
  const double resistance = film_resistance(a->gap, a->radius, viscosity) + dashpot;
  return a->mass * frequency * frequency * overlap + resistance * a->closing / (1 + resistance * a->crowd / a->mass);
}
