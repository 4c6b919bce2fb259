/* One tile of a sampled number with the points around it, from which a part of an iso-surface is made. */
#pragma once
#include "render/facets.h"
#include "render/sampled_field.h"

/* A tile's edges need the cubes around them, and each filter needs one more point. */
enum { MARGIN = 3, SIDE = SAMPLE_TILE + 2 * MARGIN, POINTS = SIDE * SIDE * SIDE, NO_VERTEX = -1, NOT_YET = -2 };
static const int strides[3] = {1, SIDE, SIDE *SIDE};

typedef struct {
  const SampleGrid *grid;
  int corner[3];        /* the grid's point that is this one's first */
  float excess[POINTS]; /* over the surface's value */
} Window;

/* Returns the window's index of one of its tile's TILE_POINTS. */
static inline int window_tile_point(int i) {
  return MARGIN + i % SAMPLE_TILE + (MARGIN + i / SAMPLE_TILE % SAMPLE_TILE) * strides[1] +
         (MARGIN + i / SAMPLE_TILE / SAMPLE_TILE) * strides[2];
}

/* A cube is named by its first point. */
static inline int cube_corner(int cube, int k) {
  return cube + (k & 1) + (k >> 1 & 1) * strides[1] + (k >> 2) * strides[2];
}

/* Returns one of the four cubes round the edge from a point, anticlockwise about the edge's axis. */
static inline int cube_round_edge(int point, int axis, int k) {
  return point - (k == 0 || k == 3 ? strides[(axis + 1) % 3] : 0) - (k < 2 ? strides[(axis + 2) % 3] : 0);
}

static inline int window_coordinate(const Window *w, int point, int axis) {
  return w->corner[axis] + point / strides[axis] % SIDE;
}

/* Returns the position of a place in a cube, which is given from 0 to 1 along each axis. */
Vec window_position(const Window *w, int cube, Vec within);

/* The filter (1, 2, 1) / 4 along each axis, among the points that have a number. It spoils only the outermost. */
void window_smooth(float numbers[POINTS]);

typedef struct {
  double value;
  bool closes; /* the surface also runs where the number is above the value beside a point that has none */
  void (*add_tile)(Window *w, const void *context, Facets *facets);
  const void *context;
} WindowWork;

/* Joins the triangles of all tiles through which the surface may pass, in an order that threads do not change. */
Facets windows_triangulate(Sampler sampler, WindowWork work);
