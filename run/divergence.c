#include "run/divergence.h"

#include "base/text.h"
#include "operators/registry.h"
#include "output/vtk_file.h"
#include "run/checkpoint.h"
#include "solver/step.h"

enum {
  REACH = 16,
  NEAR_REACH = 6,
  SCRATCH_NUMBERS = 3 * (2 * REACH + 1) * (2 * REACH + 1) * (2 * REACH + 1),
  STEPS_BETWEEN_SYNCHRONISATIONS = 200
};
/* Repeating the steps is allowed if it takes at most this many seconds, or at most this share of all steps so far. */
#define MOST_SECONDS 900.0
#define MOST_SHARE 0.25

static size_t scratch_numbers(const Lattice *lattice) {
  return MIN(SCRATCH_NUMBERS, 3 * block_cells(&lattice->grid->voxels.block));
}

void divergence_prepare(Solver *solver) {
  FOR_EACH_LATTICE(lattice, solver)
    device_need_scratch(solver->device, scratch_numbers(lattice) * numerics_scalar_bytes(&solver->setup->numerics));
}

static bool has_diverged(Solver *solver, uint64_t clipped) {
  sums_gather_flow(solver, TOTALS_FLOW);
  const FlowSums flow = sums_take_flow(solver, TOTALS_FLOW);
  return flow.has_diverged || sums_clipped(solver) > clipped;
}

/* Goes back to the last checkpoint and steps to the first diverged step. Returns false if that would take too long, or
 * if the run is asked to stop. */
static bool step_to_onset(Simulation *s) {
  const World *world = s->setup->world;
  Solver *solver = s->solver;
  const int64_t noticed = solver_step(solver), again = noticed - s->checkpoint_step;
  const double seconds = world_max(world, s->loop_seconds) * (double)again / (double)MAX(s->stepped, 1);
  Error problem = {0};
  solver->timings = NULL;
  if ((seconds > MOST_SECONDS && (double)again > MOST_SHARE * (double)noticed) || !checkpoint_rewind(s, &problem))
    return false;
  for (uint64_t clipped = UINT64_MAX; solver_step(solver) < noticed;) {
    if (solver_step(solver) >= s->stable_step && has_diverged(solver, clipped)) break;
    if (solver_step(solver) >= s->stable_step) clipped = sums_clipped(solver);
    solver_advance(solver,
                   CLAMP(s->stable_step, solver_step(solver) + 1, solver_step(solver) + STEPS_BETWEEN_SYNCHRONISATIONS),
                   INT64_MAX, false);
    if (world_any(world, s->options.progress && s->options.progress(s, s->options.context))) return false;
  }
  return true;
}

/* Evaluates `count` cells of a set from `first` on, in lattice units. The caller frees the values. */
static double *evaluate(Lattice *lattice, CellSet cells, size_t first, size_t count, Channels channels) {
  const size_t numbers = count * (size_t)channels.count, scalar_bytes = numerics_scalar_bytes(&lattice->grid->numerics);
  cells.offset = (uint32_t)first;
  const ObserveArguments a = {
      .view = lattice_view(lattice), .cells = cells, .channels = channels, .out = lattice->device->scratch};
  lattice->kernels->evaluate(lattice->device->main, count, &a);
  g_autofree void *scalars = g_malloc0(numbers * scalar_bytes);
  device_download(lattice->device, scalars, lattice->device->scratch, numbers * scalar_bytes);
  double *values = g_new0(double, numbers + 1);
  for (size_t i = 0; i < numbers; i++) values[i] = scalar_at(scalars, scalar_bytes, i);
  return values;
}

/* Sets `score` to the greatest of all ranks, and returns the least key among the ranks that have that score. */
static uint64_t best_of_ranks(const World *world, double *score, uint64_t key) {
  const double own = *score;
  *score = world_max(world, own);
  return (uint64_t)-world_max(world, own == *score ? -(double)key : -INFINITY);
}

/* Finds the grid's fastest leaf over all ranks, and returns its speed. NaN counts as infinite. */
static double find_fastest(Lattice *lattice, int cell[3]) {
  const Block *block = &lattice->grid->voxels.block;
  const StridedBox all = region_of_grid(block, 1);
  double fastest = -1;
  uint64_t index = 0;
  for (size_t first = 0, count; first < block_cells(block); first += count) {
    count = MIN(scratch_numbers(lattice), block_cells(block) - first);
    g_autofree double *speed = evaluate(lattice, all.own, first, count, channels_of(SCALAR_SPEED, 1));
    for (size_t i = 0; i < count; i++) {
      if (speed[i] <= fastest || fastest == INFINITY) continue;
      const uint64_t here = region_locate(&all, first + i, cell);
      region_cell(&all, cell, cell);
      if (!grid_has_leaf(lattice->grid->voxels.grid, cell)) continue;
      fastest = isnan(speed[i]) ? INFINITY : speed[i];
      index = here;
    }
  }
  index = best_of_ranks(lattice->grid->world, &fastest, index);
  for (int a = 0; a < 3; a++) {
    cell[a] = all.start[a] + (int)(index % (uint64_t)all.count[a]);
    index /= (uint64_t)all.count[a];
  }
  return fastest;
}

static Lattice *find_worst_grid(Solver *solver, int cell[3]) {
  Lattice *worst = solver->lattices;
  double most = -INFINITY;
  FOR_EACH_LATTICE(lattice, solver) {
    int at[3];
    const double speed = find_fastest(lattice, at);
    if (speed < most) continue;
    most = speed;
    worst = lattice;
    memcpy(cell, at, sizeof at);
  }
  return worst;
}

/* Returns the name of the surface nearest to a point, and sets its distance in m. Returns NULL if the domain has no
 * boundary at all. */
static const char *find_nearest(const Setup *setup, Vec point, double *distance) {
  double nearness = -INFINITY;
  uint64_t surface = 0;
  FOR_EACH_GRID(grid, setup) {
    const Voxels *voxels = &grid->voxels;
    const Numerics *n = &grid->numerics;
    for (uint32_t l = 0; l < voxels->link_count; l++) {
      const Vec wall = units_to_point(&n->units, voxels_link_point(voxels, n->variant.directions, &voxels->links[l]));
      const double here = -vec_length(vec_sub(wall, point));
      if (here > nearness || (here == nearness && voxels->surfaces[l] < surface)) surface = voxels->surfaces[l];
      nearness = MAX(nearness, here);
    }
  }
  surface = best_of_ranks(setup->world, &nearness, surface);
  *distance = -nearness;
  return isinf(nearness) ? NULL
         : surface       ? scene_surface(setup->scene, (int)surface)->name
                         : "a wall that no boundary names";
}

static StridedBox region_around(const Block *block, const int cell[3], int reach) {
  StridedBox region = {.step = {1, 1, 1}};
  for (int a = 0; a < 3; a++) {
    region.start[a] = MAX(cell[a] - reach, block->extent.low[a]);
    region.count[a] = MIN(cell[a] + reach + 1, block->extent.high[a]) - region.start[a];
  }
  return region_share(region, box_of_block(block));
}

static int by_value(const void *a, const void *b) {
  const double first = *(const double *)a, second = *(const double *)b;
  return (first > second) - (first < second);
}

/* Returns the upper quartile of the speeds of the moving cells nearby. The diverged cells are few, and say nothing
 * about the flow that caused it. */
static double local_speed(Lattice *lattice, const int cell[3]) {
  const StridedBox region = region_around(&lattice->grid->voxels.block, cell, NEAR_REACH);
  const size_t points = region_points(&region), own = cell_set_size(&region.own);
  g_autofree double *speeds = g_new0(double, points),
                    *values = evaluate(lattice, region.own, 0, own, channels_of(SCALAR_SPEED, 1));
  int point[3];
  for (size_t i = 0; i < own; i++) speeds[region_locate(&region, i, point)] = isfinite(values[i]) ? values[i] : 0;
  world_merge(lattice->grid->world, speeds, points * sizeof *speeds);
  qsort(speeds, points, sizeof *speeds, by_value);
  size_t still = 0;
  while (still + 1 < points && speeds[still] == 0) still++;
  return speeds[still + (points - still) * 3 / 4];
}

static bool write_neighbourhood(Lattice *lattice, const int cell[3], const char *path) {
  const GridSetup *grid = lattice->grid;
  const Units *units = &grid->numerics.units;
  const StridedBox region = region_around(&grid->voxels.block, cell, REACH);
  Error error = {0};
  Quantity quantities[3] = {[2] = quantity_of_mask(SCALAR_SOLID)};
  quantity_parse(&quantities[0], "velocity", IN_FLUID, grid, NULL, NULL, &error);
  quantity_parse(&quantities[1], "pressure", IN_FLUID, grid, NULL, NULL, &error);
  VtkArray arrays[] = {{"velocity", VTK_DOUBLE, 3, 0}, {"pressure", VTK_DOUBLE, 1, 0}, {"solid", VTK_BYTE, 1, 0}};
  SharedFile *file = vtk_file_open_grid(grid->world, path, solver_time(lattice->solver), &region, units, arrays, 3);
  for (int q = 0; q < 3; q++) {
    for (size_t first = 0, count; first < cell_set_size(&region.own); first += count) {
      count = MIN(WRITE_RUN, cell_set_size(&region.own) - first);
      g_autofree double *values = evaluate(lattice, region.own, first, count, quantities[q].channels);
      for (size_t i = 0; i < count * (size_t)arrays[q].components; i++)
        values[i] = quantities[q].offset + quantities[q].scale * values[i];
      vtk_file_write_share(file, &arrays[q], &region, first, count, values);
    }
    vtk_file_fill_dropped(file, grid->world, &arrays[q], &region, &grid->decomposition,
                          q == 2 ? 1 : quantities[q].offset);
  }
  return shared_file_close(file, &error);
}

/* Returns the cures as text, the likeliest first. `beside` is the boundary at which the divergence began, or NULL. */
static char *cures_for(const Simulation *s, double mach, const Boundary *beside) {
  const Numerics *n = &s->setup->numerics;
  GString *cures = g_string_new("");
  if (n->collision != COLLISION_regularized && !case_measures_permeability(s->setup->c))
    g_string_append(cures, "set numerics.collision = \"regularized\", ");
  if (mach > 0.3)
    g_string_append_printf(cures, "lower numerics.lattice_velocity to %.2g, ", n->lattice_velocity * 0.15 / mach);
  if (beside && beside->type == BOUNDARY_PRESSURE)
    g_string_append_printf(cures, "move `%s` farther from the flow or give it a thicker sponge, ", beside->is.name);
  if (n->turbulence != TURBULENCE_SMAGORINSKY) g_string_append(cures, "set numerics.turbulence = \"smagorinsky\", ");
  if (n->variant.precision == PRECISION_FIXED16) g_string_append(cures, "set numerics.precision = \"fp32\", ");
  if (n->ramp_steps == 0 && (double)solver_step(s->solver) < 2 * n->flow_through_time)
    g_string_append(cures, "start gently with time.ramp, ");
  return g_string_free(
      g_string_append(cures, cures->len ? "or use a smaller domain.spacing" : "use a smaller domain.spacing"), false);
}

static void report(Simulation *s, Error *error) {
  int cell[3] = {0, 0, 0};
  double distance;
  Lattice *lattice = find_worst_grid(s->solver, cell);
  const Setup *setup = s->setup;
  const Numerics *n = &lattice->grid->numerics;
  const Vec at = units_to_point(&n->units, vec_of_ints(cell));
  const char *nearest = find_nearest(setup, at, &distance);
  const double speed = local_speed(lattice, cell), mach = speed * sqrt(3), cell_reynolds = 3 * speed / (n->tau - 0.5);
  const Boundary *beside = NULL;
  for (guint i = 0; i < setup->c->boundaries->len && distance < NEAR_REACH * n->units.spacing; i++)
    if (!g_strcmp0(case_boundary(setup->c, i)->is.name, nearest)) beside = case_boundary(setup->c, i);
  g_autofree char *path = g_build_filename(s->options.folder, "divergence.vtk", NULL),
                  *cures = cures_for(s, mach, beside);
  g_autofree char *near = nearest ? g_strdup_printf(", %.3g m from %s", distance, nearest) : g_strdup("");
  error_set(error, STATUS_DIVERGED,
            "the flow diverged at t = %.6g s (step %" G_GINT64_FORMAT "), at %s m%s, where the Mach number is "
            "%.2g and the cell Reynolds number %.3g; %s. The cells around it %s %s",
            solver_time(s->solver), solver_step(s->solver), point_text(at, n->units.dimensions).text, near, mach,
            cell_reynolds, cures, write_neighbourhood(lattice, cell, path) ? "are in" : "could not be written to",
            path);
  s->divergence =
      json_pack("{sf sI s[fff] ss? so sf sf}", "time", solver_time(s->solver), "step",
                (json_int_t)solver_step(s->solver), "position", at.at[0], at.at[1], at.at[2], "nearest", nearest,
                "distance", json_number_or_null(distance), "mach", mach, "cell_reynolds", cell_reynolds);
}

void divergence_trace(Simulation *s, Error *error) {
  const double noticed = solver_time(s->solver), stable = (double)s->stable_step * s->setup->numerics.units.time_step;
  *error = (Error){0};
  if (step_to_onset(s)) return report(s, error);
  g_autofree char *cures = cures_for(s, 0, NULL);
  error_set(
      error, STATUS_DIVERGED,
      "the flow diverged between t = %.6g and %.6g s; %s. To learn where, run it with a checkpoint shortly before that",
      stable, noticed, cures);
}
