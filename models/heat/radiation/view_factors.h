/* How much the facets see of each other. */
#pragma once
#include "models/heat/radiation/facets.h"
#include "models/heat/solids/equations.h"

/* Returns the matrix that turns the facets' radiosities J, in W/m², into the power that each loses: the sum over the
 * others of A F (J - their J), with the area A and the view factor F (Oppenheim 1956). It is symmetric, so no heat is
 * lost. `grids` has an entry for each grid. Collective. */
Equations view_factors_find(const Setup *setup, const Facets *facets, const GridFacets *grids);
