#include "models/tracers/walls.h"

#include "cpu/host_arrays.h"
#include "models/tracers/wall_shapes.h"

/* Returns the wall discs of all ranks. The caller frees them. Collective. */
static WallDisc *gather_discs(const GridSetup *grid, size_t *count) {
  const Block *block = &grid->voxels.block;
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(WallDisc));
  for (guint i = 0; i < grid->sides.list->len; i++) {
    const Side *side = sides_at(&grid->sides, i);
    const Boundary *boundary = scene_surface(grid->scene, side->surface)->boundary;
    if (boundary && boundary->type != BOUNDARY_WALL) continue;
    const Link *link = &grid->voxels.links[side->link];
    const Vec point = voxels_link_point(&grid->voxels, grid->numerics.variant.directions, link);
    WallDisc disc = {.surface = side->surface, side->face, link->value || link->modelled};
    block_coordinates(block, link->cell, disc.cell);
    for (int a = 0; a < 3; a++) {
      disc.cell[a] += block->first[a];
      disc.offset[a] = (float)(point.at[a] - disc.cell[a]);
      disc.normal[a] = side->normal[a];
    }
    g_array_append_val(own, disc);
  }
  WallDisc *all = world_all_gather(grid->world, own->data, own->len * sizeof(WallDisc), count);
  *count /= sizeof(WallDisc);
  return all;
}

/* Finds the bin of a cell. Returns false if the cell lies outside all bins. */
static bool find_bin(const WallBins *bins, const int cell[3], uint32_t *bin) {
  *bin = 0;
  for (int a = 2; a >= 0; a--) {
    const int from_origin = cell[a] - bins->origin[a];
    if (from_origin < 0 || from_origin >= bins->bins[a] * bins->width) return false;
    *bin = *bin * (uint32_t)bins->bins[a] + (uint32_t)(from_origin / bins->width);
  }
  return true;
}

/* Appends a disc and its periodic images along `axis` and the later axes, if they lie in a bin. */
static void add_images(GArray *discs, const WallBins *bins, const Block *block, WallDisc disc, int axis) {
  uint32_t bin;
  if (axis == 3) {
    if (find_bin(bins, disc.cell, &bin)) g_array_append_val(discs, disc);
    return;
  }
  const int home = disc.cell[axis], repeats = block->periodic[axis] && block->domain[axis] > 1;
  for (int image = -repeats; image <= repeats; image++) {
    disc.cell[axis] = home + image * block->domain[axis];
    add_images(discs, bins, block, disc, axis + 1);
  }
}

TracerWalls tracer_walls_find(const GridSetup *grid, float largest) {
  const Block *block = &grid->voxels.block;
  const int reach = tracer_reach(largest);
  TracerWalls walls = {g_array_new(false, false, sizeof(WallDisc)),
                       g_array_new(false, false, sizeof(WallShape)),
                       g_array_new(false, true, sizeof(uint32_t)),
                       {.bins = {1, 1, 1}, .width = reach}};
  WallBins *bins = &walls.bins;
  for (int a = 0; a < grid->c->dimensions; a++) {
    bins->origin[a] = block->first[a] - reach - SHAPE_REACH;
    bins->bins[a] = (block->size[a] + 2 * (reach + SHAPE_REACH)) / bins->width + 1;
  }
  size_t count;
  g_autofree WallDisc *all = gather_discs(grid, &count);
  g_autoptr(GArray) near = g_array_new(false, false, sizeof(WallDisc));
  for (size_t i = 0; i < count; i++) add_images(near, bins, block, all[i], 0);

  const guint bin_count = (guint)(bins->bins[0] * bins->bins[1] * bins->bins[2]);
  g_autofree uint32_t *keys = g_new(uint32_t, near->len), *order = g_new(uint32_t, near->len);
  uint32_t *first = (uint32_t *)(void *)g_array_set_size(walls.first, bin_count + 1)->data;
  for (uint32_t i = 0; i < near->len; i++) {
    order[i] = i;
    find_bin(bins, g_array_index(near, WallDisc, i).cell, &keys[i]);
    first[keys[i] + 1]++;
  }
  for (guint bin = 0; bin < bin_count; bin++) first[bin + 1] += first[bin];
  host_sort(keys, order, near->len);
  for (uint32_t i = 0; i < near->len; i++) g_array_append_val(walls.discs, g_array_index(near, WallDisc, order[i]));
  bins->discs = (WallDisc *)(void *)walls.discs->data;
  bins->first = first;
  WallShape *shapes = (WallShape *)(void *)g_array_set_size(walls.shapes, near->len)->data;
#pragma omp parallel for
  for (uint32_t i = 0; i < near->len; i++) shapes[i] = wall_shape_at(bins, &bins->discs[i]);
  return walls;
}

void tracer_walls_free(TracerWalls *walls) {
  if (walls->discs) g_array_unref(walls->discs);
  if (walls->shapes) g_array_unref(walls->shapes);
  if (walls->first) g_array_unref(walls->first);
}
