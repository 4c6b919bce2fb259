/* One rank's patches, on the host: those of the walls that are modelled, or that an output shows. */
#pragma once
#include "comm/remote_cells.h"
#include "grid/voxels.h"
#include "lattice/patches.h"
#include "numerics/numerics.h"

typedef struct {
  uint64_t key; /* by global cell and then direction, so the same for any ranks */
  Vec point;    /* on the wall, below the cell's centre */
  int surface;
  int matching[3]; /* in the whole domain */
  bool is_hidden;  /* in a ghost, or of a boundary that only the cell's diagonal links reach */
} PatchPlace;

typedef struct {
  GArray *patches, *places; /* Patch and PatchPlace */
  uint32_t modelled;        /* so many come first */
  bool any_modelled;        /* on any rank */
  RemoteCells remote;       /* of the remote samples */
} WallPatches;

/* Whether an owner's friction comes from the law of the wall. */
bool surface_is_modelled(const Surface *surface, const Numerics *numerics);
/* Whether `name` is that of the owner, or of its body. */
bool surface_has_name(const Surface *surface, const char *name);

/* Also gives the links of each modelled patch their slip. */
void wall_patches_find(WallPatches *walls, Voxels *voxels, const Numerics *numerics, const Scene *scene, const Case *c);
/* Points each patch at its sample, and plans how those of other ranks arrive. Collective. */
void wall_patches_connect(WallPatches *walls, const Decomposition *decomposition, const World *world,
                          const Block *block);
void wall_patches_free(WallPatches *walls);
