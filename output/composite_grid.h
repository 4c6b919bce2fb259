/* A box of the domain as the leaves of all grids fill it, and the VTK file that shows them. Without refinement that is
 * STRUCTURED_POINTS. With it, it is an UNSTRUCTURED_GRID of voxels or pixels, with the data on its cells;
 * or, with a stride, of a vertex at the centre of each cell that is taken. */
#pragma once
#include "output/vtk_file.h"
#include "setup/setup.h"

enum { NO_NORMAL = -1 };

typedef struct {
  const Setup *setup;
  StridedBox *regions; /* for each grid */
  CellRuns *shown;
  StridedBox whole; /* the box in cells of the finest level that reaches into it, */
  int level;        /* which is this */
  int normal;
  bool is_strided;
  double cells;
} CompositeGrid;

/* `box` is in cells of the case's finest level, and one cell thick along a `normal`. Each level takes one cell in so
 * many of its own. */
CompositeGrid composite_create(const Setup *setup, Box box, const int step[3], int normal);
void composite_free(CompositeGrid *composite);

static inline Box composite_domain(const Setup *setup) { return box_of_domain(setup_finest(setup)->cells); }

/* A file numbers its corners in 31 bits, and they are more than its cells. */
#define MOST_COMPOSITE_CELLS 1e9

/* Writes all but the arrays, whose shares go by the regions. Collective. */
SharedFile *composite_open(const CompositeGrid *composite, const World *world, const char *path, double time,
                           VtkArray *arrays, int count);
