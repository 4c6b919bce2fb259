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
  const Crossing *fine_crossings, *coarse_crossings;
  double repayment;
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
  c->fine_crossings = upload(s, interface->fine_crossings);
  c->coarse_crossings = upload(s, interface->coarse_crossings);
  return c;
}

void coupling_free(Coupling *c) {
  if (!c) return;
  lending_free(&c->fine.lending);
  lending_free(&c->coarse.lending);
  g_free(c);
}

void coupling_count_crossings(Solver *fine, Solver *s) {
  const Interface *interface = &fine->setup->interface;
  const CouplingArguments a = {.view = solver_view(s),
                               .crossings =
                                   s == fine ? fine->coupling->fine_crossings : fine->coupling->coarse_crossings,
                               .totals = &fine->totals[s == fine ? TOTALS_FINE_CROSSING : TOTALS_COARSE_CROSSING]};
  s->kernels->sum_crossings(s->device->main, (s == fine ? interface->fine_crossings : interface->coarse_crossings)->len,
                            &a);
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
  const CouplingArguments a = {
      .view = solver_view(coarse), .crossings = c->coarse_crossings, .excess = number(c->repayment)};
  coarse->kernels->add_mass(coarse->device->main, interface->own_rim, &a);
  fill(coarse, fine, &interface->coarse, &c->coarse);
  fill(fine, coarse, &interface->fine, &c->fine);
}

void coupling_settle(Solver *fine) {
  if (!fine->setup->interface.rim) return;
  const Numerics *n = &fine->setup->numerics;
  const Totals gained = sums_take_totals(fine, TOTALS_FINE_CROSSING),
               lost = sums_take_totals(fine, TOTALS_COARSE_CROSSING);
  const double owed = totals_value(&lost, 0) - ldexp(totals_value(&gained, 0), -n->units.dimensions);
  fine->coupling->repayment = owed / ldexp(SETTLING_STEPS, n->level - 1) / (double)fine->setup->interface.rim;
}

double *coupling_repayment(Solver *fine) { return &fine->coupling->repayment; }
