#include "models/tracers/inlet_sides.h"

#include "setup/force_correction.h"

#define STILL_SHARE 1e-4 /* of the case's speed; a slower mean inflow counts as none */

static int by_key(const void *a, const void *b) {
  const InletSide *one = a, *other = b;
  return one->grid != other->grid ? one->grid - other->grid : (one->key > other->key) - (one->key < other->key);
}

static void add_sides(const GridSetup *grid, const char *name, GArray *own) {
  for (guint i = 0; i < grid->sides.list->len; i++) {
    const Side *side = sides_at(&grid->sides, i);
    const Link *link = &grid->voxels.links[side->link];
    if (!g_str_equal(scene_surface(grid->scene, side->surface)->name, name) ||
        mask_is_copy(grid->voxels.mask[link->cell]))
      continue;
    int at[3];
    block_coordinates(&grid->voxels.block, link->cell, at);
    InletSide inlet_side = {block_global_index(&grid->voxels.block, at[0], at[1], at[2]) * 6 + side->face,
                            .grid = grid_index(grid), .is_open = side->kind == SIDE_PRESSURE};
    if (side->kind == SIDE_IMPOSED)
      inlet_side.inflow = MAX(0, link_area_share(grid) * side->normal[side->face / 2] *
                                     g_array_index(grid->values.values, LinkValue, link->value).target[side->face / 2]);
    for (guint k = i - MIN(i, 5); k < MIN(i + 6, grid->sides.list->len); k++) {
      const Side *other = sides_at(&grid->sides, k);
      if (other->kind == SIDE_WALL && grid->voxels.links[other->link].cell == link->cell)
        inlet_side.walls |= 1 << other->face;
    }
    g_array_append_val(own, inlet_side);
  }
}

GArray *inlet_sides_find(const Setup *setup, const char *name) {
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(InletSide));
  FOR_EACH_GRID(grid, setup) add_sides(grid, name, own);
  size_t bytes;
  g_autofree InletSide *all = world_all_gather(setup->world, own->data, own->len * sizeof(InletSide), &bytes);
  GArray *inlet_sides =
      g_array_append_vals(g_array_new(false, false, sizeof(InletSide)), all, (guint)(bytes / sizeof(InletSide)));
  g_array_sort(inlet_sides, by_key);
  return inlet_sides;
}

static Tracer tracer_in_side(const Block *block, const InletSide *inlet_side, uint64_t id) {
  Tracer tracer = {.id = id};
  uint64_t index = inlet_side->key / 6;
  for (int a = 0; a < 3; a++) {
    tracer.cell[a] = (int32_t)(index % (uint64_t)block->domain[a]);
    index /= (uint64_t)block->domain[a];
  }
  return tracer;
}

GArray *inlet_sides_probes(const GridSetup *grid, const GArray *inlet_sides) {
  g_autoptr(GArray) probes = g_array_new(false, false, sizeof(Tracer));
  for (guint i = 0; i < inlet_sides->len; i++) {
    const InletSide *inlet_side = &g_array_index(inlet_sides, InletSide, i);
    if (!inlet_side->is_open || inlet_side->grid != grid_index(grid)) return NULL;
    const Tracer probe = tracer_in_side(&grid->voxels.block, inlet_side, i);
    if (box_holds(box_of_block(&grid->voxels.block), probe.cell)) g_array_append_val(probes, probe);
  }
  return g_steal_pointer(&probes);
}

void inlet_sides_measure(const GridSetup *grid, GArray *inlet_sides, const Tracer *probes, size_t count) {
  size_t bytes;
  g_autofree Tracer *all = world_all_gather(grid->world, probes, count * sizeof *probes, &bytes);
  for (const Tracer *probe = all; probe < all + bytes / sizeof *all; probe++) {
    InletSide *inlet_side = &g_array_index(inlet_sides, InletSide, probe->id);
    const int face = (int)(inlet_side->key % 6);
    inlet_side->inflow = face % 2 ? -probe->fluid[face / 2] : probe->fluid[face / 2];
  }
  double net = 0;
  for (guint i = 0; i < inlet_sides->len; i++) net += g_array_index(inlet_sides, InletSide, i).inflow;
  const bool flows_in = net > STILL_SHARE * grid->numerics.flow_speed * inlet_sides->len;
  for (guint i = 0; i < inlet_sides->len; i++) {
    InletSide *inlet_side = &g_array_index(inlet_sides, InletSide, i);
    inlet_side->inflow = flows_in ? fmax(inlet_side->inflow, 0) : 0;
  }
}

/* Returns the offset along an axis below which `share` of a side's inflow lies. Beside a wall, the speed is taken to
 * rise linearly from it. */
static float offset_in_side(const InletSide *inlet_side, int axis, double share) {
  const int walls = inlet_side->walls >> 2 * axis & 3;
  return (float)((walls == 1 ? sqrt(share) : walls == 2 ? 1 - sqrt(1 - share) : share) - 0.5);
}

/* In 3D, steps of the golden ratio spread the tracers along a side's second axis. */
void inlet_sides_seed(const GridSetup *grid, const GArray *all, double count, GArray *seeds) {
  const Block *block = &grid->voxels.block;
  g_autofree InletSide *inlet_sides = g_memdup2(all->data, all->len * sizeof(InletSide));
  double total = 0, before = 0;
  for (guint i = 0; i < all->len; i++) total += inlet_sides[i].inflow;
  const bool by_area = total == 0;
  for (guint i = 0; i < all->len && by_area; i++) {
    total += inlet_sides[i].inflow = link_area_share(&grid->whole->grids[inlet_sides[i].grid]);
    inlet_sides[i].walls = 0;
  }
  for (uint64_t id = 0, i = 0; (double)id < count && all->len; id++) {
    const double wanted = total * ((double)id + 0.5) / count;
    while (i + 1 < all->len && before + inlet_sides[i].inflow <= wanted) before += inlet_sides[i++].inflow;
    if (inlet_sides[i].grid != grid_index(grid)) continue;
    const int face = (int)(inlet_sides[i].key % 6), axis = face / 2, along = axis == 0 ? 1 : 0;
    Tracer seed = tracer_in_side(block, &inlet_sides[i], id);
    seed.offset[axis] = face % 2 ? 0.499F : -0.499F;
    seed.offset[along] = offset_in_side(&inlet_sides[i], along, MIN((wanted - before) / inlet_sides[i].inflow, 1));
    if (grid->c->dimensions == 3)
      seed.offset[3 - axis - along] =
          offset_in_side(&inlet_sides[i], 3 - axis - along, fmod(((double)id + 0.5) * 0.6180339887498949, 1));
    if (box_holds(box_of_block(block), seed.cell)) g_array_append_val(seeds, seed);
  }
}
