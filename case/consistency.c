#include "case/consistency.h"

#include "case/combinations.h"
#include "case/keys.h"
#include "case/materials.h"
#include "case/model.h"
#include "case/waveform.h"

enum { MAX_BOUNDARIES = 250, MAX_REFINEMENTS = 100 };

static bool check_names(const Case *c, Error *error) {
  static const char *const taken[] = {"flow", "sample", "history", "timings", "final", NULL};
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const GPtrArray *lists[] = {c->boundaries, c->bodies, c->probes, c->outputs, c->needs.items};
  for (size_t l = 0; l < G_N_ELEMENTS(lists); l++)
    for (guint i = 0; i < lists[l]->len; i++) {
      const Named *item = lists[l]->pdata[i];
      g_autofree char *name = g_ascii_strdown(item->name, -1); /* some file systems ignore letter case */
      const Named *twin = g_hash_table_lookup(seen, name);
      if (strlen(item->name) > 64 || strchr(item->name, '*'))
        return node_fail(item->node, NULL, error,
                         "this name cannot be used in files; use up to 64 letters, digits, _ and -");
      if (g_strv_contains(taken, name) || !g_strcmp0(name, c->needs.phase))
        return node_fail(item->node, NULL, error, "Whorl uses this name itself; choose another");
      if (twin)
        return node_fail(item->node, NULL, error, "%s.%s has this name too; rename one", twin->node->parent->name,
                         twin->name);
      g_hash_table_insert(seen, g_steal_pointer(&name), (Named *)item);
    }
  return true;
}

static bool check_faces(const Case *c, Error *error) {
  if (c->domain.periodic >> c->dimensions)
    return node_fail(c->root, "domain.periodic", error, "a 2D case has no z axis; remove it");
  if (c->boundaries->len > MAX_BOUNDARIES)
    return node_fail(c->root, "boundaries", error, "there are more than 250; join some with `where`");
  const Boundary *whole[6] = {0};
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!b->faces && !node_given(b->is.node, "near"))
      return node_fail(b->is.node, "on", error, "this names no face; write one such as \"x-\"");
    for (int face = 0; face < 6; face++) {
      if (!(b->faces >> face & 1)) continue;
      if (face / 2 >= c->dimensions)
        return node_fail(b->is.node, "on", error, "a 2D case has no face %s; remove it", face_names[face]);
      if (c->domain.periodic >> face / 2 & 1)
        return node_fail(b->is.node, "on", error,
                         "%s is periodic; remove the face here, or its axis from domain.periodic", face_names[face]);
      if (node_given(b->is.node, "where")) continue;
      if (whole[face])
        return node_fail(b->is.node, "on", error, "%s already belongs to `%s`; narrow one of them with `where`",
                         face_names[face], whole[face]->is.name);
      whole[face] = b;
    }
  }
  return true;
}

static bool check_box(const Case *c, const Node *node, Vec min, Vec max, Error *error) {
  for (int a = 0; a < c->dimensions; a++)
    if (max.at[a] <= min.at[a])
      return node_fail(node, "max", error, "this is not above `min` along %c; swap them, or give the box a thickness",
                       'x' + a);
  return true;
}

bool case_check_shape(const Case *c, const Body *body, Error *error) {
  return body->stl || body->image || body->shape != SHAPE_BOX ||
         check_box(c, body->is.node, body->min, body->max, error);
}

static bool check_shapes(const Case *c, Error *error) {
  for (guint i = 0; i < c->bodies->len; i++)
    if (!case_check_shape(c, case_body(c, i), error)) return false;
  return true;
}

static bool check_models(Case *c, Error *error) {
  FOR_EACH_MODEL(row)
    if (models[row]->check && !models[row]->check(c, error)) return false;
  return true;
}

static const Body *find_body(const Case *c, const char *name) {
  for (guint i = 0; i < c->bodies->len; i++)
    if (g_str_equal(case_body(c, i)->is.name, name)) return case_body(c, i);
  return NULL;
}

static bool check_part(const Case *c, Error *error) {
  if (c->dimensions == 2)
    return node_fail(c->root, "domain.fluid_at", error,
                     "a passage is found only in 3D; give three coordinates, or in 2D let the faces of the domain cut "
                     "the walls");
  return group_lacks(c->root, KEYS("domain.fluid_inside", "atmosphere", "sample"), "domain.fluid_at", error);
}

static bool find_container(Case *c, Error *error) {
  if (c->domain.is_in_part) return check_part(c, error);
  if (!c->domain.fluid_inside) return true;
  c->container = find_body(c, c->domain.fluid_inside);
  if (!c->container)
    return node_fail(c->root, "domain.fluid_inside", error, "there is no body `%s`; name one of `bodies`",
                     c->domain.fluid_inside);
  return !c->container->sheet ||
         node_fail(c->container->is.node, "sheet", error, "a sheet has no inside for the fluid to fill; remove this");
}

static bool check_refinements(Case *c, Error *error) {
  if (c->refinements->len > MAX_REFINEMENTS)
    return node_fail(c->root, "refine", error, "there are more than 100; join some");
  for (guint i = 0; i < c->refinements->len; i++) {
    const Refinement *r = case_refinement(c, i);
    if (r->around && !find_body(c, r->around))
      return node_fail(r->is.node, "around", error, "there is no body `%s`; name one of `bodies`", r->around);
    if (!r->around && !check_box(c, r->is.node, r->min, r->max, error)) return false;
    c->finest_level = MAX(c->finest_level, (int)r->level);
  }
  return true;
}

static bool is_surface(const Case *c, const char *name) {
  bool found = find_body(c, name) != NULL;
  for (guint i = 0; i < c->boundaries->len; i++)
    found |= g_str_equal(case_boundary(c, i)->is.name, name) && case_boundary(c, i)->type == BOUNDARY_WALL;
  return found;
}

/* Without a threshold, the clusters are the drops or bubbles of the phase. */
static bool choose_drops(const Case *c, OutputSpec *spec, Error *error) {
  spec->above.quantity = c->needs.phase;
  spec->above.value = 0.5;
  return c->needs.phase || node_fail(spec->is.node, "above", error, "this is missing; add it");
}

static bool check_surfaces(Case *c, Error *error) {
  for (guint i = 0; i < c->outputs->len; i++) {
    OutputSpec *spec = c->outputs->pdata[i];
    if (spec->type == OUTPUT_CLUSTERS && !spec->above.quantity && !choose_drops(c, spec, error)) return false;
    if (spec->type == OUTPUT_SURFACE && !g_strcmp0(spec->on, c->needs.phase)) spec->type = OUTPUT_PHASE_SURFACE;
    if (spec->type != OUTPUT_SURFACE) continue;
    if (!is_surface(c, spec->on))
      return node_fail(spec->is.node, "on", error,
                       "`%s` is neither a body nor a boundary of type wall; name one of those%s%s", spec->on,
                       c->needs.phase ? ", or " : "", c->needs.phase ?: "");
    g_autofree char *path = g_strdup_printf("outputs.%s.quantities", spec->is.name);
    case_note_default(c, path, "%s",
                      c->atmosphere ? "(\"mean_pressure\", \"mean_cp\", \"rms_cp\", \"min_cp\", \"max_cp\")"
                      : c->needs.second_density > 0 ? "(\"cp\", \"pressure\")"
                                                    : "(\"cp\", \"pressure\", \"wall_shear_stress\", \"y_plus\")");
    spec->quantities = node_find(c->root, path);
  }
  return case_check_pictures(c, error);
}

/* One instant of a gusty wind says little, unless it is one of a series. */
static void choose_wind_quantities(Case *c) {
  for (guint i = 0; i < c->outputs->len && c->atmosphere; i++) {
    OutputSpec *spec = c->outputs->pdata[i];
    const bool is_cut = spec->type == OUTPUT_LINE || spec->type == OUTPUT_SLICE;
    if (spec->type != OUTPUT_MAP && !(is_cut && spec->every == 0)) continue;
    g_autofree char *path = g_strdup_printf("outputs.%s.quantities", spec->is.name);
    case_note_default(c, path, "%s",
                      is_cut ? "(\"mean_velocity\", \"rms_velocity\", \"mean_pressure\")"
                             : "(\"mean_speed\", \"rms_speed\", \"mean_velocity\")");
    spec->quantities = node_find(c->root, path);
  }
}

static bool check_drive(const Case *c, Error *error) {
  if (!node_given(c->root, "drive.mean_velocity")) return true;
  for (int a = 0; a < c->dimensions; a++)
    if (c->mean_velocity.at[a] != 0 && !(c->domain.periodic >> a & 1))
      return node_fail(
          c->root, "drive.mean_velocity", error,
          "no force can hold a mean flow along %c, which is not periodic; add it to domain.periodic, or use an inlet",
          'x' + a);
  return vec_length(c->mean_velocity) > 0 || node_fail(c->root, "drive.mean_velocity", error,
                                                       "a vector of zeros gives the force no direction; remove this");
}

/* Returns whether the domain is more than 15 times as long as it is wide. Periodic axes do not count. */
static bool is_slender(const Case *c) {
  double longest = 0, shortest = INFINITY;
  for (int a = 0; a < c->dimensions; a++) {
    if (c->domain.periodic >> a & 1) continue;
    longest = MAX(longest, c->domain.size.at[a]);
    shortest = MIN(shortest, c->domain.size.at[a]);
  }
  return longest > 15 * shortest;
}

/* Chooses the default of `absorbing`. An absorbing outlet responds to a change of flow rate with a change of pressure.
 * That is right for sound, but wrong where the user changes the flow on purpose, or drives it by pressure alone. It is
 * also off in three other cases:
 *
 * A patch is too small to let out the sound of the whole domain, so its pressure would only lag. Absorbing outlets on
 * several faces would shift the flow among them. In a slender passage friction already damps the sound, and an
 * absorbing outlet would only slow the approach to a steady flow. */
static void choose_absorbing(Case *c) {
  bool has_inlet = false, changes = false;
  unsigned faces = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    has_inlet |= b->type == BOUNDARY_VELOCITY;
    faces |= b->type == BOUNDARY_PRESSURE ? b->faces : 0;
    changes |= boundary_flow_changes(b) || b->has_windkessel;
  }
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    if (b->type != BOUNDARY_PRESSURE || !b->faces || b->has_windkessel || node_given(b->is.node, "absorbing")) continue;
    b->absorbing = has_inlet && !changes && !is_slender(c) && !c->domain.fluid_inside && !c->domain.is_in_part &&
                   !(faces & (faces - 1)) && !node_given(b->is.node, "where");
    g_autofree char *path = g_strdup_printf("boundaries.%s.absorbing", b->is.name);
    case_note_default(c, path, "%s", b->absorbing ? "true" : "false");
  }
}

/* At a static pressure, what flows in has its kinetic energy for nothing. A fan would gain by that, and so would a
 * draught from one vent to another. */
static void choose_total_pressures(Case *c) {
  int openings = 0;
  for (guint i = 0; i < c->boundaries->len; i++) openings += case_boundary(c, i)->type == BOUNDARY_PRESSURE;
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    const bool is_vent = openings > 1 && node_given(b->is.node, "where");
    if (b->type != BOUNDARY_PRESSURE || b->has_windkessel || node_given(b->is.node, "total") ||
        !(is_vent || c->needs.draws_in || case_has_free_surface(c)))
      continue;
    b->total = true;
    g_autofree char *path = g_strdup_printf("boundaries.%s.total", b->is.name);
    case_note_default(c, path, "true");
  }
}

/* Returns the face by which a stream enters, to leave by the opposite one. Without such a stream it is x-. */
static int upstream_face(const Case *c) {
  unsigned inlets = 0, outlets = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->type == BOUNDARY_VELOCITY) inlets |= b->faces;
    if (b->type == BOUNDARY_PRESSURE) outlets |= b->faces;
  }
  for (int face = 0; face < 2 * c->dimensions; face++)
    if (inlets >> face & 1 && outlets >> (face ^ 1) & 1) return face;
  return 0;
}

static void choose_directions(Case *c) {
  const bool has_drag = node_given(c->root, "reference.drag");
  const int face = has_drag ? 0 : upstream_face(c), lift = face / 2 == c->dimensions - 1 ? 0 : c->dimensions - 1;
  if (!has_drag) c->reference.drag.at[face / 2] = face % 2 ? -1 : 1;
  if (!node_given(c->root, "reference.lift")) c->reference.lift.at[lift] = 1;
  case_note_default(c, "reference.drag", "\"%s%c\"", face % 2 ? "-" : "", 'x' + face / 2);
  case_note_default(c, "reference.lift", "%c", 'x' + lift);
}

/* 8 U / L is the shear rate at the wall of a pipe. */
static bool choose_reference_viscosity(Case *c, Error *error) {
  for (const char *const *key = KEYS("fluid.carreau_yasuda", "fluid.power_law"); *key; key++)
    if (node_given(c->root, *key) && !g_str_equal(*key, case_rheology_key(c)))
      return node_fail(c->root, *key, error, "%s is given too; remove one of them", case_rheology_key(c));
  c->fluid.dynamic_viscosity = case_viscosity_at(c, 8 * c->reference.velocity / c->reference.length);
  return true;
}

bool case_make_consistent(Case *c, Error *error) {
  if (!case_apply_material(c, error)) return false;
  if (!node_given(c->root, "time.end") && !node_given(c->root, "time.steps") && !(c->time.steady > 0))
    return node_fail(c->root, "time.end", error, "this is missing; add it, in s, or `steps`, or `steady`");
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    b->has_flow_rate = b->type == BOUNDARY_FLOW_RATE;
    b->has_windkessel = b->type == BOUNDARY_WINDKESSEL;
    if (b->has_flow_rate) b->type = BOUNDARY_VELOCITY;
    if (b->has_windkessel) b->type = BOUNDARY_PRESSURE;
  }
  for (guint i = 0; i < c->bodies->len; i++) {
    Body *body = c->bodies->pdata[i];
    body->index = i;
    body->spin.rate = body->spin.formula.uses ? 0 : body->spin.formula.value;
  }
  if (case_has_rheology(c) && !choose_reference_viscosity(c, error)) return false;
  if (c->fluid.dynamic_viscosity > 0) c->fluid.kinematic_viscosity = c->fluid.dynamic_viscosity / c->fluid.density;
  c->domain.is_in_part = node_given(c->root, "domain.fluid_at");
  choose_directions(c);
  if (!node_given(c->root, "reference.area")) c->reference.area = pow(c->reference.length, c->dimensions - 1);
  choose_absorbing(c);
  choose_wind_quantities(c);
  c->gravity = case_gravity_at(c, 0);
  if (!check_models(c, error) || !case_check_phases(c, error)) return false;
  choose_total_pressures(c);
  return check_names(c, error) && check_faces(c, error) && check_shapes(c, error) && find_container(c, error) &&
         check_refinements(c, error) && check_drive(c, error) && check_surfaces(c, error) &&
         case_check_porous(c, error) && case_check_vessels(c, error);
}
