#include "models/tracers/settings.h"

#include "numerics/settling.h"

#define IN_TRACERS(member) offsetof(TracerGroup, member)

static const Key tracer_keys[] = {
    {"count", KEY_WHOLE, IN_TRACERS(count), "", "The number of tracers in each release.", "1", .above = 0,
     .most = 2.5e7},
    {"at", KEY_VECTOR, IN_TRACERS(at), "m",
     "The point at which the tracers start. Give one of `at`, `from` with `to`, or `on`.", .implied = "none",
     .alternative = "on", .third = "from"},
    {"from", KEY_VECTOR, IN_TRACERS(from), "m",
     "The first end of a line along which the tracers start, evenly spaced. It needs `to`.", .implied = "none",
     .alternative = "on", .third = "at"},
    {"to", KEY_VECTOR, IN_TRACERS(to), "m",
     "The other end of the line that begins at `from`, along which the tracers start.", .implied = "none",
     .alternative = "on", .third = "at"},
    {"on", KEY_WORD, IN_TRACERS(on), "",
     "The name of a boundary on which the tracers start. They are spread in proportion to its inflow, or by "
     "area if it has none.",
     .implied = "none", .alternative = "at", .third = "from"},
    {"start", KEY_NUMBER, IN_TRACERS(start), "s", "The time of the first release of tracers.",
     .implied = "0; with `diameter` and `on` in a fluid that starts from rest, when the flow has developed",
     NOT_NEGATIVE},
    {"every", KEY_NUMBER, IN_TRACERS(every), "s", "The simulated time between releases of tracers.",
     .implied = "once, at `start`", POSITIVE},
    {"diameter", KEY_NUMBER, IN_TRACERS(diameter), "m",
     "The diameter of each tracer. It gives the tracers inertia and weight, and they then stick to any wall that they "
     "touch.",
     .implied = "they follow the fluid", POSITIVE},
    {"density", KEY_NUMBER, IN_TRACERS(density), "kg/m³", "The density of the tracers' material.",
     .implied = "required with `diameter`", POSITIVE},
    {"brownian", KEY_FLAG, IN_TRACERS(brownian), "",
     "If true, tracers with a `diameter` diffuse by Brownian motion at fluid.temperature.", .implied = "true"},
    {"limit", KEY_WHOLE, IN_TRACERS(limit), "",
     "The most tracers of this group that one MPI rank can hold at once. The run stops if it needs more.",
     .implied = "all that are released, up to 5 million or twice `count`", .above = 0, .most = 5e7},
    {"write_every", KEY_NUMBER, IN_TRACERS(write_every), "s",
     "The simulated time between the VTK files of these tracers.", .implied = "a 20th of the run", POSITIVE},
    {0}};

static const Key top_keys[] = {
    {"tracers", KEY_NAMED, offsetof(TracerSettings, groups), "",
     "Adds named groups of point particles that the flow carries. They do not affect the flow.", .implied = "none",
     .members = tracer_keys, .item_bytes = sizeof(TracerGroup)},
    {0}};

static const Key fluid_keys[] = {
    {"mean_free_path", KEY_NUMBER, offsetof(TracerSettings, mean_free_path), "m",
     "The mean free path of the gas's molecules. It sets Cunningham's slip correction of tracers, and 0 gives none.",
     .implied = "that of air at this viscosity, density and temperature, or 0 in a liquid", NOT_NEGATIVE},
    {0}};

const ModelKeys tracers_model_keys[] = {{NULL, top_keys}, {"fluid", fluid_keys}, {0}};

static bool check_group(const Case *c, const TracerGroup *group, Error *error) {
  const Node *node = group->is.node;
  if (node_given(node, "at") + node_given(node, "from") + node_given(node, "on") != 1 ||
      node_given(node, "from") != node_given(node, "to"))
    return node_fail(node, NULL, error, "this needs one place to start; give `at`, or `from` with `to`, or `on`");
  if (node_given(node, "diameter") != node_given(node, "density"))
    return node_fail(node, group->diameter > 0 ? "density" : "diameter", error,
                     "this is missing; tracers with mass need both `diameter` and `density`");
  if (group->brownian && group->diameter == 0)
    return node_fail(node, "brownian", error, "this depends on the tracers' size; give `diameter` and `density`");
  if (group->limit > 0 && group->limit < group->count)
    return node_fail(node, "limit", error, "this leaves no room for one release; give at least `count`");
  for (guint i = 0; i < c->boundaries->len && group->on; i++)
    if (g_str_equal(case_boundary(c, i)->is.name, group->on)) return true;
  return !group->on || node_fail(node, "on", error, "there is no boundary `%s`; name one of `boundaries`", group->on);
}

bool tracers_check(Case *c, Error *error) {
  enum { MAX_GROUPS = 64 };
  const GPtrArray *groups = tracer_groups(c);
  if (!groups->len) return true;
  if (groups->len > MAX_GROUPS) return node_fail(c->root, "tracers", error, "there are more than 64 groups; join some");
  g_ptr_array_extend(c->needs.items, (GPtrArray *)groups, NULL, NULL);
  c->needs.flow_through_time = c->needs.sides = true;
  for (guint i = 0; i < groups->len; i++) {
    if (!check_group(c, case_tracers(c, i), error)) return false;
    c->needs.gravity |= case_tracers(c, i)->diameter > 0;
  }
  return case_admits_moving_points(c, "tracers", error);
}

static bool starts_from_rest(const Case *c) {
  for (int a = 0; a < c->dimensions; a++)
    if (c->initial.velocity[a].text || c->initial.velocity[a].value != 0) return false;
  return true;
}

/* Tracers with mass would settle and diffuse while the fluid stands still, and so bias the capture. */
static void choose_start(Case *c, TracerGroup *group, const Numerics *n, GPtrArray *reasons, GPtrArray *warnings) {
  const double ramp = n->ramp_steps * n->units.time_step;
  g_autofree char *path = g_strdup_printf("tracers.%s.start", group->is.name);
  case_fill_default(c, path, &group->start, starts_from_rest(c) ? settling_developed_time(n, c) : 0);
  if (!node_given(c->root, path) && group->start > 0)
    add_line(reasons, "%s: released at t = %.4g s, when the flow has developed", group->is.name, group->start);
  if (group->start < ramp * (1 - 1e-9))
    add_line(warnings, "the flow is still starting until %.4g s, which biases %s.capture; give a later %s", ramp,
             group->is.name, path);
}

bool tracers_choose(Case *c, const Numerics *n, GPtrArray *reasons, GPtrArray *warnings, Error *error G_GNUC_UNUSED) {
  for (guint i = 0; i < tracer_groups(c)->len; i++) {
    TracerGroup *group = tracer_groups(c)->pdata[i];
    if (group->on && group->diameter > 0) choose_start(c, group, n, reasons, warnings);
    c->needs.last_start = fmax(c->needs.last_start, group->start);
  }
  return true;
}

const char *tracers_free_on_resuming(const Case *c G_GNUC_UNUSED) { return "tracers\\.[^.]+\\.(write_every|limit)$"; }
