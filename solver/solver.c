#include "solver/solver.h"

ControlValues solver_controls(const Solver *solver) {
  ControlValues values = {0};
  FOR_EACH_CONTROLLER(row, solver)
    if (controllers[row]->apply) controllers[row]->apply(solver->controller_states[row], solver, &values);
  return values;
}

bool solver_controllers_have_settled(const Solver *solver, const WallSums *walls) {
  FOR_EACH_CONTROLLER(row, solver)
    if (controllers[row]->has_settled && !controllers[row]->has_settled(solver->controller_states[row], solver, walls))
      return false;
  return true;
}

void *solver_controller_state(const Solver *solver, const Controller *controller) {
  FOR_EACH_CONTROLLER(row, solver)
    if (controllers[row] == controller) return solver->controller_states[row];
  return NULL;
}

double lattice_pressure_offset(const Lattice *lattice, Vec at) {
  const Units *units = &lattice->grid->numerics.units;
  const ControlValues set = solver_controls(lattice->solver);
  return set.common_pressure - set.outlet_excess - set.outlet_offset - set.pressure_drift +
         lattice_ramp(lattice) * units_head(units, units_to_point(units, at)) / units_pressure(units);
}

LatticeView lattice_view(const Lattice *lattice) {
  const Units *units = &lattice->grid->numerics.units;
  LatticeView view = lattice->arguments.view;
  view.state = lattice->storage->columns(lattice);
  view.pressure_shift = number(lattice_pressure_offset(lattice, vec(0, 0, 0)));
  for (int a = 0; a < 3; a++) view.hydrostatic[a] = number(lattice_ramp(lattice) * units_head_slope(units, a));
  return view;
}

Communicator *lattice_halo_create(const Lattice *lattice, const Columns *fields, int count) {
  const GridSetup *grid = lattice->grid;
  Plan plan = plan_halo(&grid->decomposition, world_rank(grid->world), &grid->voxels.block, 0, false);
  Communicator *halo = communicator_create(lattice->device, grid->world, &plan, fields, count);
  plan_free(&plan);
  return halo;
}

RemoteBuffer lattice_remote_buffer(const Lattice *lattice, const RemoteCells *cells, int columns) {
  return remote_buffer_create(lattice->device, lattice->grid->world, cells, columns,
                              numerics_scalar_bytes(&lattice->grid->numerics));
}
