/* Finds one rank's wall patches, on the host, for the walls that an output shows. */
#pragma once
#include "comm/remote_cells.h"
#include "grid/voxels.h"
#include "lattice/patches.h"
#include "numerics/numerics.h"

typedef struct {
  uint64_t key; /* orders patches by global cell and then direction, whatever the number of ranks */
  Vec point;    /* the foot of the normal from the cell's centre to the wall, in lattice coordinates */
  int surface;
  int matching[3];  /* the global coordinates of the matching point's cell */
  bool is_hidden;   /* outputs skip it: it is in a ghost cell, or only diagonal links reach its wall */
  double side_area; /* of the wall that its cell's faces stand for, in cells; heat sets it if an output needs it */
} PatchPlace;

typedef struct {
  GArray *patches, *places; /* Patch and PatchPlace */
  RemoteCells remote;       /* fetches the matching points that lie on other ranks */
} WallPatches;

/* Returns whether an output needs the loads on a surface. */
bool output_reads_surface(const OutputSpec *spec, const Surface *surface, const Case *c);

void wall_patches_find(WallPatches *walls, const Voxels *voxels, const Numerics *numerics, const Scene *scene,
                       const Case *c);
/* Points each patch at its matching point, and plans the exchange of those that lie on other ranks. Collective. */
void wall_patches_connect(WallPatches *walls, const Decomposition *decomposition, const World *world,
                          const Block *block);
void wall_patches_free(WallPatches *walls);
