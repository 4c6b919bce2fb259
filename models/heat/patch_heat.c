#include "models/heat/patch_heat.h"

#define LEAST_FACING 0.7 /* the cosine between a side and its patch */

/* Returns whether the quantity is one of heat. `surface` is the name of the wall that it is wanted on. */
static bool asks_for_heat(const Case *c, const char *quantity, const char *surface, const Node *node, Error *error) {
  if (!surface || !names_heat(quantity)) return false;
  for (guint i = 0; i < c->moving_bodies->len; i++)
    if (g_str_equal(case_moving_body(c, i)->is.name, surface))
      node_fail(node, NULL, error, "this is not known on a body that moves; use its results `T` and `heat_flow`");
  return true;
}

static bool any_output_asks(const Case *c, Error *error) {
  bool asks = false;
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    for (guint k = 0; spec->type == OUTPUT_SURFACE && k < node_length(spec->quantities); k++)
      asks |= asks_for_heat(c, node_child(spec->quantities, k)->text, spec->on, node_child(spec->quantities, k), error);
    for (guint k = 0; spec->type == OUTPUT_PICTURE && k < spec->show->len; k++) {
      const Shown *item = spec->show->pdata[k];
      asks |= asks_for_heat(c, item->color, item->surface, shown_node(item, "color"), error);
    }
  }
  return asks;
}

/* Gives each side of a cell to the patch of its surface that faces most nearly its way. The cell's patches are those
 * from `first` up to `end`. */
static void share_sides(const GridSetup *grid, guint first, guint end, PatchSides *sides) {
  const Patch *patches = (const Patch *)(void *)grid->walls.patches->data;
  const uint32_t *range =
      grid->sides.first + (voxels_linked_cell(&grid->voxels, patches[first].cell) - grid->voxels.cells);
  for (uint32_t i = range[0]; i < range[1]; i++) {
    const Side *side = sides_at(&grid->sides, i);
    guint best = end;
    double most = LEAST_FACING;
    for (guint p = first; p < end; p++) {
      double facing = 0;
      for (int a = 0; a < 3; a++) facing += (double)side->normal[a] * patches[p].normal[a];
      if (g_array_index(grid->walls.places, PatchPlace, p).surface != side->surface || facing <= most) continue;
      best = p;
      most = facing;
    }
    if (best == end) continue;
    sides[best] = (PatchSides){range[0], sides[best].bits | 1U << (i - range[0])};
    g_array_index(grid->walls.places, PatchPlace, best).side_area += fabsf(side->normal[side->face / 2]);
  }
}

bool patch_heat_plan(Setup *setup, Error *error) {
  if (!any_output_asks(setup->c, error) || !case_has_heat(setup->c)) return error_ok(error);
  FOR_EACH_GRID(grid, setup) {
    const GArray *patches = grid->walls.patches;
    heat_plan_of(grid)->patch_sides = g_new0(PatchSides, patches->len + 1);
    for (guint first = 0, end = 0; first < patches->len; first = end) {
      while (end < patches->len && g_array_index(patches, Patch, end).cell == g_array_index(patches, Patch, first).cell)
        end++;
      share_sides(grid, first, end, heat_plan_of(grid)->patch_sides);
    }
  }
  return error_ok(error);
}

void patch_heat_create(Lattice *lattice) {
  const PatchSides *sides = heat_plan_of(lattice->grid)->patch_sides;
  Patches *patches = &lattice->walls.patches;
  if (!sides) return;
  advection_of(lattice)->patch_sides = device_upload(lattice->device, sides, patches->count * sizeof *sides);
  patches->heat = device_allocate(lattice->device, MEMORY_DEVICE, patches->count * sizeof(PatchHeat));
}

void patch_heat_refresh(Lattice *lattice) {
  const Patches *patches = &lattice->walls.patches;
  if (!patches->heat) return;
  const PatchHeatArguments a = {advection_arguments(lattice), advection_of(lattice)->patch_sides,
                                number(advection_flux_unit(lattice)), patches->heat};
  advection_of(lattice)->kernels->find_patch_heat(lattice->device->main, patches->count, &a);
}
