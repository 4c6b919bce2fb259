/* Finds the walls near a tracer with mass, from their discs. */
#pragma once
#include "kernels/state.h"
#include "models/tracers/kernels.h"

#define WALL_LAYER 2.5F /* in cells: up to this height, the flow follows from the wall's shape */

/* The bins that may hold discs within a tracer's reach. */
typedef struct {
  int low[3], high[3];
} BinRange;

OPERATOR BinRange bins_around(const WallBins *walls, const Tracer *t, int reach) {
  BinRange range = {{0}, {0}};
  FOR_EACH_AXIS(axis) {
    range.low[axis] = (t->cell[axis] - reach - walls->origin[axis]) / walls->width;
    range.high[axis] = (t->cell[axis] + reach - walls->origin[axis]) / walls->width;
  }
  return range;
}

/* Returns the squared distance from a tracer to a disc. The discs are just wide enough to cover a plane. */
OPERATOR float distance_to_disc(const Tracer *t, const WallDisc *disc) {
  float squared = 0, height = 0;
  FOR_EACH_AXIS(axis) {
    const float apart = (float)(t->cell[axis] - disc->cell[axis]) + (t->offset[axis] - disc->offset[axis]);
    squared += apart * apart;
    height += apart * disc->normal[axis];
  }
  const float beyond = fmaxf(sqrtf(fmaxf(squared - height * height, 0)) - (D == 2 ? 0.5F : 0.7072F), 0);
  return height * height + beyond * beyond;
}

/* A tracer sticks to the nearest wall within `radius`. A tie goes to the lower surface number, so that the result does
 * not depend on the ranks. */
OPERATOR void touch_walls(const WallBins *walls, Tracer *t, float radius) {
  const BinRange range = bins_around(walls, t, tracer_reach(radius));
  float nearest = radius * radius;
  FOR_EACH_DISC(i, walls, range.low, range.high) {
    const WallDisc *disc = &walls->discs[i];
    const float distance = distance_to_disc(t, disc);
    if (distance > nearest || (distance == nearest && 1U + disc->surface >= t->left_by)) continue;
    nearest = distance;
    t->left_by = 1U + disc->surface;
  }
}

typedef struct {
  const WallDisc *disc; /* NULL if there is no such wall */
  const WallShape *shape;
} SmoothWall;

/* Finds the disc nearest to a point at `offset` from the tracer's cell, if that is near and the wall is smooth there.
 */
OPERATOR SmoothWall smooth_wall_near(const WallBins *walls, const Tracer *t, const float offset[3], float radius) {
  const int reach = tracer_reach(radius);
  const BinRange range = bins_around(walls, t, reach);
  const float farthest = fmaxf(WALL_LAYER, radius + 1);
  float nearest = farthest * farthest;
  SmoothWall wall = {NULL, NULL};
  FOR_EACH_DISC(i, walls, range.low, range.high) {
    float squared = 0;
    bool is_in_reach = true; /* each rank's bins hold other discs beyond that */
    FOR_EACH_AXIS(axis) {
      const int cells = t->cell[axis] - walls->discs[i].cell[axis];
      const float apart = (float)cells + (offset[axis] - walls->discs[i].offset[axis]);
      squared += apart * apart;
      is_in_reach &= cells >= -reach && cells <= reach;
    }
    if (!is_in_reach || squared > nearest ||
        (squared == nearest && wall.disc && !disc_precedes(&walls->discs[i], wall.disc)))
      continue;
    nearest = squared;
    wall.disc = &walls->discs[i];
    wall.shape = &walls->shapes[i];
  }
  if (wall.disc && !wall.shape->is_smooth) wall.disc = NULL;
  return wall;
}

/* Returns the height over the wall of a point at `offset` from the tracer's cell, and sets the wall's normal below it.
 * Both are of second order in the distance along the wall. */
OPERATOR float height_over_wall(const SmoothWall *wall, const Tracer *t, const float offset[3], float normal[3]) {
  const WallDisc *disc = wall->disc;
  float apart[3], height = 0, bulge = 0, squared = 0;
  FOR_EACH_AXIS(axis) {
    apart[axis] = (float)(t->cell[axis] - disc->cell[axis]) + (offset[axis] - disc->offset[axis]);
    height += apart[axis] * disc->normal[axis];
  }
  const float shrink = 1 / fmaxf(1 + wall->shape->main_curvature * height, 0.25F);
  normal[2] = 0;
  FOR_EACH_AXIS(axis) {
    float turn = 0;
    FOR_EACH_AXIS(b) turn += shrink * wall->shape->curvature[axis][b] * apart[b];
    bulge += 0.5F * turn * apart[axis];
    normal[axis] = disc->normal[axis] + turn;
    squared += normal[axis] * normal[axis];
  }
  FOR_EACH_AXIS(axis) normal[axis] *= 1 / sqrtf(squared);
  return height + bulge;
}
