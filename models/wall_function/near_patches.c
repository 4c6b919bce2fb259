#include "models/wall_function/near_patches.h"

#define MOST_FALL 0.5  /* in cells: a wall that falls further than this below its tangent plane has ended */
#define RIM_REACH 0.75 /* a plate's rim ends within this distance on both sides of the cell */
#define LEAST_PLATE_LENGTH 2

static bool meets_body(const GridSetup *grid, Vec from, Vec direction, double low, double high) {
  Hits hits = no_hits();
  scene_trace(grid->scene, from, direction, low, high, &hits);
  return isfinite(hits.first);
}

/* The rim of a plate that is about a cell thick or less counts as an edge too. As a wall it would have several times
 * the drag of a whole cell. */
static bool is_past_edge(const GridSetup *grid, const ModelledPatch *patch, const int at[3]) {
  if (!scene_surface(grid->scene, grid->voxels.surfaces[patch->group.link])->body) return false;
  const Vec centre = vec_of_ints(at), down = vec_scale(patch->group.normal, -1);
  const double height = patch->group.height, reach = height + MOST_FALL;
  if (!meets_body(grid, centre, down, -1e-3, reach)) return true;
  for (int a = 0; a < grid->c->dimensions; a++) {
    if (fabs(down.at[a]) > 0.85) continue;
    const Vec side = vec_unit(vec_along(vec(a == 0, a == 1, a == 2), down, -down.at[a]));
    if (!meets_body(grid, vec_along(centre, side, RIM_REACH), down, -1e-3, reach) &&
        !meets_body(grid, vec_along(centre, side, -RIM_REACH), down, -1e-3, reach))
      return meets_body(grid, vec_along(centre, down, height + LEAST_PLATE_LENGTH), side, -RIM_REACH, RIM_REACH);
  }
  return false;
}

static NearPatch describe_patch(const GridSetup *grid, const ModelledPatch *patch) {
  NearPatch near = {.directions = patch->group.directions,
                    .cut = grid->voxels.cells[patch->listed].cut,
                    .normal = patch->group.normal};
  patch_coordinates(grid, patch, near.at);
  near.is_past_edge = is_past_edge(grid, patch, near.at);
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

bool face_is_mirror(const Case *c, int face) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->faces >> face & 1 && b->type == BOUNDARY_SLIP && !node_given(b->is.node, "where")) return true;
  }
  return false;
}

static NearPatch mirror_image(const GridSetup *grid, NearPatch patch, int face) {
  const int axis = face / 2, stencil = grid->numerics.variant.directions;
  NearPatch image = patch;
  image.at[axis] = face % 2 * 2 * grid->voxels.block.domain[axis] - 1 - patch.at[axis];
  image.normal.at[axis] *= -1;
  image.mirrored |= (uint8_t)(1 << axis);
  image.directions = image.cut = 0;
  for (int i = 0; i < stencil; i++) {
    int c[3];
    for (int a = 0; a < 3; a++) c[a] = stencil_velocity(stencil, i, a) * (a == axis ? -1 : 1);
    const int mirrored = stencil_direction(stencil, c[0], c[1], c[2]);
    image.directions |= (patch.directions >> i & 1) << mirrored;
    image.cut |= (patch.cut >> i & 1) << mirrored;
  }
  return image;
}

static void add_mirror_images(const GridSetup *grid, GArray *patches) {
  for (guint i = 0; i < patches->len; i++) g_array_index(patches, NearPatch, i).original = i;
  for (int face = 0; face < 2 * grid->c->dimensions; face++) {
    const int axis = face / 2, last = grid->voxels.block.domain[axis] - 1;
    for (guint i = 0, count = face_is_mirror(grid->c, face) ? patches->len : 0; i < count; i++) {
      const NearPatch patch = g_array_index(patches, NearPatch, i);
      if (patch.mirrored >> axis & 1 || abs(patch.at[axis] - face % 2 * last) >= MOST_RISE) continue;
      const NearPatch image = mirror_image(grid, patch, face);
      g_array_append_val(patches, image);
    }
  }
}

NearPatches near_patches_gather(const GridSetup *grid) {
  const Block *block = &grid->voxels.block;
  const NearPatches near = {grid, g_array_new(false, false, sizeof(NearPatch)), cell_table_new(),
                            g_array_new(false, false, sizeof(guint)), g_array_new(false, false, sizeof(guint))};
  g_autoptr(GArray) border = g_array_new(false, false, sizeof(NearPatch));
  g_array_set_size(near.patches, grid->modelled.patches->len);
#pragma omp parallel for schedule(dynamic, 256)
  for (guint i = 0; i < near.patches->len; i++)
    g_array_index(near.patches, NearPatch, i) = describe_patch(grid, grid_patch(grid, i));
  for (guint i = 0; i < near.patches->len; i++) {
    const NearPatch patch = *near_patch(&near, i);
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
  add_mirror_images(grid, near.patches);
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
