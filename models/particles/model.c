/* Resolved particles: spheres, or discs in 2D, that move with the flow and push back on it. */
#include "models/particles/results.h"
#include "models/particles/state.h"

static bool is_used(const GridSetup *grid) { return particle_groups(grid->c)->len; }

const Model particles_model = {.name = "particles",
                               .settings_bytes = sizeof(ParticleSettings),
                               .plan_bytes = sizeof(ParticlePlan),
                               .state_bytes = sizeof(Particles),
                               .keys = particles_model_keys,
                               .check = particles_check,
                               .free_on_resuming = particles_free_on_resuming,
                               .is_used = is_used,
                               .plan = particles_plan,
                               .free_plan = particles_free_plan,
                               .describe = particles_describe,
                               .create = particles_create,
                               .free = particles_free,
                               .start = particles_start,
                               .after_flow = {"particles", particles_step},
                               .after_coupling = {NULL, particles_share_anew},
                               .joins_levels = true,
                               .serialise = particles_serialise,
                               .hash = particles_hash,
                               .write_results = particles_write_results,
                               .add_outputs = particles_add_outputs};
