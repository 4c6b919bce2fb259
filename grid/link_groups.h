/* Groups a cell's links by the piece of surface that they meet. */
#pragma once
#include "grid/voxels.h"

/* Those of a cell's links that meet one surface, in nearly the same plane. */
typedef struct {
  uint32_t directions; /* a bit for each link's direction */
  uint32_t link;       /* the one that meets the surface most squarely */
  Vec normal;          /* a unit vector, into the fluid */
  double height;       /* of the cell's centre above that plane */
} LinkGroup;

/* Groups a cell's links to the `wanted` surfaces, and returns the number of groups. */
int voxels_group_links(const Voxels *voxels, const Scene *scene, int directions, ListedCell listed, const bool *wanted,
                       LinkGroup groups[MAX_DIRECTIONS]);

/* Returns the surface of the link that points straight out through a face of the domain, or -1 if the cell is not on
 * that face. `side` is -1 or 1. */
int voxels_face_surface(const Voxels *voxels, int directions, ListedCell listed, int axis, int side);

/* Returns the index of a cell's link in a direction that is cut. */
static inline uint32_t link_toward(ListedCell listed, int direction) {
  return listed.first_link + (uint32_t)count_bits(listed.cut & ((1U << direction) - 1));
}
