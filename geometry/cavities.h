/* A closed shell is a cavity if it lies within another that the file winds the other way. One that is wound the same
 * way is a part buried in another. */
#pragma once
#include "geometry/mesh.h"

/* Marks the triangles of cavities, and turns them to face into the cavity. */
void cavities_find(Mesh *mesh);
