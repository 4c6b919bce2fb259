#include "case/materials.h"

#define POLYNOMIAL(x, ...) polynomial(x, (const double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / sizeof(double))

/* Evaluates a polynomial whose coefficients begin with the constant term. */
static double polynomial(double x, const double *coefficients, size_t count) {
  double sum = 0;
  while (count--) sum = sum * x + coefficients[count];
  return sum;
}

/* Dry air at one atmosphere. The density and the expansion are those of an ideal gas. The other properties are fits to
 * CoolProp's values, within 0.4%. */
static MaterialProperties air_at(double kelvins) {
  const double x = log(kelvins / 300);
  return (MaterialProperties){.density = 101325 / (287.05 * kelvins),
                              .viscosity = exp(POLYNOMIAL(x, -10.89718, 0.776705, -0.060779)),
                              .conductivity = exp(POLYNOMIAL(x, -3.636834, 0.840884, -0.049210)),
                              .heat_capacity =
                                  POLYNOMIAL(kelvins / 1000, 1052.325, -392.645, 946.581, -532.865, 67.099),
                              .expansion = 1 / kelvins};
}

static double water_density(double kelvins) {
  return POLYNOMIAL((kelvins - 273.15) / 100, 999.8525, 6.17647, -83.31525, 64.40405, -39.42856, 10.66610);
}

/* Liquid water at one atmosphere. The viscosity and the conductivity are from Pátek and others (2009). The other
 * properties are fits to CoolProp's values, within 0.04%. */
static MaterialProperties water_at(double kelvins) {
  const double x = kelvins / 300, density = water_density(kelvins);
  return (MaterialProperties){
      .density = density,
      .viscosity =
          1e-6 * (280.68 * pow(x, -1.9) + 511.45 * pow(x, -7.7) + 61.131 * pow(x, -19.6) + 0.45903 * pow(x, -40)),
      .conductivity = 1.6630 * pow(x, -1.15) - 1.7781 * pow(x, -3.4) + 1.1567 * pow(x, -6) - 0.432115 * pow(x, -7.6),
      .heat_capacity = POLYNOMIAL((kelvins - 273.15) / 100, 4218.061, -284.810, 704.142, -702.708, 281.837),
      .expansion = (water_density(kelvins - 0.5) - water_density(kelvins + 0.5)) / density};
}

static const struct {
  MaterialProperties (*at)(double kelvins);
  MaterialRange range;
} materials[] = {[MATERIAL_AIR] = {air_at, {200, 1000}}, [MATERIAL_WATER] = {water_at, {273.15, 373.15}}};

static bool has_viscosity(const Case *c) {
  return c->fluid.kinematic_viscosity > 0 || c->fluid.dynamic_viscosity > 0 || case_has_rheology(c);
}

static bool check_without_material(Case *c, Error *error) {
  if (c->fluid.density == 0)
    return node_fail(c->root, "fluid.density", error, "this is missing; add it, in kg/m³, or `material`");
  if (!has_viscosity(c))
    return node_fail(c->root, "fluid.kinematic_viscosity", error,
                     "this is missing; add it, in m²/s, or `dynamic_viscosity`, or `material`");
  return true;
}

MaterialProperties material_at(int material, double kelvins) { return materials[material].at(kelvins); }

MaterialRange material_range(int material) { return materials[material].range; }

void case_fill_from_material(Case *c, const char *path, double *member, double value) {
  case_fill_default(c, path, member, value);
  node_find(c->root, path)->is_comment = !node_given(c->root, path);
}

bool case_apply_material(Case *c, Error *error) {
  if (!node_given(c->root, "fluid.temperature")) c->fluid.temperature = 293.15;
  if (!case_has_material(c)) return check_without_material(c, error);
  const double coldest = case_material_range(c).coldest, hottest = case_material_range(c).hottest;
  if (c->fluid.temperature < coldest || c->fluid.temperature > hottest)
    return node_fail(c->root, "fluid.temperature", error,
                     "%s is known from %g to %g K; give kelvins, or give its properties in place of `material`",
                     node_text(c->root, "fluid.material"), coldest, hottest);
  const MaterialProperties p = case_material(c);
  case_fill_from_material(c, "fluid.density", &c->fluid.density, p.density);
  if (!has_viscosity(c))
    case_fill_from_material(c, "fluid.dynamic_viscosity", &c->fluid.dynamic_viscosity, p.viscosity);
  return true;
}

/* The formula of IAPWS (2014). */
double water_surface_tension(double kelvins) {
  const double below_critical = 1 - kelvins / 647.096;
  return 0.2358 * pow(below_critical, 1.256) * (1 - 0.625 * below_critical);
}
