/* Reads a surface: STL, OBJ or PLY, gzipped or not. Normals and winding are ignored, since files so often have them
 * wrong. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef struct {
  GArray *corners;  /* Vec, three for each triangle */
  GArray *solid_of; /* uint32_t for each triangle */
  GPtrArray *names; /* of the solids, as the file spells them */
  double rounding;  /* by which reading may have moved a corner */
} Stl;

/* The message names the file, and in a text file the line. Free the Stl either way. */
bool stl_read(Stl *stl, const char *path, Error *error);
void stl_free(Stl *stl);

/* No drawing reaches so far in any unit, and a third of all damaged numbers do. */
#define FARTHEST_CORNER 1e12
/* Every rank holds the whole mesh. */
enum { MOST_TRIANGLES = 40000000 };

/* For the readers: solids of the same name are one. Takes the name over; `known` maps the names to their numbers. */
uint32_t stl_solid_named(Stl *stl, GHashTable *known, char *name);
