/* An open height surface that spans the domain is ground: all below it is solid. */
#pragma once
#include "case/case.h"
#include "geometry/mesh.h"
#include "lattice/units.h"

/* If the Stl's mesh is ground, adds sides and a base that close it beneath the domain, and returns true. */
bool ground_close(Stl *stl, const Mesh *mesh, const Case *c, const Units *units);
