#include "models/liquid/settings.h"

#include "case/materials.h"
#include "numerics/case_ranges.h"
#include "numerics/numerics.h"
#include "numerics/time_step.h"

#define MOST_COMPRESSION 0.01 /* under the liquid's own weight */
#define MOST_TENSION 0.01     /* in lattice units */
#define MOST_CELL_BOND 10     /* above it, tension lifts no surface by a tenth of a cell */
enum { SAMPLES = 64, MOST_CONTACT_ANGLE = 130 };

#define IN_LIQUID(member) offsetof(LiquidSettings, member)

static const Key members[] = {
    {"where", KEY_FIELD, IN_LIQUID(where), "",
     "A formula of x, y and z that is true in the liquid at the start, such as \"z < 0.5\". With 0 all is dry.",
     .variables = USES_SPACE},
    {"surface_tension", KEY_NUMBER, IN_LIQUID(surface_tension), "N/m", "The tension of the surface.",
     .implied = "It is that of water if fluid.material is \"water\", and otherwise 0.", NOT_NEGATIVE},
    {"contact_angle", KEY_NUMBER, IN_LIQUID(contact_angle), "degrees",
     "The angle at which the surface meets walls, measured through the liquid.", "90", .above = 0, .most = 180},
    {"gas_pressure", KEY_NUMBER, IN_LIQUID(gas_pressure), "Pa", "The pressure of the open air.",
     .implied = "It is that of a pressure boundary on top, or the one that all pressure boundaries share, or 0."},
    {"traps_gas", KEY_FLAG, IN_LIQUID(traps_gas), "",
     "If true, gas that is shut off from the open air is compressed as air is. If false, it escapes.", "true"},
    {0}};

static const Key top_keys[] = {
    {"liquid", KEY_GROUP, 0, "",
     "This group gives the fluid a free surface. `fluid` is the liquid, and the gas above it has only a pressure. It "
     "makes `reference` optional.",
     .implied = "none", .members = members},
    {0}};

const ModelKeys liquid_keys[] = {{NULL, top_keys}, {0}};

bool liquid_feels_tension(const Case *c) {
  return MOST_CELL_BOND * case_liquid(c)->surface_tension >
         c->fluid.density * vec_length(c->gravity) * c->domain.spacing * c->domain.spacing;
}

/* Returns the bounds of the liquid at the start, to a sample's width. They are those of the domain if none is found. */
static Bounds sample_bounds(const Case *c) {
  g_autoptr(Formula) where = formula_create(&case_liquid(c)->where);
  const Bounds domain = {c->domain.origin, vec_add(c->domain.origin, c->domain.size)};
  Bounds bounds = {domain.high, domain.low};
  const int count = c->dimensions == 2 ? SAMPLES * SAMPLES : SAMPLES * SAMPLES * SAMPLES;
  for (int i = 0; i < count; i++) {
    Vec point = domain.low;
    for (int a = 0, rest = i; a < c->dimensions; a++, rest /= SAMPLES)
      point.at[a] += c->domain.size.at[a] * (rest % SAMPLES + 0.5) / SAMPLES;
    if (formula_value(where, point, 0) == 0) continue;
    for (int a = 0; a < c->dimensions; a++) {
      bounds.low.at[a] = MIN(bounds.low.at[a], point.at[a] - 0.5 * c->domain.size.at[a] / SAMPLES);
      bounds.high.at[a] = MAX(bounds.high.at[a], point.at[a] + 0.5 * c->domain.size.at[a] / SAMPLES);
    }
  }
  return bounds.low.at[0] < bounds.high.at[0] ? bounds : domain;
}

static void measure_liquid(const Case *c) {
  LiquidSettings *liquid = case_liquid(c);
  const Bounds bounds = sample_bounds(c);
  const Vec size = vec_sub(bounds.high, bounds.low);
  const int up = case_vertical_axis(c);
  const double lowest = c->domain.origin.at[up], highest = lowest + c->domain.size.at[up];
  liquid->depth = size.at[up];
  for (int a = 0; a < c->dimensions && vec_length(c->gravity) == 0; a++) liquid->depth = MIN(liquid->depth, size.at[a]);
  liquid->fall = case_has_boundary(c, BOUNDARY_VELOCITY) ? highest - lowest
                 : c->gravity.at[up] < 0                 ? bounds.high.at[up] - lowest
                                                         : highest - bounds.low.at[up];
}

static bool has_size(const Node *root) { return node_find(root, "domain.size"); }

/* The values stand in until choose_reference knows the case. */
bool liquid_imply_flow(Case *c, Error *error G_GNUC_UNUSED) {
  Node *root = c->root;
  if (!case_has_liquid(c) || !has_size(root)) return true;
  Node *reference = node_find(root, "reference") ?: case_put_default(root, "reference", "{}");
  static const char *const names[] = {"velocity", "length"};
  for (size_t k = 0; k < G_N_ELEMENTS(names) && reference->kind == NODE_GROUP; k++)
    if (!node_find(reference, names[k])) case_put_default(reference, names[k], "1");
  return true;
}

/* The speed is the greatest of the long waves', the capillary waves', and the imposed ones. */
static bool choose_reference(Case *c, Error *error) {
  const LiquidSettings *liquid = case_liquid(c);
  measure_liquid(c);
  case_fill_default(c, "reference.length", &c->reference.length, liquid->depth);
  if (!node_given(c->root, "reference.area")) c->reference.area = pow(c->reference.length, c->dimensions - 1);
  const double waves =
      sqrt(vec_length(c->gravity) * liquid->fall + liquid->surface_tension / (c->fluid.density * liquid->depth));
  case_fill_default(c, "reference.velocity", &c->reference.velocity,
                    MAX(waves, case_ranges(c, c->time.end).imposed_speed));
  return c->reference.velocity > 0 ||
         node_fail(c->root, "liquid", error,
                   "nothing moves this liquid at the start; add `gravity`, or give reference.velocity");
}

static void choose_gas_pressure(Case *c) {
  const int up = case_vertical_axis(c), top = 2 * up + (c->gravity.at[up] <= 0);
  double shared = NAN, on_top = NAN;
  bool differ = false;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->type != BOUNDARY_PRESSURE) continue;
    differ |= b->pressure.uses || (!isnan(shared) && shared != b->pressure.value);
    shared = b->pressure.value;
    if (!b->pressure.uses && b->faces >> top & 1) on_top = shared;
  }
  case_fill_default(c, "liquid.gas_pressure", &case_liquid(c)->gas_pressure,
                    !isnan(on_top)            ? on_top
                    : differ || isnan(shared) ? 0
                                              : shared);
  c->needs.gas_pressure = &case_liquid(c)->gas_pressure;
}

static bool refuse(const Node *group, const char *key, const char *why, Error *error) {
  return group_lacks_since(group, KEYS(key), "liquid", why, error);
}

static bool refuse_in_each(const Node *group, const char *key, const char *why, Error *error) {
  for (guint i = 0; group && i < node_length(group); i++)
    if (!refuse(node_child(group, i), key, why, error)) return false;
  return true;
}

static bool check_pairs(const Case *c, Error *error) {
  static const char *const pairs[][2] = {{"second_fluid", "the gas above a free surface does not flow"},
                                         {"heat", "heat would leak into the cells of the gas"},
                                         {"species", "they would leak into the cells of the gas"},
                                         {"particles", "particles cannot cross its surface"},
                                         {"tracers", "tracers cannot follow its surface"},
                                         {"atmosphere", "the gas above a free surface does not flow"},
                                         {"time.steady", "the cells at its surface never come to rest"},
                                         {"drive.mean_velocity", "that mean would count the gas"},
                                         {"initial.pressure", "the pressure at the start follows from gravity"},
                                         {"numerics.backscatter", "it would stir the cells of the gas"}};
  for (size_t k = 0; k < G_N_ELEMENTS(pairs); k++)
    if (!refuse(c->root, pairs[k][0], pairs[k][1], error)) return false;
  for (int a = 0; a < c->dimensions; a++)
    if (c->acceleration.at[a] != 0 && !(c->domain.periodic >> a & 1))
      return node_fail(c->root, "drive.acceleration", error,
                       "with `liquid` this may only push along a periodic axis; give the rest as `gravity`");
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->has_windkessel)
      return node_fail(case_boundary(c, i)->is.node, "type", error,
                       "a windkessel does not work with `liquid`, since gas may reach it; use \"pressure\"");
  if (node_given(c->root, "numerics.precision") && c->numerics.precision != PRECISION_FP32)
    return node_fail(c->root, "numerics.precision", error,
                     "`liquid` needs fp32: 16 bits would lose its mass, and moments have no fp64; remove this");
  return refuse_in_each(node_find(c->root, "zones"), "fan", "it would push the cells of the gas", error) &&
         refuse_in_each(node_find(c->root, "boundaries"), "turbulence", "its eddies would stir the cells of the gas",
                        error);
}

bool liquid_check(Case *c, Error *error) {
  if (!case_has_liquid(c)) return true;
  if (!check_pairs(c, error)) return false;
  c->needs.phase = "liquid";
  c->needs.sides = true;
  if (case_has_material(c) && c->fluid.material == MATERIAL_WATER)
    case_fill_from_material(c, "liquid.surface_tension", &case_liquid(c)->surface_tension,
                            water_surface_tension(c->fluid.temperature));
  choose_gas_pressure(c);
  return case_claim_field_name(c, "liquid", node_find(c->root, "liquid"), error) &&
         (!has_size(c->root) || choose_reference(c, error));
}

void liquid_limit_step(const Case *c, StepLimit *limit) {
  if (!case_has_liquid(c)) return;
  const double dx = c->domain.spacing;
  measure_liquid(c);
  step_limit_lower(limit, dx * sqrt(MOST_COMPRESSION / (3 * vec_length(c->gravity) * case_liquid(c)->fall)),
                   "the liquid's weight compresses it by at most 1%");
  if (liquid_feels_tension(c))
    step_limit_lower(limit, sqrt(MOST_TENSION * c->fluid.density * dx * dx * dx / case_liquid(c)->surface_tension),
                     "the shortest capillary waves must be slower than the lattice's sound");
}

bool liquid_choose(Case *c, const Numerics *n G_GNUC_UNUSED, GPtrArray *reasons, GPtrArray *warnings,
                   Error *error G_GNUC_UNUSED) {
  if (!case_has_liquid(c)) return true;
  measure_liquid(c);
  if (!node_given(c->root, "gravity"))
    add_line(warnings, "the liquid has no weight; add `gravity`, with zeros if that is meant");
  if (liquid_feels_tension(c) && case_liquid(c)->contact_angle > MOST_CONTACT_ANGLE)
    add_line(warnings, "a free surface reaches contact angles of about %d° at most; for more, use `second_fluid`",
             MOST_CONTACT_ANGLE);
  if (case_liquid(c)->surface_tension > 0 && !liquid_feels_tension(c))
    add_line(reasons, "no surface tension: it would lift no surface by a tenth of these cells");
  return true;
}
