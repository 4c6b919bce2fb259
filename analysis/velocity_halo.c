#include "analysis/velocity_halo.h"

VelocityExchange velocity_exchange_create(Lattice *lattice) {
  VelocityExchange exchange = {.step = -1};
  const GridSetup *grid = lattice->grid;
  const int width = 3 * (int)numerics_scalar_bytes(&grid->numerics);
  Plan plan = plan_faces(&grid->decomposition, world_rank(grid->world), &grid->voxels.block, exchange.start);
  exchange.velocities = (Columns){
      {device_allocate(lattice->device, MEMORY_DEVICE, exchange.start[12] * (size_t)width)}, {(uint8_t)width}, 1};
  exchange.exchange = communicator_create(lattice->device, grid->world, &plan, &exchange.velocities, 1);
  plan_free(&plan);
  for (int face = 0; face < 6; face++)
    if (exchange.start[face + 1] > exchange.start[face])
      exchange.velocity_halo.velocity[face] = columns_from(exchange.velocities, exchange.start[6 + face]).column[0];
  return exchange;
}

void velocity_exchange_refresh(VelocityExchange *exchange, Lattice *lattice) {
  if (!exchange->exchange || exchange->step == lattice->step) return;
  exchange->step = lattice->step;
  for (int face = 0; face < 6; face++) {
    ObserveArguments a = {.view = lattice_view(lattice),
                          .cells = cell_set_of_block(&lattice->grid->voxels.block),
                          .channels = channels_of(SCALAR_VELOCITY, 3),
                          .out = columns_from(exchange->velocities, exchange->start[face]).column[0]};
    a.cells.start[face / 2] = face % 2 ? a.cells.count[face / 2] - 1 : 0;
    a.cells.count[face / 2] = 1;
    lattice->kernels->evaluate(lattice->device->main, exchange->start[face + 1] - exchange->start[face], &a);
  }
  communicator_start(exchange->exchange, lattice->device->main, &exchange->velocities);
  communicator_finish(exchange->exchange, lattice->device->main, &exchange->velocities);
}
