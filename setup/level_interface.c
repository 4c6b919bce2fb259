#include "setup/level_interface.h"

#include "setup/ghost_plan.h"

Interface interface_create(const GridSetup *fine, const GridSetup *coarse) {
  const Grid *grid = fine->voxels.grid;
  const Block *block = &coarse->voxels.block;
  Interface interface = {.interface_cells = g_array_new(false, false, sizeof(uint32_t))};
  g_auto(CellRuns) grown = cell_runs_grown(&grid->cover, 1, false),
                   interface_cells = cell_runs_without(&grown, &grid->cover);
  g_auto(CellRuns) ghosts = cell_runs_without(&coarse->voxels.grid->live, &coarse->voxels.grid->leaves);
  g_auto(CellRuns) others = cell_runs_without(&ghosts, &grid->cover);
  cell_runs_replace(&ghosts, cell_runs_without(&ghosts, &others));
  FOR_EACH_CELL(at, &interface_cells, box_of_block(block)) {
    const uint32_t cell = block_index_of_global(block, at);
    if (mask_is_fluid(coarse->voxels.mask[cell])) g_array_append_val(interface.interface_cells, cell);
  }
  interface.cell_count = interface.interface_cells->len;
  world_sum(fine->world, &interface.cell_count, 1);

  uint64_t orphans = 0;
  interface.fine = ghosts_plan(fine, coarse, &interface_cells, &orphans);
  interface.coarse = ghosts_plan(coarse, fine, &ghosts, &orphans);
  world_sum(fine->world, &orphans, 1);
  if (orphans)
    add_line(
        fine->whole->warnings,
        "the edge of level %d around refine.%s cuts through a gap that only one side resolves, and %" G_GUINT64_FORMAT
        " cells there are held at rest; move the edge, or refine the whole gap",
        grid->level, grid->region, orphans);
  return interface;
}

void interface_free(Interface *interface) {
  if (!interface->interface_cells) return;
  ghosts_free(&interface->fine);
  ghosts_free(&interface->coarse);
  g_array_unref(interface->interface_cells);
}
