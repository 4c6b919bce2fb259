/* Finds the face-connected clusters of the fluid, and the axes that each spans. A cluster spans an axis if it reaches
 * from face to face, or all the way round a periodic axis. */
#pragma once
#include "comm/world.h"
#include "grid/voxels.h"

typedef struct {
  uint64_t cells[8]; /* counts of fluid cells, indexed by the axes that their cluster spans, a bit each */
} Pores;

/* Counts the fluid cells of all ranks by the axes that they span. If `axes` has any bit set, clusters that span none of
 * those axes are made solid. Collective. */
Pores pores_find(Voxels *voxels, const World *world, int axes);

/* `flags` has an entry for each of voxels->cells. A flag that is set spreads to all such cells of its cluster.
 * Collective. */
void pores_spread_flags(const Voxels *voxels, const World *world, bool *flags);

/* Returns the number of cells in clusters that span any of `axes`, or of all fluid cells if `axes` is 0. */
static inline uint64_t pores_spanning(const Pores *pores, int axes) {
  uint64_t cells = 0;
  for (int spans = 0; spans < 8; spans++) cells += !axes || spans & axes ? pores->cells[spans] : 0;
  return cells;
}
