#include "setup/flow_balance.h"

#define MOST_IMBALANCE 0.02
enum { TIMES = 40 };

static bool has_type(const GridSetup *grid, uint32_t link, int type) {
  const Boundary *b = scene_surface(grid->scene, grid->voxels.surfaces[link])->boundary;
  return b && b->type == type;
}

/* Returns whether bodies might cut an inlet off from the outlets. To do so they must span the domain or touch an open
 * face. This test spares most wind tunnels the search for connected cells. */
static bool may_be_divided(const GridSetup *grid) {
  const int *cells = grid->numerics.cells, dimensions = grid->c->dimensions;
  int touched = grid->scene->caps ? 63 : 0, spanned = 0;
  for (const Obstacle *o = grid->scene->obstacles; o < grid->scene->obstacles + grid->scene->count; o++)
    for (int a = 0; a < dimensions; a++)
      touched |=
          o->holds_fluid ? 63 : ((o->bounds.low.at[a] < 1) | (o->bounds.high.at[a] > cells[a] - 2) << 1) << 2 * a;
  for (guint i = 0; i < grid->c->boundaries->len; i++)
    if (boundary_is_open(case_boundary(grid->c, i)) && (int)case_boundary(grid->c, i)->faces & touched) return true;
  for (int a = 0; a < dimensions; a++) spanned += (touched >> 2 * a & 3) == 3;
  return spanned >= dimensions - 1;
}

/* Turns an inlet's links into dead ends into walls at rest, if other links of that inlet reach an outlet. */
static void close_dead_ends(GridSetup *grid, const bool *reaches_outlet) {
  Voxels *voxels = &grid->voxels;
  g_autofree uint64_t *feeds_outlet = g_new0(uint64_t, grid->scene->surfaces->len);
  for (uint32_t i = 0; i < voxels->cell_count; i++)
    FOR_EACH_LINK(l, &voxels->cells[i])
      feeds_outlet[voxels->surfaces[l]] |= reaches_outlet[i] && has_type(grid, l, BOUNDARY_VELOCITY);
  world_max_words(grid->world, feeds_outlet, grid->scene->surfaces->len);
  for (uint32_t i = 0; i < voxels->cell_count; i++)
    FOR_EACH_LINK(l, &voxels->cells[i])
      if (!reaches_outlet[i] && feeds_outlet[voxels->surfaces[l]]) {
        voxels->surfaces[l] = 0;
        voxels->links[l].value = 0;
      }
}

bool *balance_find_connected(GridSetup *grid) {
  const Voxels *voxels = &grid->voxels;
  const bool has_outlet = case_has_boundary(grid->c, BOUNDARY_PRESSURE) || case_measures_permeability(grid->c),
             searches = has_outlet && case_has_boundary(grid->c, BOUNDARY_VELOCITY) &&
                        grid->whole->hierarchy.count == 1 && !grid->c->found.began_in_format_1 && may_be_divided(grid);
  bool *reaches_outlet = g_new(bool, voxels->cell_count + 1);
  for (uint32_t i = 0; i < voxels->cell_count; i++) {
    reaches_outlet[i] = has_outlet && !searches;
    FOR_EACH_LINK(l, &voxels->cells[i]) reaches_outlet[i] |= has_type(grid, l, BOUNDARY_PRESSURE);
  }
  if (!searches) return reaches_outlet;
  pores_spread_flags(voxels, grid->world, reaches_outlet);
  close_dead_ends(grid, reaches_outlet);
  return reaches_outlet;
}

/* Flows through one surface, in cells of level 0 per step, times INFLOW_UNIT. */
typedef struct {
  uint64_t in, out, speeds;
} Flows;

/* Sums the imposed flows of the cells that cannot reach an outlet, or of all cells if `reaches_outlet` is NULL. A
 * moving wall's diagonal links let in at one end what they let out at the other, so only its links along the normal
 * count. */
static void add_flows(const GridSetup *grid, const bool *reaches_outlet, double time, Flows *by_surface) {
  const Voxels *voxels = &grid->voxels;
  const int directions = grid->numerics.variant.directions;
  const double unit = ldexp(INFLOW_UNIT, -grid->numerics.level * (grid->c->dimensions - 1));
  g_autofree double *row = g_new0(double, grid->values.columns + 1);
  Error ignored = {0}; /* the run reports a bad formula, if it reaches that time */
  if (!boundary_values_tabulate(&grid->values, time, row, &ignored)) return;
  for (uint32_t i = 0; i < voxels->cell_count; i++)
    FOR_EACH_LINK(l, &voxels->cells[i]) {
      const Link *link = &voxels->links[l];
      const bool is_wall = has_type(grid, l, BOUNDARY_WALL);
      if ((reaches_outlet && reaches_outlet[i]) || !link->value || link->modelled ||
          mask_is_copy(voxels->mask[link->cell]) ||
          (is_wall ? count_bits((uint32_t)stencil_axes(directions, link->direction)) > 1
                   : !has_type(grid, l, BOUNDARY_VELOCITY)))
        continue;
      const Vec velocity = boundary_values_velocity(&grid->values, link, row);
      const double weight = is_wall ? 1 : 6 * stencil_weight(directions, link->direction),
                   outflow = weight * vec_dot(velocity, link_velocity(directions, link));
      Flows *flows = &by_surface[voxels->surfaces[l]];
      const uint64_t amount = (uint64_t)llround(unit * fabs(outflow));
      if (outflow > 0)
        flows->out += amount;
      else
        flows->in += amount;
      flows->speeds += (uint64_t)llround(unit * weight * vec_length(velocity));
    }
}

/* The flows through all boundaries at one time in s, in cells of level 0 per step. */
typedef struct {
  double in, out, speeds, time;
  int surface; /* the surface with the greatest net flow */
} Balance;

static Balance measure(const Setup *setup, bool *const *reaches_outlet, double time) {
  const guint surfaces = setup->c->boundaries->len + 1;
  g_autofree Flows *flows = g_new0(Flows, surfaces);
  FOR_EACH_GRID(grid, setup) add_flows(grid, reaches_outlet ? reaches_outlet[grid_index(grid)] : NULL, time, flows);
  world_sum(setup->world, (uint64_t *)flows, 3 * (size_t)surfaces);
  Balance balance = {.time = time};
  double greatest = 0;
  for (guint i = 1; i < surfaces; i++) {
    const double in = (double)flows[i].in / INFLOW_UNIT, out = (double)flows[i].out / INFLOW_UNIT;
    balance.in += in;
    balance.out += out;
    balance.speeds += (double)flows[i].speeds / INFLOW_UNIT;
    if (fabs(in - out) > greatest) {
      greatest = fabs(in - out);
      balance.surface = (int)i;
    }
  }
  return balance;
}

static bool refuse(const Setup *setup, const Balance *worst, Error *error) {
  const Boundary *b = scene_surface(setup->scene, worst->surface)->boundary;
  const Units *units = &setup->numerics.units;
  if (b->type == BOUNDARY_WALL)
    return node_fail(b->is.node, "velocity", error,
                     "this points through the wall, and the fluid is shut in; a wall moves along itself, so set the "
                     "part across it to 0");
  if (case_has_boundary(setup->c, BOUNDARY_PRESSURE))
    return node_fail(b->is.node, NULL, error,
                     "no fluid connects this to a pressure boundary, so its flow has nowhere to go; look for a body "
                     "that closes the way, or for a gap narrower than a cell");
  const double rate = units_volume(units) / units->time_step;
  return node_fail(b->is.node, NULL, error,
                   "%.4g %s enter and %.4g leave at t = %.3g s, but the fluid cannot be compressed; make one "
                   "boundary type = \"pressure\", or make the flows equal",
                   worst->in * rate, units->dimensions == 2 ? "m²/s" : "m³/s", worst->out * rate, worst->time);
}

/* Scales the velocity of the links that let fluid out, so that the outflow equals the inflow. */
static void scale_outflow(GridSetup *grid, const bool *reaches_outlet, const Balance *balance) {
  const Voxels *voxels = &grid->voxels;
  g_autofree double *row = g_new0(double, grid->values.columns + 1);
  Error ignored = {0};
  boundary_values_tabulate(&grid->values, balance->time, row, &ignored);
  for (uint32_t i = 0; i < voxels->cell_count; i++)
    FOR_EACH_LINK(l, &voxels->cells[i]) {
      Link *link = &voxels->links[l];
      if (!reaches_outlet[i] && link->value && has_type(grid, l, BOUNDARY_VELOCITY) &&
          vec_dot(boundary_values_velocity(&grid->values, link, row),
                  link_velocity(grid->numerics.variant.directions, link)) > 0)
        boundary_values_scale(&grid->values, link, balance->in / balance->out);
    }
}

bool balance_flows(Setup *setup, bool *const *reaches_outlet_by_grid, Error *error) {
  if (setup->c->found.began_in_format_1 || case_has_free_surface(setup->c)) return true;
  Balance worst = {0}, strongest = {0};
  for (int i = 0; i < (setup->grids->values.pulsates ? TIMES : 1); i++) {
    const Balance balance = measure(setup, reaches_outlet_by_grid, inflow_sampling_time(setup->c, i, TIMES));
    if (fabs(balance.in - balance.out) > fabs(worst.in - worst.out)) worst = balance;
    if (balance.speeds > strongest.speeds) strongest = balance;
  }
  const double net = fabs(worst.in - worst.out);
  if (net > MOST_IMBALANCE * MAX(strongest.in, strongest.out) && net > 1e-3 * strongest.speeds)
    return refuse(setup, &worst, error);
  const double share = fabs(strongest.in / strongest.out - 1);
  if (!(share > 1e-7 && share < 2 * MOST_IMBALANCE)) return true;
  FOR_EACH_GRID(grid, setup) scale_outflow(grid, reaches_outlet_by_grid[grid_index(grid)], &strongest);
  add_line(setup->reasons, "outflow: changed by %.2g%%, to equal the inflow", 100 * (strongest.in / strongest.out - 1));
  return true;
}

Outflow balance_outflow(const Setup *setup) {
  const Case *c = setup->c;
  unsigned faces = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    if (case_boundary(c, i)->type != BOUNDARY_PRESSURE) continue;
    if (!case_boundary(c, i)->absorbing) return (Outflow){0};
    faces |= (unsigned)case_boundary(c, i)->faces;
  }
  if (count_bits(faces) != 1 || setup->grids->values.pulsates || c->found.began_in_format_1) return (Outflow){0};
  int64_t sums[2] = {0, 0}; /* the outlet's area, and its initial outflow */
  FOR_EACH_GRID(grid, setup)
    for (uint32_t l = 0; l < grid->voxels.link_count; l++) {
      const Link *link = &grid->voxels.links[l];
      if (link->rule != RULE_PRESSURE || mask_is_copy(grid->voxels.mask[link->cell])) continue;
      const double area = ldexp(6 * INFLOW_UNIT, -grid->numerics.level * (c->dimensions - 1)) *
                          stencil_weight(grid->numerics.variant.directions, link->direction);
      sums[0] += llround(area);
      sums[1] += llround(area * g_array_index(grid->values.values, LinkValue, link->value).drift);
    }
  world_sum(setup->world, (uint64_t *)sums, 2);
  const Balance steady = measure(setup, NULL, 0);
  const double rise = ((steady.in - steady.out) * INFLOW_UNIT - (double)sums[1]) / (double)sums[0];
  return (Outflow){fabs(rise) > 1e-6 * setup->numerics.lattice_velocity ? rise : 0, __builtin_ctz(faces) / 2};
}

double balance_throughflow(const Setup *setup) {
  const Balance flows = measure(setup, NULL, 0);
  return MAX(flows.in, flows.out);
}
