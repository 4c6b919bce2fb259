/* A picture of a plane of cells, with the bodies drawn in, its axes and a colour bar. */
#pragma once
#include "analysis/region.h"
#include "comm/world.h"
#include "lattice/units.h"

typedef struct {
  Region region;
  int across, up; /* the axes */
  int thinning;   /* a pixel stands for so many points each way */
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

/* Seen along `normal`. Values need a region that is one point thick that way; bodies can be marked in any. */
Picture picture_create(const Region *region, int normal);
void picture_free(Picture *picture);

/* For a place in this rank's share. */
void picture_set(Picture *picture, size_t place, double value);
void picture_mark_body(Picture *picture, size_t place);
/* Marks the cells that no rank holds. */
void picture_mark_dropped(Picture *picture, const Decomposition *decomposition);

/* Gathers the ranks' shares, draws on rank 0, and clears the picture for the next frame. Collective. */
void picture_save(Picture *picture, const World *world, const Units *units, PictureStyle style, const char *path,
                  Error *error);
