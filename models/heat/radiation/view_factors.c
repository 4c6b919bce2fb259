/* Each side casts rays by Lambert's law. They depend only on the side's place, and are counted in whole numbers, so
 * ranks and threads change nothing. */
#include "models/heat/radiation/view_factors.h"

#include "models/heat/radiation/rays.h"

#define LOST UINT64_MAX
enum { LEAST_RAYS = 1024, MOST_RAYS = 8192, RAYS_IN_ALL = 1 << 17, CLOSING_ROUNDS = 64 };

/* Returns the k-th of a side's random numbers, from 0 to 1. */
static double random_of(const GridSetup *grid, const Side *side, unsigned k) {
  int at[3];
  block_coordinates(&grid->voxels.block, grid->voxels.links[side->link].cell, at);
  const uint64_t cell = block_global_index(&grid->voxels.block, at[0], at[1], at[2]);
  return 0x1p-64 *
         (double)mix_bits(mix_bits(cell + 1) + 64U * (uint64_t)grid->numerics.level + 8U * (uint64_t)side->face + k);
}

/* Points that are spread evenly over the unit disc, and lifted to the hemisphere, follow the cosine law. */
static Vec lambert_direction(Vec normal, int dimensions, double u, double v) {
  if (dimensions == 2) {
    const double sine = 2 * u - 1;
    return vec_along(vec_scale(normal, sqrt(1 - sine * sine)), vec(-normal.at[1], normal.at[0], 0), sine);
  }
  const Vec along = vec_unit(vec_cross(normal, fabs(normal.at[0]) < 0.7 ? vec(1, 0, 0) : vec(0, 1, 0)));
  const Vec aside = vec_along(vec_scale(along, cos(2 * G_PI * v)), vec_cross(normal, along), sin(2 * G_PI * v));
  return vec_along(vec_scale(normal, sqrt(1 - u)), aside, sqrt(u));
}

/* A side's rays form a Fibonacci spiral, with a random start. Each gives its two facets as one number. */
static void cast_from_side(const RayTracer *tracer, const GridSetup *grid, FacetSide from, uint64_t *rays,
                           size_t count) {
  const Side *side = sides_at(&grid->sides, from.side);
  const SurfacePoint start = side_middle(grid, side);
  const double u = random_of(grid, side, 1), v = random_of(grid, side, 2);
  for (size_t k = 0; k < count; k++) {
    const Vec direction = lambert_direction(vec_unit(start.normal), grid->c->dimensions,
                                            ((double)k + u) / (double)count, v + 0.6180339887498949 * (double)k);
    const int to = ray_follow(tracer, start.point, direction);
    rays[k] = to == NO_FACET ? LOST : (uint64_t)from.facet << 32 | (uint64_t)to;
  }
}

static void cast_from_grid(const GridSetup *grid, const Facets *facets, const GArray *own, GArray *rays) {
  const double each = CLAMP(RAYS_IN_ALL / MAX(facets->list->len, 1), LEAST_RAYS, MOST_RAYS);
  const FacetSide *sides = (const FacetSide *)(void *)own->data;
  g_autofree size_t *first = g_new(size_t, own->len + 1);
  first[0] = rays->len;
  for (guint i = 0; i < own->len; i++)
    first[i + 1] =
        first[i] + (size_t)(each * sides[i].share + random_of(grid, sides_at(&grid->sides, sides[i].side), 0));
  g_array_set_size(rays, (guint)first[own->len]);
#pragma omp parallel
  {
    RayTracer tracer = ray_tracer_create(grid->whole, facets);
#pragma omp for schedule(dynamic, 16)
    for (guint i = 0; i < own->len; i++)
      cast_from_side(&tracer, grid, sides[i], &g_array_index(rays, uint64_t, first[i]), first[i + 1] - first[i]);
    ray_tracer_free(&tracer);
  }
}

/* Two facets that see each other, and the area of either times its view factor to the other. */
typedef struct {
  uint32_t one, other;
  double area;
} Pair;

static int by_number(const void *one, const void *other) {
  const uint64_t first = *(const uint64_t *)one, second = *(const uint64_t *)other;
  return (first > second) - (first < second);
}

/* The rays of both directions measure the same A F, so they are pooled. A small facet's lie closer, and count more. */
static GArray *count_pairs(const Facets *facets, uint64_t *rays, size_t count) {
  g_autofree double *density = g_new0(double, facets->list->len + 1);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (rays[i] == LOST) continue;
    const uint64_t from = rays[i] >> 32, to = rays[i] & UINT32_MAX;
    density[from]++;
    rays[kept++] = MIN(from, to) << 32 | MAX(from, to);
  }
  for (guint i = 0; i < facets->list->len; i++) density[i] /= facet_at(facets, i)->area;
  if (kept) qsort(rays, kept, sizeof *rays, by_number);
  GArray *pairs = g_array_new(false, false, sizeof(Pair));
  for (size_t first = 0, end = 0; first < kept; first = end) {
    while (end < kept && rays[end] == rays[first]) end++;
    Pair pair = {(uint32_t)(rays[first] >> 32), (uint32_t)rays[first]};
    pair.area = (double)(end - first) / (density[pair.one] + (pair.other != pair.one ? density[pair.other] : 0));
    g_array_append_val(pairs, pair);
  }
  return pairs;
}

/* Scales the pairs until each facet's view factors add up to 1. */
static void close_enclosure(const Facets *facets, Pair *pairs, size_t count) {
  g_autofree double *factor = g_new(double, facets->list->len + 1);
  for (int round = 0; round < CLOSING_ROUNDS; round++) {
    memset(factor, 0, facets->list->len * sizeof *factor);
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
      factor[pair->one] += pair->area;
      if (pair->other != pair->one) factor[pair->other] += pair->area;
    }
    for (guint i = 0; i < facets->list->len; i++)
      factor[i] = factor[i] > 0 ? sqrt(facet_at(facets, i)->area / factor[i]) : 0;
    for (Pair *pair = pairs; pair < pairs + count; pair++) pair->area *= factor[pair->one] * factor[pair->other];
  }
}

Equations view_factors_find(const Setup *setup, const Facets *facets, const GridFacets *grids) {
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(uint64_t));
  FOR_EACH_GRID(grid, setup) cast_from_grid(grid, facets, grids[grid_index(grid)].own, own);
  size_t bytes;
  g_autofree uint64_t *rays = world_all_gather(setup->world, own->data, own->len * sizeof *rays, &bytes);
  g_autoptr(GArray) pairs = count_pairs(facets, rays, bytes / sizeof *rays);
  close_enclosure(facets, (Pair *)(void *)pairs->data, pairs->len);
  Equations network = {0};
  for (guint i = 0; i < facets->list->len; i++) equations_append(&network, equations_add_unknown(&network), i, 0);
  for (guint i = 0; i < pairs->len; i++) {
    const Pair pair = g_array_index(pairs, Pair, i);
    const uint32_t ends[2] = {pair.one, pair.other};
    for (int k = 0; k < 2 && pair.one != pair.other; k++) {
      equations_add(&network, ends[k], ends[k], pair.area);
      equations_append(&network, ends[k], ends[!k], -pair.area);
    }
  }
  equations_finish(&network);
  return network;
}
