#include "solver/solver.h"

#include "grid/active_tiles.h"
#include "models/wall_function/mixing_length.h"
#include "numerics/dynamics.h"
#include "operators/registry.h"
#include "solver/initial.h"
#include "solver/level_coupling.h"
#include "solver/reductions.h"
#include "solver/state_io.h"
#include "solver/tuner.h"
#include "solver/wall_samples.h"

/* Below these sizes a step is over before its launches are. Populations pay for a replay by rewinding their columns. */
enum { REPLAY_MOMENT_CELLS = 4000000, REPLAY_POPULATION_CELLS = 200000, MOST_TABLE_BYTES = 1 << 25 };

static size_t surface_count(const Solver *s) { return s->setup->scene->surfaces->len; }

static size_t totals_bytes(const Solver *s) {
  return (TOTALS_WALLS + 2 * setup_link_groups(s->setup)) * sizeof(Totals);
}

static Links upload_links(const Setup *setup, Device *device) {
  const Voxels *voxels = &setup->voxels;
  size_t scalar_bytes = 0; /* none, if all of them bounce by themselves */
  for (uint32_t l = 0; l < voxels->link_count && !scalar_bytes; l++)
    if (!voxels->links[l].swept) scalar_bytes = voxels->link_count * numerics_scalar_bytes(&setup->numerics);
  return (Links){
      .links = device_upload(device, voxels->links, voxels->link_count * sizeof(Link)),
      .cells = device_upload(device, voxels->cells, voxels->cell_count * sizeof(ListedCell)),
      .link_count = voxels->link_count,
      .cell_count = voxels->cell_count,
      .central = setup->numerics.collision == COLLISION_trt,
      .values = device_upload(device, setup->values.values->data, setup->values.values->len * sizeof(LinkValue)),
      .returned = device_allocate(device, MEMORY_DEVICE, scalar_bytes),
      .sent = device_allocate(device, MEMORY_DEVICE, scalar_bytes),
      .sides = setup->sides.list ? device_upload_array(device, setup->sides.list) : NULL,
      .first_side = setup->sides.list
                        ? device_upload(device, setup->sides.first, (voxels->cell_count + 1) * sizeof(uint32_t))
                        : NULL};
}

static void create_tables(Solver *s) {
  const size_t row_bytes = (size_t)s->setup->values.columns * sizeof(double);
  s->batch_steps = (int)CLAMP(MOST_TABLE_BYTES / MAX(row_bytes, 1), 1, BATCH_STEPS);
  s->rows = g_malloc(row_bytes * (size_t)(s->batch_steps + 1));
  s->arguments.view.links.table = s->device_rows =
      device_allocate(s->device, MEMORY_DEVICE, row_bytes * (size_t)(s->batch_steps + 1));
  s->arguments.view.now = s->device_step_values = device_allocate(s->device, MEMORY_DEVICE, sizeof s->step_values);
}

static void create_models(Solver *s) {
  static const Model *const all[MAX_MODELS] = {&advection_model, &particle_model, &tracer_model, &post_processor_model};
  for (int i = 0, count = 0; i < MAX_MODELS; i++) {
    if (!all[i]->is_used(s->setup)) continue;
    all[i]->create(s);
    s->model_timer[count] = timings_add_stage(s->timings, all[i]->name);
    s->models[count++] = all[i];
  }
}

static bool models_replay(const Solver *s) {
  FOR_EACH_MODEL(model, s)
    if (!(*model)->replays(s)) return false;
  return true;
}

static void choose_kernels(Solver *s) {
  const Numerics *n = &s->setup->numerics;
  s->kernels = s->device->backend->kernels(n->variant);
  if (n->collision < COLLISION_added) return;
  const ExtensionKernels *added = extension_kernels(extension_find(collision_names[n->collision]),
                                                    s->device->backend->name, n->variant, &s->device->error);
  if (!added) return;
  s->extended = *s->kernels;
  s->extended.sweep = added->sweep;
  s->extended.update_listed = added->update_listed;
  s->kernels = &s->extended;
}

static void create_grid(Solver *s) {
  const Setup *setup = s->setup;
  Device *device = s->device;
  Timings *timings = s->timings;
  const Numerics *n = &setup->numerics;
  const Block *block = &setup->voxels.block;
  const bool moments = n->variant.storage == STORAGE_MOMENTS;
  choose_kernels(s);
  s->storage = moments ? &moment_storage : numerics_is_sparse(n) ? &sparse_storage : &population_storage;
  const double cs = setup->c->numerics.cs, mixing = wall_layer_mixing_length(setup);
  s->arguments.view = (LatticeView){.block = *block,
                                    .mask = device_upload(device, setup->voxels.mask, block->length),
                                    .active_tiles = active_tiles_find(&setup->voxels, device),
                                    .links = upload_links(setup, device),
                                    .features = setup->features,
                                    .bulk = setup->dynamics[DYNAMICS_BULK],
                                    .dynamics = device_upload(device, setup->dynamics, sizeof setup->dynamics),
                                    .qr = number(36 * QR_CONSTANT * (n->turbulence == TURBULENCE_QR)),
                                    .smagorinsky = number(18 * G_SQRT2 * cs * cs),
                                    .wall_layer = number(18 * G_SQRT2 * mixing * mixing),
                                    .magic = number(setup->c->numerics.magic),
                                    .rheology = dynamics_upload_rheology(setup->c, n, device),
                                    .fixed = setup->fixed};
  FixedGrid *fixed = &s->arguments.view.fixed;
  fixed->mask = s->arguments.view.mask;
  fixed->clipped =
      n->level ? s->grids->arguments.view.fixed.clipped : device_allocate(device, MEMORY_DEVICE, sizeof(uint64_t));
  s->totals = device_allocate(device, MEMORY_DEVICE, totals_bytes(s));
  const size_t shares = setup->junctions.surface_start[setup->scene->surfaces->len];
  s->junction_links = device_upload(device, setup->junctions.links, shares * sizeof(uint32_t));
  s->junction_parts = device_upload(device, setup->junctions.parts, shares);
  s->links_by_surface =
      device_upload(device, setup->links_by_surface, setup->surface_start[setup_link_groups(setup)] * sizeof(uint32_t));
  create_tables(s);
  s->replays = device->backend->graph_begin && !timings && world_size(setup->world) == 1 &&
               setup->hierarchy.count == 1 && s->batch_steps == BATCH_STEPS &&
               (numerics_is_sparse(n) ? setup->voxels.fluid_cells : block_cells(block)) <
                   (n->variant.storage == STORAGE_POPULATIONS ? REPLAY_POPULATION_CELLS : REPLAY_MOMENT_CELLS);
  s->storage->create(s);
  wall_stage_create(s);
  windkessels_create(s);
  trims_create(s);
  leak_create(s);
  if (setup->walls.any_modelled) s->wall_model_timer = timings_add_stage(timings, "walls");
  device_need_scratch(device, initial_scratch_bytes(setup));
  const Stage *stages = s->storage->stages(s);
  for (int i = 0; stages[i].queue; i++)
    s->stage_timer[i] = stages[i].name ? timings_add_stage(timings, stages[i].name) : 0;
  create_models(s);
  s->wall_timer = timings_add_stage(timings, "forces");
  if (setup->hierarchy.count > 1) s->coupling_timer = timings_add_stage(timings, "coupling");
  if (n->level) s->coupling = coupling_create(s);
}

Solver *solver_create(const Setup *setup, Device *device, int slabs, Timings *timings) {
  Solver *grids = g_new0(Solver, setup->hierarchy.count);
  for (int i = 0; i < setup->hierarchy.count; i++) {
    grids[i] =
        (Solver){.setup = &setup->grids[i], .grids = grids, .device = device, .timings = timings, .slabs = slabs};
    create_grid(&grids[i]);
  }
  damping_create(grids);
  return grids;
}

void solver_free(Solver *solver) {
  if (!solver) return;
  FOR_EACH_GRID(s, solver) {
    if (s->graph) s->device->backend->graph_free(s->graph);
    FOR_EACH_MODEL(model, s) (*model)->free(s);
    communicator_free(s->halo);
    remote_buffer_free(&s->wall_samples);
    coupling_free(s->coupling);
    g_free(s->windkessels.of);
    g_free(s->trims.of);
    g_free(s->slab_start);
    g_free(s->rows);
  }
  g_free(solver);
}

/* Rises from 0 to 1 with its first two derivatives continuous, so that it makes little sound. */
static double smooth_rise(double step, double steps) {
  const double t = step < steps ? step / steps : 1;
  return t * t * t * (10 + t * (6 * t - 15));
}

static double ramp_at(const Numerics *n, double step) { return smooth_rise(step, n->ramp_steps); }

/* An absorbing outlet would take the start of the flow for sound, and push back for long. So it is told what flow to
 * expect, no faster than sound crosses the domain twice each way. Its own drift must then not follow the lag too. */
static double outflow_gain(const Setup *setup, double step) {
  const Numerics *n = &setup->numerics;
  const int length = n->cells[setup->outflow.axis];
  const double steps = MAX(n->ramp_steps, 4 * sqrt(3) * length), lag = ramp_at(n, step) - smooth_rise(step, steps);
  return setup->outflow.rise *
         (smooth_rise(step + 0.5, steps) - smooth_rise(step - 0.5, steps) - outlet_relaxation(length) * lag);
}

double solver_ramp(const Solver *s) { return ramp_at(&s->setup->numerics, (double)s->step); }

double solver_excess_beyond_lattice(const Solver *s, Vec at) {
  const Units *units = &s->setup->numerics.units;
  return windkessels_shift(s) - s->grids->damping.state.added - s->grids->damping.state.stray +
         solver_ramp(s) * units_head(units, units_to_point(units, at)) / units_pressure(units);
}

LatticeView solver_view(const Solver *s) {
  const Units *units = &s->setup->numerics.units;
  LatticeView view = s->arguments.view;
  view.state = s->storage->state(s);
  view.pressure_shift = number(solver_excess_beyond_lattice(s, vec(0, 0, 0)));
  for (int a = 0; a < 3; a++) view.hydrostatic[a] = number(solver_ramp(s) * units_head_slope(units, a));
  return view;
}

/* For the next `count` steps, and for observers after them. Links act halfway through a step. */
static void tabulate(Solver *s, int count) {
  const Numerics *n = &s->setup->numerics;
  const size_t columns = (size_t)s->setup->values.columns;
  const double push = ldexp(s->grids->drive.push, -n->level);
  const Vec held = solver_holds_velocity(s) ? vec_scale(vec_unit(n->mean_velocity), push) : vec(0, 0, 0);
  StepValues values[BATCH_STEPS + 1];
  memset(values, 0, sizeof values);
  for (int k = 0; k <= BATCH_STEPS; k++) {
    const double step = (double)(s->step + k);
    values[k].ramp.narrow = (float)(values[k].ramp.wide = ramp_at(n, step + 0.5));
    for (int a = 0; a < 3; a++)
      values[k].acceleration[a].narrow =
          (float)(values[k].acceleration[a].wide = ramp_at(n, step) * n->acceleration[a] + held.at[a]);
    values[k].transpiration.narrow = (float)(values[k].transpiration.wide = s->leak.transpiration);
    values[k].outlet_excess.narrow = (float)(values[k].outlet_excess.wide = s->grids->damping.state.added);
    values[k].outflow_gain = (float)outflow_gain(s->setup, step);
    values[k].dither_seed =
        n->variant.precision == PRECISION_FIXED16 ? (uint32_t)mix_bits((uint64_t)(s->step + k) + 1) : 0;
    values[k].row = (uint32_t)(columns * (size_t)k);
    if (columns && k <= count)
      boundary_values_tabulate(&s->setup->values, (step + 0.5) * n->units.time_step, s->rows + values[k].row,
                               &s->device->error);
    if (k > count) continue;
    windkessels_tabulate(s, s->rows + values[k].row);
    trims_tabulate(s, s->rows + values[k].row);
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

static void correct_drive(Solver *s) {
  if (!solver_holds_velocity(s) || s->step % DRIVE_STEPS) return;
  const Numerics *n = &s->setup->numerics;
  sums_gather_flow(s, TOTALS_FEEDBACK);
  const double speed = vec_dot(sums_take_flow(s, TOTALS_FEEDBACK).velocity, vec_unit(n->mean_velocity));
  if (s->step == 0) s->drive.start = speed;
  const double share = ramp_at(n, (double)(s->step + DRIVE_STEPS));
  feedback_correct(&s->drive, s->drive.start + share * (vec_length(n->mean_velocity) - s->drive.start) - speed,
                   DRIVE_STEPS);
  FOR_EACH_GRID(grid, s) tabulate(grid, 0);
}

static void correct(Solver *s) {
  correct_drive(s);
  windkessels_advance(s);
  trims_correct(s);
  leak_mend(s);
  coupling_balance_mass(s);
  damping_correct(s);
  watch_look(s);
}

/* All grids' times count towards the step of level 0 that they are in. */
static void begin_stage(Solver *s, const char *name, int timer, Stream stream) {
  stage_begin(s->grids->timings, s->device, name, timer, s->grids->step + 1, stream);
}

static void end_stage(Solver *s, Stream stream) { stage_end(s->grids->timings, s->device, stream); }

static void queue_step(Solver *s) {
  if (s->setup->walls.any_modelled) {
    begin_stage(s, "walls", s->wall_model_timer, s->device->main);
    wall_stage_queue(s);
    end_stage(s, s->device->main);
  }
  const Stage *stages = s->storage->stages(s);
  for (int i = 0; stages[i].queue; i++) {
    Stream stream = stages[i].on_side ? s->device->side : s->device->main;
    s->arguments.view.state = s->storage->state(s);
    if (stages[i].name) begin_stage(s, stages[i].name, s->stage_timer[i], stream);
    stages[i].queue(s, stream);
    if (stages[i].name) end_stage(s, stream);
  }
  s->arguments.view.now++;
  FOR_EACH_MODEL(model, s) {
    begin_stage(s, (*model)->name, s->model_timer[model - s->models], s->device->main);
    (*model)->step(s);
    end_stage(s, s->device->main);
  }
}

static void record_graph(Solver *s) {
  const Backend *backend = s->device->backend;
  backend->graph_begin(s->device->main);
  for (int k = 0; k < BATCH_STEPS; k++) queue_step(s);
  s->storage->rewind(s);
  s->graph = backend->graph_end(s->device->main);
  s->arguments.view.now = s->device_step_values;
}

bool solver_restart(Solver *solver, Archive *checkpoint, Error *error) {
  const Backend *backend = solver->device->backend;
  solver->drive = solver->balance = (Feedback){0};
  solver->watch = (Watch){0};
  solver->damping.state.added = solver->damping.state.stray = 0;
  backend->zero(solver->device->main, solver->arguments.view.fixed.clipped, sizeof(uint64_t));
  FOR_EACH_GRID(s, solver) {
    const GArray *values = s->setup->values.values;
    s->step = s->phase = 0;
    s->leak.transpiration = 0;
    windkessels_start(s);
    trims_start(s);
    backend->copy(s->device->main, s->arguments.view.links.values, values->data, values->len * sizeof(LinkValue));
    backend->zero(s->device->main, s->totals, totals_bytes(s));
  }
  if (checkpoint) serialise_solver(checkpoint, solver);
  FOR_EACH_GRID(s, solver) {
    tabulate(s, 0);
    if (!checkpoint) initial_set(s, error);
    FOR_EACH_MODEL(model, s) {
      s->storage->after_setting(s);
      wall_stage_queue(s);
      (*model)->start(s, checkpoint, error);
    }
    s->storage->after_setting(s);
  }
  if (!checkpoint) correct(solver);
  FOR_EACH_GRID(s, solver) wall_stage_queue(s);
  device_finish(solver->device, error);
  return world_agree(solver->setup->world, error);
}

bool solver_start(Solver *solver, Archive *checkpoint, Error *error) {
  FOR_EACH_GRID(s, solver) {
    tabulate(s, 0);
    if (s->storage->in_place) tune(s);
  }
  if (!solver_restart(solver, checkpoint, error)) return false;
  FOR_EACH_GRID(s, solver)
    if (!s->storage->in_place) tune(s);
  if (solver->replays && models_replay(solver)) record_graph(solver);
  device_finish(solver->device, error);
  return world_agree(solver->setup->world, error);
}

/* One step of a grid, and two of each grid within it. The forces will be read after `to_measure` of its steps. */
static void step_grid(Solver *s, int64_t to_measure) {
  const bool measures = surface_count(s) > 1 && to_measure <= 2;
  s->arguments.record = measures || (s->leak.area > 0 && (s->step + 1) % LEAK_STEPS == 0);
  queue_step(s);
  s->arguments.totals = NULL;
  if (measures) {
    begin_stage(s, "forces", s->wall_timer, s->device->main);
    sums_gather_walls(s);
    end_stage(s, s->device->main);
  }
  FOR_EACH_GRID(fine, s) {
    if (solver_parent(fine) != s) continue;
    for (int half = 0; half < 2; half++) {
      tabulate(fine, 1);
      coupling_register_fluxes(fine);
      step_grid(fine, 2 * MIN(to_measure, 3) - half);
    }
    begin_stage(s, "coupling", s->coupling_timer, s->device->main);
    coupling_fill_ghosts(fine);
    end_stage(s, s->device->main);
  }
  s->step++;
}

static bool replay(Solver *s) {
  s->storage->rewind(s);
  if (s->phase || !models_replay(s)) return false;
  tabulate(s, BATCH_STEPS);
  s->device->backend->graph_replay(s->graph, s->device->main);
  s->arguments.view.now += BATCH_STEPS;
  s->step += BATCH_STEPS;
  return true;
}

void solver_advance(Solver *s, int64_t step, int64_t measure_at, bool gather_flow) {
  const bool sweep_gathers = s->storage->sweep_gathers && s->setup->hierarchy.count == 1;
  if (gather_flow && !sweep_gathers) sums_gather_flow(s, TOTALS_FLOW);
  s->arguments.totals = gather_flow && sweep_gathers ? &s->totals[TOTALS_FLOW] : NULL;
  const int64_t record_from = surface_count(s) > 1 ? measure_at - 2 : step;
  while (s->step < step) {
    const int period = coupling_balances_mass(s) ? BALANCE_STEPS : solver_holds_velocity(s) ? DRIVE_STEPS : 0;
    const int64_t mend_at = s->leak.area > 0 ? next_multiple(s->step, LEAK_STEPS) : INT64_MAX;
    int64_t pause = MIN(MIN(step, mend_at), watch_next_step(s));
    if (period) pause = MIN(pause, next_multiple(s->step, period));
    if (s->trims.count) pause = MIN(pause, next_multiple(s->step, s->trims.steps));
    if (s->damping.interval) pause = MIN(pause, next_multiple(s->step, (double)s->damping.interval));
    const bool may_replay = s->graph && s->step + BATCH_STEPS <= MIN(pause, MIN(record_from, mend_at - 1));
    if (may_replay && !s->arguments.totals && replay(s)) {
      correct(s);
      continue;
    }
    const int count = may_replay ? 1 : (int)MIN(pause - s->step, s->batch_steps);
    tabulate(s, count);
    for (int k = 0; k < count; k++) {
      timings_make_room(s->timings, s->step);
      step_grid(s, measure_at - s->step);
    }
    correct(s);
  }
  FOR_EACH_GRID(grid, s) wall_stage_queue(grid); /* for whatever looks at this state */
}
