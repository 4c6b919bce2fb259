#include "geometry/mesh.h"

#include "geometry/topology/winding.h"

enum { MOST_TESTED = 32 }; /* the most triangles of a shell that are tested; all must lie within the other shell */

typedef struct {
  Bounds bounds;
  uint32_t triangles, seen, tested; /* counts of its triangles */
  bool inverted, is_cavity;
  GHashTable *around; /* the shells that enclose all its tested triangles, or NULL before the first test */
} Shell;

typedef struct {
  Ray ray;
  uint32_t own;        /* the shell that the ray starts on */
  GHashTable *crossed; /* the other closed shells that the ray has crossed an odd number of times */
} ParityRay;

static void note_crossing(const Triangle *triangle, void *context) {
  ParityRay *parity = context;
  double t;
  if (triangle->kind != TRIANGLE_CLOSED || triangle->shell == parity->own ||
      !triangle_crossing(triangle, parity->ray.start, parity->ray.step, 0, &t) || t <= 0)
    return;
  if (!g_hash_table_remove(parity->crossed, GUINT_TO_POINTER(triangle->shell)))
    g_hash_table_add(parity->crossed, GUINT_TO_POINTER(triangle->shell));
}

static gboolean is_missing(gpointer shell, G_GNUC_UNUSED gpointer value, gpointer set) {
  return !g_hash_table_contains(set, shell);
}

/* Casts a ray from one triangle of a shell, and narrows `around` to the shells that enclose that triangle. The ray is
 * skew, so that it passes through no edge of a regular mesh. */
static void test_triangle(const Mesh *mesh, const Triangle *triangle, Shell *shell) {
  ParityRay parity = {
      {triangle_centre(triangle), vec(1, G_SQRT2, G_E), 0, INFINITY}, triangle->shell, g_hash_table_new(NULL, NULL)};
  mesh_visit_ray(mesh, &parity.ray, note_crossing, &parity);
  if (shell->around) {
    g_hash_table_foreach_remove(parity.crossed, is_missing, shell->around);
    g_hash_table_unref(shell->around);
  }
  shell->around = parity.crossed;
  shell->tested++;
}

static double diagonal(const Shell *shell) { return vec_length(vec_sub(shell->bounds.high, shell->bounds.low)); }

static bool fits_in(const Shell *inner, const Shell *outer) {
  return bounds_contain(outer->bounds, inner->bounds) && diagonal(inner) < diagonal(outer);
}

/* A shell is a cavity if it is wound against the outermost shell around it. So an island in a cavity is solid again. */
static bool is_cavity(const Shell *shell, GHashTable *shells) {
  const Shell *outermost = shell;
  GHashTableIter each;
  g_hash_table_iter_init(&each, shell->around);
  for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);) {
    const Shell *outer = g_hash_table_lookup(shells, name);
    if (fits_in(shell, outer) && diagonal(outer) > diagonal(outermost)) outermost = outer;
  }
  return outermost->inverted != shell->inverted;
}

static bool has_both_windings(const Mesh *mesh) {
  bool seen[2] = {false, false};
  for (const Triangle *t = mesh->triangles; t < mesh->triangles + mesh->count; t++)
    seen[t->inverted] |= t->kind == TRIANGLE_CLOSED;
  return seen[0] && seen[1];
}

static void shell_free(gpointer shell) {
  g_hash_table_unref(((Shell *)shell)->around);
  g_free(shell);
}

static Shell *shell_of(GHashTable *shells, const Triangle *triangle) {
  Shell *shell = g_hash_table_lookup(shells, GUINT_TO_POINTER(triangle->shell));
  if (shell) return shell;
  shell = g_memdup2(&(Shell){bounds_empty(), .inverted = triangle->inverted}, sizeof *shell);
  g_hash_table_insert(shells, GUINT_TO_POINTER(triangle->shell), shell);
  return shell;
}

/* Marks the triangles of cavities, and flips them to face into the cavity. A closed shell is a cavity if it lies within
 * another that the file winds the other way. A shell that is wound the same way is a part buried in the other. */
static void find_cavities(Mesh *mesh) {
  if (!has_both_windings(mesh)) return;
  g_autoptr(GHashTable) shells = g_hash_table_new_full(NULL, NULL, NULL, shell_free);
  Triangle *end = mesh->triangles + mesh->count;
  for (const Triangle *t = mesh->triangles; t < end; t++) {
    if (t->kind != TRIANGLE_CLOSED) continue;
    Shell *shell = shell_of(shells, t);
    shell->bounds = bounds_around(shell->bounds, triangle_bounds(t));
    shell->triangles++;
  }
  for (const Triangle *t = mesh->triangles; t < end; t++) {
    if (t->kind != TRIANGLE_CLOSED) continue;
    Shell *shell = shell_of(shells, t);
    /* The tested triangles are spread evenly over the shell. */
    const bool is_due = (uint64_t)shell->seen * MOST_TESTED >= (uint64_t)shell->tested * shell->triangles;
    if (is_due && (!shell->around || g_hash_table_size(shell->around))) test_triangle(mesh, t, shell);
    shell->seen++;
    if (shell->seen == shell->triangles) shell->is_cavity = is_cavity(shell, shells);
  }
  for (Triangle *t = mesh->triangles; t < end; t++) {
    t->in_cavity = t->kind == TRIANGLE_CLOSED && shell_of(shells, t)->is_cavity;
    if (t->in_cavity) triangle_flip(t);
  }
}

MeshFaults mesh_find_shells(Stl *stl, Triangle **triangles) {
  Vec *corners = (Vec *)(void *)stl->corners->data;
  g_autofree uint32_t *joined = weld(corners, stl->corners->len);
  *triangles = g_new(Triangle, stl->solid_of->len);
  for (uint32_t t = 0; t < stl->solid_of->len; t++) {
    (*triangles)[t] = (Triangle){.index = t, .solid = (uint16_t)g_array_index(stl->solid_of, uint32_t, t)};
    memcpy((*triangles)[t].corner, corners + 3 * (size_t)t, 3 * sizeof(Vec));
  }
  return shells_find(*triangles, stl->solid_of->len, joined);
}

Mesh *mesh_create(Stl *stl) {
  Mesh *mesh = g_new0(Mesh, 1);
  mesh->count = mesh->from_file = stl->solid_of->len;
  mesh->faults = mesh_find_shells(stl, &mesh->triangles);
  mesh_build_tree(mesh);
  find_cavities(mesh);
  if (!mesh->faults.open_shells) return mesh;
  winding_face_outwards(mesh);
  winding_prepare(mesh);
  return mesh;
}

Mesh *mesh_scaled(const Mesh *mesh, double factor, Vec shift) {
  const Mesh scaled = {.from_file = mesh->from_file,
                       .faults = mesh->faults,
                       .original = mesh_original(mesh),
                       .zoom = factor * (mesh->original ? mesh->zoom : 1),
                       .shift = vec_along(shift, mesh->shift, factor)};
  return g_memdup2(&scaled, sizeof scaled);
}

void mesh_add(Mesh *mesh, const Triangle *triangles, uint32_t count) {
  mesh->triangles = g_renew(Triangle, mesh->triangles, (size_t)mesh->count + count);
  memcpy(mesh->triangles + mesh->count, triangles, count * sizeof *triangles);
  mesh->count += count;
  g_free(mesh->tree);
  g_clear_pointer(&mesh->dipoles, g_free);
  mesh_build_tree(mesh);
  if (mesh->faults.open_shells) winding_prepare(mesh);
}

void mesh_free(Mesh *mesh) {
  if (!mesh) return;
  g_free(mesh->triangles);
  g_free(mesh->tree);
  g_free(mesh->dipoles);
  g_free(mesh);
}
