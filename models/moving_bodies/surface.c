#include "models/moving_bodies/surface.h"

#include "base/lines.h"
#include "geometry/tessellate.h"

enum { MEASURED_ROWS = 400 };
#define BIN_MARGIN 0.02 /* beyond a link's length, for rounding */

static Bounds bounds_from(const Vec corner[3], Vec from) {
  const Triangle triangle = triangle_of(corner);
  return bounds_moved(triangle_bounds(&triangle), vec_scale(from, -1));
}

/* Replaces a triangle by an upright one that has the same section. Returns false if it has none. */
static bool stand_upright(Vec corner[3]) {
  Vec ends[2];
  const Triangle triangle = triangle_of(corner);
  if (!triangle_section(&triangle, ends)) return false;
  ends[0].at[2] = ends[1].at[2] = 0;
  const Vec middle = vec_scale(vec_add(ends[0], ends[1]), 0.5);
  for (int k = 0; k < 2; k++) corner[k] = vec_add(vec_sub(vec_scale(ends[k], 2), middle), vec(0, 0, -1));
  corner[2] = vec_add(middle, vec(0, 0, 1));
  return true;
}

bool surface_load(BodySurface *surface, const Case *c, const Body *body, const Units *units, const int cells[3],
                  Error *error) {
  g_autoptr(GPtrArray) none = g_ptr_array_new(), ignored = lines_create();
  Case alone = {.root = c->root, .dimensions = c->dimensions, .domain = c->domain, .boundaries = none};
  alone.domain.periodic = 0;
  alone.bodies = &(GPtrArray){(void *[]){(void *)body}, 1};
  *surface = (BodySurface){g_array_new(false, false, sizeof(Vec)), c->dimensions, body->sheet};
  Scene *scene = body->stl ? scene_create(&alone, units, ignored, error) : NULL;
  if (body->stl && !scene) return false;
  if (scene)
    tessellate_obstacle(surface->corners, scene->obstacles, units, cells);
  else
    tessellate_whole_shape(surface->corners, body, units, cells);
  scene_free(scene);
  Vec *corners = (Vec *)(void *)surface->corners->data;
  guint kept = 0;
  for (guint i = 0; i < surface->corners->len / (body->sheet ? 2 : 1); i += 3) {
    if ((c->dimensions == 2 && !stand_upright(&corners[i])) || vec_length(area_within(&corners[i])) < 1e-9) continue;
    memmove(&corners[kept], &corners[i], 3 * sizeof *corners);
    kept += 3;
  }
  g_array_set_size(surface->corners, kept);
  return kept || node_fail(body->is.node, NULL, error, "this has no surface%s; check its size and its place",
                           c->dimensions == 2 ? " at z = 0" : "");
}

void surface_free(BodySurface *surface) { g_clear_pointer(&surface->corners, g_array_unref); }

Vec surface_corner(const BodySurface *surface, guint index) {
  const Vec *corners = (const Vec *)(void *)surface->corners->data;
  if (surface->dimensions == 3) return corners[index];
  return vec_scale(vec_add(corners[index - (index % 3 == 2)], corners[index - index % 3 + 2]), 0.5);
}

double surface_radius(const BodySurface *surface, Vec pivot, Vec axis) {
  double radius = 0;
  for (guint i = 0; i < surface->corners->len; i++)
    radius = fmax(radius, vec_length(vec_cross(axis, vec_sub(surface_corner(surface, i), pivot))));
  return radius;
}

Bounds surface_reach(const BodySurface *surface, Vec pivot, const Vec *axis, bool turns) {
  Bounds reach = bounds_empty();
  for (guint i = 0; i < surface->corners->len; i++) {
    const Vec arm = vec_sub(surface_corner(surface, i), pivot), centre = !turns ? arm
                                                                         : axis ? vec_scale(*axis, vec_dot(arm, *axis))
                                                                                : vec(0, 0, 0);
    Vec half = vec(0, 0, 0);
    for (int a = 0; a < surface->dimensions; a++)
      half.at[a] = vec_length(vec_sub(arm, centre)) * sqrt(fmax(0, 1 - (axis ? axis->at[a] * axis->at[a] : 0)));
    reach = bounds_around(reach, (Bounds){vec_sub(centre, half), vec_add(centre, half)});
  }
  return reach;
}

typedef struct {
  size_t row;
  double x;
  int entering; /* 1 or -1 */
} Crossing;

static int by_row_and_x(const void *a, const void *b) {
  const Crossing *one = a, *other = b;
  return one->row != other->row ? (one->row > other->row) - (one->row < other->row)
                                : (one->x > other->x) - (one->x < other->x);
}

/* Returns where rows along x cross the surface, in their order. They pass through `first` and the points of a grid. */
static GArray *cast_rows(const BodySurface *surface, Vec first, double spacing, const int count[3]) {
  GArray *crossings = g_array_new(false, false, sizeof(Crossing));
  FOR_EACH_TRIANGLE(corner, surface) {
    const Bounds box = bounds_from(corner, first);
    const Vec area = area_within(corner);
    for (int z = (int)fmax(0, ceil(box.low.at[2] / spacing)); z < count[2] && z * spacing <= box.high.at[2]; z++)
      for (int y = (int)fmax(0, ceil(box.low.at[1] / spacing)); y < count[1] && y * spacing <= box.high.at[1]; y++) {
        const Vec point = vec_along(first, vec(0, y, z), spacing);
        bool is_within = area.at[0] != 0;
        for (int k = 0; k < 3; k++)
          is_within &= vec_cross(vec_sub(corner[k], point), vec_sub(corner[(k + 1) % 3], point)).at[0] * area.at[0] > 0;
        if (!is_within) continue;
        const Crossing crossing = {(size_t)z * (size_t)count[1] + (size_t)y,
                                   first.at[0] + vec_dot(vec_sub(corner[0], point), area) / area.at[0],
                                   area.at[0] < 0 ? 1 : -1};
        g_array_append_val(crossings, crossing);
      }
  }
  g_array_sort(crossings, by_row_and_x);
  return crossings;
}

/* Sums rods along x, so solids that overlap count once. */
bool surface_measure(const BodySurface *surface, const int cells[3], Solid *solid) {
  Bounds box = surface_reach(surface, vec(0, 0, 0), NULL, false);
  *solid = (Solid){0};
  FOR_EACH_TRIANGLE(corner, surface) {
    solid->area += vec_length(area_within(corner)) / (surface->dimensions == 2 ? 2 : 1);
  }
  for (int a = 0; a < surface->dimensions; a++) {
    if (box.low.at[a] > -0.499 || box.high.at[a] < cells[a] - 0.501) continue;
    solid->spanned |= 1U << a;
    solid->area *= cells[a] / (box.high.at[a] - box.low.at[a]);
    box.low.at[a] = -0.5;
    box.high.at[a] = cells[a] - 0.5;
  }
  const Vec size = vec_sub(box.high, box.low), middle = solid->centre = vec_along(box.low, size, 0.5);
  if (surface->is_sheet) return true;
  const double spacing = fmax(size.at[1], size.at[2]) / MEASURED_ROWS / (surface->dimensions == 2 ? 20 : 1);
  const int count[3] = {0, (int)fmax(1, round(size.at[1] / spacing)), (int)fmax(1, round(size.at[2] / spacing))};
  const Vec first = vec_along(box.low, vec(0, 0.500137, surface->dimensions == 2 ? 0 : 0.499713), spacing);
  g_autoptr(GArray) crossings = cast_rows(surface, first, spacing, count);
  const double section = size.at[1] / count[1] * (surface->dimensions == 2 ? 1 : size.at[2] / count[2]);
  Vec moment = vec(0, 0, 0), second[3] = {moment, moment, moment};
  int winding = 0;
  for (guint i = 0; i < crossings->len; i++) {
    const Crossing *from = &g_array_index(crossings, Crossing, i);
    if (!(winding += from->entering)) continue;
    if (i + 1 == crossings->len || from[1].row != from->row) return false;
    const size_t layer = from->row / (size_t)count[1];
    const double start = fmax(from->x, box.low.at[0]), length = fmax(0, fmin(from[1].x, box.high.at[0]) - start),
                 volume = length * section;
    Vec at = vec_along(vec_sub(first, middle), vec(0, (double)(from->row % (size_t)count[1]), (double)layer), spacing);
    at.at[0] = start + length / 2 - middle.at[0];
    solid->volume += volume;
    moment = vec_along(moment, at, volume);
    for (int a = 0; a < 3; a++) second[a] = vec_along(second[a], at, volume * at.at[a]);
    second[0].at[0] += volume * length * length / 12;
  }
  if (!(solid->volume > 0)) return false;
  const Vec offset = vec_scale(moment, 1 / solid->volume);
  solid->centre = vec_add(middle, offset);
  for (int a = 0; a < 3; a++) second[a] = vec_along(second[a], offset, -moment.at[a]);
  for (int a = 0; a < 3; a++) {
    solid->inertia[a] = vec_scale(second[a], -1);
    solid->inertia[a].at[a] += second[0].at[0] + second[1].at[1] + second[2].at[2];
  }
  return true;
}

static void set_function(float function[4], Vec gradient, Vec zero) {
  for (int a = 0; a < 3; a++) function[a] = (float)gradient.at[a];
  function[3] = (float)-vec_dot(gradient, zero);
}

static Facet facet_of(const Vec corner[3], Vec pivot) {
  const Vec area = area_within(corner), normal = vec_unit(area), origin = vec_sub(corner[0], pivot);
  const double scale = 0.5 / vec_length(area);
  Facet facet;
  set_function(facet.height, normal, origin);
  set_function(facet.first, vec_scale(vec_cross(vec_sub(corner[2], corner[0]), normal), scale), origin);
  set_function(facet.second, vec_scale(vec_cross(normal, vec_sub(corner[1], corner[0])), scale), origin);
  return facet;
}

/* Whether a bin lies farther than `reach` in front of a plane. The normal is a unit vector. */
static bool is_beyond(Vec centre, Vec point, Vec normal, double reach) {
  return vec_dot(vec_sub(centre, point), normal) >
         reach + BIN_CELLS * (fabs(normal.at[0]) + fabs(normal.at[1]) + fabs(normal.at[2])) / 2;
}

static bool may_reach(const Vec corner[3], Vec centre, double reach) {
  const Vec normal = vec_unit(area_within(corner));
  if (is_beyond(centre, corner[0], normal, reach) || is_beyond(centre, corner[0], vec_scale(normal, -1), reach))
    return false;
  for (int k = 0; k < 3; k++)
    if (is_beyond(centre, corner[k], vec_unit(vec_cross(vec_sub(corner[(k + 1) % 3], corner[k]), normal)), reach))
      return false;
  return true;
}

/* Counts each bin's facets in `starts`. With `lists`, it puts them there and counts down again. */
static void spread_facets(const BodySurface *surface, const FacetBins *shape, Vec corner_of_bins, uint32_t *starts,
                          uint32_t *lists) {
  const double reach = sqrt(surface->dimensions) + BIN_MARGIN;
  uint32_t index = 0;
  FOR_EACH_TRIANGLE(corner, surface) {
    const Bounds box = bounds_grown(bounds_from(corner, corner_of_bins), reach);
    int low[3], high[3];
    for (int a = 0; a < 3; a++) {
      low[a] = (int)fmax(0, floor(box.low.at[a] / BIN_CELLS));
      high[a] = (int)fmin(shape->count[a] - 1, floor(box.high.at[a] / BIN_CELLS));
    }
    for (int z = low[2]; z <= high[2]; z++)
      for (int y = low[1]; y <= high[1]; y++)
        for (int x = low[0]; x <= high[0]; x++) {
          const Vec centre = vec_along(corner_of_bins, vec(x + 0.5, y + 0.5, z + 0.5), BIN_CELLS);
          if (!may_reach(corner, centre, reach)) continue;
          uint32_t *start =
              &starts[((size_t)z * (size_t)shape->count[1] + (size_t)y) * (size_t)shape->count[0] + (size_t)x];
          if (lists)
            lists[--*start] = index;
          else
            ++*start;
        }
    index++;
  }
}

static void find_windings(const BodySurface *surface, SurfaceBins *bins, Vec corner_of_bins) {
  const Vec first = vec_add(corner_of_bins, vec(bin_probe(0), bin_probe(1), bin_probe(2)));
  const int length = bins->shape.count[0];
  g_autoptr(GArray) crossings = cast_rows(surface, first, BIN_CELLS, bins->shape.count);
  for (guint i = 0; i < crossings->len; i++) {
    const Crossing *crossing = &g_array_index(crossings, Crossing, i);
    int8_t *row = &g_array_index(bins->windings, int8_t, crossing->row * (size_t)length);
    for (int x = (int)ceil((crossing->x - first.at[0]) / BIN_CELLS); x < length; x++)
      row[x] = (int8_t)(row[x] + crossing->entering);
  }
}

/* A cell whose centre lies in a bin reaches no farther than into the bins around that. */
static void bound_lists(SurfaceBins *bins, int dimensions) {
  const int *count = bins->shape.count;
  const uint32_t *starts = (const uint32_t *)(void *)bins->starts->data;
  const size_t row = (size_t)count[0] + 2, plane = row * ((size_t)count[1] + 2), all = plane * ((size_t)count[2] + 2);
  const size_t cells = (size_t)pow(BIN_CELLS, dimensions), around = dimensions == 2 ? 9 : 27;
  g_autofree uint8_t *reached = g_malloc0(all);
  int at[3] = {0, 0, 0};
  for (guint bin = 0; bin < bins->windings->len; bin++, at[0]++) {
    for (int a = 0; a < 2 && at[a] == count[a]; a++) {
      at[a] = 0;
      at[a + 1]++;
    }
    const uint32_t length = starts[bin + 1] - starts[bin];
    bins->longest_list = MAX(bins->longest_list, length);
    bins->most_listed += !length && bins->windings->data[bin] ? cells : 0;
    for (size_t k = 0; k < around && length; k++)
      reached[((size_t)at[2] + k / 9) * plane + ((size_t)at[1] + k / 3 % 3) * row + (size_t)at[0] + k % 3] = 1;
  }
  for (size_t i = 0; i < all; i++) bins->most_near += reached[i] * cells;
  bins->most_listed += bins->most_near;
}

SurfaceBins surface_bin(const BodySurface *surface, Vec pivot) {
  const Bounds box = bounds_grown(surface_reach(surface, pivot, NULL, false), 2 + BIN_MARGIN);
  SurfaceBins bins = {.facets = g_array_new(false, false, sizeof(Facet)),
                      .starts = g_array_new(false, true, sizeof(uint32_t)),
                      .lists = g_array_new(false, false, sizeof(uint32_t)),
                      .windings = g_array_new(false, true, sizeof(int8_t))};
  bins.shape.is_sheet = surface->is_sheet;
  guint count = 1;
  for (int a = 0; a < 3; a++) {
    const bool is_flat = a >= surface->dimensions;
    bins.shape.corner[a] = is_flat ? -bin_probe(a) : (float)box.low.at[a];
    bins.shape.count[a] = is_flat ? 1 : (int)ceil((box.high.at[a] - box.low.at[a]) / BIN_CELLS);
    count *= (guint)bins.shape.count[a];
  }
  FOR_EACH_TRIANGLE(corner, surface) g_array_append_vals(bins.facets, (Facet[]){facet_of(corner, pivot)}, 1);
  const Vec corner = vec_add(pivot, vec(bins.shape.corner[0], bins.shape.corner[1], bins.shape.corner[2]));
  uint32_t *starts = (uint32_t *)(void *)g_array_set_size(bins.starts, count + 1)->data;
  spread_facets(surface, &bins.shape, corner, starts, NULL);
  for (guint i = 0; i < count; i++) starts[i + 1] += starts[i];
  spread_facets(surface, &bins.shape, corner, starts,
                (uint32_t *)(void *)g_array_set_size(bins.lists, starts[count])->data);
  g_array_set_size(bins.windings, count);
  if (!surface->is_sheet) find_windings(surface, &bins, corner);
  bound_lists(&bins, surface->dimensions);
  return bins;
}

void surface_bins_free(SurfaceBins *bins) {
  GArray **arrays[] = {&bins->facets, &bins->starts, &bins->lists, &bins->windings};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_clear_pointer(arrays[i], g_array_unref);
}
