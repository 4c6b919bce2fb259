/* Recognises terrain. An open height surface that spans the domain is ground, and everything below it is solid. */
#pragma once
#include "case/case.h"
#include "geometry/mesh.h"
#include "lattice/units.h"

/* If `mesh`, which was made from the Stl, is ground, adds sides and a base to the Stl that close it beneath the domain.
 * Returns whether it did. */
bool ground_close(Stl *stl, const Mesh *mesh, const Case *c, const Units *units);
