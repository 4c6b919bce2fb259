/* A sphere, cylinder or box in lattice coordinates. All three are convex, so a line meets each in one stretch. */
#pragma once
#include "case/case.h"
#include "lattice/units.h"

typedef struct {
  const Body *body;
  Vec origin, along[3]; /* the body's own coordinates of the lattice's origin, and of a step along each axis */
  double cell;          /* the longest edge of a cell, in the body's coordinates */
  Bounds box;           /* the bounding box in the body's coordinates */
  Bounds bounds;        /* the bounding box in lattice coordinates */
} Shape;

/* Takes a point from a body's own coordinates to the lattice's: it is scaled, rotated, then translated. */
Vec body_to_lattice(const Body *body, const Units *units, Vec point);

/* Returns the unit vector that a direction of the body's own coordinates becomes. */
Vec body_axis(const Body *body, const Units *units, Vec axis);

Shape shape_create(const Body *body, const Units *units);

/* Returns whether a point is inside the shape grown by `margin` cells. */
bool shape_contains(const Shape *shape, Vec point, double margin);

/* Narrows the interval of t in `stretch` to where start + t * step lies between `low` and `high`. */
void clip_to_slab(double start, double step, double low, double high, double stretch[2]);

/* Returns a normal, of either sign and any length, of the face that a step meets at a point of the surface. */
Vec shape_normal(const Shape *shape, Vec point, Vec step);

/* Finds the interval of t in which start + t * step lies inside. Returns false if the line misses, or only grazes. */
bool shape_crossing(const Shape *shape, Vec start, Vec step, double *enter, double *leave);

/* A face of a shape, as a point sees it. */
typedef struct {
  double height; /* of the point above the face, in cells; it is negative on the inner side */
  Vec normal;    /* a unit vector, outwards */
  bool is_flat;
} ShapeFace;
enum { MAX_SHAPE_FACES = 6 };

/* Describes each face of the shape, and returns their number. If the shape is scaled unequally, the height above its
 * round face is right only near that face. */
int shape_faces(const Shape *shape, Vec point, ShapeFace faces[MAX_SHAPE_FACES]);
