#include "models/zones/settings.h"

#include "case/consistency.h"

#define IN_ZONE(member) offsetof(Zone, member)

enum { MAX_ZONES = 1000 };

static const Key porous_keys[] = {
    {"permeability", KEY_SPREAD, IN_ZONE(permeability), "m²",
     "Darcy's permeability: one number, or one for each axis. The axes turn with `rotate`.",
     .implied = "There is no viscous loss.", POSITIVE},
    {"inertial", KEY_SPREAD, IN_ZONE(inertial), "1/m",
     "The dynamic pressures that are lost in each metre: one number, or one for each axis.", .implied = "0",
     NOT_NEGATIVE},
    {0}};

static const Key screen_keys[] = {{"loss", KEY_NUMBER, IN_ZONE(loss), "",
                                   "The pressure drop over the dynamic pressure of the flow across the screen.",
                                   NOT_NEGATIVE, .alternative = "open_area"},
                                  {"open_area", KEY_NUMBER, IN_ZONE(open_area), "",
                                   "The open share of a thin perforated plate, which gives its loss.", .above = 0,
                                   .most = 1, .alternative = "loss"},
                                  {0}};

static const Key fan_keys[] = {
    {"direction", KEY_DIRECTION, IN_ZONE(direction), "", "The direction in which the fan blows."},
    {"pressure_rise", KEY_NUMBER, IN_ZONE(pressure_rise), "Pa", "The rise of the static pressure, at any flow.",
     NOT_NEGATIVE, .alternative = "curve"},
    {"curve", KEY_PATH, IN_ZONE(curve_path), "", "A CSV file of the flow in m³/s and the pressure rise in Pa.",
     .alternative = "pressure_rise"},
    {0}};

static const Key zone_keys[] = {
    SHAPE_KEYS,
    {"porous", KEY_GROUP, 0, "", "Fills the shape with a porous medium, such as a filter or a tree.", .implied = "none",
     .members = porous_keys},
    {"screen", KEY_GROUP, 0, "", "Puts a thin screen or a grille in the middle plane of a flat shape.",
     .implied = "none", .members = screen_keys},
    {"fan", KEY_GROUP, 0, "", "Puts a fan in the middle plane of the shape.", .implied = "none", .members = fan_keys},
    {0}};

static const Key top_keys[] = {{"zones", KEY_NAMED, offsetof(ZoneSettings, zones), "",
                                "Porous regions, screens and fans, which the fluid flows through.", .implied = "none",
                                .members = zone_keys, .item_bytes = sizeof(Zone)},
                               {0}};

const ModelKeys zones_keys[] = {{NULL, top_keys}, {0}};

/* The jump must stay small beside the lattice's own pressure, as that of a flow at this speed does. */
static bool check_fan(Case *c, Zone *zone, Error *error) {
  if (zone->curve_path && !fan_curve_read(&zone->curve, zone->curve_path, error)) return false;
  for (int i = 0; i < zone->curve.count; i++) zone->pressure_rise = MAX(zone->pressure_rise, zone->curve.pressure[i]);
  const double speed = sqrt(zone->pressure_rise / c->fluid.density);
  if (speed > c->needs.speed) c->needs.fastest = node_find(zone->shape.is.node, "fan");
  c->needs.speed = MAX(c->needs.speed, speed);
  c->needs.draws_in = true;
  return true;
}

static bool check_zone(Case *c, Zone *zone, Error *error) {
  const Node *node = zone->shape.is.node;
  if (node_given(node, "porous") + node_given(node, "screen") + node_given(node, "fan") != 1)
    return node_fail(node, NULL, error,
                     "a zone needs exactly one of `porous`, `screen` and `fan`; write it like screen = { loss = 2; }");
  zone->kind = node_given(node, "porous") ? ZONE_POROUS : node_given(node, "screen") ? ZONE_SCREEN : ZONE_FAN;
  zone->shape.sheet = zone->kind != ZONE_POROUS;
  if (zone->kind == ZONE_POROUS && vec_length(zone->permeability) + vec_length(zone->inertial) == 0)
    return node_fail(node, "porous", error, "this resists nothing; add `permeability` or `inertial`");
  const double open = zone->open_area;
  if (open > 0) zone->loss = pow((1 + 0.707 * sqrt(1 - open) - open) / open, 2); /* Idelchik 1994, diagram 8-1 */
  return case_check_shape(c, &zone->shape, error) && (zone->kind != ZONE_FAN || check_fan(c, zone, error));
}

bool zones_check(Case *c, Error *error) {
  GPtrArray *zones = case_zones(c);
  if (!zones->len) return true;
  if (zones->len > MAX_ZONES)
    return node_fail(c->root, "zones", error, "there are more than 1000; join some in an STL");
  g_ptr_array_extend(c->needs.items, zones, NULL, NULL);
  c->needs.obstructs = true;
  for (guint i = 0; i < zones->len && error_ok(error); i++) check_zone(c, zones->pdata[i], error);
  return error_ok(error) && group_lacks(c->root, KEYS("sample"), "`zones`", error);
}
