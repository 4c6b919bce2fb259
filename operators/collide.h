/* Applies a collision from operators/registry.h. If `collision` is a constant, only that one is compiled. */
#pragma once
#include "operators/bgk.h"
#include "operators/cumulant.h"
#include "operators/registry.h"
#include "operators/regularized.h"
#include "operators/trt.h"
#ifdef WHORL_COLLISION
#include WHORL_EXTENSION_FILE
#endif

OPERATOR void collide(int collision, real f[Q], const Flow *flow, const Relaxation *r) {
#ifdef WHORL_COLLISION
  if (collision == COLLISION_added)
    WHORL_COLLISION(f, flow, r);
  else /* sponge layers use the regularised collision */
    collide_regularized(f, flow, r);
#else
#define COLLIDE_IF_CHOSEN(name)                                                                                        \
  if (collision == COLLISION_##name) collide_##name(f, flow, r);
  FOR_EACH_COLLISION(COLLIDE_IF_CHOSEN)
#undef COLLIDE_IF_CHOSEN
#endif
}
