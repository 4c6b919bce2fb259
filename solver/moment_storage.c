/* Moments: each step reads the old state, halo and all, and writes a new one.
 *
 * With two copies, the listed cells run beside the sweep, and what other ranks need leaves as soon as they are done.
 * With shared buffers there is one copy and a few spare layers along the last axis. The block is updated slab by slab,
 * each into the room that the one before it has left, so the state slides down in one step and back up in the next. */
#include "solver/solver.h"

enum { MOST_TRIAL_CELLS = 150000000 };

static int last_axis(const Solver *s) { return s->setup->numerics.units.dimensions - 1; }
static int layers(const Solver *s) { return s->setup->voxels.block.size[last_axis(s)]; }
static int slab_layers(const Solver *s) { return (int)divide_up((size_t)layers(s), (size_t)s->slabs); }

/* A slab reads one layer past itself. */
static size_t spare_cells(const Solver *s) {
  return (size_t)(slab_layers(s) + 1) * s->setup->voxels.block.stride[last_axis(s)];
}

static Columns state_at(const Solver *s, int64_t phase) {
  if (!s->slabs) return field_find(&s->fields, phase % 2 ? "next moments" : "moments")->home;
  return columns_from(field_find(&s->fields, "moments")->home, phase % 2 ? 0 : spare_cells(s));
}

static Columns state(const Solver *s) { return state_at(s, s->phase); }

/* The columns of kernels/moment_state.h. */
static int column_widths(const Numerics *n, int widths[3]) {
  const int last = n->variant.precision == PRECISION_FIXED16 ? 2 : 4, packed = (int)numerics_state_bytes(n) - last;
  int count = 0;
  for (int done = 0; done < packed; done += 16) widths[count++] = MIN(16, packed);
  widths[count++] = last;
  return count;
}

/* The cells with links, merged with those that other ranks need. */
static void list_cells(Solver *s) {
  const Setup *setup = s->setup;
  const Voxels *voxels = &setup->voxels;
  g_autofree ListedCell *cells = g_new(ListedCell, setup->listed_count);
  s->slab_start = g_new0(uint32_t, s->slabs + 2);
  for (uint32_t i = 0, linked = 0; i < setup->listed_count; i++) {
    const uint32_t cell = setup->listed[i];
    cells[i] = voxels->mask[cell] & MASK_LINKED ? voxels->cells[linked++] : (ListedCell){cell, 0, 0};
    int at[3];
    block_coordinates(&voxels->block, cell, at);
    s->slab_start[1 + (s->slabs ? at[last_axis(s)] / slab_layers(s) : 0)]++;
  }
  for (int slab = 0; slab < s->slabs; slab++) s->slab_start[slab + 1] += s->slab_start[slab];
  const bool same_list = setup->listed_count == voxels->cell_count;
  s->arguments.cells =
      same_list ? s->arguments.view.links.cells : device_upload(s->device, cells, setup->listed_count * sizeof *cells);
}

static void create(Solver *s) {
  const Setup *setup = s->setup;
  const Block *block = &setup->voxels.block;
  int widths[3];
  const int columns = column_widths(&setup->numerics, widths);
  const Field *field =
      field_add(&s->fields, s->device, "moments", widths, columns, block->length + (s->slabs ? spare_cells(s) : 0));
  if (!s->slabs) field_add(&s->fields, s->device, "next moments", widths, columns, block->length)->transient = true;
  Plan plan = plan_halo(&setup->decomposition, world_rank(setup->world), block, 0, false);
  s->halo = communicator_create(s->device, setup->world, &plan, &field->home, 1);
  plan_free(&plan);
  list_cells(s);
  s->forked = device_event(s->device, false);
  s->joined = device_event(s->device, false);
}

static bool uses_side(const Solver *s) { return s->setup->listed_count || communicator_is_remote(s->halo); }

static void fork_side(Solver *s, Stream stream) {
  s->arguments.next = state_at(s, s->phase + 1);
  if (!uses_side(s)) return;
  s->device->backend->event_record(s->forked, stream);
  s->device->backend->stream_after(s->device->side, s->forked);
}

static void join_side(Solver *s, Stream stream) {
  if (!uses_side(s)) return;
  s->device->backend->event_record(s->joined, s->device->side);
  s->device->backend->stream_after(stream, s->joined);
}

static void update_listed_in(Solver *s, Stream stream, int slab) {
  StepArguments a = s->arguments;
  a.cells += s->slab_start[slab];
  s->kernels->update_listed(stream, s->slab_start[slab + 1] - s->slab_start[slab], &a);
}

static void sweep_layers(Solver *s, Stream stream, int first, int count) {
  s->arguments.first = first;
  s->arguments.count = MIN(count, layers(s) - first);
  s->kernels->sweep(stream, &s->arguments);
}

static void update_listed(Solver *s, Stream stream) { update_listed_in(s, stream, 0); }
static void sweep(Solver *s, Stream stream) { sweep_layers(s, stream, 0, layers(s)); }
static void start_exchange(Solver *s, Stream stream) { communicator_start(s->halo, stream, &s->arguments.next); }
static void finish_exchange(Solver *s, Stream stream) { communicator_finish(s->halo, stream, &s->arguments.next); }
static void copy_periodic(Solver *s, Stream stream) { communicator_copy(s->halo, stream, &s->arguments.next); }
static void swap(Solver *s, Stream stream G_GNUC_UNUSED) { s->phase = (s->phase + 1) % 2; }

static void update_slabs(Solver *s, Stream stream) {
  const int count = (int)divide_up((size_t)layers(s), (size_t)slab_layers(s));
  for (int turn = 0; turn < count; turn++) {
    const int slab = s->phase % 2 ? count - 1 - turn : turn;
    fork_side(s, stream);
    update_listed_in(s, s->device->side, slab);
    sweep_layers(s, stream, slab * slab_layers(s), slab_layers(s));
    join_side(s, stream);
  }
}

static const Stage *stages(const Solver *s) {
  static const Stage doubled[] = {{NULL, fork_side},
                                  {"listed", update_listed, true},
                                  {"send", start_exchange, true},
                                  {"sweep", sweep},
                                  {"receive", finish_exchange, true},
                                  {NULL, join_side},
                                  {"periodic", copy_periodic},
                                  {NULL, swap},
                                  {0}};
  static const Stage shared[] = {{"sweep", update_slabs},
                                 {"send", start_exchange},
                                 {"periodic", copy_periodic},
                                 {"receive", finish_exchange},
                                 {NULL, swap},
                                 {0}};
  return s->slabs ? shared : doubled;
}

static void after_setting(Solver *s) {
  s->arguments.next = state(s);
  start_exchange(s, s->device->main);
  copy_periodic(s, s->device->main);
  finish_exchange(s, s->device->main);
}

/* Only a step leads from one buffer to the other. */
static void rewind_buffers(Solver *s G_GNUC_UNUSED) {}

static void trial(Solver *s) {
  const size_t layer_cells = s->setup->voxels.block.stride[last_axis(s)];
  s->arguments.view.state = state(s);
  s->arguments.next = state_at(s, s->phase + 1);
  sweep_layers(s, s->device->main, 0,
               MIN(s->slabs ? slab_layers(s) : layers(s), (int)divide_up(MOST_TRIAL_CELLS, layer_cells)));
}

const Storage moment_storage = {
    create, state, stages, after_setting, rewind_buffers, trial, .in_place = false, .sweep_gathers = false};
