/* What observers ask about a case with `liquid` or `second_fluid`. */
#pragma once
#include "case/case.h"

/* Whether the phase is a liquid under a gas that does not flow. */
static inline bool case_has_free_surface(const Case *c) { return !g_strcmp0(c->needs.phase, "liquid"); }

/* Returns the unit vector against gravity at the start, or along the last axis if there is none. */
static inline Vec case_upwards(const Case *c) {
  const double weight = vec_length(c->gravity);
  return weight > 0 ? vec_scale(c->gravity, -1 / weight) : vec(0, c->dimensions == 2, c->dimensions == 3);
}
