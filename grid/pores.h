/* The face-connected clusters of the fluid, and the axes that each spans: from face to face, or round a periodic one.
 */
#pragma once
#include "comm/world.h"
#include "grid/voxels.h"

typedef struct {
  uint64_t cells[8]; /* by the axes that their cluster spans, a bit each */
} Pores;

/* With `axes`, it also makes solid the clusters that span none of them. Collective. */
Pores pores_find(Voxels *voxels, const World *world, int axes);

/* Each cell that has links comes with a flag, which is spread to all such cells of its cluster. Collective. */
void pores_spread_flags(const Voxels *voxels, const World *world, bool *flags);

/* The cells of clusters that span any of the axes; of all, without any. */
static inline uint64_t pores_spanning(const Pores *pores, int axes) {
  uint64_t cells = 0;
  for (int spans = 0; spans < 8; spans++) cells += !axes || spans & axes ? pores->cells[spans] : 0;
  return cells;
}
