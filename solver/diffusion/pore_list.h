/* A block's pore cells, and the equations of steady diffusion in them, on the host.
 *
 * The concentration is a gradient of -1 per cell along the axis, plus a deviation. The deviation is periodic, or 0 on
 * the two end faces. A face between two pores has a conductance of 1. An end face is half a cell away, and has 2. */
#pragma once
#include "setup/setup.h"
#include "solver/diffusion/coarse_grid.h"

/* The pores are in the order of their cells. One that is closed on all sides is left out. */
typedef struct {
  Block block; /* with a halo on every side, also where a periodic row would wrap onto itself */
  size_t count;
  uint32_t *cell;
  uint16_t *box;
  uint8_t *conductance;
  double *source; /* the net inflow that the gradient alone causes */
  /* The rest covers all ranks. */
  BoxLayout boxes;
  double *box_conductances;
  double dissipation; /* of the gradient alone: the sum of conductance times difference squared over all faces */
} PoreList;

/* The grid needs only its mask. Collective. */
PoreList pore_list_create(const GridSetup *grid, int axis);
void pore_list_free(PoreList *pores);
