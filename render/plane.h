/* Draws a plane of values, with the bodies, its axes, and a colour bar or a legend. */
#pragma once
#include "io/canvas.h"

enum { DRAWN_BODY = 1, DRAWN_GAS = 2 };

typedef struct {
  int width, height;
  const double *values;     /* row by row, from the bottom */
  const uint8_t *drawn;     /* for each value: the DRAWN_ bits of what is drawn over it */
  int axis[2];              /* the horizontal and the vertical one */
  double low[2], length[2]; /* along those, in m */
} Plane;

typedef struct {
  const char *name;
  Colour colour;
} PlaneClass;

typedef struct {
  const char *title, *label; /* no colour bar without a label */
  bool is_signed;            /* the colours diverge from `zero`, in two hues */
  double zero;
  double low, high;          /* the colour range; if the two are equal, it is fitted to the values */
  const PlaneClass *classes; /* if it is set, the values count these, which end with one that has no name */
  bool is_phase;             /* the values are shares of a phase */
  bool is_reversed;          /* the colours run the other way */
} PictureStyle;

bool plane_save(const Plane *plane, PictureStyle style, const char *path, Error *error);
