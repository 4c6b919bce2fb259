#include "geometry/passage/flood.h"

enum { FIRST_CHILD = 8 }; /* above every CubeState */

static uint32_t *node_of(const Flood *flood, Cube cube) { return &g_array_index(flood->nodes, uint32_t, cube.node); }

static Cube child_of(Cube cube, uint32_t first, int k) {
  Cube child = {.size = cube.size / 2, .node = first + (uint32_t)k};
  for (int a = 0; a < 3; a++) child.low[a] = cube.low[a] + (k >> a & 1) * child.size;
  return child;
}

static bool separates(Vec axis, const Vec corner[3], double half) {
  const double reach = half * (fabs(axis.at[0]) + fabs(axis.at[1]) + fabs(axis.at[2]));
  const double a = vec_dot(axis, corner[0]), b = vec_dot(axis, corner[1]), c = vec_dot(axis, corner[2]);
  return (a > reach && b > reach && c > reach) || (a < -reach && b < -reach && c < -reach);
}

/* A triangle and a cube are apart only if one of 13 axes separates them (Akenine-Möller 2001). */
static bool touches(const Triangle *t, Cube cube) {
  const Vec centre = cube_centre(cube);
  const Vec corner[3] = {vec_sub(t->corner[0], centre), vec_sub(t->corner[1], centre), vec_sub(t->corner[2], centre)};
  const double half = cube.size / 2.0 + 1e-9;
  if (separates(triangle_area(t), corner, half)) return false;
  for (int a = 0; a < 3; a++) {
    const Vec axis = vec(a == 0, a == 1, a == 2);
    if (separates(axis, corner, half)) return false;
    for (int k = 0; k < 3; k++)
      if (separates(vec_cross(axis, vec_sub(corner[(k + 1) % 3], corner[k])), corner, half)) return false;
  }
  return true;
}

/* `near` is a stack of triangles' indices. Those from `first` on touch the cube's parent. */
static void divide(Flood *flood, const Mesh *mesh, Cube cube, GArray *near, guint first) {
  const guint end = near->len;
  for (guint i = first; i < end && (cube.size > 1 || near->len == end); i++) {
    const uint32_t index = g_array_index(near, uint32_t, i);
    if (touches(&mesh->triangles[index], cube)) g_array_append_val(near, index);
  }
  if (near->len == end || cube.size == 1) {
    *node_of(flood, cube) = near->len == end ? CUBE_DRY : CUBE_TOUCHED;
  } else {
    const uint32_t children = *node_of(flood, cube) = flood->nodes->len;
    g_array_set_size(flood->nodes, children + 8);
    for (int k = 0; k < 8; k++) divide(flood, mesh, child_of(cube, children, k), near, end);
  }
  g_array_set_size(near, end);
}

Flood flood_create(const Mesh *mesh) {
  Flood flood = {g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), FIRST_CHILD), {.size = 1}, mesh->tree[1]};
  for (int a = 0; a < 3; a++) {
    flood.root.low[a] = (int)floor(flood.walls.low.at[a]) - 2;
    while (flood.root.low[a] + flood.root.size < flood.walls.high.at[a] + 4) flood.root.size *= 2;
  }
  g_autoptr(GArray) near = g_array_new(false, false, sizeof(uint32_t));
  for (uint32_t t = 0; t < mesh->count; t++) g_array_append_val(near, t);
  divide(&flood, mesh, flood.root, near, 0);
  return flood;
}

void flood_free(Flood *flood) { g_clear_pointer(&flood->nodes, g_array_unref); }

static bool descend(const Flood *flood, Cube cube, const Bounds *box, bool (*visit)(Cube, void *), void *context) {
  const uint32_t node = *node_of(flood, cube);
  if (node < FIRST_CHILD) return node != CUBE_TOUCHED && visit(cube, context);
  const Vec centre = cube_centre(cube);
  int upper = 0, lower = 0; /* a bit for each axis along which the box reaches into that half */
  for (int a = 0; a < 3; a++) {
    upper |= (box->high.at[a] >= centre.at[a]) << a;
    lower |= (box->low.at[a] < centre.at[a]) << a;
  }
  for (int k = 0; k < 8; k++)
    if (((k & upper) | (~k & lower)) == 7 && descend(flood, child_of(cube, node, k), box, visit, context)) return true;
  return false;
}

bool flood_visit(const Flood *flood, Bounds box, bool (*visit)(Cube cube, void *context), void *context) {
  const Bounds all = cube_bounds(flood->root);
  return bounds_overlap(&all, &box) && descend(flood, flood->root, &box, visit, context);
}

typedef struct {
  Cube cube;
  guint from; /* the step that led here */
} Step;

typedef struct {
  Flood *flood;
  GArray *steps; /* Step, in the order in which the leaves were wetted */
  guint current;
} Front;

static bool wet(Cube cube, void *context) {
  Front *front = context;
  if (flood_is_wet(front->flood, cube)) return false;
  *node_of(front->flood, cube) = CUBE_WET;
  g_array_append_vals(front->steps, &(Step){cube, front->current}, 1);
  return false;
}

static GArray *way_to(const GArray *steps, guint last) {
  GArray *way = g_array_new(false, false, sizeof(Vec));
  for (guint i = last;; i = g_array_index(steps, Step, i).from) {
    const Vec centre = cube_centre(g_array_index(steps, Step, i).cube);
    g_array_prepend_val(way, centre);
    if (i == 0) return way;
  }
}

GArray *flood_from(Flood *flood, Cube start) {
  g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
  Front front = {flood, steps};
  for (wet(start, &front); front.current < steps->len; front.current++) {
    const Bounds centres = bounds_grown(cube_bounds(g_array_index(steps, Step, front.current).cube), -0.5);
    if (!bounds_contain(flood->walls, centres)) return way_to(steps, front.current);
    for (int face = 0; face < 6; face++) {
      const int a = face / 2;
      Bounds beyond = centres;
      beyond.low.at[a] = beyond.high.at[a] = face % 2 ? centres.high.at[a] + 1 : centres.low.at[a] - 1;
      flood_visit(flood, beyond, wet, &front);
    }
  }
  return NULL;
}
