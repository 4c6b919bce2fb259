#include "solver/solver.h"

#include "solver/initial.h"
#include "solver/keep.h"
#include "solver/tuner.h"
#include "solver/wall_stage.h"

/* Below these sizes a step is over before its launches are. Populations pay for a replay by rewinding their columns. */
enum { REPLAY_MOMENT_CELLS = 4000000, REPLAY_POPULATION_CELLS = 200000, MOST_TABLE_BYTES = 1 << 25 };

static size_t owner_count(const Solver *s) { return s->setup->scene->owners->len; }

static size_t totals_bytes(const Solver *s) { return (TOTALS_WALLS + 2 * owner_count(s)) * sizeof(Totals); }

static Links upload_links(const Setup *setup, Device *device) {
  const Voxels *voxels = &setup->voxels;
  const size_t scalar_bytes = voxels->link_count * numerics_scalar_bytes(&setup->numerics);
  return (Links){.links = device_upload(device, voxels->links, voxels->link_count * sizeof(Link)),
                 .cells = device_upload(device, voxels->cells, voxels->cell_count * sizeof(ListedCell)),
                 .link_count = voxels->link_count,
                 .cell_count = voxels->cell_count,
                 .values =
                     device_upload(device, setup->values.values->data, setup->values.values->len * sizeof(LinkValue)),
                 .returned = device_allocate(device, MEMORY_DEVICE, scalar_bytes),
                 .sent = device_allocate(device, MEMORY_DEVICE, scalar_bytes)};
}

static void create_tables(Solver *s) {
  const size_t row_bytes = boundary_values_columns(&s->setup->values) * sizeof(double);
  s->batch_steps = (int)CLAMP(MOST_TABLE_BYTES / MAX(row_bytes, 1), 1, BATCH_STEPS);
  s->rows = g_malloc(row_bytes * (size_t)(s->batch_steps + 1));
  s->arguments.view.links.table = s->device_rows =
      device_allocate(s->device, MEMORY_DEVICE, row_bytes * (size_t)(s->batch_steps + 1));
  s->arguments.view.now = s->device_step_values = device_allocate(s->device, MEMORY_DEVICE, sizeof s->step_values);
}

Solver *solver_create(const Setup *setup, Device *device, int slabs, Timings *timings) {
  const Numerics *n = &setup->numerics;
  const Block *block = &setup->voxels.block;
  const bool moments = n->variant.storage == STORAGE_MOMENTS;
  Solver *s = g_new0(Solver, 1);
  *s = (Solver){.setup = setup,
                .device = device,
                .timings = timings,
                .kernels = device->backend->kernels(n->variant),
                .storage = moments ? &moment_storage : &population_storage,
                .slabs = slabs};
  const double cs = setup->c->numerics.cs;
  s->arguments.view = (LatticeView){.block = *block,
                                    .mask = device_upload(device, setup->voxels.mask, block->length),
                                    .links = upload_links(setup, device),
                                    .features = setup->features,
                                    .bulk = setup->dynamics[DYNAMICS_BULK],
                                    .dynamics = device_upload(device, setup->dynamics, sizeof setup->dynamics),
                                    .smagorinsky = number(18 * G_SQRT2 * cs * cs),
                                    .magic = number(setup->c->numerics.magic),
                                    .fixed = setup->fixed};
  s->arguments.view.fixed.clipped = device_allocate(device, MEMORY_DEVICE, sizeof(uint64_t));
  s->totals = device_allocate(device, MEMORY_DEVICE, totals_bytes(s));
  s->links_by_owner =
      device_upload(device, setup->links_by_owner, setup->owner_start[owner_count(s)] * sizeof(uint32_t));
  create_tables(s);
  s->replays = device->backend->graph_begin && !timings && world_size(setup->world) == 1 &&
               s->batch_steps == BATCH_STEPS &&
               block_cells(block) < (moments ? REPLAY_MOMENT_CELLS : REPLAY_POPULATION_CELLS);
  s->storage->create(s);
  wall_stage_create(s);
  if (setup->walls.any_modelled) s->model_timer = timings_add_stage(timings, "walls");
  device_need_scratch(device, initial_scratch_bytes(setup));
  const Stage *stages = s->storage->stages(s);
  for (int i = 0; stages[i].queue; i++)
    s->stage_timer[i] = stages[i].name ? timings_add_stage(timings, stages[i].name) : 0;
  s->wall_timer = timings_add_stage(timings, "forces");
  return s;
}

void solver_free(Solver *s) {
  if (!s) return;
  if (s->graph) s->device->backend->graph_free(s->graph);
  communicator_free(s->halo);
  communicator_free(s->sample_exchange);
  g_free(s->slab_start);
  g_free(s->rows);
  g_free(s);
}

LatticeView solver_view(const Solver *s) {
  LatticeView view = s->arguments.view;
  view.state = s->storage->state(s);
  return view;
}

/* Rises from 0 to 1 with its first two derivatives continuous, so that it makes little sound. */
static double ramp_at(const Numerics *n, double step) {
  const double t = step < n->ramp_steps ? step / n->ramp_steps : 1;
  return t * t * t * (10 + t * (6 * t - 15));
}

/* For the next `count` steps, and for observers after them. Links act halfway through a step. */
static void tabulate(Solver *s, int count) {
  const Numerics *n = &s->setup->numerics;
  const size_t columns = boundary_values_columns(&s->setup->values);
  const Vec held =
      solver_holds_velocity(s) ? vec_scale(vec_unit(n->mean_velocity), s->drive.acceleration) : vec(0, 0, 0);
  StepValues values[BATCH_STEPS + 1];
  memset(values, 0, sizeof values);
  for (int k = 0; k <= BATCH_STEPS; k++) {
    const double step = (double)(s->step + k);
    values[k].ramp.narrow = (float)(values[k].ramp.wide = ramp_at(n, step + 0.5));
    for (int a = 0; a < 3; a++)
      values[k].acceleration[a].narrow =
          (float)(values[k].acceleration[a].wide = ramp_at(n, step) * n->acceleration[a] + held.at[a]);
    values[k].dither_seed =
        n->variant.precision == PRECISION_FIXED16 ? (uint32_t)mix_bits((uint64_t)(s->step + k) + 1) : 0;
    values[k].row = (uint32_t)(columns * (size_t)k);
    if (columns && k <= count)
      boundary_values_tabulate(&s->setup->values, (step + 0.5) * n->units.time_step, s->rows + values[k].row,
                               &s->device->error);
  }
  const Backend *backend = s->device->backend;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the padding is zeroed, and a false alarm only costs a copy
  if (s->step == 0 || memcmp(values, s->step_values, sizeof values) != 0) {
    memcpy(s->step_values, values, sizeof values);
    backend->copy(s->device->main, s->device_step_values, values, sizeof values);
  }
  backend->copy(s->device->main, s->device_rows, s->rows, columns * (size_t)(count + 1) * sizeof(double));
  s->arguments.view.now = s->device_step_values;
}

static Totals take_totals(Solver *s, size_t which) {
  Totals totals = {0};
  solver_read_totals(s, which, 1, &totals);
  s->device->backend->zero(s->device->main, s->totals + which, sizeof totals);
  return totals;
}

static void correct_drive(Solver *s) {
  if (!solver_holds_velocity(s) || s->step % DRIVE_STEPS) return;
  const Numerics *n = &s->setup->numerics;
  const CellSumArguments a = {solver_view(s), &s->totals[TOTALS_DRIVE]};
  s->kernels->sum_flow(s->device->main, a.view.block.length, &a);
  const Totals flow = take_totals(s, TOTALS_DRIVE);
  const double speed =
      vec_dot(totals_vector(&flow, FLOW_VELOCITY), vec_unit(n->mean_velocity)) / (double)s->setup->voxels.fluid_cells;
  if (s->step == 0) s->drive.start = speed;
  const double share = ramp_at(n, (double)(s->step + DRIVE_STEPS));
  drive_correct(&s->drive, s->drive.start + share * (vec_length(n->mean_velocity) - s->drive.start) - speed);
  tabulate(s, 0);
}

static void queue_step(Solver *s) {
  if (s->setup->walls.any_modelled) {
    stage_begin(s->timings, s->device, "walls", s->model_timer, s->step + 1, s->device->main);
    wall_stage_queue(s);
    stage_end(s->timings, s->device, s->device->main);
  }
  const Stage *stages = s->storage->stages(s);
  for (int i = 0; stages[i].queue; i++) {
    Stream stream = stages[i].on_side ? s->device->side : s->device->main;
    s->arguments.view.state = s->storage->state(s);
    if (stages[i].name) stage_begin(s->timings, s->device, stages[i].name, s->stage_timer[i], s->step + 1, stream);
    stages[i].queue(s, stream);
    if (stages[i].name) stage_end(s->timings, s->device, stream);
  }
  s->arguments.view.now++;
}

static void record_graph(Solver *s) {
  const Backend *backend = s->device->backend;
  backend->graph_begin(s->device->main);
  for (int k = 0; k < BATCH_STEPS; k++) queue_step(s);
  s->storage->rewind(s);
  s->graph = backend->graph_end(s->device->main);
  s->arguments.view.now = s->device_step_values;
}

bool solver_restart(Solver *s, Archive *checkpoint, Error *error) {
  const Backend *backend = s->device->backend;
  const GArray *values = s->setup->values.values;
  s->step = s->phase = 0;
  s->drive = (Drive){0};
  backend->copy(s->device->main, s->arguments.view.links.values, values->data, values->len * sizeof(LinkValue));
  backend->zero(s->device->main, s->totals, totals_bytes(s));
  backend->zero(s->device->main, s->arguments.view.fixed.clipped, sizeof(uint64_t));
  if (checkpoint) keep_solver(checkpoint, s);
  tabulate(s, 0);
  if (!checkpoint) initial_set(s, error);
  s->storage->after_initial(s);
  if (!checkpoint) correct_drive(s);
  wall_stage_queue(s);
  device_finish(s->device, error);
  return world_agree(s->setup->world, error);
}

bool solver_start(Solver *s, Archive *checkpoint, Error *error) {
  tabulate(s, 0);
  if (s->storage->in_place) tune(s);
  if (!solver_restart(s, checkpoint, error)) return false;
  if (!s->storage->in_place) tune(s);
  if (s->replays) record_graph(s);
  device_finish(s->device, error);
  return world_agree(s->setup->world, error);
}

double solver_arm_scale(const Solver *s) {
  const Numerics *n = &s->setup->numerics;
  return 1 /
         (vec_length(units_to_lattice(&n->units, s->setup->c->reference.center)) + vec_length(vec_of_ints(n->cells)));
}

static void gather_walls(Solver *s) {
  const Setup *setup = s->setup;
  const Units *units = &setup->numerics.units;
  LinkSumArguments a = {.view = solver_view(s), .arm_scale = solver_arm_scale(s)};
  memcpy(a.center, units_to_lattice(units, setup->c->reference.center).at, sizeof a.center);
  stage_begin(s->timings, s->device, "forces", s->wall_timer, s->step, s->device->main);
  Totals *totals = s->totals + TOTALS_WALLS + (size_t)(s->step % 2) * owner_count(s);
  s->device->backend->zero(s->device->main, totals, owner_count(s) * sizeof *totals);
  for (size_t owner = 1; owner < owner_count(s); owner++) {
    a.links = s->links_by_owner + setup->owner_start[owner];
    a.totals = &totals[owner];
    s->kernels->sum_links(s->device->main, setup->owner_start[owner + 1] - setup->owner_start[owner], &a);
  }
  stage_end(s->timings, s->device, s->device->main);
}

void solver_gather_flow(Solver *s) {
  const CellSumArguments a = {solver_view(s), &s->totals[TOTALS_FLOW]};
  s->kernels->sum_flow(s->device->main, a.view.block.length, &a);
}

static bool replay(Solver *s) {
  s->storage->rewind(s);
  if (s->phase) return false;
  tabulate(s, BATCH_STEPS);
  s->device->backend->graph_replay(s->graph, s->device->main);
  s->arguments.view.now += BATCH_STEPS;
  s->step += BATCH_STEPS;
  return true;
}

void solver_advance(Solver *s, int64_t step, int64_t measure_at, bool gather_flow) {
  if (gather_flow && !s->storage->sweep_gathers) solver_gather_flow(s);
  s->arguments.totals = gather_flow && s->storage->sweep_gathers ? &s->totals[TOTALS_FLOW] : NULL;
  const int64_t record_from = owner_count(s) > 1 ? measure_at - 2 : step;
  while (s->step < step) {
    const int64_t pause = solver_holds_velocity(s) ? MIN(step, next_multiple(s->step, DRIVE_STEPS)) : step;
    const bool may_replay = s->graph && s->step + BATCH_STEPS <= MIN(pause, record_from);
    if (may_replay && !s->arguments.totals && replay(s)) {
      correct_drive(s);
      continue;
    }
    const int count = may_replay ? 1 : (int)MIN(pause - s->step, s->batch_steps);
    tabulate(s, count);
    for (int k = 0; k < count; k++) {
      timings_make_room(s->timings, s->step);
      s->arguments.record = s->step >= record_from;
      queue_step(s);
      s->step++;
      if (s->arguments.record) gather_walls(s);
      s->arguments.totals = NULL;
    }
    correct_drive(s);
  }
  wall_stage_queue(s); /* for whatever looks at this state */
}

void solver_read_totals(Solver *s, size_t first, size_t count, Totals *totals) {
  device_download(s->device, totals, s->totals + first, count * sizeof *totals);
  world_sum_totals(s->setup->world, totals, count);
}

Totals solver_take_flow(Solver *s) { return take_totals(s, TOTALS_FLOW); }

int solver_read_walls(Solver *s, Totals *walls) {
  const size_t owners = owner_count(s);
  g_autofree Totals *steps = g_new0(Totals, 2 * owners);
  if (owners > 1) solver_read_totals(s, TOTALS_WALLS, 2 * owners, steps);
  for (size_t owner = 0; owner < owners; owner++)
    for (int sum = 0; sum < TALLY_SUMS; sum++) {
      walls[owner].low[sum] = steps[owner].low[sum] + steps[owners + owner].low[sum];
      walls[owner].high[sum] = steps[owner].high[sum] + steps[owners + owner].high[sum];
    }
  return (int)MIN(s->step, 2);
}

uint64_t solver_state_hash(Solver *s) {
  const CellSumArguments a = {solver_view(s), &s->totals[TOTALS_HASH]};
  s->kernels->sum_hashes(s->device->main, a.view.block.length, &a);
  const Totals totals = take_totals(s, TOTALS_HASH);
  return totals_integer(&totals, 0);
}

uint64_t solver_clipped(Solver *s) {
  uint64_t clipped = 0;
  device_download(s->device, &clipped, s->arguments.view.fixed.clipped, sizeof clipped);
  world_sum(s->setup->world, &clipped, 1);
  return clipped;
}
