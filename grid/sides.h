/* Lists one rank's sides on the host. A side is a link along an axis, seen as the cell face that it closes, with the
 * normal of its surface. */
#pragma once
#include "grid/voxels.h"

typedef struct {
  GArray *list;    /* Side */
  uint32_t *first; /* the index of each linked cell's first side, and one more for the end */
} Sides;

/* Call this once the links have their values. The caller frees the result with sides_free. */
Sides sides_find(const Voxels *voxels, const Scene *scene, int directions);
void sides_free(Sides *sides);
static inline const Side *sides_at(const Sides *sides, guint index) { return &g_array_index(sides->list, Side, index); }
/* Returns a bit for each face of a cell that a boundary closes, in the order x-, x+, ... z+. */
unsigned sides_closed(const Sides *sides, const Voxels *voxels, uint32_t cell);
