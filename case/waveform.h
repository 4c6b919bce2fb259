/* What multiplies a boundary's value in time. */
#pragma once
#include "case/case.h"

/* Reads the files, and finds each waveform's period and the case's. */
bool waveforms_prepare(Case *c, Error *error);

static inline bool boundary_has_signal(const Boundary *b) {
  return b->waveform.formula.node || b->waveform.file || b->flow_rate.uses;
}

static inline bool boundary_flow_changes(const Boundary *b) {
  return boundary_has_signal(b) ||
         (b->pressure.uses | b->velocity[0].uses | b->velocity[1].uses | b->velocity[2].uses) & USES_T;
}

/* A waveform, ready to evaluate; with a flow rate, times that. Each thread needs its own. */
typedef struct {
  const Waveform *waveform;
  Formula *formula, *flow_rate;
} Signal;

/* That of no boundary is 1. */
Signal signal_create(const Boundary *boundary);
void signal_free(Signal *signal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Signal, signal_free)
double signal_at(const Signal *signal, double time);
