/* Points on a moving body's surface, and a tree of its triangles. Contacts and surface outputs use them. */
#pragma once
#include "geometry/scene.h"
#include "models/moving_bodies/surface.h"

/* Returns the surface as a mesh. The caller frees its `triangles` and its `tree`. */
Mesh surface_mesh(const BodySurface *surface);

/* Returns a SurfacePoint for each cell that the surface crosses, and for each way that it faces there. Corners and
 * edges come first. Faces within another of the body's solids get none. */
GArray *surface_samples(const BodySurface *surface, const Mesh *mesh);

/* Returns the distance from a point to the mesh, as obstacle_distance does. */
double surface_distance(const BodySurface *surface, const Mesh *mesh, Vec point, double limit, Vec *away);
