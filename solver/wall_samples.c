#include "solver/wall_samples.h"

void wall_stage_create(Solver *s) {
  const WallPatches *walls = &s->setup->walls;
  const RemoteCells *remote = &walls->remote;
  s->patches.list = device_upload(s->device, walls->patches->data, walls->patches->len * sizeof(Patch));
  if (walls->modelled)
    s->arguments.view.links.slips = device_allocate(
        s->device, MEMORY_DEVICE, 4 * numerics_scalar_bytes(&s->setup->numerics) * (walls->modelled + 1));
  if (!remote->any) return;
  s->wall_samples = remote_buffer_create(s->device, s->setup, remote, numerics_moments(&s->setup->numerics));
  s->patches.packed = s->wall_samples.packed;
  s->patches.send_list = s->wall_samples.cells;
}

void wall_stage_queue(Solver *s) {
  const PatchArguments a = {solver_view(s), s->patches};
  Stream stream = s->device->main;
  if (s->wall_samples.exchange) {
    s->kernels->pack_moments(stream, s->setup->walls.remote.send_list->len, &a);
    remote_buffer_exchange(&s->wall_samples, stream);
  }
  s->kernels->model_walls(stream, s->setup->walls.modelled, &a);
}
