/* The volume and centroid of `liquid` or `second_fluid`, its gauges and the volumes of its drops. This model only
 * observes. */
#include "analysis/phase.h"
#include "analysis/result_writer.h"
#include "models/phase_results/drops.h"
#include "models/phase_results/gauges.h"
#include "solver/model_kernels.h"

DEFINE_MODEL_KERNELS(PhaseKernels, phase_results)

#define LEAST_CONCENTRATION 0.1 /* below this, the phase is spread all along a periodic axis */
#define LEAST_LAYER 0.01        /* of the fluid's volume */

typedef struct {
  Totals *totals;        /* on the device */
  const uint32_t *cells; /* the device's copy of GaugeLines.cells */
  Drops drops;
  uint8_t phase_is_below;
} PhaseResults;

/* In lattice units. */
typedef struct {
  double volume;
  Vec centroid, velocity;
} PhaseSums;

static PhaseResults *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&phase_results_model)]; }
static const void *share_of(const Lattice *lattice) { return lattice_view(lattice).model_fields[PHASE_FIELD].values; }

static bool is_used(const GridSetup *grid) { return grid->c->needs.phase; }

static const char *free_on_resuming(const Case *c G_GNUC_UNUSED) { return "gauges$"; }

static const void *gather_drops(Lattice *lattice, double threshold) {
  return drops_gather(&state_of(lattice)->drops, lattice, threshold);
}

static void create(Lattice *lattice) {
  GArray *cells = gauge_lines_of(lattice->grid)->cells;
  *state_of(lattice) =
      (PhaseResults){device_allocate(lattice->device, MEMORY_DEVICE, sizeof(Totals)),
                     device_upload_array(lattice->device, cells), drops_create(lattice, kernels_of(lattice)), true};
  lattice->gather_drops = gather_drops;
  device_need_scratch(lattice->device, cells->len * sizeof(GaugeSample));
}

static void release(Lattice *lattice) { communicator_free(state_of(lattice)->drops.halo); }

static Totals sum_over_cells(Lattice *lattice, void (*kernel)(Stream, size_t, const PhaseArguments *),
                             const PhaseArguments *a) {
  Totals totals;
  lattice->device->backend->zero(lattice->device->main, a->totals, sizeof totals);
  kernel(lattice->device->main, block_cells(&a->view.block), a);
  device_download(lattice->device, &totals, a->totals, sizeof totals);
  world_sum_totals(lattice->grid->world, &totals, 1);
  return totals;
}

/* Counts places along a periodic axis from the side opposite the phase, so that a drop on the face stays whole. */
static void choose_start(Lattice *lattice, PhaseArguments *a) {
  const Block *block = &a->view.block;
  const Totals totals = sum_over_cells(lattice, kernels_of(lattice)->sum_directions, a);
  for (int axis = 0; axis < lattice->grid->c->dimensions; axis++) {
    const double cosine = totals_value(&totals, PHASE_COSINE + axis), sine = totals_value(&totals, PHASE_SINE + axis);
    if (block->periodic[axis] && hypot(cosine, sine) > LEAST_CONCENTRATION * fabs(totals_value(&totals, PHASE_VOLUME)))
      a->start[axis] = (int)lround((atan2(sine, cosine) / (2 * G_PI) + 0.5) * block->domain[axis]);
  }
}

static PhaseSums sum_phase(Lattice *lattice, const void *share) {
  PhaseArguments a = {lattice_view(lattice), share, .totals = state_of(lattice)->totals};
  if (lattice->grid->c->domain.periodic) choose_start(lattice, &a);
  const Totals totals = sum_over_cells(lattice, kernels_of(lattice)->sum_moments, &a);
  PhaseSums sums = {totals_value(&totals, PHASE_VOLUME)};
  for (int axis = 0; axis < lattice->grid->c->dimensions; axis++) {
    const double place = sums.volume > 0 ? totals_value(&totals, PHASE_PLACE + axis) / sums.volume : 0.5;
    const int count = a.view.block.domain[axis];
    sums.centroid.at[axis] = fmod(a.start[axis] + place * count, count) - 0.5;
    sums.velocity.at[axis] = sums.volume > 0 ? totals_value(&totals, PHASE_VELOCITY + axis) / sums.volume : 0;
  }
  return sums;
}

/* Of two fluids, the gauges take the one that starts lower. If there is only one at first, they take the denser. */
static void start(Lattice *lattice, bool resumed, Error *error G_GNUC_UNUSED) {
  const Case *c = lattice->grid->c;
  if (resumed || case_has_free_surface(c)) return;
  const PhaseSums phase = sum_phase(lattice, share_of(lattice)), all = sum_phase(lattice, NULL);
  const Node *density = node_find(node_find(c->root, c->needs.phase), "density");
  state_of(lattice)->phase_is_below = fmin(phase.volume, all.volume - phase.volume) > LEAST_LAYER * all.volume
                                          ? vec_dot(vec_sub(phase.centroid, all.centroid), case_upwards(c)) < 0
                                          : !density || density->number >= c->fluid.density;
}

static void serialise(Lattice *lattice, Archive *archive) {
  archive_replicated(archive, "phase_is_below", 1, 1, &state_of(lattice)->phase_is_below);
}

/* Returns a sample for each weight of the gauges, on every rank. */
static GaugeSample *sample_gauges(Lattice *lattice) {
  const GaugeLines *lines = gauge_lines_of(lattice->grid);
  const guint count = lines->cells->len;
  g_autofree GaugeSample *own = g_new(GaugeSample, count);
  GaugeSample *all = g_new0(GaugeSample, lines->count);
  const GaugeArguments a = {lattice_view(lattice), share_of(lattice), state_of(lattice)->cells,
                            (GaugeSample *)(void *)lattice->device->scratch};
  kernels_of(lattice)->sample_gauges(lattice->device->main, count, &a);
  if (count) device_download(lattice->device, own, a.samples, count * sizeof *own);
  for (guint i = 0; i < count; i++) all[g_array_index(lines->places, uint32_t, i)] = own[i];
  world_merge(lattice->grid->world, all, lines->count * sizeof *all);
  return all;
}

static void write_results(ResultWriter *writer) {
  Lattice *lattice = writer->results->solver->lattices;
  const Case *c = lattice->grid->c;
  const Units *units = &lattice->grid->numerics.units;
  const bool measures = result_writer_measures(writer);
  const PhaseSums sums = measures ? sum_phase(lattice, share_of(lattice)) : (PhaseSums){0};
  writer->prefix = c->needs.phase;
  const double unseen = measures && lattice->phase_beyond_field ? lattice->phase_beyond_field(lattice) : 0;
  result_put(writer, "volume", c->dimensions == 2 ? "m²" : "m³", SOURCE_STATE,
             (sums.volume + unseen) * units_volume(units));
  result_put_vector(writer, 0, "m", SOURCE_STATE, units_to_point(units, sums.centroid));
  result_put_vector(writer, 'u', "m/s", SOURCE_STATE, vec_scale(sums.velocity, units_velocity(units)));

  g_autofree GaugeSample *samples = measures && case_gauges(c)->len ? sample_gauges(lattice) : NULL;
  for (guint i = 0; i < case_gauges(c)->len; i++) {
    const double height =
        samples ? gauge_height(gauge_lines_of(lattice->grid), i, samples, state_of(lattice)->phase_is_below) : 0;
    writer->prefix = case_gauge(c, i)->is.name;
    writer->is_headline = i == 0;
    result_put(writer, "height", "m", SOURCE_STATE, height * units->spacing);
  }
  writer->is_headline = false;
}

const Model phase_results_model = {.name = "phase_results",
                                   .settings_bytes = sizeof(GaugeSettings),
                                   .plan_bytes = sizeof(GaugeLines),
                                   .state_bytes = sizeof(PhaseResults),
                                   .keys = gauge_keys,
                                   .check = gauges_check,
                                   .free_on_resuming = free_on_resuming,
                                   .is_used = is_used,
                                   .plan = gauges_plan,
                                   .free_plan = gauges_free_plan,
                                   .create = create,
                                   .free = release,
                                   .start = start,
                                   .serialise = serialise,
                                   .write_results = write_results};
