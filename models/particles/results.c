#include "models/particles/results.h"

#include "models/particles/state.h"

/* Each number is summed in two integers, of 2^-20 and of 2^-60, so that the sum does not depend on the order. */
enum { NUMBERS = 9, INSIDE = 2 * NUMBERS, GROUP_WORDS };

static void add_exactly(uint64_t sum[2], double value) {
  if (!(fabs(value) < 8e6)) return; /* the run has diverged */
  const double coarse = floor(ldexp(value, 20));
  sum[0] += (uint64_t)(int64_t)coarse;
  sum[1] += (uint64_t)ldexp(ldexp(value, 20) - coarse, 40);
}

static Vec mean_of(const uint64_t *sums, uint32_t count) {
  Vec mean;
  for (size_t a = 0; a < 3; a++)
    mean.at[a] = (ldexp((double)(int64_t)sums[2 * a], -20) + ldexp((double)sums[2 * a + 1], -60)) / count;
  return mean;
}

static void sum_groups(Solver *solver, uint64_t *sums) {
  const GridSetup *finest = particles_grid(solver->setup);
  g_autoptr(GArray) own = particles_fetch_own(solver);
  size_t group = 0;
  for (guint i = 0; i < own->len; i++) {
    const Particle *p = &g_array_index(own, Particle, i);
    while (p->id >= particle_plan_of(finest)->first[group + 1]) group++;
    const double *const vectors[] = {p->position, p->velocity, p->spin};
    for (size_t k = 0; k < NUMBERS; k++) add_exactly(sums + group * GROUP_WORDS + 2 * k, vectors[k / 3][k % 3]);
    sums[group * GROUP_WORDS + INSIDE] += particle_is_inside(&finest->voxels.block, p);
  }
  world_sum(finest->world, sums, (size_t)particle_groups(finest->c)->len * GROUP_WORDS);
}

/* A group's results are the means over its particles. A particle that has left the domain counts with its last
 * state. */
void particles_write_results(ResultWriter *writer) {
  const Setup *setup = writer->results->solver->setup;
  const Units *units = &setup_finest(setup)->units;
  const uint32_t *first = particle_list_of(setup->grids)->first;
  const guint groups = particle_groups(setup->c)->len;
  g_autofree uint64_t *all = g_new0(uint64_t, (size_t)groups * GROUP_WORDS);
  if (result_writer_measures(writer)) sum_groups(writer->results->solver, all);
  for (guint g = 0; g < groups; g++) {
    const uint64_t *sums = all + (size_t)g * GROUP_WORDS;
    const uint32_t count = first[g + 1] - first[g];
    writer->prefix = case_particles(setup->c, g)->is.name;
    result_put_vector(writer, 0, "m", SOURCE_STATE, units_to_point(units, mean_of(sums, count)));
    result_put_vector(writer, 'u', "m/s", SOURCE_STATE, vec_scale(mean_of(sums + 6, count), units_velocity(units)));
    result_put_vector(writer, 'w', "rad/s", SOURCE_STATE, vec_scale(mean_of(sums + 12, count), 1 / units->time_step));
    result_put(writer, "count", "", SOURCE_COUNT, (double)sums[INSIDE]);
  }
}

static ParticleRecords records_of(const Lattice *lattice, guint group) {
  const uint32_t *ids = particle_list_of(lattice->grid)->first + group;
  const GArray *held = particles_of(lattice->solver->lattices)->sharing.held;
  const uint32_t first = particles_first_from(held, ids[0]), end = particles_first_from(held, ids[1]);
  return (ParticleRecords){particles_of(lattice)->arguments.particles + first,
                           lattice->grid == particles_grid(lattice->grid->whole) ? end - first : 0};
}

/* Copies are not written, and nor is a particle that has left the domain. */
static int64_t id_of(const GridSetup *grid, const void *record) {
  const Particle *p = record;
  const uint32_t *first = particle_list_of(grid)->first;
  while (p->id >= first[1]) first++;
  return !p->lender && particle_is_inside(&grid->voxels.block, p) ? (int64_t)(p->id - first[0]) : -1;
}

static ParticleValues values_of(const GridSetup *grid, const void *record, double time G_GNUC_UNUSED) {
  const Particle *p = record;
  const Units *units = &grid->numerics.units;
  ParticleValues values = {.position = units_to_point(units, vec(p->position[0], p->position[1], p->position[2])),
                           .more = {p->radius * units->spacing}};
  for (int a = 0; a < 3; a++) {
    values.velocity.at[a] = p->velocity[a] * units_velocity(units);
    values.more[1 + a] = p->spin[a] / units->time_step;
  }
  return values;
}

bool particles_add_outputs(Outputs *outputs, const Setup *setup, Error *error) {
  const guint groups = particle_groups(setup->c)->len;
  for (guint g = 0; g < groups; g++) {
    const ParticleSource source = {.is = case_particles(setup->c, g)->is,
                                   .group = g,
                                   .every = case_particles(setup->c, g)->write_every,
                                   .record_bytes = sizeof(Particle),
                                   .usual_records = particle_list_of(setup->grids)->capacity / groups,
                                   .arrays = {{"radius", VTK_FLOAT, 1}, {"angular_velocity", VTK_FLOAT, 3}},
                                   .records = records_of,
                                   .id = id_of,
                                   .values = values_of};
    if (!outputs_add_particles(outputs, &source, error)) return false;
  }
  return true;
}
