#include "models/heat/solids/conductor.h"

#include "case/model.h"

#define IN_CONDUCTOR(member) offsetof(Conductor, member)

/* At room temperature (Incropera and DeWitt 2002). The aluminium is the alloy 6063 of heat sinks, the steel is a plain
 * carbon one, and the FR-4 has no copper. */
static const struct {
  double conductivity, density, heat_capacity;
} materials[] = {{200, 2700, 900}, {401, 8933, 385}, {60.5, 7854, 434}, {148, 2330, 712}, {0.3, 1850, 1100}};

const Key conductor_keys[] = {
    {"material", KEY_CHOICE, IN_CONDUCTOR(material), "",
     "Makes the body conduct heat, and gives its conductivity, density and heat capacity.", .implied = "none",
     .choices = WORDS("aluminium", "copper", "steel", "silicon", "fr4")},
    {"conductivity", KEY_SPREAD, IN_CONDUCTOR(conductivity), "W/(m K)",
     "Makes the body conduct heat: one number, or one for each axis. The axes turn with `rotate`.",
     .implied = "the material's, or none", POSITIVE},
    {"density", KEY_NUMBER, IN_CONDUCTOR(density), "kg/m³", "The density of a body that conducts, for a transient.",
     .implied = "the material's", POSITIVE},
    {"heat_capacity", KEY_NUMBER, IN_CONDUCTOR(heat_capacity), "J/(kg K)",
     "The specific heat of a body that conducts, for a transient.", .implied = "the material's", POSITIVE},
    {"heat", KEY_FIELD, IN_CONDUCTOR(power), "W (W/m in 2D)",
     "The power that a conducting body makes, spread over its volume.", .implied = "0", .variables = USES_T},
    {0}};

void conductor_respell(Node *body) {
  static const char *const spellings[][2] = {{"aluminum", "aluminium"}, {"fr-4", "fr4"}};
  Node *material = node_find(body, "material");
  for (size_t i = 0; material && material->kind == NODE_TEXT && i < G_N_ELEMENTS(spellings); i++) {
    if (g_ascii_strcasecmp(g_strstrip(material->text), spellings[i][0])) continue;
    g_free(material->text);
    material->text = g_strdup(spellings[i][1]);
  }
}

bool conductor_check(Case *c, Body *body, Conductor *conductor, bool is_transient, Error *error) {
  const Node *node = body->is.node;
  if (node_given(node, "material")) {
    const double k = materials[conductor->material].conductivity;
    if (!node_given(node, "conductivity")) conductor->conductivity = vec(k, k, k);
    if (!node_given(node, "density")) conductor->density = materials[conductor->material].density;
    if (!node_given(node, "heat_capacity")) conductor->heat_capacity = materials[conductor->material].heat_capacity;
  }
  if (vec_length(conductor->conductivity) == 0) {
    for (const char *const *key = KEYS("heat", "density", "heat_capacity"); *key; key++)
      if (node_given(node, *key))
        return node_fail(node, *key, error, "this is for a body that conducts; add `conductivity` or `material`");
    return true;
  }
  if (!group_lacks(node, KEYS("temperature", "heat_flux", "sheet", "image", "spin", "displacement", "free"),
                   "a body that conducts", error))
    return false;
  if (!g_strcmp0(c->domain.fluid_inside, body->is.name))
    return node_fail(node, NULL, error,
                     "the body that holds the fluid has no outside, so it cannot conduct; draw its wall as a body");
  if (is_transient && conductor->density * conductor->heat_capacity == 0)
    return node_fail(node, conductor->density == 0 ? "density" : "heat_capacity", error,
                     "a transient needs this; add it, or `material`");
  case_note_carried_formula(c, &conductor->power);
  c->needs.solids_conduct = body->conducts = true;
  return true;
}
