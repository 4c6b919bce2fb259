/* The table of controllers. To add one, add its file and a row here. */
#include "solver/controller.h"

/* Controllers that are due at the same step are updated in this order. */
// clang-format off
#define CONTROLLERS(ROW)            \
  ROW(mean_velocity_controller)     \
  ROW(windkessel_controller)        \
  ROW(opening_pressure_controller)  \
  ROW(wall_leak_controller)         \
  ROW(mass_balance_controller)      \
  ROW(outlet_damping_controller)    \
  ROW(compressibility_controller)
// clang-format on

#define DECLARE(controller) extern const Controller controller;
#define ADDRESS(controller) &(controller),

CONTROLLERS(DECLARE)
const Controller *const controllers[] = {CONTROLLERS(ADDRESS) NULL};

_Static_assert(G_N_ELEMENTS(controllers) - 1 <= MAX_CONTROLLERS, "raise MAX_CONTROLLERS");
