#include "solver/drainage/pore_lattice.h"

#define MAGIC (3.0 / 16) /* with this product of TRT's two times, a wall lies on the voxels' faces */
enum { LINKS = PORE_DIRECTIONS - 1 };

static const DrainageKernels *kernels_of(const Backend *backend G_GNUC_UNUSED) {
#ifdef WHORL_CUDA
  if (!backend->is_host) return &cuda_drainage;
#endif
  return &cpu_drainage;
}

static size_t first_pore_of(const PoreSpace *space, const World *world, int rank) {
  return space->count * (size_t)rank / (size_t)world_size(world);
}

/* `column` counts the directions without the one at rest. */
static uint32_t neighbour_of(const PoreSpace *space, size_t pore, int column) {
  int at[3];
  pore_space_locate(space, pore, at);
  return pore_space_neighbour(space, at, column + (column >= PORE_REST));
}

static bool is_within(uint32_t entry, size_t first, size_t end) {
  return (entry & PORE_INDEX) >= first && (entry & PORE_INDEX) < end;
}

/* Neighbours are mutual, so a rank sends a peer the pores that read any of the peer's. Both list them in rising order.
 * Sets the place in the columns of each pore of the halo. */
static void plan_exchange(PoreLattice *l, const PoreSpace *space, uint32_t *place) {
  g_autoptr(GArray) border = g_array_new(false, false, sizeof(uint32_t));
  for (uint32_t pore = 0; pore < l->count; pore++) {
    bool reads_others = false;
    for (int i = 0; i < LINKS; i++) {
      const uint32_t entry = neighbour_of(space, l->first + pore, i);
      if (entry == PORE_WALL || is_within(entry, l->first, l->first + l->count)) continue;
      place[entry & PORE_INDEX] = 1; /* a mark, until its place is known */
      reads_others = true;
    }
    if (reads_others) g_array_append_val(border, pore);
  }
  for (int peer = 0; peer < world_size(l->world); peer++) {
    const size_t first = first_pore_of(space, l->world, peer), end = first_pore_of(space, l->world, peer + 1);
    const guint before = l->halo->len;
    if (peer == world_rank(l->world)) continue;
    for (uint32_t pore = (uint32_t)first; pore < end; pore++) {
      if (!place[pore]) continue;
      place[pore] = (uint32_t)l->count + l->halo->len;
      g_array_append_val(l->halo, pore);
      g_array_append_val(l->plan.receive.cells, place[pore]);
    }
    for (guint k = 0; k < border->len && l->halo->len > before; k++) {
      const uint32_t pore = g_array_index(border, uint32_t, k);
      bool reads_peer = false;
      for (int i = 0; i < LINKS; i++) reads_peer |= is_within(neighbour_of(space, l->first + pore, i), first, end);
      if (reads_peer) g_array_append_val(l->plan.send.cells, pore);
    }
    plan_end_route(&l->plan, peer);
  }
}

/* One column at a time, so that the host never holds the whole table. */
static void upload_neighbours(PoreLattice *l, const PoreSpace *space) {
  g_autofree uint32_t *column = g_new(uint32_t, l->count), *place = g_new0(uint32_t, space->count);
  for (size_t pore = 0; pore < l->count; pore++) place[l->first + pore] = (uint32_t)pore;
  if (world_size(l->world) > 1) plan_exchange(l, space, place);
  /* An odd number of cache lines keeps the columns from competing for the same part of the cache. */
  l->a.stride = round_up(l->count + l->halo->len, 64) + 32;
  uint32_t *table = device_allocate(l->device, MEMORY_DEVICE, LINKS * l->a.stride * sizeof *table);
  for (int i = 0; i < LINKS && table && l->count; i++) {
#pragma omp parallel for
    for (size_t pore = 0; pore < l->count; pore++) {
      const uint32_t entry = neighbour_of(space, l->first + pore, i);
      column[pore] =
          entry == PORE_WALL ? (uint32_t)pore | PORE_BOUNCES : place[entry & PORE_INDEX] | (entry & PORE_MIRRORED);
    }
    l->device->backend->copy(l->device->main, table + (size_t)i * l->a.stride, column, l->count * sizeof *column);
    l->device->backend->stream_wait(l->device->main);
  }
  l->a.neighbours = table;
}

PoreLattice pore_lattice_create(const PoreSpace *space, const World *world, const Hardware *hardware,
                                double viscosity) {
  const size_t first = first_pore_of(space, world, world_rank(world));
  PoreLattice l = {world,
                   device_create(hardware->backend, hardware->device, false),
                   kernels_of(hardware->backend),
                   first,
                   first_pore_of(space, world, world_rank(world) + 1) - first,
                   g_array_new(false, false, sizeof(uint32_t)),
                   plan_create()};
  upload_neighbours(&l, space);
  l.a.populations = pore_lattice_allocate(&l, PORE_DIRECTIONS);
  l.a.collided = pore_lattice_allocate(&l, PORE_DIRECTIONS);
  l.a.totals = device_allocate(l.device, MEMORY_DEVICE, sizeof(Totals));
  l.a.even_rate = (float)(1 / (0.5 + 3 * viscosity));
  l.a.odd_rate = (float)(1 / (0.5 + MAGIC / (3 * viscosity)));
  return l;
}

void pore_lattice_free(PoreLattice *l) {
  for (size_t i = 0; i < G_N_ELEMENTS(l->communicators); i++) communicator_free(l->communicators[i]);
  device_free(l->device);
  plan_free(&l->plan);
  g_array_unref(l->halo);
}

static Columns columns_of(const PoreLattice *l, float *values, int count) {
  Columns columns = {.count = count};
  for (int i = 0; i < count; i++) {
    columns.column[i] = values ? (char *)(values + (size_t)i * l->a.stride) : NULL;
    columns.width[i] = sizeof(float);
  }
  return columns;
}

float *pore_lattice_allocate(PoreLattice *l, int columns) {
  const Columns widths = columns_of(l, NULL, columns);
  if (world_size(l->world) > 1 && !l->communicators[columns])
    l->communicators[columns] = communicator_create(l->device, l->world, &l->plan, &widths, 1);
  return device_allocate(l->device, MEMORY_DEVICE, (size_t)columns * l->a.stride * sizeof(float));
}

void pore_lattice_exchange(const PoreLattice *l, float *values, int columns) {
  if (!l->communicators[columns]) return;
  const Columns fields = columns_of(l, values, columns);
  communicator_exchange(l->communicators[columns], l->device->main, &fields);
}

void pore_lattice_step(PoreLattice *l, DrainageKernel kernel) {
  kernel(l->device->main, l->count, &l->a);
  float *collided = l->a.collided;
  l->a.collided = l->a.populations;
  l->a.populations = collided;
  pore_lattice_exchange(l, collided, PORE_DIRECTIONS);
}

bool pore_lattice_finish(const PoreLattice *l, Error *error) {
  device_finish(l->device, error);
  return world_agree(l->world, error);
}
