/* The temperature and the species, from SI units to the numbers of their lattices. */
#pragma once
#include "base/lines.h"
#include "case/case.h"
#include "lattice/units.h"

/* About what its gain makes of the greatest value that a case imposes. */
#define ADVECTED_REACH (1.0 / 32)

/* A lattice holds its quantity less the level, in the quantity's own unit. */
typedef struct {
  const char *name, *column; /* as a quantity, and in results and tables */
  int amount_index;          /* in Amounts */
  Expression initial;
  double diffusivity, eddy_share; /* in lattice units */
  double level;
  double gain;     /* see AdvectionView */
  double capacity; /* the amount in a cubic metre for each unit: J/(m³ K) for heat if it is known, or else 1 */
  bool is_bounded; /* carried by models/heat/upwind.h, and not by a collision */
} Advected;

typedef struct {
  Advected of[MAX_ADVECTED];
  int count;
  Vec buoyancy;                  /* the acceleration for each kelvin, in lattice units */
  double temperature_difference; /* 0 where watts alone make one */
  double start_temperature;
} AdvectedSet;

static inline bool advected_is_heat(const Advected *advected) { return advected->amount_index == 0; }
static inline const char *advected_unit(const Advected *advected) { return advected->amount_index ? "amount/m³" : "K"; }

/* In m²/s; 0 without any. */
double advected_most_diffusivity(const Case *c);
/* Notes the defaults in the case. */
bool advected_choose(AdvectedSet *set, Case *c, const Units *units, GPtrArray *reasons, GPtrArray *warnings,
                     Error *error);
