/* How long the fluid stays: its mean age (Sandberg 1981), and the residence-time curve that the outlets show after a
 * step at the inlets (Danckwerts 1953). Both are species. */
#pragma once
#include "analysis/result_writer.h"
#include "models/heat/settings.h"

#define RESIDENCE_FILE "residence_time.csv"

/* Checks those keys of the species, and fills in their defaults. */
bool residence_check(Case *c, Error *error);
/* Chooses when the inflow is marked. */
bool residence_choose(Case *c, Species *species, const Numerics *numerics, GPtrArray *reasons, Error *error);
/* Sets the age at the start. Collective. */
void residence_plan(Setup *setup);

/* Writes the results of an age or a residence time, from the means in the fluid and in all that flows out. */
void residence_put(ResultWriter *writer, const Advected *q, double in_fluid, double in_outflow);

/* The model's hooks. */
const char *residence_table_name(const Case *c);
bool residence_write_table(const Results *results, const char *path, Error *error);
