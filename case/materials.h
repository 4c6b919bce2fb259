/* The properties of air and of water, for the keys that a case leaves out. */
#pragma once
#include "case/case.h"

/* All properties are in SI units. `viscosity` is the dynamic viscosity, and `expansion` is the thermal expansion
 * coefficient. */
typedef struct {
  double density, viscosity, conductivity, heat_capacity, expansion;
} MaterialProperties;

MaterialProperties material_at(int material, double kelvins);
/* Returns the properties of fluid.material at fluid.temperature. */
static inline MaterialProperties case_material(const Case *c) {
  return material_at(c->fluid.material, c->fluid.temperature);
}

/* Returns the tension between water and air, in N/m. */
double water_surface_tension(double kelvins);

/* The temperatures in K between which the properties are known. */
typedef struct {
  double coldest, hottest;
} MaterialRange;
MaterialRange material_range(int material);
static inline MaterialRange case_material_range(const Case *c) { return material_range(c->fluid.material); }

/* Fills in the fluid's properties and notes them as defaults. Fails if one that is needed is missing. */
bool case_apply_material(Case *c, Error *error);
/* Sets a property unless the case gives it. The saved case shows it as a comment, or it would override a later change
 * of the material. */
void case_fill_from_material(Case *c, const char *path, double *member, double value);
