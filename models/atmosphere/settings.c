#include "models/atmosphere/settings.h"

#include "base/text.h"
#include "case/values.h"
#include "io/compass.h"
#include "lattice/links.h"

#define IN_ATMOSPHERE(member) offsetof(Atmosphere, member)

#define PARALLEL 1e-3 /* the sine of the angle within which the wind runs along a face */
/* Within this sine the wind enters without gusts, which would flow out again and be unstable. */
#define GLANCING 0.35
#define SETTLING_PASSAGES 1.5 /* through the domain, before the means begin */
/* The times follow from the wind at the standard height, or lower down in a model, whatever height it is given at. */
#define STANDARD_HEIGHT 10.0
#define MODEL_HEIGHT 0.1     /* of the domain's */
#define AVERAGED_LENGTHS 600 /* of that height: 20 minutes for 5 m/s at 10 m */

enum { GROUND_FACE = 4, TOP_FACE = 5 };

/* A constant of the case goes before a point of the compass with its name. */
static bool read_direction(const Case *c, const Key *key, Node *node, void *member, Error *error) {
  const Node *constants = node_find(c->root, "constants");
  const bool is_word = node->kind == NODE_TEXT && !(constants && node_find(constants, node->text));
  *(double *)member = is_word ? compass_degrees(node->text) : NAN;
  Key number = *key;
  number.type = KEY_NUMBER;
  return !isnan(*(double *)member) || value_read(c, &number, node, member, error);
}

static const Key members[] = {
    {"speed", KEY_NUMBER, IN_ATMOSPHERE(speed), "m/s", "The mean speed of the undisturbed wind at `height`.", POSITIVE},
    {"height", KEY_NUMBER, IN_ATMOSPHERE(height), "m", "The height above the ground at which the wind has `speed`.",
     "10", POSITIVE},
    {"roughness", KEY_NUMBER, IN_ATMOSPHERE(roughness), "m",
     "The roughness length z0 of the land upwind: 0.003 for the sea, 0.03 for fields, 0.3 for suburbs and 1 for a "
     "city.",
     POSITIVE},
    {"direction", KEY_CUSTOM, IN_ATMOSPHERE(direction), "degrees",
     "Where the wind comes from, clockwise from north, which is +y. A wind from 270 blows along +x. It may be a point "
     "of the compass, such as \"SW\".",
     "270", .above = -720, .most = 720, .read = read_direction},
    {"terrain", KEY_WORD, IN_ATMOSPHERE(terrain), "",
     "The name of a body that is ground, such as a hill. Heights count from its surface.",
     .implied = "Any body that spans the whole domain is ground."},
    {0}};

static const Key top_keys[] = {
    {"atmosphere", KEY_GROUP, 0, "",
     "This group blows a turbulent wind over the ground, with z upwards. It sets all six faces of the domain and the "
     "initial flow, and makes `fluid`, `reference` and `time` optional.",
     .implied = "none", .members = members},
    {0}};

const ModelKeys atmosphere_keys[] = {{NULL, top_keys}, {0}};

/* Adds a setting to a top-level group, unless the case has it. A group of the wrong kind is refused when it is read. */
G_GNUC_PRINTF(4, 5) static void imply(Case *c, const char *group_name, const char *name, const char *format, ...) {
  Node *group = node_find(c->root, group_name) ?: case_put_default(c->root, group_name, "{}");
  if (group->kind != NODE_GROUP || node_find(group, name)) return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  Node *node = case_put_default(group, name, text);
  node->is_default = false;
  node->is_comment = true;
  node->line = node_find(c->root, "atmosphere")->line;
}

static bool is_taken(const Case *c, const char *name) {
  for (guint i = 0; i < node_length(c->root); i++) {
    const Node *group = node_child(c->root, i);
    for (guint k = 0; group->kind == NODE_GROUP && k < node_length(group); k++)
      if (!g_str_equal(group->name, "constants") && !g_ascii_strcasecmp(node_child(group, k)->name, name)) return true;
  }
  return false;
}

static void imply_boundary(Case *c, const char *usual_name, unsigned faces, const char *keys) {
  if (!faces) return;
  g_autoptr(GString) name = g_string_new(usual_name), on = g_string_new("");
  while (is_taken(c, name->str)) g_string_prepend(name, "wind_");
  for (int face = 0; face < 6; face++)
    if (faces >> face & 1) g_string_append_printf(on, "%s\"%s\"", on->len ? ", " : "", face_names[face]);
  imply(c, "boundaries", name->str, "{on=(%s); %s}", on->str, keys);
}

static char *profile_text(const Atmosphere *air) {
  const Vec scale = vec_scale(air->stream, air->friction / KARMAN);
  g_autofree char *shape = g_strdup_printf("log(1 + max(z, 0)/%s)", number_text(air->roughness).text);
  return g_strdup_printf("(\"%s*%s\", \"%s*%s\", 0)", number_text(scale.at[0]).text, shape,
                         number_text(scale.at[1]).text, shape);
}

static void imply_boundaries(Case *c, const Atmosphere *air, const char *profile) {
  unsigned in = 0, glancing = 0, out = 0, along = 0;
  for (int face = 0; face < 4; face++) {
    const double leaving = air->stream.at[face / 2] * (face % 2 ? 1 : -1);
    *(leaving > 0 ? &out : leaving < -GLANCING ? &in : leaving < 0 ? &glancing : &along) |= 1U << face;
  }
  g_autofree char *inlet = g_strdup_printf("type=\"velocity\"; velocity=%s;", profile),
                  *ground = g_strdup_printf("type=\"wall\"; roughness=%.17e;", air->roughness);
  imply_boundary(c, "inlet", in, inlet);
  imply_boundary(c, "side", glancing, inlet);
  /* A wind that leaves by two absorbing faces would swing between them. */
  g_autofree char *outlet =
      g_strdup_printf("type=\"pressure\"; pressure=0; absorbing=%s;", count_bits(out) == 1 ? "true" : "false");
  imply_boundary(c, "outlet", out, outlet);
  imply_boundary(c, "sky", along | 1U << TOP_FACE, "type=\"slip\";");
  imply_boundary(c, "ground", 1U << GROUND_FACE, ground);
}

static void imply_times(Case *c, const Atmosphere *air) {
  if (node_find(c->root, "time.end") || node_find(c->root, "time.steps")) return;
  const double height = MIN(STANDARD_HEIGHT, MODEL_HEIGHT * c->domain.size.at[2]),
               speed = atmosphere_speed(air, height);
  const double passage = hypot(c->domain.size.at[0], c->domain.size.at[1]) / speed;
  imply(c, "time", "average_from", "%.2e", SETTLING_PASSAGES * passage);
  const Node *from = node_find(c->root, "time.average_from");
  const double start = from && from->kind == NODE_NUMBER ? from->number : SETTLING_PASSAGES * passage;
  imply(c, "time", "end", "%.3e", start + AVERAGED_LENGTHS * height / speed);
}

static bool leaves_faces_free(const Case *c, Error *error) {
  const Node *boundaries = node_find(c->root, "boundaries");
  for (guint i = 0; boundaries && i < node_length(boundaries); i++) {
    const Node *b = node_child(boundaries, i);
    if (node_find(b, "on") && !node_find(b, "where"))
      return node_fail(b, NULL, error, "`atmosphere` sets all six faces; remove this, or make it a patch with `where`");
  }
  return group_lacks(c->root, KEYS("domain.fluid_inside", "sample", "drive", "time.steady"), "`atmosphere`", error) &&
         (!c->domain.periodic ||
          node_fail(c->root, "domain.periodic", error, "`atmosphere` sets all six faces; remove this"));
}

bool atmosphere_imply_flow(Case *c, Error *error) {
  if (!node_given(c->root, "atmosphere")) return true;
  Atmosphere *air = case_atmosphere(c);
  if (c->dimensions == 2)
    return node_fail(c->root, "atmosphere", error, "the wind's eddies need 3D; give domain.size three entries");
  if (!leaves_faces_free(c, error)) return false;
  if (air->roughness > air->height / 2)
    return node_fail(c->root, "atmosphere.roughness", error,
                     "this is over half of `height`; give z0 in m, which is about a tenth of the obstacles' height");
  const double angle = air->direction * G_PI / 180, east = -sin(angle), north = -cos(angle);
  air->stream = vec_unit(vec(fabs(east) < PARALLEL ? 0 : east, fabs(north) < PARALLEL ? 0 : north, 0));
  air->friction = KARMAN * air->speed / log1p(air->height / air->roughness);
  air->ground = (GroundMap){c->domain.origin, c->domain.size};
  c->atmosphere = air;
  g_autofree char *profile = profile_text(air), *stream = case_vector_text(c, air->stream);
  if (!node_find(c->root, "fluid.density")) imply(c, "fluid", "material", "\"air\"");
  imply(c, "reference", "velocity", "%.17e", air->speed);
  imply(c, "reference", "length", "%.17e", air->height);
  imply(c, "reference", "drag", "%s", stream);
  imply(c, "initial", "velocity", "%s", profile);
  imply_times(c, air);
  imply_boundaries(c, air, profile);
  return true;
}

static void follow_ground(Expression velocity[3], const Node *given, const GroundMap *ground) {
  for (int a = 0; a < 3 && given->is_comment; a++) {
    velocity[a].ground = ground;
    if (velocity[a].text) velocity[a].uses |= USES_SPACE;
  }
}

bool atmosphere_check(Case *c, Error *error) {
  if (!c->atmosphere) return true;
  const Atmosphere *air = c->atmosphere;
  follow_ground(c->initial.velocity, node_find(c->root, "initial.velocity"), &air->ground);
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    follow_ground(b->velocity, b->is.node, &air->ground);
  }
  c->needs.flow_through_time = true;
  bool has_terrain = !air->terrain;
  for (guint i = 0; i < c->bodies->len && air->terrain; i++) {
    Body *body = c->bodies->pdata[i];
    has_terrain |= body->is_terrain = g_str_equal(body->is.name, air->terrain);
  }
  return has_terrain ||
         node_fail(c->root, "atmosphere.terrain", error, "there is no body `%s`; name one of `bodies`", air->terrain);
}
