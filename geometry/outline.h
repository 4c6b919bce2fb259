/* The outline of bodies in a stream: its area, and whether it is round or has sharp edges. */
#pragma once
#include "geometry/scene.h"

/* Returns the frontal area in m² (m in 2D) that the bodies have before they are rotated. An area of 0 is an error. */
double frontal_area(const Scene *scene, const Case *c, const Units *units, const int cells[3], Error *error);

/* Returns the blockage ratio: the projected area of the bodies within the domain, over that of the domain itself. */
double blockage_ratio(const Scene *scene, const Case *c, const int cells[3]);

/* Whether the front of a 3D body turns gradually into a stream along an axis, as that of a sphere does. */
bool outline_is_round(const Scene *scene, const Obstacle *obstacle, const int cells[3], int axis, int side);
