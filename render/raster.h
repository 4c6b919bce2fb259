/* Finds the triangle of a figure that each point of a picture sees. */
#pragma once
#include "render/figure.h"

typedef struct {
  int width, height;
  Vec eye;
  CameraAxes axes;
  double scale;   /* points for each unit across, at a distance of 1 */
  double nearest; /* what is nearer to the eye than this is cut away */
  /* For each point, row by row from the top: the bits of 1 / depth, above 1 plus the triangle's number through all
   * layers; or 0. The greatest word wins, so the order of drawing does not matter. */
  uint64_t *seen;
} Raster;

/* Draws the layers of one clarity. The caller frees `seen`. */
Raster raster_draw(const Figure *figure, Clarity clarity, int width, int height);

/* Returns the direction of a point, with a length of 1 along the camera's axis. */
static inline Vec raster_ray(const Raster *r, int x, int y) {
  return vec_along(vec_along(r->axes.ahead, r->axes.right, (x + 0.5 - 0.5 * r->width) / r->scale), r->axes.up,
                   (0.5 * r->height - y - 0.5) / r->scale);
}
