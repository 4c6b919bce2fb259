/* One picture of a scan, as PNG or as a page of a TIFF. These return what is wrong with its cure, or NULL. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <tiffio.h>

#include "io/numbers.h"

typedef struct {
  int width, height;
  NumberType type;
} SliceShape;

/* Without `values` they only find the shape. With them, it must be the one given. */
typedef struct {
  SliceShape shape;
  int first_row, rows;
  double *values;
} Slice;

const char *slice_read_png(FILE *file, Slice *slice);
/* Its present page. */
const char *slice_read_tiff(TIFF *tiff, Slice *slice);
