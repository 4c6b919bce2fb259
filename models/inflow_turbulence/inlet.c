#include "models/inflow_turbulence/inlet.h"

enum { TIMES = 40 };

#define FOR_EACH_INLET_CELL(cell, array)                                                                               \
  for (InletCell * (cell) = (InletCell *)(void *)(array)->data;                                                        \
       (cell) < (InletCell *)(void *)(array)->data + (array)->len; (cell)++)

typedef struct {
  Vec point;
  double is_side;
} RimPoint;

static Vec link_point(const GridSetup *grid, const Link *link) {
  return units_to_point(&grid->numerics.units,
                        voxels_link_point(&grid->voxels, grid->numerics.variant.directions, link));
}

/* The rim is where a cell of the inlet has other links too. Those along an axis mark it best. */
static void add_rim_points(const GridSetup *grid, const ListedCell *listed, int surface, GArray *rim) {
  const Voxels *voxels = &grid->voxels;
  const int directions = grid->numerics.variant.directions;
  const guint before = rim->len;
  for (int axes = 1; axes <= 3 && rim->len == before; axes++)
    FOR_EACH_LINK(l, listed) {
      const Link *link = &voxels->links[l];
      if (voxels->surfaces[l] == surface || count_bits((uint32_t)stencil_axes(directions, link->direction)) != axes)
        continue;
      const Surface *other = scene_surface(grid->scene, voxels->surfaces[l]);
      const RimPoint found = {link_point(grid, link), !other->body && link_velocity(directions, link).at[2] == 0};
      g_array_append_val(rim, found);
    }
}

static GArray *find_cells(const GridSetup *grid, int surface, GArray *rim) {
  const Voxels *voxels = &grid->voxels;
  const int directions = grid->numerics.variant.directions;
  GArray *cells = g_array_new(false, false, sizeof(InletCell));
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++) {
    InletCell cell = {listed};
    double reach = 0, weights = 0;
    FOR_EACH_LINK(l, listed) {
      const Link *link = &voxels->links[l];
      if (voxels->surfaces[l] != surface) continue;
      const double weight = stencil_weight(directions, link->direction);
      cell.normal = vec_along(cell.normal, link_velocity(directions, link), weight);
      reach += weight * link->distance / WHOLE_LINK;
      weights += weight;
    }
    if (weights == 0) continue;
    const Surface *inlet = scene_surface(grid->scene, surface);
    if (inlet->opening || count_bits(inlet->boundary->faces) == 1) {
      cell.normal = surface_normal(inlet);
    } else if (vec_length(cell.normal) > 0) { /* links that another face takes would tilt it */
      for (int a = 0; a < 3; a++) cell.normal.at[a] *= fabs(cell.normal.at[a]) > 0.5 * vec_length(cell.normal);
      cell.normal = vec_unit(cell.normal);
    }
    cell.point =
        vec_along(grid_cell_centre(grid, listed->cell), cell.normal, reach / weights * grid->numerics.units.spacing);
    g_array_append_val(cells, cell);
    if (!mask_is_copy(voxels->mask[listed->cell])) add_rim_points(grid, listed, surface, rim);
  }
  return cells;
}

static int compare_rim_points(const void *a, const void *b) {
  for (int k = 0; k < 4; k++) {
    const double one = ((const double *)a)[k], other = ((const double *)b)[k];
    if (one != other) return one < other ? -1 : 1;
  }
  return 0;
}

static RimGap gap_to_rim(const InletCell *cell, const RimPoint *rim, size_t count, bool only_sides) {
  double least = INFINITY;
  Vec away = vec(0, 0, 0);
  for (const RimPoint *p = rim; p < rim + count; p++) {
    const Vec offset = vec_sub(cell->point, p->point);
    if ((only_sides && !p->is_side) || vec_dot(offset, offset) >= least) continue;
    least = vec_dot(offset, offset);
    away = offset;
  }
  away = vec_along(away, cell->normal, -vec_dot(away, cell->normal));
  return vec_length(away) > 0 ? (RimGap){vec_length(away), vec_unit(away)} : (RimGap){isinf(least) ? INFINITY : 0};
}

static void measure_gaps(Inlet *inlet, const Setup *setup, const GArray *own_rim) {
  size_t bytes;
  g_autofree RimPoint *rim = world_all_gather(setup->world, own_rim->data, own_rim->len * sizeof(RimPoint), &bytes);
  const size_t count = bytes / sizeof *rim;
  if (count) qsort(rim, count, sizeof *rim, compare_rim_points); /* so that ties do not depend on the ranks */
  FOR_EACH_GRID(grid, setup) {
    const GArray *cells = inlet->cells[grid_index(grid)];
#pragma omp parallel for
    for (guint i = 0; i < cells->len; i++) {
      InletCell *cell = &g_array_index(cells, InletCell, i);
      cell->rim = gap_to_rim(cell, rim, count, false);
      cell->side = setup->c->atmosphere ? gap_to_rim(cell, rim, count, true) : cell->rim;
    }
    FOR_EACH_INLET_CELL(cell, cells) {
      if (mask_is_copy(grid->voxels.mask[cell->listed->cell])) continue;
      inlet->inradius = MAX(inlet->inradius, cell->rim.distance);
      inlet->spacing = MAX(inlet->spacing, grid->numerics.units.spacing);
    }
  }
  inlet->inradius = world_max(setup->world, inlet->inradius);
  inlet->spacing = world_max(setup->world, inlet->spacing);
}

double *inlet_table_row(const GridSetup *grid, double time) {
  double *row = g_new0(double, grid->values.columns + 1);
  boundary_values_tabulate(&grid->values, time, row, &(Error){0}); /* the run reports a bad formula */
  return row;
}

/* Notes the mean flow at a time, if it is the greatest so far. */
static void sample_flow(Inlet *inlet, const Setup *setup, double time) {
  enum { INFLOW = 3, AREA, SUMS };
  int64_t sums[SUMS] = {0};
  FOR_EACH_GRID(grid, setup) {
    const Voxels *voxels = &grid->voxels;
    const double unit = ldexp(INFLOW_UNIT, -grid->numerics.level * (grid->c->dimensions - 1));
    g_autofree double *row = inlet_table_row(grid, time);
    FOR_EACH_INLET_CELL(cell, inlet->cells[grid_index(grid)])
    FOR_EACH_LINK(l, cell->listed) {
      if (voxels->surfaces[l] != inlet->surface || mask_is_copy(voxels->mask[cell->listed->cell])) continue;
      const double area = unit * stencil_weight(grid->numerics.variant.directions, voxels->links[l].direction);
      const Vec velocity = boundary_values_velocity(&grid->values, &voxels->links[l], row);
      for (int a = 0; a < 3; a++) sums[a] += llround(area * velocity.at[a]);
      sums[INFLOW] -= llround(area * vec_dot(velocity, cell->normal));
      sums[AREA] += llround(area);
    }
  }
  world_sum(setup->world, (uint64_t *)sums, SUMS);
  if (!((double)sums[INFLOW] > inlet->inflow * (double)sums[AREA])) return;
  inlet->time = time;
  inlet->inflow = (double)sums[INFLOW] / (double)sums[AREA];
  for (int a = 0; a < 3; a++) inlet->velocity.at[a] = (double)sums[a] / (double)sums[AREA];
}

Inlet inlet_survey(const Setup *setup, int surface) {
  Inlet inlet = {surface, g_new(GArray *, setup->hierarchy.count), setup->hierarchy.count};
  g_autoptr(GArray) rim = g_array_new(false, false, sizeof(RimPoint));
  FOR_EACH_GRID(grid, setup) inlet.cells[grid_index(grid)] = find_cells(grid, surface, rim);
  measure_gaps(&inlet, setup, rim);
  for (int i = 0; i < (setup->grids->values.pulsates ? TIMES : 1); i++)
    sample_flow(&inlet, setup, inflow_sampling_time(setup->c, i, TIMES));
  return inlet;
}

void inlet_free(Inlet *inlet) {
  for (int i = 0; i < inlet->grids; i++) g_array_unref(inlet->cells[i]);
  g_free(inlet->cells);
}
