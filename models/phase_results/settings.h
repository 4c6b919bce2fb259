/* What a case says about gauges, in SI units. */
#pragma once
#include "case/model.h"

extern const Model phase_results_model;

typedef struct {
  GPtrArray *gauges; /* Probe */
} GaugeSettings;

static inline GPtrArray *case_gauges(const Case *c) {
  return ((GaugeSettings *)c->model_settings[model_row(&phase_results_model)])->gauges;
}
static inline const Probe *case_gauge(const Case *c, guint index) { return case_gauges(c)->pdata[index]; }

/* The model's hooks for the case file. */
extern const ModelKeys gauge_keys[];
bool gauges_check(Case *c, Error *error);
