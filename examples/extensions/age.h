/* An example of a post-processor: the age of the fluid, which is how long it has been in the domain. The age obeys
 * da/dt + u . grad a = 1, solved here by upwind differences. Fluid that flows in has an age of 0. */
#include "operators/post_processor.h"

OPERATOR scalar update_age(const Surroundings *here) {
  scalar rate = 1;
  FOR_EACH_AXIS(a) {
    const bool from_above = here->velocity[a] < 0;
    const SideKind side = here->side[a][from_above];
    const scalar upstream = side == SIDE_IMPOSED || side == SIDE_PRESSURE ? 0 : here->beside[a][from_above];
    rate += absolute(here->velocity[a]) * (upstream - here->value) / here->spacing;
  }
  return here->value + here->time_step * rate;
}
