/* Rigid bodies of any shape that are turned, moved, or set free. */
#include "base/lines.h"
#include "models/moving_bodies/selection.h"
#include "models/moving_bodies/state.h"
#include "numerics/wall_model.h"

static bool is_used(const GridSetup *grid) {
  g_autoptr(GPtrArray) motions = moving_motions(grid->c);
  return motions->len;
}

static bool warn_of_friction(Case *c, const Numerics *n, GPtrArray *reasons G_GNUC_UNUSED, GPtrArray *warnings,
                             Error *error G_GNUC_UNUSED) {
  g_autoptr(GPtrArray) motions = moving_motions(c);
  if (motions->len && n->turbulence && ldexp(n->y_plus, -c->finest_level) > SUBLAYER_Y_PLUS)
    add_line(warnings,
             "bodies.%s moves and so has no wall model, and on these cells its friction may be several times too high; "
             "trust only loads that come from pressure",
             ((const BodyMotion *)motions->pdata[0])->body->is.name);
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
                                   .choose = warn_of_friction,
                                   .is_used = is_used,
                                   .plan = moving_bodies_plan,
                                   .free_plan = moving_bodies_free_plan,
                                   .describe = moving_bodies_describe,
                                   .create = moving_bodies_create,
                                   .free = moving_bodies_free,
                                   .start = moving_bodies_start,
                                   .before_flow = {"bounce", moving_bodies_bounce, .beside_sweep = true},
                                   .after_flow = {"bodies", moving_bodies_apply},
                                   .can_replay = can_replay,
                                   .serialise = moving_bodies_serialise,
                                   .hash = moving_bodies_hash,
                                   .write_results = moving_bodies_write_results,
                                   .add_triangles = moving_bodies_add_triangles};
