#include "solver/step_tables.h"

enum { MOST_TABLE_BYTES = 1 << 25, MOST_STRIDE_SAMPLES = 16 };

void step_tables_create(Lattice *lattice) {
  StepTables *tables = &lattice->tables;
  const size_t row_bytes = (size_t)lattice->grid->values.columns * sizeof(double);
  tables->steps = (int)CLAMP(MOST_TABLE_BYTES / MAX(row_bytes, 1), 1,
                             BATCH_STEPS << (lattice->solver->replays ? lattice->grid->numerics.level : 0));
  tables->values = g_new0(StepValues, tables->steps + 1);
  tables->rows = g_malloc(row_bytes * (size_t)(tables->steps + 1));
  tables->device_rows = device_allocate(lattice->device, MEMORY_DEVICE, row_bytes * (size_t)(tables->steps + 1));
  tables->device_values =
      device_allocate(lattice->device, MEMORY_DEVICE, (size_t)(tables->steps + 1) * sizeof(StepValues));
  lattice->arguments.view.links.table = tables->device_rows;
  lattice->arguments.view.now = tables->device_values;
}

void step_tables_free(Lattice *lattice) {
  g_free(lattice->tables.rows);
  g_free(lattice->tables.values);
}

/* An absorbing outlet would mistake the start of the flow for sound, and push back for a long time. So it is told by
 * how much its outflow should rise in each step. That rise takes at least as long as sound needs to cross the domain
 * four times. The last term stops the outlet's own drift from following the lag behind the ramp as well. */
static double outflow_gain(const GridSetup *grid, double step) {
  const Numerics *n = &grid->numerics;
  const int length = n->cells[grid->whole->outflow.axis];
  const double steps = MAX(n->ramp_steps, 4 * sqrt(3) * length),
               lag = numerics_ramp(n, step) - smooth_rise(step, steps);
  return grid->whole->outflow.rise *
         (smooth_rise(step + 0.5, steps) - smooth_rise(step - 0.5, steps) - outlet_relaxation(length) * lag);
}

/* Assigns the members one by one, which leaves the zeroed padding as it is. */
static void set_number(Number *to, double value) {
  to->wide = value;
  to->narrow = (float)value;
}

/* Links act halfway through a step, so their ramp is taken at step + 1/2. */
static void set_step_values(StepValues *values, const GridSetup *grid, const ControlValues *set, int64_t step) {
  const Numerics *n = &grid->numerics;
  set_number(&values->ramp, numerics_ramp(n, (double)step + 0.5));
  const double dt = n->units.time_step;
  const Vec gravity = grid->c->needs.phase ? case_gravity_at(grid->c, (double)step * dt) : vec(0, 0, 0);
  for (int a = 0; a < 3; a++)
    set_number(&values->acceleration[a], numerics_ramp(n, (double)step) * n->acceleration[a] +
                                             gravity.at[a] * dt / units_velocity(&n->units) +
                                             ldexp(set->acceleration.at[a], -n->level));
  set_number(&values->transpiration, set->transpiration);
  set_number(&values->mass_source, ldexp(set->mass_source, -n->level));
  set_number(&values->outlet_excess, set->outlet_excess);
  values->outflow_gain = (float)outflow_gain(grid, (double)step);
  const bool dithers = n->variant.precision == PRECISION_FIXED16 || grid->c->needs.second_density > 0;
  values->dither_seed = dithers ? (uint32_t)mix_bits((uint64_t)step + 1) : 0;
}

/* A step that spans several of the flow's takes their mean, so that a short pulse keeps its amount. */
static void set_boundary_row(Lattice *lattice, int64_t step, double *row) {
  const GridSetup *grid = lattice->grid;
  const Solver *solver = lattice->solver;
  const int samples = (int)MIN(solver_stride(solver), MOST_STRIDE_SAMPLES);
  g_autofree double *sample = samples > 1 ? g_new0(double, grid->values.columns) : NULL;
  for (int k = 0; k < samples; k++) {
    const double at = (double)step + 1 - (k + 0.5) * (double)solver_stride(solver) / samples;
    boundary_values_tabulate(&grid->values, at * grid->numerics.units.time_step, k ? sample : row,
                             &lattice->device->error);
    for (int i = 0; k && i < grid->values.columns; i++) row[i] += (sample[i] - row[i]) / (k + 1);
  }
  FOR_EACH_CONTROLLER(k, solver)
    if (controllers[k]->tabulate) controllers[k]->tabulate(solver->controller_states[k], solver, row);
}

void step_tables_fill(Lattice *lattice, int count) {
  StepTables *tables = &lattice->tables;
  const size_t columns = (size_t)lattice->grid->values.columns;
  const ControlValues set = solver_controls(lattice->solver);
  const size_t bytes = (size_t)(count + 1) * sizeof(StepValues);
  g_autofree StepValues *values = g_malloc0(bytes);
  for (int k = 0; k <= count; k++) {
    const int64_t step = lattice->step + k * solver_stride(lattice->solver);
    set_step_values(&values[k], lattice->grid, &set, step);
    values[k].row = (uint32_t)(columns * (size_t)k);
    if (columns) set_boundary_row(lattice, step, tables->rows + values[k].row);
  }
  const Device *device = lattice->device;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the padding is zeroed, and a false alarm only costs a copy
  if (lattice->step == 0 || memcmp(values, tables->values, bytes) != 0) {
    memcpy(tables->values, values, bytes);
    device->backend->copy(device->main, tables->device_values, values, bytes);
  }
  device->backend->copy(device->main, tables->device_rows, tables->rows,
                        columns * (size_t)(count + 1) * sizeof(double));
  tables->left = count;
  lattice->arguments.view.now = tables->device_values;
}
