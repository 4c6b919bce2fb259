#include "grid/sides.h"

#include "lattice/stencil.h"

static SideKind kind_of(const Link *link, const Surface *surface) {
  if (link->rule != RULE_WALL) return link->rule == RULE_SLIP ? SIDE_MIRROR : SIDE_PRESSURE;
  return surface->boundary && link->value && !link->modelled ? SIDE_IMPOSED : SIDE_WALL;
}

static Side side_of(const Voxels *voxels, const Scene *scene, int directions, uint32_t l, int axis) {
  const Link *link = &voxels->links[l];
  const Surface *surface = scene_surface(scene, voxels->surfaces[l]);
  Vec step = vec(0, 0, 0), normal = step;
  step.at[axis] = stencil_velocity(directions, link->direction, axis);
  if (surface->body)
    normal = scene_normal(scene, voxels->surfaces[l], voxels_link_point(voxels, directions, link), step);
  if (surface->opening) normal = vec_scale(surface->opening->normal, -1);
  if (directions == 9) normal.at[2] = 0;
  normal = vec_unit(vec_length(normal) > 0 ? normal : vec_scale(step, -1));
  return (Side){l,
                {(float)normal.at[0], (float)normal.at[1], (float)normal.at[2]},
                voxels->surfaces[l],
                (uint8_t)(2 * axis + (step.at[axis] > 0)),
                (uint8_t)kind_of(link, surface)};
}

Sides sides_find(const Voxels *voxels, const Scene *scene, int directions) {
  const Sides sides = {g_array_new(false, false, sizeof(Side)), g_new0(uint32_t, voxels->cell_count + 1)};
  for (uint32_t i = 0; i < voxels->cell_count; i++) {
    const ListedCell listed = voxels->cells[i];
    for (uint32_t l = listed.first_link; l < listed.first_link + (uint32_t)__builtin_popcount(listed.cut); l++) {
      const int axes = stencil_axes(directions, voxels->links[l].direction);
      if (axes & (axes - 1)) continue;
      const Side side = side_of(voxels, scene, directions, l, axes / 2);
      g_array_append_val(sides.list, side);
    }
    sides.first[i + 1] = sides.list->len;
  }
  return sides;
}

void sides_free(Sides *sides) {
  if (sides->list) g_array_unref(sides->list);
  g_free(sides->first);
}

unsigned sides_closed(const Sides *sides, const Voxels *voxels, uint32_t cell) {
  const ListedCell *listed = voxels_linked_cell(voxels, cell);
  if (!listed) return 0;
  unsigned closed = 0;
  for (uint32_t i = sides->first[listed - voxels->cells]; i < sides->first[listed - voxels->cells + 1]; i++)
    closed |= 1U << sides_at(sides, i)->face;
  return closed;
}
