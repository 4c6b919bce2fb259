#include "analysis/velocity_halo.h"

VelocityExchange velocity_exchange_create(Lattice *lattice) {
  VelocityExchange s = {.step = -1};
  const GridSetup *grid = lattice->grid;
  const int width = 3 * (int)numerics_scalar_bytes(&grid->numerics);
  Plan plan = plan_faces(&grid->decomposition, world_rank(grid->world), &grid->voxels.block, s.start);
  s.velocities =
      (Columns){{device_allocate(lattice->device, MEMORY_DEVICE, s.start[12] * (size_t)width)}, {(uint8_t)width}, 1};
  s.exchange = communicator_create(lattice->device, grid->world, &plan, &s.velocities, 1);
  plan_free(&plan);
  for (int face = 0; face < 6; face++)
    if (s.start[face + 1] > s.start[face])
      s.velocity_halo.velocity[face] = columns_from(s.velocities, s.start[6 + face]).column[0];
  return s;
}

void velocity_exchange_refresh(VelocityExchange *s, Lattice *lattice) {
  if (!s->exchange || s->step == lattice->step) return;
  s->step = lattice->step;
  for (int face = 0; face < 6; face++) {
    ObserveArguments a = {.view = lattice_view(lattice),
                          .cells = cell_set_of_block(&lattice->grid->voxels.block),
                          .channels = channels_of(SCALAR_VELOCITY, 3),
                          .out = columns_from(s->velocities, s->start[face]).column[0]};
    a.cells.start[face / 2] = face % 2 ? a.cells.count[face / 2] - 1 : 0;
    a.cells.count[face / 2] = 1;
    lattice->kernels->evaluate(lattice->device->main, s->start[face + 1] - s->start[face], &a);
  }
  communicator_start(s->exchange, lattice->device->main, &s->velocities);
  communicator_finish(s->exchange, lattice->device->main, &s->velocities);
}
