/* Reads the description of a stack that ImageJ, OME or tifffile writes in the first page of a TIFF. */
#pragma once
#include <stdbool.h>
#include <tiffio.h>

typedef struct {
  double pages;    /* the number of pages stated, or 0 */
  int long_axes;   /* how many of the axes across pages (z, channel, time) are longer than 1 */
  double voxel[3]; /* the voxel's edges, in any common unit; 0 where not stated */
  bool is_packed;  /* further slices may follow the first one's data, without pages of their own */
} StackDescription;

StackDescription stack_describe(TIFF *tiff);
