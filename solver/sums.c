#include "solver/sums.h"

static size_t owner_count(const Solver *s) { return s->setup->scene->owners->len; }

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

void sums_gather_flow(Solver *solver, size_t which) {
  FOR_EACH_GRID(s, solver) {
    const CellSumArguments a = {solver_view(s), &s->totals[which]};
    s->kernels->sum_flow(s->device->main, a.view.block.length, &a);
  }
}

FlowSums sums_take_flow(Solver *solver, size_t which) {
  const double volume = setup_census(solver->setup).fluid_volume;
  FlowSums flow = {0};
  FOR_EACH_GRID(s, solver) {
    const Numerics *n = &s->setup->numerics;
    const Totals totals = sums_take_totals(s, which);
    const double cells = volume / numerics_cell_share(n);
    for (int a = 0; a < 3; a++) flow.velocity.at[a] += totals_value(&totals, FLOW_VELOCITY + a) / cells;
    flow.excess += totals_value(&totals, FLOW_DENSITY) / cells;
    flow.energy += totals_value(&totals, FLOW_ENERGY) / cells;
    flow.dissipation += ldexp(totals_value(&totals, FLOW_DISSIPATION) / DISSIPATION_GAIN / cells, n->level);
    flow.top_speed = MAX(flow.top_speed, sqrt(totals_peak(&totals)));
    flow.is_broken |= totals_integer(&totals, FLOW_BROKEN_CELLS) > 0;
  }
  return flow;
}

static Vec moment_centre(const Setup *setup) {
  return units_to_lattice(&setup->numerics.units, setup->c->reference.center);
}

/* Brings every lever arm below 1. */
static double arm_scale(const Setup *setup) {
  return 1 / (vec_length(moment_centre(setup)) + vec_length(vec_of_ints(setup->numerics.cells)));
}

void sums_gather_walls(Solver *s) {
  const Setup *setup = s->setup;
  LinkSumArguments a = {.view = solver_view(s), .arm_scale = arm_scale(setup)};
  memcpy(a.center, moment_centre(setup).at, sizeof a.center);
  Totals *totals = s->totals + TOTALS_WALLS + (size_t)((s->step + 1) % 2) * owner_count(s);
  s->device->backend->zero(s->device->main, totals, owner_count(s) * sizeof *totals);
  for (size_t owner = 1; owner < owner_count(s); owner++) {
    a.links = s->links_by_owner + setup->owner_start[owner];
    a.totals = &totals[owner];
    s->kernels->sum_links(s->device->main, setup->owner_start[owner + 1] - setup->owner_start[owner], &a);
  }
}

static void add_wall(WallSums *wall, const Setup *setup, const Totals *totals, double share) {
  const int level = setup->numerics.level;
  const double area = ldexp(share * numerics_cell_share(&setup->numerics), level);
  wall->force = vec_along(wall->force, totals_vector(totals, WALL_FORCE), area);
  wall->moment = vec_along(wall->moment, totals_vector(totals, WALL_MOMENT), ldexp(area, -level) / arm_scale(setup));
  wall->inflow += area * totals_value(totals, WALL_INFLOW);
  wall->density += area * totals_value(totals, WALL_DENSITY);
  wall->weight += area * totals_value(totals, WALL_WEIGHT);
}

void sums_read_walls(Solver *solver, WallSums *walls) {
  const size_t owners = owner_count(solver);
  g_autofree Totals *steps = g_new0(Totals, 2 * owners);
  memset(walls, 0, owners * sizeof *walls);
  FOR_EACH_GRID(s, solver) {
    if (owners > 1) sums_read_totals(s, TOTALS_WALLS, 2 * owners, steps);
    for (size_t i = 0; i < 2 * owners; i++) add_wall(&walls[i % owners], s->setup, &steps[i], s->step < 2 ? 1 : 0.5);
  }
}

/* Each link's 2 w c. */
static void add_link_exposure(Totals *totals, const Setup *setup, const Link *link) {
  const int directions = setup->numerics.variant.directions;
  Vec push;
  for (int a = 0; a < 3; a++)
    push.at[a] = 2 * stencil_weight(directions, link->direction) * stencil_velocity(directions, link->direction, a);
  const Vec arm = vec_sub(voxels_link_point(&setup->voxels, directions, link), moment_centre(setup));
  const Vec turn = vec_cross(vec_scale(arm, arm_scale(setup)), push);
  for (int sum = 0; sum < 6; sum++) {
    const uint64_t fixed = to_fixed_point(sum < 3 ? push.at[sum] : turn.at[sum - 3]);
    totals->low[WALL_FORCE + sum] += low_half(fixed);
    totals->high[WALL_FORCE + sum] += high_half(fixed);
  }
}

void sums_add_exposure(const Solver *solver, WallSums *walls) {
  const size_t owners = owner_count(solver);
  FOR_EACH_SETUP(setup, solver->setup) {
    g_autofree Totals *totals = g_new0(Totals, owners);
    for (uint32_t i = 0; i < setup->owner_start[owners]; i++) {
      const uint32_t l = setup->links_by_owner[i];
      add_link_exposure(&totals[setup->voxels.owners[l]], setup, &setup->voxels.links[l]);
    }
    world_sum_totals(setup->world, totals, owners);
    for (size_t owner = 0; owner < owners; owner++) add_wall(&walls[owner], setup, &totals[owner], 1);
  }
}

uint64_t sums_state_hash(Solver *solver) {
  uint64_t hash = 0;
  FOR_EACH_GRID(s, solver) {
    const CellSumArguments a = {solver_view(s), &s->totals[TOTALS_HASH]};
    s->kernels->sum_hashes(s->device->main, a.view.block.length, &a);
    const Totals totals = sums_take_totals(s, TOTALS_HASH);
    hash = mix_bits(hash) + totals_integer(&totals, 0);
  }
  return hash;
}

uint64_t sums_clipped(Solver *s) {
  uint64_t clipped = 0;
  device_download(s->device, &clipped, s->arguments.view.fixed.clipped, sizeof clipped);
  world_sum(s->setup->world, &clipped, 1);
  return clipped;
}
