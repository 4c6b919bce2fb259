/* The layout of a legacy binary VTK file: its text, and where each array's numbers go. Whoever holds the numbers writes
 * them there, so no one needs them all. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef enum { VTK_BYTE, VTK_INT, VTK_FLOAT, VTK_DOUBLE } VtkType;
enum { VTK_VERTEX = 1, VTK_PIXEL = 8, VTK_VOXEL = 11 }; /* types of cells */

typedef struct {
  const char *name; /* without spaces */
  VtkType type;
  int components;
  uint64_t offset; /* set by the layout */
} VtkArray;

typedef struct {
  uint64_t offset;
  char *text;
} VtkText;

/* Each returns the file's pieces of text, as VtkText. */
GArray *vtk_lay_out_grid(double time, const int points[3], Vec origin, Vec spacing, VtkArray *arrays, int count);
/* arrays[0] holds the coordinates, and arrays[1] a pair of ints (1, index) for each point. */
GArray *vtk_lay_out_points(double time, uint64_t points, VtkArray *arrays, int count);
/* arrays[0] holds the coordinates, arrays[1] four ints (3 and the corners) for each triangle, and the rest their data.
 */
GArray *vtk_lay_out_triangles(double time, uint64_t points, uint64_t triangles, VtkArray *arrays, int count);
/* arrays[0] holds the coordinates, arrays[1] a count and the corners of each cell, arrays[2] its VTK type, and the rest
 * its data. */
GArray *vtk_lay_out_cells(double time, uint64_t points, uint64_t cells, VtkArray *arrays, int count);

size_t vtk_item_bytes(const VtkArray *array);
/* Big-endian, as the format has it. `out` needs 8 bytes a number at most. */
void vtk_encode(VtkType type, const double *values, size_t count, void *out);

/* The name of a series' file, numbered from 1. */
char *vtk_frame_name(const char *name, unsigned frame, const char *extension);
/* NAME.vtk.series, from which ParaView takes the times. */
bool vtk_save_series(const char *folder, const char *name, const double *times, unsigned frames, Error *error);
/* As that file has it, or NaN. */
double vtk_frame_time(const char *folder, const char *name, unsigned frame);
