#include "models/tracers/plan.h"

#include "models/tracers/aerosol.h"
#include "models/tracers/drag.h"
#include "numerics/time_step.h"
#include "setup/force_correction.h"

enum { MOST_MOVE_STEPS = 8, DEFAULT_LIMIT = 5000000, LARGEST_RADIUS = 500 };
#define MOST_SETTLING 0.5           /* in cells per step */
#define MOST_PLAUSIBLE_SETTLING 200 /* in cells per step; more suggests a diameter in the wrong unit */
#define MOVE_CELLS 0.2              /* the cells that a move covers at the reference velocity */

static bool can_see(const GridSetup *grid, Vec centre, Vec offset) {
  Hits hits = no_hits();
  if (vec_length(offset) > 0) scene_trace(grid->scene, centre, offset, 0, 1 - 1e-6, &hits);
  return hits.first > hits.last;
}

bool tracer_find_home(const GridSetup *grid, Vec point, Tracer *seed) {
  const Block *block = &grid->voxels.block;
  double nearest = INFINITY;
  bool is_own = false;
  for (int corner = 0; corner < 1 << grid->c->dimensions; corner++) {
    int cell[3], at[3];
    bool is_known = true;
    for (int a = 0; a < 3; a++) cell[a] = (int)floor(point.at[a]) + (corner >> a & 1);
    const Vec offset = vec_sub(point, vec_of_ints(cell));
    if (vec_length(offset) >= nearest || !block_wrap(block, cell) || !grid_has_leaf(grid->voxels.grid, cell)) continue;
    const bool in_block = block_locate(block, cell, at);
    for (int a = 0; a < 3; a++) {
      if (block->periodic[a]) at[a] += at[a] < -1 ? block->domain[a] : at[a] > block->size[a] ? -block->domain[a] : 0;
      is_known &= at[a] >= -1 && at[a] <= block->size[a];
    }
    if (!is_known) return false;
    const uint8_t mask = grid->voxels.mask[block_index(block, at[0], at[1], at[2])];
    if (!mask_is_fluid(mask) || !can_see(grid, vec_of_ints(cell), offset)) continue;
    nearest = vec_length(offset);
    is_own = in_block;
    for (int a = 0; a < 3; a++) {
      seed->cell[a] = cell[a];
      seed->offset[a] = (float)offset.at[a];
    }
  }
  return is_own;
}

/* Returns whether the cell of the finest level at a point lies in one of the grid's leaves. All grids then agree on a
 * point that lies on an interface. */
static bool holds_point(const GridSetup *grid, Vec point) {
  const Numerics *finest = setup_finest(grid->whole);
  const Vec fine = units_to_lattice(&finest->units, units_to_point(&grid->numerics.units, point));
  int cell[3];
  for (int a = 0; a < 3; a++)
    cell[a] =
        (int)CLAMP(floor(fine.at[a] + 0.5 + 1e-6), 0, finest->cells[a] - 1) >> (finest->level - grid->numerics.level);
  return grid_has_leaf(grid->voxels.grid, cell);
}

static bool seed_line(const GridSetup *grid, const TracerGroup *group, GArray *seeds, Error *error) {
  const bool is_line = node_given(group->is.node, "from");
  const char *const keys[] = {is_line ? "from" : "at", "to"};
  Vec ends[] = {is_line ? group->from : group->at, is_line ? group->to : group->at};
  for (int end = 0; end < 2; end++) {
    ends[end] = units_to_lattice(&grid->numerics.units, ends[end]);
    for (int a = 0; a < grid->c->dimensions; a++) {
      const double top = grid->numerics.cells[a] - 0.5;
      if (ends[end].at[a] < -0.5 - 1e-6 || ends[end].at[a] > top + 0.5)
        return node_fail(group->is.node, keys[end], error,
                         "this point is outside the domain; give it in m, in the domain's coordinates");
      ends[end].at[a] = CLAMP(ends[end].at[a], -0.5, top);
    }
  }
  for (Tracer seed = {0}; (double)seed.id < group->count; seed.id++) {
    const double share = group->count > 1 ? (double)seed.id / (group->count - 1) : 0.5;
    const Vec point = vec_along(ends[0], vec_sub(ends[1], ends[0]), share);
    if (holds_point(grid, point) && tracer_find_home(grid, point, &seed)) g_array_append_val(seeds, seed);
  }
  return true;
}

static double slip_of(const Case *c, const TracerGroup *group) {
  const bool is_given = node_given(c->root, "fluid.mean_free_path");
  return slip_correction(group->diameter, is_given ? tracer_settings(c)->mean_free_path : usual_mean_free_path(c));
}

static double diffusivity_of(const Case *c, const TracerGroup *group) {
  const bool walks = group->brownian || !node_given(group->is.node, "brownian");
  return walks ? brownian_diffusivity(c, group->diameter, slip_of(c, group)) : 0;
}

/* Sets a group's parameters in lattice units. Returns its settling speed in cells per step. */
static double choose_physics(TracerArguments *a, const GridSetup *grid, const TracerGroup *group) {
  const Case *c = grid->c;
  const Units *units = &grid->numerics.units;
  if (group->diameter == 0) return 0;
  const double nu = c->fluid.kinematic_viscosity, ratio = group->density / c->fluid.density;
  const Vec gravity = vec_scale(c->gravity, (1 - 1 / ratio) * units->time_step / units_velocity(units));
  a->response = (float)(slip_of(c, group) * ratio * group->diameter * group->diameter / (18 * nu * units->time_step));
  a->diffusivity = (float)(diffusivity_of(c, group) / (units->spacing * units_velocity(units)));
  a->seed = mix_bits(g_str_hash(group->is.name));
  a->radius = (float)(0.5 * group->diameter / units->spacing);
  a->reynolds = (float)(group->diameter * units_velocity(units) / nu);
  for (int axis = 0; axis < 3; axis++) a->gravity[axis] = (float)gravity.at[axis];
  double speed = 0;
  for (int round = 0; round < 50; round++)
    speed = vec_length(gravity) * response_time(a->response, a->reynolds * (float)speed);
  if (!grid_index(grid) && group->diameter > MAX(units->spacing, c->reference.length))
    add_line(grid->whole->warnings,
             "tracers.%s are wider than reference.length, but do not disturb the flow; for that use `particles`",
             group->is.name);
  return speed;
}

/* The flow through a pressure boundary can be read at a release only if one grid holds all of it. */
static void check_spread(Setup *setup, guint index) {
  const TracerGroup *group = case_tracers(setup->c, index);
  const GArray *inlet_sides = tracer_plan_of(setup->grids)->groups[index].inlet_sides;
  if (!inlet_sides || !inlet_sides->len) return;
  const InletSide *first = &g_array_index(inlet_sides, InletSide, 0), *last = first + inlet_sides->len - 1;
  if (first->is_open && first->grid != last->grid)
    add_line(
        setup->warnings,
        "`%s` lies on several grids, so tracers.%s are spread by area and not by flow, which biases their results; "
        "refine all of it or none, or give it a flow rate",
        group->on, group->is.name);
}

static bool plan_group(Setup *setup, guint index, Error *error) {
  const TracerGroup *group = case_tracers(setup->c, index);
  uint64_t seeds = 0;
  FOR_EACH_GRID(grid, setup) {
    TracerRelease *release = &tracer_plan_of(grid)->groups[index];
    release->seeds = g_array_new(false, false, sizeof(Tracer));
    if (group->on) {
      release->inlet_sides = inlet_sides_find(setup, group->on);
      release->probes = inlet_sides_probes(grid, release->inlet_sides);
      inlet_sides_seed(grid, release->inlet_sides, group->count, release->seeds);
    }
    if (!group->on && !seed_line(grid, group, release->seeds, error)) return false;
    seeds += release->seeds->len;
  }
  check_spread(setup, index);
  world_sum(setup->world, &seeds, 1);
  if (!seeds)
    return node_fail(group->is.node, NULL, error, "all of these would start inside a body; move them into the fluid");
  if ((double)seeds < group->count)
    add_line(setup->warnings, "%.0f of tracers.%s would start inside a body, and are left out",
             group->count - (double)seeds, group->is.name);
  const uint64_t releases = tracer_releases_by(setup->grids, index, setup->numerics.steps);
  if (!releases)
    add_line(
        setup->warnings,
        "tracers.%s start at t = %.4g s, when the run is over; raise time.end, or give an earlier tracers.%s.start",
        group->is.name, group->start, group->is.name);
  const double all = (double)MAX(releases, 1) * (double)seeds;
  const double most = group->limit > 0 ? group->limit : MAX(DEFAULT_LIMIT, 2 * group->count);
  FOR_EACH_GRID(grid, setup) {
    TracerRelease *release = &tracer_plan_of(grid)->groups[index];
    release->per_release = seeds;
    release->capacity =
        (size_t)(setup->c->may_pass_end && group->limit > 0 && group->every > 0 ? most : MIN(all, most));
    release->physics.steps = (float)tracer_plan_of(grid)->move_steps;
  }
  return true;
}

static void plan_halo_rows(GridSetup *grid) {
  const Block *block = &grid->voxels.block;
  const int reach = grid->c->dimensions == 3;
  TracerPlan *plan = tracer_plan_of(grid);
  g_autoptr(GArray) requests = g_array_new(false, false, sizeof(CellRequest)),
                    places = g_array_new(false, false, sizeof(size_t));
  plan->halo_rows = g_array_new(false, true, sizeof(uint32_t));
  for (int z = -reach; z < block->size[2] + reach; z++)
    for (int y = -1; y <= block->size[1]; y++) {
      const bool in_face = y < 0 || y == block->size[1] || z < 0 || z == block->size[2];
      for (int x = -1; x <= block->size[0]; x += in_face ? 1 : block->size[0] + 1) {
        int at[3] = {x, y, z};
        if (block_wrap_own(block, at) || at[0] != x || at[1] != y || at[2] != z) continue;
        const CellRequest request = {{block_global_coordinate(block, 0, x), block_global_coordinate(block, 1, y),
                                      block_global_coordinate(block, 2, z)}};
        const size_t place = halo_place(block, at);
        g_array_append_val(requests, request);
        g_array_append_val(places, place);
        g_array_set_size(plan->halo_rows, MAX(plan->halo_rows->len, (guint)place + 1));
      }
    }
  plan->halo = remote_cells_plan(&grid->decomposition, grid->world, block, requests);
  for (guint i = 0; i < requests->len; i++)
    g_array_index(plan->halo_rows, uint32_t, g_array_index(places, size_t, i)) = plan->halo.row_of[i];
}

/* Sets each group's physics on one grid, and raises `fastest` to the speed of the fastest in cells per step. */
static bool plan_physics(GridSetup *grid, double *fastest, Error *error) {
  Setup *setup = grid->whole;
  const Case *c = grid->c;
  const Numerics *n = &grid->numerics;
  TracerPlan *plan = tracer_plan_of(grid);
  plan->groups = g_new0(TracerRelease, tracer_groups(c)->len + 1);
  const double most_settling = c->finest_level ? MOST_SETTLING / 2 : MOST_SETTLING; /* a move then has two steps */
  float largest = 0;
  for (guint i = 0; i < tracer_groups(c)->len; i++) {
    const TracerGroup *group = case_tracers(c, i);
    const double settling = choose_physics(&plan->groups[i].physics, grid, group);
    step_limit_lower(&setup->step_share, most_settling / settling, "tracers settle by half a cell a move at most");
    if (!(settling < (time_step_may_shorten(c) ? MOST_PLAUSIBLE_SETTLING : most_settling)))
      return node_fail(
          group->is.node, "diameter", error,
          "these would settle at %.3g m/s, far too fast for the time step; give it in m, or raise reference.velocity",
          settling * units_velocity(&n->units));
    if (plan->groups[i].physics.radius > LARGEST_RADIUS)
      return node_fail(group->is.node, "diameter", error, "this is over %d cells; give it in m, or use `particles`",
                       2 * LARGEST_RADIUS);
    /* At this speed a move would take as long as a random step of MOVE_CELLS does. */
    const double spreading = 2 * plan->groups[i].physics.diffusivity / MOVE_CELLS;
    step_limit_lower(&setup->step_share, most_settling / spreading,
                     "tracers diffuse by a third of a cell a move at most");
    if (!(spreading < (time_step_may_shorten(c) ? MOST_PLAUSIBLE_SETTLING : most_settling)))
      return node_fail(
          group->is.node, "diameter", error,
          "these would diffuse at %.3g m²/s, too fast for the time step; give it in m, or shorten the step",
          diffusivity_of(c, group));
    largest = MAX(largest, plan->groups[i].physics.radius);
    if (group->every > 0 && group->every < n->units.time_step / 1000)
      return node_fail(group->is.node, "every", error,
                       "this is far less than a step of %.3g s; raise it, and `count` with it", n->units.time_step);
    *fastest = fmax(*fastest, fmax(settling, spreading));
  }
  /* Where walls are modelled their shape is of no use. A random step widens a tracer by less than half a cell. */
  if (largest > (n->wall_model ? SMALL_TRACER_RADIUS : 0)) plan->walls = tracer_walls_find(grid, largest + 0.5F);
  if (world_size(grid->world) > 1) plan_halo_rows(grid);
  return true;
}

/* A finer grid's ghost cells hold a valid flow only after every second step, so with refinement a move has an even
 * number. */
bool tracers_plan(Setup *setup, Error *error) {
  double fastest = setup->numerics.flow_speed;
  FOR_EACH_GRID(grid, setup)
    if (!plan_physics(grid, &fastest, error)) return false;
  const int steps = (int)CLAMP(MOVE_CELLS / fastest + 1e-6, 1, MOST_MOVE_STEPS);
  FOR_EACH_GRID(grid, setup) tracer_plan_of(grid)->move_steps = setup->c->finest_level ? MAX(2, steps / 2 * 2) : steps;
  for (guint i = 0; i < tracer_groups(setup->c)->len; i++)
    if (!plan_group(setup, i, error)) return false;
  return true;
}

/* Each release happens at the move of level 0 that is nearest to its time. */
uint64_t tracer_releases_by(const GridSetup *grid, guint group, int64_t step) {
  const int steps = tracer_plan_of(grid)->move_steps;
  const int64_t move = (step >> grid->numerics.level) / steps;
  const double move_time = grid->whole->numerics.units.time_step * steps;
  const double every = case_tracers(grid->c, group)->every / move_time;
  const double since_start = (double)move + 0.5 - case_tracers(grid->c, group)->start / move_time;
  if (since_start <= 0) return 0;
  return every > 0 ? (uint64_t)ceil(since_start / every) : 1;
}

void tracers_free_plan(GridSetup *grid) {
  TracerPlan *plan = tracer_plan_of(grid);
  for (const TracerRelease *group = plan->groups; group && group->seeds; group++) {
    g_array_unref(group->seeds);
    if (group->inlet_sides) g_array_unref(group->inlet_sides);
    if (group->probes) g_array_unref(group->probes);
  }
  g_free(plan->groups);
  tracer_walls_free(&plan->walls);
  remote_cells_free(&plan->halo);
  if (plan->halo_rows) g_array_unref(plan->halo_rows);
}

void tracers_describe(const Setup *setup, GPtrArray *lines) {
  const TracerPlan *plan = tracer_plan_of(setup->grids);
  for (guint i = 0; i < tracer_groups(setup->c)->len; i++) {
    const TracerGroup *group = case_tracers(setup->c, i);
    g_autofree char *sized = group->diameter > 0
                                 ? g_strdup_printf("; slip correction %.4g, diffusivity %.4g m²/s",
                                                   slip_of(setup->c, group), diffusivity_of(setup->c, group))
                                 : g_strdup("");
    add_line(lines, "tracers");
    add_line(lines, "%s: %" G_GUINT64_FORMAT " in all, moved every %d steps%s", group->is.name,
             plan->groups[i].per_release * tracer_releases_by(setup->grids, i, setup->numerics.steps), plan->move_steps,
             sized);
  }
}
