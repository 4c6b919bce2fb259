#include "analysis/steady.h"

#include "analysis/sample_plan.h"

enum { MOST_POINTS = 20000 };

static SteadySample sample_create(Solver *solver) {
  SteadySample s = {solver};
  /* An odd step sees both colours of any checkerboard. */
  for (int step = 1; step == 1 || region_points(&s.region) > MOST_POINTS; step += 2)
    s.region = region_of_grid(&solver->setup->voxels.block, step);
  const size_t bytes = 3 * cell_set_size(&s.region.own) * numerics_scalar_bytes(&solver->setup->numerics);
  s.scalars = device_allocate(solver->device, MEMORY_PINNED, bytes);
  device_need_scratch(solver->device, bytes);
  s.now = g_new0(double, 3 * region_points(&s.region));
  s.before = g_new0(double, 3 * region_points(&s.region));
  return s;
}

Steadiness steadiness_create(Solver *solver) {
  const Steadiness s = {solver, g_new(SteadySample, solver->setup->nest.count)};
  FOR_EACH_GRID(grid, solver) s.samples[solver_grid_index(grid)] = sample_create(grid);
  return s;
}

void steadiness_free(Steadiness *s) {
  for (int i = 0; s->solver && i < s->solver->setup->nest.count; i++) {
    g_free(s->samples[i].now);
    g_free(s->samples[i].before);
  }
  g_free(s->samples);
  *s = (Steadiness){0};
}

static void take_sample(SteadySample *s) {
  Device *device = s->solver->device;
  const size_t own = cell_set_size(&s->region.own), numbers = 3 * region_points(&s->region);
  const size_t scalar_bytes = numerics_scalar_bytes(&s->solver->setup->numerics);
  const ObserveArguments a = {.view = solver_view(s->solver),
                              .cells = s->region.own,
                              .channels = channels_of(SCALAR_VELOCITY, 3),
                              .out = device->scratch};
  s->solver->kernels->evaluate(device->main, own, &a);
  device_download(device, s->scalars, device->scratch, 3 * own * scalar_bytes);
  memset(s->now, 0, numbers * sizeof *s->now);
  for (size_t place = 0; place < own; place++) {
    int point[3];
    const uint64_t index = region_locate(&s->region, place, point);
    region_cell(&s->region, point, point);
    for (size_t k = 0; k < 3 && grid_has_leaf(s->solver->setup->voxels.grid, point); k++)
      s->now[3 * index + k] = scalar_at(s->scalars, scalar_bytes, 3 * place + k);
  }
  world_merge(s->solver->setup->world, s->now, numbers * sizeof *s->now);
}

double steadiness_change(Steadiness *steadiness) {
  const bool is_later =
      steadiness->now_step < steadiness->solver->step; /* a resumed run may test the same step again */
  if (is_later) steadiness->before_step = steadiness->now_step;
  steadiness->now_step = steadiness->solver->step;
  double change = 0, norm = 0;
  FOR_EACH_GRID(grid, steadiness->solver) {
    SteadySample *s = &steadiness->samples[solver_grid_index(grid)];
    const size_t numbers = 3 * region_points(&s->region);
    const double volume =
        pow(s->region.step[0], grid->setup->c->dimensions) * numerics_cell_share(&grid->setup->numerics);
    if (is_later) memcpy(s->before, s->now, numbers * sizeof *s->now);
    take_sample(s);
    for (size_t i = 0; i < numbers; i++) {
      change += volume * (s->now[i] - s->before[i]) * (s->now[i] - s->before[i]);
      norm += volume * s->now[i] * s->now[i];
    }
  }
  return change == 0 ? 0 : sqrt(change / norm);
}

void steadiness_archive(Steadiness *s, Archive *archive) {
  if (!s->solver || (archive_loads(archive) &&
                     archive_records(archive, "steady now", sizeof(Vec)) != region_points(&s->samples->region)))
    return;
  archive_count(archive, "steady now", &s->now_step, s->solver->step);
  archive_count(archive, "steady before", &s->before_step, s->solver->step);
  for (int i = 0; i < s->solver->setup->nest.count; i++) {
    const size_t points = region_points(&s->samples[i].region);
    archive_enter_grid(archive, i);
    archive_whole(archive, "steady now", sizeof(Vec), points, s->samples[i].now);
    archive_whole(archive, "steady before", sizeof(Vec), points, s->samples[i].before);
  }
  archive_enter_grid(archive, 0);
}
