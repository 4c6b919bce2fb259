#include "models/heat/settings.h"

#include "case/consistency.h"
#include "case/materials.h"
#include "case/values.h"

#define IN_HEAT(member) offsetof(HeatSettings, member)

enum { MAX_SOURCES = 1000 };

/* Reads { NAME = value; } into an array of Expression, in the order of `species`. */
static bool read_by_species(const Case *c, const Key *key, Node *node, void *member, Error *error) {
  if (node->kind != NODE_GROUP)
    return node_fail(node, NULL, error, "this must be a group; write it like { NAME = 1; }, with a name of `species`");
  const Key one = {.type = KEY_FIELD, .variables = key->variables};
  for (guint i = 0; i < node_length(node); i++) {
    Node *child = node_child(node, i);
    guint k = 0;
    while (k < heat_settings(c)->species->len && !g_str_equal(case_species(c, k)->is.name, child->name)) k++;
    if (k == heat_settings(c)->species->len)
      return node_fail(child, NULL, error, "there is no such species; add it to `species`, or check its spelling");
    if (k >= MAX_SPECIES) return node_fail(c->root, "species", error, "there are more than 8; leave some out");
    if (!value_read(c, &one, child, (Expression *)member + k, error)) return false;
  }
  return true;
}

static const Key heat_keys[] = {
    {"diffusivity", KEY_NUMBER, IN_HEAT(diffusivity), "m²/s",
     "The fluid's thermal diffusivity: its conductivity divided by its density and its specific heat capacity.",
     .implied = OF_MATERIAL, POSITIVE},
    {"expansion", KEY_NUMBER, IN_HEAT(expansion), "1/K",
     "The fluid's thermal expansion coefficient. With `gravity`, it makes warm fluid rise. For an ideal gas it is 1 "
     "divided by the absolute temperature.",
     .implied = "the material's, or 0"},
    {"reference_temperature", KEY_NUMBER, IN_HEAT(reference_temperature), "K",
     "The temperature at which the fluid has no buoyancy. The heat that the flow carries through an inlet or an outlet "
     "is measured from this temperature.",
     .implied =
         "the mean of initial.temperature. Without that, fluid.temperature if it is set, or if there is a material, no "
         "inlet temperature, no heat flux and only one fixed temperature. Otherwise the lowest fixed temperature"},
    {"heat_capacity", KEY_NUMBER, IN_HEAT(heat_capacity), "J/(kg K)",
     "The fluid's specific heat capacity. Heat fluxes and heat sources need it, and without it the results have no "
     "`heat_flow`.",
     .implied = "the material's, or none", POSITIVE},
    {"solids", KEY_CHOICE, IN_HEAT(solids), "",
     "Whether bodies that conduct go straight to their steady temperatures, or warm up in true time.",
     .implied = "\"steady\"", .choices = WORDS("steady", "transient")},
    {"turbulent_prandtl", KEY_NUMBER, IN_HEAT(turbulent_prandtl), "",
     "The turbulent Prandtl number: the turbulence model's eddy viscosity divided by the eddy diffusivity of heat.",
     "0.85", .above = 0.1, .most = 1e30},
    {0}};

static const Key species_keys[] = {
    {"diffusivity", KEY_NUMBER, offsetof(Species, diffusivity), "m²/s",
     "The molecular diffusivity of this species in the fluid.",
     .implied = "With `age` or `residence_time` it is that of a small molecule: in a gas the kinematic viscosity over "
                "0.7, and in a liquid 1e-12 N over the dynamic viscosity. Otherwise it must be given.",
     POSITIVE},
    {"age", KEY_FLAG, offsetof(Species, age), "",
     "If true, this species is the mean age of the fluid: the time in s since it flowed in.", "false"},
    {"residence_time", KEY_FLAG, offsetof(Species, residence_time), "",
     "If true, all fluid that flows in after `release` is marked with this species, and Whorl writes the "
     "residence-time curve.",
     "false"},
    {"release", KEY_NUMBER, offsetof(Species, release), "s", "The time from which `residence_time` marks the inflow.",
     .implied = "It is the time that the flow needs to develop.", NOT_NEGATIVE},
    {"initial", KEY_FIELD, offsetof(Species, initial), "amount/m³",
     "The concentration of this species at the start. The amount may be in any unit, such as kg or mol.",
     .implied = "0; an age starts at the fluid's volume over the flow that is imposed", .variables = USES_SPACE},
    {"turbulent_schmidt", KEY_NUMBER, offsetof(Species, turbulent_schmidt), "",
     "The turbulent Schmidt number: the turbulence model's eddy viscosity divided by the eddy diffusivity of this "
     "species.",
     "0.7", .above = 0.1, .most = 1e30},
    {0}};

static const Key source_keys[] = {
    SHAPE_KEYS,
    {"heat", KEY_FIELD, offsetof(Source, exchange.flux.of[0]), "W (W/m in 2D)",
     "The total heating power of this source, spread evenly over the fluid within it. "
     "It may be a formula of the time t.",
     .implied = "0", .variables = USES_T},
    {"species", KEY_CUSTOM, offsetof(Source, exchange.flux.of[1]), "amount/s (per m in 2D)",
     "The total rate at which this source releases each species, written as { NAME = value; }.", .implied = "0",
     .read = read_by_species, .variables = USES_T},
    {0}};

static const Key top_keys[] = {
    {"heat", KEY_GROUP, 0, "", "Adds heat transfer: a temperature that the flow carries and that diffuses.",
     .implied = "none", .members = heat_keys},
    {"species", KEY_NAMED, IN_HEAT(species), "",
     "Adds up to 8 named substances, such as a dye, that the flow carries and that diffuse. They do not affect the "
     "flow.",
     .implied = "none", .members = species_keys, .item_bytes = sizeof(Species)},
    {"sources", KEY_NAMED, IN_HEAT(sources), "",
     "Adds named regions that release heat or species into the fluid within them. They do not obstruct the flow.",
     .implied = "none", .members = source_keys, .item_bytes = sizeof(Source)},
    {0}};

static const Key reference_keys[] = {
    {"temperature_difference", KEY_NUMBER, IN_HEAT(temperature_difference), "K",
     "The temperature difference on which each surface's Nusselt number, the result `nusselt`, is based.",
     .implied = "the range of the initial and fixed temperatures; if they are all equal, each surface's mean "
                "temperature less the initial one",
     POSITIVE},
    {0}};

static const Key initial_keys[] = {{"temperature", KEY_FIELD, IN_HEAT(initial_temperature), "K",
                                    "The fluid's temperature at the start.", .implied = "heat.reference_temperature",
                                    .variables = USES_SPACE},
                                   {0}};

static const Key exchange_keys[] = {
    {"temperature", KEY_FIELD, offsetof(Exchange, fixed.of[0]), "K",
     "Fixes the temperature of this surface, and of any fluid that enters through it.",
     .implied = "insulated; an inflow brings the initial one", .alternative = "heat_flux",
     .variables = USES_SPACE | USES_T},
    {"heat_flux", KEY_FIELD, offsetof(Exchange, flux.of[0]), "W/m²",
     "The heat flux from this surface into the fluid, with any that it radiates. A negative value cools the fluid.",
     .implied = "0", .alternative = "temperature", .variables = USES_SPACE | USES_T},
    {"heat_transfer_coefficient", KEY_FIELD, offsetof(Exchange, transfer), "W/(m² K)",
     "This surface loses heat to surroundings outside the fluid: this coefficient times its temperature less "
     "`ambient_temperature`. On a body that conducts, it applies where that reaches out of the domain.",
     .implied = "none", .variables = USES_SPACE},
    {"ambient_temperature", KEY_FIELD, offsetof(Exchange, ambient), "K",
     "The temperature of the surroundings, for `heat_transfer_coefficient`.", .implied = "the mean initial temperature",
     .variables = USES_SPACE | USES_T},
    {"emissivity", KEY_NUMBER, offsetof(Exchange, emissivity), "",
     "The share of a black body's radiation that this wall or body emits and absorbs. Giving one anywhere makes all "
     "surfaces radiate.",
     .implied = "0.9 if another surface has one; otherwise nothing radiates", .above = -G_MINDOUBLE, .most = 1},
    {"species", KEY_CUSTOM, offsetof(Exchange, fixed.of[1]), "amount/m³",
     "Fixes the concentrations of species on this surface, and in any fluid that enters through it. Write them as "
     "{ NAME = value; }.",
     .implied = "impermeable; an inflow brings none", .read = read_by_species, .variables = USES_SPACE | USES_T},
    {"species_flux", KEY_CUSTOM, offsetof(Exchange, flux.of[1]), "amount/(m² s)",
     "The flux of each species from this surface into the fluid, written as { NAME = value; }.", .implied = "0",
     .read = read_by_species, .variables = USES_SPACE | USES_T},
    {0}};

const ModelKeys heat_model_keys[] = {{NULL, top_keys},
                                     {"reference", reference_keys},
                                     {"initial", initial_keys},
                                     {"boundaries", exchange_keys, IN_HEAT(on_boundaries), sizeof(Exchange)},
                                     {"bodies", exchange_keys, IN_HEAT(on_bodies), sizeof(Exchange)},
                                     {"bodies", conductor_keys, IN_HEAT(conductors), sizeof(Conductor)},
                                     {0}};

static bool gives_heat(const Node *root) {
  static const char *const lists[] = {"boundaries", "bodies", "sources"};
  bool gives = node_find(root, "initial.temperature");
  for (size_t l = 0; l < G_N_ELEMENTS(lists); l++) {
    const Node *list = node_find(root, lists[l]);
    for (guint i = 0; list && i < node_length(list); i++) {
      const Node *item = node_child(list, i);
      gives |= node_find(item, "temperature") || node_find(item, "heat_flux") || node_find(item, "heat") ||
               node_find(item, "conductivity") || node_find(item, "material") || node_find(item, "emissivity") ||
               node_find(item, "heat_transfer_coefficient");
    }
  }
  return gives;
}

/* With a material, any temperature or heat flux switches heat on. */
void heat_imply_keys(Node *root) {
  const Node *bodies = node_find(root, "bodies");
  for (guint i = 0; bodies && i < node_length(bodies); i++) conductor_respell(node_child(bodies, i));
  const Node *material = node_find(root, "fluid.material");
  if (material && !node_find(root, "heat") && gives_heat(root))
    node_put(root, "heat", node_create(NODE_GROUP, material->file, material->line));
}

static bool fill_in_properties(Case *c, Error *error) {
  HeatSettings *heat = heat_settings(c);
  if (!node_find(c->root, "heat")) return true;
  if (!case_has_material(c)) {
    case_note_default(c, "heat.expansion", "0");
    return case_has_heat(c) ||
           node_fail(c->root, "heat.diffusivity", error, "this is missing; add it, in m²/s, or fluid.material");
  }
  const MaterialProperties p = case_material(c);
  case_fill_from_material(c, "heat.heat_capacity", &heat->heat_capacity, p.heat_capacity);
  case_fill_from_material(c, "heat.diffusivity", &heat->diffusivity,
                          p.conductivity / (c->fluid.density * heat->heat_capacity));
  case_fill_from_material(c, "heat.expansion", &heat->expansion, vec_length(c->gravity) > 0 ? p.expansion : 0);
  return true;
}

static bool refuse_without_heat(const Node *node, Error *error) {
  return node_fail(node, NULL, error,
                   "the case has no temperature; add fluid.material, or heat = { diffusivity = ...; }");
}

static bool needs_heat(const Case *c, const Expression *value, Error *error) {
  return !value->node || case_has_heat(c) || refuse_without_heat(value->node, error);
}

static bool needs_capacity(const Case *c, const Expression *watts, Error *error) {
  return (!watts->text && watts->value == 0) || case_has_heat_capacity(c) ||
         node_fail(watts->node, NULL, error,
                   "watts need the fluid's heat capacity; add fluid.material, or heat.heat_capacity in J/(kg K)");
}

double exchange_transfer_at(const Exchange *exchange, Formula *formula, Vec point, Error *error) {
  const double transfer = formula_value(formula, point, 0);
  if (transfer >= 0 && transfer < 1e30) return transfer;
  node_fail(exchange->transfer.node, NULL, error, "this is %.4g on the surface; give a finite value of 0 or more",
            transfer);
  return 0;
}

static bool check_surroundings(Case *c, const Exchange *exchange, bool is_open, Error *error) {
  const Expression watts = {.value = 1, .node = exchange->transfer.node};
  if (!watts.node)
    return !exchange->ambient.node ||
           node_fail(exchange->ambient.node, NULL, error,
                     "this needs `heat_transfer_coefficient`; add that, or fix the surface's own `temperature`");
  if (is_open)
    return node_fail(watts.node, NULL, error, "an inlet or an outlet has none; give `temperature`, or make it a wall");
  if (exchange->fixed.of[0].node)
    return node_fail(
        exchange->fixed.of[0].node, NULL, error,
        "with `heat_transfer_coefficient` the surface finds its own temperature; call this `ambient_temperature`");
  if (exchange->flux.of[0].node)
    return node_fail(exchange->flux.of[0].node, NULL, error,
                     "this does not go with `heat_transfer_coefficient`; divide it by that, and add the result to "
                     "`ambient_temperature`");
  case_note_carried_formula(c, &exchange->ambient);
  return needs_heat(c, &watts, error) && needs_capacity(c, &watts, error);
}

static bool check_exchange(Case *c, const Exchange *exchange, bool is_open, Error *error) {
  for (int k = 0; k < MAX_ADVECTED; k++) {
    const Expression *flux = &exchange->flux.of[k];
    case_note_carried_formula(c, flux);
    case_note_carried_formula(c, &exchange->fixed.of[k]);
    if (flux->node && exchange->fixed.of[k].node)
      return node_fail(flux->node, NULL, error, "`species` holds this one at a value here; remove one of them");
    if (is_open && (flux->text || flux->value != 0))
      return node_fail(flux->node, NULL, error,
                       "an inlet or an outlet takes a value, not a flux; give `%s`, or make it a wall",
                       k ? "species" : "temperature");
  }
  return needs_heat(c, &exchange->fixed.of[0], error) && needs_heat(c, &exchange->flux.of[0], error) &&
         needs_capacity(c, &exchange->flux.of[0], error) && check_surroundings(c, exchange, is_open, error);
}

static bool check_conductor(Case *c, Body *body, Error *error) {
  const HeatSettings *heat = heat_settings(c);
  if (!conductor_check(c, body, heat->conductors->pdata[body->index], heat->solids == SOLIDS_TRANSIENT, error))
    return false;
  if (!body->conducts) return true;
  const Expression watts = {.value = 1,
                            .node = node_find(body->is.node, "conductivity") ?: node_find(body->is.node, "material")};
  return needs_heat(c, &watts, error) && needs_capacity(c, &watts, error);
}

static bool check_emissivity(Case *c, const Node *owner, Exchange *exchange, bool is_wall, Error *error) {
  const Expression watts = {.value = 1, .node = node_find(owner, "emissivity")};
  if (!watts.node) exchange->emissivity = USUAL_EMISSIVITY;
  if (!watts.node) return true;
  if (!is_wall)
    return node_fail(
        watts.node, NULL, error,
        "only a wall or a body has one, since an opening is black and a slip face is a mirror; remove this");
  if (!case_radiates(c)) heat_settings(c)->radiates = watts.node;
  return needs_heat(c, &watts, error) && needs_capacity(c, &watts, error);
}

static bool check_sources(Case *c, Error *error) {
  if (heat_settings(c)->sources->len > MAX_SOURCES)
    return node_fail(c->root, "sources", error, "there are more than 1000; join some in an STL");
  for (guint i = 0; i < heat_settings(c)->sources->len; i++) {
    const Source *source = case_source(c, i);
    bool gives = false;
    for (int k = 0; k < MAX_ADVECTED; k++) gives |= source->exchange.flux.of[k].node != NULL;
    if (!gives) return node_fail(source->shape.is.node, NULL, error, "this gives nothing; add `heat` or `species`");
    if (!case_check_shape(c, &source->shape, error) || !check_exchange(c, &source->exchange, false, error))
      return false;
  }
  return true;
}

static bool check_species(Case *c, Error *error) {
  if (heat_settings(c)->species->len > MAX_SPECIES)
    return node_fail(c->root, "species", error, "there are more than 8; leave some out");
  for (guint i = 0; i < heat_settings(c)->species->len; i++)
    if (!case_claim_field_name(c, case_species(c, i)->is.name, case_species(c, i)->is.node, error)) return false;
  return true;
}

bool names_heat(const char *quantity) {
  return quantity && g_regex_match_simple(
                         "^(mean_|rms_|max_|min_)?(temperature|heat_flux|heat_transfer_coefficient|radiated_flux)$",
                         quantity, G_REGEX_CASELESS, 0);
}

/* In the fluid only the temperature is heat's, since a species may have one of the other names. */
static bool check_quantity(const Case *c, const char *quantity, const Node *node, bool on_wall, Error *error) {
  if (!names_heat(quantity)) return true;
  const bool is_temperature = g_regex_match_simple("temperature", quantity, G_REGEX_CASELESS, 0);
  if (!is_temperature && !on_wall) return true;
  const Expression watts = {.value = !is_temperature, .node = node};
  return needs_heat(c, &watts, error) && needs_capacity(c, &watts, error);
}

/* An output that asks for heat which the case lacks is told how to add it. */
static bool check_outputs(const Case *c, Error *error) {
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    check_quantity(c, spec->above.quantity, node_find(spec->is.node, "above.quantity"), false, error);
    for (guint k = 0; spec->quantities && k < node_length(spec->quantities); k++)
      check_quantity(c, node_child(spec->quantities, k)->text, node_child(spec->quantities, k),
                     spec->type == OUTPUT_SURFACE, error);
    for (guint k = 0; spec->show && k < spec->show->len; k++) {
      const Shown *item = spec->show->pdata[k];
      check_quantity(c, item->color, shown_node(item, "color"), shown_is_wall(item), error);
    }
  }
  return error_ok(error);
}

static void state_needs(Case *c) {
  const HeatSettings *heat = heat_settings(c);
  if (!case_has_heat(c) && !heat->species->len) return;
  ModelNeeds *needs = &c->needs;
  needs->diffusivity = MAX(needs->diffusivity, heat->diffusivity);
  for (guint i = 0; i < heat->species->len; i++)
    needs->diffusivity = MAX(needs->diffusivity, case_species(c, i)->diffusivity);
  needs->flow_through_time = needs->sides = needs->whole_cells = true;
  needs->gravity |= heat->expansion != 0;
}

bool heat_check(Case *c, Error *error) {
  if (!fill_in_properties(c, error) || !check_species(c, error) ||
      !needs_heat(c, &heat_settings(c)->initial_temperature, error))
    return false;
  for (guint i = 0; i < c->boundaries->len; i++)
    check_exchange(c, boundary_exchange(c, i), boundary_is_open(case_boundary(c, i)), error);
  for (guint i = 0; i < c->bodies->len; i++) check_exchange(c, body_exchange(c, case_body(c, i)), false, error);
  for (guint i = 0; i < c->bodies->len && error_ok(error); i++) check_conductor(c, c->bodies->pdata[i], error);
  for (guint i = 0; i < c->boundaries->len; i++)
    check_emissivity(c, case_boundary(c, i)->is.node, heat_settings(c)->on_boundaries->pdata[i],
                     case_boundary(c, i)->type == BOUNDARY_WALL, error);
  for (guint i = 0; i < c->bodies->len; i++)
    check_emissivity(c, case_body(c, i)->is.node, heat_settings(c)->on_bodies->pdata[i], true, error);
  state_needs(c);
  return error_ok(error) && check_sources(c, error) && check_outputs(c, error) &&
         (!case_measures_permeability(c) || group_lacks(c->root, KEYS("heat", "species"), "`sample`", error));
}

/* Returns the pattern of keys that may change on resuming. Without a heat capacity, the state did not depend on one. */
const char *heat_free_on_resuming(const Case *c) { return case_has_heat_capacity(c) ? NULL : "heat\\.heat_capacity$"; }
