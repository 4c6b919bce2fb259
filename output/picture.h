/* A picture of a plane of cells, with the bodies drawn in, its axes and a colour bar. */
#pragma once
#include "output/composite_grid.h"
#include "render/plane.h"

typedef struct {
  const CompositeGrid *composite;
  StridedBox region; /* the points that the picture covers */
  int across, up;    /* the horizontal and the vertical axis */
  int thinning;      /* a pixel stands for this many points along each axis */
  int width, height;
  double *values;
  uint8_t *drawn; /* for each pixel: the DRAWN_ bits */
} Picture;

/* The picture is seen along `normal`. If the composite grid is more than one point thick, later values hide earlier
 * ones of the same rank. */
Picture picture_create(const CompositeGrid *composite, int normal);
void picture_free(Picture *picture);

/* These set `count` points in a row of one grid's region. */
void picture_set(Picture *picture, int grid, const int point[3], int count, double value);
void picture_mark_body(Picture *picture, int grid, const int point[3], int count);
void picture_mark_gas(Picture *picture, int grid, const int point[3], int count);
/* Marks the cells that no rank holds as a body. */
void picture_mark_dropped(Picture *picture);

/* Merges all ranks' marks of bodies, and inverts them. Collective. */
void picture_invert_marks(Picture *picture, const World *world);

/* Gathers the ranks' shares, draws on rank 0, and clears the picture for the next frame. Collective. */
void picture_save(Picture *picture, const World *world, PictureStyle style, const char *path, Error *error);
