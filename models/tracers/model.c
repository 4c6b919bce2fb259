#include "models/tracers/model.h"

#include <xxhash.h>

enum { BATCH = 1 << 16 }; /* tracers that pass between the device and the host at once */

typedef struct {
  Tracer *tracers;
  const Tracer *seeds;
  size_t count, capacity;
  uint64_t releases;
  Departures *departures; /* from this rank, by owner */
} Swarm;

struct Tracers {
  Swarm *groups;
  WallBins walls;
  RemoteBuffer halo;
  const uint32_t *halo_rows;
};

typedef struct {
  uint8_t *leaves;
  uint32_t *list, *found, *fillers;
  Tracer *batch;
  void *utility;
} Workspace;

static Workspace lay_out(const Solver *s, size_t capacity, uintptr_t *cursor) {
  Workspace w;
  w.leaves = scratch_take(cursor, capacity);
  w.list = scratch_take(cursor, capacity * sizeof(uint32_t));
  w.found = scratch_take(cursor, sizeof(uint32_t));
  w.fillers = scratch_take(cursor, capacity / 2 * sizeof(uint32_t));
  w.batch = scratch_take(cursor, MIN(capacity, BATCH) * sizeof(Tracer));
  w.utility = scratch_take(cursor, s->device->backend->utilities->scratch_bytes(UTILITY_COMPACT, capacity));
  return w;
}

static guint group_count(const Solver *s) { return s->setup->c->tracers->len; }
static guint surface_count(const Solver *s) { return s->setup->scene->surfaces->len; }
static uint32_t present_move(const Solver *s, int64_t step) { return (uint32_t)(step / s->setup->tracers.move_steps); }

static bool is_used(const Setup *setup) { return setup->c->tracers->len; }

static void create(Solver *s) {
  const TracerPlan *plan = &s->setup->tracers;
  Tracers *t = s->tracers = g_new0(Tracers, 1);
  t->groups = g_new0(Swarm, group_count(s));
  for (guint i = 0; i < group_count(s); i++) {
    const size_t capacity = plan->groups[i].capacity;
    t->groups[i] = (Swarm){device_allocate(s->device, MEMORY_DEVICE, capacity * sizeof(Tracer)),
                           device_upload_array(s->device, plan->groups[i].seeds), .capacity = capacity,
                           .departures = g_new0(Departures, surface_count(s))};
    uintptr_t bytes = 0;
    lay_out(s, capacity, &bytes);
    device_need_scratch(s->device, bytes);
  }
  if (plan->walls.discs) {
    t->walls = plan->walls.bins;
    t->walls.discs = device_upload_array(s->device, plan->walls.discs);
    t->walls.first = device_upload_array(s->device, plan->walls.first);
  }
  if (!plan->halo_rows) return;
  t->halo = remote_buffer_create(s->device, s->setup, &plan->halo, numerics_moments(&s->setup->numerics));
  t->halo_rows = device_upload_array(s->device, plan->halo_rows);
}

static void free_tracers(Solver *s) {
  for (guint i = 0; i < group_count(s); i++) g_free(s->tracers->groups[i].departures);
  remote_buffer_free(&s->tracers->halo);
  g_free(s->tracers->groups);
  g_free(s->tracers);
}

static TracerArguments arguments_of(const Solver *s, guint group) {
  TracerArguments a = s->setup->tracers.groups[group].physics;
  a.view = solver_view(s);
  a.tracers = s->tracers->groups[group].tracers;
  a.walls = s->tracers->walls;
  a.packed = s->tracers->halo.packed;
  a.halo_rows = s->tracers->halo_rows;
  return a;
}

static void refresh_halo(Solver *s) {
  RemoteBuffer *halo = &s->tracers->halo;
  if (!halo->exchange) return;
  const PatchArguments a = {solver_view(s), {NULL, halo->packed, halo->cells}};
  s->kernels->pack_moments(s->device->main, s->setup->tracers.halo.send_list->len, &a);
  remote_buffer_exchange(halo, s->device->main);
}

/* From the host or the device. */
static bool append(Solver *s, guint group, const void *tracers, size_t count) {
  Swarm *swarm = &s->tracers->groups[group];
  if (swarm->count + count > swarm->capacity) {
    Error full = {0};
    node_fail(case_tracers(s->setup->c, group)->is.node, "limit", &full,
              "a rank has room for %zu of these at once, and needs more at t = %.6g s; raise this, or release fewer",
              swarm->capacity, solver_time(s));
    return error_set(&s->device->error, STATUS_RESOURCES, "%s", full.message);
  }
  s->device->backend->copy(s->device->main, swarm->tracers + swarm->count, tracers, count * sizeof(Tracer));
  swarm->count += count;
  return true;
}

static void release(Solver *s, guint group, int64_t step) {
  Swarm *swarm = &s->tracers->groups[group];
  const size_t count = s->setup->tracers.groups[group].seeds->len;
  for (; swarm->releases < tracer_releases_by(s->setup, group, step); swarm->releases++) {
    TracerArguments a = arguments_of(s, group);
    a.tracers += swarm->count;
    a.first_id = swarm->releases * (uint64_t)case_tracers(s->setup->c, group)->count;
    a.move = present_move(s, step);
    if (append(s, group, swarm->seeds, count)) s->kernels->tracers.launch(s->device->main, count, &a);
  }
}

/* Sends each to the rank that has its cell. */
static void deliver(Solver *s, guint group, const Tracer *tracers, size_t count) {
  const int ranks = world_size(s->setup->world);
  g_autofree int *holders = g_new(int, count + 1), *out = g_new0(int, ranks + 1), *in = g_new0(int, ranks),
                 *next = g_new0(int, ranks + 1);
  for (size_t i = 0; i < count; i++)
    out[holders[i] = decomposition_holder(&s->setup->decomposition, tracers[i].cell, i ? holders[i - 1] : 0)]++;
  for (int rank = 0; rank < ranks; rank++) next[rank + 1] = next[rank] + out[rank];
  g_autofree Tracer *sorted = g_new(Tracer, count + 1);
  for (size_t i = 0; i < count; i++) sorted[next[holders[i]]++] = tracers[i];
  g_autofree Tracer *arrived = world_trade(s->setup->world, sorted, sizeof(Tracer), out, in);
  size_t total = 0;
  for (int rank = 0; rank < ranks; rank++) total += (size_t)in[rank];
  append(s, group, arrived, total);
}

static void copy_tracers(Solver *s, const Swarm *swarm, size_t count, TransferArguments a) {
  a.fields[0] = (Columns){{(char *)swarm->tracers}, {sizeof(Tracer)}, 1};
  a.field_count = 1;
  a.item_bytes = sizeof(Tracer);
  s->device->backend->transfer(s->device->main, count, &a);
}

/* Takes the listed ones off the device, and fills their places from the end. Free them. */
static Tracer *take_out(Solver *s, Swarm *swarm, const Workspace *w, uint32_t count) {
  Tracer *taken = g_new(Tracer, count + 1);
  if (!count) return taken;
  g_autofree uint32_t *places = g_new(uint32_t, count), *fillers = g_new(uint32_t, count);
  device_download(s->device, places, w->list, count * sizeof *places);
  for (uint32_t done = 0; done < count; done += BATCH) {
    copy_tracers(s, swarm, MIN(BATCH, count - done),
                 (TransferArguments){.from = w->list + done, .buffer = (char *)w->batch});
    device_download(s->device, taken + done, w->batch, MIN(BATCH, count - done) * sizeof *taken);
  }
  uint32_t holes = 0;
  for (uint32_t place = (uint32_t)swarm->count, listed = count; place-- > swarm->count - count;) {
    if (places[listed - 1] == place)
      listed--;
    else
      fillers[holes++] = place;
  }
  s->device->backend->copy(s->device->main, w->fillers, fillers, holes * sizeof *fillers);
  copy_tracers(s, swarm, holes, (TransferArguments){.from = w->fillers, .to = w->list});
  swarm->count -= count;
  return taken;
}

static void move(Solver *s, guint group, int64_t step) {
  Swarm *swarm = &s->tracers->groups[group];
  uintptr_t cursor = (uintptr_t)s->device->scratch;
  const Workspace w = lay_out(s, swarm->capacity, &cursor);
  TracerArguments a = arguments_of(s, group);
  a.leaves = w.leaves;
  uint32_t count = 0, crossing = 0;
  if (swarm->count) {
    s->kernels->tracers.move(s->device->main, swarm->count, &a);
    s->device->backend->utilities->compact(s->device->main, w.leaves, 1, swarm->count, 0, w.list, w.found, w.utility);
    device_download(s->device, &count, w.found, sizeof count);
  }
  g_autofree Tracer *taken = take_out(s, swarm, &w, count);
  for (const Tracer *t = taken; t < taken + count; t++) {
    if (!t->left_by) {
      taken[crossing++] = *t;
      continue;
    }
    swarm->departures[t->left_by - 1].count++;
    swarm->departures[t->left_by - 1].moves += present_move(s, step) - t->born;
  }
  if (s->tracers->halo.exchange) deliver(s, group, taken, crossing);
}

static void step(Solver *s) {
  if ((s->step + 1) % s->setup->tracers.move_steps) return;
  refresh_halo(s);
  for (guint i = 0; i < group_count(s); i++) {
    move(s, i, s->step + 1);
    release(s, i, s->step + 1);
  }
}

static void start(Solver *s, bool resumed, Error *error G_GNUC_UNUSED) {
  if (resumed) return;
  refresh_halo(s);
  for (guint i = 0; i < group_count(s); i++) {
    Swarm *swarm = &s->tracers->groups[i];
    swarm->count = swarm->releases = 0;
    memset(swarm->departures, 0, surface_count(s) * sizeof(Departures));
    release(s, i, 0);
  }
}

TracerList tracers_of(const Solver *s, guint group) {
  return (TracerList){s->tracers->groups[group].tracers, s->tracers->groups[group].count};
}

uint64_t tracers_count(const Solver *s, guint group, Departures *departures) {
  uint64_t count = s->tracers->groups[group].count;
  memcpy(departures, s->tracers->groups[group].departures, surface_count(s) * sizeof *departures);
  world_sum(s->setup->world, (uint64_t *)departures, 2 * (size_t)surface_count(s));
  world_sum(s->setup->world, &count, 1);
  return count;
}

/* Free them. */
static Tracer *fetch(Solver *s, const Swarm *swarm) {
  Tracer *tracers = g_new0(Tracer, swarm->count + 1);
  device_download(s->device, tracers, swarm->tracers, swarm->count * sizeof *tracers);
  return tracers;
}

/* Each rank reads an equal share, and passes it on. */
static void load(Solver *s, guint group, Archive *archive, const char *name) {
  const World *world = s->setup->world;
  const uint64_t total = archive_records(archive, name, sizeof(Tracer)),
                 share = divide_up(total, (size_t)world_size(world));
  const uint64_t first = MIN(total, share * (uint64_t)world_rank(world)), count = MIN(share, total - first);
  g_autofree Tracer *tracers = g_new0(Tracer, count + 1);
  archive_begin(archive, name, sizeof(Tracer), total);
  archive_move(archive, first, count, tracers);
  archive_end(archive);
  s->tracers->groups[group].count = 0;
  deliver(s, group, tracers, count);
}

static void save(Solver *s, const Swarm *swarm, Archive *archive, const char *name) {
  uint64_t total;
  const uint64_t first = world_count_before(s->setup->world, swarm->count, &total);
  g_autofree Tracer *tracers = fetch(s, swarm);
  archive_begin(archive, name, sizeof(Tracer), total);
  archive_move(archive, first, swarm->count, tracers);
  archive_end(archive);
}

/* Loading gives the departures of all ranks to the first. */
static void serialise(Solver *s, Archive *archive) {
  g_autofree Departures *departures = g_new0(Departures, surface_count(s));
  for (guint i = 0; i < group_count(s); i++) {
    Swarm *swarm = &s->tracers->groups[i];
    g_autofree char *name = g_strconcat("tracers.", case_tracers(s->setup->c, i)->is.name, NULL),
                    *gone = g_strconcat(name, ".departures", NULL);
    tracers_count(s, i, departures);
    archive_whole(archive, gone, sizeof *departures, surface_count(s), departures);
    if (!archive_loads(archive)) {
      save(s, swarm, archive, name);
      continue;
    }
    load(s, i, archive, name);
    swarm->releases = tracer_releases_by(s->setup, i, s->step);
    for (guint surface = 0; surface < surface_count(s); surface++)
      swarm->departures[surface] = world_rank(s->setup->world) ? (Departures){0} : departures[surface];
  }
}

static uint64_t hash(Solver *s) {
  uint64_t sum = 0;
  for (guint i = 0; i < group_count(s); i++) {
    g_autofree Tracer *tracers = fetch(s, &s->tracers->groups[i]);
    for (size_t k = 0; k < s->tracers->groups[i].count; k++)
      sum += XXH3_64bits_withSeed(&tracers[k], sizeof *tracers, i);
  }
  world_sum(s->setup->world, &sum, 1);
  return sum;
}

/* The host waits to learn how many have left. */
static bool replays(const Solver *s G_GNUC_UNUSED) { return false; }

const Model tracer_model = {"tracers", is_used, create, free_tracers, start, step, serialise, hash, replays};
