#include "geometry/tessellate.h"

enum { MOST_ACROSS = 200, LEAST_ROUND = 12 }; /* limits on the quads along a side of a shape */

static void add_triangle(GArray *corners, Vec a, Vec b, Vec c, bool reversed) {
  const Vec triangle[] = {a, reversed ? c : b, reversed ? b : c};
  g_array_append_vals(corners, triangle, 3);
}

static void add_quad(GArray *corners, const Vec quad[4], bool reversed) {
  add_triangle(corners, quad[0], quad[1], quad[3], reversed);
  add_triangle(corners, quad[0], quad[3], quad[2], reversed);
}

void tessellate_square(GArray *corners, Vec middle, Vec normal) {
  const Vec u = vec(normal.at[2], normal.at[0], normal.at[1]), v = vec_cross(normal, u);
  Vec quad[4];
  for (int k = 0; k < 4; k++) quad[k] = vec_along(vec_along(middle, u, (k & 1) - 0.5), v, (k >> 1) - 0.5);
  add_quad(corners, quad, false);
}

static void add_mesh(GArray *corners, const Mesh *mesh, bool reversed) {
  const Mesh *original = mesh_original(mesh);
  g_autofree uint32_t *in_file_order = g_new0(uint32_t, original->count);
  for (uint32_t i = 0; i < original->count; i++) in_file_order[original->triangles[i].index] = i;
  for (uint32_t i = 0; i < mesh->from_file; i++) {
    const Triangle t = mesh_triangle(mesh, in_file_order[i]);
    add_triangle(corners, t.corner[0], t.corner[1], t.corner[2], reversed);
  }
}

/* A shape is drawn as a box in its own frame, which is then projected onto the sphere or the cylinder. */
typedef struct {
  const Body *body;
  Vec origin, axis[3];
  Bounds box;
  int round_axes; /* how many of the first axes are round: 0 for a box, 2 for a cylinder, 3 for a sphere */
} ShapeFrame;

static ShapeFrame frame_of(const Shape *shape, const int cells[3], bool is_whole) {
  const Body *body = shape->body;
  ShapeFrame frame = {body, vec(0, 0, 0), {vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1)}, shape->box, 0};
  if (body->shape != SHAPE_BOX) {
    frame.origin = body->center;
    frame.box = bounds_grown((Bounds){0}, body->radius);
    frame.round_axes = body->shape == SHAPE_SPHERE ? 3 : 2;
  }
  if (body->shape == SHAPE_CYLINDER) {
    frame.axis[2] = body->axis;
    frame.axis[0] = vec_unit(vec_cross(frame.axis[fabs(body->axis.at[0]) > 0.5], body->axis));
    frame.axis[1] = vec_cross(body->axis, frame.axis[0]);
    frame.box.high.at[2] = body->length > 0 ? body->length / 2 : INFINITY;
    frame.box.low.at[2] = -frame.box.high.at[2];
  }
  Bounds domain = bounds_empty();
  for (int corner = 0; corner < 8; corner++) {
    Vec own = vec_sub(shape->origin, frame.origin);
    for (int a = 0; a < 3; a++) own = vec_along(own, shape->along[a], corner >> a & 1 ? cells[a] + 2 : -3);
    bounds_include(&domain, vec(vec_dot(own, frame.axis[0]), vec_dot(own, frame.axis[1]), vec_dot(own, frame.axis[2])));
  }
  for (int a = frame.round_axes; a < 3; a++) {
    if (is_whole && isfinite(frame.box.high.at[a]) &&
        (a < 2 || body->shape != SHAPE_BOX || body->max.at[2] > body->min.at[2]))
      continue;
    frame.box.low.at[a] = MAX(frame.box.low.at[a], domain.low.at[a]);
    frame.box.high.at[a] = MIN(frame.box.high.at[a], domain.high.at[a]);
  }
  return frame;
}

/* Returns the point at these fractions of the box's sides, projected onto the shape, in the body's coordinates. */
static Vec frame_point(const ShapeFrame *frame, Vec fraction) {
  Vec local, point = frame->origin;
  double square = 0, round = 0;
  for (int a = 0; a < 3; a++) {
    local.at[a] = frame->box.low.at[a] + fraction.at[a] * (frame->box.high.at[a] - frame->box.low.at[a]);
    if (a >= frame->round_axes) continue;
    square = MAX(square, fabs(local.at[a]));
    round = hypot(round, local.at[a]);
  }
  for (int a = 0; a < 3; a++)
    point = vec_along(point, frame->axis[a], local.at[a] * (a < frame->round_axes && round > 0 ? square / round : 1));
  return point;
}

static void add_shape(GArray *corners, const Shape *shape, const Units *units, const int cells[3], bool reversed,
                      bool is_whole) {
  const ShapeFrame frame = frame_of(shape, cells, is_whole);
  int count[3];
  for (int a = 0; a < 3; a++) {
    const double across = ceil((frame.box.high.at[a] - frame.box.low.at[a]) / shape->cell);
    count[a] = (int)CLAMP(across, a < frame.round_axes ? LEAST_ROUND : 1, MOST_ACROSS);
  }
  for (int face = 0; face < 6; face++) {
    const int axis = face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (int i = 0; i < count[u] * count[v]; i++) {
      const int row = i / count[u], column = i % count[u];
      Vec quad[4], fraction;
      for (int k = 0; k < 4; k++) {
        fraction.at[axis] = face % 2;
        fraction.at[u] = (double)(column + (k & 1)) / count[u];
        fraction.at[v] = (double)(row + (k >> 1)) / count[v];
        quad[k] = body_to_lattice(shape->body, units, frame_point(&frame, fraction));
      }
      add_quad(corners, quad, reversed == face % 2);
    }
  }
}

static void add_copies(GArray *corners, const Obstacle *obstacle, const Units *units, const int cells[3]) {
  for (guint i = 0; obstacle->shifts && i < obstacle->shifts->len; i++) {
    Units shifted = *units; /* a copy is the shape on a lattice that is shifted the other way */
    shifted.origin = vec_along(units->origin, g_array_index(obstacle->shifts, Vec, i), -units->spacing);
    const Shape shape = shape_create(obstacle->body, &shifted);
    add_shape(corners, &shape, &shifted, cells, obstacle->holds_fluid, false);
  }
}

void tessellate_whole_shape(GArray *corners, const Body *body, const Units *units, const int cells[3]) {
  Shape shape = shape_create(body, units);
  if (body->shape == SHAPE_BOX) shape.cell = INFINITY;
  add_shape(corners, &shape, units, cells, false, true);
}

void tessellate_obstacle(GArray *corners, const Obstacle *obstacle, const Units *units, const int cells[3]) {
  if (!obstacle->mesh) {
    add_copies(corners, obstacle, units, cells);
    return;
  }
  add_mesh(corners, obstacle->mesh, obstacle->holds_fluid);
  if (obstacle->body->sheet) add_mesh(corners, obstacle->mesh, true);
}
