#include "solver/wall_samples.h"

void wall_stage_create(Solver *s) {
  const WallPatches *walls = &s->setup->walls;
  const Loans *loans = &walls->loans;
  s->patches.list = device_upload(s->device, walls->patches->data, walls->patches->len * sizeof(Patch));
  if (walls->modelled)
    s->arguments.view.links.slips = device_allocate(
        s->device, MEMORY_DEVICE, 4 * numerics_scalar_bytes(&s->setup->numerics) * (walls->modelled + 1));
  if (!loans->any) return;
  s->wall_samples = lending_create(s->device, s->setup, loans, numerics_moments(&s->setup->numerics));
  s->patches.samples = s->wall_samples.samples;
  s->patches.lent = s->wall_samples.cells;
}

void wall_stage_queue(Solver *s) {
  const PatchArguments a = {solver_view(s), s->patches};
  Stream stream = s->device->main;
  if (s->wall_samples.exchange) {
    s->kernels->lend_samples(stream, s->setup->walls.loans.lent->len, &a);
    lending_exchange(&s->wall_samples, stream);
  }
  s->kernels->model_walls(stream, s->setup->walls.modelled, &a);
}
