/* Waveforms: the factors that make a boundary's value vary in time. */
#pragma once
#include "case/case.h"

/* Reads the waveforms' files, and finds the period of each waveform and of the whole case. */
bool waveforms_prepare(Case *c, Error *error);

/* Returns whether the boundary has a waveform, or a flow rate that depends on time. */
static inline bool boundary_has_signal(const Boundary *b) {
  return b->waveform.formula.node || b->waveform.file || b->flow_rate.uses;
}

/* Returns whether the boundary's velocity, pressure or flow rate depends on time. */
static inline bool boundary_flow_changes(const Boundary *b) {
  return boundary_has_signal(b) ||
         (b->pressure.uses | b->velocity[0].uses | b->velocity[1].uses | b->velocity[2].uses) & USES_T;
}

/* A boundary's waveform, ready to evaluate. If the boundary has a flow rate, the signal is the waveform times that
 * rate. Each thread needs its own. */
typedef struct {
  const Waveform *waveform;
  Formula *formula, *flow_rate;
} Signal;

/* If `boundary` is NULL, the signal is always 1. */
Signal signal_create(const Boundary *boundary);
void signal_free(Signal *signal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Signal, signal_free)
/* Evaluates the signal at a time in s. */
double signal_at(const Signal *signal, double time);
