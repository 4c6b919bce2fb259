/* A picture of a plane of cells, with the bodies drawn in, its axes and a colour bar. */
#pragma once
#include "output/composite_grid.h"

typedef struct {
  const CompositeGrid *composite;
  StridedBox region; /* the whole of it */
  int across, up;    /* the axes */
  int thinning;      /* a pixel stands for so many points each way */
  int width, height;
  double *values;
  uint8_t *drawn;
} Picture;

typedef struct {
  const char *title, *label; /* no colour bar without a label */
  bool is_signed;            /* about `zero`, in two hues */
  double zero;
  double low, high; /* fitted to the values where they are equal */
} PictureStyle;

/* Seen along `normal`. Where the mosaic is thicker than a point, later values hide earlier ones of the same rank. */
Picture picture_create(const CompositeGrid *composite, int normal);
void picture_free(Picture *picture);

/* For `count` points in a row of one grid's region. */
void picture_set(Picture *picture, int grid, const int point[3], int count, double value);
void picture_mark_body(Picture *picture, int grid, const int point[3], int count);
/* Marks the cells that no rank holds. */
void picture_mark_dropped(Picture *picture);

/* Marks what no rank has marked, and nothing else. Collective. */
void picture_swap_marks(Picture *picture, const World *world);

/* Gathers the ranks' shares, draws on rank 0, and clears the picture for the next frame. Collective. */
void picture_save(Picture *picture, const World *world, PictureStyle style, const char *path, Error *error);
