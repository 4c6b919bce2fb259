#include "geometry/bvh.h"

#include "base/portable.h"

enum { LEAF_TRIANGLES = 4 };

/* The sort moves these small keys instead of whole triangles. */
typedef struct {
  float centre[3];
  uint32_t triangle;
} SortKey;

/* Partitions the keys about `middle` by Hoare's selection: no key before it lies further along the axis than a key from
 * it on. */
static void partition_keys(SortKey *keys, ptrdiff_t count, ptrdiff_t middle, int axis) {
  for (ptrdiff_t low = 0, high = count - 1; low < high;) {
    const float pivot =
        keys[low + (ptrdiff_t)(mix_bits((uint64_t)(low + high)) % (uint64_t)(high - low + 1))].centre[axis];
    ptrdiff_t i = low, j = high;
    while (i <= j) {
      while (keys[i].centre[axis] < pivot) i++;
      while (keys[j].centre[axis] > pivot) j--;
      if (i > j) break;
      const SortKey moved = keys[i];
      keys[i++] = keys[j];
      keys[j--] = moved;
    }
    if (j < middle) low = i;
    if (middle < i) high = j;
  }
}

/* Sorts the node that covers `leaves` leaves from `first` on. Its triangles are halved across the longest side of the
 * box around their centres. */
static void sort_node(const Mesh *mesh, SortKey *keys, uint32_t first, uint32_t leaves) {
  if (leaves == 1) return;
  const size_t start = mesh_leaf_start(mesh, first), end = mesh_leaf_start(mesh, first + leaves);
  Bounds bounds = bounds_empty();
  for (const SortKey *key = keys + start; key < keys + end; key++)
    bounds_include(&bounds, vec(key->centre[0], key->centre[1], key->centre[2]));
  const Vec extent = vec_sub(bounds.high, bounds.low);
  int axis = extent.at[1] > extent.at[0];
  if (extent.at[2] > extent.at[axis]) axis = 2;
  partition_keys(keys + start, (ptrdiff_t)(end - start), (ptrdiff_t)(mesh_leaf_start(mesh, first + leaves / 2) - start),
                 axis);
#pragma omp task if (end - start > 10000)
  sort_node(mesh, keys, first, leaves / 2);
  sort_node(mesh, keys, first + leaves / 2, leaves / 2);
}

static void sort_triangles(Mesh *mesh) {
  g_autofree SortKey *keys = g_new(SortKey, mesh->count);
  for (uint32_t t = 0; t < mesh->count; t++) {
    const Vec centre = triangle_centre(&mesh->triangles[t]);
    keys[t] = (SortKey){{(float)centre.at[0], (float)centre.at[1], (float)centre.at[2]}, t};
  }
#pragma omp parallel
#pragma omp single
  sort_node(mesh, keys, mesh->leaves, mesh->leaves);
  g_autofree Triangle *unsorted = mesh->triangles;
  mesh->triangles = g_new(Triangle, mesh->count);
#pragma omp parallel for
  for (uint32_t t = 0; t < mesh->count; t++) mesh->triangles[t] = unsorted[keys[t].triangle];
}

static void bound_nodes(Mesh *mesh) {
  mesh->tree = g_new(Bounds, 2 * (size_t)mesh->leaves);
  for (uint32_t node = 2 * mesh->leaves - 1; node > 0; node--) {
    Bounds *bounds = &mesh->tree[node];
    *bounds = bounds_empty();
    if (node < mesh->leaves)
      *bounds = bounds_around(mesh->tree[node + node], mesh->tree[node + node + 1]);
    else
      for (size_t t = mesh_leaf_start(mesh, node); t < mesh_leaf_start(mesh, node + 1); t++)
        *bounds = bounds_around(*bounds, triangle_bounds(&mesh->triangles[t]));
  }
}

void mesh_build_tree(Mesh *mesh) {
  for (mesh->leaves = 1; mesh->leaves * LEAF_TRIANGLES < mesh->count;) mesh->leaves *= 2;
  sort_triangles(mesh);
  bound_nodes(mesh);
}

/* Searches the tree depth first, and visits the triangles of each leaf whose bounds meet the probe. The probe is in
 * the original's coordinates. */
static inline void traverse(const Mesh *zoomed, bool (*meets)(const Bounds *, const void *), const void *probe,
                            void (*visit)(const Triangle *, void *), void *context) {
  const Mesh *mesh = mesh_original(zoomed);
  uint32_t pending[64] = {1};
  for (int count = 1; count > 0;) {
    const uint32_t node = pending[--count];
    if (!meets(&mesh->tree[node], probe)) continue;
    if (node < mesh->leaves) {
      pending[count++] = 2 * node + 1;
      pending[count++] = 2 * node;
      continue;
    }
    for (size_t t = mesh_leaf_start(mesh, node); t < mesh_leaf_start(mesh, node + 1); t++) {
      const Triangle triangle = mesh_triangle(zoomed, t);
      visit(&triangle, context);
    }
  }
}

static bool meets_box(const Bounds *bounds, const void *box) { return bounds_overlap(bounds, box); }

void mesh_visit(const Mesh *mesh, const Bounds *box, void (*visit)(const Triangle *, void *), void *context) {
  traverse(mesh, meets_box, &(Bounds){mesh_to_original(mesh, box->low), mesh_to_original(mesh, box->high)}, visit,
           context);
}

/* The slab test of a ray against a box. Each component of the ray's step has been replaced by its reciprocal. */
static bool meets_ray(const Bounds *bounds, const void *probe) {
  const Ray *ray = probe;
  double low = ray->low, high = ray->high;
  for (int a = 0; a < 3; a++) {
    const double from = (bounds->low.at[a] - 1e-7 - ray->start.at[a]) * ray->step.at[a],
                 to = (bounds->high.at[a] + 1e-7 - ray->start.at[a]) * ray->step.at[a];
    low = MAX(low, MIN(from, to));
    high = MIN(high, MAX(from, to));
  }
  return low <= high;
}

void mesh_visit_ray(const Mesh *mesh, const Ray *ray, void (*visit)(const Triangle *, void *), void *context) {
  Ray inverted = *ray;
  inverted.start = mesh_to_original(mesh, ray->start);
  for (int a = 0; a < 3; a++)
    inverted.step.at[a] = ray->step.at[a] == 0 ? 1e100 : (mesh->original ? mesh->zoom : 1) / ray->step.at[a];
  traverse(mesh, meets_ray, &inverted, visit, context);
}

enum { SMALLEST_GROUP = 64 }; /* in leaves of the tree; asking about fewer would cost more than it saves */

/* The triangles under a node lie together, so those that are kept move up in their order. */
void mesh_keep_part(Mesh *mesh, bool (*is_needed)(Bounds bounds, const void *context), const void *context) {
  const uint32_t leaves = MIN(mesh->leaves, SMALLEST_GROUP), groups = mesh->leaves / leaves;
  size_t kept = 0;
  for (uint32_t node = groups; node < 2 * groups; node++) {
    const size_t first = mesh_leaf_start(mesh, node * leaves),
                 count = mesh_leaf_start(mesh, (node + 1) * leaves) - first;
    if (!count || !is_needed(mesh->tree[node], context)) continue;
    memmove(mesh->triangles + kept, mesh->triangles + first, count * sizeof(Triangle));
    kept += count;
  }
  if (kept == mesh->count) return;
  mesh->count = (uint32_t)kept;
  g_free(mesh->tree);
  g_clear_pointer(&mesh->dipoles, g_free);
  mesh_build_tree(mesh);
}

typedef struct {
  Ray ray;
  MeshHit first;
} HitSearch;

static void note_hit(const Triangle *triangle, void *context) {
  HitSearch *search = context;
  const Ray *ray = &search->ray;
  double t;
  if (triangle_crossing(triangle, ray->start, ray->step, 1e-9, &t) && t >= ray->low && t <= ray->high &&
      t < search->first.t)
    search->first = (MeshHit){t, triangle_area(triangle)};
}

MeshHit mesh_first_hit(const Mesh *mesh, Ray ray) {
  HitSearch search = {ray, {INFINITY}};
  mesh_visit_ray(mesh, &ray, note_hit, &search);
  return search.first;
}
