/* One block's share of the geometry, on the host: its mask and its links. */
#pragma once
#include "geometry/scene.h"
#include "grid/grid.h"
#include "lattice/block.h"
#include "lattice/links.h"

typedef struct {
  Block block;
  const Grid *grid;
  uint8_t *mask;
  ListedCell *cells;
  Link *links;        /* with no values yet */
  uint16_t *surfaces; /* of the links */
  uint32_t cell_count, link_count;
  uint64_t fluid_cells;                 /* these count leaves alone */
  uint64_t *body_cells, *surface_cells; /* solid ones */
} Voxels;

/* Marks the solid, ghost and absent cells, halo included, and flags as MASK_LINKED the fluid cells that may be near a
 * surface. */
Voxels voxels_create(const Scene *scene, const Grid *grid, const Block *block);
/* Such a mask for one body alone, without the domain's faces. Free it. */
uint8_t *voxels_mask_of_obstacle(const Obstacle *obstacle, const Block *block);

/* Finds the links of a stencil's `directions`, and leaves the flag on just the cells that have some. */
bool voxels_find_links(Voxels *voxels, const Scene *scene, const Case *c, const Units *units, int directions,
                       bool central, Error *error);

void voxels_free(Voxels *voxels);

/* The indices of a listed cell's links. */
#define FOR_EACH_LINK(l, listed)                                                                                       \
  for (uint32_t(l) = (listed)->first_link; (l) < (listed)->first_link + (uint32_t)__builtin_popcount((listed)->cut);   \
       (l)++)

static inline Vec link_velocity(int directions, const Link *link) {
  return vec(stencil_velocity(directions, link->direction, 0), stencil_velocity(directions, link->direction, 1),
             stencil_velocity(directions, link->direction, 2));
}

/* Where a link meets its boundary, in lattice coordinates. */
Vec voxels_link_point(const Voxels *voxels, int directions, const Link *link);

/* Whether a cell of the domain, or one of the 26 around it, is a leaf of this grid; whether all of them are. */
bool voxels_any_leaf_around(const Voxels *voxels, const int at[3]);
bool voxels_only_leaves_around(const Voxels *voxels, const int at[3]);
