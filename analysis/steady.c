#include "analysis/steady.h"

#include "analysis/sample_plan.h"

enum { MOST_POINTS = 20000 };

Steadiness steadiness_create(Solver *solver) {
  Steadiness s = {solver};
  /* An odd step sees both colours of any checkerboard. */
  for (int step = 1; step == 1 || region_points(&s.region) > MOST_POINTS; step += 2)
    s.region = region_of_domain(&solver->setup->voxels.block, step);
  const size_t bytes = 3 * cell_set_size(&s.region.own) * numerics_scalar_bytes(&solver->setup->numerics);
  s.scalars = device_allocate(solver->device, MEMORY_PINNED, bytes);
  device_need_scratch(solver->device, bytes);
  s.now = g_new0(double, 3 * region_points(&s.region));
  s.before = g_new0(double, 3 * region_points(&s.region));
  return s;
}

void steadiness_free(Steadiness *s) {
  g_free(s->now);
  g_free(s->before);
  *s = (Steadiness){0};
}

double steadiness_change(Steadiness *s) {
  Device *device = s->solver->device;
  const size_t own = cell_set_size(&s->region.own), numbers = 3 * region_points(&s->region);
  const size_t scalar_bytes = numerics_scalar_bytes(&s->solver->setup->numerics);
  const ObserveArguments a = {.view = solver_view(s->solver),
                              .cells = s->region.own,
                              .channels = channels_of(SCALAR_VELOCITY, 3),
                              .out = device->scratch};
  s->solver->kernels->evaluate(device->main, own, &a);
  device_download(device, s->scalars, device->scratch, 3 * own * scalar_bytes);
  if (s->now_step < s->solver->step) { /* a resumed run may test the same step again */
    memcpy(s->before, s->now, numbers * sizeof *s->now);
    s->before_step = s->now_step;
  }
  s->now_step = s->solver->step;
  memset(s->now, 0, numbers * sizeof *s->now);
  int point[3];
  for (size_t i = 0; i < 3 * own; i++)
    s->now[3 * region_locate(&s->region, i / 3, point) + i % 3] = scalar_at(s->scalars, scalar_bytes, i);
  world_merge(s->solver->setup->world, s->now, numbers * sizeof *s->now);
  double change = 0, norm = 0;
  for (size_t i = 0; i < numbers; i++) {
    change += (s->now[i] - s->before[i]) * (s->now[i] - s->before[i]);
    norm += s->now[i] * s->now[i];
  }
  return change == 0 ? 0 : sqrt(change / norm);
}

void steadiness_archive(Steadiness *s, Archive *archive) {
  const size_t points = region_points(&s->region);
  if (!s->solver || (archive_loads(archive) && archive_records(archive, "steady now", sizeof(Vec)) != points)) return;
  archive_count(archive, "steady now", &s->now_step, s->solver->step);
  archive_count(archive, "steady before", &s->before_step, s->solver->step);
  archive_whole(archive, "steady now", sizeof(Vec), points, s->now);
  archive_whole(archive, "steady before", sizeof(Vec), points, s->before);
}
