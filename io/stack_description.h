/* What the first page of a TIFF says of its stack, as ImageJ, OME and tifffile write it. */
#pragma once
#include <stdbool.h>
#include <tiffio.h>

typedef struct {
  double pages;    /* that it promises; 0 if it does not say */
  int long_axes;   /* of the pages, such as z, channel and time: those with more than one */
  double voxel[3]; /* in any one unit; 0 where it does not say */
  bool is_packed;  /* any further slices follow the first one's data */
} StackDescription;

StackDescription stack_describe(TIFF *tiff);
