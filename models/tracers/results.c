#include "models/tracers/results.h"

#include "models/tracers/state.h"

#define NEGLIGIBLE_CHANGE 1e-3 /* of a capture */

/* On average a tracer's departure is noticed half a move late, so that is subtracted from its residence time. */
static void put_departures(ResultWriter *writer, const char *prefix, const char *count_name, const Departures *first,
                           int surfaces) {
  const Setup *setup = writer->results->solver->setup;
  double count = 0, moves = 0;
  for (const Departures *one = first; one < first + surfaces; one++) {
    count += (double)one->count;
    moves += (double)one->moves;
  }
  g_autofree char *counted = g_strconcat(prefix, count_name, NULL),
                  *timed = g_strconcat(prefix, "residence_time", NULL);
  result_put(writer, counted, "", SOURCE_COUNT, count);
  result_put(writer, timed, "s", SOURCE_COUNT,
             count > 0 ? (moves / count - 0.5) * tracer_plan_of(setup->grids)->move_steps *
                             setup_finest(setup)->units.time_step
                       : 0);
}

/* The share of those that have left which a wall has caught. */
typedef struct {
  double share;
  double standard_error; /* binomial */
  double in_flight;      /* the share of all that were released */
  double most_change;    /* if those in flight all stick, or all escape */
} Capture;

static Capture capture_of(const Scene *scene, const Departures *departures, double count) {
  double left = 0, caught = 0;
  for (int surface = 0; surface < (int)scene->surfaces->len; surface++) {
    const Boundary *boundary = scene_surface(scene, surface)->boundary;
    left += (double)departures[surface].count;
    if (!boundary || boundary->type == BOUNDARY_WALL) caught += (double)departures[surface].count;
  }
  const double share = caught / MAX(left, 1), in_flight = left > 0 ? count / (count + left) : 1;
  return (Capture){share, sqrt(share * (1 - share) / MAX(left, 1)), in_flight, in_flight * fmax(share, 1 - share)};
}

static void put_capture(ResultWriter *writer, Capture capture) {
  result_put(writer, "capture", "", SOURCE_COUNT, capture.share);
  result_put(writer, "capture_error", "", SOURCE_COUNT, hypot(capture.standard_error, capture.most_change));
}

void tracers_review(Solver *solver) {
  const Setup *setup = solver->setup;
  for (guint g = 0; g < tracer_groups(setup->c)->len; g++) {
    const TracerGroup *group = case_tracers(setup->c, g);
    g_autofree Departures *departures = g_new0(Departures, setup->scene->surfaces->len);
    double count = 0;
    FOR_EACH_LATTICE(lattice, solver) count += (double)tracers_count(lattice, g, departures);
    const Capture capture = capture_of(setup->scene, departures, count);
    if (group->diameter > 0 && count > 0 && capture.most_change > fmax(capture.standard_error, NEGLIGIBLE_CHANGE))
      add_line(setup->warnings,
               "%.3g%% of tracers.%s are still in flight, so %s.capture may yet change by %.2g; raise time.end%s",
               100 * capture.in_flight, group->is.name, group->is.name, capture.most_change,
               setup->c->time.steady > 0 ? ", and remove time.steady" : "");
  }
}

void tracers_write_results(ResultWriter *writer) {
  const Solver *solver = writer->results->solver;
  const Setup *setup = solver->setup;
  g_autoptr(GArray) groups = result_surface_groups(setup);
  g_autofree Departures *departures = g_new0(Departures, setup->scene->surfaces->len);
  for (guint g = 0; g < tracer_groups(setup->c)->len; g++) {
    writer->prefix = case_tracers(setup->c, g)->is.name;
    g_autofree char *prefix = g_strconcat(writer->prefix, "_", NULL);
    double count = 0;
    memset(departures, 0, setup->scene->surfaces->len * sizeof *departures);
    FOR_EACH_LATTICE(lattice, solver)
      count += result_writer_measures(writer) ? (double)tracers_count(lattice, g, departures) : 0;
    result_put(writer, "count", "", SOURCE_COUNT, count);
    put_departures(writer, "", "left", departures, (int)setup->scene->surfaces->len);
    if (case_tracers(setup->c, g)->diameter > 0) put_capture(writer, capture_of(setup->scene, departures, count));
    for (guint i = 0; i < groups->len; i++) {
      const SurfaceGroup group = g_array_index(groups, SurfaceGroup, i);
      writer->prefix = group.name;
      put_departures(writer, prefix, "count", departures + group.first, group.count);
    }
  }
}

static ParticleRecords records_of(const Lattice *lattice, guint group) {
  const GroupState *state = &tracers_of(lattice)->groups[group];
  return (ParticleRecords){state->tracers, state->count};
}

static int64_t id_of(const GridSetup *grid G_GNUC_UNUSED, const void *record) {
  return (int64_t)((const Tracer *)record)->id;
}

/* A tracer's position is extrapolated from its last move to the step of the output. */
static ParticleValues values_of(const GridSetup *grid, const void *record, double time) {
  const Tracer *t = record;
  const Units *units = &grid->numerics.units;
  const Block *block = &grid->voxels.block;
  const int move_steps = tracer_plan_of(grid)->move_steps;
  const int64_t step = llround(time / units->time_step), late = step % move_steps;
  const uint32_t length = grid_finest_steps(grid);
  const double age = (double)((uint32_t)(step / move_steps) * length - t->born) * move_steps / length + (double)late;
  ParticleValues values = {.more = {age * units->time_step}};
  Vec at;
  for (int a = 0; a < 3; a++) {
    const int count = block->domain[a];
    const double x = t->cell[a] + (double)t->offset[a] + (double)late * t->velocity[a];
    at.at[a] = block->periodic[a] ? x - count * floor((x + 0.5) / count) : CLAMP(x, -0.5, count - 0.5);
    values.velocity.at[a] = t->velocity[a] * units_velocity(units);
  }
  values.position = units_to_point(units, at);
  return values;
}

bool tracers_add_outputs(Outputs *outputs, const Setup *setup, Error *error) {
  for (guint g = 0; g < tracer_groups(setup->c)->len; g++) {
    const ParticleSource source = {.is = case_tracers(setup->c, g)->is,
                                   .group = g,
                                   .every = case_tracers(setup->c, g)->write_every,
                                   .record_bytes = sizeof(Tracer),
                                   .usual_records = tracer_plan_of(setup->grids)->groups[g].capacity,
                                   .arrays = {{"age", VTK_FLOAT, 1}},
                                   .records = records_of,
                                   .id = id_of,
                                   .values = values_of};
    if (!outputs_add_particles(outputs, &source, error)) return false;
  }
  return true;
}
