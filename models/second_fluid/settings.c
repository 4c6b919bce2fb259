#include "models/second_fluid/settings.h"

#include "case/materials.h"
#include "case/waveform.h"
#include "operators/registry.h"

#define IN_FLUID(member) offsetof(SecondFluid, member)
#define OF_ITS_MATERIAL "It is required unless `material` is given."
#define MOST_DENSITY_RATIO 2000
#define GAS_DENSITY_RATIO 20

static const Key members[] = {
    {"where", KEY_FIELD, IN_FLUID(where), "", "A formula of x, y and z that is true in the second fluid at the start.",
     .implied = "There is none at the start.", .variables = USES_SPACE},
    {"material", KEY_CHOICE, IN_FLUID(material), "",
     "A built-in material, which supplies the density and the viscosity. Air and water also have their surface "
     "tension.",
     .implied = "none", .choices = WORDS("air", "water")},
    {"temperature", KEY_NUMBER, IN_FLUID(temperature), "K",
     "The temperature at which the properties of `material` are evaluated.", .implied = "fluid.temperature", POSITIVE},
    {"density", KEY_NUMBER, IN_FLUID(density), "kg/m³", "The density of the second fluid.", .implied = OF_ITS_MATERIAL,
     POSITIVE},
    {"kinematic_viscosity", KEY_NUMBER, IN_FLUID(kinematic_viscosity), "m²/s",
     "The kinematic viscosity of the second fluid.", .implied = OF_ITS_MATERIAL, POSITIVE,
     .alternative = "dynamic_viscosity"},
    {"dynamic_viscosity", KEY_NUMBER, IN_FLUID(dynamic_viscosity), "Pa s", "The dynamic viscosity of the second fluid.",
     .implied = OF_ITS_MATERIAL, POSITIVE, .alternative = "kinematic_viscosity"},
    {"surface_tension", KEY_NUMBER, IN_FLUID(surface_tension), "N/m",
     "The tension of the interface between the two fluids.",
     .implied = "That of water if the materials are water and air, and otherwise 0.", NOT_NEGATIVE},
    {"contact_angle", KEY_NUMBER, IN_FLUID(contact_angle), "degrees",
     "The angle at which the interface meets every wall, measured through the first fluid. Below 90 the first fluid "
     "wets the walls.",
     "90", .above = -G_MINDOUBLE, .most = 180},
    {0}};

static const Key top_keys[] = {
    {"second_fluid", KEY_GROUP, 0, "",
     "A second fluid that does not mix with `fluid`. Both flow, and an interface divides them.", .implied = "none",
     .members = members},
    {0}};

static const Key boundary_keys[] = {
    {"second_fluid", KEY_FLAG, offsetof(BoundaryFluid, brings_second), "",
     "Whether what flows in here is the second fluid.",
     .implied = "An inlet brings the first fluid. What flows in at an outlet is the fluid that was there at the start.",
     .only = "velocity flow_rate pressure windkessel"},
    {0}};

const ModelKeys second_fluid_keys[] = {
    {NULL, top_keys}, {"boundaries", boundary_keys, IN_FLUID(of_boundaries), sizeof(BoundaryFluid)}, {0}};

static bool apply_material(Case *c, SecondFluid *second, Error *error) {
  const bool has_viscosity = second->kinematic_viscosity > 0 || second->dynamic_viscosity > 0;
  if (!node_given(c->root, "second_fluid.material")) {
    if (second->density == 0)
      return node_fail(c->root, "second_fluid.density", error, "this is missing; add it, in kg/m³, or `material`");
    return has_viscosity || node_fail(c->root, "second_fluid.kinematic_viscosity", error,
                                      "this is missing; add it, in m²/s, or `dynamic_viscosity`, or `material`");
  }
  if (second->temperature == 0) second->temperature = c->fluid.temperature;
  const MaterialRange range = material_range(second->material);
  if (second->temperature < range.coldest || second->temperature > range.hottest)
    return node_fail(c->root, "second_fluid.temperature", error,
                     "%s is known from %g to %g K; give kelvins, or give its properties in place of `material`",
                     node_text(c->root, "second_fluid.material"), range.coldest, range.hottest);
  const MaterialProperties p = material_at(second->material, second->temperature);
  case_fill_from_material(c, "second_fluid.density", &second->density, p.density);
  if (!has_viscosity)
    case_fill_from_material(c, "second_fluid.dynamic_viscosity", &second->dynamic_viscosity, p.viscosity);
  if (!case_has_material(c) || c->fluid.material == second->material) return true;
  const double kelvins = second->material == MATERIAL_WATER ? second->temperature : c->fluid.temperature;
  case_fill_from_material(c, "second_fluid.surface_tension", &second->surface_tension, water_surface_tension(kelvins));
  return true;
}

static bool lacks(const Node *group, const char *const *keys, const char *reason, Error *error) {
  return group_lacks_since(group, keys, "second_fluid", reason, error);
}

#define LAW_KEYS KEYS("wall_model", "roughness", "tripped")
#define NO_WALL_LAW "the law of the wall is for one fluid"

static bool check_features(const Case *c, Error *error) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (!lacks(case_boundary(c, i)->is.node, LAW_KEYS, NO_WALL_LAW, error)) return false;
  for (guint i = 0; i < c->bodies->len; i++) {
    const Body *body = case_body(c, i);
    if (!lacks(body->is.node, LAW_KEYS, NO_WALL_LAW, error) ||
        !lacks(body->is.node, KEYS("displacement", "free"), "the interface meets only walls that stay in place", error))
      return false;
  }
  return lacks(c->root, KEYS("liquid"), "its gas does not flow", error) &&
         lacks(c->root, KEYS("atmosphere", "numerics.wall_model"), NO_WALL_LAW, error) &&
         lacks(c->root, KEYS("heat", "species"), "it would cross the interface as if there were one fluid", error) &&
         lacks(c->root, KEYS("particles", "tracers", "zones", "numerics.backscatter"),
               "its forces take the density and viscosity of one fluid", error) &&
         lacks(c->root, KEYS(case_rheology_key(c)), "the interface averages two constant viscosities", error);
}

static bool check_quantity(const char *name, const Node *node, Error *error) {
  return !name ||
         !g_regex_match_simple("^((mean|rms|min|max)_)?(viscosity|wall_shear_stress|y_plus|tawss|osi)$", name,
                               G_REGEX_CASELESS, 0) ||
         node_fail(node, NULL, error,
                   "%s does not work with `second_fluid`, since it takes the viscosity of one fluid; use strain_rate, "
                   "or a wall's force",
                   name);
}

static bool check_outputs(const Case *c, Error *error) {
  for (guint i = 0; i < c->outputs->len && error_ok(error); i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    check_quantity(spec->above.quantity, spec->is.node, error);
    for (guint k = 0; spec->quantities && k < node_length(spec->quantities); k++)
      check_quantity(node_child(spec->quantities, k)->text, spec->quantities, error);
    for (guint k = 0; spec->show && k < spec->show->len; k++) {
      const Shown *item = spec->show->pdata[k];
      check_quantity(item->color, shown_node(item, "color"), error);
    }
  }
  return error_ok(error);
}

static bool check_numerics(const Case *c, Error *error) {
  if (node_given(c->root, "numerics.precision") && c->numerics.precision != PRECISION_FP32)
    return node_fail(c->root, "numerics.precision", error, "`second_fluid` needs fp32, since %s; remove this",
                     c->numerics.precision == PRECISION_FP64
                         ? "it is stepped on moments"
                         : "16 bits cannot resolve the pressure in the lighter fluid");
  return !node_given(c->root, "numerics.collision") || c->numerics.collision == COLLISION_regularized ||
         node_fail(c->root, "numerics.collision", error,
                   "`second_fluid` splits each population of the regularized collision; remove this");
}

/* An absorbing outlet adds to the inertia of its fluid, and so under gravity it would not hold a level. That of a gas
 * is too small to matter, unless the user changes the gas's flow or drives it by pressure. */
static void choose_absorbing_under_gravity(Case *c, bool has_gas) {
  int outlets = 0;
  bool changes = false;
  for (guint i = 0; i < c->boundaries->len; i++) {
    outlets += case_boundary(c, i)->type == BOUNDARY_PRESSURE;
    changes |= boundary_flow_changes(case_boundary(c, i)) || case_boundary(c, i)->has_windkessel;
  }
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    if (b->type != BOUNDARY_PRESSURE || !b->faces || b->has_windkessel || node_given(b->is.node, "absorbing")) continue;
    b->absorbing = has_gas && !changes && (outlets == 1 || case_has_boundary(c, BOUNDARY_VELOCITY));
    g_autofree char *path = g_strdup_printf("boundaries.%s.absorbing", b->is.name);
    case_note_default(c, path, "%s", b->absorbing ? "true" : "false");
  }
}

bool second_fluid_check(Case *c, Error *error) {
  SecondFluid *second = case_second_fluid(c);
  if (!case_has_second_fluid(c)) {
    for (guint i = 0; i < c->boundaries->len; i++)
      if (((BoundaryFluid *)second->of_boundaries->pdata[i])->brings_second)
        return node_fail(case_boundary(c, i)->is.node, "second_fluid", error,
                         "the case has no second fluid; add the group `second_fluid`, or remove this");
    return true;
  }
  if (!check_features(c, error) || !check_outputs(c, error) || !check_numerics(c, error) ||
      !apply_material(c, second, error))
    return false;
  if (second->dynamic_viscosity > 0) second->kinematic_viscosity = second->dynamic_viscosity / second->density;
  const double ratio = MAX(second->density / c->fluid.density, c->fluid.density / second->density);
  if (ratio > MOST_DENSITY_RATIO)
    return node_fail(c->root, "second_fluid.density", error,
                     "the densities differ by a factor of %.3g, and the limit is %d; raise the lower one, which hardly "
                     "changes the flow, or use `liquid`",
                     ratio, MOST_DENSITY_RATIO);
  if (vec_length(c->gravity) > 0) {
    choose_absorbing_under_gravity(c, ratio > GAS_DENSITY_RATIO);
    c->needs.draws_in |= ratio > GAS_DENSITY_RATIO; /* a falling liquid draws in the gas */
  }
  c->needs.phase = "second_fluid";
  c->needs.second_density = second->density;
  c->needs.sides = true;
  return case_claim_field_name(c, "second_fluid", node_find(c->root, "second_fluid"), error);
}
