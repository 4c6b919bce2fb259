#include "case/vessels.h"

#include "case/waveform.h"

static bool check_opening(const Case *c, const Boundary *b, Error *error) {
  if (!c->container)
    return node_fail(b->is.node, "near", error,
                     "this names an opening of a vessel, and there is none; set domain.fluid_inside, or use `on`");
  if (b->type == BOUNDARY_SLIP)
    return node_fail(b->is.node, "type", error, "only a face of the box can slip; use another type, or `on`");
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    if (!g_strcmp0(spec->on, b->is.name))
      return node_fail(spec->is.node, "on", error, "an opening is not shown; name the vessel's body");
  }
  return group_lacks(b->is.node, KEYS("where", "sponge", "absorbing"), "`near`", error) &&
         group_lacks(c->root, KEYS("refine"), "a boundary that is `near` an opening", error);
}

void case_set_absorbing(const Case *c, Boundary *b, bool absorbing) {
  const bool ends_vessel =
      c->container && !c->finest_level && !absorbing && b->sponge == 0 && !(b->faces & (b->faces - 1));
  b->absorbing = absorbing;
  b->is_opening = b->type == BOUNDARY_PRESSURE && (!b->faces || b->has_windkessel || ends_vessel);
}

bool case_check_vessels(Case *c, Error *error) {
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    case_set_absorbing(c, b, b->absorbing);
    const char *type = b->has_flow_rate ? "a flow_rate boundary" : b->has_windkessel ? "a windkessel" : NULL;
    if (!b->faces && !check_opening(c, b, error)) return false;
    if (type && !group_lacks(c->root, KEYS("refine"), type, error)) return false;
    if (type && b->faces & (b->faces - 1))
      return node_fail(b->is.node, "on", error, "%s lies on one face; give each its own", type);
    if (b->type == BOUNDARY_WALL && !b->velocity[0].node &&
        !group_lacks(b->is.node, KEYS("waveform"), "a wall at rest", error))
      return false;
  }
  return (!case_has_rheology(c) ||
          group_lacks(c->root, KEYS("refine", "numerics.wall_model"), "fluid.carreau_yasuda", error)) &&
         waveforms_prepare(c, error);
}
