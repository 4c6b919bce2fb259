#include "geometry/interior.h"

#include "geometry/topology/winding.h"

/* Away from the surface the winding number is smooth, so it is evaluated only at the ends of stretches of this many
 * cells. */
enum { STRETCH = 8 };

typedef struct {
  double at;      /* the x of the crossing */
  uint32_t shell; /* UINT32_MAX for all open shells */
  uint16_t solid;
  bool enters, in_cavity;
} Crossing;

typedef struct {
  Ray ray;
  GArray *crossings;
} Scanline;

static void note_crossing(const Triangle *triangle, void *context) {
  Scanline *line = context;
  double at;
  if (triangle->kind == TRIANGLE_IGNORED || !triangle_crossing(triangle, line->ray.start, line->ray.step, 0, &at))
    return;
  const Crossing crossing = {at, triangle->kind == TRIANGLE_OPEN ? UINT32_MAX : triangle->shell, triangle->solid,
                             triangle_area(triangle).at[0] < 0, triangle->in_cavity};
  g_array_append_val(line->crossings, crossing);
}

static int by_shell_then_place(const void *a, const void *b) {
  const Crossing *first = a, *second = b;
  if (first->shell != second->shell) return first->shell < second->shell ? -1 : 1;
  return (first->at > second->at) - (first->at < second->at);
}

/* Returns how many of the sorted crossings lie before x = `at`. */
static size_t crossings_before(const Crossing *crossings, size_t count, double at) {
  size_t before = 0;
  while (before < count && crossings[before].at < at) before++;
  return before;
}

/* Marks the cells at which the open shells' winding number exceeds 1/2. Each takes the solid of the last crossing
 * before it, or else of the first. A stretch is uniform if no surface crosses it and both ends are clearly on one
 * side. */
static void fill_open(const Mesh *mesh, int dimensions, Vec row, const Crossing *crossings, size_t crossing_count,
                      const int *x, int count, uint16_t *inside) {
  double ends[2] = {0, 0};
  bool is_uniform = false;
  for (int i = 0, start = INT_MIN; i < count; i++) {
    if (inside[i]) continue;
    if (x[i] - x[i] % STRETCH != start) {
      const bool follows = x[i] - x[i] % STRETCH == start + STRETCH;
      start = x[i] - x[i] % STRETCH;
      ends[0] = follows ? ends[1] : winding_number(mesh, vec(start, row.at[1], row.at[2]), dimensions);
      ends[1] = winding_number(mesh, vec(start + STRETCH, row.at[1], row.at[2]), dimensions);
      is_uniform = (MAX(ends[0], ends[1]) < 0.15 || MIN(ends[0], ends[1]) > 0.85) &&
                   crossings_before(crossings, crossing_count, start) ==
                       crossings_before(crossings, crossing_count, start + STRETCH);
    }
    if ((is_uniform ? ends[0] : winding_number(mesh, vec(x[i], row.at[1], row.at[2]), dimensions)) <= 0.5) continue;
    const size_t before = crossings_before(crossings, crossing_count, x[i]);
    inside[i] = 1 + (crossing_count ? crossings[MAX(before, 1) - 1].solid : 0);
  }
}

void mesh_interior(const Mesh *mesh, int dimensions, Vec row, const int *x, int count, uint16_t *inside) {
  g_autoptr(GArray) found = g_array_sized_new(false, false, sizeof(Crossing), 16);
  Scanline line = {{vec(0, row.at[1], row.at[2]), vec(1, 0, 0), -INFINITY, INFINITY}, found};
  mesh_visit_ray(mesh, &line.ray, note_crossing, &line);
  g_array_sort(found, by_shell_then_place);
  memset(inside, 0, (size_t)count * sizeof *inside);
  /* A closed shell's winding number is an integer, which its crossings count exactly. */
  const Crossing *c = (const Crossing *)(void *)found->data, *end = c + found->len;
  g_autofree int *depth = g_new0(int, count); /* the number of shells around a cell, less the cavities */
  for (int winding = 0; c < end && c->shell != UINT32_MAX; c++) {
    winding = c + 1 < end && c[1].shell == c->shell ? winding + (c->enters ? 1 : -1) : 0;
    for (int i = 0; i < count && winding; i++) {
      if (!(x[i] > c->at && x[i] < c[1].at)) continue;
      depth[i] += c->in_cavity ? -1 : 1;
      if (!c->in_cavity) inside[i] = 1 + c->solid;
    }
  }
  for (int i = 0; i < count; i++)
    if (depth[i] <= 0) inside[i] = 0;
  if (mesh->faults.open_shells) fill_open(mesh, dimensions, row, c, (size_t)(end - c), x, count, inside);
}
