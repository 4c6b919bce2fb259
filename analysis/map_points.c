#include "analysis/map_points.h"

#define USUAL_POINTS 250e3
#define LEAST_HEIGHT 2 /* in cells: lower down, the law of the wall stands in for the flow */

/* Returns the part of the domain that the map covers. */
static Bounds region_of(const Setup *setup, const OutputSpec *spec) {
  const Case *c = setup->c;
  const Bounds domain = {c->domain.origin, vec_add(c->domain.origin, c->domain.size)};
  Bounds finest = bounds_empty();
  FOR_EACH_GRID(grid, setup) {
    const Box extent = grid->voxels.grid->extent;
    if (grid->numerics.level < c->finest_level) continue;
    const int ghosts = c->finest_level ? 2 : 0;
    for (int end = 0; end < 2; end++) {
      const Vec corner = vec_of_ints(end ? extent.high : extent.low);
      bounds_include(&finest, units_to_point(&grid->numerics.units,
                                             vec_along(corner, vec(1, 1, 1), (end ? -ghosts : ghosts) - 0.5)));
    }
  }
  Bounds region = {node_given(spec->is.node, "min") ? spec->min : finest.low,
                   node_given(spec->is.node, "max") ? spec->max : finest.high};
  for (int a = 0; a < 2; a++) {
    region.low.at[a] = MAX(region.low.at[a], domain.low.at[a]);
    region.high.at[a] = MIN(region.high.at[a], domain.high.at[a]);
  }
  return region;
}

static double ground_level(const Setup *setup, Vec point) {
  const Units *units = &setup->numerics.units;
  double level = -0.5;
  for (const Obstacle *o = setup->scene->obstacles; o < setup->scene->obstacles + setup->scene->count; o++)
    if (o->body->is_terrain || o->is_ground)
      level = MAX(level, obstacle_ground_level(o, units_to_lattice(units, point)));
  return units_to_point(units, vec(0, 0, level)).at[2];
}

static bool is_resolved(const Setup *setup, Vec point, double height) {
  FOR_EACH_GRID(grid, setup) {
    const Units *units = &grid->numerics.units;
    int at[3];
    for (int a = 0; a < 3; a++) at[a] = (int)lround(units_to_lattice(units, point).at[a]);
    if (height >= (LEAST_HEIGHT - 1e-6) * units->spacing && grid_has_leaf(grid->voxels.grid, at)) return true;
  }
  return false;
}

static void warn_if_coarse(const Setup *setup, const OutputSpec *spec, const GArray *points) {
  guint coarse = 0;
  for (guint i = 0; i < points->len; i++) coarse += !is_resolved(setup, g_array_index(points, Vec, i), spec->height);
  g_autofree char *warning = g_strdup_printf(
      "%.0f%% of the map `%s` lies within two cells of the ground, where speeds may be far off; refine to cells of "
      "%.2g m there, or narrow the map",
      100.0 * coarse / points->len, spec->is.name, spec->height / LEAST_HEIGHT);
  if (setup->numerics.wall_model && coarse > points->len / 100 &&
      !g_ptr_array_find_with_equal_func(setup->warnings, warning, g_str_equal, NULL))
    add_line(setup->warnings, "%s", warning);
}

GArray *map_points(const Setup *setup, const OutputSpec *spec, Error *error) {
  const Bounds region = region_of(setup, spec);
  const Vec size = vec_sub(region.high, region.low);
  const double cell = setup_finest(setup)->units.spacing;
  const double spacing = spec->spacing ?: cell * ceil(sqrt(fabs(size.at[0] * size.at[1]) / USUAL_POINTS) / cell);
  const double across = floor(size.at[0] / spacing + 1e-6), along = floor(size.at[1] / spacing + 1e-6);
  if (setup->c->dimensions == 2)
    node_fail(spec->is.node, "type", error, "a map needs 3D; use a line");
  else if (!(across >= 2 && along >= 2))
    node_fail(spec->is.node, NULL, error,
              "this covers less than two points each way; check `min`, `max` and `spacing`");
  else if (across * along > MOST_MAP_POINTS)
    node_fail(spec->is.node, "spacing", error, "this makes more than a million points; raise it");
  if (!error_ok(error)) return NULL;
  GArray *points = g_array_new(false, false, sizeof(Vec));
  for (int i = 0; i < (int)(across * along); i++) {
    const int row = i / (int)across;
    Vec point = vec_along(region.low, vec(i % (int)across + 0.5, row + 0.5, 0), spacing);
    point.at[2] = ground_level(setup, point) + spec->height;
    g_array_append_val(points, point);
    if (point.at[2] > setup->c->domain.origin.at[2] + setup->c->domain.size.at[2]) {
      node_fail(spec->is.node, "height", error, "this reaches above the domain; give it in m, from the ground");
      g_array_unref(points);
      return NULL;
    }
  }
  warn_if_coarse(setup, spec, points);
  return points;
}
