/* Points and directions in space. In 2D the third entry is zero. */
#pragma once
#include <math.h>

typedef struct {
  double at[3];
} Vec;

static inline Vec vec(double x, double y, double z) { return (Vec){{x, y, z}}; }
static inline Vec vec_scale(Vec a, double factor) { return vec(a.at[0] * factor, a.at[1] * factor, a.at[2] * factor); }
static inline Vec vec_add(Vec a, Vec b) { return vec(a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]); }
static inline Vec vec_sub(Vec a, Vec b) { return vec_add(a, vec_scale(b, -1)); }
/* Returns start + t direction. */
static inline Vec vec_along(Vec start, Vec direction, double t) { return vec_add(start, vec_scale(direction, t)); }
static inline double vec_dot(Vec a, Vec b) { return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2]; }
static inline double vec_length(Vec a) { return sqrt(vec_dot(a, a)); }
static inline Vec vec_unit(Vec a) { return vec_scale(a, 1 / vec_length(a)); }
static inline Vec vec_of_ints(const int values[3]) { return vec(values[0], values[1], values[2]); }

static inline Vec vec_cross(Vec a, Vec b) {
  return vec(a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
             a.at[0] * b.at[1] - a.at[1] * b.at[0]);
}

/* Rotates a vector about a coordinate axis, by the right-hand rule. */
static inline Vec vec_turn(Vec a, int axis, double radians) {
  const int u = (axis + 1) % 3, v = (axis + 2) % 3;
  Vec turned = a;
  turned.at[u] = cos(radians) * a.at[u] - sin(radians) * a.at[v];
  turned.at[v] = sin(radians) * a.at[u] + cos(radians) * a.at[v];
  return turned;
}

/* An axis-aligned bounding box. */
typedef struct {
  Vec low, high;
} Bounds;

static inline Bounds bounds_empty(void) {
  return (Bounds){vec(INFINITY, INFINITY, INFINITY), vec(-INFINITY, -INFINITY, -INFINITY)};
}

static inline void bounds_include(Bounds *bounds, Vec point) {
  for (int a = 0; a < 3; a++) {
    if (point.at[a] < bounds->low.at[a]) bounds->low.at[a] = point.at[a];
    if (point.at[a] > bounds->high.at[a]) bounds->high.at[a] = point.at[a];
  }
}

/* Returns the smallest bounds that contain both. */
static inline Bounds bounds_around(Bounds one, Bounds other) {
  for (int a = 0; a < 3; a++) {
    if (other.low.at[a] < one.low.at[a]) one.low.at[a] = other.low.at[a];
    if (other.high.at[a] > one.high.at[a]) one.high.at[a] = other.high.at[a];
  }
  return one;
}

static inline Bounds bounds_grown(Bounds bounds, double margin) {
  const Vec all = vec(margin, margin, margin);
  return (Bounds){vec_sub(bounds.low, all), vec_add(bounds.high, all)};
}

static inline int bounds_overlap(const Bounds *a, const Bounds *b) {
  for (int axis = 0; axis < 3; axis++)
    if (a->low.at[axis] > b->high.at[axis] || b->low.at[axis] > a->high.at[axis]) return 0;
  return 1;
}

/* Where a rigid body has gone: its point `start` is now at `pivot`, and it has turned the lattice's axes into `axes`.
 */
typedef struct {
  Vec start, pivot, axes[3];
} BodyFrame;

static inline Vec frame_turn(const BodyFrame *frame, Vec v) {
  return vec_along(vec_along(vec_scale(frame->axes[0], v.at[0]), frame->axes[1], v.at[1]), frame->axes[2], v.at[2]);
}
static inline Vec frame_place(const BodyFrame *frame, Vec point) {
  return vec_add(frame->pivot, frame_turn(frame, vec_sub(point, frame->start)));
}
