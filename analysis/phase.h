/* What observers ask about a case with `liquid` or `second_fluid`. */
#pragma once
#include "analysis/quantity.h"

/* Returns the unit vector against gravity at the start, or along the last axis if there is none. */
static inline Vec case_upwards(const Case *c) {
  const double weight = vec_length(c->gravity);
  return weight > 0 ? vec_scale(c->gravity, -1 / weight) : vec(0, c->dimensions == 2, c->dimensions == 3);
}

/* The share of each cell that the phase fills. */
static inline Quantity quantity_of_phase(const Case *c) {
  Quantity q = {.unit = "", .channels = channels_of(SCALAR_MODEL_FIELD + PHASE_FIELD, 1), .scale = 1};
  g_strlcpy(q.name, c->needs.phase, sizeof q.name);
  return q;
}

/* Whether it is that share, or a statistic of it. */
static inline bool quantity_is_phase(const Quantity *q) {
  return q->channels.channel[0].scalar == SCALAR_MODEL_FIELD + PHASE_FIELD;
}

/* Whether the phase is the lighter of two fluids. Default pictures then draw the other as the liquid. */
static inline bool case_phase_is_lighter(const Case *c) {
  return c->needs.second_density > 0 && c->needs.second_density < c->fluid.density;
}

/* Whether it is a quantity of the present flow in a liquid, and so has no value in the gas. */
static inline bool quantity_ends_at_gas(const Quantity *q, const Case *c) {
  return case_has_free_surface(c) && !quantity_is_phase(q) && q->channels.channel[0].statistic == STATISTIC_NONE;
}
