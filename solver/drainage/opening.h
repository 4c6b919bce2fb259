/* The morphological opening of a pore space by a ball (Hilpert and Miller 2001). Lengths are in cells. */
#pragma once
#include "solver/drainage/pore_space.h"

/* Returns the radius of the largest ball about each pore's centre. The caller frees the array. */
float *opening_radii(const PoreSpace *space);

/* Returns the radius of the largest ball that can pass from end to end. */
double opening_throat(const PoreSpace *space, const float *radii);

/* Fills all that a ball sweeps if it starts within the non-wetting fluid. A meniscus of the ball's curvature would
 * touch no wall on that way, so it goes at least as far at any contact angle. Returns whether a share has changed. */
bool opening_invade(const PoreSpace *space, const float *radii, double radius, float *shares);
