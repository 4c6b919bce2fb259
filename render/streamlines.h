/* Lines that follow a sampled velocity, as thin tubes. */
#pragma once
#include "render/facets.h"
#include "render/sampled_field.h"

typedef struct {
  Sampler velocity;
  Bounds seeds, within; /* the lines pass through the first box, and end at the second */
  int count;
  double least_speed; /* slower fluid has no direction worth showing */
} Streamlines;

Facets streamlines_trace(const Streamlines *lines);
