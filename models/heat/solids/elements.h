/* Cuts the conducting bodies into finite elements, and sums their equations. */
#pragma once
#include "models/heat/solids/solids.h"

/* The caller frees the solids even after an error. */
bool solids_create(Solids *solids, const Setup *setup, Error *error);
