#include "numerics/wall_model.h"

#include "case/extensions.h"
#include "numerics/case_ranges.h"
#include "numerics/time_step.h"
#include "operators/registry.h"

/* The y+ at which the viscous sublayer meets the logarithmic layer. */
#define TURBULENT_PASSAGE_REYNOLDS 4000
#define LEAST_MODELLED_Y_PLUS 1
#define MOST_ROUGHNESS 0.3 /* in cells: beyond it the first cell is among the roughness elements */

static void warn_of_wall_law(const Numerics *n, const Node *node, WallLaw law, GPtrArray *warnings) {
  const double roughness = law.roughness / n->units.spacing;
  if (roughness > MOST_ROUGHNESS)
    add_line(warnings,
             "the roughness of `%s` is %.2g cells, and the law of the wall holds up to %g; give z0, which is a 30th of "
             "the grains' size, or draw the grains as bodies",
             node->name, roughness, MOST_ROUGHNESS);
  else if (wall_law_key(law) && n->y_plus < LEAST_MODELLED_Y_PLUS)
    add_line(warnings,
             "the law of the wall in `%s` is for turbulent layers, and at the expected y+ of %.2g it only costs "
             "accuracy; remove `%s`",
             node->name, n->y_plus, roughness > 0 ? "roughness" : wall_law_key(law));
}

static bool check_wall_law(const Numerics *n, const Case *c, const Node *node, WallLaw law, GPtrArray *warnings,
                           Error *error) {
  warn_of_wall_law(n, node, law, warnings);
  if (wall_law_key(law) && node_given(node, "wall_model") && !law.modelled)
    return node_fail(node, wall_law_key(law), error,
                     "this acts through the wall model, which is off here; remove one of them");
  if (wall_law_key(law) && case_has_rheology(c))
    return node_fail(node, wall_law_key(law), error, "the wall model does not work with %s; remove one of them",
                     case_rheology_key(c));
  if (!wall_law_key(law) || collision_stores_moments(n->collision)) return true;
  return node_fail(node, wall_law_key(law), error,
                   "the wall model does not work with %s; use collision = \"cumulant\" or \"regularized\"",
                   collision_names[n->collision]);
}

static bool is_turbulent_passage(const Numerics *n, const Case *c) {
  return (case_is_internal(c) || case_is_plain_passage(c)) && n->flow_reynolds > TURBULENT_PASSAGE_REYNOLDS &&
         (!case_is_closed(c) || vec_length(c->acceleration) + vec_length(c->mean_velocity) > 0);
}

/* The friction coefficient is that of a flat plate: the larger of Blasius's and the one-seventh power law's. */
bool wall_model_choose(Numerics *n, Case *c, GPtrArray *reasons, GPtrArray *warnings, Error *error) {
  const double friction = MAX(0.664 / sqrt(n->flow_reynolds), 0.026 / pow(n->flow_reynolds, 1.0 / 7));
  n->y_plus = 0.5 * c->domain.spacing * case_flow_speed(c) * sqrt(friction / 2) / c->fluid.kinematic_viscosity;
  const bool possible = n->turbulence && n->flow_reynolds > LAMINAR_REYNOLDS &&
                        collision_stores_moments(n->collision) && !case_has_rheology(c) && c->needs.second_density == 0;
  const bool in_passage = possible && n->y_plus <= SUBLAYER_Y_PLUS && is_turbulent_passage(n, c);
  n->wall_model = in_passage || (possible && n->y_plus > SUBLAYER_Y_PLUS);
  if (node_given(c->root, "numerics.wall_model"))
    n->wall_model = c->numerics.wall_model;
  else if (in_passage)
    add_line(reasons, "wall model: a pipe or duct is turbulent above Re %d, and these cells do not resolve its eddies",
             TURBULENT_PASSAGE_REYNOLDS);
  else if (possible)
    add_line(reasons, "%s: y+ is expected to be %.3g, and above %d the first cell misses the viscous sublayer",
             n->wall_model ? "wall model" : "no wall model", n->y_plus, SUBLAYER_Y_PLUS);
  case_note_default(c, "numerics.wall_model", "%s", n->wall_model ? "true" : "false");
  check_wall_law(n, c, node_find(c->root, "numerics"), (WallLaw){n->wall_model, 0}, warnings, error);
  for (guint i = 0; i < c->boundaries->len; i++)
    check_wall_law(n, c, case_boundary(c, i)->is.node, case_boundary(c, i)->law, warnings, error);
  for (guint i = 0; i < c->bodies->len; i++)
    check_wall_law(n, c, case_body(c, i)->is.node, case_body(c, i)->law, warnings, error);
  for (guint i = 0; i < c->moving_bodies->len; i++)
    check_wall_law(n, c, case_moving_body(c, i)->is.node, case_moving_body(c, i)->law, warnings, error);
  return error_ok(error);
}
