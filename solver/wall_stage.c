#include "solver/wall_stage.h"

void wall_stage_create(Solver *s) {
  const WallPatches *walls = &s->setup->walls;
  const Loans *loans = &walls->loans;
  s->patches.list = device_upload(s->device, walls->patches->data, walls->patches->len * sizeof(Patch));
  if (!loans->any) return;
  const Numerics *n = &s->setup->numerics;
  Columns *samples = &s->patches.samples;
  samples->count = numerics_moments(n);
  g_autofree void *at_rest = g_malloc0_n(loans->rows, numerics_scalar_bytes(n));
  for (int k = 0; k < samples->count; k++) {
    samples->width[k] = (uint8_t)numerics_scalar_bytes(n);
    samples->column[k] = device_upload(s->device, at_rest, loans->rows * samples->width[k]);
  }
  s->patches.lent = device_upload(s->device, loans->lent->data, loans->lent->len * sizeof(uint32_t));
  s->sample_exchange = communicator_create(s->device, s->setup->world, &loans->plan, samples, 1);
}

void wall_stage_queue(Solver *s) {
  const PatchArguments a = {solver_view(s), s->patches};
  Stream stream = s->device->main;
  if (s->sample_exchange) {
    s->kernels->lend_samples(stream, s->setup->walls.loans.lent->len, &a);
    communicator_start(s->sample_exchange, stream, &s->patches.samples);
    communicator_finish(s->sample_exchange, stream, &s->patches.samples);
  }
  s->kernels->model_walls(stream, s->setup->walls.modelled, &a);
}
