#include "solver/reductions.h"

#include "setup/force_correction.h"

void sums_read_totals(Lattice *lattice, size_t first, size_t count, Totals *totals) {
  device_download(lattice->device, totals, lattice->totals + first, count * sizeof *totals);
  world_sum_totals(lattice->grid->world, totals, count);
}

Totals sums_take_totals(Lattice *lattice, size_t which) {
  Totals totals = {0};
  sums_read_totals(lattice, which, 1, &totals);
  lattice->device->backend->zero(lattice->device->main, lattice->totals + which, sizeof totals);
  return totals;
}

void sums_gather_flow(Solver *solver, size_t which) {
  FOR_EACH_LATTICE(lattice, solver) {
    const CellSumArguments a = {lattice_view(lattice), &lattice->totals[which]};
    lattice->kernels->sum_flow(lattice->device->main, a.view.block.length, &a);
  }
}

FlowSums sums_take_flow(Solver *solver, size_t which) {
  const double volume = setup_cell_counts(solver->setup).true_volume;
  FlowSums flow = {0};
  FOR_EACH_LATTICE(lattice, solver) {
    const Numerics *n = &lattice->grid->numerics;
    const Totals totals = sums_take_totals(lattice, which);
    const double cells = volume / numerics_cell_share(n);
    for (int a = 0; a < 3; a++) flow.velocity.at[a] += totals_value(&totals, FLOW_VELOCITY + a) / cells;
    flow.excess += totals_value(&totals, FLOW_DENSITY) / cells;
    flow.speed += totals_value(&totals, FLOW_SPEED) / cells;
    flow.energy += totals_value(&totals, FLOW_ENERGY) / cells;
    flow.dissipation += ldexp(totals_value(&totals, FLOW_DISSIPATION) / DISSIPATION_GAIN / cells, n->level);
    flow.top_speed = MAX(flow.top_speed, sqrt(totals_peak(&totals)));
    flow.has_diverged |= totals_integer(&totals, FLOW_BROKEN_CELLS) > 0;
  }
  return flow;
}

DensitySums sums_density(Solver *solver) {
  const double volume = setup_cell_counts(solver->setup).fluid_volume;
  DensitySums density = {0};
  FOR_EACH_LATTICE(lattice, solver) {
    const CellSumArguments a = {lattice_view(lattice), &lattice->totals[TOTALS_FEEDBACK]};
    lattice->kernels->sum_density(lattice->device->main, a.view.block.length, &a);
    const Totals totals = sums_take_totals(lattice, TOTALS_FEEDBACK);
    density.mean += totals_value(&totals, 0) * numerics_cell_share(&lattice->grid->numerics) / volume;
    density.peak = MAX(density.peak, totals_peak(&totals));
  }
  return density;
}

void sums_gather_walls(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  const size_t groups = setup_link_groups(grid->whole);
  LinkSumArguments a = {.view = lattice_view(lattice), .arm_scale = moment_arm_scale(grid)};
  memcpy(a.center, moment_centre(grid).at, sizeof a.center);
  Totals *totals = lattice->totals + TOTALS_WALLS + (size_t)((lattice->step + 1) % 2) * groups;
  lattice->device->backend->zero(lattice->device->main, totals, groups * sizeof *totals);
  guint gaps = 0;
  for (size_t group = 1; group < groups; group++) {
    a.links = lattice->walls.links_by_surface + grid->surface_start[group];
    a.parts = NULL;
    a.totals = &totals[group];
    const bool is_surface = group < grid->scene->surfaces->len;
    const Obstacle *obstacle = is_surface ? scene_obstacle_of(grid->scene, (int)group) : NULL;
    for (int axis = 0; axis < 3; axis++) {
      a.period[axis] = obstacle ? obstacle->wrapping.at[axis] : 0;
      a.middle[axis] = obstacle ? (obstacle->drawn.low.at[axis] + obstacle->drawn.high.at[axis]) / 2 : 0;
    }
    lattice->kernels->sum_links(lattice->device->main, grid->surface_start[group + 1] - grid->surface_start[group], &a);
    const guint first_gap = gaps;
    while (gaps < grid->wall_gaps->len && g_array_index(grid->wall_gaps, WallGap, gaps).surface == group) gaps++;
    a.gaps = lattice->walls.gaps + first_gap;
    lattice->kernels->sum_gaps(lattice->device->main, gaps - first_gap, &a);
    const uint32_t *start = grid->junctions.surface_start + group;
    if (!is_surface || start[1] == start[0]) continue;
    a.links = lattice->walls.junction_links + start[0];
    a.parts = lattice->walls.junction_parts + start[0];
    lattice->kernels->sum_links(lattice->device->main, start[1] - start[0], &a);
  }
}

static void add_wall(WallSums *wall, const GridSetup *grid, const Totals *totals, double share) {
  const double area = share * link_area_share(grid);
  load_add_totals(&wall->load, grid, totals, share);
  wall->inflow += area * totals_value(totals, WALL_INFLOW);
  wall->density += area * totals_value(totals, WALL_DENSITY);
  wall->weight += area * totals_value(totals, WALL_WEIGHT);
}

/* The links and gaps of a body that lies on two levels may not quite form a closed surface, so a uniform pressure would
 * exert a force. That closure error is subtracted, at the mean pressure where the body meets the interface. */
void sums_read_walls(Solver *solver, WallSums *walls) {
  const Setup *setup = solver->setup;
  const size_t groups = setup_link_groups(setup), surfaces = setup->scene->surfaces->len;
  g_autofree Totals *steps = g_new0(Totals, 2 * groups);
  g_autofree WallSums *sums = g_new0(WallSums, groups);
  FOR_EACH_LATTICE(lattice, solver) {
    if (groups > 1) sums_read_totals(lattice, TOTALS_WALLS, 2 * groups, steps);
    for (size_t i = 0; i < groups; i++)
      for (size_t odd = 0; odd < 2; odd++)
        add_wall(&sums[i], lattice->grid, &steps[odd * groups + i], lattice->step < 2 ? 1 : 0.5);
  }
  for (size_t i = 0; i < surfaces; i++) {
    const Surface *surface = scene_surface(setup->scene, (int)i);
    const WallSums *at_interface =
        surface->body && groups > surfaces ? &sums[surfaces + (size_t)surface->obstacle] : NULL;
    walls[i] = sums[i];
    if (at_interface && at_interface->weight > 0)
      walls[i].load = load_along(sums[i].load, setup->pressure_loads[i].closure_error,
                                 -at_interface->density / at_interface->weight);
  }
}

uint64_t sums_state_hash(Solver *solver) {
  uint64_t hash = 0;
  FOR_EACH_LATTICE(lattice, solver) {
    const CellSumArguments a = {lattice_view(lattice), &lattice->totals[TOTALS_HASH]};
    lattice->kernels->sum_hashes(lattice->device->main, a.view.block.length, &a);
    const Totals totals = sums_take_totals(lattice, TOTALS_HASH);
    hash = mix_bits(hash) + totals_integer(&totals, 0);
    FOR_EACH_CONTROLLER(row, solver)
      if (controllers[row]->hash && !lattice_parent(lattice))
        hash = mix_bits(hash) + controllers[row]->hash(solver->controller_states[row]);
    FOR_EACH_USED_MODEL(row, lattice->grid)
      if (models[row]->hash) hash = mix_bits(hash) + models[row]->hash(lattice);
  }
  return hash;
}

uint64_t sums_clipped(Solver *solver) {
  uint64_t clipped = 0;
  device_download(solver->device, &clipped, solver->lattices->arguments.view.fixed.clipped, sizeof clipped);
  world_sum(solver->setup->world, &clipped, 1);
  return clipped;
}

Totals *sums_take_all(Solver *solver, Totals *on_device, size_t count) {
  count *= (size_t)solver->setup->hierarchy.count;
  Totals *totals = g_new0(Totals, count);
  device_download(solver->device, totals, on_device, count * sizeof *totals);
  solver->device->backend->zero(solver->device->main, on_device, count * sizeof *totals);
  world_sum_totals(solver->setup->world, totals, count);
  return totals;
}

Totals *sums_allocate(Solver *solver, size_t count) {
  return device_allocate(solver->device, MEMORY_DEVICE,
                         count * (size_t)solver->setup->hierarchy.count * sizeof(Totals));
}

void sums_over_surface(const Solver *solver, void (*kernel)(Stream, size_t, const LinkSumArguments *), guint surface,
                       Totals *totals, size_t index) {
  FOR_EACH_LATTICE(lattice, solver) {
    const uint32_t *start = lattice->grid->surface_start + surface;
    const LinkSumArguments a = {.view = lattice_view(lattice),
                                .links = lattice->walls.links_by_surface + start[0],
                                .totals =
                                    totals + index * (size_t)solver->setup->hierarchy.count + lattice_index(lattice)};
    kernel(lattice->device->main, start[1] - start[0], &a);
  }
}

double sums_of_grids(const Solver *solver, const Totals *totals, size_t index, int sum, int dimensions) {
  double value = 0;
  totals += index * (size_t)solver->setup->hierarchy.count;
  FOR_EACH_GRID(grid, solver->setup) value += ldexp(totals_value(totals++, sum), -dimensions * grid->numerics.level);
  return value;
}
