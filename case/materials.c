#include "case/materials.h"

typedef struct {
  double density, viscosity, conductivity, heat_capacity, expansion;
} Properties;

#define POLYNOMIAL(x, ...) polynomial(x, (const double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / sizeof(double))

/* The constant term comes first. */
static double polynomial(double x, const double *coefficients, size_t count) {
  double sum = 0;
  while (count--) sum = sum * x + coefficients[count];
  return sum;
}

/* Dry, at one atmosphere. An ideal gas; the rest are fits to CoolProp's values, within 0.4%. */
static Properties air_at(double kelvins) {
  const double x = log(kelvins / 300);
  return (Properties){.density = 101325 / (287.05 * kelvins),
                      .viscosity = exp(POLYNOMIAL(x, -10.89718, 0.776705, -0.060779)),
                      .conductivity = exp(POLYNOMIAL(x, -3.636834, 0.840884, -0.049210)),
                      .heat_capacity = POLYNOMIAL(kelvins / 1000, 1052.325, -392.645, 946.581, -532.865, 67.099),
                      .expansion = 1 / kelvins};
}

static double water_density(double kelvins) {
  return POLYNOMIAL((kelvins - 273.15) / 100, 999.8525, 6.17647, -83.31525, 64.40405, -39.42856, 10.66610);
}

/* At one atmosphere. Viscosity and conductivity are those of Pátek and others (2009); the rest are fits to CoolProp's
 * values, within 0.04%. */
static Properties water_at(double kelvins) {
  const double x = kelvins / 300, density = water_density(kelvins);
  return (Properties){
      .density = density,
      .viscosity =
          1e-6 * (280.68 * pow(x, -1.9) + 511.45 * pow(x, -7.7) + 61.131 * pow(x, -19.6) + 0.45903 * pow(x, -40)),
      .conductivity = 1.6630 * pow(x, -1.15) - 1.7781 * pow(x, -3.4) + 1.1567 * pow(x, -6) - 0.432115 * pow(x, -7.6),
      .heat_capacity = POLYNOMIAL((kelvins - 273.15) / 100, 4218.061, -284.810, 704.142, -702.708, 281.837),
      .expansion = (water_density(kelvins - 0.5) - water_density(kelvins + 0.5)) / density};
}

static const struct {
  Properties (*at)(double kelvins);
  double coldest, hottest;
} materials[] = {[MATERIAL_AIR] = {air_at, 200, 1000}, [MATERIAL_WATER] = {water_at, 273.15, 373.15}};

static bool gives_heat(const Node *root) {
  static const char *const lists[] = {"boundaries", "bodies", "sources"};
  bool gives = node_find(root, "initial.temperature");
  for (size_t l = 0; l < G_N_ELEMENTS(lists); l++) {
    const Node *list = node_find(root, lists[l]);
    for (guint i = 0; list && i < node_length(list); i++) {
      const Node *item = node_child(list, i);
      gives |= node_find(item, "temperature") || node_find(item, "heat_flux") || node_find(item, "heat");
    }
  }
  return gives;
}

void material_imply_heat(Node *root) {
  const Node *material = node_find(root, "fluid.material");
  if (material && !node_find(root, "heat") && gives_heat(root))
    node_put(root, "heat", node_create(NODE_GROUP, material->file, material->line));
}

static bool has_viscosity(const Case *c) {
  return c->fluid.kinematic_viscosity > 0 || c->fluid.dynamic_viscosity > 0 || case_has_rheology(c);
}

static bool check_without_material(Case *c, Error *error) {
  if (c->fluid.density == 0)
    return node_fail(c->root, "fluid.density", error, "this is missing; add it, in kg/m³, or `material`");
  if (!has_viscosity(c))
    return node_fail(c->root, "fluid.kinematic_viscosity", error,
                     "this is missing; add it, in m²/s, or `dynamic_viscosity`, or `material`");
  if (!node_find(c->root, "heat")) return true;
  case_note_default(c, "heat.expansion", "0");
  return case_has_heat(c) ||
         node_fail(c->root, "heat.diffusivity", error, "this is missing; add it, in m²/s, or fluid.material");
}

static void fill_in(Case *c, const char *path, double *member, double value) {
  if (node_given(c->root, path)) return;
  *member = value;
  case_note_default(c, path, "%.17e", value);
}

bool case_apply_material(Case *c, Error *error) {
  if (!node_given(c->root, "fluid.temperature")) c->fluid.temperature = 293.15;
  if (!case_has_material(c)) return check_without_material(c, error);
  const double coldest = materials[c->fluid.material].coldest, hottest = materials[c->fluid.material].hottest;
  if (c->fluid.temperature < coldest || c->fluid.temperature > hottest)
    return node_fail(c->root, "fluid.temperature", error,
                     "%s is known from %g to %g K; give kelvins, or give its properties in place of `material`",
                     node_text(c->root, "fluid.material"), coldest, hottest);
  const Properties p = materials[c->fluid.material].at(c->fluid.temperature);
  fill_in(c, "fluid.density", &c->fluid.density, p.density);
  if (!has_viscosity(c)) fill_in(c, "fluid.dynamic_viscosity", &c->fluid.dynamic_viscosity, p.viscosity);
  if (!node_find(c->root, "heat")) return true;
  fill_in(c, "heat.heat_capacity", &c->heat.heat_capacity, p.heat_capacity);
  fill_in(c, "heat.diffusivity", &c->heat.diffusivity, p.conductivity / (c->fluid.density * c->heat.heat_capacity));
  fill_in(c, "heat.expansion", &c->heat.expansion, vec_length(c->gravity) > 0 ? p.expansion : 0);
  return true;
}
