/* Reads binary and text STL. Normals and winding are ignored, since files so often have them wrong. */
#pragma once
#include <glib.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

typedef struct {
  GArray *corners;  /* Vec, three for each triangle */
  GArray *solid_of; /* uint32_t for each triangle */
  GPtrArray *names; /* of the solids, as the file spells them */
} Stl;

/* The message names the file, and in a text file the line. Free the Stl either way. */
bool stl_read(Stl *stl, const char *path, Error *error);
void stl_free(Stl *stl);
