/* Describes each cell on a modelled wall as a cut cell, on the host: its apertures to other such cells, and its piece
 * of the true wall. */
#pragma once
#include "models/wall_function/kernels.h"
#include "setup/setup.h"

typedef struct {
  GArray *cells;      /* WallCell */
  GArray *apertures;  /* Aperture */
  RemoteCells states; /* fetches the wall cells at both ends of the apertures */
  GArray *send_walls; /* uint32_t: the index in `cells` of each entry of that plan's send list */
} WallCells;

/* Collective. */
WallCells wall_cells_find(const GridSetup *grid);
void wall_cells_free(WallCells *walls);
