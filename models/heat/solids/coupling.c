/* The fluid sees a conducting body as a wall of fixed temperature. At an interval, the body takes a step of backward
 * Euler with the heat that the fluid then draws, and with the conductance by which that draw will answer. In a steady
 * state both sides have the same heat flow, whatever that conductance was. */
#include "models/heat/solids/coupling.h"

#define MOST_RISE 1e6
#define SUM_UNIT 0x1p44
#define TOLERANCE 1e-2 /* the next step takes up what one leaves */

static const Solids *solids_of(const Solver *solver) { return &heat_plan_of(solver->setup->grids)->solids; }
static uint32_t unknowns(const Solver *solver) { return solids_of(solver)->conduction.count; }
static const GArray *sides_of(const Lattice *lattice) { return heat_plan_of(lattice->grid)->solid_sides; }

void conduction_create(Lattice *lattice) {
  Advection *a = advection_of(lattice);
  const GArray *sides = sides_of(lattice);
  g_autofree uint32_t *list = g_new(uint32_t, sides->len + 1);
  for (guint i = 0; i < sides->len; i++) list[i] = g_array_index(sides, SolidSide, i).side;
  a->solid_sides = device_upload(lattice->device, list, sides->len * sizeof *list);
  a->solid_surface = device_allocate(lattice->device, MEMORY_DEVICE, sides->len * sizeof(float));
  a->solid_draws = device_allocate(lattice->device, MEMORY_DEVICE, sides->len * sizeof(SideDraw));
  if (!lattice_index(lattice))
    a->solid_state = g_new0(double, 2 * (size_t)heat_plan_of(lattice->grid)->solids.conduction.count + 1);
}

void conduction_free(Lattice *lattice) { g_free(advection_of(lattice)->solid_state); }

/* The state has each unknown's temperature, and then the heat that it had left over at its last step. */
static double *temperatures_of(const Solver *solver) { return advection_of(solver->lattices)->solid_state; }

static void set_surface(Lattice *lattice) {
  const GArray *sides = sides_of(lattice);
  g_autofree float *values = g_new(float, sides->len + 1);
  for (guint i = 0; i < sides->len; i++)
    values[i] = (float)stencil_value(&g_array_index(sides, SolidSide, i).stencil, temperatures_of(lattice->solver));
  if (sides->len)
    lattice->device->backend->copy(lattice->device->main, advection_of(lattice)->solid_surface, values,
                                   sides->len * sizeof *values);
  lattice->device->backend->stream_wait(lattice->device->main);
  advection_of(lattice)->shows_solids = false;
}

void conduction_start(Lattice *lattice, bool resumed) {
  const Solver *solver = lattice->solver;
  if (!unknowns(solver)) return;
  const Advected *q = heat_plan_of(lattice->grid)->advected.of;
  g_autoptr(Formula) initial = formula_create(&q->initial);
  for (uint32_t i = 0; i < unknowns(solver) && !resumed; i++)
    temperatures_of(solver)[i] = formula_value(initial, g_array_index(solids_of(solver)->places, Vec, i), 0) - q->level;
  set_surface(lattice);
}

/* Returns the W that a lattice flux of 1 K through one side stands for. */
static double watts_of(const GridSetup *grid) {
  const Units *units = &grid->numerics.units;
  return heat_plan_of(grid)->advected.of[0].capacity * units_volume(units) / units->time_step;
}

/* Adds to each unknown's heat and conductance, in fixed point, so that the sums do not depend on the ranks. */
static void gather_draws(Lattice *lattice, uint64_t *sums) {
  const GArray *sides = sides_of(lattice);
  if (!sides->len) return;
  const double scale = SUM_UNIT * watts_of(lattice->grid) / watts_of(solids_of(lattice->solver)->grid),
               gain = heat_plan_of(lattice->grid)->advected.of[0].gain;
  g_autofree SideDraw *draws = g_new(SideDraw, sides->len);
  AdvectionArguments a = advection_arguments(lattice);
  a.list = advection_of(lattice)->solid_sides;
  advection_of(lattice)->kernels->find_draws(lattice->device->main, sides->len, &a);
  device_download(lattice->device, draws, a.draws, sides->len * sizeof *draws);
  for (guint i = 0; i < sides->len; i++) {
    const Stencil *stencil = &g_array_index(sides, SolidSide, i).stencil;
    if (draws[i].conductance > 0)
      draws[i].conductance = fmaxf(draws[i].conductance, g_array_index(sides, SolidSide, i).least_conductance);
    for (int k = 0; k < stencil->count; k++) {
      sums[2 * (size_t)stencil->unknown[k]] += (uint64_t)llround(scale * stencil->share[k] * gain * draws[i].heat);
      sums[2 * (size_t)stencil->unknown[k] + 1] += (uint64_t)llround(scale * stencil->share[k] * draws[i].conductance);
    }
  }
}

static void add_powers_and_capacities(const Solver *solver, double *heat, double *conductance) {
  const Solids *solids = solids_of(solver);
  const double interval = (double)advection_host_interval(solver) * solver->setup->numerics.units.time_step;
  for (guint b = 0; b < solids->bodies->len; b++) {
    const SolidBody *body = &g_array_index(solids->bodies, SolidBody, b);
    g_autoptr(Formula) power = formula_create(&body->conductor->power);
    const double density = formula_value(power, vec(0, 0, 0), solver_time(solver) - interval / 2) / body->volume,
                 capacity = heat_settings(solver->setup->c)->solids == SOLIDS_TRANSIENT
                                ? body->conductor->density * body->conductor->heat_capacity
                                : 0;
    for (uint32_t i = body->first; i < body->end; i++) {
      heat[i] += density * g_array_index(solids->volumes, double, i);
      conductance[i] += capacity * g_array_index(solids->volumes, double, i) / interval;
    }
  }
}

/* A body that nothing cools has no steady temperature. */
static void check_cooled(const Solver *solver) {
  const GArray *bodies = solids_of(solver)->bodies;
  for (guint b = 0; b < bodies->len; b++) {
    const SolidBody *body = &g_array_index(bodies, SolidBody, b);
    if (!(fabs(temperatures_of(solver)[body->first]) < MOST_RISE))
      node_fail(body->obstacle->body->is.node, NULL, &solver->device->error,
                "its temperature passes a million K, since its heat has no way out; let it touch the fluid, a body "
                "that conducts, or a wall with a `temperature` or a `heat_transfer_coefficient`");
  }
}

void conduction_step(Lattice *root) {
  Solver *solver = root->solver;
  const size_t count = unknowns(solver);
  if (lattice_index(root) || !count || root->step % advection_host_interval(solver)) return;
  const Solids *solids = solids_of(solver);
  g_autofree uint64_t *sums = g_new0(uint64_t, 2 * count);
  g_autofree double *conductance = g_new(double, count), *change = g_new(double, count);
  FOR_EACH_LATTICE(lattice, solver) advection_complete_exchange(lattice);
  FOR_EACH_LATTICE(lattice, solver) gather_draws(lattice, sums);
  world_sum(solver->setup->world, sums, 2 * count);
  double *temperatures = temperatures_of(solver), *heat = temperatures + count;
  const double watts = watts_of(solids->grid) / SUM_UNIT, gain = heat_plan_of(solids->grid)->advected.of[0].gain;
  for (size_t i = 0; i < count; i++) {
    heat[i] = g_array_index(solids->given, double, i) - watts / gain * (double)(int64_t)sums[2 * i];
    conductance[i] = watts * (double)sums[2 * i + 1] + 1e-12 * solids->conduction.diagonal[i];
  }
  add_powers_and_capacities(solver, heat, conductance);
  equations_subtract(&solids->conduction, temperatures, heat);
  equations_solve(&solids->conduction, conductance, heat, TOLERANCE, change);
  for (size_t i = 0; i < count; i++) temperatures[i] += change[i];
  check_cooled(solver);
  FOR_EACH_LATTICE(lattice, solver) set_surface(lattice);
}

void conduction_serialise(Lattice *lattice, Archive *archive) {
  if (!lattice_index(lattice) && unknowns(lattice->solver))
    archive_replicated(archive, "solids", sizeof(double), 2 * (size_t)unknowns(lattice->solver),
                       temperatures_of(lattice->solver));
}

static double mean_of(const Solver *solver, const SolidBody *body) {
  double mean = 0;
  for (uint32_t i = body->first; i < body->end; i++)
    mean += temperatures_of(solver)[i] * g_array_index(solids_of(solver)->volumes, double, i) / body->volume;
  return mean;
}

static double sample_temperature(const Solver *solver, const ContactSample *sample) {
  const Stencil stencil = solids_stencil(solids_of(solver), sample->body, sample->point);
  return stencil_value(&stencil, temperatures_of(solver));
}

double conduction_contact_temperature(const Solver *solver, const Surface *surface) {
  const Case *c = solver->setup->c;
  const GArray *samples = solids_of(solver)->samples;
  const SolidBody *body = solids_find(solids_of(solver), surface->body);
  const Exchange *exchange = surface_exchange(c, surface);
  double sum = 0, count = 0;
  for (guint i = 0; samples && i < samples->len; i++) {
    const ContactSample *sample = &g_array_index(samples, ContactSample, i);
    if (body ? sample->body != body : sample->imposed != exchange) continue;
    sum += body || isnan(sample->fixed) ? heat_settings(c)->reference_temperature + sample_temperature(solver, sample)
                                        : sample->fixed;
    count++;
  }
  if (count > 0) return sum / count;
  return heat_settings(c)->reference_temperature + (body ? mean_of(solver, body) : 0);
}

/* A node outside its body has no true temperature, so the highest is sought among those inside, and on the surface. */
static double highest_of(const Solver *solver, const SolidBody *body) {
  const Solids *solids = solids_of(solver);
  const double *temperatures = temperatures_of(solver), cell = units_volume(&solids->grid->numerics.units);
  double highest = -INFINITY;
  for (uint32_t i = body->first; i < body->end; i++)
    if (g_array_index(solids->volumes, double, i) > 0.49 * cell) highest = fmax(highest, temperatures[i]);
  for (guint i = 0; i < solids->samples->len; i++)
    if (g_array_index(solids->samples, ContactSample, i).body == body)
      highest = fmax(highest, sample_temperature(solver, &g_array_index(solids->samples, ContactSample, i)));
  FOR_EACH_LATTICE(lattice, solver)
    for (guint i = 0; i < sides_of(lattice)->len; i++) {
      const Stencil *stencil = &g_array_index(sides_of(lattice), SolidSide, i).stencil;
      if (stencil->unknown[0] >= body->first && stencil->unknown[0] < body->end)
        highest = fmax(highest, stencil_value(stencil, temperatures));
    }
  return world_max(solver->setup->world, highest);
}

bool conduction_put(ResultWriter *writer, const Body *body) {
  const Solver *solver = writer->results->solver;
  const Solids *solids = solids_of(solver);
  const SolidBody *solid = solids_find(solids, body);
  if (!solid) return false;
  double mean = 0, left_over = 0, highest = 0;
  if (result_writer_measures(writer)) {
    mean = mean_of(solver, solid);
    for (uint32_t i = solid->first; i < solid->end; i++) left_over += temperatures_of(solver)[unknowns(solver) + i];
    highest = fmax(mean, highest_of(solver, solid));
  }
  const double level = heat_settings(solver->setup->c)->reference_temperature;
  result_put(writer, "T", "K", SOURCE_STATE, level + mean);
  writer->is_headline = true;
  result_put(writer, "max_T", "K", SOURCE_STATE, level + highest);
  writer->is_headline = false;
  writer->is_residual = true;
  result_put(writer, "heat_balance", solver->setup->c->dimensions == 2 ? "W/m" : "W", SOURCE_STATE, left_over);
  writer->is_residual = false;
  return true;
}
