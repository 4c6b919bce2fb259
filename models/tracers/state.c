#include "models/tracers/state.h"

#include <xxhash.h>

#include "solver/model_kernels.h"
#include "solver/step.h"

enum { BATCH = 1 << 16 }; /* tracers that pass between the device and the host at once */

DEFINE_MODEL_KERNELS(TracerKernels, tracers)

/* The scratch arrays of one move. */
typedef struct {
  uint8_t *leaves;
  uint32_t *list, *found, *fillers;
  Tracer *batch;
  void *utility;
} Workspace;

static Workspace lay_out(const Lattice *lattice, size_t capacity, uintptr_t *cursor) {
  Workspace w;
  w.leaves = scratch_take(cursor, capacity);
  w.list = scratch_take(cursor, capacity * sizeof(uint32_t));
  w.found = scratch_take(cursor, sizeof(uint32_t));
  w.fillers = scratch_take(cursor, capacity / 2 * sizeof(uint32_t));
  w.batch = scratch_take(cursor, MIN(capacity, BATCH) * sizeof(Tracer));
  w.utility = scratch_take(cursor, lattice->device->backend->utilities->scratch_bytes(UTILITY_COMPACT, capacity));
  return w;
}

static guint group_count(const Lattice *lattice) { return tracer_groups(lattice->grid->c)->len; }
static guint surface_count(const Lattice *lattice) { return lattice->grid->scene->surfaces->len; }
static uint32_t present_move(const Lattice *lattice, int64_t step) {
  return (uint32_t)(step / tracer_plan_of(lattice->grid)->move_steps) * grid_finest_steps(lattice->grid);
}

void tracers_create(Lattice *lattice) {
  const TracerPlan *plan = tracer_plan_of(lattice->grid);
  Tracers *t = tracers_of(lattice);
  t->groups = g_new0(GroupState, group_count(lattice));
  for (guint i = 0; i < group_count(lattice); i++) {
    const size_t capacity = plan->groups[i].capacity;
    t->groups[i] = (GroupState){device_allocate(lattice->device, MEMORY_DEVICE, capacity * sizeof(Tracer)),
                                device_upload_array(lattice->device, plan->groups[i].seeds), .capacity = capacity,
                                .departures = g_new0(Departures, surface_count(lattice))};
    if (plan->groups[i].probes) t->groups[i].probes = device_upload_array(lattice->device, plan->groups[i].probes);
    uintptr_t bytes = 0;
    lay_out(lattice, capacity, &bytes);
    device_need_scratch(lattice->device, bytes);
  }
  if (plan->walls.discs) {
    t->walls = plan->walls.bins;
    t->walls.discs = device_upload_array(lattice->device, plan->walls.discs);
    t->walls.shapes = device_upload_array(lattice->device, plan->walls.shapes);
    t->walls.first = device_upload_array(lattice->device, plan->walls.first);
  }
  if (!plan->halo_rows) return;
  t->halo = lattice_remote_buffer(lattice, &plan->halo, numerics_moments(&lattice->grid->numerics));
  t->halo_rows = device_upload_array(lattice->device, plan->halo_rows);
}

void tracers_free(Lattice *lattice) {
  for (guint i = 0; i < group_count(lattice); i++) g_free(tracers_of(lattice)->groups[i].departures);
  remote_buffer_free(&tracers_of(lattice)->halo);
  g_free(tracers_of(lattice)->groups);
}

static TracerArguments arguments_of(const Lattice *lattice, guint group) {
  TracerArguments a = tracer_plan_of(lattice->grid)->groups[group].physics;
  a.view = lattice_view(lattice);
  a.tracers = tracers_of(lattice)->groups[group].tracers;
  a.walls = tracers_of(lattice)->walls;
  a.packed = tracers_of(lattice)->halo.packed;
  a.halo_rows = tracers_of(lattice)->halo_rows;
  return a;
}

static void refresh_halo(Lattice *lattice) {
  RemoteBuffer *halo = &tracers_of(lattice)->halo;
  if (!halo->exchange) return;
  lattice_complete_halos(lattice); /* with buoyancy, a velocity depends on the temperature */
  const PatchArguments a = {lattice_view(lattice), {.packed = halo->packed, .send_list = halo->cells}};
  lattice->kernels->pack_moments(lattice->device->main, tracer_plan_of(lattice->grid)->halo.send_list->len, &a);
  remote_buffer_exchange(halo, lattice->device->main);
}

/* Appends tracers from host or device memory to a group. Sets the device's error and returns false if there is no
 * room. */
static bool append(Lattice *lattice, guint group, const void *tracers, size_t count) {
  GroupState *state = &tracers_of(lattice)->groups[group];
  if (state->count + count > state->capacity) {
    Error full = {0};
    node_fail(case_tracers(lattice->grid->c, group)->is.node, "limit", &full,
              "a rank has room for %zu of these at once, and needs more at t = %.6g s; raise this, or release fewer",
              state->capacity, solver_time(lattice->solver));
    return error_set(&lattice->device->error, STATUS_RESOURCES, "%s", full.message);
  }
  lattice->device->backend->copy(lattice->device->main, state->tracers + state->count, tracers, count * sizeof(Tracer));
  state->count += count;
  return true;
}

/* Returns this rank's share of a release on a pressure boundary, spread by the present inflow. Collective. */
static GArray *seed_by_flow(Lattice *lattice, guint group) {
  const TracerRelease *plan = &tracer_plan_of(lattice->grid)->groups[group];
  const size_t count = plan->probes->len;
  g_autofree Tracer *probes = g_new0(Tracer, count + 1);
  TracerArguments a = arguments_of(lattice, group);
  a.tracers = tracers_of(lattice)->groups[group].probes;
  kernels_of(lattice)->launch(lattice->device->main, count, &a);
  device_download(lattice->device, probes, a.tracers, count * sizeof *probes);
  g_autoptr(GArray) inlet_sides = g_array_copy(plan->inlet_sides);
  inlet_sides_measure(lattice->grid, inlet_sides, probes, count);
  GArray *seeds = g_array_new(false, false, sizeof(Tracer));
  inlet_sides_seed(lattice->grid, inlet_sides, case_tracers(lattice->grid->c, group)->count, seeds);
  return seeds;
}

static void release(Lattice *lattice, guint group, int64_t step) {
  GroupState *state = &tracers_of(lattice)->groups[group];
  const TracerRelease *plan = &tracer_plan_of(lattice->grid)->groups[group];
  const uint64_t due = tracer_releases_by(lattice->grid, group, step);
  g_autoptr(GArray) by_flow = plan->probes && state->releases < due ? seed_by_flow(lattice, group) : NULL;
  const void *seeds = by_flow && by_flow->len ? (const void *)by_flow->data : state->seeds;
  const size_t count = (by_flow ?: plan->seeds)->len;
  for (; state->releases < due; state->releases++) {
    TracerArguments a = arguments_of(lattice, group);
    a.tracers += state->count;
    a.first_id = state->releases * (uint64_t)case_tracers(lattice->grid->c, group)->count;
    a.move = present_move(lattice, step);
    if (append(lattice, group, seeds, count)) kernels_of(lattice)->launch(lattice->device->main, count, &a);
  }
}

/* Sends each tracer to the rank that holds its cell. Collective. */
static void deliver(Lattice *lattice, guint group, const Tracer *tracers, size_t count) {
  const int ranks = world_size(lattice->grid->world);
  g_autofree int *holders = g_new(int, count + 1), *out = g_new0(int, ranks + 1), *in = g_new0(int, ranks),
                 *next = g_new0(int, ranks + 1);
  for (size_t i = 0; i < count; i++) {
    holders[i] = decomposition_holder(&lattice->grid->decomposition, tracers[i].cell, i ? holders[i - 1] : 0);
    out[holders[i]]++;
  }
  for (int rank = 0; rank < ranks; rank++) next[rank + 1] = next[rank] + out[rank];
  g_autofree Tracer *sorted = g_new(Tracer, count + 1);
  for (size_t i = 0; i < count; i++) sorted[next[holders[i]]++] = tracers[i];
  g_autofree Tracer *arrived = world_all_to_all(lattice->grid->world, sorted, sizeof(Tracer), out, in);
  size_t total = 0;
  for (int rank = 0; rank < ranks; rank++) total += (size_t)in[rank];
  append(lattice, group, arrived, total);
}

static void copy_tracers(Lattice *lattice, const GroupState *state, size_t count, TransferArguments a) {
  a.fields[0] = (Columns){{(char *)state->tracers}, {sizeof(Tracer)}, 1};
  a.field_count = 1;
  a.item_bytes = sizeof(Tracer);
  lattice->device->backend->transfer(lattice->device->main, count, &a);
}

/* Removes the tracers in w->list from the device, and fills their places from the end of the array. Returns them on the
 * host, and the caller frees them. */
static Tracer *take_out(Lattice *lattice, GroupState *state, const Workspace *w, uint32_t count) {
  Tracer *taken = g_new(Tracer, count + 1);
  if (!count) return taken;
  g_autofree uint32_t *places = g_new(uint32_t, count), *fillers = g_new(uint32_t, count);
  device_download(lattice->device, places, w->list, count * sizeof *places);
  for (uint32_t done = 0; done < count; done += BATCH) {
    copy_tracers(lattice, state, MIN(BATCH, count - done),
                 (TransferArguments){.from = w->list + done, .buffer = (char *)w->batch});
    device_download(lattice->device, taken + done, w->batch, MIN(BATCH, count - done) * sizeof *taken);
  }
  uint32_t holes = 0;
  for (uint32_t place = (uint32_t)state->count, listed = count; place-- > state->count - count;) {
    if (places[listed - 1] == place)
      listed--;
    else
      fillers[holes++] = place;
  }
  lattice->device->backend->copy(lattice->device->main, w->fillers, fillers, holes * sizeof *fillers);
  copy_tracers(lattice, state, holes, (TransferArguments){.from = w->fillers, .to = w->list});
  state->count -= count;
  return taken;
}

/* Runs a kernel that flags tracers, and takes those out. Returns them on the host, and the caller frees them. */
static Tracer *take_flagged(Lattice *lattice, guint group, void (*kernel)(Stream, size_t, const TracerArguments *),
                            uint32_t *count) {
  GroupState *state = &tracers_of(lattice)->groups[group];
  uintptr_t cursor = (uintptr_t)lattice->device->scratch;
  const Workspace w = lay_out(lattice, state->capacity, &cursor);
  TracerArguments a = arguments_of(lattice, group);
  a.leaves = w.leaves;
  a.move = present_move(lattice, lattice->step);
  *count = 0;
  if (state->count) {
    kernel(lattice->device->main, state->count, &a);
    lattice->device->backend->utilities->compact(lattice->device->main, w.leaves, 1, state->count, 0, w.list, w.found,
                                                 w.utility);
    device_download(lattice->device, count, w.found, sizeof *count);
  }
  return take_out(lattice, state, &w, *count);
}

/* On average a departure is noticed half a move late. The results subtract that for the finest level. */
static void move(Lattice *lattice, guint group) {
  uint32_t count, migrating = 0;
  g_autofree Tracer *taken = take_flagged(lattice, group, kernels_of(lattice)->move, &count);
  for (const Tracer *t = taken; t < taken + count; t++) {
    if (!t->left_by) {
      taken[migrating++] = *t;
      continue;
    }
    Departures *departures = &tracers_of(lattice)->groups[group].departures[t->left_by - 1];
    departures->count++;
    departures->moves += present_move(lattice, lattice->step) - t->born - grid_finest_steps(lattice->grid) / 2;
  }
  if (tracers_of(lattice)->halo.exchange) deliver(lattice, group, taken, migrating);
}

/* Returns whether a ghost cell of one grid stands for leaves of the other, which is its parent or its child. */
static bool lies_in(const GridSetup *from, const GridSetup *to, const int32_t cell[3]) {
  const bool to_fine = grid_parent(to) == from;
  int at[3];
  for (int a = 0; a < 3; a++) at[a] = to_fine ? 2 * cell[a] : cell[a] / 2;
  return grid_has_leaf(to->voxels.grid, at);
}

/* Gives the tracers in ghost cells to the grid whose leaves lie there. One that no leaf can see is tried again from its
 * cell's centre, and else stays where it is. Collective. */
static void hand_over(Lattice *from, Lattice *to, guint group, GArray *waiting) {
  g_autoptr(GArray) arrived = g_array_new(false, false, sizeof(Tracer));
  for (int from_centre = 0; from_centre < 2 && waiting->len; from_centre++) {
    g_autofree uint8_t *has_home = g_malloc0(waiting->len);
    for (guint i = 0; i < waiting->len; i++) {
      Tracer t = g_array_index(waiting, Tracer, i);
      if (!lies_in(from->grid, to->grid, t.cell)) continue;
      const Vec point = vec_along(vec_of_ints(t.cell), vec(t.offset[0], t.offset[1], t.offset[2]), !from_centre);
      has_home[i] = tracer_find_home(
          to->grid, units_to_lattice(&to->grid->numerics.units, units_to_point(&from->grid->numerics.units, point)),
          &t);
      if (has_home[i]) g_array_append_val(arrived, t);
    }
    world_merge(from->grid->world, has_home, waiting->len);
    for (guint i = waiting->len; i-- > 0;)
      if (has_home[i]) g_array_remove_index_fast(waiting, i);
  }
  append(to, group, arrived->data, arrived->len);
}

/* Hands a grid's tracers in ghost cells to `parent`, or if that is NULL to its children. Collective. */
static void cross_interfaces(Lattice *from, Lattice *parent, guint group) {
  uint32_t count;
  size_t bytes;
  g_autofree Tracer *own = take_flagged(from, group, kernels_of(from)->find_in_ghosts, &count);
  g_autofree Tracer *all = world_all_gather(from->grid->world, own, count * sizeof *own, &bytes);
  g_autoptr(GArray) waiting =
      g_array_append_vals(g_array_new(false, false, sizeof(Tracer)), all, (guint)(bytes / sizeof *all));
  FOR_EACH_LATTICE(to, from->solver)
    if (parent ? to == parent : lattice_parent(to) == from) hand_over(from, to, group, waiting);
  count = 0;
  for (guint i = 0; i < waiting->len; i++)
    if (box_holds(box_of_block(&from->grid->voxels.block), g_array_index(waiting, Tracer, i).cell))
      own[count++] = g_array_index(waiting, Tracer, i);
  append(from, group, own, count);
}

/* The finer grids have moved already, so their tracers are at the same time as these. */
void tracers_step(Lattice *lattice) {
  if (lattice->step % tracer_plan_of(lattice->grid)->move_steps) return;
  refresh_halo(lattice);
  for (guint i = 0; i < group_count(lattice); i++) {
    move(lattice, i);
    bool has_children = false;
    FOR_EACH_LATTICE(fine, lattice->solver) {
      if (lattice_parent(fine) != lattice) continue;
      cross_interfaces(fine, lattice, i);
      has_children = true;
    }
    if (has_children) cross_interfaces(lattice, NULL, i);
    release(lattice, i, lattice->step);
  }
}

void tracers_start(Lattice *lattice, bool resumed, Error *error G_GNUC_UNUSED) {
  if (resumed) return;
  refresh_halo(lattice);
  for (guint i = 0; i < group_count(lattice); i++) {
    GroupState *state = &tracers_of(lattice)->groups[i];
    state->count = state->releases = 0;
    memset(state->departures, 0, surface_count(lattice) * sizeof(Departures));
    release(lattice, i, 0);
  }
}

uint64_t tracers_count(const Lattice *lattice, guint group, Departures *departures) {
  uint64_t count = tracers_of(lattice)->groups[group].count;
  const size_t words = 2 * (size_t)surface_count(lattice);
  g_autofree uint64_t *own = g_memdup2(tracers_of(lattice)->groups[group].departures, words * sizeof *own);
  world_sum(lattice->grid->world, own, words);
  for (size_t i = 0; i < words; i++) ((uint64_t *)departures)[i] += own[i];
  world_sum(lattice->grid->world, &count, 1);
  return count;
}

/* Returns a copy of a group's tracers on the host. The caller frees it. */
static Tracer *fetch(Lattice *lattice, const GroupState *state) {
  Tracer *tracers = g_new0(Tracer, state->count + 1);
  device_download(lattice->device, tracers, state->tracers, state->count * sizeof *tracers);
  return tracers;
}

/* Each rank reads an equal share of the tracers, and sends them to the ranks that hold their cells. */
static void load(Lattice *lattice, guint group, Archive *archive, const char *name) {
  const World *world = lattice->grid->world;
  const uint64_t total = archive_records(archive, name, sizeof(Tracer)),
                 share = divide_up(total, (size_t)world_size(world));
  const uint64_t first = MIN(total, share * (uint64_t)world_rank(world)), count = MIN(share, total - first);
  g_autofree Tracer *tracers = g_new0(Tracer, count + 1);
  archive_begin(archive, name, sizeof(Tracer), total);
  archive_transfer(archive, first, count, tracers);
  archive_end(archive);
  tracers_of(lattice)->groups[group].count = 0;
  deliver(lattice, group, tracers, count);
}

static void save(Lattice *lattice, const GroupState *state, Archive *archive, const char *name) {
  uint64_t total;
  const uint64_t first = world_count_before(lattice->grid->world, state->count, &total);
  g_autofree Tracer *tracers = fetch(lattice, state);
  archive_begin(archive, name, sizeof(Tracer), total);
  archive_transfer(archive, first, state->count, tracers);
  archive_end(archive);
}

/* On loading, rank 0 gets the departures of all ranks. */
void tracers_serialise(Lattice *lattice, Archive *archive) {
  g_autofree Departures *departures = g_new0(Departures, surface_count(lattice));
  for (guint i = 0; i < group_count(lattice); i++) {
    GroupState *state = &tracers_of(lattice)->groups[i];
    g_autofree char *name = g_strconcat("tracers.", case_tracers(lattice->grid->c, i)->is.name, NULL),
                    *gone = g_strconcat(name, ".departures", NULL);
    memset(departures, 0, surface_count(lattice) * sizeof *departures);
    tracers_count(lattice, i, departures);
    archive_replicated(archive, gone, sizeof *departures, surface_count(lattice), departures);
    if (!archive_loads(archive)) {
      save(lattice, state, archive, name);
      continue;
    }
    load(lattice, i, archive, name);
    state->releases = tracer_releases_by(lattice->grid, i, lattice->step);
    for (guint surface = 0; surface < surface_count(lattice); surface++)
      state->departures[surface] = world_rank(lattice->grid->world) ? (Departures){0} : departures[surface];
  }
}

uint64_t tracers_hash(Lattice *lattice) {
  uint64_t sum = 0;
  for (guint i = 0; i < group_count(lattice); i++) {
    g_autofree Tracer *tracers = fetch(lattice, &tracers_of(lattice)->groups[i]);
    for (size_t k = 0; k < tracers_of(lattice)->groups[i].count; k++)
      sum += XXH3_64bits_withSeed(&tracers[k], sizeof *tracers, i);
  }
  world_sum(lattice->grid->world, &sum, 1);
  return sum;
}
