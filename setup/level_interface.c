#include "setup/level_interface.h"

#include "setup/ghost_plan.h"
#include "setup/setup.h"

Interface interface_create(const Setup *fine, const Setup *coarse) {
  const Grid *grid = fine->voxels.grid;
  const Block *block = &coarse->voxels.block;
  Interface interface = {.rim = g_array_new(false, false, sizeof(uint32_t))};
  g_auto(Zone) grown = zone_grown(&grid->cover, 1, false), rim = zone_without(&grown, &grid->cover);
  g_auto(Zone) ghosts = zone_without(&coarse->voxels.grid->live, &coarse->voxels.grid->leaves);
  g_auto(Zone) others = zone_without(&ghosts, &grid->cover);
  zone_replace(&ghosts, zone_without(&ghosts, &others));
  FOR_EACH_CELL(at, &rim, box_of_block(block)) {
    const uint32_t cell = block_index_of_global(block, at);
    if (mask_is_fluid(coarse->voxels.mask[cell])) g_array_append_val(interface.rim, cell);
  }
  interface.rim_count = interface.rim->len;
  world_sum(fine->world, &interface.rim_count, 1);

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
  if (!interface->rim) return;
  ghosts_free(&interface->fine);
  ghosts_free(&interface->coarse);
  g_array_unref(interface->rim);
}
