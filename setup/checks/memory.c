#include "setup/checks/memory.h"

/* Returns a spacing, in m, that is at least `factor` times the present one and leaves periodic axes a whole number of
 * cells long. */
static double coarser_spacing(const Setup *setup, double factor) {
  const double spacing = setup->numerics.units.spacing;
  int whole = 0;
  for (int a = 0; a < 3; a++)
    if (setup->c->domain.periodic >> a & 1) whole = common_divisor(setup->numerics.cells[a], whole);
  if (whole >= factor) return spacing * whole / floor(whole / factor);
  const double last_digit = pow(10, floor(log10(spacing * factor)) - 1);
  return ceil(spacing * factor / last_digit) * last_digit;
}

bool refuse_for_memory(const Setup *setup, double needed, double available, const char *where, const char *cures,
                       Error *error) {
  /* Halos, links and buffers shrink more slowly than the cells do. */
  const double excess = 1.15 * needed / MAX(available, 1);
  return error_set(
      error, STATUS_RESOURCES,
      "the case needs %.3g GB of %s memory on a rank, and there are %.3g GB; use domain.spacing = %.12g or "
      "more, %sor more machines",
      1e-9 * needed, where, 1e-9 * available, coarser_spacing(setup, pow(excess, 1.0 / setup->c->dimensions)), cures);
}

/* Returns a lower bound on the number of fluid cells: those outside the bounds of all bodies. If the fluid lies inside
 * a body, no cell is sure to be fluid. */
static double surely_fluid(const GridSetup *grid) {
  const Numerics *n = &grid->numerics;
  double cells = grid->scene->caps ? 0 : grid_leaf_count(grid->voxels.grid);
  for (int i = 0; i < grid->scene->count; i++) {
    const Bounds bounds = grid->scene->obstacles[i].bounds;
    double covered = 1;
    for (int a = 0; a < 3; a++) covered *= MAX(0, MIN(bounds.high.at[a] + 1, n->cells[a]) - MAX(bounds.low.at[a], 0));
    cells -= grid->scene->obstacles[i].holds_fluid ? numerics_cells(n) : covered;
  }
  return cells;
}

bool memory_may_fit(const GridSetup *grid, const Hardware *hardware, Error *error) {
  const Numerics *n = &grid->numerics;
  const double ranks = world_size(grid->world), state = (double)numerics_state_bytes(n);
  const double memory = -world_max(grid->world, -(double)hardware->memory);
  const double host_memory = -world_max(grid->world, -(double)hardware->host_memory),
               cells =
                   (grid->has_bricks ? grid->voxels.grid->live.cells : box_cells(grid->voxels.grid->extent)) / ranks;
  const bool doubled = node_given(grid->c->root, "numerics.buffers") && grid->c->numerics.buffers == BUFFERS_DOUBLE;
  const double copies = n->variant.storage != STORAGE_MOMENTS ? 1 : doubled ? 2 : 1.1;
  const bool can_plan = hardware->only_planning && cells < MIN(MAX_BLOCK_CELLS, host_memory / 2);
  const char *cures = "";
  for (guint i = 0; i < grid->c->bodies->len; i++)
    if (case_body(grid->c, i)->stl && case_body(grid->c, i)->scale.at[0] == 1)
      cures = "scale = 0.001 for an STL in millimetres, ";
  if (surely_fluid(grid) / ranks * (state + 1) > memory && !can_plan)
    return refuse_for_memory(grid->whole, cells * (copies * state + 2), memory, hardware_memory_name(hardware), cures,
                             error);
  return cells <= host_memory || refuse_for_memory(grid->whole, 2 * cells, host_memory, "host", cures, error);
}
