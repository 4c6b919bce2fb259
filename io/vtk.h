/* Lays out a legacy binary VTK file: its text, and the offset of each array. Each rank then writes its own numbers in
 * place, so no rank needs to hold them all. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef enum { VTK_BYTE, VTK_INT, VTK_FLOAT, VTK_DOUBLE } VtkType;
enum { VTK_VERTEX = 1, VTK_PIXEL = 8, VTK_VOXEL = 11 }; /* VTK's codes for cell types */

typedef struct {
  const char *name; /* without spaces */
  VtkType type;
  int components;
  uint64_t offset; /* in bytes from the start of the file; set by the vtk_lay_out functions */
} VtkArray;

typedef struct {
  uint64_t offset;
  char *text;
} VtkText;

/* Each vtk_lay_out function sets the arrays' offsets, and returns the file's pieces of text as an array of VtkText,
 * which the caller frees. `time` is in seconds. */
GArray *vtk_lay_out_grid(double time, const int points[3], Vec origin, Vec spacing, VtkArray *arrays, int count);
/* arrays[0] holds the coordinates, and arrays[1] a pair of ints (1, index) for each point. */
GArray *vtk_lay_out_points(double time, uint64_t points, VtkArray *arrays, int count);
/* arrays[0] holds the coordinates, and arrays[1] four ints for each triangle: 3 and its corners. The other arrays hold
 * data for each triangle. */
GArray *vtk_lay_out_triangles(double time, uint64_t points, uint64_t triangles, VtkArray *arrays, int count);
/* The same for triangles, or for lines if arrays[1] has three ints for each. Only arrays[2] holds data for those, and
 * the other arrays hold data for each point. */
GArray *vtk_lay_out_shell(double time, uint64_t points, uint64_t pieces, VtkArray *arrays, int count);
/* arrays[0] holds the coordinates, arrays[1] each cell's number of corners and then its corners, and arrays[2] each
 * cell's VTK type. The other arrays hold data for each cell. */
GArray *vtk_lay_out_cells(double time, uint64_t points, uint64_t cells, VtkArray *arrays, int count);

/* Returns the bytes that an array takes for one point or cell. */
size_t vtk_item_bytes(const VtkArray *array);
/* Converts values to `type`, big-endian as the format requires. `out` needs at most 8 bytes for each number. */
void vtk_encode(VtkType type, const double *values, size_t count, void *out);

/* Returns the file name of a frame in a series, which the caller frees. Frames are numbered from 1. */
char *vtk_frame_name(const char *name, unsigned frame, const char *extension);
/* Writes NAME.vtk.series, from which ParaView takes the frames' times. Frames whose time is NaN are left out. */
bool vtk_save_series(const char *folder, const char *name, const double *times, unsigned frames, Error *error);
/* Returns a frame's time in seconds from NAME.vtk.series, or NaN if the frame is not listed. */
double vtk_frame_time(const char *folder, const char *name, unsigned frame);
