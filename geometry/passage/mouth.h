/* A hole in a plane, which the walls of a part surround. Lengths are in the voxels of geometry/passage/flood.h. The
 * part is cut just below the plane and the cut is flooded on a grid of pixels, so the hole may have any outline, and
 * any number of bodies may share its rim. */
#pragma once
#include "case/case.h"
#include "geometry/bvh.h"

#define MOUTH_DEPTH 0.05 /* how far below the plane the part is cut; it exceeds the rounding of a flat face */

typedef struct {
  Vec centre, normal; /* the middle of the grid, in the plane; the unit normal, away from the metal */
  Vec along[2];       /* the steps from pixel to pixel */
  int count;          /* of pixels along each side; it is odd */
  bool *inside;       /* for each pixel */
  const Body *body;   /* one of those at the rim */
  /* These are NULL if the hole turned out to have no end. */
  GArray *rim;   /* Vec, as in Opening */
  GArray *cover; /* Triangle: they close the hole, and reach a little into the metal */
} Mouth;

/* Traces the hole round a point of the plane, for mouth_free. It reaches at least `radius` from that point. */
Mouth *mouth_trace(const Mesh *mesh, Vec point, Vec normal, double radius);
void mouth_free(Mouth *mouth);

/* Returns whether a point lies over or under the hole. */
bool mouth_covers(const Mouth *mouth, Vec point);

/* Fills `points` with points of the hole, evenly spread. */
void mouth_sample(const Mouth *mouth, Vec *points, int count);
