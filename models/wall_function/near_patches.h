/* A rank's modelled patches and those of other ranks near it, found by their cells. */
#pragma once
#include "models/wall_function/patches.h"

/* The cells by which a wall may rise from one column of cells to the next. Twice this many count as near. */
enum { MOST_RISE = 3 };

typedef struct {
  int at[3];
  uint32_t directions, cut; /* a bit for each of its links, and for each of its cell's, modelled or not */
  Vec normal;
  double
      depth[3]; /* of the wall below the cell's centre along each axis, or 0 if no link of the patch points that way */
  bool is_leaf;
  bool is_past_edge; /* the wall ends at a sharp edge before it reaches the foot of the cell */
  uint8_t mirrored;  /* a bit for the axis of each symmetry plane that it is a mirror image in */
  guint original;    /* the index of the patch that it is an image of, or its own */
} NearPatch;

typedef struct {
  const GridSetup *grid;
  GArray *patches; /* NearPatch, this rank's first and the mirror images last. Those of one cell are consecutive. */
  GHashTable *first_of; /* by cell_key: the index of a cell's first patch, plus 1 */
  GArray *sent,
      *received; /* guint: the patches that other ranks get, and the places of theirs among all that are sent */
} NearPatches;

/* Collective. */
NearPatches near_patches_gather(const GridSetup *grid);
void near_patches_free(NearPatches *near);

/* Fills in the other ranks' entries of an array that has a vector for each patch. Collective. */
void near_patches_share(const NearPatches *near, Vec *values);

/* Returns the patches of the cell at an offset from a patch, and sets `end` to after the last. */
const NearPatch *near_patches_at(const NearPatches *near, const NearPatch *from, const int offset[3],
                                 const NearPatch **end);

static inline const NearPatch *near_patch(const NearPatches *near, guint index) {
  return &g_array_index(near->patches, NearPatch, index);
}

/* Whether a face of the domain is a symmetry plane. */
bool face_is_mirror(const Case *c, int face);

/* Returns the direction along an axis, -1 or 1, that leads away from a wall. */
static inline int upwards(Vec normal, int axis) { return normal.at[axis] > 0 ? 1 : -1; }
