#include "controls/opening_pressure.h"

#include "solver/reductions.h"

#define GAIN 0.5

void trims_create(Solver *s) {
  Trims *t = &s->trims;
  for (guint i = 0; i < s->setup->c->boundaries->len; i++) {
    const Boundary *b = case_boundary(s->setup->c, i);
    t->count += boundary_has_pressure_correction(s->setup->c, b);
    if (boundary_has_pressure_correction(s->setup->c, b) && t->steps != OPENING_CORRECTION_STEPS)
      t->steps = b->is_opening ? OPENING_CORRECTION_STEPS : FACE_CORRECTION_STEPS;
  }
  t->of = g_new0(double, t->count + 1);
  t->totals = device_allocate(s->device, MEMORY_DEVICE, (size_t)t->count * sizeof(Totals));
}

void trims_start(Solver *s) { memset(s->trims.of, 0, (size_t)s->trims.count * sizeof(double)); }

/* A face is trimmed more slowly than sound goes to and fro, so that its miss still damps the sound. */
static double gain_of(const Solver *s, const Boundary *b) {
  const int *cells = s->setup->numerics.cells;
  return b->is_opening ? GAIN : MIN(GAIN, s->trims.steps / (4 * sqrt(3) * MAX(cells[0], MAX(cells[1], cells[2]))));
}

void trims_correct(Solver *s) {
  const Setup *setup = s->setup;
  const size_t count = (size_t)s->trims.count;
  if (!count || s->step == 0 || s->step % s->trims.steps) return;
  LinkSumArguments a = {.view = solver_view(s), .totals = s->trims.totals};
  for (guint surface = 1; surface <= setup->c->boundaries->len; surface++) {
    if (!boundary_has_pressure_correction(setup->c, case_boundary(setup->c, surface - 1))) continue;
    a.links = s->links_by_surface + setup->surface_start[surface];
    s->kernels->sum_pressure_errors(s->device->main, setup->surface_start[surface + 1] - setup->surface_start[surface],
                                    &a);
    a.totals++;
  }
  g_autofree Totals *totals = sums_take_all(s, s->trims.totals, count);
  for (guint k = 0, i = 0; k < setup->c->boundaries->len; k++) {
    const Boundary *b = case_boundary(setup->c, k);
    if (!boundary_has_pressure_correction(setup->c, b)) continue;
    if (totals_value(&totals[i], WALL_WEIGHT) > 0)
      s->trims.of[i] -= gain_of(s, b) * totals_value(&totals[i], WALL_DENSITY) / totals_value(&totals[i], WALL_WEIGHT);
    i++;
  }
}

void trims_tabulate(const Solver *s, double *row) {
  for (int i = 0; i < s->trims.count; i++) row[s->windkessels.count + i] = s->trims.of[i];
}

void trims_keep(Solver *s, Archive *archive) {
  if (s->trims.count) archive_whole(archive, "trims", sizeof(double), (size_t)s->trims.count, s->trims.of);
}
