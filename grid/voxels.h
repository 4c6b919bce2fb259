/* Voxelises the geometry for one block, on the host: finds its mask and its links. */
#pragma once
#include "geometry/scene.h"
#include "grid/grid.h"
#include "lattice/block.h"
#include "lattice/links.h"

typedef struct {
  Block block;
  const Grid *grid;
  uint8_t *mask;
  ListedCell *cells;  /* the cells that have links, by rising index */
  Link *links;        /* their `value` is set later */
  uint16_t *surfaces; /* the surface of each link */
  uint32_t cell_count, link_count;
  uint64_t fluid_cells;    /* this count and the next two include only leaves */
  uint64_t *body_cells;    /* the solid cells of each body */
  uint64_t *surface_cells; /* the solid cells of each surface, for bodies that have several */
} Voxels;

/* Marks the solid, ghost and absent cells, halo included, and flags as MASK_LINKED the fluid cells that may be near a
 * surface. It takes over the block's bricks. */
Voxels voxels_create(const Scene *scene, const Grid *grid, const Block *block);
/* Lays the block out again in only the bricks that its mask needs. Call it before the links are found. */
void voxels_keep_needed_bricks(Voxels *voxels);
/* Returns the part of a block that reaches into some bounds, laid out as a block of its own. It may have no cells. */
Block block_around(const Block *whole, Bounds bounds, int dimensions);
/* Returns such a mask for one body alone, without the domain's faces. The caller frees it. */
uint8_t *voxels_mask_of_obstacle(const Obstacle *obstacle, const Block *block);
/* The same without solid cells, so a surface has flags on both sides. */
uint8_t *voxels_mask_of_surface(const Obstacle *obstacle, const Block *block);

/* Finds the links of a stencil with this many `directions`, and leaves MASK_LINKED only on the cells that have
 * links. */
bool voxels_find_links(Voxels *voxels, const Scene *scene, const Case *c, const Units *units, int directions,
                       bool central, Error *error);

void voxels_free(Voxels *voxels);

/* Returns a cell's entry in `cells`, or NULL if it has no links. */
const ListedCell *voxels_linked_cell(const Voxels *voxels, uint32_t cell);

/* Loops over the indices of a listed cell's links. */
#define FOR_EACH_LINK(l, listed)                                                                                       \
  for (uint32_t(l) = (listed)->first_link; (l) < (listed)->first_link + (uint32_t)__builtin_popcount((listed)->cut);   \
       (l)++)

static inline Vec link_velocity(int directions, const Link *link) {
  return vec(stencil_velocity(directions, link->direction, 0), stencil_velocity(directions, link->direction, 1),
             stencil_velocity(directions, link->direction, 2));
}

/* Returns the point where a link meets its boundary, in lattice coordinates. */
Vec voxels_link_point(const Voxels *voxels, int directions, const Link *link);

/* Returns whether the global cell `at`, or any of the 26 around it within the domain, is a leaf of this grid. */
bool voxels_any_leaf_around(const Voxels *voxels, const int at[3]);
/* Returns whether that cell and all those around it are leaves of this grid. */
bool voxels_only_leaves_around(const Voxels *voxels, const int at[3]);
