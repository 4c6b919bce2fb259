#include "setup/memory_check.h"

/* At least `factor` times the present one, and such that periodic axes stay whole. */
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

/* The cells that no body's bounds cover. Inside a body there may be none. */
static double surely_fluid(const GridSetup *setup) {
  const Numerics *n = &setup->numerics;
  double cells = grid_leaf_count(setup->voxels.grid);
  for (int i = 0; i < setup->scene->count; i++) {
    const Bounds bounds = setup->scene->obstacles[i].bounds;
    double covered = 1;
    for (int a = 0; a < 3; a++) covered *= MAX(0, MIN(bounds.high.at[a] + 1, n->cells[a]) - MAX(bounds.low.at[a], 0));
    cells -= setup->scene->obstacles[i].holds_fluid ? numerics_cells(n) : covered;
  }
  return cells;
}

bool may_fit(const GridSetup *setup, const Hardware *hardware, Error *error) {
  const Numerics *n = &setup->numerics;
  const double ranks = world_size(setup->world), state = (double)numerics_state_bytes(n);
  const double memory = -world_max(setup->world, -(double)hardware->memory);
  const double host_memory = -world_max(setup->world, -(double)hardware->host_memory),
               cells = box_cells(setup->voxels.grid->extent) / ranks;
  const bool doubled = node_given(setup->c->root, "numerics.buffers") && setup->c->numerics.buffers == BUFFERS_DOUBLE;
  const double copies = n->variant.storage != STORAGE_MOMENTS ? 1 : doubled ? 2 : 1.1;
  const bool can_plan = hardware->only_planning && cells < MIN(MAX_BLOCK_CELLS, host_memory / 2);
  const char *cures = "";
  for (guint i = 0; i < setup->c->bodies->len; i++)
    if (case_body(setup->c, i)->stl && case_body(setup->c, i)->scale.at[0] == 1)
      cures = "scale = 0.001 for an STL in millimetres, ";
  if (surely_fluid(setup) / ranks * (state + 1) > memory && !can_plan)
    return refuse_for_memory(setup->whole, cells * (copies * state + 2), memory, hardware_memory_name(hardware), cures,
                             error);
  return cells <= host_memory || refuse_for_memory(setup->whole, 2 * cells, host_memory, "host", cures, error);
}
