/* Where a conducting body touches another body, or a wall of the domain. */
#pragma once
#include "models/heat/solids/chords.h"
#include "models/heat/solids/solids.h"

/* A piece of a body's surface at the end of a chord. It faces the side 1 or -1 of the axis, and its area is in cells.
 */
typedef struct {
  const Obstacle *obstacle;
  Vec point;
  int axis, side;
  double area;
} SurfaceEnd;

typedef struct {
  SurfaceEnd end;
  const Body *other;       /* a body that conducts, or else NULL */
  const Exchange *imposed; /* in its place: that of a wall, or of a body of fixed temperature */
} SolidContact;

/* Appends the contacts of a piece. */
void contacts_note(GArray *contacts, const Solids *solids, SurfaceEnd end);
/* Adds them to the equations, once all bodies have their elements. */
bool contacts_add(Solids *solids, const GArray *contacts, Error *error);
