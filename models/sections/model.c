/* Means over planes across the flow, and over inlets and outlets. This model only observes. */
#include "analysis/flow_results.h"
#include "case/waveform.h"
#include "models/sections/plan.h"
#include "numerics/case_ranges.h"
#include "setup/force_correction.h"
#include "solver/model_kernels.h"

DEFINE_MODEL_KERNELS(SectionKernels, sections)

typedef struct {
  const SectionCell *cells; /* on the device */
  Totals *totals;           /* for each list, one for the flow and one for each transported field */
} Sections;

/* A list's sums over all grids, in the units of level 0. */
typedef struct {
  double of[TALLY_SUMS];
} Sums;

static Sections *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&sections_model)]; }
static size_t sums_per_list(const Setup *setup) { return 1 + (size_t)setup_transported_fields(setup); }
static size_t sum_count(const Setup *setup) { return section_lists(setup->c) * sums_per_list(setup); }

static bool is_used(const GridSetup *grid) {
  return case_sections(grid->c)->len || (!case_is_closed(grid->c) && !case_measures_permeability(grid->c));
}

static const char *free_on_resuming(const Case *c G_GNUC_UNUSED) { return "sections$"; }

static void create(Lattice *lattice) {
  *state_of(lattice) =
      (Sections){device_upload_array(lattice->device, sections_plan_of(lattice->grid)->cells),
                 device_allocate(lattice->device, MEMORY_DEVICE, sum_count(lattice->grid->whole) * sizeof(Totals))};
}

static void queue_sums(Lattice *lattice) {
  const Setup *setup = lattice->grid->whole;
  const uint32_t *first = sections_plan_of(lattice->grid)->first;
  Stream stream = lattice->device->main;
  SectionArguments a = {lattice_view(lattice), .totals = state_of(lattice)->totals,
                        .weight_scale =
                            number(0.01 * units_velocity(&setup->numerics.units) / case_flow_speed(setup->c))};
  lattice->device->backend->zero(stream, a.totals, sum_count(setup) * sizeof(Totals));
  for (guint i = 0; i < section_lists(setup->c); i++)
    for (size_t k = 0; k < sums_per_list(setup); k++, a.totals++) {
      a.cells = state_of(lattice)->cells + first[i];
      a.field = k ? setup->fields[k - 1].index : 0;
      if (first[i + 1] > first[i])
        (k ? kernels_of(lattice)->sum_field : kernels_of(lattice)->sum_flow)(stream, first[i + 1] - first[i], &a);
    }
}

static void add_sums(Lattice *lattice, Sums *sums) {
  const Setup *setup = lattice->grid->whole;
  g_autofree Totals *totals = g_new(Totals, sum_count(setup));
  queue_sums(lattice);
  device_download(lattice->device, totals, state_of(lattice)->totals, sum_count(setup) * sizeof *totals);
  world_sum_totals(setup->world, totals, sum_count(setup));
  const double share = link_area_share(lattice->grid);
  for (size_t i = 0; i < sum_count(setup); i++) {
    const bool is_field = i % sums_per_list(setup);
    if (is_field) {
      sums[i].of[SECTION_VALUE] += share * totals_wide(&totals[i], SECTION_VALUE);
      sums[i].of[SECTION_SQUARE] += share * totals_wide(&totals[i], SECTION_SQUARE);
    } else {
      for (int k = SECTION_FLOW; k <= SECTION_DYNAMIC; k++) sums[i].of[k] += share * totals_value(&totals[i], k);
    }
  }
}

static double mean_of(double sum, double weight) { return weight > 0 ? sum / weight : 0; }

/* Whether a boundary lies on the side of a section from which its flow comes. */
static bool is_upstream(const Setup *setup, guint surface, const SectionSpec *section, double flow) {
  const Vec middle = units_to_point(&setup->numerics.units, setup->pressure_loads[surface].centroid);
  return !section || flow * vec_dot(vec_sub(section->at, middle), section->normal) > 0;
}

/* Returns the range of the streams that flow in upstream of a section. With a NULL section, all inflows count. */
static ValueRange inflow_range(const Results *r, const ModelField *field, const SectionSpec *section, double flow) {
  const Setup *setup = r->solver->setup;
  ValueRange range = {INFINITY, -INFINITY};
  for (guint surface = 1; surface <= setup->c->boundaries->len; surface++)
    if (boundary_is_open(case_boundary(setup->c, surface - 1)) && r->walls[surface].inflow > 0 &&
        is_upstream(setup, surface, section, flow))
      range = (ValueRange){fmin(range.least, field->streams[surface].least),
                           fmax(range.most, field->streams[surface].most)};
  return range;
}

/* A passage may turn back, so the upstream inlets count alone only if the section's mean lies in their range. */
static ValueRange unmixed_range(const Results *r, const ModelField *field, const SectionSpec *section, double flow,
                                double mean) {
  const ValueRange behind = inflow_range(r, field, section, flow), all = inflow_range(r, field, NULL, 0);
  return behind.least < mean && mean < behind.most ? behind : all.least < all.most ? all : field->streams[0];
}

/* Two unmixed streams of the values a and b, whose mean is m, have the variance (m - a)(b - m) (Danckwerts 1952). */
static void put_mixing(ResultWriter *writer, const ModelField *field, ValueRange range, double mean, double deviation) {
  g_autofree char *mixing = g_strconcat(field->column, "_mixing", NULL),
                  *cov = g_strconcat(field->column, "_cov", NULL);
  const double unmixed = sqrt(fmax(0, (mean - range.least) * (range.most - mean)));
  if (field->streams[0].least < field->streams[0].most)
    result_put(writer, mixing, "", SOURCE_STATE, fmax(0, 1 - mean_of(deviation, unmixed)));
  writer->is_derived = true;
  result_put(writer, cov, "", SOURCE_STATE, mean_of(deviation, fabs(mean)));
  writer->is_derived = false;
}

static bool is_inlet(const Boundary *b) {
  return b->has_flow_rate && !boundary_has_signal(b) && b->flow_rate.value > 0;
}

/* An opening has its own flow rate, pressure and means already, from its links. */
static void put_list(ResultWriter *writer, const Sums *sums, const SectionSpec *section, int opening) {
  const Setup *setup = writer->results->solver->setup;
  const Units *units = &setup->numerics.units;
  const double *flow = sums->of, weight = flow[SECTION_WEIGHT], pascals = units_pressure(units);
  const double pressure = opening ? surface_mean_pressure(writer->results, opening)
                                  : units->pressure_level + pascals * mean_of(flow[SECTION_STATIC], weight);
  if (!opening) {
    result_put(writer, "flow_rate", units->dimensions == 2 ? "m²/s" : "m³/s", SOURCE_STATE,
               flow[SECTION_FLOW] * units_volume(units) / units->time_step);
    result_put(writer, "p", "Pa", SOURCE_STATE,
               units->pressure_level + pascals * mean_of(flow[SECTION_PRESSURE], flow[SECTION_AREA]));
  }
  result_put(writer, "total_p", "Pa", opening ? SOURCE_LINKS : SOURCE_STATE,
             pressure + pascals * mean_of(flow[SECTION_DYNAMIC], weight));
  for (int k = 0; k < setup_transported_fields(setup); k++) {
    const ModelField *field = &setup->fields[k];
    const double mean = mean_of(sums[1 + k].of[SECTION_VALUE], weight),
                 variance = mean_of(sums[1 + k].of[SECTION_SQUARE], weight) - mean * mean;
    if (!opening) result_put(writer, field->column, field->unit, SOURCE_STATE, field->level + mean / field->gain);
    if (field->streams && !(opening && is_inlet(case_boundary(setup->c, (guint)opening - 1))))
      put_mixing(writer, field, unmixed_range(writer->results, field, section, flow[SECTION_FLOW], mean / field->gain),
                 mean / field->gain, sqrt(fmax(variance, 0)) / field->gain);
  }
}

static void write_results(ResultWriter *writer) {
  Solver *solver = writer->results->solver;
  const Case *c = solver->setup->c;
  const guint sections = case_sections(c)->len;
  g_autofree Sums *sums = g_new0(Sums, sum_count(solver->setup));
  FOR_EACH_LATTICE(lattice, solver)
    if (result_writer_measures(writer)) add_sums(lattice, sums);
  for (guint i = 0; i < section_lists(c); i++) {
    if (i >= sections && !boundary_is_open(case_boundary(c, i - sections))) continue;
    writer->prefix = i < sections ? case_section(c, i)->is.name : case_boundary(c, i - sections)->is.name;
    put_list(writer, sums + i * sums_per_list(solver->setup), i < sections ? case_section(c, i) : NULL,
             i < sections ? 0 : (int)(1 + i - sections));
  }
}

const Model sections_model = {.name = "sections",
                              .settings_bytes = sizeof(SectionSettings),
                              .plan_bytes = sizeof(SectionsPlan),
                              .state_bytes = sizeof(Sections),
                              .keys = sections_keys,
                              .check = sections_check,
                              .free_on_resuming = free_on_resuming,
                              .is_used = is_used,
                              .plan = sections_plan,
                              .free_plan = sections_free_plan,
                              .create = create,
                              .write_results = write_results};
