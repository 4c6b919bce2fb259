/* Where the ground of a site in the wind needs fine cells, and how fine. */
#pragma once
#include "meshing/measures.h"

typedef struct {
  Bounds ground;  /* the part that is mapped, from its lowest point to its highest, in m */
  double spacing; /* that which puts the map in the third cell, in m */
} MappedGround;

/* The case must have an atmosphere. */
MappedGround mapped_ground(const Survey *survey);
/* Returns the box of cells of one spacing on that ground. `coarser` counts its levels from the finest. */
Bounds ground_layer(const Case *c, const MappedGround *mapped, double spacing, int coarser);
