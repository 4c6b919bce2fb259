/* The surfaces that radiate, cut into facets. A facet is those sides of one surface that lie in one box and face about
 * the same way. Every rank has all facets. Places are in the lattice coordinates of level 0. */
#pragma once
#include "models/heat/settings.h"
#include "setup/setup.h"

typedef struct {
  uint64_t key; /* its surface, its box and its direction */
  int surface;
  double area; /* in m², or in m in 2D */
  double emissivity;
} Facet;

typedef struct {
  GArray *list;   /* Facet, by rising key */
  double *widths; /* of each surface's boxes */
} Facets;

/* One of this rank's sides, on a leaf, that is part of a facet. */
typedef struct {
  uint32_t side, facet;
  double share; /* of the facet's area */
} FacetSide;

/* What one grid's block has of the facets. */
typedef struct {
  GArray *own;       /* FacetSide */
  uint32_t *of_side; /* for every side, 1 plus the index of its facet, or 0 */
} GridFacets;

enum { NO_FACET = -1 };

/* Collective. */
Facets radiating_facets_create(const Setup *setup);
void radiating_facets_free(Facets *facets);
GridFacets facets_of_grid(const Facets *facets, const GridSetup *grid);
void grid_facets_free(GridFacets *facets);

static inline const Facet *facet_at(const Facets *facets, size_t index) {
  return &g_array_index(facets->list, Facet, index);
}

/* A slip face is a plane of symmetry. */
static inline bool surface_is_mirror(const Surface *surface) {
  return surface->boundary && surface->boundary->type == BOUNDARY_SLIP;
}

/* Returns a point just off the middle of a side, in the fluid. */
SurfacePoint side_middle(const GridSetup *grid, const Side *side);
/* Returns the facet at or beside a point of a surface, or NO_FACET. */
int facets_find(const Facets *facets, int surface, SurfacePoint at);
