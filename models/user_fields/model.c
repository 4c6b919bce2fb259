/* The fields of the post-processors that extensions add: two columns each, which swap at every step. */
#include <xxhash.h>

#include "solver/state_io.h"

struct PostProcessors {
  const ExtensionKernels *kernels[MAX_POST_PROCESSORS];
  Columns copies[2];
  int phase;
  Communicator *halo;
};

static bool is_used(const Setup *setup) { return setup->c->post_processor_count; }
static size_t column_bytes(const Solver *s) {
  return s->setup->voxels.block.length * numerics_scalar_bytes(&s->setup->numerics);
}

static void set_phase(Solver *s, int phase) {
  const Columns *now = &s->post_processors->copies[s->post_processors->phase = phase];
  for (int k = 0; k < now->count; k++) s->arguments.view.added[k] = now->column[k];
}

static void create(Solver *s) {
  const Setup *setup = s->setup;
  PostProcessors *p = s->post_processors = g_new0(PostProcessors, 1);
  for (int k = 0; k < setup->c->post_processor_count; k++) {
    p->kernels[k] = extension_kernels(setup->c->post_processors[k], s->device->backend->name, setup->numerics.variant,
                                      &s->device->error);
    for (Columns *copy = p->copies; copy < p->copies + 2; copy++) {
      copy->width[copy->count++] = (uint8_t)numerics_scalar_bytes(&setup->numerics);
      copy->column[k] = device_allocate(s->device, MEMORY_DEVICE, column_bytes(s));
    }
  }
  set_phase(s, 0);
  Plan plan = plan_halo(&setup->decomposition, world_rank(setup->world), &setup->voxels.block, 0, false);
  p->halo = communicator_create(s->device, setup->world, &plan, p->copies, 1);
  plan_free(&plan);
}

static void release(Solver *s) {
  communicator_free(s->post_processors->halo);
  g_free(s->post_processors);
}

static void exchange(Solver *s) {
  PostProcessors *p = s->post_processors;
  communicator_start(p->halo, s->device->main, &p->copies[p->phase]);
  communicator_copy(p->halo, s->device->main, &p->copies[p->phase]);
  communicator_finish(p->halo, s->device->main, &p->copies[p->phase]);
}

static void start(Solver *s, bool resumed, Error *error G_GNUC_UNUSED) {
  set_phase(s, 0);
  const Columns *now = s->post_processors->copies;
  for (int k = 0; k < now->count && !resumed; k++)
    s->device->backend->zero(s->device->main, now->column[k], column_bytes(s));
  exchange(s);
}

static void step(Solver *s) {
  PostProcessors *p = s->post_processors;
  const Units *units = &s->setup->numerics.units;
  PostArguments a = {
      solver_view(s), NULL, NULL, number(units->spacing), number(units->time_step), number(units_pressure(units))};
  for (int axis = 0; axis < 3; axis++) a.origin[axis] = number(units->origin.at[axis]);
  for (int k = 0; k < p->copies->count; k++) {
    a.before = p->copies[p->phase].column[k];
    a.after = p->copies[!p->phase].column[k];
    p->kernels[k]->post_process(s->device->main, a.view.block.length, &a);
  }
  set_phase(s, !p->phase);
  exchange(s);
}

static void serialise(Solver *s, Archive *archive) {
  if (archive_loads(archive)) set_phase(s, 0);
  const Columns *now = &s->post_processors->copies[s->post_processors->phase];
  for (int k = 0; k < now->count; k++) {
    g_autofree char *name = g_strconcat("added.", s->setup->c->post_processors[k]->facts->name, NULL);
    serialise_cells(archive, name, s, (Columns){{now->column[k]}, {now->width[k]}, 1});
  }
}

static uint64_t hash(Solver *s) {
  const Voxels *voxels = &s->setup->voxels;
  const Columns *now = &s->post_processors->copies[s->post_processors->phase];
  g_autofree char *values = g_malloc0(column_bytes(s));
  uint64_t sum = 0;
  for (int k = 0; k < now->count; k++) {
    device_download(s->device, values, now->column[k], column_bytes(s));
    for (uint32_t cell = 0; cell < voxels->block.length; cell++) {
      if (!mask_is_own_fluid(voxels->mask[cell])) continue;
      int at[3];
      block_coordinates(&voxels->block, cell, at);
      const uint64_t key = block_global_index(&voxels->block, at[0], at[1], at[2]) * MAX_POST_PROCESSORS + (uint64_t)k;
      sum += XXH3_64bits_withSeed(values + (size_t)cell * now->width[k], now->width[k], key);
    }
  }
  world_sum(s->setup->world, &sum, 1);
  return sum;
}

/* A recording would hold the Windkessels' level still. */
static bool replays(const Solver *s) { return s->post_processors->phase == 0 && !s->windkessels.count; }

const Model post_processor_model = {"added", is_used, create, release, start, step, serialise, hash, replays};
