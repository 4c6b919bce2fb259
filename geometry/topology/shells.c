#include "geometry/topology/shells.h"

#include "cpu/host_arrays.h"

#define NONE UINT32_MAX

static uint32_t quantised(double share) { return (uint32_t)(CLAMP(share, 0, 1) * 4294967295.0); }

/* Points are sorted along a line, so only neighbours in that order need comparing. The line is skew, so that the points
 * of a flat face do not all get the same key. */
uint32_t *weld(Vec *points, size_t count) {
  const Bounds bounds = host_bounds(points, count);
  const Vec skew = vec_unit(vec(1, G_SQRT2, G_E));
  const double diagonal = vec_length(vec_sub(bounds.high, bounds.low)) + G_MINDOUBLE, reach = 1e-6;
  g_autofree uint32_t *keys = g_new(uint32_t, count), *order = host_sequence(count), *kept = g_new(uint32_t, count);
  for (size_t i = 0; i < count; i++) keys[i] = quantised(vec_dot(vec_sub(points[i], bounds.low), skew) / diagonal);
  host_sort(keys, order, count);
  uint32_t *joined = g_new(uint32_t, count);
  size_t kept_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t point = order[i];
    joined[point] = point;
    for (size_t k = kept_count; k > 0 && joined[point] == point && keys[i] - keys[kept[k - 1]] <= quantised(reach); k--)
      if (vec_length(vec_sub(points[point], points[order[kept[k - 1]]])) <= reach * diagonal)
        joined[point] = order[kept[k - 1]];
    if (joined[point] == point) kept[kept_count++] = i;
    points[point] = points[joined[point]];
  }
  return joined;
}

/* Edge e belongs to triangle e / 3, and runs from corner e to the next corner of that triangle. */
typedef struct {
  Triangle *triangles;
  const uint32_t *joined; /* each corner's vertex */
  uint32_t *partner;      /* each edge's twin in the next triangle of its shell, or NONE */
  bool *flipped;          /* whether each triangle is wound against the first of its shell */
  int *balance;           /* scratch for find_rims, one for each shell */
  MeshFaults faults;
} Topology;

static uint32_t vertex(const Topology *t, uint32_t edge, uint32_t ahead) {
  return t->joined[edge - edge % 3 + (edge + ahead) % 3];
}
/* Returns whether the edge runs from its lower-numbered vertex to its higher one. */
static bool rises(const Topology *t, uint32_t edge) { return vertex(t, edge, 0) < vertex(t, edge, 1); }
static uint32_t edge_end(const Topology *t, uint32_t edge, bool higher) {
  return vertex(t, edge, rises(t, edge) == higher);
}
static Triangle *triangle_of(const Topology *t, uint32_t edge) { return &t->triangles[edge / 3]; }

static int by_solid_then_apex(const void *a, const void *b, void *topology) {
  const uint32_t edges[2] = {*(const uint32_t *)a, *(const uint32_t *)b};
  uint64_t key[2];
  for (int i = 0; i < 2; i++)
    key[i] = (uint64_t)triangle_of(topology, edges[i])->solid << 32 | vertex(topology, edges[i], 2);
  return (key[0] > key[1]) - (key[0] < key[1]);
}

/* Marks repeated triangles as TRIANGLE_IGNORED. Like pair_up and find_rims, it takes one group of coincident edges. */
static void ignore_duplicates(Topology *t, uint32_t *edges, size_t count) {
  if (count > 2) g_qsort_with_data(edges, (gint)count, sizeof *edges, by_solid_then_apex, t);
  for (size_t i = 1; i < count; i++) {
    Triangle *later = triangle_of(t, edges[i]);
    if (later->kind == TRIANGLE_IGNORED || by_solid_then_apex(&edges[i - 1], &edges[i], t)) continue;
    later->kind = TRIANGLE_IGNORED;
    t->faults.duplicates++;
  }
}

/* Two triangles are joined if they are alone at their edge, or alone there within their solid. */
static void pair_up(Topology *t, uint32_t *edges, size_t count) {
  t->faults.open_edges += count == 1;
  triangle_of(t, edges[0])->rim |= (uint8_t)((count == 1) << edges[0] % 3);
  t->faults.crowded_edges += count > 2;
  for (size_t first = 0, end; first < count; first = end) {
    for (end = first + 1;
         end < count && (count == 2 || triangle_of(t, edges[end])->solid == triangle_of(t, edges[first])->solid);)
      end++;
    if (end - first != 2) continue;
    t->partner[edges[first]] = edges[first + 1];
    t->partner[edges[first + 1]] = edges[first];
    t->faults.miswound_edges += rises(t, edges[first]) == rises(t, edges[first + 1]);
  }
}

/* A shell is closed if it runs along each of its edges as often one way as the other. */
static void find_rims(Topology *t, uint32_t *edges, size_t count) {
  for (size_t i = 0; i < count; i++)
    t->balance[triangle_of(t, edges[i])->shell] += rises(t, edges[i]) == t->flipped[edges[i] / 3] ? 1 : -1;
  for (size_t i = 0; i < count; i++) {
    const uint32_t shell = triangle_of(t, edges[i])->shell;
    if (t->balance[shell]) t->triangles[shell].kind = TRIANGLE_OPEN;
    t->balance[shell] = 0;
  }
}

/* Drops the edges of ignored triangles from the sorted list, and flags the first edge of each coincident group. Returns
 * how many edges remain. */
static size_t drop_ignored_edges(const Topology *t, uint32_t *edges, bool *begins_group, size_t count) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (triangle_of(t, edges[i])->kind != TRIANGLE_IGNORED) edges[kept++] = edges[i];
#pragma omp parallel for
  for (size_t i = 0; i < kept; i++)
    begins_group[i] = i == 0 || edge_end(t, edges[i], false) != edge_end(t, edges[i - 1], false) ||
                      edge_end(t, edges[i], true) != edge_end(t, edges[i - 1], true);
  return kept;
}

static void for_each_group(Topology *t, uint32_t *edges, const bool *begins_group, size_t count,
                           void (*visit)(Topology *, uint32_t *, size_t)) {
  for (size_t first = 0, end; first < count; first = end) {
    for (end = first + 1; end < count && !begins_group[end];) end++;
    visit(t, edges + first, end - first);
  }
}

/* Flood-fills each shell from its first triangle, and notes which of the others are wound against that one. */
static void grow_shells(Topology *t, uint32_t count) {
  g_autofree uint32_t *stack = g_new(uint32_t, count);
  for (uint32_t seed = 0; seed < count; seed++) {
    if (t->triangles[seed].shell != NONE) continue;
    t->triangles[seed].shell = seed;
    stack[0] = seed;
    for (uint32_t stacked = 1; stacked > 0;) {
      const uint32_t here = stack[--stacked];
      for (uint32_t edge = 3 * here; edge < 3 * here + 3; edge++) {
        const uint32_t other = t->partner[edge];
        if (other == NONE || triangle_of(t, other)->shell != NONE) continue;
        triangle_of(t, other)->shell = seed;
        t->flipped[other / 3] = t->flipped[here] != (rises(t, edge) == rises(t, other));
        stack[stacked++] = other / 3;
      }
    }
  }
}

/* Winds each shell one way, so that its volume is not negative, and counts the shells. */
static void wind_shells(Topology *t, uint32_t count) {
  g_autofree double *volume = g_new0(double, count), *agreeing = g_new0(double, count);
  for (uint32_t i = 0; i < count; i++) {
    Triangle *triangle = &t->triangles[i];
    const Triangle *seed = &t->triangles[triangle->shell];
    if (t->flipped[i]) triangle_flip(triangle);
    triangle->kind = seed->kind;
    volume[triangle->shell] += vec_dot(triangle_area(triangle), vec_sub(triangle->corner[0], seed->corner[0]));
    agreeing[triangle->shell] += vec_length(triangle_area(triangle)) * (t->flipped[i] ? -1 : 1);
    t->faults.shells += triangle == seed && seed->kind != TRIANGLE_IGNORED;
    t->faults.open_shells += triangle == seed && seed->kind == TRIANGLE_OPEN;
  }
  for (Triangle *triangle = t->triangles; triangle < t->triangles + count; triangle++) {
    if (volume[triangle->shell] < 0) triangle_flip(triangle);
    triangle->inverted = volume[triangle->shell] * agreeing[triangle->shell] < 0;
  }
}

MeshFaults shells_find(Triangle *triangles, uint32_t count, const uint32_t *joined) {
  size_t edge_count = 3 * (size_t)count;
  g_autofree uint32_t *edges = host_sequence(edge_count), *keys = g_new(uint32_t, edge_count);
  g_autofree bool *flipped = g_new0(bool, count), *begins_group = g_new(bool, edge_count);
  g_autofree int *balance = g_new0(int, count);
  Topology t = {triangles, joined, keys, flipped, balance};
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t *v = joined + 3 * (size_t)i;
    triangles[i].shell = NONE;
    /* A sliver with three corners in a row has no area either, but holds its shell together. */
    triangles[i].kind = v[0] == v[1] || v[1] == v[2] || v[2] == v[0] ? TRIANGLE_IGNORED : TRIANGLE_CLOSED;
    t.faults.degenerate += vec_length(triangle_area(&triangles[i])) == 0;
  }
  for (int pass = 0; pass < 2; pass++) {
#pragma omp parallel for
    for (size_t i = 0; i < edge_count; i++) keys[i] = edge_end(&t, edges[i], pass);
    host_sort(keys, edges, edge_count);
  }
  memset(t.partner, 0xff, edge_count * sizeof *t.partner);
  edge_count = drop_ignored_edges(&t, edges, begins_group, edge_count);
  for_each_group(&t, edges, begins_group, edge_count, ignore_duplicates);
  if (t.faults.duplicates) edge_count = drop_ignored_edges(&t, edges, begins_group, edge_count);
  for_each_group(&t, edges, begins_group, edge_count, pair_up);
  grow_shells(&t, count);
  for_each_group(&t, edges, begins_group, edge_count, find_rims);
  wind_shells(&t, count);
  return t.faults;
}
