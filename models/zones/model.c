/* Porous regions, screens and fans: forces on the fluid within a shape. */
#include <xxhash.h>

#include "analysis/result_writer.h"
#include "models/zones/plan.h"
#include "solver/model_kernels.h"

DEFINE_MODEL_KERNELS(ZoneKernels, zones)

/* A fan follows its curve at this interval of level 0. It lags by the time that sound takes to cross the domain, or it
 * would feed the echoes. */
enum { FAN_STEPS = 16, LEAST_LAG_STEPS = 128 };

typedef struct {
  const ZoneCell **cells; /* on the device, for each zone */
  Totals *totals;
  double *rises; /* on level 0: each fan's pressure rise in Pa */
} Zones;

static Zones *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&zones_model)]; }
static guint zone_count(const Lattice *lattice) { return case_zones(lattice->grid->c)->len; }

static bool is_used(const GridSetup *grid) { return case_zones(grid->c)->len; }

static void create(Lattice *lattice) {
  Zones *state = state_of(lattice);
  *state = (Zones){g_new0(const ZoneCell *, zone_count(lattice)),
                   device_allocate(lattice->device, MEMORY_DEVICE, zone_count(lattice) * sizeof(Totals)),
                   g_new0(double, zone_count(lattice))};
  for (guint i = 0; i < zone_count(lattice); i++)
    state->cells[i] = device_upload_array(lattice->device, zone_plans(lattice->grid)[i].cells);
}

static void free_state(Lattice *lattice) {
  g_free(state_of(lattice)->cells);
  g_free(state_of(lattice)->rises);
}

static void start(Lattice *lattice, bool resumed, Error *error G_GNUC_UNUSED) {
  for (guint i = 0; i < zone_count(lattice) && !resumed; i++) {
    const Zone *zone = case_zone(lattice->grid->c, i);
    state_of(lattice)->rises[i] = zone->curve.count ? 0 : zone->pressure_rise;
  }
}

static ZoneArguments arguments_of(const Lattice *lattice, guint index) {
  const Case *c = lattice->grid->c;
  const Zone *zone = case_zone(c, index);
  const Units *units = &lattice->grid->numerics.units;
  ZoneArguments a = {lattice_view(lattice), state_of(lattice)->cells[index], .is_flat = zone->kind != ZONE_POROUS,
                     .totals = state_of(lattice)->totals + index};
  for (int k = 0; k < 3; k++) {
    for (int axis = 0; axis < 3; axis++)
      a.axes[k][axis] = number(zone_plans(lattice->solver->setup->grids)[index].axes[k].at[axis]);
    const double permeability = zone->permeability.at[k];
    a.viscous[k] = number(permeability > 0 ? c->fluid.kinematic_viscosity * units->time_step / permeability : 0);
    a.inertial[k] = number((zone->inertial.at[k] * units->spacing + (k ? 0 : zone->loss)) / 2);
  }
  a.push[0] = number(state_of(lattice->solver->lattices)->rises[index] / (3 * units_pressure(units)));
  return a;
}

static void queue_each(Lattice *lattice, void (*kernel)(Stream, size_t, const ZoneArguments *)) {
  for (guint i = 0; i < zone_count(lattice); i++) {
    const size_t cells = zone_plans(lattice->grid)[i].cells->len;
    if (!cells) continue;
    const ZoneArguments a = arguments_of(lattice, i);
    kernel(lattice->device->main, cells, &a);
  }
}

static void begin_force(Lattice *lattice) { queue_each(lattice, kernels_of(lattice)->begin_force); }
static void end_force(Lattice *lattice) { queue_each(lattice, kernels_of(lattice)->end_force); }

/* Integrals over a zone along its axes, in SI units. */
typedef struct {
  Vec velocity, force;
} ZoneSums;

/* The caller frees the array. Collective. */
static ZoneSums *sum_zones(Solver *solver) {
  const guint count = zone_count(solver->lattices);
  ZoneSums *sums = g_new0(ZoneSums, count);
  g_autofree Totals *totals = g_new(Totals, count);
  FOR_EACH_LATTICE(lattice, solver) {
    const Units *units = &lattice->grid->numerics.units;
    const double speed = units_velocity(units);
    solver->device->backend->zero(solver->device->main, state_of(lattice)->totals, count * sizeof *totals);
    queue_each(lattice, kernels_of(lattice)->sum);
    device_download(solver->device, totals, state_of(lattice)->totals, count * sizeof *totals);
    world_sum_totals(solver->setup->world, totals, count);
    for (guint i = 0; i < count; i++) {
      sums[i].velocity = vec_along(sums[i].velocity, totals_vector(&totals[i], ZONE_VELOCITY),
                                   speed * zone_weight_unit(case_zone(solver->setup->c, i), units));
      sums[i].force = vec_along(sums[i].force, totals_vector(&totals[i], ZONE_FORCE),
                                units->density * units_volume(units) * speed / units->time_step);
    }
  }
  return sums;
}

static bool has_fan_curve(const Lattice *lattice) {
  for (guint i = 0; i < zone_count(lattice); i++)
    if (case_zone(lattice->grid->c, i)->curve.count) return true;
  return false;
}

static bool can_replay(const Lattice *lattice) { return !has_fan_curve(lattice); }

static void follow_curves(Lattice *lattice) {
  if (lattice_index(lattice) || lattice->step % FAN_STEPS || !has_fan_curve(lattice)) return;
  const int *cells = lattice->grid->numerics.cells;
  const double lag = MAX(sqrt(3) * MAX(MAX(cells[0], cells[1]), cells[2]), LEAST_LAG_STEPS);
  g_autofree ZoneSums *sums = sum_zones(lattice->solver);
  for (guint i = 0; i < zone_count(lattice); i++) {
    const FanCurve *curve = &case_zone(lattice->grid->c, i)->curve;
    double *rise = &state_of(lattice)->rises[i];
    if (curve->count) *rise += (fan_curve_at(curve, sums[i].velocity.at[0]) - *rise) * FAN_STEPS / lag;
  }
}

static void serialise(Lattice *lattice, Archive *archive) {
  if (!lattice_index(lattice))
    archive_replicated(archive, "fans", sizeof(double), zone_count(lattice), state_of(lattice)->rises);
}

static uint64_t hash(Lattice *lattice) {
  return XXH3_64bits(state_of(lattice)->rises, zone_count(lattice) * sizeof(double));
}

/* A porous zone is read along the axis that has the most flow. A flat one counts as one unit long. */
static void put_zone(ResultWriter *writer, const Zone *zone, const ZonePlan *plan, ZoneSums sums) {
  const int dimensions = writer->results->solver->setup->c->dimensions;
  const Vec lengths = zone->kind == ZONE_POROUS ? plan->lengths : vec(1, INFINITY, INFINITY);
  int k = 0;
  for (int other = 1; other < dimensions; other++)
    if (fabs(sums.velocity.at[other] / lengths.at[other]) > fabs(sums.velocity.at[k] / lengths.at[k])) k = other;
  writer->prefix = zone->shape.is.name;
  writer->is_headline = zone->kind == ZONE_FAN;
  result_put(writer, "flow_rate", dimensions == 2 ? "m²/s" : "m³/s", SOURCE_STATE, sums.velocity.at[k] / lengths.at[k]);
  result_put(writer, "pressure_drop", "Pa", SOURCE_STATE, -sums.force.at[k] * lengths.at[k] / plan->size);
  writer->is_headline = false;
}

static void write_results(ResultWriter *writer) {
  Solver *solver = writer->results->solver;
  g_autofree ZoneSums *sums =
      result_writer_measures(writer) ? sum_zones(solver) : g_new0(ZoneSums, zone_count(solver->lattices));
  for (guint i = 0; i < zone_count(solver->lattices); i++)
    put_zone(writer, case_zone(solver->setup->c, i), &zone_plans(solver->setup->grids)[i], sums[i]);
}

const Model zones_model = {.name = "zones",
                           .settings_bytes = sizeof(ZoneSettings),
                           .plan_bytes = sizeof(ZonesPlan),
                           .state_bytes = sizeof(Zones),
                           .keys = zones_keys,
                           .check = zones_check,
                           .is_used = is_used,
                           .plan = zones_plan,
                           .free_plan = zones_free_plan,
                           .describe = zones_describe,
                           .create = create,
                           .free = free_state,
                           .start = start,
                           .before_flow = {"zones_before", begin_force},
                           .after_flow = {"zones_after", end_force},
                           .after_coupling = {NULL, follow_curves},
                           .can_replay = can_replay,
                           .rests_with_flow = true,
                           .serialise = serialise,
                           .hash = hash,
                           .write_results = write_results};
