/* Finds the cells of each section and each opening, for one rank's block of a grid. */
#pragma once
#include "models/sections/kernels.h"
#include "models/sections/settings.h"
#include "setup/setup.h"

/* Its lists are those of the sections, and then one for each boundary. A closed boundary's is empty. */
typedef struct {
  GArray *cells;   /* SectionCell: all lists, one after another */
  uint32_t *first; /* of each list, and the end of the last */
} SectionsPlan;

static inline SectionsPlan *sections_plan_of(const GridSetup *grid) {
  return grid->model_plans[model_row(&sections_model)];
}
static inline guint section_lists(const Case *c) { return case_sections(c)->len + c->boundaries->len; }

/* The model's hooks. */
bool sections_plan(Setup *setup, Error *error);
void sections_free_plan(GridSetup *grid);
