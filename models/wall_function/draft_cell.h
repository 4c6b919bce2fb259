/* A wall cell while it is set up, and the steps that finish it. */
#pragma once
#include "models/wall_function/apertures.h"

/* Walls at a sharper angle than this cosine form a corner, and the fluid slips only along it. */
#define CORNER_TURN 0.5

typedef struct {
  WallCell cell;
  Vec wall;                       /* see WallCell */
  Vec tangent[3];                 /* the rows of the projection onto the directions along its walls */
  Vec smoothed[3];                /* and of that onto the directions in which its piece of wall must not face */
  GArray *apertures;              /* DraftAperture */
  guint first_beside, end_beside; /* its range in the list of neighbours that the smoothing uses */
} DraftCell;

static inline Vec matrix_times(const Vec rows[3], Vec v) {
  return vec(vec_dot(rows[0], v), vec_dot(rows[1], v), vec_dot(rows[2], v));
}

/* Turns each cell's piece of wall to face along its normal, by apertures between neighbours. Collective. */
void wall_smoothing_apply(const NearPatches *near, GArray *drafts);

/* Sets the coefficients with which the kernels balance a cell. */
void wall_equations_set(const NearPatches *near, const DraftCell *draft, WallCell *cell);
