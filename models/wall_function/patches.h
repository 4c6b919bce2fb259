/* What the parts of the wall function's set-up share about patches and their cells. */
#pragma once
#include "setup/setup.h"

static inline const ModelledPatch *grid_patch(const GridSetup *grid, guint index) {
  return &g_array_index(grid->modelled.patches, ModelledPatch, index);
}

/* Finds the global coordinates of a patch's cell. */
static inline void patch_coordinates(const GridSetup *grid, const ModelledPatch *patch, int at[3]) {
  block_coordinates(&grid->voxels.block, grid->voxels.cells[patch->listed].cell, at);
  for (int a = 0; a < 3; a++) at[a] += grid->voxels.block.first[a];
}

/* Returns the area that the links in these directions close, as a vector out of the fluid. */
static inline Vec links_area(int stencil, uint32_t directions) {
  Vec area = vec(0, 0, 0);
  for (int i = 0; i < stencil; i++)
    if (directions >> i & 1)
      area = vec_along(area, link_velocity(stencil, &(Link){.direction = (uint8_t)i}), 6 * stencil_weight(stencil, i));
  return area;
}

/* Returns a cell's key in a cell_table_new. The cell lies within a few of the domain, which has at most a million along
 * an axis. */
static inline gpointer cell_key(const int at[3]) {
  return GSIZE_TO_POINTER((size_t)(at[0] + 8) | (size_t)(at[1] + 8) << 21 | (size_t)(at[2] + 8) << 42);
}

/* GLib's own hash of a pointer would drop z. */
static inline guint cell_key_hash(gconstpointer key) { return (guint)mix_bits(GPOINTER_TO_SIZE(key)); }
static inline GHashTable *cell_table_new(void) { return g_hash_table_new(cell_key_hash, NULL); }

/* Cells to fetch, each listed once. */
typedef struct {
  GArray *cells;        /* CellRequest */
  GHashTable *index_of; /* by cell_key: the index in `cells`, plus 1 */
} CellRequests;

static inline CellRequests cell_requests_create(void) {
  return (CellRequests){g_array_new(false, false, sizeof(CellRequest)), cell_table_new()};
}

static inline void cell_requests_free(CellRequests *requests) {
  g_array_unref(requests->cells);
  g_hash_table_unref(requests->index_of);
}

/* Returns a cell's index in the list, to which it is added if it is new. */
static inline uint32_t cell_requests_add(CellRequests *requests, const int at[3]) {
  guint found = GPOINTER_TO_UINT(g_hash_table_lookup(requests->index_of, cell_key(at)));
  if (!found) {
    found = g_array_append_vals(requests->cells, at, 1)->len;
    g_hash_table_insert(requests->index_of, cell_key(at), GUINT_TO_POINTER(found));
  }
  return found - 1;
}
