/* Checks that a passage keeps out of the metal of meshes whose holes could not be closed. */
#pragma once
#include "geometry/passage/part.h"
#include "geometry/passage/passage.h"

/* Returns a body whose metal the flood or a mouth reaches into, and sets the middle of one of its open edges nearby.
 * Returns NULL if there is none. */
const Body *metal_find_hole(const Part *part, const Passage *passage, Vec *edge);
