#include "models/particles/state.h"

#include <xxhash.h>

#include "models/particles/immersion.h"
#include "operators/registry.h"
#include "solver/model_kernels.h"

enum { NEIGHBOURS_EACH = 64, BINS_EACH = 4 };

DEFINE_MODEL_KERNELS(ParticleKernels, particles)

static size_t sum_bytes(const ParticleArguments *a) {
  return a->count * sizeof(uint64_t) * (COUPLED_SUMS + WALL_SECTORS);
}

/* The bins are wide enough for two particles' reach, and there are at most BINS_EACH for each particle. */
static void choose_bins(ParticleArguments *a, const GridSetup *grid) {
  const Block *block = &grid->voxels.block;
  const double width_by_count =
      pow(numerics_cells(&grid->numerics) / (BINS_EACH * a->count), 1.0 / grid->c->dimensions);
  const double width = MAX(2 * (particle_list_of(grid)->largest + PARTICLE_REACH) + 1, width_by_count);
  for (int axis = 0; axis < 3; axis++) {
    a->bins[axis] = (int)(block->domain[axis] / width);
    if (a->bins[axis] < 3) a->bins[axis] = 1;
  }
}

/* The collisions that keep only moments relax the odd part at rate 1. */
static void choose_physics(ParticleArguments *a, const GridSetup *grid) {
  const Numerics *n = &grid->numerics;
  const double excess = n->tau - 0.5;
  const double magic =
      n->collision == COLLISION_trt ? grid->c->numerics.magic : excess * (n->collision == COLLISION_bgk ? excess : 0.5);
  a->viscosity = excess / 3;
  a->retraction = (float)surface_retraction(magic);
  a->weight_offset = (float)weight_offset(a->viscosity, magic);
  for (int axis = 0; axis < 3; axis++)
    a->gravity[axis] = grid->c->gravity.at[axis] * n->units.time_step / units_velocity(&n->units);
}

static void create_chunks(Particles *p, const Lattice *lattice) {
  g_autoptr(GArray) chunks = g_array_new(false, false, sizeof(Chunk));
  for (Chunk chunk = {0}; chunk.particle < p->arguments.count; chunk.particle++) {
    const int side =
        particle_box_side((float)g_array_index(particle_list_of(lattice->grid)->list, Particle, chunk.particle).radius);
    for (chunk.first = 0; chunk.first < pow(side, lattice->grid->c->dimensions); chunk.first += CHUNK_CELLS)
      g_array_append_val(chunks, chunk);
  }
  p->arguments.chunks = device_upload_array(lattice->device, chunks);
  p->chunks = chunks->len;
}

/* Divides one allocation into the arrays. A cursor that starts at 0 measures the allocation. */
static void lay_out(Particles *p, const Utilities *utilities, uintptr_t *cursor) {
  ParticleArguments *a = &p->arguments;
  const size_t count = a->count;
  a->particles = scratch_take(cursor, count * sizeof(Particle));
  a->moved = scratch_take(cursor, count * sizeof(Particle));
  a->locations = scratch_take(cursor, count * sizeof(ParticleLocation));
  uint32_t **each[] = {&a->keys, &a->order, &a->neighbour_counts, &a->first_neighbour};
  for (size_t i = 0; i < G_N_ELEMENTS(each); i++) *each[i] = scratch_take(cursor, (count + 1) * sizeof(uint32_t));
  a->bin_start = scratch_take(cursor, (particle_bins(a) + 1) * sizeof(uint32_t));
  a->neighbours = scratch_take(cursor, a->neighbour_capacity * sizeof(uint32_t));
  a->sums = scratch_take(cursor, sum_bytes(a));
  a->walls = a->particles ? a->sums + count * COUPLED_SUMS : NULL;
  p->utility_scratch = scratch_take(
      cursor, MAX(utilities->scratch_bytes(UTILITY_SORT, count), utilities->scratch_bytes(UTILITY_SCAN, count)));
}

void particles_create(Lattice *lattice) {
  Particles *p = particles_of(lattice);
  ParticleArguments *a = &p->arguments;
  a->count = particle_list_of(lattice->grid)->list->len;
  a->neighbour_capacity = a->count * NEIGHBOURS_EACH;
  choose_bins(a, lattice->grid);
  choose_physics(a, lattice->grid);
  create_chunks(p, lattice);
  uintptr_t cursor = 0;
  lay_out(p, lattice->device->backend->utilities, &cursor);
  cursor = (uintptr_t)device_allocate(lattice->device, MEMORY_DEVICE, cursor);
  lay_out(p, lattice->device->backend->utilities, &cursor);
  p->on_host = device_allocate(lattice->device, MEMORY_PINNED, a->count * sizeof(Particle));
  if (world_size(lattice->grid->world) > 1)
    p->shared_sums = device_allocate(lattice->device, MEMORY_PINNED, sum_bytes(a));
}

static void find_neighbours(Lattice *lattice) {
  const ParticleArguments *a = &particles_of(lattice)->arguments;
  const ParticleKernels *kernels = kernels_of(lattice);
  const Utilities *utilities = lattice->device->backend->utilities;
  Stream stream = lattice->device->main;
  if (a->count == 1) return;
  utilities->sort(stream, a->keys, a->order, a->count, particles_of(lattice)->utility_scratch);
  kernels->find_bins(stream, particle_bins(a) + 1, a);
  kernels->count_neighbours(stream, a->count, a);
  utilities->scan(stream, a->neighbour_counts, a->first_neighbour, a->count, particles_of(lattice)->utility_scratch);
  kernels->list_neighbours(stream, a->count, a);
}

static void upload(Lattice *lattice, const void *particles) {
  const ParticleArguments *a = &particles_of(lattice)->arguments;
  lattice->device->backend->copy(lattice->device->main, a->particles, particles, a->count * sizeof(Particle));
}

void particles_start(Lattice *lattice, bool resumed, Error *error G_GNUC_UNUSED) {
  if (resumed) return;
  ParticleArguments *a = &particles_of(lattice)->arguments;
  a->view = lattice_view(lattice);
  upload(lattice, particle_list_of(lattice->grid)->list->data);
  kernels_of(lattice)->place(lattice->device->main, a->count, a);
  find_neighbours(lattice);
  kernels_of(lattice)->fill(lattice->device->main, particles_of(lattice)->chunks, a);
}

/* Combines the particles' sums and nearest walls over all ranks. Collective. */
static void share_sums(Lattice *lattice) {
  const ParticleArguments *a = &particles_of(lattice)->arguments;
  uint64_t *sums = particles_of(lattice)->shared_sums;
  device_download(lattice->device, sums, a->sums, sum_bytes(a));
  world_sum(lattice->grid->world, sums, (size_t)a->count * COUPLED_SUMS);
  world_max_words(lattice->grid->world, sums + (size_t)a->count * COUPLED_SUMS, (size_t)a->count * WALL_SECTORS);
  lattice->device->backend->copy(lattice->device->main, a->sums, sums, sum_bytes(a));
}

void particles_step(Lattice *lattice) {
  ParticleArguments *a = &particles_of(lattice)->arguments;
  const ParticleKernels *kernels = kernels_of(lattice);
  Stream stream = lattice->device->main;
  a->view = lattice_view(lattice);
  kernels->move(stream, a->count, a);
  find_neighbours(lattice);
  lattice->device->backend->zero(stream, a->sums, sum_bytes(a));
  kernels->gather(stream, particles_of(lattice)->chunks, a);
  if (particles_of(lattice)->shared_sums) share_sums(lattice);
  kernels->respond(stream, a->count, a);
  kernels->push(stream, particles_of(lattice)->chunks, a);
  lattice->storage->after_setting(lattice);
}

const Particle *particles_fetch(Lattice *lattice) {
  device_download(lattice->device, particles_of(lattice)->on_host, particles_of(lattice)->arguments.particles,
                  particles_of(lattice)->arguments.count * sizeof(Particle));
  return particles_of(lattice)->on_host;
}

void particles_serialise(Lattice *lattice, Archive *archive) {
  const GArray *initial = particle_list_of(lattice->grid)->list;
  Particle *all = particles_of(lattice)->on_host;
  particles_fetch(lattice);
  archive_replicated(archive, "particles", sizeof *all, initial->len, all);
  if (!archive_loads(archive)) return;
  for (guint i = 0; i < initial->len; i++)
    if (all[i].radius != g_array_index(initial, Particle, i).radius) return archive_reject(archive, "particles");
  upload(lattice, all);
}

uint64_t particles_hash(Lattice *lattice) {
  return XXH3_64bits(particles_fetch(lattice), particles_of(lattice)->arguments.count * sizeof(Particle));
}
