#include "boundaries/modelled_walls.h"

static const WallLaw *law_of(const Surface *surface) {
  return surface->body ? &surface->body->law : surface->boundary ? &surface->boundary->law : NULL;
}

double surface_roughness(const Surface *surface) { return law_of(surface) ? law_of(surface)->roughness : 0; }

bool surface_is_modelled(const Surface *surface, const Numerics *numerics) {
  if (surface->boundary && surface->boundary->type != BOUNDARY_WALL) return false;
  if (surface->body && surface->body->image) return false;
  const WallLaw *law = law_of(surface);
  if (law && node_given(surface->body ? surface->body->is.node : surface->boundary->is.node, "wall_model"))
    return law->modelled;
  return (law && wall_law_key(*law)) || (numerics->wall_model && !(surface->body && surface->body->is_laminar));
}

/* A link through a symmetry plane meets the wall's mirror image where the link along that plane meets the wall. It
 * joins that link's group, since it would otherwise bounce without slip. */
static void add_mirrored_links(Voxels *voxels, int directions, ListedCell listed, LinkGroup *group) {
  int at[3];
  block_coordinates(&voxels->block, listed.cell, at);
  FOR_EACH_LINK(l, &listed) {
    Link *link = &voxels->links[l];
    if (link->rule != RULE_SLIP) continue;
    int c[3];
    for (int a = 0; a < 3; a++) {
      c[a] = stencil_velocity(directions, link->direction, a);
      if (block_global_coordinate(&voxels->block, a, at[a] + c[a]) < 0) c[a] = 0;
    }
    const int along = stencil_direction(directions, c[0], c[1], c[2]);
    if (!(group->directions >> along & 1)) continue;
    link->rule = RULE_WALL;
    link->across = 7;
    voxels->surfaces[l] = voxels->surfaces[link_toward(listed, along)];
    group->directions |= 1U << link->direction;
  }
}

ModelledWalls modelled_walls_find(Voxels *voxels, const Scene *scene, const Numerics *numerics, bool may_model) {
  const ModelledWalls walls = {g_new(bool, scene->surfaces->len), g_array_new(false, false, sizeof(ModelledPatch))};
  bool any = false;
  for (int i = 0; i < (int)scene->surfaces->len; i++)
    any |= walls.surfaces[i] = may_model && surface_is_modelled(scene_surface(scene, i), numerics);
  for (uint32_t i = 0; i < voxels->cell_count && any; i++) {
    LinkGroup groups[MAX_DIRECTIONS];
    const int count =
        voxels_group_links(voxels, scene, numerics->variant.directions, voxels->cells[i], walls.surfaces, groups);
    for (LinkGroup *group = groups; group < groups + count; group++) {
      add_mirrored_links(voxels, numerics->variant.directions, voxels->cells[i], group);
      const ModelledPatch patch = {*group, i, voxels->links[group->link].value};
      g_array_append_val(walls.patches, patch);
      FOR_EACH_LINK(l, &voxels->cells[i]) {
        if (!(group->directions >> voxels->links[l].direction & 1)) continue;
        voxels->links[l].value = walls.patches->len;
        voxels->links[l].modelled = true;
      }
    }
  }
  return walls;
}

void modelled_walls_free(ModelledWalls *walls) {
  g_free(walls->surfaces);
  g_clear_pointer(&walls->patches, g_array_unref);
}
