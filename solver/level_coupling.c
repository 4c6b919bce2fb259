#include "solver/level_coupling.h"

#include "comm/remote_buffer.h"
#include "models/heat/model.h"
#include "solver/reductions.h"

/* A Filling, on the device. */
typedef struct {
  Lending lending, advected;
  const Donor *donors;
  const Target *targets;
  const Family *families;
} Filler;

struct Coupling {
  Filler fine, coarse;
  const uint32_t *rim;
  Lending crossings; /* the rest is for the advected quantities */
  const Seam *seams;
  const uint8_t *faces;
};

static Lending advected_lending(Solver *s, const Loans *loans) {
  return s->advection ? lending_create(s->device, s->setup, loans, 1 + s->setup->numerics.advected.count)
                      : (Lending){0};
}

static Filler filler_create(Solver *s, const Filling *filling) {
  Filler filler = {.donors = device_upload_array(s->device, filling->donors),
                   .targets = device_upload_array(s->device, filling->targets),
                   .families = device_upload_array(s->device, filling->families)};
  filler.lending = lending_create(s->device, s->setup, &filling->loans, numerics_moments(&s->setup->numerics));
  filler.advected = advected_lending(s, &filling->loans);
  return filler;
}

Coupling *coupling_create(Solver *s) {
  const Interface *interface = &s->setup->interface;
  Coupling *c = g_new0(Coupling, 1);
  c->fine = filler_create(s, &interface->fine);
  c->coarse = filler_create(s, &interface->coarse);
  c->rim = device_upload_array(s->device, interface->rim);
  if (!s->advection) return c;
  const AdvectionPlan *plan = &s->setup->advection;
  c->crossings = advected_lending(s, &plan->crossings);
  c->seams = device_upload_array(s->device, plan->seams);
  c->faces = device_upload(s->device, plan->faces, plan->crossings.lent->len);
  return c;
}

void coupling_free(Coupling *c) {
  if (!c) return;
  Lending *all[] = {&c->fine.lending, &c->fine.advected, &c->coarse.lending, &c->coarse.advected, &c->crossings};
  for (size_t i = 0; i < G_N_ELEMENTS(all); i++) lending_free(all[i]);
  g_free(c);
}

static void fill_advected(Solver *filled, const Filling *filling, const Filler *filler, CouplingArguments a) {
  a.samples = filler->advected.samples;
  filled->kernels->advection.fill_from_children(filled->device->main, filling->families->len, &a);
  filled->kernels->advection.fill_from_donors(filled->device->main, filling->donors->len - 1, &a);
}

/* The flow's ghosts need their temperature for its buoyancy, and the advected fluxes need the flow. */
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
  if (source->advection) {
    const CouplingArguments advected = {a.view, filler->advected.samples, filler->advected.cells};
    source->kernels->advection.sample_cells(stream, filling->loans.lent->len, &advected);
    lending_exchange(&filler->advected, stream);
  }
  a.view = solver_view(filled);
  if (a.view.features & FEATURE_BUOYANCY) fill_advected(filled, filling, filler, a);
  filled->kernels->fill_from_children(stream, filling->families->len, &a);
  filled->kernels->fill_from_donors(stream, filling->donors->len - 1, &a);
  filled->storage->after_setting(filled);
  if (!filled->advection) return;
  fill_advected(filled, filling, filler, a);
  advection_exchange(filled);
}

static SeamArguments seam_arguments(const Coupling *c, const Solver *s) {
  return (SeamArguments){
      {solver_view(s), c->crossings.samples, c->crossings.cells}, c->faces, c->seams, advection_before(s)};
}

void coupling_count_crossings(Solver *fine) {
  if (!fine->advection) return;
  const Lending *crossings = &fine->coupling->crossings;
  const SeamArguments a = seam_arguments(fine->coupling, fine);
  if (fine->step % 2 == 0)
    fine->device->backend->zero(fine->device->main, crossings->samples.column[0], crossings->bytes);
  fine->kernels->advection.count_crossings(fine->device->main, fine->setup->advection.crossings.lent->len, &a);
}

static void mend_seams(Solver *fine, Solver *coarse) {
  const SeamArguments a = seam_arguments(fine->coupling, coarse);
  lending_exchange(&fine->coupling->crossings, fine->device->main);
  coarse->kernels->advection.mend_seams(fine->device->main, fine->setup->advection.seams->len, &a);
}

void coupling_fill_ghosts(Solver *fine) {
  Solver *coarse = solver_parent(fine);
  Coupling *c = fine->coupling;
  const Interface *interface = &fine->setup->interface;
  const double excess = ldexp(fine->grids->balance.push, -coarse->setup->numerics.level);
  const CouplingArguments a = {.view = solver_view(coarse), .rim = c->rim, .excess = number(excess)};
  if (excess != 0) coarse->kernels->add_mass(coarse->device->main, interface->rim->len, &a);
  if (fine->advection) mend_seams(fine, coarse);
  fill(coarse, fine, &interface->coarse, &c->coarse);
  fill(fine, coarse, &interface->fine, &c->fine);
}

bool coupling_balances_mass(const Solver *s) { return s->setup->nest.count > 1 && case_is_closed(s->setup->c); }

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
