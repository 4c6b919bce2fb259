/* Reads a scan slice by slice. A scan is an NRRD, a raw file, a TIFF stack, a PNG, or a folder of PNG or TIFF slices;
 * all but the NRRD may be gzipped. x is the column, y the row from the top, and z the page. Values are not rescaled. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef struct Scan Scan;

/* Opens a scan. `dims` and `bits` describe a raw file, and may be zero for other formats. Returns NULL on an error,
 * whose message names the file. */
Scan *scan_open(const char *path, const int dims[3], int bits, Error *error);
void scan_close(Scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_close)

/* Whether a file of this name counts as a slice when a folder is read. */
bool scan_is_slice(const char *name);

/* Returns the number of voxels along x, y and z. */
const int *scan_size(const Scan *scan);
/* Returns a voxel's edges divided by its edge along x, as the file states them. A ratio that is within 1% of 1, or is
 * not stated, is given as 1. */
Vec scan_voxel_shape(const Scan *scan);
/* Reads `rows` whole rows of slice z into `values`. */
bool scan_read(Scan *scan, int z, int first_row, int rows, double *values, Error *error);

/* Whether a voxel is pore: its stored value is below the threshold `value`, or equals the label `value`. A label such
 * as 0.1 may be stored in single precision. NaN counts as solid. */
static inline bool scan_is_pore(double stored, double value, bool is_threshold) {
  return is_threshold ? stored < value : stored == value || stored == (float)value;
}
