/* Keeps free bodies out of walls and of other bodies. Every rank finds the same contacts, on the host. */
#pragma once
#include "models/moving_bodies/bodies.h"

/* A place where a body is about to touch something, in lattice units. */
typedef struct {
  MovingBody *body, *other; /* `other` is NULL for a fixed wall */
  Vec arm, other_arm;       /* from their pivots */
  Vec normal;               /* towards `body` */
  double gap;
  double push; /* the impulses so far: along the normal, and of friction */
  Vec rubbed;
} Contact;

/* Prepares the search, with the bodies at their starting places. Fails if a body starts where it must not. */
bool contacts_prepare(const Lattice *lattice, Error *error);
/* Appends the contacts of all free bodies at their present places. */
void contacts_find(const Lattice *lattice, GArray *contacts);
/* Changes the free bodies' velocities, so that no gap closes further than it may in the next step. */
void contacts_resolve(GArray *contacts);
