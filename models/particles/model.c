/* Every rank moves all the particles alike. The ranks share only the sums over their cells, which are integers. */
#include "models/particles/model.h"

#include <xxhash.h>

#include "models/particles/immersion.h"
#include "operators/registry.h"

enum { NEIGHBOURS_EACH = 64, BINS_EACH = 4 };

struct Particles {
  ParticleArguments arguments;
  size_t chunks;
  void *utility_scratch; /* its own, since a recorded step may hold it */
  Particle *on_host;
  uint64_t *shared_sums; /* on the host, with several ranks */
};

static bool is_used(const Setup *setup) { return setup->c->particles->len; }

static size_t sum_bytes(const ParticleArguments *a) {
  return a->count * sizeof(uint64_t) * (COUPLED_SUMS + WALL_SECTORS);
}

static void choose_bins(ParticleArguments *a, const Setup *setup) {
  const Block *block = &setup->voxels.block;
  const double sparse = pow(numerics_cells(&setup->numerics) / (BINS_EACH * a->count), 1.0 / setup->c->dimensions);
  const double width = MAX(2 * (setup->particles.largest + PARTICLE_REACH) + 1, sparse);
  for (int axis = 0; axis < 3; axis++) {
    a->bins[axis] = (int)(block->domain[axis] / width);
    if (a->bins[axis] < 3) a->bins[axis] = 1;
  }
}

/* The collisions that keep only moments relax the odd part at rate 1. */
static void choose_physics(ParticleArguments *a, const Setup *setup) {
  const Numerics *n = &setup->numerics;
  const double excess = n->tau - 0.5;
  const double magic = n->collision == COLLISION_trt ? setup->c->numerics.magic
                                                     : excess * (n->collision == COLLISION_bgk ? excess : 0.5);
  a->viscosity = excess / 3;
  a->retraction = (float)surface_retraction(magic);
  a->weight_offset = (float)weight_offset(a->viscosity, magic);
  for (int axis = 0; axis < 3; axis++)
    a->gravity[axis] = setup->c->gravity.at[axis] * n->units.time_step / units_velocity(&n->units);
}

static void create_chunks(Particles *p, const Solver *s) {
  g_autoptr(GArray) chunks = g_array_new(false, false, sizeof(Chunk));
  for (Chunk chunk = {0}; chunk.particle < p->arguments.count; chunk.particle++) {
    const int side = particle_box_side((float)g_array_index(s->setup->particles.list, Particle, chunk.particle).radius);
    for (chunk.first = 0; chunk.first < pow(side, s->setup->c->dimensions); chunk.first += CHUNK_CELLS)
      g_array_append_val(chunks, chunk);
  }
  p->arguments.chunks = device_upload_array(s->device, chunks);
  p->chunks = chunks->len;
}

/* With `*cursor` starting at 0, it measures. */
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

static void create(Solver *s) {
  Particles *p = s->particles = g_new0(Particles, 1);
  ParticleArguments *a = &p->arguments;
  a->count = s->setup->particles.list->len;
  a->neighbour_capacity = a->count * NEIGHBOURS_EACH;
  choose_bins(a, s->setup);
  choose_physics(a, s->setup);
  create_chunks(p, s);
  uintptr_t cursor = 0;
  lay_out(p, s->device->backend->utilities, &cursor);
  cursor = (uintptr_t)device_allocate(s->device, MEMORY_DEVICE, cursor);
  lay_out(p, s->device->backend->utilities, &cursor);
  p->on_host = device_allocate(s->device, MEMORY_PINNED, a->count * sizeof(Particle));
  if (world_size(s->setup->world) > 1) p->shared_sums = device_allocate(s->device, MEMORY_PINNED, sum_bytes(a));
}

static void free_particles(Solver *s) { g_free(s->particles); }

static void find_neighbours(Solver *s) {
  const ParticleArguments *a = &s->particles->arguments;
  const ParticleKernels *kernels = &s->kernels->particles;
  const Utilities *utilities = s->device->backend->utilities;
  Stream stream = s->device->main;
  if (a->count == 1) return;
  utilities->sort(stream, a->keys, a->order, a->count, s->particles->utility_scratch);
  kernels->find_bins(stream, particle_bins(a) + 1, a);
  kernels->count_neighbours(stream, a->count, a);
  utilities->scan(stream, a->neighbour_counts, a->first_neighbour, a->count, s->particles->utility_scratch);
  kernels->list_neighbours(stream, a->count, a);
}

static void upload(Solver *s, const void *particles) {
  const ParticleArguments *a = &s->particles->arguments;
  s->device->backend->copy(s->device->main, a->particles, particles, a->count * sizeof(Particle));
}

static void start(Solver *s, bool resumed, Error *error G_GNUC_UNUSED) {
  if (resumed) return;
  ParticleArguments *a = &s->particles->arguments;
  a->view = solver_view(s);
  upload(s, s->setup->particles.list->data);
  s->kernels->particles.place(s->device->main, a->count, a);
  find_neighbours(s);
  s->kernels->particles.fill(s->device->main, s->particles->chunks, a);
}

static void share_sums(Solver *s) {
  const ParticleArguments *a = &s->particles->arguments;
  uint64_t *sums = s->particles->shared_sums;
  device_download(s->device, sums, a->sums, sum_bytes(a));
  world_sum(s->setup->world, sums, (size_t)a->count * COUPLED_SUMS);
  world_max_words(s->setup->world, sums + (size_t)a->count * COUPLED_SUMS, (size_t)a->count * WALL_SECTORS);
  s->device->backend->copy(s->device->main, a->sums, sums, sum_bytes(a));
}

static void step(Solver *s) {
  ParticleArguments *a = &s->particles->arguments;
  const ParticleKernels *kernels = &s->kernels->particles;
  Stream stream = s->device->main;
  a->view = solver_view(s);
  kernels->move(stream, a->count, a);
  find_neighbours(s);
  s->device->backend->zero(stream, a->sums, sum_bytes(a));
  kernels->gather(stream, s->particles->chunks, a);
  if (s->particles->shared_sums) share_sums(s);
  kernels->respond(stream, a->count, a);
  kernels->push(stream, s->particles->chunks, a);
  s->storage->after_setting(s);
}

const Particle *particles_on_device(const Solver *s) { return s->particles->arguments.particles; }

const Particle *particles_fetch(Solver *s) {
  device_download(s->device, s->particles->on_host, particles_on_device(s),
                  s->particles->arguments.count * sizeof(Particle));
  return s->particles->on_host;
}

static void serialise(Solver *s, Archive *archive) {
  const GArray *initial = s->setup->particles.list;
  Particle *all = s->particles->on_host;
  particles_fetch(s);
  archive_whole(archive, "particles", sizeof *all, initial->len, all);
  if (!archive_loads(archive)) return;
  for (guint i = 0; i < initial->len; i++)
    if (all[i].radius != g_array_index(initial, Particle, i).radius) return archive_reject(archive, "particles");
  upload(s, all);
}

static uint64_t hash(Solver *s) {
  return XXH3_64bits(particles_fetch(s), s->particles->arguments.count * sizeof(Particle));
}

static bool replays(const Solver *s G_GNUC_UNUSED) { return true; }

const Model particle_model = {"particles", is_used, create, free_particles, start, step, serialise, hash, replays};
