#include "models/wall_function/near_patches.h"

static NearPatch describe_patch(const GridSetup *grid, const ModelledPatch *patch) {
  NearPatch near = {.directions = patch->group.directions, .normal = patch->group.normal};
  patch_coordinates(grid, patch, near.at);
  near.is_leaf = !mask_is_copy(grid->voxels.mask[grid->voxels.cells[patch->listed].cell]);
  for (int a = 0; a < grid->c->dimensions; a++) {
    const int down = -upwards(near.normal, a);
    const int i =
        stencil_direction(grid->numerics.variant.directions, (a == 0) * down, (a == 1) * down, (a == 2) * down);
    if (near.directions >> i & 1)
      near.depth[a] =
          (double)grid->voxels.links[link_toward(grid->voxels.cells[patch->listed], i)].distance / WHOLE_LINK;
  }
  return near;
}

/* Whether a cell lies within `margin` cells of a block, round periodic faces too. A negative margin shrinks the block.
 */
static bool is_within(const Block *block, const int at[3], int margin) {
  for (int a = 0; a < 3; a++) {
    const int count = block->domain[a], place = ((at[a] - block->first[a] + margin) % count + count) % count;
    if (block->size[a] < count && place >= block->size[a] + 2 * margin) return false;
  }
  return true;
}

NearPatches near_patches_gather(const GridSetup *grid) {
  const Block *block = &grid->voxels.block;
  const NearPatches near = {grid, g_array_new(false, false, sizeof(NearPatch)), cell_table_new(),
                            g_array_new(false, false, sizeof(guint)), g_array_new(false, false, sizeof(guint))};
  g_autoptr(GArray) border = g_array_new(false, false, sizeof(NearPatch));
  for (guint i = 0; i < grid->modelled.patches->len; i++) {
    const NearPatch patch = describe_patch(grid, grid_patch(grid, i));
    g_array_append_val(near.patches, patch);
    if (is_within(block, patch.at, -2 * MOST_RISE)) continue;
    g_array_append_val(border, patch);
    g_array_append_val(near.sent, i);
  }
  size_t bytes;
  g_autofree NearPatch *all = world_all_gather(grid->world, border->data, border->len * sizeof(NearPatch), &bytes);
  for (guint i = 0; i < bytes / sizeof *all; i++) {
    if (!is_within(block, all[i].at, 2 * MOST_RISE) || is_within(block, all[i].at, 0)) continue;
    g_array_append_val(near.patches, all[i]);
    g_array_append_val(near.received, i);
  }
  for (guint i = near.patches->len; i > 0; i--)
    g_hash_table_insert(near.first_of, cell_key(near_patch(&near, i - 1)->at), GUINT_TO_POINTER(i));
  return near;
}

void near_patches_free(NearPatches *near) {
  g_array_unref(near->patches);
  g_hash_table_unref(near->first_of);
  g_array_unref(near->sent);
  g_array_unref(near->received);
}

void near_patches_share(const NearPatches *near, Vec *values) {
  g_autofree Vec *border = g_new(Vec, near->sent->len + 1);
  for (guint i = 0; i < near->sent->len; i++) border[i] = values[g_array_index(near->sent, guint, i)];
  size_t bytes;
  g_autofree Vec *all = world_all_gather(near->grid->world, border, near->sent->len * sizeof(Vec), &bytes);
  for (guint i = 0; i < near->received->len; i++)
    values[near->grid->modelled.patches->len + i] = all[g_array_index(near->received, guint, i)];
}

const NearPatch *near_patches_at(const NearPatches *near, const NearPatch *from, const int offset[3],
                                 const NearPatch **end) {
  const Block *block = &near->grid->voxels.block;
  const NearPatch *all = (const NearPatch *)(void *)near->patches->data;
  int at[3];
  for (int a = 0; a < 3; a++) {
    at[a] = from->at[a] + offset[a];
    if (block->periodic[a]) at[a] = (at[a] + MOST_RISE * block->domain[a]) % block->domain[a];
  }
  const guint first = GPOINTER_TO_UINT(g_hash_table_lookup(near->first_of, cell_key(at)));
  *end = all + (first ? first - 1 : 0);
  while (first && *end < all + near->patches->len && !memcmp((*end)->at, at, sizeof at)) ++*end;
  return all + (first ? first - 1 : 0);
}
