#include "render/raster.h"

#include "base/portable.h"

static void keep_nearer(uint64_t *seen, uint64_t word) { // NOLINT(readability-non-const-parameter): the builtin writes
  uint64_t before = __atomic_load_n(seen, __ATOMIC_RELAXED);
  while (before < word && !__atomic_compare_exchange_n(seen, &before, word, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

/* Returns a point's column and row, and 1 / depth, all of which vary linearly across the picture. */
static Vec projected(const Raster *r, Vec seen) {
  const double inverse = 1 / seen.at[2];
  return vec(0.5 * r->width - 0.5 + r->scale * seen.at[0] * inverse,
             0.5 * r->height - 0.5 - r->scale * seen.at[1] * inverse, inverse);
}

/* Fills a projected triangle row by row. Points on an edge belong to both its triangles, so no crack opens. */
static void fill(const Raster *r, const Vec p[3], uint32_t number) {
  const double top = MAX(0, ceil(MIN(p[0].at[1], MIN(p[1].at[1], p[2].at[1])))),
               bottom = MIN(r->height - 1, MAX(p[0].at[1], MAX(p[1].at[1], p[2].at[1])));
  if (!(top <= bottom)) return;
  for (int y = (int)top; y <= (int)bottom; y++) {
    double ends[2] = {INFINITY, -INFINITY}, inverse[2] = {0, 0};
    for (int k = 0; k < 3; k++) {
      const Vec *a = &p[k], *b = &p[(k + 1) % 3];
      if ((a->at[1] - y) * (b->at[1] - y) > 0 || a->at[1] == b->at[1]) continue;
      const Vec cut = vec_along(*a, vec_sub(*b, *a), (y - a->at[1]) / (b->at[1] - a->at[1]));
      for (int end = 0; end < 2; end++) {
        if (end ? cut.at[0] <= ends[end] : cut.at[0] >= ends[end]) continue;
        ends[end] = cut.at[0];
        inverse[end] = cut.at[2];
      }
    }
    const double left = MAX(0, ceil(ends[0] - 1e-6)), right = MIN(r->width - 1, ends[1] + 1e-6);
    if (!(left <= right)) continue;
    const double slope = (inverse[1] - inverse[0]) / MAX(ends[1] - ends[0], 1e-3);
    for (int x = (int)left; x <= (int)right; x++)
      keep_nearer(&r->seen[(size_t)y * (size_t)r->width + (size_t)x],
                  (uint64_t)float_bits((float)(inverse[0] + slope * (x - ends[0]))) << 32 | number);
  }
}

static void draw_triangle(const Raster *r, const FigureLayer *layer, size_t triangle, uint32_t number) {
  Vec seen[3], kept[4];
  for (int k = 0; k < 3; k++) {
    const Vec offset = vec_sub(vertex_point(facets_corner(&layer->facets, triangle, k)), r->eye);
    if (!k && layer->kind == LAYER_HOLLOW && vec_dot(facets_area(&layer->facets, triangle), offset) > 0) return;
    seen[k] = vec(vec_dot(offset, r->axes.right), vec_dot(offset, r->axes.up), vec_dot(offset, r->axes.ahead));
  }
  int count = 0;
  for (int k = 0; k < 3; k++) {
    const Vec a = seen[k], b = seen[(k + 1) % 3];
    if (a.at[2] >= r->nearest) kept[count++] = projected(r, a);
    if ((a.at[2] >= r->nearest) != (b.at[2] >= r->nearest))
      kept[count++] = projected(r, vec_along(a, vec_sub(b, a), (r->nearest - a.at[2]) / (b.at[2] - a.at[2])));
  }
  for (int k = 2; k < count; k++) fill(r, (Vec[]){kept[0], kept[k - 1], kept[k]}, number);
}

Raster raster_draw(const Figure *figure, Clarity clarity, int width, int height) {
  const Camera *camera = &figure->camera;
  const Raster r = {width,
                    height,
                    camera->from,
                    camera_axes(camera),
                    0.5 * height / camera->half_height,
                    1e-3 * vec_length(vec_sub(camera->to, camera->from)),
                    g_new0(uint64_t, (size_t)width * (size_t)height)};
  size_t before = 1;
  for (guint i = 0; i < figure->layers->len; i++) {
    const FigureLayer *layer = figure_layer(figure, i);
    const size_t count = layer->clarity == clarity ? facets_count(&layer->facets) : 0;
#pragma omp parallel for schedule(dynamic, 1 + count / 1024)
    for (size_t t = 0; t < count; t++) draw_triangle(&r, layer, t, (uint32_t)(before + t));
    before += facets_count(&layer->facets);
  }
  return r;
}
