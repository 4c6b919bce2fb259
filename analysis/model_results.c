#include "analysis/result_writer.h"
#include "models/heat/model.h"
#include "models/particles/model.h"
#include "models/tracers/model.h"

/* Otherwise the results are only being named, perhaps for a dry device. */
static bool is_measuring(const ResultWriter *writer) { return writer->results->row; }

static void put_named(ResultWriter *writer, const char *name, const char *suffix, const char *unit, double value) {
  char what[96];
  g_snprintf(what, sizeof what, "%s%s", name, suffix);
  result_put(writer, what, unit, SOURCE_STATE, value);
}

/* A boundary, a body, or one solid of a body that has several. */
typedef struct {
  const char *name;
  int first, count; /* its owners */
} SurfaceGroup;

static GArray *list_surfaces(const Scene *scene, const Case *c) {
  GArray *groups = g_array_new(false, false, sizeof(SurfaceGroup));
  for (int surface = 1; surface < (int)scene->surfaces->len; surface++) {
    const Obstacle *body =
        surface > (int)c->boundaries->len ? &scene->obstacles[scene_surface(scene, surface)->obstacle] : NULL;
    if (body && body->surfaces > 1 && surface == body->first_surface)
      g_array_append_vals(groups, &(SurfaceGroup){body->body->is.name, surface, body->surfaces}, 1);
    g_array_append_vals(groups, &(SurfaceGroup){scene_surface(scene, surface)->name, surface, 1}, 1);
  }
  return groups;
}

static void put_exchange(ResultWriter *writer, const Advected *q, SurfaceGroup group, const SideSums *sums) {
  const Setup *setup = writer->results->solver->setup;
  const Case *c = setup->c;
  SideSums all = {0};
  for (const SideSums *one = sums + group.first; one < sums + group.first + group.count; one++)
    all = (SideSums){all.inflow + one->inflow, all.conducted + one->conducted, all.area + one->area,
                     all.value + one->value, all.weight + one->weight};
  writer->prefix = group.name;
  const double mean = q->level + (all.weight > 0 ? all.value / all.weight : 0);
  put_named(writer, q->column, "", advected_unit(q), mean);
  if (!advected_is_heat(q))
    return put_named(writer, q->name, "_flow", c->dimensions == 2 ? "amount/(m s)" : "amount/s", all.inflow);
  const AdvectedSet *set = &setup->numerics.advected;
  const double difference =
      set->temperature_difference > 0 ? set->temperature_difference : fabs(mean - set->start_temperature);
  const double conducting = all.area * q->capacity * c->heat.diffusivity * difference / c->reference.length;
  if (case_has_heat_capacity(c)) put_named(writer, "heat_flow", "", c->dimensions == 2 ? "W/m" : "W", all.inflow);
  put_named(writer, "nusselt", "", "", conducting > 0 ? all.conducted / conducting : 0);
}

void write_heat_results(ResultWriter *writer) {
  Solver *solver = writer->results->solver;
  const AdvectedSet *set = &solver->setup->numerics.advected;
  if (!set->count) return;
  g_autoptr(GArray) groups = list_surfaces(solver->setup->scene, solver->setup->c);
  g_autofree SideSums *sums = g_new0(SideSums, solver->setup->scene->surfaces->len);
  for (int k = 0; k < set->count; k++) {
    const double mean = is_measuring(writer) ? advection_mean(solver, k) : 0;
    writer->results->is_broken |= isnan(mean);
    writer->prefix = "flow";
    put_named(writer, set->of[k].column, "", advected_unit(&set->of[k]), mean);
    if (is_measuring(writer)) advection_sum_sides(solver, k, sums);
    for (guint i = 0; i < groups->len; i++)
      put_exchange(writer, &set->of[k], g_array_index(groups, SurfaceGroup, i), sums);
  }
}

/* A group's results are its means. One that has left counts as it was then. */
void write_particle_results(ResultWriter *writer) {
  Solver *solver = writer->results->solver;
  const Setup *setup = solver->setup;
  const Units *units = &setup->numerics.units;
  if (!solver->particles) return;
  const Particle *all =
      is_measuring(writer) ? particles_fetch(solver) : (const Particle *)(void *)setup->particles.list->data;
  for (guint g = 0; g < setup->c->particles->len; g++) {
    const uint32_t first = setup->particles.first[g], end = setup->particles.first[g + 1];
    Vec position = vec(0, 0, 0), velocity = position, spin = position;
    double inside = 0;
    for (const Particle *p = all + first; p < all + end; p++) {
      for (int a = 0; a < 3; a++) {
        position.at[a] += p->position[a] / (end - first);
        velocity.at[a] += p->velocity[a] / (end - first);
        spin.at[a] += p->spin[a] / (end - first);
      }
      inside += particle_is_inside(&setup->voxels.block, p);
    }
    writer->prefix = case_particles(setup->c, g)->is.name;
    result_put_vector(writer, 0, "m", SOURCE_STATE, units_to_point(units, position));
    result_put_vector(writer, 'u', "m/s", SOURCE_STATE, vec_scale(velocity, units_velocity(units)));
    result_put_vector(writer, 'w', "rad/s", SOURCE_STATE, vec_scale(spin, 1 / units->time_step));
    result_put(writer, "count", "", SOURCE_COUNT, inside);
  }
}

/* A tracer is seen to have left half a move late, on average. */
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
             count > 0 ? (moves / count - 0.5) * setup->tracers.move_steps * setup->numerics.units.time_step : 0);
}

void write_tracer_results(ResultWriter *writer) {
  const Solver *solver = writer->results->solver;
  const Setup *setup = solver->setup;
  if (!solver->tracers) return;
  g_autoptr(GArray) groups = list_surfaces(setup->scene, setup->c);
  g_autofree Departures *departures = g_new0(Departures, setup->scene->surfaces->len);
  for (guint g = 0; g < setup->c->tracers->len; g++) {
    writer->prefix = case_tracers(setup->c, g)->is.name;
    g_autofree char *prefix = g_strconcat(writer->prefix, "_", NULL);
    result_put(writer, "count", "", SOURCE_COUNT,
               is_measuring(writer) ? (double)tracers_count(solver, g, departures) : 0);
    put_departures(writer, "", "left", departures, (int)setup->scene->surfaces->len);
    for (guint i = 0; i < groups->len; i++) {
      const SurfaceGroup group = g_array_index(groups, SurfaceGroup, i);
      writer->prefix = group.name;
      put_departures(writer, prefix, "count", departures + group.first, group.count);
    }
  }
}
