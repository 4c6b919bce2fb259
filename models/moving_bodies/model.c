/* Rigid bodies of any shape that are turned, moved, or set free. */
#include "base/lines.h"
#include "models/moving_bodies/selection.h"
#include "models/moving_bodies/state.h"

static bool is_used(const GridSetup *grid) { return grid->c->moving_bodies->len; }

static bool explain_walls(Case *c, const Numerics *n, GPtrArray *reasons, GPtrArray *warnings G_GNUC_UNUSED,
                          Error *error G_GNUC_UNUSED) {
  for (guint i = 0; i < c->moving_bodies->len && n->wall_model; i++) {
    const Body *body = case_moving_body(c, i);
    if (!body->is_laminar || wall_law_key(body->law) || node_given(body->is.node, "wall_model")) continue;
    g_autofree char *key = g_strdup_printf("bodies.%s.wall_model", body->is.name);
    case_note_default(c, key, "%s", "false");
    add_line(reasons, "no wall model on %s: it pushes the fluid more than it slides through it, so the flow separates",
             body->is.name);
  }
  return true;
}

/* Each step's kernels take the body's place as an argument. */
static bool can_replay(const Lattice *lattice G_GNUC_UNUSED) { return false; }

const Model moving_bodies_model = {.name = "moving_bodies",
                                   .settings_bytes = sizeof(MotionSettings),
                                   .plan_bytes = sizeof(MotionPlan),
                                   .state_bytes = sizeof(MovingBodies),
                                   .keys = moving_bodies_keys,
                                   .check = moving_bodies_check,
                                   .take_bodies = moving_bodies_take,

                                   .choose = explain_walls,
                                   .is_used = is_used,
                                   .plan = moving_bodies_plan,
                                   .free_plan = moving_bodies_free_plan,
                                   .describe = moving_bodies_describe,
                                   .create = moving_bodies_create,
                                   .free = moving_bodies_free,
                                   .start = moving_bodies_start,
                                   .before_flow = {"bounce", moving_bodies_bounce, .beside_sweep = true},
                                   .after_flow = {"bodies", moving_bodies_apply},
                                   .refresh = moving_bodies_mark_covered,
                                   .can_replay = can_replay,
                                   .serialise = moving_bodies_serialise,
                                   .hash = moving_bodies_hash,
                                   .write_results = moving_bodies_write_results};
