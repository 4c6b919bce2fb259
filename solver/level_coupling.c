#include "solver/level_coupling.h"

#include "comm/remote_buffer.h"
#include "models/heat/model.h"
#include "solver/reductions.h"

/* A Filling, on the device. */
typedef struct {
  RemoteBuffer buffer, advected;
  const Donor *donors;
  const Target *targets;
  const Restriction *restrictions;
} DeviceGhostPlan;

struct Coupling {
  DeviceGhostPlan fine, coarse;
  const uint32_t *interface_cells;
  RemoteBuffer flux_register; /* the rest is for the advected quantities */
  const RefluxCell *reflux_cells;
  const uint8_t *faces;
};

static RemoteBuffer advected_buffer(Solver *s, const RemoteCells *remote) {
  return s->advection ? remote_buffer_create(s->device, s->setup, remote, 1 + s->setup->numerics.advected.count)
                      : (RemoteBuffer){0};
}

static DeviceGhostPlan upload_ghost_plan(Solver *s, const GhostPlan *ghost_plan) {
  DeviceGhostPlan on_device = {.donors = device_upload_array(s->device, ghost_plan->donors),
                               .targets = device_upload_array(s->device, ghost_plan->targets),
                               .restrictions = device_upload_array(s->device, ghost_plan->restrictions)};
  on_device.buffer =
      remote_buffer_create(s->device, s->setup, &ghost_plan->remote, numerics_moments(&s->setup->numerics));
  on_device.advected = advected_buffer(s, &ghost_plan->remote);
  return on_device;
}

Coupling *coupling_create(Solver *s) {
  const Interface *interface = &s->setup->interface;
  Coupling *c = g_new0(Coupling, 1);
  c->fine = upload_ghost_plan(s, &interface->fine);
  c->coarse = upload_ghost_plan(s, &interface->coarse);
  c->interface_cells = device_upload_array(s->device, interface->interface_cells);
  if (!s->advection) return c;
  const AdvectionPlan *plan = &s->setup->advection;
  c->flux_register = advected_buffer(s, &plan->flux_register);
  c->reflux_cells = device_upload_array(s->device, plan->reflux_cells);
  c->faces = device_upload(s->device, plan->faces, plan->flux_register.send_list->len);
  return c;
}

void coupling_free(Coupling *c) {
  if (!c) return;
  RemoteBuffer *all[] = {&c->fine.buffer, &c->fine.advected, &c->coarse.buffer, &c->coarse.advected, &c->flux_register};
  for (size_t i = 0; i < G_N_ELEMENTS(all); i++) remote_buffer_free(all[i]);
  g_free(c);
}

static void fill_advected(Solver *filled, const GhostPlan *ghost_plan, const DeviceGhostPlan *on_device,
                          CouplingArguments a) {
  a.packed = on_device->advected.packed;
  filled->kernels->advection.fill_from_children(filled->device->main, ghost_plan->restrictions->len, &a);
  filled->kernels->advection.fill_from_donors(filled->device->main, ghost_plan->donors->len - 1, &a);
}

/* The flow's ghosts need their temperature for its buoyancy, and the advected fluxes need the flow. */
static void fill(Solver *filled, Solver *source, const GhostPlan *ghost_plan, DeviceGhostPlan *on_device) {
  Stream stream = filled->device->main;
  CouplingArguments a = {solver_view(source),
                         on_device->buffer.packed,
                         on_device->buffer.cells,
                         on_device->donors,
                         on_device->targets,
                         on_device->restrictions,
                         number(filled->setup->numerics.units.spacing / source->setup->numerics.units.spacing)};
  source->kernels->pack_interface_cells(stream, ghost_plan->remote.send_list->len, &a);
  remote_buffer_exchange(&on_device->buffer, stream);
  if (source->advection) {
    const CouplingArguments advected = {a.view, on_device->advected.packed, on_device->advected.cells};
    source->kernels->advection.pack_interface_cells(stream, ghost_plan->remote.send_list->len, &advected);
    remote_buffer_exchange(&on_device->advected, stream);
  }
  a.view = solver_view(filled);
  if (a.view.features & FEATURE_BUOYANCY) fill_advected(filled, ghost_plan, on_device, a);
  filled->kernels->fill_from_children(stream, ghost_plan->restrictions->len, &a);
  filled->kernels->fill_from_donors(stream, ghost_plan->donors->len - 1, &a);
  filled->storage->after_setting(filled);
  if (!filled->advection) return;
  fill_advected(filled, ghost_plan, on_device, a);
  advection_exchange(filled);
}

static RefluxArguments reflux_arguments(const Coupling *c, const Solver *s) {
  return (RefluxArguments){{solver_view(s), c->flux_register.packed, c->flux_register.cells},
                           c->faces,
                           c->reflux_cells,
                           advection_before(s)};
}

void coupling_register_fluxes(Solver *fine) {
  if (!fine->advection) return;
  const RemoteBuffer *flux_register = &fine->coupling->flux_register;
  const RefluxArguments a = reflux_arguments(fine->coupling, fine);
  if (fine->step % 2 == 0)
    fine->device->backend->zero(fine->device->main, flux_register->packed.column[0], flux_register->bytes);
  fine->kernels->advection.register_fluxes(fine->device->main, fine->setup->advection.flux_register.send_list->len, &a);
}

static void reflux(Solver *fine, Solver *coarse) {
  const RefluxArguments a = reflux_arguments(fine->coupling, coarse);
  remote_buffer_exchange(&fine->coupling->flux_register, fine->device->main);
  coarse->kernels->advection.reflux(fine->device->main, fine->setup->advection.reflux_cells->len, &a);
}

void coupling_fill_ghosts(Solver *fine) {
  Solver *coarse = solver_parent(fine);
  Coupling *c = fine->coupling;
  const Interface *interface = &fine->setup->interface;
  const double excess = ldexp(fine->grids->balance.push, -coarse->setup->numerics.level);
  const CouplingArguments a = {
      .view = solver_view(coarse), .interface_cells = c->interface_cells, .excess = number(excess)};
  if (excess != 0) coarse->kernels->add_mass(coarse->device->main, interface->interface_cells->len, &a);
  if (fine->advection) reflux(fine, coarse);
  fill(coarse, fine, &interface->coarse, &c->coarse);
  fill(fine, coarse, &interface->fine, &c->fine);
}

bool coupling_balances_mass(const Solver *s) { return s->setup->hierarchy.count > 1 && case_is_closed(s->setup->c); }

void coupling_balance_mass(Solver *s) {
  if (!coupling_balances_mass(s) || s->step % BALANCE_STEPS) return;
  double interface_volume = 0;
  FOR_EACH_GRID(fine, s)
    if (fine->coupling)
      interface_volume +=
          (double)fine->setup->interface.cell_count * numerics_cell_share(&solver_parent(fine)->setup->numerics);
  sums_gather_flow(s, TOTALS_FEEDBACK);
  const double excess = sums_take_flow(s, TOTALS_FEEDBACK).excess;
  if (s->step == 0) s->balance.start = excess;
  if (interface_volume > 0)
    feedback_correct(&s->balance,
                     (s->balance.start - excess) * setup_cell_counts(s->setup).fluid_volume / interface_volume,
                     BALANCE_STEPS);
}
