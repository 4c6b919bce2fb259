/* The surfaces of the bodies that stand still, in voxels from the point domain.fluid_at. */
#pragma once
#include "case/case.h"
#include "geometry/bvh.h"

typedef struct {
  double voxel;      /* in m */
  GPtrArray *bodies; /* Body */
  GArray *triangles; /* Triangle, body by body; `solid` is the index in `bodies` */
} Part;

/* Reads the part, and refuses a point in its metal. The voxel is larger than the one that is `wanted` if the surface
 * would touch too many. Call part_free even after an error. */
bool part_load(Part *part, const Case *c, double wanted, Error *error);
void part_free(Part *part);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Part, part_free)

/* Returns the bounds in m of those of its bodies that have an end. It reads their files itself. */
Bounds part_bounds(const Case *c, Error *error);
