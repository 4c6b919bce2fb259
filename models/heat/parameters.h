/* The temperature and the species, from SI units to the numbers of their lattices. */
#pragma once
#include "models/heat/settings.h"
#include "numerics/numerics.h"

/* The model's `choose` hook. It sets HeatSettings.advected. */
bool heat_choose(Case *c, const Numerics *numerics, GPtrArray *reasons, GPtrArray *warnings, Error *error);

/* The same quantities in the lattice units of a finer level. */
AdvectedSet advected_of_level(const AdvectedSet *root, int level);

/* The model's `describe` hook. */
void heat_describe(const Setup *setup, GPtrArray *lines);
