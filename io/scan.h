/* Reads a scan slice by slice: a raw file, a TIFF stack, a PNG, or a folder of PNG or TIFF slices, each perhaps
 * gzipped; or an NRRD. x is the column, y the row from the top, and z the page. Values are as stored. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef struct Scan Scan;

/* `dims` and `bits` are those of a raw file, or zeros. NULL on an error, whose message names the file. */
Scan *scan_open(const char *path, const int dims[3], int bits, Error *error);
void scan_close(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_close)

/* Whether a file of this name, in a folder, counts. */
bool scan_is_slice(const char *name);

const int *scan_size(const Scan *scan);
/* A voxel's edges over that along x, as the file states them. 1 where they are within 1% of it, or not stated. */
Vec scan_voxel_shape(const Scan *scan);
/* Whole rows of one slice. */
bool scan_read(Scan *scan, int z, int first_row, int rows, double *values, Error *error);

/* A label such as 0.1 is stored in single precision. What is not a number is solid. */
static inline bool scan_is_pore(double stored, double value, bool is_threshold) {
  return is_threshold ? stored < value : stored == value || stored == (float)value;
}
