#include "models/particles/state.h"

#include <xxhash.h>

#include "models/particles/immersion.h"
#include "operators/registry.h"
#include "solver/model_kernels.h"

enum { NEIGHBOURS_EACH = 64, STORED_BYTES = offsetof(Particle, id) };
enum { SUMMED_WORDS = COUPLED_SUMS + WALL_SECTORS, SHARED_WORDS = SUMMED_WORDS + 1 /* with the crowd */ };

DEFINE_MODEL_KERNELS(ParticleKernels, particles)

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

/* Divides one allocation into the arrays. A cursor that starts at 0 measures the allocation. */
static void lay_out(Particles *p, const ParticlePlan *plan, const Utilities *utilities, uintptr_t *cursor) {
  ParticleArguments *a = &p->arguments;
  const size_t count = plan->capacity;
  a->chunks = scratch_take(cursor, plan->chunk_capacity * sizeof(Chunk));
  a->moved = scratch_take(cursor, count * sizeof(Particle));
  a->locations = scratch_take(cursor, count * sizeof(ParticleLocation));
  uint32_t **each[] = {&a->keys, &a->order, &a->neighbour_counts, &a->first_neighbour};
  for (size_t i = 0; i < G_N_ELEMENTS(each); i++) *each[i] = scratch_take(cursor, (count + 1) * sizeof(uint32_t));
  a->bin_start = scratch_take(cursor, (a->bin_count + 1) * sizeof(uint32_t));
  a->neighbours = scratch_take(cursor, a->neighbour_capacity * sizeof(uint32_t));
  a->sums = scratch_take(cursor, count * SHARED_WORDS * sizeof(uint64_t));
  a->from_smaller = scratch_take(cursor, count * FROM_SMALLER_SUMS * sizeof(uint64_t));
  p->utility_scratch = scratch_take(
      cursor, MAX(utilities->scratch_bytes(UTILITY_SORT, count), utilities->scratch_bytes(UTILITY_SCAN, count)));
}

void particles_create(Lattice *lattice) {
  const ParticlePlan *plan = particle_plan_of(lattice->grid);
  Particles *p = particles_of(lattice);
  ParticleArguments *a = &p->arguments;
  Device *device = lattice->device;
  a->neighbour_capacity = plan->capacity * NEIGHBOURS_EACH;
  a->scale = 1 / (double)grid_finest_steps(lattice->grid);
  a->size_count = plan->size_count;
  a->bin_count = plan->bin_count;
  memcpy(a->sizes, plan->sizes, sizeof a->sizes);
  a->particles = lattice_index(lattice) ? particles_of(lattice->solver->lattices)->arguments.particles
                                        : device_allocate(device, MEMORY_DEVICE, plan->capacity * sizeof(Particle));
  choose_physics(a, lattice->grid);
  uintptr_t cursor = 0;
  lay_out(p, plan, device->backend->utilities, &cursor);
  cursor = (uintptr_t)device_allocate(device, MEMORY_DEVICE, cursor);
  lay_out(p, plan, device->backend->utilities, &cursor);
  if (world_size(lattice->grid->world) > 1)
    p->shared_sums = device_allocate(device, MEMORY_PINNED, plan->capacity * sizeof(uint64_t) * SHARED_WORDS);
  if (lattice_index(lattice)) return;
  p->on_host = device_allocate(device, MEMORY_PINNED, plan->capacity * sizeof(Particle));
  p->gone = g_array_new(false, false, sizeof(Particle));
}

void particles_free(Lattice *lattice) {
  if (lattice_index(lattice)) return;
  sharing_free(&particles_of(lattice)->sharing);
  g_array_unref(particles_of(lattice)->gone);
}

/* Fits a grid's arrays to the particles that the rank now holds. */
static void take_held(Lattice *lattice, const GArray *held) {
  Particles *p = particles_of(lattice);
  ParticleArguments *a = &p->arguments;
  a->count = held->len;
  a->walls = a->sums + (size_t)a->count * COUPLED_SUMS;
  a->crowds = a->sums + (size_t)a->count * SUMMED_WORDS;
  g_autoptr(GArray) chunks = g_array_new(false, false, sizeof(Chunk));
  for (Chunk chunk = {0}; chunk.particle < a->count; chunk.particle++) {
    size_t left = particle_chunks(lattice->grid, &g_array_index(held, Particle, chunk.particle), &chunk.count);
    for (chunk.first = 0; left--; chunk.first += chunk.count) g_array_append_val(chunks, chunk);
  }
  p->chunks = chunks->len;
  lattice->device->backend->copy(lattice->device->main, (void *)a->chunks, chunks->data, p->chunks * sizeof(Chunk));
}

/* Gives the ranks' own particles to those that must hold them. Collective. */
static void distribute(Solver *solver, const GArray *own) {
  const GridSetup *finest = particles_grid(solver->setup);
  Particles *root = particles_of(solver->lattices);
  g_autoptr(GArray) inside = g_array_new(false, false, sizeof(Particle));
  g_array_set_size(root->gone, 0);
  for (guint i = 0; i < own->len; i++) {
    const Particle *p = &g_array_index(own, Particle, i);
    g_array_append_vals(particle_is_inside(&finest->voxels.block, p) ? inside : root->gone, p, 1);
  }
  sharing_renew(&root->sharing, solver->setup, inside, particle_plan_of(finest)->largest);
  if (world_any(finest->world, root->sharing.held->len > particle_plan_of(finest)->capacity)) {
    error_set(&solver->device->error, STATUS_DIVERGED,
              "particles have been crushed into one another at t = %.6g s; lower domain.spacing", solver_time(solver));
    g_array_set_size(inside, 0);
    sharing_renew(&root->sharing, solver->setup, inside, 0);
  }
  const GArray *held = root->sharing.held;
  solver->device->backend->copy(solver->device->main, root->arguments.particles, held->data,
                                held->len * sizeof(Particle));
  FOR_EACH_LATTICE(lattice, solver) take_held(lattice, held);
}

static void find_neighbours(Lattice *lattice) {
  const ParticleArguments *a = &particles_of(lattice)->arguments;
  const ParticleKernels *kernels = kernels_of(lattice);
  const Utilities *utilities = lattice->device->backend->utilities;
  Stream stream = lattice->device->main;
  if (!a->count || particle_total(lattice->grid) == 1) return;
  utilities->sort(stream, a->keys, a->order, a->count, particles_of(lattice)->utility_scratch);
  kernels->find_bins(stream, a->bin_count + 1, a);
  kernels->count_neighbours(stream, a->count, a);
  utilities->scan(stream, a->neighbour_counts, a->first_neighbour, a->count, particles_of(lattice)->utility_scratch);
  kernels->list_neighbours(stream, a->count, a);
}

void particles_start(Lattice *lattice, bool resumed, Error *error G_GNUC_UNUSED) {
  if (resumed) return;
  ParticleArguments *a = &particles_of(lattice)->arguments;
  a->view = lattice_view(lattice);
  if (!lattice_index(lattice)) distribute(lattice->solver, particle_list_of(lattice->grid)->list);
  kernels_of(lattice)->place(lattice->device->main, a->count, a);
  find_neighbours(lattice);
  kernels_of(lattice)->fill(lattice->device->main, particles_of(lattice)->chunks, a);
}

/* Combines the particles' sums and nearest walls over their holders. Only the owner has all of a particle's neighbours
 * to count. Collective. */
static void share_sums(Lattice *lattice) {
  const ParticleArguments *a = &particles_of(lattice)->arguments;
  const Sharing *sharing = &particles_of(lattice->solver->lattices)->sharing;
  const World *world = lattice->grid->world;
  const size_t count = a->count, bytes = count * SHARED_WORDS * sizeof(uint64_t);
  uint64_t *sums = particles_of(lattice)->shared_sums;
  device_download(lattice->device, sums, a->sums, bytes);
  sharing_combine(sharing, world, sums, COUPLED_SUMS, true);
  sharing_combine(sharing, world, sums + count * COUPLED_SUMS, WALL_SECTORS, false);
  sharing_copy(sharing, world, sums + count * SUMMED_WORDS, sizeof *sums);
  lattice->device->backend->copy(lattice->device->main, a->sums, sums, bytes);
}

static Particle *fetch_held(Solver *solver) {
  const Particles *root = particles_of(solver->lattices);
  device_download(solver->device, root->on_host, root->arguments.particles, root->arguments.count * sizeof(Particle));
  return root->on_host;
}

/* Gives each copy the motion that its owner has found. Collective. */
static void share_motion(Solver *solver) {
  const Particles *root = particles_of(solver->lattices);
  const GArray *before = root->sharing.held;
  Particle *held = fetch_held(solver);
  sharing_copy(&root->sharing, solver->setup->world, held, sizeof *held);
  for (guint i = 0; i < before->len; i++) held[i].lender = g_array_index(before, Particle, i).lender;
  solver->device->backend->copy(solver->device->main, root->arguments.particles, held, before->len * sizeof *held);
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
  lattice->device->backend->zero(stream, a->sums, a->count * sizeof(uint64_t) * SUMMED_WORDS);
  kernels->gather(stream, particles_of(lattice)->chunks, a);
  if (particles_of(lattice)->shared_sums) share_sums(lattice);
  if (lattice != mover_of(lattice)) return;
  add_other_grids(lattice);
  if (a->size_count > 1) kernels->press_on_larger(stream, a->count, a);
  kernels->respond(stream, a->count, a);
  if (particles_of(lattice)->shared_sums) share_motion(lattice->solver);
  FOR_EACH_LATTICE(pushed, lattice->solver)
    if ((lattice->step + 1) % grid_finest_steps(pushed->grid) == 0)
      kernels->push(stream, particles_of(pushed)->chunks, &particles_of(pushed)->arguments);
}

GArray *particles_fetch_own(Solver *solver) {
  const Particles *root = particles_of(solver->lattices);
  const Particle *held = fetch_held(solver);
  GArray *own = g_array_copy(root->gone);
  for (uint32_t i = 0; i < root->arguments.count; i++)
    if (!held[i].lender) g_array_append_val(own, held[i]);
  if (root->gone->len) particles_sort_by_id(own);
  return own;
}

void particles_share_anew(Lattice *lattice) {
  if (lattice_index(lattice) || world_size(lattice->grid->world) == 1 ||
      lattice->step * grid_finest_steps(lattice->grid) % SHARING_STEPS)
    return;
  g_autoptr(GArray) own = particles_fetch_own(lattice->solver);
  distribute(lattice->solver, own);
}

/* A rank loads the particles that started on it, so that it can check their radii. */
void particles_serialise(Lattice *lattice, Archive *archive) {
  if (lattice_index(lattice)) return;
  g_autoptr(GArray) own = archive_loads(archive) ? g_array_copy(particle_list_of(lattice->grid)->list)
                                                 : particles_fetch_own(lattice->solver);
  Particle *list = (Particle *)(void *)own->data;
  g_autofree char *records = g_malloc((size_t)own->len * STORED_BYTES + 1);
  for (size_t i = 0; i < own->len; i++) memcpy(records + i * STORED_BYTES, &list[i], STORED_BYTES);
  archive_begin(archive, "particles", STORED_BYTES, particle_total(lattice->grid));
  for (size_t first = 0, end = 0; first < own->len; first = end) {
    while (end < own->len && list[end].id - list[first].id == end - first) end++;
    archive_transfer(archive, list[first].id, end - first, records + first * STORED_BYTES);
  }
  archive_end(archive);
  if (!archive_loads(archive)) return;
  bool has_changed = false;
  for (size_t i = 0; i < own->len; i++) {
    const double radius = list[i].radius;
    memcpy(&list[i], records + i * STORED_BYTES, STORED_BYTES);
    has_changed |= list[i].radius != radius;
  }
  if (world_any(lattice->grid->world, has_changed)) {
    archive_reject(archive, "particles");
    g_array_set_size(own, 0);
  }
  distribute(lattice->solver, own);
}

uint64_t particles_hash(Lattice *lattice) {
  if (lattice_index(lattice)) return 0;
  const size_t total = particle_total(lattice->grid);
  size_t bytes;
  g_autoptr(GArray) own = particles_fetch_own(lattice->solver);
  g_autofree Particle *all = world_gather(lattice->grid->world, own->data, own->len * sizeof *all, &bytes);
  uint64_t hash = 0;
  if (all) {
    g_autofree char *records = g_malloc0(total * STORED_BYTES);
    for (size_t i = 0; i < bytes / sizeof *all; i++)
      memcpy(records + (size_t)all[i].id * STORED_BYTES, &all[i], STORED_BYTES);
    hash = XXH3_64bits(records, total * STORED_BYTES);
  }
  world_sum(lattice->grid->world, &hash, 1);
  return hash;
}
