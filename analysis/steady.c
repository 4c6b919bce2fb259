#include "analysis/steady.h"

#include "analysis/interpolation.h"
#include "analysis/quantity.h"

enum { MOST_POINTS = 20000 };

/* Each point holds its velocity. If there are transported fields, a flag that is 1 in the fluid follows, and then the
 * fields. */
enum { AT_FLUID = 3, AT_FIELDS };

static SteadySample sample_create(Lattice *lattice, size_t width) {
  const Solver *solver = lattice->solver;
  SteadySample s = {lattice};
  /* An odd step sees both colours of any checkerboard. */
  for (int step = 1; step == 1 || region_points(&s.region) > MOST_POINTS; step += 2)
    s.region = region_of_grid(&lattice->grid->voxels.block, step);
  const size_t bytes = 3 * cell_set_size(&s.region.own) * numerics_scalar_bytes(&solver->setup->numerics);
  s.scalars = device_allocate(solver->device, MEMORY_PINNED, bytes);
  device_need_scratch(solver->device, bytes);
  const size_t numbers = width * region_points(&s.region);
  s.now = g_new0(double, numbers);
  s.before = g_new0(double, numbers);
  return s;
}

Steadiness steadiness_create(Solver *solver, const char *name, bool with_fields) {
  const int fields = with_fields ? setup_transported_fields(solver->setup) : 0;
  const Steadiness s = {solver, g_new(SteadySample, solver->setup->hierarchy.count), name,
                        fields ? AT_FIELDS + (size_t)fields : AT_FLUID};
  FOR_EACH_LATTICE(lattice, solver) s.samples[lattice_index(lattice)] = sample_create(lattice, s.width);
  return s;
}

void steadiness_free(Steadiness *s) {
  for (int i = 0; s->solver && i < s->solver->setup->hierarchy.count; i++) {
    g_free(s->samples[i].now);
    g_free(s->samples[i].before);
  }
  g_free(s->samples);
  *s = (Steadiness){0};
}

static void take_channels(SteadySample *s, size_t width, Channels channels, size_t first) {
  Device *device = s->lattice->device;
  const size_t own = cell_set_size(&s->region.own), count = (size_t)channels.count;
  const size_t scalar_bytes = numerics_scalar_bytes(&s->lattice->grid->numerics);
  const ObserveArguments a = {
      .view = lattice_view(s->lattice), .cells = s->region.own, .channels = channels, .out = device->scratch};
  s->lattice->kernels->evaluate(device->main, own, &a);
  device_download(device, s->scalars, device->scratch, count * own * scalar_bytes);
  for (size_t place = 0; place < own; place++) {
    int point[3];
    double *numbers = s->now + width * region_locate(&s->region, place, point) + first;
    region_cell(&s->region, point, point);
    for (size_t k = 0; k < count && grid_has_leaf(s->lattice->grid->voxels.grid, point); k++) {
      const double value = scalar_at(s->scalars, scalar_bytes, count * place + k);
      numbers[k] = first == AT_FLUID ? 1 - value : value;
    }
  }
}

static void take_sample(SteadySample *s, size_t width) {
  const size_t bytes = width * region_points(&s->region) * sizeof *s->now;
  memset(s->now, 0, bytes);
  take_channels(s, width, channels_of(SCALAR_VELOCITY, 3), 0);
  if (width > AT_FLUID) take_channels(s, width, channels_of(SCALAR_SOLID, 1), AT_FLUID);
  for (size_t k = AT_FIELDS; k < width; k++)
    take_channels(s, width, field_channels(&s->lattice->solver->setup->fields[k - AT_FIELDS]), k);
  world_merge(s->lattice->grid->world, s->now, bytes);
}

static double point_volume(const SteadySample *s) {
  return pow(s->region.step[0], s->lattice->grid->c->dimensions) * numerics_cell_share(&s->lattice->grid->numerics);
}

/* Returns the RMS change of a transported field, divided by its range. */
static double field_change(const Steadiness *steadiness, size_t number) {
  const size_t width = steadiness->width;
  double change = 0, volume = 0, least = INFINITY, most = -INFINITY;
  for (const SteadySample *s = steadiness->samples;
       s < steadiness->samples + steadiness->solver->setup->hierarchy.count; s++)
    for (size_t i = 0; i < width * region_points(&s->region); i += width) {
      if (s->now[i + AT_FLUID] == 0) continue;
      change += point_volume(s) * pow(s->now[i + number] - s->before[i + number], 2);
      volume += point_volume(s);
      least = MIN(least, s->now[i + number]);
      most = MAX(most, s->now[i + number]);
    }
  return change == 0 ? 0
                     : sqrt(change / volume) /
                           MAX(most - least, steadiness->solver->setup->fields[number - AT_FIELDS].least_range);
}

double steadiness_change(Steadiness *steadiness) {
  /* A resumed run may test the same step again. */
  const bool is_later = steadiness->now_step < solver_step(steadiness->solver);
  if (is_later) steadiness->before_step = steadiness->now_step;
  steadiness->now_step = solver_step(steadiness->solver);
  double change = 0, norm = 0;
  FOR_EACH_LATTICE(lattice, steadiness->solver) {
    SteadySample *s = &steadiness->samples[lattice_index(lattice)];
    const size_t width = steadiness->width, numbers = width * region_points(&s->region);
    const double volume = point_volume(s);
    if (is_later) memcpy(s->before, s->now, numbers * sizeof *s->now);
    take_sample(s, width);
    for (size_t i = 0; i < numbers; i++) {
      if (i % width >= AT_FLUID) continue;
      change += volume * (s->now[i] - s->before[i]) * (s->now[i] - s->before[i]);
      norm += volume * s->now[i] * s->now[i];
    }
  }
  double worst = change == 0 ? 0 : sqrt(change / norm);
  for (size_t number = AT_FIELDS; number < steadiness->width; number++)
    worst = MAX(worst, field_change(steadiness, number));
  return worst;
}

void steadiness_archive(Steadiness *s, Archive *archive) {
  if (!s->solver) return;
  g_autofree char *now = g_strconcat(s->name, " now", NULL), *before = g_strconcat(s->name, " before", NULL);
  if (archive_loads(archive) &&
      archive_records(archive, now, s->width * sizeof(double)) != region_points(&s->samples->region))
    return;
  archive_count(archive, now, &s->now_step, solver_step(s->solver));
  archive_count(archive, before, &s->before_step, solver_step(s->solver));
  for (int i = 0; i < s->solver->setup->hierarchy.count; i++) {
    const size_t points = region_points(&s->samples[i].region);
    archive_enter_grid(archive, i);
    archive_replicated(archive, now, s->width * sizeof(double), points, s->samples[i].now);
    archive_replicated(archive, before, s->width * sizeof(double), points, s->samples[i].before);
  }
  archive_enter_grid(archive, 0);
}
