/* Rigid bodies of any shape that are turned, moved, or set free. */
#include "models/moving_bodies/selection.h"
#include "models/moving_bodies/state.h"

static bool is_used(const GridSetup *grid) {
  g_autoptr(GPtrArray) motions = moving_motions(grid->c);
  return motions->len;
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
