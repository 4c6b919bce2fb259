/* Tracers: points that the flow carries, with or without inertia, and that do not change it. */
#include "models/tracers/results.h"
#include "models/tracers/state.h"

static bool is_used(const GridSetup *grid) { return tracer_groups(grid->c)->len; }

/* In each move the host waits to learn how many tracers have left, which a recorded graph cannot do. */
static bool can_replay(const Lattice *lattice G_GNUC_UNUSED) { return false; }

/* Tracers have a time step of their own already. */
static double longest_stride(const Setup *setup G_GNUC_UNUSED, double top_speed G_GNUC_UNUSED) { return 1; }

const Model tracers_model = {.name = "tracers",
                             .settings_bytes = sizeof(TracerSettings),
                             .plan_bytes = sizeof(TracerPlan),
                             .state_bytes = sizeof(Tracers),
                             .keys = tracers_model_keys,
                             .check = tracers_check,
                             .free_on_resuming = tracers_free_on_resuming,
                             .choose = tracers_choose,
                             .is_used = is_used,
                             .plan = tracers_plan,
                             .free_plan = tracers_free_plan,
                             .describe = tracers_describe,
                             .create = tracers_create,
                             .free = tracers_free,
                             .start = tracers_start,
                             .after_coupling = {"tracers", tracers_step},
                             .can_replay = can_replay,
                             .longest_stride = longest_stride,
                             .serialise = tracers_serialise,
                             .hash = tracers_hash,
                             .write_results = tracers_write_results,
                             .review = tracers_review,
                             .add_outputs = tracers_add_outputs};
