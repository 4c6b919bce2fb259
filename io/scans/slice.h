/* Reads one slice of a scan, from a PNG or a page of a TIFF. The readers return NULL on success, and otherwise a
 * message that says what is wrong and how to fix it. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <tiffio.h>

#include "io/numbers.h"

typedef struct {
  int width, height;
  NumberType type;
} SliceShape;

/* The rows to read. If `values` is NULL, a reader only sets `shape`. Otherwise the picture must have that shape. */
typedef struct {
  SliceShape shape;
  int first_row, rows;
  double *values;
} Slice;

const char *slice_read_png(FILE *file, Slice *slice);
/* Reads the TIFF's current page. */
const char *slice_read_tiff(TIFF *tiff, Slice *slice);
