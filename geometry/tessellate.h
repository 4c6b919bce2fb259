/* Surfaces as triangles to draw, in lattice coordinates. Each is three Vec, anticlockwise as the fluid sees it. */
#pragma once
#include "geometry/scene.h"

/* An STL's own triangles, in its order, and for a sheet then all again from behind. A shape's are about a cell in size,
 * and reach little beyond a domain of these `cells`. */
void facets_of_obstacle(GArray *corners, const Obstacle *obstacle, const Units *units, const int cells[3]);

/* The two halves of a cell's face, whose normal is along an axis. */
void facets_of_square(GArray *corners, Vec middle, Vec normal);
