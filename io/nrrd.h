/* A scan in the NRRD format, read whole through Teem. */
#pragma once
#include <stddef.h>

#include "base/error.h"

typedef struct {
  int size[3];
  double voxel[3]; /* in any one unit; not a number where it does not say */
  void *nrrd;
} NrrdScan;

/* Close it either way. */
bool nrrd_open(NrrdScan *scan, const char *path, Error *error);
void nrrd_close(NrrdScan *scan);
/* So many voxels from the first, with x fastest. */
void nrrd_read(const NrrdScan *scan, size_t first, size_t count, double *values);
