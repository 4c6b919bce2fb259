/* A diagonal link into the corner between two walls stands for a strip of each. Each part of its force goes to the wall
 * that the cell's link along that axis meets. Only so does each wall feel the pressure on its true area. */
#pragma once
#include "grid/voxels.h"

/* The owner of the part of a link's force along an axis. */
int junction_surface(const Voxels *voxels, const Scene *scene, int directions, const ListedCell *listed, uint32_t link,
                     int axis);

/* The parts that each owner gains and loses, as LinkSumArguments takes them. */
typedef struct {
  uint32_t *links, *surface_start;
  int8_t *parts;
} Junctions;

Junctions junctions_find(const Voxels *voxels, const Scene *scene, int directions);
void junctions_free(Junctions *junctions);
