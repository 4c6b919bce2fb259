#include "solver/step.h"

#include "solver/level_coupling.h"
#include "solver/reductions.h"
#include "solver/step_tables.h"
#include "solver/walls.h"

/* The times of all grids count towards the step of level 0 that they lie in. */
static void begin_stage(Solver *solver, const char *name, int timer, Stream stream) {
  if (name) stage_begin(solver->timings, solver->device, name, timer, solver_step(solver) + 1, stream);
}

static void end_stage(Solver *solver, const char *name, Stream stream) {
  if (name) stage_end(solver->timings, solver->device, stream);
}

static void queue_model_stage(Lattice *lattice, const ModelStage *stage, int timer) {
  if (!stage->queue) return;
  begin_stage(lattice->solver, stage->name, timer, lattice->device->main);
  stage->queue(lattice);
  end_stage(lattice->solver, stage->name, lattice->device->main);
}

static void queue_step(Lattice *lattice) {
  Solver *solver = lattice->solver;
  const Timers *timers = &solver->timers;
  FOR_EACH_USED_MODEL(row, lattice->grid)
    queue_model_stage(lattice, &models[row]->before_flow, timers->before_flow[row]);
  const Stage *stages = lattice->storage->stages(lattice);
  for (int i = 0; stages[i].queue; i++) {
    Stream stream = stages[i].on_side ? solver->device->side : solver->device->main;
    lattice->arguments.view.state = lattice->storage->columns(lattice);
    begin_stage(solver, stages[i].name, timers->storage[i], stream);
    stages[i].queue(lattice, stream);
    end_stage(solver, stages[i].name, stream);
  }
  lattice->arguments.view.now++;
  FOR_EACH_USED_MODEL(row, lattice->grid) queue_model_stage(lattice, &models[row]->after_flow, timers->after_flow[row]);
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

/* Queues one step of a grid, and two of each grid within it. The forces will be read after `to_measure` more steps of
 * this grid. */
static void step_lattice(Lattice *lattice, int64_t to_measure, bool records_links) {
  Solver *solver = lattice->solver;
  Stream stream = solver->device->main;
  const bool measures = has_surfaces(solver) && to_measure <= 2;
  lattice->arguments.record = measures || records_links;
  (lattice->branch.is_used ? queue_on_branch : queue_measured_step)(lattice, measures);
  FOR_EACH_LATTICE(fine, solver) {
    if (lattice_parent(fine) != lattice) continue;
    for (int half = 0; half < 2; half++) {
      step_tables_fill(fine, 1);
      step_lattice(fine, 2 * MIN(to_measure, 3) - half, records_links);
    }
    if (lattice->branch.is_used) solver->device->backend->stream_after(stream, lattice->branch.joined);
    begin_stage(solver, "coupling", solver->timers.coupling, stream);
    coupling_fill_ghosts(fine);
    end_stage(solver, "coupling", stream);
  }
  lattice->step++;
}

static bool models_can_replay(const Lattice *lattice) {
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (models[row]->can_replay && !models[row]->can_replay(lattice)) return false;
  return true;
}

void solver_record_graph(Solver *solver) {
  Lattice *lattice = solver->lattices;
  const Device *device = solver->device;
  if (!solver->replays || !models_can_replay(lattice)) return;
  device->backend->graph_begin(device->main);
  for (int k = 0; k < BATCH_STEPS; k++) queue_step(lattice);
  lattice->storage->rewind(lattice);
  solver->graph = device->backend->graph_end(device->main);
  lattice->arguments.view.now = lattice->tables.device_values;
}

/* Returns false, without stepping, if the state is not where the graph begins. */
static bool replay_graph(Solver *solver) {
  Lattice *lattice = solver->lattices;
  lattice->storage->rewind(lattice);
  if (lattice->phase || !models_can_replay(lattice)) return false;
  step_tables_fill(lattice, BATCH_STEPS);
  solver->device->backend->graph_replay(solver->graph, solver->device->main);
  lattice->arguments.view.now += BATCH_STEPS;
  lattice->step += BATCH_STEPS;
  return true;
}

/* Returns the next step at which a controller is due. With `only_recording`, only the controllers that need the links
 * recorded count. */
static int64_t next_update(const Solver *solver, bool only_recording) {
  int64_t next = INT64_MAX;
  FOR_EACH_CONTROLLER(row, solver) {
    if (only_recording && !controllers[row]->records_links) continue;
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
  walls_fetch_matching_points(lattice);
  FOR_EACH_USED_MODEL(row, lattice->grid)
    if (models[row]->refresh) models[row]->refresh(lattice);
}

/* Takes a batch of steps, or fewer, and never passes `pause`. A graph neither records links nor gathers totals. */
static void advance_towards(Solver *solver, int64_t pause, int64_t measure_at) {
  Lattice *root = solver->lattices;
  const int64_t record_at = next_update(solver, true);
  const int64_t last_plain_step = MIN(record_at - 1, has_surfaces(solver) ? measure_at - 2 : INT64_MAX);
  const bool may_replay = solver->graph && root->step + BATCH_STEPS <= MIN(pause, last_plain_step);
  if (may_replay && !root->arguments.totals && replay_graph(solver)) return;
  const int count = may_replay ? 1 : (int)MIN(pause - root->step, root->tables.steps);
  step_tables_fill(root, count);
  for (int k = 0; k < count; k++) {
    timings_make_room(solver->timings, root->step);
    step_lattice(root, measure_at - root->step, root->step + 1 == record_at);
  }
}

void solver_advance(Solver *solver, int64_t step, int64_t measure_at, bool gather_flow) {
  Lattice *root = solver->lattices;
  const bool sweep_gathers = root->storage->sweep_gathers && solver->setup->hierarchy.count == 1;
  if (gather_flow && !sweep_gathers) sums_gather_flow(solver, TOTALS_FLOW);
  root->arguments.totals = gather_flow && sweep_gathers ? &root->totals[TOTALS_FLOW] : NULL;
  while (root->step < step) {
    const int64_t update_at = next_update(solver, false);
    advance_towards(solver, MIN(step, update_at), measure_at);
    solver_update_controllers(solver);
  }
  FOR_EACH_LATTICE(lattice, solver) lattice_refresh(lattice);
}
