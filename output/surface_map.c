#include "output/surface_map.h"

#include "geometry/tessellate.h"

enum { MOST_LOCATIONS = 4096, NO_PATCH = -1 };
enum { SMOOTHING_RADIUS = 3, HEAT_RADIUS = 2 }; /* in cells */
#define SMOOTH_BEND 0.87                        /* the cosine of the sharpest bend that values are smoothed across */

typedef struct {
  const SurfacePatch *patches;
  size_t count;
  const int *cells;
  size_t before; /* the number of patches in earlier grids */
  double zoom;   /* the scale from the triangles' lattice coordinates to this grid's */
} Search;

int surface_patch_order(const void *one, const void *other) {
  const uint64_t first = ((const SurfacePatch *)one)->key, second = ((const SurfacePatch *)other)->key;
  return (first > second) - (first < second);
}

static size_t first_from(const Search *search, uint64_t key) {
  size_t low = 0, high = search->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (search->patches[middle].key < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Returns the first patch of the cells within `reach` of x in one row, and sets `end` to after the last. */
static size_t patches_in_row(const Search *search, int x, int y, int z, int reach, size_t *end) {
  const int *cells = search->cells;
  const uint64_t row = ((uint64_t)z * (uint64_t)cells[1] + (uint64_t)y) * (uint64_t)cells[0];
  const size_t first = first_from(search, (row + (uint64_t)MAX(x - reach, 0)) * MAX_DIRECTIONS);
  const uint64_t end_key = (row + (uint64_t)MIN(x + reach + 1, cells[0])) * MAX_DIRECTIONS;
  *end = first;
  while (*end < search->count && search->patches[*end].key < end_key) ++*end;
  return first;
}

/* Returns the nearest patch among the 27 cells in front of a location, or NO_PATCH. A patch that faces another way
 * counts as farther off. */
static int64_t nearest_patch(const Search *search, Vec location, Vec normal) {
  const int *cells = search->cells;
  int at[3];
  for (int a = 0; a < 3; a++) {
    const double ahead = location.at[a] + 0.5 * normal.at[a];
    if (!(ahead > -0.6 && ahead < cells[a] - 0.4)) return NO_PATCH;
    at[a] = (int)lround(ahead);
  }
  int64_t nearest = NO_PATCH;
  double least = 3;
  for (int z = MAX(at[2] - 1, 0); z <= MIN(at[2] + 1, cells[2] - 1); z++)
    for (int y = MAX(at[1] - 1, 0); y <= MIN(at[1] + 1, cells[1] - 1); y++) {
      size_t end;
      for (size_t i = patches_in_row(search, at[0], y, z, 1, &end); i < end; i++) {
        const double facing = vec_dot(search->patches[i].normal, normal);
        const double distance = vec_length(vec_sub(search->patches[i].point, location)) + 2 * (1 - facing);
        if (facing < 0.3 || distance >= least) continue;
        least = distance;
        nearest = (int64_t)(search->before + i);
      }
    }
  return nearest;
}

static void find_cell(const Search *search, const SurfacePatch *patch, int at[3]) {
  uint64_t cell = patch->key / MAX_DIRECTIONS;
  for (int a = 0; a < 3; cell /= (uint64_t)search->cells[a++]) at[a] = (int)(cell % (uint64_t)search->cells[a]);
}

/* Returns the mean by area of the known values around a patch, or NaN. Their weights fall with the distance. */
static double mean_around(const Search *search, const SurfacePatch *own, double least_facing, const double *values) {
  int at[3];
  double sum = 0, weights = 0;
  find_cell(search, own, at);
  for (int z = MAX(at[2] - HEAT_RADIUS, 0); z <= MIN(at[2] + HEAT_RADIUS, search->cells[2] - 1); z++)
    for (int y = MAX(at[1] - HEAT_RADIUS, 0); y <= MIN(at[1] + HEAT_RADIUS, search->cells[1] - 1); y++) {
      size_t end;
      for (size_t i = patches_in_row(search, at[0], y, z, HEAT_RADIUS, &end); i < end; i++) {
        const SurfacePatch *other = &search->patches[i];
        const double weight = other->side_area * (HEAT_RADIUS - vec_length(vec_sub(other->point, own->point)));
        if (weight <= 0 || isnan(values[i]) || vec_dot(other->normal, own->normal) < least_facing) continue;
        sum += weight * values[i];
        weights += weight;
      }
    }
  return weights > 0 ? sum / weights : NAN;
}

static bool is_slanted(Vec normal) {
  return MAX(MAX(fabs(normal.at[0]), fabs(normal.at[1])), fabs(normal.at[2])) < 1 - 1e-6;
}

void surface_spread_heat(const GridPatches *patches, const int cells[3], double *values, size_t width,
                         double fallback) {
  const Search search = {patches->patches, patches->count, cells};
  g_autofree double *known = g_new(double, search.count + 1);
  for (size_t i = 0; i < search.count; i++) known[i] = values[i * width];
#pragma omp parallel for schedule(dynamic, 256)
  for (size_t i = 0; i < search.count; i++) {
    const SurfacePatch *own = &search.patches[i];
    double *value = &values[i * width];
    if (isnan(*value) || is_slanted(own->normal)) *value = mean_around(&search, own, 0.5, known);
    if (isnan(*value)) *value = mean_around(&search, own, -0.1, known);
    if (isnan(*value)) *value = fallback;
  }
}

typedef struct {
  size_t patch;
  double weight;
} Neighbour;

/* Lists the modelled patches around one that face its way, and returns the sum of their weights. The weights have no
 * second moment, or they would flatten the pressure on a curved wall and lose some of its force. */
static double find_neighbours(const Search *search, const SurfacePatch *own, GArray *neighbours) {
  const int *cells = search->cells;
  int at[3];
  find_cell(search, own, at);
  double sum = 0;
  g_array_set_size(neighbours, 0);
  for (int z = MAX(at[2] - SMOOTHING_RADIUS, 0); z <= MIN(at[2] + SMOOTHING_RADIUS, cells[2] - 1); z++)
    for (int y = MAX(at[1] - SMOOTHING_RADIUS, 0); y <= MIN(at[1] + SMOOTHING_RADIUS, cells[1] - 1); y++) {
      size_t end;
      for (size_t i = patches_in_row(search, at[0], y, z, SMOOTHING_RADIUS, &end); i < end; i++) {
        const SurfacePatch *other = &search->patches[i];
        const double square = pow(vec_length(vec_sub(other->point, own->point)) / SMOOTHING_RADIUS, 2);
        if (square >= 1 || other->area == 0 || vec_dot(other->normal, own->normal) < SMOOTH_BEND) continue;
        const Neighbour found = {i, pow(1 - square, 2) * (1 - (cells[2] > 1 ? 2.5 : 3) * square) * other->area};
        g_array_append_val(neighbours, found);
        sum += found.weight;
      }
    }
  return sum;
}

/* Moves one value towards its neighbours'. Some weights are negative, so the result is kept within their range. */
static double smoothed(const GArray *neighbours, const double *sums, size_t own, const double *values, size_t width) {
  double value = values[own * width], least = value, most = value;
  for (guint k = 0; k < neighbours->len; k++) {
    const Neighbour other = g_array_index(neighbours, Neighbour, k);
    value += other.weight / MAX(sums[own], sums[other.patch]) * (values[other.patch * width] - values[own * width]);
    least = MIN(least, values[other.patch * width]);
    most = MAX(most, values[other.patch * width]);
  }
  return CLAMP(value, least, most);
}

void surface_smooth(const GridPatches *patches, const int cells[3], double *rows, size_t width) {
  const Search search = {patches->patches, patches->count, cells};
  g_autofree double *sums = g_new0(double, search.count + 1),
                    *before = g_memdup2(rows, search.count * width * sizeof *rows);
#pragma omp parallel
  {
    g_autoptr(GArray) neighbours = g_array_new(false, false, sizeof(Neighbour));
#pragma omp for schedule(dynamic, 256)
    for (size_t i = 0; i < search.count; i++)
      if (search.patches[i].area > 0) sums[i] = find_neighbours(&search, &search.patches[i], neighbours);
#pragma omp for schedule(dynamic, 256)
    for (size_t i = 0; i < search.count; i++) {
      if (sums[i] <= 0) continue;
      find_neighbours(&search, &search.patches[i], neighbours);
      for (size_t column = 0; column < width; column++)
        rows[i * width + column] = smoothed(neighbours, sums, i, before + column, width);
    }
  }
}

static Vec zoomed(Vec point, double zoom) {
  const Vec half = vec(0.5, 0.5, 0.5);
  return zoom == 1 ? point : vec_sub(vec_scale(vec_add(point, half), zoom), half);
}

/* Returns the nearest patch on the finest grid that has one. */
static int64_t find_patch(const GArray *searches, Vec location, Vec normal) {
  int64_t patch = NO_PATCH;
  for (guint i = searches->len; i-- > 0 && patch == NO_PATCH;) {
    const Search *search = &g_array_index(searches, Search, i);
    patch = nearest_patch(search, zoomed(location, search->zoom), normal);
  }
  return patch;
}

/* Finds the patches of a triangle, at about one location for each cell that it covers. The first is its centre, and the
 * rest follow by the additive recurrence of the plastic number. Returns the share of the locations that have a
 * patch. */
static double add_sources(SurfaceMap *map, const GArray *searches, const Triangle *t) {
  const Vec area = triangle_area(t);
  const Bounds bounds = triangle_bounds(t);
  if (vec_length(area) == 0) return 0;
  const int locations =
      (int)MIN(ceil(vec_length(area) + vec_length(vec_sub(bounds.high, bounds.low)) / 4), MOST_LOCATIONS);
  int wet = 0;
  for (int i = 0; i < locations; i++) {
    const double u = fmod(1.0 / 3 + i * 0.7548776662, 1), v = fmod(1.0 / 3 + i * 0.5698402910, 1);
    const Vec location = u + v > 1 ? triangle_point(t, 1 - u, 1 - v) : triangle_point(t, u, v);
    const int64_t patch = find_patch(searches, location, vec_unit(area));
    if (patch == NO_PATCH) continue;
    g_array_append_vals(map->sources, &(uint32_t){(uint32_t)patch}, 1);
    wet++;
  }
  return (double)wet / locations;
}

/* Welds equal corners together, so that a reader of the file sees one surface. */
static void join_corners(SurfaceMap *map, GArray *corners, const Units *units) {
  g_autofree uint32_t *joined = weld((Vec *)(void *)corners->data, corners->len),
                      *point = g_new0(uint32_t, corners->len);
  for (guint i = 0; i < corners->len; i++) {
    if (joined[i] != i) continue;
    const Vec where = units_to_point(units, g_array_index(corners, Vec, i));
    point[i] = map->points->len;
    g_array_append_val(map->points, where);
  }
  for (guint i = 0; i < corners->len; i++) g_array_append_val(map->corners, point[joined[i]]);
}

static GArray *array_of(size_t item_bytes) { return g_array_new(false, false, (guint)item_bytes); }

static SurfaceMap empty_map(void) {
  return (SurfaceMap){array_of(sizeof(Vec)), array_of(sizeof(uint32_t)), array_of(sizeof(uint32_t)),
                      array_of(sizeof(uint32_t)), array_of(sizeof(SurfaceFacts))};
}

/* Adds triangles that are given in a grid's lattice coordinates. Their corners are stored in those of level 0. */
static void add_triangles(SurfaceMap *map, GArray *all_corners, const GArray *corners, double spacing, int level,
                          const GArray *searches, bool includes_dry) {
  for (guint first = 0; first < corners->len; first += 3) {
    Triangle t = {0};
    memcpy(t.corner, &g_array_index(corners, Vec, first), sizeof t.corner);
    const double area = vec_length(triangle_area(&t));
    const Vec normal = area > 0 ? vec_unit(triangle_area(&t)) : vec(0, 0, 0);
    const SurfaceFacts facts = {normal, area * spacing * spacing, add_sources(map, searches, &t)};
    if (facts.wetted == 0 && !includes_dry) continue;
    for (int k = 0; k < 3; k++) t.corner[k] = zoomed(t.corner[k], ldexp(1, -level));
    g_array_append_vals(all_corners, t.corner, 3);
    g_array_append_val(map->facts, facts);
    g_array_append_val(map->ends, map->sources->len);
  }
}

/* Halves a triangle across its longest edge. Returns that edge's length. */
static double halve(const Vec corner[3], Vec halves[2][3]) {
  int k = 0;
  double longest = 0;
  for (int i = 0; i < 3; i++) {
    const double length = vec_length(vec_sub(corner[(i + 1) % 3], corner[i]));
    if (length > longest) k = i;
    longest = MAX(longest, length);
  }
  halves[0][0] = corner[k];
  halves[0][1] = halves[1][0] = vec_scale(vec_add(corner[k], corner[(k + 1) % 3]), 0.5);
  halves[1][1] = corner[(k + 1) % 3];
  halves[0][2] = halves[1][2] = corner[(k + 2) % 3];
  return longest;
}

/* Cuts a triangle up, until no edge is longer than `most`. */
static void add_halves(GArray *corners, const Vec corner[3], double most) {
  Vec halves[2][3];
  if (halve(corner, halves) <= most)
    g_array_append_vals(corners, corner, 3);
  else
    for (int k = 0; k < 2; k++) add_halves(corners, halves[k], most);
}

/* Cuts a triangle of a level up, as finely as the grids that it meets resolve the pressure. */
static void add_facade(GArray *corners, const Vec corner[3], const Setup *setup, int level) {
  double most = INFINITY;
  FOR_EACH_GRID(grid, setup) {
    const double zoom = ldexp(1, grid->numerics.level - level);
    const Box extent = grid->voxels.grid->extent;
    Bounds bounds = bounds_empty();
    for (int k = 0; k < 3; k++) bounds_include(&bounds, zoomed(corner[k], zoom));
    bool meets = true;
    for (int a = 0; a < 3; a++) meets &= bounds.high.at[a] > extent.low[a] - 0.5 && bounds.low.at[a] < extent.high[a];
    if (meets) most = MIN(most, SMOOTHING_RADIUS / zoom);
  }
  Vec halves[2][3];
  if (halve(corner, halves) <= most)
    g_array_append_vals(corners, corner, 3);
  else
    for (int k = 0; k < 2; k++) add_facade(corners, halves[k], setup, level);
}

/* A building's file has just two triangles for a whole facade. */
static void cut_facades(GArray *corners, const Setup *setup, int level) {
  size_t count;
  g_autofree Vec *whole = g_array_steal(corners, &count);
  for (size_t first = 0; first < count; first += 3) add_facade(corners, whole + first, setup, level);
}

/* A body has the triangles of the finest level that touches it, and a boundary a square for each patch. */
SurfaceMap surface_map_create(const Setup *setup, const char *name, const GridPatches *patches) {
  int body = setup->scene->count - 1;
  while (body >= 0 && !g_str_equal(setup->scene->obstacles[body].body->is.name, name)) body--;
  SurfaceMap map = empty_map();
  g_autoptr(GArray) corners = array_of(sizeof(Vec)), all_corners = array_of(sizeof(Vec)),
                    searches = array_of(sizeof(Search));
  const GridSetup *finest = setup->grids;
  size_t before = 0;
  FOR_EACH_GRID(grid, setup) {
    const GridPatches *own = &patches[grid_index(grid)];
    const int level = grid->numerics.level;
    const Search search = {own->patches, own->count, grid->numerics.cells, before,
                           body < 0 ? 1 : ldexp(1, level - setup->body_levels[body])};
    before += own->count;
    if (own->count) g_array_append_val(searches, search);
    if (body >= 0 && level == setup->body_levels[body]) finest = grid;
    if (body >= 0) continue;
    for (size_t i = 0; i < own->count; i++) tessellate_square(corners, own->patches[i].point, own->patches[i].normal);
    add_triangles(&map, all_corners, corners, grid->numerics.units.spacing, level, searches, false);
    g_array_set_size(corners, 0);
    g_array_set_size(searches, 0);
  }
  if (body >= 0) {
    const Obstacle *obstacle = &finest->scene->obstacles[body];
    tessellate_obstacle(corners, obstacle, &finest->numerics.units, finest->numerics.cells);
    if (obstacle->mesh && setup->c->atmosphere) cut_facades(corners, setup, finest->numerics.level);
    add_triangles(&map, all_corners, corners, finest->numerics.units.spacing, finest->numerics.level, searches,
                  obstacle->mesh);
  }
  if (all_corners->len) join_corners(&map, all_corners, &setup->numerics.units);
  return map;
}

/* A box is cut up, and a sheet gets its second side. */
static GArray *shown_triangles(const MovingWall *wall, Vec low) {
  const bool is_box = !wall->body->stl && wall->body->shape == SHAPE_BOX;
  GArray *corners = array_of(sizeof(Vec));
  for (guint side = 0; side <= wall->body->sheet; side++)
    for (guint i = 0; i < wall->corners->len; i += 3) {
      Vec corner[3];
      for (guint k = 0; k < 3; k++)
        corner[k] = vec_sub(g_array_index(wall->corners, Vec, i + (side ? (3 - k) % 3 : k)), low);
      add_halves(corners, corner, is_box ? 2 : INFINITY);
    }
  return corners;
}

/* The body may start outside the domain, so the search has a box of cells of its own. */
SurfaceMap surface_map_of_moving(const MovingWall *wall, const Units *units) {
  const guint count = wall->samples->len;
  Bounds box = bounds_empty();
  for (guint i = 0; i < wall->corners->len; i++) bounds_include(&box, g_array_index(wall->corners, Vec, i));
  box = bounds_grown(box, 2);
  int cells[3];
  for (int a = 0; a < 3; a++) cells[a] = (int)ceil(box.high.at[a] - box.low.at[a]);
  g_autofree SurfacePatch *patches = g_new(SurfacePatch, count + 1);
  for (guint i = 0; i < count; i++) {
    const SurfacePoint sample = g_array_index(wall->samples, SurfacePoint, i);
    const Vec at = vec_sub(sample.point, box.low);
    uint64_t cell = 0;
    for (int a = 2; a >= 0; a--) cell = cell * (uint64_t)cells[a] + (uint64_t)lround(at.at[a]);
    patches[i] = (SurfacePatch){cell * MAX_DIRECTIONS, at, sample.normal, .sample = i};
  }
  qsort(patches, count, sizeof *patches, surface_patch_order);
  SurfaceMap map = empty_map();
  g_autoptr(GArray) corners = shown_triangles(wall, box.low), all_corners = array_of(sizeof(Vec)),
                    searches = array_of(sizeof(Search));
  g_array_append_vals(searches, &(Search){patches, count, cells, 0, 1}, 1);
  add_triangles(&map, all_corners, corners, units->spacing, 0, searches, true);
  for (guint i = 0; i < map.sources->len; i++)
    g_array_index(map.sources, uint32_t, i) = (uint32_t)patches[g_array_index(map.sources, uint32_t, i)].sample;
  Units shifted = *units;
  shifted.origin = vec_along(units->origin, box.low, units->spacing);
  join_corners(&map, all_corners, &shifted);
  return map;
}

void surface_map_free(SurfaceMap *map) {
  GArray *arrays[] = {map->points, map->corners, map->sources, map->ends, map->facts};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays) && map->points; i++) g_array_unref(arrays[i]);
}

double surface_map_value(const SurfaceMap *map, size_t triangle, const double *values, size_t width, double dry) {
  const uint32_t first = triangle ? g_array_index(map->ends, uint32_t, triangle - 1) : 0;
  const uint32_t end = g_array_index(map->ends, uint32_t, triangle);
  double sum = 0;
  for (uint32_t i = first; i < end; i++) sum += values[g_array_index(map->sources, uint32_t, i) * width];
  return end > first ? sum / (end - first) : dry;
}
