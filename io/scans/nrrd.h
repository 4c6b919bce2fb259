/* Reads a scan in the NRRD format into memory, through the Teem library. */
#pragma once
#include <stddef.h>

#include "base/error.h"

typedef struct {
  int size[3];
  double voxel[3]; /* the voxel's edges, in any common unit; NaN where the file does not give them */
  void *nrrd;
} NrrdScan;

/* Reads the file. Call nrrd_close afterwards, even if this fails. */
bool nrrd_open(NrrdScan *scan, const char *path, Error *error);
void nrrd_close(NrrdScan *scan);
/* Gives the values of `count` voxels from index `first`, with x varying fastest. */
void nrrd_read(const NrrdScan *scan, size_t first, size_t count, double *values);
