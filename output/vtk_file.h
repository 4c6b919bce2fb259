/* A VTK file that all ranks fill together. */
#pragma once
#include "analysis/strided_box.h"
#include "comm/shared_file.h"
#include "io/vtk.h"
#include "numerics/numerics.h"

/* Items are converted and written this many at a time. */
enum { WRITE_RUN = 1024 };

/* Opens the file and writes the layout's text, which it frees. Collective. */
SharedFile *vtk_file_open(const World *world, const char *path, GArray *texts);
SharedFile *vtk_file_open_grid(const World *world, const char *path, double time, const StridedBox *region,
                               const Units *units, VtkArray *arrays, int count);

/* Returns the type for coordinates. A float is accurate to a thousandth of a cell, unless the domain reaches far from
 * the origin. */
VtkType vtk_file_point_type(const Numerics *finest);

/* Writes at most WRITE_RUN items of an array, from the file's item `first` on. */
void vtk_file_write(SharedFile *file, const VtkArray *array, uint64_t first, size_t count, const double *values);
/* Writes `value` to every component of the cells that no rank holds. Each rank writes some of them. */
void vtk_file_fill_dropped(SharedFile *file, const World *world, const VtkArray *array, const StridedBox *region,
                           const Decomposition *decomposition, double value);
/* Writes at most WRITE_RUN items, from the index `place` of a rank's share of a region. */
void vtk_file_write_share(SharedFile *file, const VtkArray *array, const StridedBox *region, size_t place, size_t count,
                          const double *values);
