/* The triangles of a surface file, as its readers collect them. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/vec.h"

typedef struct {
  GArray *corners;  /* Vec, three for each triangle */
  GArray *solid_of; /* uint32_t: for each triangle, the index of its solid in `names` */
  GPtrArray *names; /* the solids' names, as the file spells them */
  double rounding;  /* how far rounding on reading may have moved a corner, in the file's units */
} Stl;

void stl_free(Stl *stl);

/* A corner this far away marks a damaged file. No drawing reaches so far in any unit, but a third of all corrupted
 * numbers do. */
#define FARTHEST_CORNER 1e12
/* The mesh is limited in size because every rank holds all of it. */
enum { MOST_TRIANGLES = 40000000 };

/* Returns the index of the solid with this name, and adds the solid if it is new. Takes ownership of `name`. `known`
 * maps names to indices. Only the readers call this. */
uint32_t stl_solid_named(Stl *stl, GHashTable *known, char *name);
