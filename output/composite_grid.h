/* A box of the domain, made up of the leaves of all grids, and the VTK file that shows it. Without refinement the file
 * is STRUCTURED_POINTS. With refinement it is an UNSTRUCTURED_GRID of voxels or pixels with the data on its cells, or,
 * with a stride, of a vertex at the centre of each cell that is taken. */
#pragma once
#include "output/vtk_file.h"
#include "setup/setup.h"

enum { NO_NORMAL = -1 };

typedef struct {
  const Setup *setup;
  StridedBox *regions; /* for each grid */
  CellRuns *shown;     /* for each grid: the points of its region that are leaves */
  StridedBox whole;    /* the box, in cells of `level` */
  int level;           /* the finest level that reaches into the box */
  int normal;          /* the axis across a slice, or NO_NORMAL */
  bool is_strided;
  double cells; /* the number of cells in the file; 0 without refinement */
} CompositeGrid;

/* `box` is in cells of the case's finest level. For a slice it is one cell thick along `normal`. Each level takes every
 * `step`-th of its own cells. */
CompositeGrid composite_create(const Setup *setup, Box box, const int step[3], int normal);
void composite_free(CompositeGrid *composite);

static inline Box composite_domain(const Setup *setup) { return box_of_domain(setup_finest(setup)->cells); }

/* A file numbers its corners in 31 bits, and it has more corners than cells. */
#define MOST_COMPOSITE_CELLS 1e9

/* Opens the file and writes everything but the values of `arrays`, whose offsets it sets. The caller writes those by
 * the regions. Collective. */
SharedFile *composite_open(const CompositeGrid *composite, const World *world, const char *path, double time,
                           VtkArray *arrays, int count);
