#include "boundaries/wall_patches.h"

#define SAME_PLANE 0.866 /* the cosine of 30 degrees */
/* The heights of matching points above the wall, in cells. The first two cells resolve no eddies, so the law of the
 * wall is applied in the third (Kawai and Larsson 2012). On a resolved wall the point serves only to extrapolate, so a
 * nearer one is better. */
#define MODELLED_MATCHING_HEIGHT 2.7
#define RESOLVED_MATCHING_HEIGHT 1.9
#define LOWEST_MATCHING_HEIGHT 0.25 /* for a cell that must be its own matching point */

typedef struct {
  const Voxels *voxels;
  const Scene *scene;
  const Numerics *numerics;
  ListedCell listed;
  double matching_height; /* the preferred height of the matching point, in cells */
  int at[3];
} WallCell;

static const WallLaw *law_of(const Surface *surface) {
  return surface->body ? &surface->body->law : surface->boundary ? &surface->boundary->law : NULL;
}

bool surface_is_modelled(const Surface *surface, const Numerics *numerics) {
  if (surface->boundary && surface->boundary->type != BOUNDARY_WALL) return false;
  if (surface->body && surface->body->image) return false;
  const WallLaw *law = law_of(surface);
  if (law && node_given(surface->body ? surface->body->is.node : surface->boundary->is.node, "wall_model"))
    return law->modelled;
  return numerics->wall_model || (law && law->roughness > 0);
}

bool surface_has_name(const Surface *surface, const char *name) {
  return g_str_equal(surface->name, name) || (surface->body && g_str_equal(surface->body->is.name, name));
}

static Vec link_step(const WallCell *cell, uint32_t l) {
  Vec step;
  for (int a = 0; a < 3; a++)
    step.at[a] = stencil_velocity(cell->numerics->variant.directions, cell->voxels->links[l].direction, a);
  return step;
}

/* Returns the surface of the link that points straight out through a face of the domain, or -1 if the cell is not on
 * that face. */
static int face_surface(const WallCell *cell, int axis, int side) {
  if (axis >= cell->numerics->units.dimensions ||
      block_global_coordinate(&cell->voxels->block, axis, cell->at[axis] + side) >= 0)
    return -1;
  const int out = stencil_direction(cell->numerics->variant.directions, axis == 0 ? side : 0, axis == 1 ? side : 0,
                                    axis == 2 ? side : 0);
  return cell->voxels
      ->surfaces[cell->listed.first_link + (uint32_t)__builtin_popcount(cell->listed.cut & ((1U << out) - 1))];
}

static Vec link_normal(const WallCell *cell, uint32_t l) {
  const int surface = cell->voxels->surfaces[l];
  const Vec step = link_step(cell, l);
  Vec normal = vec(0, 0, 0);
  if (scene_surface(cell->scene, surface)->opening) {
    normal = vec_scale(scene_surface(cell->scene, surface)->opening->normal, -1);
  } else if (scene_surface(cell->scene, surface)->body) {
    const Vec point = voxels_link_point(cell->voxels, cell->numerics->variant.directions, &cell->voxels->links[l]);
    normal = scene_normal(cell->scene, surface, point, step);
    if (cell->numerics->units.dimensions == 2) normal.at[2] = 0;
  } else {
    for (int a = 0; a < 3; a++) {
      const int there = step.at[a] != 0 ? face_surface(cell, a, (int)step.at[a]) : -1;
      if (there == surface || (there >= 0 && vec_length(normal) == 0))
        normal = vec_scale(vec(a == 0, a == 1, a == 2), -step.at[a]);
    }
  }
  return vec_unit(vec_length(normal) > 0 ? normal : vec_scale(step, -1));
}

static void choose_matching_point(const WallCell *cell, Vec centre, Vec normal, Patch *patch, PatchPlace *place) {
  const Block *block = &cell->voxels->block;
  Vec offset;
  bool blocked = false;
  for (int a = 0; a < 3; a++) {
    offset.at[a] = round(normal.at[a] * MAX(1, cell->matching_height - patch->height));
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

/* Returns a bit for each axis along which the cell touches a wall or a slip face of the domain. */
static uint8_t held_axes(const WallCell *cell) {
  int axes = 0;
  for (int face = 0; face < 6; face++) {
    const int surface = face_surface(cell, face / 2, face % 2 ? 1 : -1);
    const Surface *there = surface < 0 ? NULL : scene_surface(cell->scene, surface);
    if (there && !there->body && (!there->boundary || there->boundary->type <= BOUNDARY_SLIP)) axes |= 1 << face / 2;
  }
  return (uint8_t)axes;
}

/* Makes one patch from those of the cell's links that have a bit in `members`. */
static Patch make_patch(const WallCell *cell, uint32_t members, const Vec *normals, PatchPlace *place) {
  const Voxels *voxels = cell->voxels;
  const uint32_t base = cell->listed.first_link, first = base + (uint32_t)__builtin_ctz(members);
  const int count = __builtin_popcount(members), directions = cell->numerics->variant.directions;
  const Surface *surface = scene_surface(cell->scene, voxels->surfaces[first]);
  Vec normal = vec(0, 0, 0), reach = normal;
  for (uint32_t i = 0; i < MAX_DIRECTIONS; i++) {
    if (!(members >> i & 1)) continue;
    normal = vec_add(normal, normals[i]);
    reach = vec_along(reach, link_step(cell, base + i), (double)voxels->links[base + i].distance / WHOLE_LINK / count);
  }
  normal = vec_unit(normal);
  Patch patch = {.cell = cell->listed.cell,
                 .moving = voxels->links[first].value,
                 .normal = {(float)normal.at[0], (float)normal.at[1], (float)normal.at[2]},
                 .height = (float)MAX(0, -vec_dot(reach, normal)),
                 .roughness = law_of(surface) ? (float)(law_of(surface)->roughness / cell->numerics->units.spacing) : 0,
                 .whole_face = !surface->body && !surface->opening && count == (directions == 19 ? 5 : directions / 3),
                 .held_axes = held_axes(cell)};
  const Vec centre = vec_add(vec_of_ints(cell->at), vec_of_ints(voxels->block.first));
  *place = (PatchPlace){block_global_index(&voxels->block, cell->at[0], cell->at[1], cell->at[2]) * MAX_DIRECTIONS +
                            voxels->links[first].direction,
                        vec_along(centre, normal, -patch.height), voxels->surfaces[first]};
  place->is_hidden = !surface->body;
  for (int a = 0; a < 3; a++)
    place->is_hidden &= fabs(normal.at[a]) < 1 || face_surface(cell, a, -(int)normal.at[a]) != place->surface;
  place->is_hidden |= mask_is_copy(voxels->mask[patch.cell]);
  choose_matching_point(cell, centre, normal, &patch, place);
  return patch;
}

/* Groups a cell's links to the `wanted` surfaces into patches, by surface and by normal. */
static void add_patches(WallPatches *walls, const WallCell *cell, const bool *wanted, bool modelled) {
  const uint32_t base = cell->listed.first_link, count = (uint32_t)__builtin_popcount(cell->listed.cut);
  const uint16_t *surfaces = cell->voxels->surfaces + base;
  Vec normals[MAX_DIRECTIONS] = {0};
  uint32_t left = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (!wanted[surfaces[i]]) continue;
    normals[i] = link_normal(cell, base + i);
    left |= 1U << i;
  }
  while (left) {
    const int first = __builtin_ctz(left);
    uint32_t members = 1U << first;
    for (uint32_t i = 0; i < count; i++)
      if (left >> i & 1 && surfaces[i] == surfaces[first] && vec_dot(normals[i], normals[first]) > SAME_PLANE)
        members |= 1U << i;
    left &= ~members;
    PatchPlace place;
    Patch patch = make_patch(cell, members, normals, &place);
    patch.slip = modelled ? walls->patches->len + 1 : 0;
    for (uint32_t i = 0; i < count && modelled; i++) {
      if (!(members >> i & 1)) continue;
      cell->voxels->links[base + i].value = patch.slip;
      cell->voxels->links[base + i].modelled = true;
    }
    g_array_append_val(walls->patches, patch);
    g_array_append_val(walls->places, place);
  }
}

static bool is_shown(const Surface *surface, const Case *c) {
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    if (spec->type == OUTPUT_SURFACE && surface_has_name(surface, spec->on)) return true;
  }
  return false;
}

void wall_patches_find(WallPatches *walls, Voxels *voxels, const Numerics *numerics, const Scene *scene,
                       const Case *c) {
  *walls = (WallPatches){g_array_new(false, false, sizeof(Patch)), g_array_new(false, false, sizeof(PatchPlace))};
  g_autofree bool *wanted = g_new(bool, scene->surfaces->len);
  for (int modelled = 1; modelled >= 0; modelled--) {
    walls->modelled = walls->patches->len;
    bool any = false;
    for (int i = 0; i < (int)scene->surfaces->len; i++) {
      const Surface *surface = scene_surface(scene, i);
      wanted[i] = surface_is_modelled(surface, numerics) ? modelled : !modelled && is_shown(surface, c);
      any |= wanted[i];
    }
    for (uint32_t i = 0; i < voxels->cell_count && any; i++) {
      WallCell cell = {voxels, scene, numerics, voxels->cells[i],
                       modelled ? MODELLED_MATCHING_HEIGHT : RESOLVED_MATCHING_HEIGHT};
      block_coordinates(&voxels->block, cell.listed.cell, cell.at);
      add_patches(walls, &cell, wanted, modelled);
    }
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
  walls->any_modelled = world_any(world, walls->modelled);
}

void wall_patches_free(WallPatches *walls) {
  remote_cells_free(&walls->remote);
  g_clear_pointer(&walls->patches, g_array_unref);
  g_clear_pointer(&walls->places, g_array_unref);
}
