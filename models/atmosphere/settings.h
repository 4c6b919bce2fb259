/* The key `atmosphere`, and the keys of the flow that follow from it. */
#pragma once
#include "case/model.h"

extern const Model atmosphere_model;
extern const ModelKeys atmosphere_keys[];

static inline Atmosphere *case_atmosphere(const Case *c) { return c->model_settings[model_row(&atmosphere_model)]; }

bool atmosphere_imply_flow(Case *c, Error *error);
bool atmosphere_check(Case *c, Error *error);
