#include "solver/coupling.h"

#include "solver/lending.h"
#include "solver/sums.h"

/* A Filling, on the device. */
typedef struct {
  Lending lending;
  const Donor *donors;
  const Target *targets;
  const Family *families;
} Filler;

struct Coupling {
  Filler fine, coarse;
  const uint32_t *rim;
};

static const void *upload(Solver *s, const GArray *array) {
  return device_upload(s->device, array->data, (size_t)array->len * g_array_get_element_size((GArray *)array));
}

static Filler filler_create(Solver *s, const Filling *filling) {
  return (Filler){lending_create(s->device, s->setup, &filling->loans), upload(s, filling->donors),
                  upload(s, filling->targets), upload(s, filling->families)};
}

Coupling *coupling_create(Solver *s) {
  const Interface *interface = &s->setup->interface;
  Coupling *c = g_new0(Coupling, 1);
  c->fine = filler_create(s, &interface->fine);
  c->coarse = filler_create(s, &interface->coarse);
  c->rim = upload(s, interface->rim);
  return c;
}

void coupling_free(Coupling *c) {
  if (!c) return;
  lending_free(&c->fine.lending);
  lending_free(&c->coarse.lending);
  g_free(c);
}

static void fill(Solver *filled, Solver *source, const Filling *filling, Filler *filler) {
  Stream stream = filled->device->main;
  CouplingArguments a = {solver_view(source),
                         filler->lending.samples,
                         filler->lending.cells,
                         filler->donors,
                         filler->targets,
                         filler->families,
                         number(filled->setup->numerics.units.spacing / source->setup->numerics.units.spacing)};
  source->kernels->sample_cells(stream, filling->loans.lent->len, &a);
  lending_exchange(&filler->lending, stream);
  a.view = solver_view(filled);
  filled->kernels->fill_from_children(stream, filling->families->len, &a);
  filled->kernels->fill_from_donors(stream, filling->donors->len - 1, &a);
  filled->storage->after_setting(filled);
}

void coupling_fill_ghosts(Solver *fine) {
  Solver *coarse = solver_parent(fine);
  Coupling *c = fine->coupling;
  const Interface *interface = &fine->setup->interface;
  const double excess = ldexp(fine->grids->balance.push, -coarse->setup->numerics.level);
  const CouplingArguments a = {.view = solver_view(coarse), .rim = c->rim, .excess = number(excess)};
  if (excess != 0) coarse->kernels->add_mass(coarse->device->main, interface->rim->len, &a);
  fill(coarse, fine, &interface->coarse, &c->coarse);
  fill(fine, coarse, &interface->fine, &c->fine);
}

bool coupling_balances_mass(const Solver *s) {
  const Case *c = s->setup->c;
  return s->setup->nest.count > 1 && !case_has_boundary(c, BOUNDARY_PRESSURE) &&
         !case_has_boundary(c, BOUNDARY_VELOCITY);
}

void coupling_balance_mass(Solver *s) {
  if (!coupling_balances_mass(s) || s->step % BALANCE_STEPS) return;
  double rim_volume = 0;
  FOR_EACH_GRID(fine, s)
    if (fine->coupling)
      rim_volume +=
          (double)fine->setup->interface.rim_count * numerics_cell_share(&solver_parent(fine)->setup->numerics);
  sums_gather_flow(s, TOTALS_FEEDBACK);
  const double excess = sums_take_flow(s, TOTALS_FEEDBACK).excess;
  if (s->step == 0) s->balance.start = excess;
  if (rim_volume > 0)
    feedback_correct(&s->balance, (s->balance.start - excess) * setup_census(s->setup).fluid_volume / rim_volume,
                     BALANCE_STEPS);
}
