#include "models/phase_results/gauges.h"

#include "analysis/interpolation.h"
#include "analysis/phase.h"

#define LEAST_WEIGHT 1e-6
#define WET_SHARE 0.05 /* a body with less than this over it is dry */

/* Adds the cells around `point`, which lies in the middle of a layer across `axis`. */
static void add_layer(GaugeLines *lines, const GridSetup *grid, int axis, Vec point, size_t first) {
  const Block *block = &grid->voxels.block;
  const int dimensions = grid->c->dimensions;
  for (int corner = 0; corner < lines->corners; corner++) {
    const uint32_t place = (uint32_t)(first + (size_t)corner);
    int global[3] = {0}, at[3];
    double weight = 1;
    global[axis] = (int)lround(point.at[axis]);
    for (int k = 1; k < dimensions; k++) {
      const int a = (axis + k) % dimensions, count = block->domain[a];
      global[a] = (int)floor(point.at[a]) + (corner >> (k - 1) & 1);
      weight *= 1 - fabs(point.at[a] - global[a]);
      if (block->periodic[a]) global[a] = (global[a] % count + count) % count;
    }
    lines->weights[place] = weight;
    if (weight < LEAST_WEIGHT || !block_locate(block, global, at)) continue;
    const uint32_t cell = block_index(block, at[0], at[1], at[2]);
    if (!mask_is_own_fluid(grid->voxels.mask[cell])) continue;
    g_array_append_val(lines->cells, cell);
    g_array_append_val(lines->places, place);
  }
}

bool gauges_plan(Setup *setup, Error *error) {
  const Case *c = setup->c;
  const Vec up = case_upwards(c);
  const guint gauges = case_gauges(c)->len;
  int axis = 0;
  for (int a = 1; a < 3; a++) axis = fabs(up.at[a]) >= fabs(up.at[axis]) ? a : axis;
  GaugeLines *lines = gauge_lines_of(setup->grids);
  *lines = (GaugeLines){setup->numerics.cells[axis],
                        1 << (c->dimensions - 1),
                        1 / fabs(up.at[axis]),
                        g_new(double, gauges),
                        .cells = g_array_new(false, false, sizeof(uint32_t)),
                        .places = g_array_new(false, false, sizeof(uint32_t))};
  lines->count = (size_t)gauges * (size_t)(lines->layers * lines->corners);
  lines->weights = g_new(double, lines->count);
  for (guint i = 0; i < gauges; i++) {
    const Probe *gauge = case_gauge(c, i);
    if (!point_in_domain(&setup->numerics, gauge->at))
      return node_fail(gauge->is.node, NULL, error,
                       "this point is outside the domain; give it in m, in the domain's coordinates");
    const Vec point = units_to_lattice(&setup->numerics.units, gauge->at);
    const guint before = lines->cells->len;
    lines->depths[i] = up.at[axis] > 0 ? point.at[axis] + 0.5 : lines->layers - 0.5 - point.at[axis];
    for (int layer = 0; layer < lines->layers; layer++)
      add_layer(lines, setup->grids, axis, vec_along(point, up, (layer + 0.5 - lines->depths[i]) * lines->rise),
                ((size_t)i * (size_t)lines->layers + (size_t)layer) * (size_t)lines->corners);
    if (world_max(setup->world, lines->cells->len - before) == 0)
      return node_fail(gauge->is.node, NULL, error, "there is no fluid over or under this point; move it");
  }
  return true;
}

void gauges_free_plan(GridSetup *grid) {
  GaugeLines *lines = gauge_lines_of(grid);
  g_clear_pointer(&lines->cells, g_array_unref);
  g_clear_pointer(&lines->places, g_array_unref);
  g_free(lines->depths);
  g_free(lines->weights);
}

/* Interpolates between the fluid cells alone, so that a gauge may stand on a wall. */
static GaugeSample sample_layer(const GaugeLines *lines, size_t layer, const GaugeSample *samples) {
  double sum = 0, weight = 0;
  bool is_covered = false;
  for (size_t place = layer * (size_t)lines->corners; place < (layer + 1) * (size_t)lines->corners; place++) {
    is_covered |= samples[place].kind == GAUGE_COVERED;
    if (samples[place].kind != GAUGE_FLUID) continue;
    sum += lines->weights[place] * samples[place].share;
    weight += lines->weights[place];
  }
  if (weight == 0) return (GaugeSample){0, is_covered ? GAUGE_COVERED : GAUGE_SOLID};
  return (GaugeSample){(float)(sum / weight), GAUGE_FLUID};
}

/* The sum begins anew on each fixed wall up to the point, since what lies under that is another vessel. A body further
 * up counts if it is wet on both sides. */
double gauge_height(const GaugeLines *lines, guint gauge, const GaugeSample *samples, bool phase_is_below) {
  double level = 0, share_below = 1;
  int fluid_end = 0; /* the layer after the last one of fluid */
  bool is_bed = true;
  for (int layer = 0; layer < lines->layers; layer++) {
    const GaugeSample here = sample_layer(lines, (size_t)gauge * (size_t)lines->layers + (size_t)layer, samples);
    is_bed |= here.kind == GAUGE_SOLID && layer < lines->depths[gauge];
    if (here.kind != GAUGE_FLUID) continue;
    const double share = phase_is_below ? here.share : 1.0 - here.share;
    if (is_bed)
      level = layer;
    else if (share > WET_SHARE && share_below > 0.5)
      level += layer - fluid_end;
    level += share;
    share_below = share;
    fluid_end = layer + 1;
    is_bed = false;
  }
  return (level - lines->depths[gauge]) * lines->rise;
}
