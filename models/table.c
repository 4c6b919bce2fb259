/* The table of models. To add one, add its folder and a row here; to remove one, delete both. */
#include "case/model.h"

/* The models run in this order within a step. Their results, and their parts of the state's hash, have the same
 * order. The wall function completes the step of its cells, so it comes before the models that read them. */
// clang-format off
#define MODELS(ROW)            \
  ROW(inflow_turbulence_model) \
  ROW(atmosphere_model)        \
  ROW(backscatter_model)       \
  ROW(wall_function_model)     \
  ROW(moving_bodies_model)     \
  ROW(zones_model)             \
  ROW(liquid_model)            \
  ROW(second_fluid_model)      \
  ROW(heat_model)              \
  ROW(sections_model)          \
  ROW(phase_results_model)     \
  ROW(particles_model)         \
  ROW(tracers_model)           \
  ROW(user_fields_model)
// clang-format on

#define DECLARE(model) extern const Model model;
#define ADDRESS(model) &(model),

MODELS(DECLARE)
const Model *const models[] = {MODELS(ADDRESS) NULL};

_Static_assert(G_N_ELEMENTS(models) - 1 <= MAX_MODELS, "raise MAX_MODELS");
