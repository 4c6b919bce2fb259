/* The closed surface round a phase, from the share of each cell that it fills. A point without a number is solid. */
#pragma once
#include "render/facets.h"
#include "render/sampled_field.h"

typedef struct {
  Sampler share;
  double value;  /* of the share on the surface */
  bool is_sharp; /* the share goes from 1 to 0 within a cell, and `value` is a half */
  int dimensions;
  Bounds within; /* no vertex lies beyond this */
} PhaseShape;

/* The surface has two parts, which meet at the same positions: the free one, and with `on_walls` that on solids and on
 * the faces of the grid. The triangles face outwards. In 2D they form an upright band through the plane z = 0. */
Facets phase_surface_find(const PhaseShape *shape, bool on_walls);

/* Returns two vertices, as uint32_t, for each line of such a band. The phase lies to the left. */
GArray *phase_surface_lines(const Facets *band);
