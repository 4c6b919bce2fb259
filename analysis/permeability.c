#include "analysis/permeability.h"

enum { LEAST_ROWS = 6 };

/* The acceleration g stands for a pressure gradient of rho g, so Darcy's law gives k = nu U / g. The tortuosity is the
 * mean speed over the mean velocity (Duda, Koza and Matyka 2011). */
void write_permeability_results(ResultWriter *writer, const FlowSums *flow) {
  const Setup *setup = writer->results->solver->setup;
  const Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  if (!case_measures_permeability(c)) return;
  const int axis = c->sample.axis;
  const double connected = (double)setup->grids->voxels.fluid_cells / numerics_cells(n);
  const double scale = c->fluid.kinematic_viscosity * connected * units_velocity(&n->units) / c->acceleration.at[axis];
  writer->prefix = "sample";
  for (int i = 0; i < c->dimensions; i++) {
    const int along = (axis + i) % c->dimensions;
    if (i == 0 || (c->domain.periodic >> axis & c->domain.periodic >> along & 1))
      result_put(writer, (char[]){'k', (char)('x' + along), (char)('x' + axis), '\0'}, "m²", SOURCE_STATE,
                 scale * flow->velocity.at[along]);
  }
  char name[32];
  g_snprintf(name, sizeof name, "tortuosity_%c", 'x' + axis);
  result_put(writer, name, "", SOURCE_STATE,
             flow->velocity.at[axis] != 0 ? flow->speed / fabs(flow->velocity.at[axis]) : 1);
  result_put(writer, "porosity", "", SOURCE_STATE, (double)pores_spanning(&setup->grids->pores, 0) / numerics_cells(n));
  g_snprintf(name, sizeof name, "connected_porosity_%c", 'x' + axis);
  result_put(writer, name, "", SOURCE_STATE, connected);
}

/* The permeability must have moved by less than a third of the tolerance over the last third of the run. A decay then
 * has less than the tolerance left to go, unless its time constant is longer than the whole run. */
bool permeability_has_converged(const Results *r) {
  size_t column = COLUMN_RESULTS;
  while (!g_str_has_prefix(results_at(r, column - COLUMN_RESULTS)->name, "sample.k")) column++;
  if (r->row_count < LEAST_ROWS) return false;
  const double *last = r->rows + (r->row_count - 1) * r->width;
  for (const double *row = last; row > r->rows && row[COLUMN_STEP] > (1 - PERMEABILITY_WINDOW) * last[COLUMN_STEP];
       row -= r->width)
    if (!(fabs((row - r->width)[column] - last[column]) <=
          r->solver->setup->c->sample.tolerance / 3 * fabs(last[column])))
      return false;
  return true;
}
