#include "models/particles/state.h"

#include <xxhash.h>

#include "models/particles/immersion.h"
#include "operators/registry.h"
#include "solver/model_kernels.h"

enum { NEIGHBOURS_EACH = 64 };

DEFINE_MODEL_KERNELS(ParticleKernels, particles)

static size_t sum_bytes(const ParticleArguments *a) {
  return a->count * sizeof(uint64_t) * (COUPLED_SUMS + WALL_SECTORS);
}

static Lattice *mover_of(const Lattice *lattice) {
  return &lattice->solver->lattices[grid_index(particles_grid(lattice->grid->whole))];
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
    const ParticleArguments *a = &p->arguments;
    const float radius =
        (float)(a->scale * g_array_index(particle_list_of(lattice->grid)->list, Particle, chunk.particle).radius);
    chunk.count = size_class_of(a->sizes, a->size_count, radius) ? SEARCHING_CHUNK_CELLS : CHUNK_CELLS;
    for (chunk.first = 0; chunk.first < pow(particle_box_side(radius), lattice->grid->c->dimensions);
         chunk.first += chunk.count)
      g_array_append_val(chunks, chunk);
  }
  p->arguments.chunks = device_upload_array(lattice->device, chunks);
  p->chunks = chunks->len;
}

/* Divides one allocation into the arrays. A cursor that starts at 0 measures the allocation. */
static void lay_out(Particles *p, const Utilities *utilities, uintptr_t *cursor) {
  ParticleArguments *a = &p->arguments;
  const size_t count = a->count;
  a->moved = scratch_take(cursor, count * sizeof(Particle));
  a->locations = scratch_take(cursor, count * sizeof(ParticleLocation));
  uint32_t **each[] = {&a->keys, &a->order, &a->neighbour_counts, &a->first_neighbour};
  for (size_t i = 0; i < G_N_ELEMENTS(each); i++) *each[i] = scratch_take(cursor, (count + 1) * sizeof(uint32_t));
  a->bin_start = scratch_take(cursor, (a->bin_count + 1) * sizeof(uint32_t));
  a->neighbours = scratch_take(cursor, a->neighbour_capacity * sizeof(uint32_t));
  a->sums = scratch_take(cursor, sum_bytes(a));
  a->from_smaller = scratch_take(cursor, count * FROM_SMALLER_SUMS * sizeof(uint64_t));
  a->walls = a->moved ? a->sums + count * COUPLED_SUMS : NULL;
  p->utility_scratch = scratch_take(
      cursor, MAX(utilities->scratch_bytes(UTILITY_SORT, count), utilities->scratch_bytes(UTILITY_SCAN, count)));
}

void particles_create(Lattice *lattice) {
  Particles *p = particles_of(lattice);
  ParticleArguments *a = &p->arguments;
  a->count = particle_list_of(lattice->grid)->list->len;
  a->neighbour_capacity = a->count * NEIGHBOURS_EACH;
  a->scale = 1 / (double)grid_finest_steps(lattice->grid);
  a->size_count = particles_choose_sizes(lattice->grid, a->sizes, &a->bin_count);
  a->particles = lattice_index(lattice) ? particles_of(lattice->solver->lattices)->arguments.particles
                                        : device_allocate(lattice->device, MEMORY_DEVICE, a->count * sizeof(Particle));
  choose_physics(a, lattice->grid);
  create_chunks(p, lattice);
  uintptr_t cursor = 0;
  lay_out(p, lattice->device->backend->utilities, &cursor);
  cursor = (uintptr_t)device_allocate(lattice->device, MEMORY_DEVICE, cursor);
  lay_out(p, lattice->device->backend->utilities, &cursor);
  if (!lattice_index(lattice))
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
  kernels->find_bins(stream, a->bin_count + 1, a);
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
  if (!lattice_index(lattice)) upload(lattice, particle_list_of(lattice->grid)->list->data);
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

static void add_other_grids(Lattice *mover) {
  ParticleArguments *a = &particles_of(mover)->arguments;
  FOR_EACH_LATTICE(lattice, mover->solver) {
    if (lattice == mover) continue;
    const ParticleArguments *other = &particles_of(lattice)->arguments;
    a->other = (OtherGrid){other->moved, other->sums, other->walls,
                           mover->grid->numerics.level - lattice->grid->numerics.level,
                           mover->step % grid_finest_steps(lattice->grid) == 0};
    kernels_of(mover)->add_other_grid(mover->device->main, a->count, a);
  }
}

/* Each grid gathers its cells after its own step. The last grid steps last, so it then lets the particles respond to
 * all of them, and pushes the fluid of each grid whose step has ended. */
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
  if (lattice != mover_of(lattice)) return;
  add_other_grids(lattice);
  if (a->size_count > 1) kernels->press_on_larger(stream, a->count, a);
  kernels->respond(stream, a->count, a);
  FOR_EACH_LATTICE(pushed, lattice->solver)
    if ((lattice->step + 1) % grid_finest_steps(pushed->grid) == 0)
      kernels->push(stream, particles_of(pushed)->chunks, &particles_of(pushed)->arguments);
}

const Particle *particles_fetch(Lattice *lattice) {
  device_download(lattice->device, particles_of(lattice)->on_host, particles_of(lattice)->arguments.particles,
                  particles_of(lattice)->arguments.count * sizeof(Particle));
  return particles_of(lattice)->on_host;
}

void particles_serialise(Lattice *lattice, Archive *archive) {
  if (lattice_index(lattice)) return;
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
  if (lattice_index(lattice)) return 0;
  return XXH3_64bits(particles_fetch(lattice), particles_of(lattice)->arguments.count * sizeof(Particle));
}
