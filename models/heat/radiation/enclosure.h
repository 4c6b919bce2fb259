/* What the set-up finds for radiation: the facets, and what they see of each other. */
#pragma once
#include "models/heat/radiation/view_factors.h"

typedef struct {
  Facets facets;
  GridFacets *grids; /* one for each grid; NULL without radiation */
  int grid_count;
  Equations network; /* see view_factors_find */
} Enclosure;

/* Refuses what cannot radiate. Collective. */
bool enclosure_create(Enclosure *enclosure, const Setup *setup, Error *error);
void enclosure_free(Enclosure *enclosure);
