/* A sphere, cylinder or box in lattice coordinates. All three are convex, so a line meets each in one stretch. */
#pragma once
#include "case/case.h"
#include "lattice/units.h"

typedef struct {
  const Body *body;
  Vec origin, along[3]; /* the body's own coordinates of the lattice's origin, and of a step along each axis */
  double cell;          /* the longest that a cell's edge is in those coordinates */
  Bounds box;           /* around it, in those coordinates */
  Bounds bounds;        /* around it, on the lattice */
} Shape;

/* From a body's own coordinates to the lattice's: scale, rotate, translate. */
Vec body_to_lattice(const Body *body, const Units *units, Vec point);

Shape shape_create(const Body *body, const Units *units);

/* Whether a point is inside the shape grown by `margin` cells. */
bool shape_contains(const Shape *shape, Vec point, double margin);

/* Narrows a stretch of t to where start + t * step lies between two planes. */
void clip_to_slab(double start, double step, double low, double high, double stretch[2]);

/* A normal, of either sign, of the face that a step meets at a point of the surface. */
Vec shape_normal(const Shape *shape, Vec point, Vec step);

/* The stretch of start + t * step that lies inside. False if the line misses, or only grazes. */
bool shape_crossing(const Shape *shape, Vec start, Vec step, double *enter, double *leave);
