#include "solver/interface.h"

#include "solver/ghosts.h"
#include "solver/setup.h"

/* Where a population goes, as far as the interface matters: along the face if it meets a mirror, and where a moving
 * wall would carry it. False if it stays in its cell. */
static bool destination(const Setup *setup, const int at[3], int direction, const Link *link, int to[3]) {
  const Block *block = &setup->voxels.block;
  if (link && (link->rule == RULE_PRESSURE || (link->rule == RULE_WALL && !link->value))) return false;
  for (int a = 0; a < 3; a++) {
    const int step = stencil_velocity(setup->numerics.variant.directions, direction, a);
    to[a] = block_global_coordinate(block, a, at[a] - block->first[a] + step);
    if (to[a] < 0 || (link && link->rule == RULE_SLIP && link->across >> a & 1)) to[a] = at[a];
  }
  return true;
}

static int by_cell(const void *cell, const void *listed) {
  const uint32_t first = *(const uint32_t *)cell, second = ((const ListedCell *)listed)->cell;
  return (first > second) - (first < second);
}

/* `inside` is the finer grid's part of the domain, in this one's cells. */
static void add_crossing(GArray *crossings, const Setup *setup, const Zone *inside, const int at[3]) {
  const Voxels *voxels = &setup->voxels;
  Crossing crossing = {block_index_of_global(&voxels->block, at), 0, !zone_holds(inside, at)};
  const uint8_t mask = voxels->mask[crossing.cell];
  if (!mask_is_fluid(mask)) return;
  const ListedCell *linked =
      mask & MASK_LINKED ? bsearch(&crossing.cell, voxels->cells, voxels->cell_count, sizeof *linked, by_cell) : NULL;
  const Link *next = linked ? &voxels->links[linked->first_link] : NULL;
  for (int i = 0, to[3]; i < setup->numerics.variant.directions; i++)
    if (destination(setup, at, i, linked && linked->cut >> i & 1 ? next++ : NULL, to) &&
        zone_holds(inside, to) == crossing.inwards)
      crossing.directions |= 1U << i;
  if (crossing.directions) g_array_append_val(crossings, crossing);
}

static void add_crossings(GArray *crossings, const Setup *setup, const Zone *inside, const Zone *layer) {
  FOR_EACH_CELL(at, layer, box_of_block(&setup->voxels.block)) add_crossing(crossings, setup, inside, at);
}

/* The layers of cells just outside a zone, and just inside it. */
static void find_layers(const Zone *zone, Zone *outer, Zone *inner) {
  g_auto(Zone) grown = zone_grown(zone, 1, false);
  *outer = zone_without(&grown, zone);
  g_auto(Zone) near = zone_grown(outer, 1, false), far = zone_without(zone, &near);
  *inner = zone_without(zone, &far);
}

static void find_crossings(Interface *interface, const Setup *fine, const Setup *coarse, const Zone *rim,
                           const Zone *ghosts) {
  const Zone *cover = &fine->voxels.grid->cover;
  g_auto(Zone) inside = zone_finer(cover), fine_outer, fine_inner;
  find_layers(&inside, &fine_outer, &fine_inner);
  add_crossings(interface->coarse_crossings, coarse, cover, rim);
  interface->rim = interface->own_rim = interface->coarse_crossings->len;
  add_crossings(interface->coarse_crossings, coarse, cover, ghosts);
  add_crossings(interface->fine_crossings, fine, &inside, &fine_outer);
  add_crossings(interface->fine_crossings, fine, &inside, &fine_inner);
  world_sum(fine->world, &interface->rim, 1);
}

Interface interface_create(const Setup *fine, const Setup *coarse) {
  const Grid *grid = fine->voxels.grid;
  Interface interface = {.fine_crossings = g_array_new(false, false, sizeof(Crossing)),
                         .coarse_crossings = g_array_new(false, false, sizeof(Crossing))};
  g_auto(Zone) rim, ghosts;
  find_layers(&grid->cover, &rim, &ghosts);
  if (!case_has_boundary(fine->c, BOUNDARY_PRESSURE)) find_crossings(&interface, fine, coarse, &rim, &ghosts);
  uint64_t orphans = 0;
  interface.fine = ghosts_plan(fine, coarse, &rim, &orphans);
  interface.coarse = ghosts_plan(coarse, fine, &ghosts, &orphans);
  world_sum(fine->world, &orphans, 1);
  if (orphans)
    add_line(
        fine->warnings,
        "the edge of level %d around refine.%s cuts through a gap that only one side resolves, and %" G_GUINT64_FORMAT
        " cells there are held at rest; move the edge, or refine the whole gap",
        grid->level, grid->region, orphans);
  return interface;
}

void interface_free(Interface *interface) {
  if (!interface->fine_crossings) return;
  ghosts_free(&interface->fine);
  ghosts_free(&interface->coarse);
  g_array_unref(interface->fine_crossings);
  g_array_unref(interface->coarse_crossings);
}
