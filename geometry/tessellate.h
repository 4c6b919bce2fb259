/* Turns surfaces into triangles to draw, in lattice coordinates. Each triangle is appended to `corners` as three Vec,
 * anticlockwise as seen from the fluid. */
#pragma once
#include "geometry/scene.h"

/* Appends a body's triangles. An STL gives its own in the file's order, and a sheet then gives them all again,
 * reversed. A shape's triangles are about a cell in size, and reach little beyond a domain of `cells` cells. */
void tessellate_obstacle(GArray *corners, const Obstacle *obstacle, const Units *units, const int cells[3]);

/* The same for a shape without its periodic copies. Only an endless one is cut, and a box has just 12 triangles. */
void tessellate_whole_shape(GArray *corners, const Body *body, const Units *units, const int cells[3]);

/* Appends the two halves of a cell's face. The normal must lie along an axis. */
void tessellate_square(GArray *corners, Vec middle, Vec normal);
