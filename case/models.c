#include "case/models.h"

enum { MAX_SOURCES = 1000, MAX_TRACER_GROUPS = 64 };

static bool needs_heat(const Case *c, const Expression *value, Error *error) {
  return !value->node || case_has_heat(c) ||
         node_fail(value->node, NULL, error,
                   "the case has no temperature; add fluid.material, or heat = { diffusivity = ...; }");
}

static bool needs_capacity(const Case *c, const Expression *watts, Error *error) {
  return (!watts->text && watts->value == 0) || case_has_heat_capacity(c) ||
         node_fail(watts->node, NULL, error,
                   "watts need the fluid's heat capacity; add fluid.material, or heat.heat_capacity in J/(kg K)");
}

static bool check_exchange(const Case *c, const Exchange *exchange, bool is_open, Error *error) {
  for (int k = 0; k < MAX_ADVECTED; k++) {
    const Expression *flux = &exchange->flux.of[k];
    if (flux->node && exchange->fixed.of[k].node)
      return node_fail(flux->node, NULL, error, "`species` holds this one at a value here; remove one of them");
    if (is_open && (flux->text || flux->value != 0))
      return node_fail(flux->node, NULL, error,
                       "an inlet or an outlet takes a value, not a flux; give `%s`, or make it a wall",
                       k ? "species" : "temperature");
  }
  return needs_heat(c, &exchange->fixed.of[0], error) && needs_heat(c, &exchange->flux.of[0], error) &&
         needs_capacity(c, &exchange->flux.of[0], error);
}

static bool check_sources(const Case *c, Error *error) {
  if (c->sources->len > MAX_SOURCES)
    return node_fail(c->root, "sources", error, "there are more than 1000; join some in an STL");
  for (guint i = 0; i < c->sources->len; i++) {
    const Body *source = c->sources->pdata[i];
    bool gives = false;
    for (int k = 0; k < MAX_ADVECTED; k++) gives |= source->exchange.flux.of[k].node != NULL;
    if (!gives) return node_fail(source->is.node, NULL, error, "this gives nothing; add `heat` or `species`");
    if (!check_exchange(c, &source->exchange, false, error)) return false;
  }
  return true;
}

/* Species and post-processors name results, columns and arrays beside Whorl's own. */
static bool is_taken(const char *name) {
  static const char taken[] =
      "^([xyzpt]|[ufm][xyz]|c[dlp]|time|step|mass|volume|solid|kinetic_energy|dissipation|"
      "acceleration|flow_rate|heat|nusselt|velocity|speed|pressure|temperature|q_criterion|"
      "strain_rate|y_plus|tawss|osi|(vorticity|reynolds_stress|wall_shear_stress|mean_|rms_|max_).*|"
      ".*_(flow|count|residence_time))$";
  return g_regex_match_simple(taken, name, G_REGEX_CASELESS, 0);
}

static bool find_post_processors(Case *c, Error *error) {
  for (guint i = 0; c->post_processor_names && i < node_length(c->post_processor_names); i++) {
    const Node *node = node_child(c->post_processor_names, i);
    const Extension *found = extension_find(node->text);
    if (!found || found->facts->is_collision)
      return node_fail(node, NULL, error, "no post-processor \"%s\" is loaded; add --load with its library",
                       node->text);
    bool clashes = is_taken(node->text);
    for (guint k = 0; k < c->species->len; k++) clashes |= !g_ascii_strcasecmp(node->text, case_species(c, k)->is.name);
    for (guint k = 0; k < i; k++) clashes |= c->post_processors[k] == found;
    if (clashes)
      return node_fail(node, NULL, error, "another quantity is called \"%s\" too; rename or remove one", node->text);
    if (i == MAX_POST_PROCESSORS) return node_fail(node, NULL, error, "there are more than 4; leave some out");
    if (c->refinements->len)
      return node_fail(node, NULL, error,
                       "post-processors do not work with `refine`; remove that, and lower domain.spacing");
    c->post_processors[c->post_processor_count++] = found;
  }
  return true;
}

static bool check_species(const Case *c, Error *error) {
  if (c->species->len > MAX_SPECIES)
    return node_fail(c->root, "species", error, "there are more than 8; leave some out");
  for (guint i = 0; i < c->species->len; i++) {
    const Named *is = &case_species(c, i)->is;
    if (strlen(is->name) > 64 || strchr(is->name, '*'))
      return node_fail(is->node, NULL, error,
                       "this name cannot be used in files; use up to 64 letters, digits, _ and -");
    if (is_taken(is->name))
      return node_fail(is->node, NULL, error, "Whorl uses this name for a result or a quantity; choose another");
    for (guint k = 0; k < i; k++)
      if (!g_ascii_strcasecmp(is->name, case_species(c, k)->is.name))
        return node_fail(is->node, NULL, error, "this differs from `%s` in letter case alone; rename one",
                         case_species(c, k)->is.name);
  }
  return true;
}

static bool check_tracers(const Case *c, const TracerGroup *group, Error *error) {
  const Node *node = group->is.node;
  if (node_given(node, "at") + node_given(node, "from") + node_given(node, "on") != 1 ||
      node_given(node, "from") != node_given(node, "to"))
    return node_fail(node, NULL, error, "this needs one place to start; give `at`, or `from` with `to`, or `on`");
  if (node_given(node, "diameter") != node_given(node, "density"))
    return node_fail(node, group->diameter > 0 ? "density" : "diameter", error,
                     "this is missing; tracers with mass need both `diameter` and `density`");
  if (group->limit > 0 && group->limit < group->count)
    return node_fail(node, "limit", error, "this leaves no room for one release; give at least `count`");
  for (guint i = 0; i < c->boundaries->len && group->on; i++)
    if (g_str_equal(case_boundary(c, i)->is.name, group->on)) return true;
  return !group->on || node_fail(node, "on", error, "there is no boundary `%s`; name one of `boundaries`", group->on);
}

static bool check_combinations(const Case *c, Error *error) {
  const char *moving = c->particles->len ? "particles" : c->tracers->len ? "tracers" : NULL;
  if (moving && c->refinements->len)
    return node_fail(c->root, moving, error, "%s do not work with `refine`; remove that, and lower domain.spacing",
                     moving);
  if (c->particles->len && (case_has_heat(c) || c->species->len))
    return node_fail(
        c->root, "particles", error,
        "resolved particles do not work with `%s`, which would pass through them; remove one, or use `tracers`",
        case_has_heat(c) ? "heat" : "species");
  return !moving || !node_given(c->root, "time.steady") ||
         node_fail(c->root, "time.steady", error,
                   "this does not work with `%s`, which move on in a steady flow; remove it, and set time.end", moving);
}

bool case_check_models(Case *c, Error *error) {
  if (!check_species(c, error) || !needs_heat(c, &c->initial.temperature, error)) return false;
  for (guint i = 0; i < c->boundaries->len; i++)
    check_exchange(c, &case_boundary(c, i)->exchange, boundary_is_open(case_boundary(c, i)), error);
  for (guint i = 0; i < c->bodies->len; i++) check_exchange(c, &case_body(c, i)->exchange, false, error);
  if (c->tracers->len > MAX_TRACER_GROUPS)
    node_fail(c->root, "tracers", error, "there are more than 64 groups; join some");
  for (guint i = 0; i < c->tracers->len; i++) check_tracers(c, case_tracers(c, i), error);
  return error_ok(error) && check_sources(c, error) && find_post_processors(c, error) && check_combinations(c, error);
}
