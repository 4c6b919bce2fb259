/* Recognises terrain. An open height surface that spans the domain is ground, and everything below it is solid. */
#pragma once
#include "case/case.h"
#include "geometry/mesh.h"
#include "lattice/units.h"

/* Under an atmosphere, stretches a tile of terrain that stops a little short of the domain's sides out to them. Only
 * the corners on its edges move. `mesh` was made from the Stl. Returns whether any moved. */
bool ground_stretch(Stl *stl, const Mesh *mesh, const Case *c, const Units *units);

/* If `mesh`, which was made from the Stl, is ground, adds sides and a base to the Stl that close it beneath the domain.
 * Returns whether it did. */
bool ground_close(Stl *stl, const Mesh *mesh, const Case *c, const Units *units);
