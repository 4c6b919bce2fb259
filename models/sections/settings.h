/* What a case says about sections, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"

extern const Model sections_model;

typedef struct {
  Named is;
  Vec normal, at, min, max;
} SectionSpec;

typedef struct {
  GPtrArray *sections;
} SectionSettings;

static inline GPtrArray *case_sections(const Case *c) {
  return ((SectionSettings *)c->model_settings[model_row(&sections_model)])->sections;
}
static inline const SectionSpec *case_section(const Case *c, guint index) { return case_sections(c)->pdata[index]; }

/* The model's hooks for the case file. */
extern const ModelKeys sections_keys[];
bool sections_check(Case *c, Error *error);
