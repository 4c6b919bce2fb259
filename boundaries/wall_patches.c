#include "boundaries/wall_patches.h"

#include "grid/link_groups.h"

#define PATCH_MATCHING_HEIGHT 1.9   /* in cells: the flow is extrapolated to the wall from a point this high */
#define LOWEST_MATCHING_HEIGHT 0.25 /* for a cell that must be its own matching point */

typedef struct {
  const Voxels *voxels;
  const Scene *scene;
  const Numerics *numerics;
  ListedCell listed;
  int at[3];
} WallCell;

static bool surface_has_name(const Surface *surface, const char *name) {
  return g_str_equal(surface->name, name) || (surface->body && g_str_equal(surface->body->is.name, name));
}

static void choose_matching_point(const WallCell *cell, Vec centre, Vec normal, Patch *patch, PatchPlace *place) {
  const Block *block = &cell->voxels->block;
  Vec offset;
  bool blocked = false;
  for (int a = 0; a < 3; a++) {
    offset.at[a] = round(normal.at[a] * MAX(1, PATCH_MATCHING_HEIGHT - patch->height));
    const int there = (int)(centre.at[a] + offset.at[a]), count = block->domain[a];
    place->matching[a] = (there + 4 * count) % count;
    blocked |= place->matching[a] != there && !block->periodic[a];
  }
  Hits hits = no_hits();
  scene_trace(cell->scene, centre, offset, 1e-6, 1, &hits);
  patch->matching_height = patch->height + (float)vec_dot(offset, normal);
  /* A ghost cell holds a valid flow before every step only if it lies beside a leaf. */
  if (!blocked && !isfinite(hits.first) && voxels_any_leaf_around(cell->voxels, place->matching)) return;
  for (int a = 0; a < 3; a++) place->matching[a] = (int)centre.at[a];
  patch->height = MAX(patch->height, (float)LOWEST_MATCHING_HEIGHT);
  patch->matching_height = patch->height;
}

static Patch make_patch(const WallCell *cell, const LinkGroup *group, PatchPlace *place) {
  const Voxels *voxels = cell->voxels;
  const uint32_t first = link_toward(cell->listed, __builtin_ctz(group->directions));
  const int directions = cell->numerics->variant.directions;
  const Surface *surface = scene_surface(cell->scene, voxels->surfaces[first]);
  const Vec normal = group->normal;
  Patch patch = {.cell = cell->listed.cell,
                 .link = group->link,
                 .normal = {(float)normal.at[0], (float)normal.at[1], (float)normal.at[2]},
                 .height = (float)group->height};
  const Vec centre = vec_add(vec_of_ints(cell->at), vec_of_ints(voxels->block.first));
  *place = (PatchPlace){block_global_index(&voxels->block, cell->at[0], cell->at[1], cell->at[2]) * MAX_DIRECTIONS +
                            voxels->links[first].direction,
                        vec_along(centre, normal, -patch.height), voxels->surfaces[first]};
  place->is_hidden = !surface->body;
  for (int a = 0; a < 3; a++)
    place->is_hidden &= fabs(normal.at[a]) < 1 ||
                        voxels_face_surface(voxels, directions, cell->listed, a, -(int)normal.at[a]) != place->surface;
  place->is_hidden |= mask_is_copy(voxels->mask[patch.cell]);
  choose_matching_point(cell, centre, normal, &patch, place);
  return patch;
}

static void add_patches(WallPatches *walls, const WallCell *cell, const bool *wanted) {
  LinkGroup groups[MAX_DIRECTIONS];
  const int count =
      voxels_group_links(cell->voxels, cell->scene, cell->numerics->variant.directions, cell->listed, wanted, groups);
  for (int k = 0; k < count; k++) {
    PatchPlace place;
    const Patch patch = make_patch(cell, &groups[k], &place);
    g_array_append_val(walls->patches, patch);
    g_array_append_val(walls->places, place);
  }
}

bool output_reads_surface(const OutputSpec *spec, const Surface *surface, const Case *c) {
  if (spec->picture) spec = spec->picture;
  if (spec->type == OUTPUT_SURFACE) return surface_has_name(surface, spec->on);
  for (guint i = 0; spec->type == OUTPUT_PICTURE && i < spec->show->len; i++) {
    const Shown *item = spec->show->pdata[i];
    if (item->color &&
        (surface->body ? shown_has_body(item, c, surface->body) : !g_strcmp0(item->surface, surface->name)))
      return true;
  }
  return false;
}

static bool is_shown(const Surface *surface, const Case *c) {
  for (guint i = 0; i < c->outputs->len; i++)
    if (output_reads_surface(c->outputs->pdata[i], surface, c)) return true;
  return output_reads_surface(&c->view, surface, c);
}

void wall_patches_find(WallPatches *walls, const Voxels *voxels, const Numerics *numerics, const Scene *scene,
                       const Case *c) {
  *walls = (WallPatches){g_array_new(false, false, sizeof(Patch)), g_array_new(false, false, sizeof(PatchPlace))};
  g_autofree bool *wanted = g_new(bool, scene->surfaces->len);
  bool any = false;
  for (int i = 0; i < (int)scene->surfaces->len; i++) any |= wanted[i] = is_shown(scene_surface(scene, i), c);
  for (uint32_t i = 0; i < voxels->cell_count && any; i++) {
    WallCell cell = {voxels, scene, numerics, voxels->cells[i]};
    block_coordinates(&voxels->block, cell.listed.cell, cell.at);
    add_patches(walls, &cell, wanted);
  }
}

void wall_patches_connect(WallPatches *walls, const Decomposition *decomposition, const World *world,
                          const Block *block) {
  g_autoptr(GArray) requests = g_array_new(false, false, sizeof(CellRequest));
  for (guint i = 0; i < walls->patches->len; i++) {
    Patch *patch = &g_array_index(walls->patches, Patch, i);
    const int *at = g_array_index(walls->places, PatchPlace, i).matching;
    const CellRequest request = {{at[0], at[1], at[2]}};
    patch->remote = !box_holds(box_of_block(block), at);
    patch->matching = patch->remote ? requests->len : block_index_of_global(block, at);
    if (patch->remote) g_array_append_val(requests, request);
  }
  walls->remote = remote_cells_plan(decomposition, world, block, requests);
  for (guint i = 0; i < walls->patches->len; i++) {
    Patch *patch = &g_array_index(walls->patches, Patch, i);
    if (patch->remote) patch->matching = walls->remote.row_of[patch->matching];
  }
}

void wall_patches_free(WallPatches *walls) {
  remote_cells_free(&walls->remote);
  g_clear_pointer(&walls->patches, g_array_unref);
  g_clear_pointer(&walls->places, g_array_unref);
}
