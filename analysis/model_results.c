#include "analysis/result_writer.h"
#include "models/heat/model.h"
#include "models/particles/model.h"
#include "models/tracers/model.h"

/* Otherwise the results are only being named, perhaps for a dry device. */
static bool is_measuring(const Walk *walk) { return walk->results->row; }

static void put_named(Walk *walk, const char *name, const char *suffix, const char *unit, double value) {
  char what[96];
  g_snprintf(what, sizeof what, "%s%s", name, suffix);
  walk_put(walk, what, unit, SOURCE_STATE, value);
}

/* A boundary, a body, or one solid of a body that has several. */
typedef struct {
  const char *name;
  int first, count; /* its owners */
} Surface;

static GArray *list_surfaces(const Scene *scene, const Case *c) {
  GArray *surfaces = g_array_new(false, false, sizeof(Surface));
  for (int owner = 1; owner < (int)scene->owners->len; owner++) {
    const Obstacle *body =
        owner > (int)c->boundaries->len ? &scene->obstacles[scene_owner(scene, owner)->obstacle] : NULL;
    if (body && body->owners > 1 && owner == body->first_owner)
      g_array_append_vals(surfaces, &(Surface){body->body->is.name, owner, body->owners}, 1);
    g_array_append_vals(surfaces, &(Surface){scene_owner(scene, owner)->name, owner, 1}, 1);
  }
  return surfaces;
}

static void put_exchange(Walk *walk, const Advected *q, Surface surface, const SideSums *sums) {
  const Setup *setup = walk->results->solver->setup;
  const Case *c = setup->c;
  SideSums all = {0};
  for (const SideSums *one = sums + surface.first; one < sums + surface.first + surface.count; one++)
    all = (SideSums){all.inflow + one->inflow, all.conducted + one->conducted, all.area + one->area,
                     all.value + one->value, all.weight + one->weight};
  walk->owner = surface.name;
  const double mean = q->level + (all.weight > 0 ? all.value / all.weight : 0);
  put_named(walk, q->column, "", advected_unit(q), mean);
  if (!advected_is_heat(q))
    return put_named(walk, q->name, "_flow", c->dimensions == 2 ? "amount/(m s)" : "amount/s", all.inflow);
  const AdvectedSet *set = &setup->numerics.advected;
  const double difference =
      set->temperature_difference > 0 ? set->temperature_difference : fabs(mean - set->start_temperature);
  const double conducting = all.area * q->capacity * c->heat.diffusivity * difference / c->reference.length;
  if (case_has_heat_capacity(c)) put_named(walk, "heat_flow", "", c->dimensions == 2 ? "W/m" : "W", all.inflow);
  put_named(walk, "nusselt", "", "", conducting > 0 ? all.conducted / conducting : 0);
}

void walk_advected(Walk *walk) {
  Solver *solver = walk->results->solver;
  const AdvectedSet *set = &solver->setup->numerics.advected;
  if (!set->count) return;
  g_autoptr(GArray) surfaces = list_surfaces(solver->setup->scene, solver->setup->c);
  g_autofree SideSums *sums = g_new0(SideSums, solver->setup->scene->owners->len);
  for (int k = 0; k < set->count; k++) {
    const double mean = is_measuring(walk) ? advection_mean(solver, k) : 0;
    walk->results->is_broken |= isnan(mean);
    walk->owner = "flow";
    put_named(walk, set->of[k].column, "", advected_unit(&set->of[k]), mean);
    if (is_measuring(walk)) advection_sum_sides(solver, k, sums);
    for (guint i = 0; i < surfaces->len; i++)
      put_exchange(walk, &set->of[k], g_array_index(surfaces, Surface, i), sums);
  }
}

/* A group's results are its means. One that has left counts as it was then. */
void walk_particles(Walk *walk) {
  Solver *solver = walk->results->solver;
  const Setup *setup = solver->setup;
  const Units *units = &setup->numerics.units;
  if (!solver->particles) return;
  const Particle *all =
      is_measuring(walk) ? particles_fetch(solver) : (const Particle *)(void *)setup->particles.list->data;
  for (guint group = 0; group < setup->c->particles->len; group++) {
    const uint32_t first = setup->particles.first[group], end = setup->particles.first[group + 1];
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
    walk->owner = case_particles(setup->c, group)->is.name;
    walk_put_vector(walk, 0, "m", SOURCE_STATE, units_to_point(units, position));
    walk_put_vector(walk, 'u', "m/s", SOURCE_STATE, vec_scale(velocity, units_velocity(units)));
    walk_put_vector(walk, 'w', "rad/s", SOURCE_STATE, vec_scale(spin, 1 / units->time_step));
    walk_put(walk, "count", "", SOURCE_COUNT, inside);
  }
}

/* A tracer is seen to have left half a move late, on average. */
static void put_departures(Walk *walk, const char *prefix, const char *count_name, const Departures *first,
                           int owners) {
  const Setup *setup = walk->results->solver->setup;
  double count = 0, moves = 0;
  for (const Departures *one = first; one < first + owners; one++) {
    count += (double)one->count;
    moves += (double)one->moves;
  }
  g_autofree char *counted = g_strconcat(prefix, count_name, NULL),
                  *timed = g_strconcat(prefix, "residence_time", NULL);
  walk_put(walk, counted, "", SOURCE_COUNT, count);
  walk_put(walk, timed, "s", SOURCE_COUNT,
           count > 0 ? (moves / count - 0.5) * setup->tracers.move_steps * setup->numerics.units.time_step : 0);
}

void walk_tracers(Walk *walk) {
  const Solver *solver = walk->results->solver;
  const Setup *setup = solver->setup;
  if (!solver->tracers) return;
  g_autoptr(GArray) surfaces = list_surfaces(setup->scene, setup->c);
  g_autofree Departures *departures = g_new0(Departures, setup->scene->owners->len);
  for (guint group = 0; group < setup->c->tracers->len; group++) {
    walk->owner = case_tracers(setup->c, group)->is.name;
    g_autofree char *prefix = g_strconcat(walk->owner, "_", NULL);
    walk_put(walk, "count", "", SOURCE_COUNT,
             is_measuring(walk) ? (double)tracers_count(solver, group, departures) : 0);
    put_departures(walk, "", "left", departures, (int)setup->scene->owners->len);
    for (guint i = 0; i < surfaces->len; i++) {
      const Surface surface = g_array_index(surfaces, Surface, i);
      walk->owner = surface.name;
      put_departures(walk, prefix, "count", departures + surface.first, surface.count);
    }
  }
}
