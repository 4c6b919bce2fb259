#include "geometry/shape.h"

#define ENDLESS_CELLS 1e8 /* the half-length of a body that has no end */

static double radians(double degrees) { return degrees * G_PI / 180; }

Vec body_to_lattice(const Body *body, const Units *units, Vec point) {
  for (int a = 0; a < 3; a++) point.at[a] *= body->scale.at[a];
  for (int a = 0; a < 3; a++) point = vec_turn(point, a, radians(body->rotate.at[a]));
  return units_to_lattice(units, vec_add(point, body->translate));
}

Vec body_axis(const Body *body, const Units *units, Vec axis) {
  return vec_unit(vec_sub(body_to_lattice(body, units, axis), body_to_lattice(body, units, vec(0, 0, 0))));
}

static Vec unrotate_and_unscale(const Body *body, Vec v) {
  for (int a = 2; a >= 0; a--) v = vec_turn(v, a, -radians(body->rotate.at[a]));
  for (int a = 0; a < 3; a++) v.at[a] /= body->scale.at[a];
  return v;
}

static double half_length(const Shape *shape) {
  return shape->body->length > 0 ? shape->body->length / 2 : ENDLESS_CELLS * shape->cell;
}

static Bounds own_box(const Shape *shape, int dimensions) {
  const Body *body = shape->body;
  Bounds box = {body->min, body->max};
  if (body->shape == SHAPE_BOX && dimensions == 2) {
    box.low.at[2] = -ENDLESS_CELLS * shape->cell;
    box.high.at[2] = ENDLESS_CELLS * shape->cell;
  }
  for (int a = 0; a < 3 && body->shape != SHAPE_BOX; a++) {
    const double axial = body->shape == SHAPE_CYLINDER ? fabs(body->axis.at[a]) : 0;
    const double reach = axial * half_length(shape) + body->radius * sqrt(MAX(0, 1 - axial * axial));
    box.low.at[a] = body->center.at[a] - reach;
    box.high.at[a] = body->center.at[a] + reach;
  }
  return box;
}

Shape shape_create(const Body *body, const Units *units) {
  Shape shape = {.body = body, .bounds = bounds_empty()};
  shape.origin = unrotate_and_unscale(body, vec_sub(units_to_point(units, vec(0, 0, 0)), body->translate));
  for (int a = 0; a < 3; a++) {
    shape.along[a] = unrotate_and_unscale(body, vec_scale(vec(a == 0, a == 1, a == 2), units->spacing));
    shape.cell = MAX(shape.cell, units->spacing / body->scale.at[a]);
  }
  shape.box = own_box(&shape, units->dimensions);
  for (int corner = 0; corner < 8; corner++) {
    Vec point;
    for (int a = 0; a < 3; a++) point.at[a] = corner >> a & 1 ? shape.box.high.at[a] : shape.box.low.at[a];
    bounds_include(&shape.bounds, body_to_lattice(body, units, point));
  }
  return shape;
}

static Vec own_step(const Shape *shape, Vec step) {
  Vec own = vec(0, 0, 0);
  for (int a = 0; a < 3; a++) own = vec_along(own, shape->along[a], step.at[a]);
  return own;
}

/* Returns the part of a vector across a cylinder's axis. For a sphere it is the whole vector. */
static Vec radial(const Body *body, Vec v) {
  return body->shape == SHAPE_CYLINDER ? vec_along(v, body->axis, -vec_dot(v, body->axis)) : v;
}

bool shape_contains(const Shape *shape, Vec point, double margin) {
  const Body *body = shape->body;
  const Vec own = vec_add(shape->origin, own_step(shape, point)), offset = vec_sub(own, body->center);
  margin *= shape->cell;
  if (body->shape == SHAPE_BOX) {
    const Bounds grown = bounds_grown(shape->box, margin), here = {own, own};
    return bounds_overlap(&grown, &here);
  }
  if (body->shape == SHAPE_CYLINDER && fabs(vec_dot(offset, body->axis)) > half_length(shape) + margin) return false;
  return vec_length(radial(body, offset)) <= body->radius + margin;
}

void clip_to_slab(double start, double step, double low, double high, double stretch[2]) {
  if (step == 0) {
    if (start < low || start > high) stretch[1] = -INFINITY;
    return;
  }
  stretch[0] = MAX(stretch[0], ((step > 0 ? low : high) - start) / step);
  stretch[1] = MIN(stretch[1], ((step > 0 ? high : low) - start) / step);
}

static void clip_to_radius(Vec start, Vec step, double radius, double stretch[2]) {
  const double speed_squared = vec_dot(step, step),
               nearest = speed_squared > 0 ? -vec_dot(start, step) / speed_squared : 0;
  const Vec closest = vec_along(start, step, nearest);
  const double depth_squared = radius * radius - vec_dot(closest, closest);
  if (depth_squared <= 0) stretch[1] = -INFINITY;
  if (depth_squared <= 0 || speed_squared == 0) return;
  stretch[0] = MAX(stretch[0], nearest - sqrt(depth_squared / speed_squared));
  stretch[1] = MIN(stretch[1], nearest + sqrt(depth_squared / speed_squared));
}

bool shape_crossing(const Shape *shape, Vec start, Vec step, double *enter, double *leave) {
  const Body *body = shape->body;
  const Vec own = vec_add(shape->origin, own_step(shape, start)), move = own_step(shape, step),
            offset = vec_sub(own, body->center);
  double stretch[2] = {-INFINITY, INFINITY};
  if (body->shape == SHAPE_BOX)
    for (int a = 0; a < 3; a++)
      clip_to_slab(own.at[a], move.at[a], shape->box.low.at[a], shape->box.high.at[a], stretch);
  else
    clip_to_radius(radial(body, offset), radial(body, move), body->radius, stretch);
  if (body->shape == SHAPE_CYLINDER)
    clip_to_slab(vec_dot(offset, body->axis), vec_dot(move, body->axis), -half_length(shape), half_length(shape),
                 stretch);
  *enter = stretch[0];
  *leave = stretch[1];
  return *leave - *enter > 1e-6;
}

/* Returns how many steps of `move` it takes to reach a face, from the face's distance and normal. */
static double steps_to(double distance, Vec normal, Vec move) {
  return (fabs(distance) + 1e-9 * vec_length(move)) / (fabs(vec_dot(normal, move)) + G_MINFLOAT);
}

Vec shape_normal(const Shape *shape, Vec point, Vec step) {
  const Body *body = shape->body;
  const Vec own = vec_add(shape->origin, own_step(shape, point)), move = own_step(shape, step);
  const Vec offset = vec_sub(own, body->center), outwards = radial(body, offset);
  Vec normal = outwards;
  double nearest = INFINITY;
  for (int a = 0; a < 3 && body->shape == SHAPE_BOX; a++) {
    const Vec axis = vec(a == 0, a == 1, a == 2);
    const double steps =
        steps_to(MIN(fabs(own.at[a] - shape->box.low.at[a]), fabs(own.at[a] - shape->box.high.at[a])), axis, move);
    if (steps < nearest) normal = axis;
    nearest = MIN(nearest, steps);
  }
  if (body->shape == SHAPE_CYLINDER &&
      steps_to(fabs(vec_dot(offset, body->axis)) - half_length(shape), body->axis, move) <
          steps_to(vec_length(outwards) - body->radius, vec_scale(outwards, 1 / body->radius), move))
    normal = body->axis;
  return vec(vec_dot(normal, shape->along[0]), vec_dot(normal, shape->along[1]), vec_dot(normal, shape->along[2]));
}

/* Converts a height and a unit normal from the body's own coordinates. */
static ShapeFace face_of(const Shape *shape, double height, Vec normal, bool is_flat) {
  const Vec slope =
      vec(vec_dot(normal, shape->along[0]), vec_dot(normal, shape->along[1]), vec_dot(normal, shape->along[2]));
  return (ShapeFace){height / vec_length(slope), vec_unit(slope), is_flat};
}

int shape_faces(const Shape *shape, Vec point, ShapeFace faces[MAX_SHAPE_FACES]) {
  const Body *body = shape->body;
  const Vec own = vec_add(shape->origin, own_step(shape, point)), offset = vec_sub(own, body->center);
  int count = 0;
  if (body->shape == SHAPE_BOX) {
    for (int a = 0; a < 3; a++) {
      const Vec axis = vec(a == 0, a == 1, a == 2);
      faces[count++] = face_of(shape, shape->box.low.at[a] - own.at[a], vec_scale(axis, -1), true);
      faces[count++] = face_of(shape, own.at[a] - shape->box.high.at[a], axis, true);
    }
    return count;
  }
  const Vec outwards = radial(body, offset);
  const double radius = vec_length(outwards);
  faces[count++] = radius > 0 ? face_of(shape, radius - body->radius, vec_unit(outwards), false)
                              : (ShapeFace){-body->radius / shape->cell};
  for (int side = -1; side <= 1 && body->shape == SHAPE_CYLINDER; side += 2)
    faces[count++] =
        face_of(shape, side * vec_dot(offset, body->axis) - half_length(shape), vec_scale(body->axis, side), true);
  return count;
}
