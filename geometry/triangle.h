/* One triangle of a surface, and its intersections with lines and planes. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* The kind decides how a triangle helps to tell inside from outside. Every kind blocks the flow. */
typedef enum {
  TRIANGLE_CLOSED, /* its shell has no rim */
  TRIANGLE_OPEN,   /* its shell has a rim, so the winding number decides */
  TRIANGLE_IGNORED /* a duplicate, a line, or part of an open shell that cannot be seen from outside */
} TriangleKind;

typedef struct {
  Vec corner[3];   /* anticlockwise, seen from outside */
  uint32_t shell;  /* its shell (a connected piece of the surface), named by the index of its first triangle */
  uint32_t index;  /* its position in the file */
  uint16_t solid;  /* the STL solid that it belongs to */
  uint8_t kind;    /* a TriangleKind */
  uint8_t opening; /* 1 plus the index of the vessel's opening that it closes, or 0 */
  uint8_t rim;     /* a bit for each edge, in the file's order, that no other triangle has */
  bool inverted;   /* the file winds most of its shell inside out */
  bool in_cavity;  /* its shell is a hollow in another */
} Triangle;

typedef struct {
  Vec point, normal;
} SurfacePoint;

/* Returns the triangle's unit normal times its area. */
static inline Vec triangle_area(const Triangle *t) {
  return vec_scale(vec_cross(vec_sub(t->corner[1], t->corner[0]), vec_sub(t->corner[2], t->corner[0])), 0.5);
}

/* Returns the point at the fractions u and v of the two edges that leave the first corner. */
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

static inline bool bounds_contain(Bounds outer, Bounds inner) {
  for (int a = 0; a < 3; a++)
    if (inner.low.at[a] < outer.low.at[a] || inner.high.at[a] > outer.high.at[a]) return false;
  return true;
}

Bounds triangle_bounds(const Triangle *triangle);

/* Returns whether the line start + t * step passes through the triangle, and sets t if so. `slack` widens the triangle
 * by that fraction of its size. */
bool triangle_crossing(const Triangle *triangle, Vec start, Vec step, double slack, double *t);

/* Returns whether the triangle crosses the plane z = 0, and sets the ends of the cut. From the first end to the second,
 * the outside is on the right. */
bool triangle_section(const Triangle *triangle, Vec ends[2]);
