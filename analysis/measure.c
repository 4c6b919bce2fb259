#include "analysis/measure.h"

#include "analysis/flow_results.h"
#include "analysis/quantity.h"

/* Writes all but the flow's totals, which may come a step later. */
static void put_all_but_flow(ResultWriter *writer) {
  write_surface_results(writer);
  write_probe_results(writer);
  FOR_EACH_USED_MODEL(row, writer->results->solver->setup->grids)
    if (models[row]->write_results) models[row]->write_results(writer);
}

static double solid_temperature_at(const Solver *solver, guint probe) {
  const Lattice *root = solver->lattices;
  return root->solids.at_probe ? root->solids.at_probe(root, probe) : NAN;
}

static bool create_probes(Results *r, Error *error) {
  const Setup *setup = r->solver->setup;
  const GPtrArray *probes = setup->c->probes;
  g_autofree Vec *points = g_new(Vec, probes->len);
  for (guint i = 0; i < probes->len; i++) {
    const Probe *probe = probes->pdata[i];
    points[i] = probe->at;
    if (!point_in_domain(&setup->numerics, probe->at))
      return node_fail(probe->is.node, NULL, error,
                       "this point is outside the domain; give it in m, in the domain's coordinates");
  }
  size_t most = 0;
  FOR_EACH_LATTICE(lattice, r->solver) {
    const Interpolation *plan = &r->probes[lattice_index(lattice)];
    r->probes[lattice_index(lattice)] = interpolation_create(lattice, points, probes->len);
    most = MAX(most, plan->own->len);
    for (guint i = 0; i < probes->len; i++)
      if (interpolation_is_solid(plan, i) && isnan(solid_temperature_at(r->solver, i)))
        return node_fail(((const Probe *)probes->pdata[i])->is.node, NULL, error,
                         "this point is inside a body; move it to the surface or into the fluid");
  }
  const size_t bytes = 4 * numerics_scalar_bytes(&setup->numerics) * most;
  r->probe_scalars = device_allocate(r->solver->device, MEMORY_PINNED, bytes);
  device_need_scratch(r->solver->device, bytes);
  r->probe_values = g_new0(double, probe_width(r) * probes->len);
  return true;
}

bool results_create(Results *r, Solver *solver, const char *folder, Error *error) {
  const Numerics *n = &solver->setup->numerics;
  const guint surfaces = solver->setup->scene->surfaces->len;
  *r = (Results){solver, g_array_new(false, false, sizeof(Result)),
                 .probes = g_new0(Interpolation, solver->setup->hierarchy.count), .walls = g_new0(WallSums, surfaces)};
  if (!create_probes(r, error)) return false;
  ResultWriter writer = {r};
  write_flow_results(&writer, &(FlowSums){0});
  r->flow_results = r->results->len;
  put_all_but_flow(&writer);
  r->width = COLUMN_RESULTS + r->results->len;
  r->capacity = (size_t)((double)n->steps / n->history_every) + 3;
  r->rows = g_try_new(double, r->capacity * r->width);
  r->between = g_array_new(false, false, (guint)(r->width * sizeof(double)));
  r->row = g_new0(double, r->width);
  writer.column = COLUMN_RESULTS + r->flow_results;
  write_surface_results(&writer);

  GString *header = g_string_new("time,step");
  for (guint i = 0; i < r->results->len; i++) g_string_append_printf(header, ",%s", results_at(r, i)->name);
  r->csv = csv_create(g_build_filename(folder, "history.csv", NULL), g_string_free(header, false));
  return r->rows || error_set(error, STATUS_RESOURCES,
                              "there is no memory for %zu rows of history; raise time.history_every", r->capacity);
}

static void measure_channels(Results *r, Lattice *lattice, Interpolation *plan, Channels channels, double *values) {
  Device *device = lattice->device;
  const size_t scalar_bytes = numerics_scalar_bytes(&lattice->grid->numerics), own = plan->own->len;
  const ObserveArguments a = {
      .view = lattice_view(lattice), .cells = plan->cells, .channels = channels, .out = device->scratch};
  lattice->kernels->evaluate(device->main, own, &a);
  device_download(device, r->probe_scalars, device->scratch, (size_t)channels.count * own * scalar_bytes);
  interpolation_fill(plan, channels.count, 0, own, r->probe_scalars, scalar_bytes);
  interpolation_evaluate(plan, lattice->grid->world, channels.count, values, probe_width(r));
}

static void measure_probes(Results *r, Lattice *lattice, Interpolation *plan) {
  if (!plan->samples) return;
  Channels flow = channels_of(SCALAR_VELOCITY, 3);
  flow.channel[flow.count++].scalar = SCALAR_DENSITY;
  measure_channels(r, lattice, plan, flow, r->probe_values);
  const Setup *setup = r->solver->setup;
  for (int k = 0; k < setup_transported_fields(setup); k++)
    measure_channels(r, lattice, plan, field_channels(&setup->fields[k]), r->probe_values + 4 + k);
}

void results_measure(Results *r) {
  Solver *solver = r->solver;
  FOR_EACH_LATTICE(lattice, solver) measure_probes(r, lattice, &r->probes[lattice_index(lattice)]);
  for (guint i = 0; i < solver->setup->c->probes->len; i++) {
    const double temperature = solid_temperature_at(solver, i);
    if (!isnan(temperature)) r->probe_values[probe_width(r) * i + 4] = temperature;
  }
  sums_read_walls(solver, r->walls);
  r->row[COLUMN_TIME] = solver_time(solver);
  r->row[COLUMN_STEP] = (double)solver_step(solver);
  ResultWriter writer = {r, COLUMN_RESULTS + r->flow_results};
  put_all_but_flow(&writer);
}

bool results_complete(Results *r, const FlowSums *flow) {
  write_flow_results(&(ResultWriter){r, COLUMN_RESULTS}, flow);
  return !flow->has_diverged && !r->has_diverged;
}
