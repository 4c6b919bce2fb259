/* The masks of a vector of cells. */
#pragma once
#include "base/real.h"

typedef uint8_t LaneBytes __attribute__((vector_size(LANES), aligned(1), may_alias));

/* Takes `one` in the lanes whose byte is not zero, and `other` in the rest. */
OPERATOR real select_lanes(LaneBytes chosen, real one, real other) {
  const LaneFlags flags = __builtin_convertvector(chosen, LaneFlags) != 0;
  return (real)(((LaneFlags)one & flags) | ((LaneFlags)other & ~flags));
}
