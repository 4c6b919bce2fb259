/* The space within a part that is connected to domain.fluid_at. Its points are in voxels from there, so it serves the
 * lattices of all levels. Every rank has the whole of it. */
#pragma once
#include "geometry/passage/flood.h"
#include "geometry/passage/mouth.h"

typedef struct Passage {
  Vec start;    /* domain.fluid_at */
  double voxel; /* in m */
  Mesh *walls;  /* the part's triangles, and the covers of all its ends */
  Flood flood;
  GPtrArray *mouths; /* Mouth: the ends that the passage reaches */
  const Body *first_body;
  Bounds bounds; /* in m */
  double volume; /* in m³, to a few percent */
} Passage;

void passage_free(Passage *passage);

static inline Vec passage_to_metres(const Passage *p, Vec point) { return vec_along(p->start, point, p->voxel); }
static inline Vec passage_from_metres(const Passage *p, Vec point) {
  return vec_scale(vec_sub(point, p->start), 1 / p->voxel);
}

/* Finds a leaf of the octree that holds a point, or else a near one with no wall between them. Returns false if there
 * is none, as in a crack. */
bool passage_leaf_at(const Passage *passage, Vec point, Cube *leaf);

bool passage_holds(const Passage *passage, Vec point);
