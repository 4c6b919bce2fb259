#include "solver/reductions.h"

#include "setup/force_correction.h"

void sums_read_totals(Solver *s, size_t first, size_t count, Totals *totals) {
  device_download(s->device, totals, s->totals + first, count * sizeof *totals);
  world_sum_totals(s->setup->world, totals, count);
}

Totals sums_take_totals(Solver *s, size_t which) {
  Totals totals = {0};
  sums_read_totals(s, which, 1, &totals);
  s->device->backend->zero(s->device->main, s->totals + which, sizeof totals);
  return totals;
}

Totals *sums_take_all(Solver *s, Totals *on_device, size_t count) {
  Totals *totals = g_new0(Totals, count);
  device_download(s->device, totals, on_device, count * sizeof *totals);
  s->device->backend->zero(s->device->main, on_device, count * sizeof *totals);
  world_sum_totals(s->setup->world, totals, count);
  return totals;
}

void sums_gather_flow(Solver *solver, size_t which) {
  FOR_EACH_GRID(s, solver) {
    const CellSumArguments a = {solver_view(s), &s->totals[which]};
    s->kernels->sum_flow(s->device->main, a.view.block.length, &a);
  }
}

FlowSums sums_take_flow(Solver *solver, size_t which) {
  const double volume = setup_cell_counts(solver->setup).true_volume;
  FlowSums flow = {0};
  FOR_EACH_GRID(s, solver) {
    const Numerics *n = &s->setup->numerics;
    const Totals totals = sums_take_totals(s, which);
    const double cells = volume / numerics_cell_share(n);
    for (int a = 0; a < 3; a++) flow.velocity.at[a] += totals_value(&totals, FLOW_VELOCITY + a) / cells;
    flow.excess += totals_value(&totals, FLOW_DENSITY) / cells;
    flow.speed += totals_value(&totals, FLOW_SPEED) / cells;
    flow.energy += totals_value(&totals, FLOW_ENERGY) / cells;
    flow.dissipation += ldexp(totals_value(&totals, FLOW_DISSIPATION) / DISSIPATION_GAIN / cells, n->level);
    flow.top_speed = MAX(flow.top_speed, sqrt(totals_peak(&totals)));
    flow.is_broken |= totals_integer(&totals, FLOW_BROKEN_CELLS) > 0;
  }
  return flow;
}

DensitySums sums_density(Solver *solver) {
  const double volume = setup_cell_counts(solver->setup).fluid_volume;
  DensitySums density = {0};
  FOR_EACH_GRID(s, solver) {
    const CellSumArguments a = {solver_view(s), &s->totals[TOTALS_FEEDBACK]};
    s->kernels->sum_density(s->device->main, a.view.block.length, &a);
    const Totals totals = sums_take_totals(s, TOTALS_FEEDBACK);
    density.mean += totals_value(&totals, 0) * numerics_cell_share(&s->setup->numerics) / volume;
    density.peak = MAX(density.peak, totals_peak(&totals));
  }
  return density;
}

void sums_gather_walls(Solver *s) {
  const Setup *setup = s->setup;
  const size_t groups = setup_link_groups(setup);
  LinkSumArguments a = {.view = solver_view(s), .arm_scale = moment_arm_scale(setup)};
  memcpy(a.center, moment_centre(setup).at, sizeof a.center);
  Totals *totals = s->totals + TOTALS_WALLS + (size_t)((s->step + 1) % 2) * groups;
  s->device->backend->zero(s->device->main, totals, groups * sizeof *totals);
  for (size_t group = 1; group < groups; group++) {
    a.links = s->links_by_surface + setup->surface_start[group];
    a.parts = NULL;
    a.totals = &totals[group];
    const bool is_surface = group < setup->scene->surfaces->len;
    const Obstacle *obstacle = is_surface ? scene_obstacle_of(setup->scene, (int)group) : NULL;
    for (int axis = 0; axis < 3; axis++) {
      a.period[axis] = obstacle ? obstacle->wrapping.at[axis] : 0;
      a.middle[axis] = obstacle ? (obstacle->drawn.low.at[axis] + obstacle->drawn.high.at[axis]) / 2 : 0;
    }
    s->kernels->sum_links(s->device->main, setup->surface_start[group + 1] - setup->surface_start[group], &a);
    const uint32_t *start = setup->junctions.surface_start + group;
    if (!is_surface || start[1] == start[0]) continue;
    a.links = s->junction_links + start[0];
    a.parts = s->junction_parts + start[0];
    s->kernels->sum_links(s->device->main, start[1] - start[0], &a);
  }
}

static void add_wall(WallSums *wall, const Setup *grid, const Totals *totals, double share) {
  const double area = share * link_area_share(grid);
  load_add_totals(&wall->load, grid, totals, share);
  wall->inflow += area * totals_value(totals, WALL_INFLOW);
  wall->density += area * totals_value(totals, WALL_DENSITY);
  wall->weight += area * totals_value(totals, WALL_WEIGHT);
}

/* The surplus of a body's links is taken off at the mean pressure of its seams. */
void sums_read_walls(Solver *solver, WallSums *walls) {
  const Setup *setup = solver->setup;
  const size_t groups = setup_link_groups(setup), surfaces = setup->scene->surfaces->len;
  g_autofree Totals *steps = g_new0(Totals, 2 * groups);
  g_autofree WallSums *sums = g_new0(WallSums, groups);
  FOR_EACH_GRID(s, solver) {
    if (groups > 1) sums_read_totals(s, TOTALS_WALLS, 2 * groups, steps);
    for (size_t i = 0; i < groups; i++)
      for (size_t odd = 0; odd < 2; odd++)
        add_wall(&sums[i], s->setup, &steps[odd * groups + i], s->step < 2 ? 1 : 0.5);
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
  FOR_EACH_GRID(s, solver) {
    const CellSumArguments a = {solver_view(s), &s->totals[TOTALS_HASH]};
    s->kernels->sum_hashes(s->device->main, a.view.block.length, &a);
    const Totals totals = sums_take_totals(s, TOTALS_HASH);
    hash = mix_bits(hash) + totals_integer(&totals, 0);
    if (s->windkessels.count) hash = mix_bits(hash) + windkessels_hash(s);
    FOR_EACH_MODEL(model, s) hash = mix_bits(hash) + (*model)->hash(s);
  }
  return hash;
}

uint64_t sums_clipped(Solver *s) {
  uint64_t clipped = 0;
  device_download(s->device, &clipped, s->arguments.view.fixed.clipped, sizeof clipped);
  world_sum(s->setup->world, &clipped, 1);
  return clipped;
}
