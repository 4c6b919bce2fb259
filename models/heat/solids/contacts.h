/* Where a conducting body touches another body or a wall of the domain, or faces one across a gap without cells. */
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
  bool is_sampled; /* its contacts go into Solids.samples */
} SurfaceEnd;

typedef struct {
  SurfaceEnd end;
  const Body *other;        /* a body that conducts, or else NULL */
  const Exchange *imposed;  /* in its place: that of a wall, or of a body that does not conduct */
  double gap;               /* the cells of fluid between the two, along the axis; 0 if they touch */
  const Obstacle *enclosed; /* the body that imposes, if it lies within the other; the piece is then of its surface */
} SolidContact;

/* Appends the contacts of a piece. */
void contacts_note(GArray *contacts, const Solids *solids, SurfaceEnd end);
/* Appends those with the bodies that do not conduct and lie within the chord from `start` to the coordinate `high`. */
void contacts_note_within(GArray *contacts, const Solids *solids, SurfaceEnd start, double high);
/* Adds them to the equations, once all bodies have their elements. */
bool contacts_add(Solids *solids, const GArray *contacts, Error *error);
