#include "solver/step.h"

#include "solver/level_coupling.h"
#include "solver/reductions.h"
#include "solver/step_tables.h"
#include "solver/walls.h"

enum { LEAST_STRIDES = 512 };

/* The times of all grids count towards the step of level 0 that they lie in. */
static void begin_stage(Solver *solver, const char *name, int timer, Stream stream) {
  if (name) stage_begin(solver->timings, solver->device, name, timer, solver_step(solver) + 1, stream);
}

static void end_stage(Solver *solver, const char *name, Stream stream) {
  if (name) stage_end(solver->timings, solver->device, stream);
}

/* Meanwhile `stream` stands in for the device's main one. */
static void queue_model_stage(Lattice *lattice, const ModelStage *stage, int timer, Stream stream) {
  if (!stage->queue) return;
  Stream main_stream = lattice->device->main;
  begin_stage(lattice->solver, stage->name, timer, stream);
  lattice->device->main = stream;
  stage->queue(lattice);
  lattice->device->main = main_stream;
  end_stage(lattice->solver, stage->name, stream);
}

void lattice_complete_halos(Lattice *lattice) {
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (models[row]->complete_halos) models[row]->complete_halos(lattice);
}

static bool is_resting(const Solver *solver, int row) { return solver->frozen.since && models[row]->rests_with_flow; }

static void queue_before_flow(Lattice *lattice, bool beside_sweep, Stream stream) {
  if (beside_sweep) queue_model_stage(lattice, &(ModelStage){NULL, lattice_complete_halos}, 0, stream);
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (models[row]->before_flow.beside_sweep == beside_sweep && !is_resting(lattice->solver, row))
      queue_model_stage(lattice, &models[row]->before_flow, lattice->solver->timers.before_flow[row], stream);
}

static void queue_step(Lattice *lattice) {
  Solver *solver = lattice->solver;
  const Timers *timers = &solver->timers;
  const Stage *stages = solver->frozen.since ? &(const Stage){0} : lattice->storage->stages(lattice);
  bool can_wait = false;
  for (int i = 0; stages[i].queue; i++) can_wait |= stages[i].applies_links;
  queue_before_flow(lattice, false, solver->device->main);
  if (!can_wait) queue_before_flow(lattice, true, solver->device->main);
  for (int i = 0; stages[i].queue; i++) {
    Stream stream = stages[i].on_side ? solver->device->side : solver->device->main;
    if (stages[i].applies_links) queue_before_flow(lattice, true, stream);
    lattice->arguments.view.state = lattice->storage->columns(lattice);
    begin_stage(solver, stages[i].name, timers->storage[i], stream);
    stages[i].queue(lattice, stream);
    end_stage(solver, stages[i].name, stream);
  }
  lattice->arguments.view.now++;
  lattice->tables.left--;
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (!is_resting(solver, row))
      queue_model_stage(lattice, &models[row]->after_flow, timers->after_flow[row], solver->device->main);
}

static bool has_surfaces(const Solver *solver) { return solver->setup->scene->surfaces->len > 1; }

static void queue_measured_step(Lattice *lattice, bool measures) {
  Solver *solver = lattice->solver;
  queue_step(lattice);
  lattice->arguments.totals = NULL;
  if (!measures) return;
  begin_stage(solver, "forces", solver->timers.forces, solver->device->main);
  sums_gather_walls(lattice);
  end_stage(solver, "forces", solver->device->main);
}

/* Meanwhile the branch's stream stands in for both of the device's. */
static void queue_on_branch(Lattice *lattice, bool measures) {
  Device *device = lattice->device;
  const Branch *branch = &lattice->branch;
  Stream main_stream = device->main, side_stream = device->side;
  device->backend->event_record(branch->forked, main_stream);
  device->backend->stream_after(branch->stream, branch->forked);
  device->main = device->side = branch->stream;
  queue_measured_step(lattice, measures);
  device->main = main_stream;
  device->side = side_stream;
  device->backend->event_record(branch->joined, branch->stream);
}

static void queue_after_coupling(Lattice *lattice) {
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (!is_resting(lattice->solver, row))
      queue_model_stage(lattice, &models[row]->after_coupling, lattice->solver->timers.after_coupling[row],
                        lattice->device->main);
}

static void couple(Lattice *fine) {
  Solver *solver = fine->solver;
  Stream stream = solver->device->main;
  const Branch *branch = &lattice_parent(fine)->branch;
  if (branch->is_used) solver->device->backend->stream_after(stream, branch->joined);
  begin_stage(solver, "coupling", solver->timers.coupling, stream);
  coupling_fill_ghosts(fine);
  end_stage(solver, "coupling", stream);
  queue_after_coupling(fine);
}

#define FOR_EACH_LATTICE_OF_LEVEL(lattice, solver, wanted)                                                             \
  FOR_EACH_LATTICE(lattice, solver)                                                                                    \
    if ((lattice)->grid->numerics.level == (wanted))

/* Queues one step of a level's grids, and two of the next level's. The forces will be read after `to_measure` more
 * steps of this level. The tables are filled as far as `pause`, a step of level 0. */
static void step_level(Solver *solver, int level, int64_t pause, int64_t to_measure, bool records_links) {
  const bool measures = has_surfaces(solver) && to_measure <= 2 && !solver->frozen.since;
  const int64_t stride = solver_stride(solver);
  FOR_EACH_LATTICE_OF_LEVEL(lattice, solver, level) {
    if (!lattice->tables.left)
      step_tables_fill(lattice, (int)MIN(((pause << level) - lattice->step) / stride, lattice->tables.steps));
    lattice->arguments.record = measures || records_links;
    (lattice->branch.is_used ? queue_on_branch : queue_measured_step)(lattice, measures);
  }
  for (int half = 0; half < 2 && level < solver->setup->c->finest_level; half++)
    step_level(solver, level + 1, pause, 2 * MIN(to_measure, 3) - half, records_links);
  FOR_EACH_LATTICE_OF_LEVEL(fine, solver, level + 1) couple(fine);
  FOR_EACH_LATTICE_OF_LEVEL(lattice, solver, level) lattice->step += stride;
  if (!level) queue_after_coupling(solver->lattices);
}

static bool models_can_replay(const Solver *solver) {
  FOR_EACH_LATTICE(lattice, solver) {
    if (lattice->tables.steps < BATCH_STEPS << lattice->grid->numerics.level) return false;
    FOR_EACH_USED_MODEL(row, lattice->grid)
      if (models[row]->can_replay && !models[row]->can_replay(lattice)) return false;
  }
  return true;
}

/* A step of a refined case is long, so its graph has only as many as bring the models back to where they began. */
void solver_record_graph(Solver *solver) {
  const Device *device = solver->device;
  if (!solver->replays || !models_can_replay(solver)) return;
  const int least = solver->setup->hierarchy.count > 1 ? 2 : BATCH_STEPS;
  FOR_EACH_LATTICE(lattice, solver) step_tables_fill(lattice, lattice->tables.steps);
  device->backend->graph_begin(device->main);
  int steps = 0;
  for (; steps < least || steps % 2 || !models_can_replay(solver); steps++) step_level(solver, 0, 0, INT64_MAX, false);
  FOR_EACH_LATTICE(lattice, solver)
    if (!solver->frozen.since) lattice->storage->rewind(lattice);
  if (solver->graph) device->backend->graph_free(solver->graph);
  solver->graph = device->backend->graph_end(device->main);
  solver->graph_steps = steps;
  solver->graph_stride = solver->frozen.stride;
  FOR_EACH_LATTICE(lattice, solver) {
    lattice->step -= solver_stride(solver) * steps << lattice->grid->numerics.level;
    step_tables_fill(lattice, 0);
  }
}

/* Returns false, without stepping, if the state is not where the graph begins. */
static bool replay_graph(Solver *solver) {
  if (!models_can_replay(solver)) return false;
  FOR_EACH_LATTICE(lattice, solver) {
    if (solver->frozen.since) break;
    lattice->storage->rewind(lattice);
    if (lattice->phase) return false;
  }
  FOR_EACH_LATTICE(lattice, solver) {
    const int steps = solver->graph_steps << lattice->grid->numerics.level;
    step_tables_fill(lattice, steps);
    lattice->tables.left = 0;
    lattice->arguments.view.now += steps;
    lattice->step += steps * solver_stride(solver);
  }
  solver->device->backend->graph_replay(solver->graph, solver->device->main);
  return true;
}

/* Returns the next step at which a controller is due. With `only_recording`, only the controllers that need the links
 * recorded count. */
static int64_t next_update(const Solver *solver, bool only_recording) {
  int64_t next = INT64_MAX;
  FOR_EACH_CONTROLLER(row, solver) {
    if (solver->frozen.since || (only_recording && !controllers[row]->records_links)) continue;
    const int64_t due = controllers[row]->next_step(solver->controller_states[row], solver_step(solver));
    next = MIN(next, due);
  }
  return next;
}

void solver_update_controllers(Solver *solver) {
  const int64_t step = solver_step(solver);
  FOR_EACH_CONTROLLER(row, solver) {
    void *state = solver->controller_states[row];
    if (step == 0 || controllers[row]->next_step(state, step - 1) == step) controllers[row]->update(state, solver);
  }
}

void lattice_refresh(Lattice *lattice) {
  lattice_complete_halos(lattice);
  walls_fetch_matching_points(lattice);
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (models[row]->refresh) models[row]->refresh(lattice);
}

/* Takes a batch of steps, or fewer, and never passes `pause`. A graph neither records links nor gathers totals. */
static void advance_towards(Solver *solver, int64_t pause, int64_t measure_at) {
  Lattice *root = solver->lattices;
  const int64_t record_at = next_update(solver, true);
  const int64_t last_plain_step = MIN(record_at - 1, has_surfaces(solver) ? measure_at - 2 : INT64_MAX);
  const int64_t stride = solver_stride(solver);
  const bool may_replay = solver->graph && solver->graph_stride == solver->frozen.stride &&
                          root->step + solver->graph_steps * stride <= MIN(pause, last_plain_step);
  if (may_replay && !root->arguments.totals && replay_graph(solver)) return;
  const int64_t end = root->step + (may_replay ? stride : MIN(pause - root->step, root->tables.steps * stride));
  while (root->step < end) {
    timings_make_room(solver->timings, root->step);
    step_level(solver, 0, end, measure_at - root->step, root->step + 1 == record_at);
  }
}

static int64_t power_of_two_below(int64_t number) { return (int64_t)1 << ilogb((double)number); }

/* The stride grows with the time, so that a step stays a small share of all that has passed. */
static int64_t stride_from(const Solver *solver, int64_t step) {
  return MIN(solver->frozen.longest_stride, power_of_two_below(MAX(step / LEAST_STRIDES, 1)));
}

/* The models' steps do not depend on where the run pauses. A pause shows them at the nearest of their steps. */
static int64_t nearest_stride(const Solver *solver, int64_t step) {
  const int64_t stride = stride_from(solver, step);
  return (step + stride / 2) / stride * stride;
}

static void set_step(Solver *solver, int64_t step) {
  FOR_EACH_LATTICE(lattice, solver) {
    lattice->step = step << lattice->grid->numerics.level;
    step_tables_fill(lattice, 0);
  }
}

static void advance_on_frozen_flow(Solver *solver, int64_t step) {
  const int64_t end = nearest_stride(solver, step);
  solver->spared_steps += step - solver_step(solver);
  set_step(solver, nearest_stride(solver, solver_step(solver)));
  while (solver_step(solver) < end) {
    const int64_t from = solver_step(solver);
    solver->frozen.stride = stride_from(solver, from);
    if (solver->graph_stride != solver->frozen.stride) solver_record_graph(solver);
    advance_towards(solver, MIN(end, 2 * power_of_two_below(from)), INT64_MAX);
    solver->spared_steps -= (solver_step(solver) - from) / solver->frozen.stride;
  }
  set_step(solver, step);
}

void solver_freeze_flow(Solver *solver, double longest_stride) {
  solver->frozen = (FrozenFlow){solver_step(solver), 1, power_of_two_below((int64_t)CLAMP(longest_stride, 1, 1e9))};
}

void solver_advance(Solver *solver, int64_t step, int64_t measure_at, bool gather_flow) {
  Lattice *root = solver->lattices;
  const bool sweep_gathers =
      root->storage->sweep_gathers && solver->setup->hierarchy.count == 1 && !solver->frozen.since;
  if (gather_flow && !sweep_gathers) sums_gather_flow(solver, TOTALS_FLOW);
  root->arguments.totals = gather_flow && sweep_gathers ? &root->totals[TOTALS_FLOW] : NULL;
  if (solver->frozen.since) advance_on_frozen_flow(solver, step);
  while (root->step < step) {
    const int64_t update_at = next_update(solver, false);
    advance_towards(solver, MIN(step, update_at), measure_at);
    solver_update_controllers(solver);
  }
  FOR_EACH_LATTICE(lattice, solver) lattice_refresh(lattice);
}
