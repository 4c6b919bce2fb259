/* The fields that the post-processors of extensions compute. Each has two columns, which swap at every step. */
#include <xxhash.h>

#include "case/extensions.h"
#include "solver/level_coupling.h"
#include "solver/state_io.h"

enum { MAX_POST_PROCESSORS = 4 };
enum { FIRST_FIELD = 9 }; /* the index of the first ModelField; heat and species take the lower ones */

extern const Model user_fields_model;

typedef struct {
  const Node *names;
  const Extension *extensions[MAX_POST_PROCESSORS];
  int count;
} Settings;

typedef struct {
  const ExtensionKernels *kernels[MAX_POST_PROCESSORS];
  Columns copies[2];
  int phase; /* which copy is the present state */
  Communicator *halo;
  RemoteBuffer to_fine, to_coarse;
} PostProcessors;

static Settings *settings_of(const Case *c) { return c->model_settings[model_row(&user_fields_model)]; }
static PostProcessors *state_of(const Lattice *lattice) { return lattice->model_states[model_row(&user_fields_model)]; }

static const Key top_keys[] = {{"post_processors", KEY_WORDS, offsetof(Settings, names), "",
                                "The names of up to 4 post-processors to run, from extensions that `--load` has "
                                "loaded. Each computes a field, which outputs can use as a quantity.",
                                .implied = "none"},
                               {0}};
static const ModelKeys keys[] = {{NULL, top_keys}, {0}};

static bool check(Case *c, Error *error) {
  Settings *settings = settings_of(c);
  for (guint i = 0; settings->names && i < node_length(settings->names); i++) {
    const Node *node = node_child(settings->names, i);
    const Extension *found = extension_find(node->text);
    if (!found || found->facts->is_collision)
      return node_fail(node, NULL, error, "no post-processor \"%s\" is loaded; add --load with its library",
                       node->text);
    if (!case_claim_field_name(c, found->facts->name, node, error)) return false;
    if (i == MAX_POST_PROCESSORS) return node_fail(node, NULL, error, "there are more than 4; leave some out");
    settings->extensions[settings->count++] = found;
    c->needs.sides = true;
  }
  return true;
}

static bool is_used(const GridSetup *grid) { return settings_of(grid->c)->count; }

static bool declare_fields(Setup *setup, Error *error G_GNUC_UNUSED) {
  const Settings *settings = settings_of(setup->c);
  for (int k = 0; k < settings->count; k++) {
    const ExtensionFacts *facts = settings->extensions[k]->facts;
    setup_declare_field(setup, (ModelField){facts->name, facts->name, facts->unit, FIRST_FIELD + k, .gain = 1});
  }
  return true;
}

static size_t column_bytes(const Lattice *lattice) {
  return lattice->grid->voxels.block.length * numerics_scalar_bytes(&lattice->grid->numerics);
}

static void set_phase(Lattice *lattice, int phase) {
  PostProcessors *p = state_of(lattice);
  p->phase = phase;
  for (int k = 0; k < p->copies[phase].count; k++)
    lattice->arguments.view.model_fields[FIRST_FIELD + k] = (FieldView){p->copies[phase].column[k], number(1)};
}

static void create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  PostProcessors *p = state_of(lattice);
  for (int k = 0; k < settings_of(grid->c)->count; k++) {
    p->kernels[k] = extension_kernels(settings_of(grid->c)->extensions[k], lattice->device->backend->name,
                                      grid->numerics.variant, &lattice->device->error);
    for (Columns *copy = p->copies; copy < p->copies + 2; copy++) {
      copy->width[copy->count++] = (uint8_t)numerics_scalar_bytes(&grid->numerics);
      copy->column[k] = device_allocate(lattice->device, MEMORY_DEVICE, column_bytes(lattice));
    }
  }
  set_phase(lattice, 0);
  p->halo = lattice_halo_create(lattice, p->copies, 1);
  if (!lattice_parent(lattice)) return;
  p->to_fine = lattice_remote_buffer(lattice, &grid->interface.fine.remote, 1);
  p->to_coarse = lattice_remote_buffer(lattice, &grid->interface.coarse.remote, 1);
}

static void release(Lattice *lattice) {
  communicator_free(state_of(lattice)->halo);
  remote_buffer_free(&state_of(lattice)->to_fine);
  remote_buffer_free(&state_of(lattice)->to_coarse);
}

static void exchange(Lattice *lattice) {
  PostProcessors *p = state_of(lattice);
  communicator_defer(p->halo, lattice->device->main, &p->copies[p->phase]);
}

static void complete_exchange(Lattice *lattice) {
  PostProcessors *p = state_of(lattice);
  communicator_complete(p->halo, lattice->device->main, &p->copies[p->phase]);
}

static void start(Lattice *lattice, bool resumed, Error *error G_GNUC_UNUSED) {
  set_phase(lattice, 0);
  const Columns *now = state_of(lattice)->copies;
  for (int k = 0; k < now->count && !resumed; k++)
    lattice->device->backend->zero(lattice->device->main, now->column[k], column_bytes(lattice));
  exchange(lattice);
}

static void step(Lattice *lattice) {
  PostProcessors *p = state_of(lattice);
  const Units *units = &lattice->grid->numerics.units;
  PostArguments a = {lattice_view(lattice),        NULL, NULL, number(units->spacing), number(units->time_step),
                     number(units_pressure(units))};
  for (int axis = 0; axis < 3; axis++) a.origin[axis] = number(units->origin.at[axis]);
  for (int k = 0; k < p->copies->count; k++) {
    a.before = p->copies[p->phase].column[k];
    a.after = p->copies[!p->phase].column[k];
    p->kernels[k]->post_process(lattice->device->main, a.view.block.length, &a);
  }
  set_phase(lattice, !p->phase);
  exchange(lattice);
}

static void fill_ghosts(const GhostFill *fill) {
  PostProcessors *to = state_of(fill->to), *from = state_of(fill->from);
  for (int k = 0; k < to->copies->count; k++)
    coupling_fill_scalars(fill, fill->to_fine ? &to->to_fine : &from->to_coarse, from->copies[from->phase].column[k],
                          to->copies[to->phase].column[k]);
  exchange(fill->to);
}

static void serialise(Lattice *lattice, Archive *archive) {
  if (archive_loads(archive)) set_phase(lattice, 0);
  const Columns *now = &state_of(lattice)->copies[state_of(lattice)->phase];
  for (int k = 0; k < now->count; k++) {
    g_autofree char *name = g_strconcat("added.", settings_of(lattice->grid->c)->extensions[k]->facts->name, NULL);
    serialise_cells(archive, name, lattice, (Columns){{now->column[k]}, {now->width[k]}, 1});
  }
}

static uint64_t hash(Lattice *lattice) {
  const Voxels *voxels = &lattice->grid->voxels;
  const Columns *now = &state_of(lattice)->copies[state_of(lattice)->phase];
  g_autofree char *values = g_malloc0(column_bytes(lattice));
  uint64_t sum = 0;
  for (int k = 0; k < now->count; k++) {
    device_download(lattice->device, values, now->column[k], column_bytes(lattice));
    for (uint32_t cell = 0; cell < voxels->block.length; cell++) {
      if (!mask_is_own_fluid(voxels->mask[cell])) continue;
      int at[3];
      block_coordinates(&voxels->block, cell, at);
      const uint64_t key = block_global_index(&voxels->block, at[0], at[1], at[2]) * MAX_POST_PROCESSORS + (uint64_t)k;
      sum += XXH3_64bits_withSeed(values + (size_t)cell * now->width[k], now->width[k], key);
    }
  }
  world_sum(lattice->grid->world, &sum, 1);
  return sum;
}

/* A recorded graph would freeze the common pressure, which is held outside the lattice and may vary. */
static bool can_replay(const Lattice *lattice) {
  return state_of(lattice)->phase == 0 && !solver_controls(lattice->solver).common_pressure_varies;
}

const Model user_fields_model = {.name = "user_fields",
                                 .settings_bytes = sizeof(Settings),
                                 .state_bytes = sizeof(PostProcessors),
                                 .keys = keys,
                                 .check = check,
                                 .is_used = is_used,
                                 .plan = declare_fields,
                                 .create = create,
                                 .free = release,
                                 .start = start,
                                 .complete_halos = complete_exchange,
                                 .after_flow = {"added", step},
                                 .can_replay = can_replay,
                                 .serialise = serialise,
                                 .hash = hash,
                                 .after_ghosts = fill_ghosts};
