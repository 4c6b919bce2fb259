/* The properties of air and of water, for the keys that a case leaves out. */
#pragma once
#include "case/case.h"

/* In SI units. The viscosity is the dynamic one. */
typedef struct {
  double density, viscosity, conductivity, heat_capacity, expansion;
} MaterialProperties;

/* The properties of fluid.material at fluid.temperature. */
MaterialProperties case_material(const Case *c);

/* Fills in the fluid's properties and notes them as defaults. Fails if one that is needed is missing. */
bool case_apply_material(Case *c, Error *error);
