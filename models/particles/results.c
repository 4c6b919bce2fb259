#include "models/particles/results.h"

#include "models/particles/state.h"

/* A group's results are the means over its particles. A particle that has left the domain counts with its last
 * state. */
void particles_write_results(ResultWriter *writer) {
  Solver *solver = writer->results->solver;
  const Setup *setup = solver->setup;
  const Units *units = &setup_finest(setup)->units;
  const ParticleList *plan = particle_list_of(setup->grids);
  const Particle *all =
      result_writer_measures(writer) ? particles_fetch(solver->lattices) : (const Particle *)(void *)plan->list->data;
  for (guint g = 0; g < particle_groups(setup->c)->len; g++) {
    const uint32_t first = plan->first[g], end = plan->first[g + 1];
    Vec position = vec(0, 0, 0), velocity = position, spin = position;
    double inside = 0;
    for (const Particle *p = all + first; p < all + end; p++) {
      for (int a = 0; a < 3; a++) {
        position.at[a] += p->position[a] / (end - first);
        velocity.at[a] += p->velocity[a] / (end - first);
        spin.at[a] += p->spin[a] / (end - first);
      }
      inside += particle_is_inside(&particles_grid(setup)->voxels.block, p);
    }
    writer->prefix = case_particles(setup->c, g)->is.name;
    result_put_vector(writer, 0, "m", SOURCE_STATE, units_to_point(units, position));
    result_put_vector(writer, 'u', "m/s", SOURCE_STATE, vec_scale(velocity, units_velocity(units)));
    result_put_vector(writer, 'w', "rad/s", SOURCE_STATE, vec_scale(spin, 1 / units->time_step));
    result_put(writer, "count", "", SOURCE_COUNT, inside);
  }
}

/* Every rank has all the particles, so rank 0 alone sends them. */
static ParticleRecords records_of(const Lattice *lattice, guint group) {
  const uint32_t *first = particle_list_of(lattice->grid)->first + group;
  const size_t count = world_rank(lattice->grid->world) == 0 && lattice->grid == particles_grid(lattice->grid->whole)
                           ? first[1] - first[0]
                           : 0;
  return (ParticleRecords){particles_of(lattice)->arguments.particles + first[0], count};
}

/* A particle that has left the domain is not written. */
static int64_t id_of(const GridSetup *grid, const void *record, size_t place) {
  return particle_is_inside(&grid->voxels.block, record) ? (int64_t)place : -1;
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
                                   .usual_records = particle_list_of(setup->grids)->list->len / groups,
                                   .arrays = {{"radius", VTK_FLOAT, 1}, {"angular_velocity", VTK_FLOAT, 3}},
                                   .records = records_of,
                                   .id = id_of,
                                   .values = values_of};
    if (!outputs_add_particles(outputs, &source, error)) return false;
  }
  return true;
}
