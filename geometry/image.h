/* A voxel scan used as a body. A cell is solid if its centre lies in a solid voxel. */
#pragma once
#include "geometry/shape.h"
#include "io/scans/scan.h"
#include "lattice/box.h"

typedef struct {
  Scan *scan;
  Shape place;      /* maps the lattice to the body's own coordinates */
  Box loaded;       /* the voxels that the slices cover */
  uint8_t **slices; /* 1 for each solid voxel; NULL for a slice that is not loaded */
  Body box;         /* the box that the voxels fill; `place` points to it */
} Image;

/* Opens the body's scan, with no voxels loaded yet. Returns a new image for image_free, or NULL on an error. */
Image *image_open(const Body *body, const Units *units, GPtrArray *warnings, Error *error);
void image_free(Image *image);

/* Reads the voxels that a block and its halo lie in, and drops any that were loaded before. */
bool image_load(Image *image, const Block *block, Error *error);
void image_unload(Image *image);

/* Returns whether a cell is solid. The cell must belong to the loaded block or its halo. */
static inline bool image_is_solid(const Image *image, Vec cell) {
  const Box *box = &image->loaded;
  int voxel[3];
  for (int a = 0; a < 3; a++) {
    const Shape *place = &image->place;
    const double own = place->origin.at[a] + cell.at[0] * place->along[0].at[a] + cell.at[1] * place->along[1].at[a] +
                       cell.at[2] * place->along[2].at[a];
    const double at = own / place->body->voxel_size + 1e-6;
    if (!(at >= box->low[a] && at < box->high[a])) return false;
    voxel[a] = (int)at;
  }
  return image->slices[voxel[2]][(size_t)(voxel[1] - box->low[1]) * (size_t)(box->high[0] - box->low[0]) +
                                 (size_t)(voxel[0] - box->low[0])];
}
