#include "case/combinations.h"

#include "case/waveform.h"

static bool check_opening(const Case *c, const Boundary *b, Error *error) {
  if (!case_is_internal(c))
    return node_fail(
        b->is.node, "near", error,
        "this names an opening of a vessel, and there is none; set domain.fluid_inside or fluid_at, or use `on`");
  if (b->type == BOUNDARY_SLIP)
    return node_fail(b->is.node, "type", error, "only a face of the box can slip; use another type, or `on`");
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    if (!g_strcmp0(spec->on, b->is.name))
      return node_fail(spec->is.node, "on", error, "an opening is not shown; name the vessel's body");
  }
  return group_lacks(b->is.node, KEYS("where", "sponge", "absorbing"), "`near`", error);
}

void case_set_absorbing(const Case *c, Boundary *b, bool absorbing) {
  const bool ends_vessel = case_is_internal(c) && !absorbing && b->sponge == 0 && !(b->faces & (b->faces - 1));
  b->absorbing = absorbing;
  b->is_opening = b->type == BOUNDARY_PRESSURE && (!b->faces || b->has_windkessel || ends_vessel);
}

bool case_check_vessels(Case *c, Error *error) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    case_set_absorbing(c, b, b->absorbing);
    const char *type = b->has_flow_rate ? "a flow_rate boundary" : b->has_windkessel ? "a windkessel" : NULL;
    if (!b->faces && !check_opening(c, b, error)) return false;
    if (type && b->faces & (b->faces - 1))
      return node_fail(b->is.node, "on", error, "%s lies on one face; give each its own", type);
    if (b->type == BOUNDARY_WALL && !b->velocity[0].node &&
        !group_lacks(b->is.node, KEYS("waveform"), "a wall at rest", error))
      return false;
  }
  return (!case_has_rheology(c) || group_lacks(c->root, KEYS("numerics.wall_model"), case_rheology_key(c), error)) &&
         waveforms_prepare(c, error);
}

static bool check_image(const Case *c, const Body *body, Error *error) {
  for (int a = 0; a < 3; a++)
    if (body->dims.at[a] != round(body->dims.at[a]))
      return node_fail(body->is.node, "dims", error, "these count voxels; give whole numbers");
  if (body == c->container)
    return node_fail(c->root, "domain.fluid_inside", error,
                     "an image has no inside; remove this, and give domain.size");
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    if (!g_strcmp0(spec->on, body->is.name))
      return node_fail(spec->is.node, "on", error, "an image has no surface to show; use an output of type \"volume\"");
  }
  return group_lacks(body->is.node, KEYS("spin", "wall_model", "roughness", "tripped"), "`image`", error) &&
         (!isnan(c->reference.area) ||
          node_fail(c->root, "reference.area", error, "an image's frontal area is not measured; give a number"));
}

static bool check_permeability(Case *c, Error *error) {
  int axes = 0;
  for (int a = 0; a < c->dimensions; a++)
    if (c->acceleration.at[a] != 0) {
      c->sample.axis = a;
      axes++;
    }
  if (axes != 1)
    return node_fail(c->root, "sample", error,
                     "this needs a push along one axis; give drive.acceleration, or use `whorl permeability`");
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (boundary_is_open(b) || b->velocity[0].node || b->faces >> 2 * c->sample.axis & 3)
      return node_fail(b->is.node, NULL, error,
                       "a `sample` has open ends, and sides that are walls at rest or slip; remove this");
  }
  for (guint i = 0; i < c->bodies->len; i++)
    if (!group_lacks(case_body(c, i)->is.node, KEYS("spin"), "`sample`", error)) return false;
  if (node_given(c->root, "numerics.collision") && !g_str_equal(node_find(c->root, "numerics.collision")->text, "trt"))
    return node_fail(c->root, "numerics.collision", error,
                     "with this a permeability depends on the viscosity; use \"trt\"");
  return group_lacks(c->root, KEYS("refine", "time.steady", "time.ramp", case_rheology_key(c)), "`sample`", error);
}

bool case_check_porous(Case *c, Error *error) {
  for (guint i = 0; i < c->bodies->len; i++)
    if (case_body(c, i)->image && !check_image(c, case_body(c, i), error)) return false;
  if (c->numerics.storage == STORAGE_SPARSE && !group_lacks(c->root, KEYS("refine"), "sparse storage", error))
    return false;
  return !case_measures_permeability(c) || check_permeability(c, error);
}

bool case_check_phases(Case *c, Error *error) {
  for (int a = 0; a < c->dimensions; a++) {
    const Expression *component = &c->gravity_formula[a];
    if (component->uses && !c->needs.phase)
      return node_fail(component->node, NULL, error,
                       "gravity may change only with `liquid` or `second_fluid`; give a number");
    if (component->uses) g_ptr_array_add(c->needs.formulas, (Expression *)component);
  }
  if (!c->needs.phase) return true;
  c->needs.gravity = c->needs.flow_through_time = true;
  const Node *refine = node_find(c->root, "refine");
  if (refine && node_length(refine))
    return node_fail(refine, NULL, error, "the surface of `%s` cannot cross from one level to another; remove `refine`",
                     c->needs.phase);
  if (node_given(c->root, "numerics.storage") && c->numerics.storage != STORAGE_MOMENTS)
    return node_fail(c->root, "numerics.storage", error, "`%s` is stepped on moments; remove this", c->needs.phase);
  if (c->numerics.buffers == BUFFERS_SHARED)
    return node_fail(c->root, "numerics.buffers", error, "`%s` needs two copies of the moments; remove this",
                     c->needs.phase);
  return group_lacks(c->root, KEYS("sample"), c->needs.phase, error);
}
