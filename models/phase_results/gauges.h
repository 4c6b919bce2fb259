/* A gauge integrates the phase's share along the upright line through its point. The line crosses each layer of cells
 * once, and the share there is interpolated between the cells around it. */
#pragma once
#include "models/phase_results/kernels.h"
#include "models/phase_results/settings.h"
#include "setup/setup.h"

typedef struct {
  int layers, corners; /* of each line, from the bottom up; and the cells around it in each layer */
  double rise;         /* the length of a line within one layer, in cells */
  double *depths;      /* for each gauge, how many layers lie below its point */
  double *weights;     /* by gauge, layer and corner */
  size_t count;        /* of the weights */
  GArray *cells;       /* uint32_t: this rank's fluid cells that have a weight */
  GArray *places;      /* uint32_t: where each of those lies among the weights */
} GaugeLines;

static inline GaugeLines *gauge_lines_of(const GridSetup *grid) {
  return grid->model_plans[model_row(&phase_results_model)];
}

/* Returns the height of the surface over a gauge's point, in cells. `samples` has an entry for each weight. */
double gauge_height(const GaugeLines *lines, guint gauge, const GaugeSample *samples, bool phase_is_below);

/* The model's hooks. */
bool gauges_plan(Setup *setup, Error *error);
void gauges_free_plan(GridSetup *grid);
