/* A moving body's triangles, in lattice coordinates at the start, and what follows from its shape. */
#pragma once
#include "case/case.h"
#include "geometry/triangle.h"
#include "lattice/units.h"
#include "models/moving_bodies/kernels.h"

typedef struct {
  GArray *corners; /* Vec, three for each triangle */
  int dimensions;
  bool is_sheet;
} BodySurface;

#define FOR_EACH_TRIANGLE(corner, surface)                                                                             \
  for (const Vec *(corner) = (const Vec *)(void *)(surface)->corners->data;                                            \
       (corner) < (const Vec *)(void *)(surface)->corners->data + (surface)->corners->len; (corner) += 3)

static inline Triangle triangle_of(const Vec corner[3]) { return (Triangle){{corner[0], corner[1], corner[2]}}; }

static inline Vec area_within(const Vec corner[3]) {
  const Triangle triangle = triangle_of(corner);
  return triangle_area(&triangle);
}

/* An endless shape ends just beyond a domain of `cells`. In 2D only the triangles that cross z = 0 are kept. */
bool surface_load(BodySurface *surface, const Case *c, const Body *body, const Units *units, const int cells[3],
                  Error *error);
void surface_free(BodySurface *surface);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BodySurface, surface_free)

/* Returns one of the corners. In 2D it is an end of that triangle's section, and the third is the second again. */
Vec surface_corner(const BodySurface *surface, guint index);
/* Returns the greatest distance from an axis through the pivot. */
double surface_radius(const BodySurface *surface, Vec pivot, Vec axis);
/* Returns a box about the pivot that holds the surface. If it `turns`, it does so at any angle about the axis, or about
 * any axis if that is NULL. */
Bounds surface_reach(const BodySurface *surface, Vec pivot, const Vec *axis, bool turns);

/* Of the solid, at a density of 1. */
typedef struct {
  unsigned spanned; /* a bit for each axis along which it runs through the domain; only that part of it counts */
  double volume, area;
  Vec centre, inertia[3]; /* the tensor is about the centre */
} Solid;

/* Returns false if the surface is not closed. A sheet has only a centre. */
bool surface_measure(const BodySurface *surface, const int cells[3], Solid *solid);

/* The host's copy of FacetBins. */
typedef struct {
  FacetBins shape; /* without its arrays */
  GArray *facets, *starts, *lists, *windings;
  uint32_t longest_list;
  size_t most_near, most_listed; /* cells, at any pose: in bins that have facets, and in those or within the body */
} SurfaceBins;

SurfaceBins surface_bin(const BodySurface *surface, Vec pivot);
void surface_bins_free(SurfaceBins *bins);
