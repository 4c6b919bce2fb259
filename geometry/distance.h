/* Measures how far a point is from a body's walls, in cells. */
#pragma once
#include "geometry/scene.h"

/* Returns the distance to the nearest wall of a body, or `limit` if none is nearer. The body's openings are not walls,
 * and nor are its faces that lie outside the `domain` or on a face of it. If `away` is not NULL and a wall is nearer
 * than `limit`, it gets the unit vector from the wall to the point. */
double obstacle_distance(const Obstacle *obstacle, Vec point, const Bounds *domain, int dimensions, double limit,
                         Vec *away);
