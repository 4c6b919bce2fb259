/* The surface on which a sampled number has one value. */
#pragma once
#include "render/facets.h"
#include "render/sampled_field.h"

/* With `smooths`, the number is first averaged with its neighbours, which removes specks of the size of a cell. With
 * `leaves_walls`, it counts as 0 next to points that have none. */
Facets isosurface_find(Sampler sampler, double value, bool smooths, bool leaves_walls);
