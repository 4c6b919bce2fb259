/* Converts the parameters of the temperature and the species from SI units to lattice units. */
#pragma once
#include "models/heat/settings.h"
#include "numerics/numerics.h"

/* The model's `choose` hook. It sets HeatSettings.advected. */
bool heat_choose(Case *c, const Numerics *numerics, GPtrArray *reasons, GPtrArray *warnings, Error *error);

/* Returns the same quantities in the lattice units of a finer level. */
AdvectedSet advected_of_level(const AdvectedSet *root, int level);

/* The model's hooks. */
double heat_longest_stride(const Setup *setup, double top_speed);
void heat_describe(const Setup *setup, GPtrArray *lines);
/* Warns if the material's properties do not suit a run's temperatures in K: the fluid's mean, and the extremes of its
 * surfaces' means. */
void heat_review_material(const Setup *setup, double mean, double least, double most);
