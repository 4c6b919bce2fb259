/* One rank's sides, on the host: the links along axes, with the normals of their surfaces. */
#pragma once
#include "grid/voxels.h"

typedef struct {
  GArray *list;    /* Side */
  uint32_t *first; /* of each linked cell's, and one more */
} Sides;

/* Once the links have their values. */
Sides sides_find(const Voxels *voxels, const Scene *scene, int directions);
void sides_free(Sides *sides);
static inline const Side *sides_at(const Sides *sides, guint index) { return &g_array_index(sides->list, Side, index); }
/* The faces of a cell that are closed, a bit each. */
unsigned sides_closed(const Sides *sides, const Voxels *voxels, uint32_t cell);
