/* One triangle of a surface. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* What a triangle says of inside and outside. All of them block the flow. */
typedef enum {
  TRIANGLE_CLOSED, /* its shell has no rim */
  TRIANGLE_OPEN,
  TRIANGLE_MUTE /* a copy, a line, or part of an open shell that cannot be seen from outside */
} TriangleKind;

typedef struct {
  Vec corner[3];  /* anticlockwise, seen from outside */
  uint32_t shell; /* the first of the triangles that edges join it to */
  uint32_t index; /* in the file */
  uint16_t solid; /* of the STL */
  uint8_t kind;
  uint8_t opening; /* of a vessel: 1 more than the one that it closes, or 0 */
  uint8_t rim;     /* a bit for each edge, in the file's order, that no other triangle has */
  bool inverted;   /* the file winds most of its shell inside out */
  bool in_cavity;  /* its shell is a hollow in another */
} Triangle;

/* Its normal times its area. */
static inline Vec triangle_area(const Triangle *t) {
  return vec_scale(vec_cross(vec_sub(t->corner[1], t->corner[0]), vec_sub(t->corner[2], t->corner[0])), 0.5);
}

/* The point at these shares of the edges that leave its first corner. */
static inline Vec triangle_point(const Triangle *t, double u, double v) {
  return vec_along(vec_along(t->corner[0], vec_sub(t->corner[1], t->corner[0]), u), vec_sub(t->corner[2], t->corner[0]),
                   v);
}

static inline Vec triangle_centre(const Triangle *t) { return triangle_point(t, 1.0 / 3, 1.0 / 3); }

static inline void triangle_flip(Triangle *t) {
  const Vec second = t->corner[1];
  t->corner[1] = t->corner[2];
  t->corner[2] = second;
}

static inline Bounds bounds_moved(Bounds bounds, Vec shift) {
  return (Bounds){vec_add(bounds.low, shift), vec_add(bounds.high, shift)};
}

Bounds triangle_bounds(const Triangle *triangle);

/* Whether the line start + t * step passes through the triangle, and at what t. `slack` widens it, as a share of its
 * size. */
bool triangle_crossing(const Triangle *triangle, Vec start, Vec step, double slack, double *t);

/* Whether it crosses the plane z = 0, and the ends of the cut, which has the outside on its right. */
bool triangle_section(const Triangle *triangle, Vec ends[2]);
