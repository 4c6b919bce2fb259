/* The regions of a grid that Whorl lays, for any size of its cells, and an estimate of their count. */
#pragma once
#include "meshing/measures.h"

#define SWEPT_MARGIN_CELLS 7 /* a moving body must stay this far within its level */

/* Bodies that lie close together, and share their boxes and their wake. */
typedef struct {
  GPtrArray *bodies; /* BodyMeasures */
  Bounds bounds;
  double width; /* of those bounds, across the stream */
  double solid; /* the bodies' volume */
  bool moves;
} Group;

/* A box that does not follow the bodies. Its cells are those at the bodies, doubled `doublings` times. */
typedef struct {
  const char *name;
  Bounds box;
  int doublings; /* below 0 for cells finer than those */
} FixedBox;

typedef struct {
  const Survey *survey;
  GArray *groups, *fixed_boxes;
  double fluid; /* its volume */
  int inlet;    /* its face, or -1 */
  int levels;   /* the bodies' level */
} Layout;

/* The layout has no fixed boxes yet, and no levels. */
Layout layout_create(const Survey *survey);
void layout_free(Layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_free)

/* In these functions `finest` is the spacing at the bodies. */

/* Returns the volume of the fluid whose cells are no larger than the finest, doubled `doublings` times. */
double layout_volume(const Layout *layout, int doublings, double finest);
/* Estimates the fluid cells, with those of the case's own regions as if they overlapped no others. With `by_steps`, a
 * cell finer than the bodies' counts once for each of its steps in one of theirs. */
double layout_cells(const Layout *layout, double finest, bool by_steps);
/* Adds the spacing and the regions of `refine` as KEY=VALUE. */
void layout_write(const Layout *layout, double finest, GPtrArray *settings);
