#include "models/wall_function/mixing_length.h"

double wall_layer_mixing_length(const GridSetup *grid) {
  return MAX(grid->c->numerics.cs, 0.41 * (1 - exp(-2 * grid->numerics.y_plus / 26)));
}

/* Puts a bulk cell in the wall layer, and appends it to `marked`. Other cells are left alone. */
static void mark(const Voxels *voxels, const int at[3], GArray *marked) {
  uint8_t *mask = &voxels->mask[block_index(&voxels->block, at[0], at[1], at[2])];
  if ((*mask & MASK_DYNAMICS) != DYNAMICS_BULK) return;
  *mask = (uint8_t)((*mask & ~MASK_DYNAMICS) | DYNAMICS_WALL_LAYER);
  g_array_append_vals(marked, at, 1);
}

/* Marks the cells of the halo whose originals are marked. */
static void mark_halo(GridSetup *grid, GArray *marked) {
  const Voxels *voxels = &grid->voxels;
  const Block *block = &voxels->block;
  g_autoptr(GArray) originals = g_array_new(false, false, sizeof(CellRequest)),
                    copies = g_array_new(false, false, sizeof(CellRequest));
  for (int z = -block->halo[2]; z < block->size[2] + block->halo[2]; z++)
    for (int y = -1; y <= block->size[1]; y++) {
      const bool whole_row = y < 0 || y == block->size[1] || z < 0 || z == block->size[2];
      for (int x = -block->halo[0]; x < block->size[0] + block->halo[0] && (whole_row || block->halo[0]);
           x += whole_row ? 1 : block->size[0] + 1) {
        CellRequest original = {{block->first[0] + x, block->first[1] + y, block->first[2] + z}};
        if (!block_wrap(block, original.at) || !mask_is_fluid(voxels->mask[block_index(block, x, y, z)])) continue;
        g_array_append_val(originals, original);
        g_array_append_vals(copies, (int[]){x, y, z}, 1);
      }
    }
  g_autofree uint8_t *masks =
      remote_cells_fetch_masks(&grid->decomposition, grid->world, block, voxels->mask, originals);
  for (guint i = 0; i < copies->len; i++)
    if ((masks[i] & MASK_DYNAMICS) == DYNAMICS_WALL_LAYER)
      mark(voxels, g_array_index(copies, CellRequest, i).at, marked);
}

static void mark_beside(const Voxels *voxels, CellRequest cell, GArray *marked) {
  const Block *block = &voxels->block;
  for (int face = 0; face < 6; face++) {
    int next[3] = {cell.at[0], cell.at[1], cell.at[2]};
    next[face / 2] += face % 2 ? 1 : -1;
    if (block->periodic[0]) next[0] = block_wrap_x(block, next[0]);
    if (box_holds(box_of_domain(block->size), next)) mark(voxels, next, marked);
  }
}

void wall_layer_mark(GridSetup *grid) {
  const Voxels *voxels = &grid->voxels;
  g_autoptr(GArray) marked = g_array_new(false, false, sizeof(CellRequest));
  const bool on_faces = case_has_boundary(grid->c, BOUNDARY_VELOCITY);
  for (uint32_t i = 0; i < grid->walls.modelled && grid->numerics.turbulence == TURBULENCE_SMAGORINSKY; i++) {
    if (!on_faces && !scene_surface(grid->scene, g_array_index(grid->walls.places, PatchPlace, i).surface)->body)
      continue;
    const uint32_t cell = g_array_index(grid->walls.patches, Patch, i).cell;
    CellRequest place;
    block_coordinates(&voxels->block, cell, place.at);
    mark(voxels, place.at, marked);
  }
  if (!world_any(grid->world, marked->len)) return;
  grid->features |= FEATURE_WALL_LAYER;
  mark_halo(grid, marked);
  for (guint i = 0, first_layer = marked->len; i < first_layer; i++)
    mark_beside(voxels, g_array_index(marked, CellRequest, i), marked);
  mark_halo(grid, marked);
}
