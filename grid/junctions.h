/* Shares out the force on links at the junction of two walls. A diagonal link into the corner between them stands for a
 * strip of each. Each component of its force goes to the wall that the cell's link along that axis meets. Only then
 * does each wall feel the pressure on its true area. */
#pragma once
#include "grid/voxels.h"

/* Returns the surface that gets the component of a link's force along an axis. */
int junction_surface(const Voxels *voxels, const Scene *scene, int directions, const ListedCell *listed, uint32_t link,
                     int axis);

/* The force components that each surface gains and loses, in the form that LinkSumArguments takes. */
typedef struct {
  uint32_t *links, *surface_start; /* the links, sorted by surface; where each surface's begin, and the end */
  int8_t *parts; /* for each link, the bit of the component's axis; negative where the surface loses it */
} Junctions;

Junctions junctions_find(const Voxels *voxels, const Scene *scene, int directions);
void junctions_free(Junctions *junctions);
