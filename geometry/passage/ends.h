/* Finds where the bores of a part end in the open air. */
#pragma once
#include "geometry/passage/mouth.h"
#include "geometry/passage/part.h"

/* Returns each Mouth that lies in a flat face or within a flat sharp rim, and that sees the sky when all others are
 * closed. So an orifice or a seat within a pipe is none, but a bolt hole is. `walls` holds the part's triangles. The
 * caller frees the array. */
GPtrArray *ends_find(const Part *part, const Mesh *walls);
