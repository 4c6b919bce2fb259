#include "solver/level_coupling.h"

typedef struct {
  GhostFill fill;
  RemoteBuffer states; /* the interface states of the cells that the ghost cells are filled from */
} Direction;

struct Coupling {
  Direction to_fine, to_coarse;
  const uint32_t *interface_cells;
};

static Direction create_direction(Lattice *to, Lattice *from, const GhostPlan *plan) {
  const Numerics *n = &to->grid->numerics;
  const GhostFill fill = {.to = to,
                          .from = from,
                          .to_fine = lattice_parent(to) == from,
                          .plan = plan,
                          .donors = device_upload_array(to->device, plan->donors),
                          .targets = device_upload_array(to->device, plan->targets),
                          .restrictions = device_upload_array(to->device, plan->restrictions),
                          .cell_ratio = number(n->units.spacing / from->grid->numerics.units.spacing)};
  return (Direction){fill, lattice_remote_buffer(to, &plan->remote, numerics_moments(n))};
}

Coupling *coupling_create(Lattice *fine) {
  const Interface *interface = &fine->grid->interface;
  Coupling *coupling = g_new0(Coupling, 1);
  coupling->to_fine = create_direction(fine, lattice_parent(fine), &interface->fine);
  coupling->to_coarse = create_direction(lattice_parent(fine), fine, &interface->coarse);
  coupling->interface_cells = device_upload_array(fine->device, interface->interface_cells);
  return coupling;
}

void coupling_free(Coupling *coupling) {
  if (!coupling) return;
  remote_buffer_free(&coupling->to_fine.states);
  remote_buffer_free(&coupling->to_coarse.states);
  g_free(coupling);
}

static void fill_ghosts(Direction *direction) {
  const GhostFill *fill = &direction->fill;
  Lattice *to = fill->to;
  Stream stream = to->device->main;
  CouplingArguments a = {
      lattice_view(fill->from), direction->states.packed, direction->states.cells, fill->donors, fill->targets,
      fill->restrictions,       fill->cell_ratio};
  if (!to->solver->frozen.since) {
    to->kernels->pack_interface_cells(stream, fill->plan->remote.send_list->len, &a);
    remote_buffer_exchange(&direction->states, stream);
  }
  FOR_EACH_USED_MODEL(row, to->grid)
    if (models[row]->before_ghosts) models[row]->before_ghosts(fill);
  a.view = lattice_view(to);
  if (!to->solver->frozen.since) {
    to->kernels->fill_from_children(stream, fill->plan->restrictions->len, &a);
    to->kernels->fill_from_donors(stream, fill->plan->donors->len - 1, &a);
  }
  FOR_EACH_USED_MODEL(row, to->grid)
    if (models[row]->after_ghosts) models[row]->after_ghosts(fill);
}

void coupling_fill_scalars(const GhostFill *fill, RemoteBuffer *buffer, void *from, void *to) {
  const Device *device = fill->to->device;
  const uint8_t width = buffer->packed.width[0];
  const TransferArguments packing = {
      {{{from}, {width}, 1}}, 1, buffer->cells, .buffer = buffer->packed.column[0], .item_bytes = width};
  device->backend->transfer(device->main, fill->plan->remote.send_list->len, &packing);
  remote_buffer_exchange(buffer, device->main);
  const CouplingArguments a = {.packed = buffer->packed,
                               .donors = fill->donors,
                               .targets = fill->targets,
                               .restrictions = fill->restrictions,
                               .field = to};
  fill->to->kernels->scalars_from_children(device->main, fill->plan->restrictions->len, &a);
  fill->to->kernels->scalars_from_donors(device->main, fill->plan->donors->len - 1, &a);
}

/* Applies the source of controls/mass_balance.c to the coarse cells along the interface. */
static void add_mass(Lattice *fine, Lattice *coarse) {
  if (!case_is_closed(fine->grid->c) || fine->solver->frozen.since) return;
  const CouplingArguments a = {.view = lattice_view(coarse), .interface_cells = fine->coupling->interface_cells};
  coarse->kernels->add_mass(coarse->device->main, fine->grid->interface.interface_cells->len, &a);
}

void coupling_fill_ghosts(Lattice *fine) {
  Lattice *coarse = lattice_parent(fine);
  add_mass(fine, coarse);
  FOR_EACH_USED_MODEL(row, fine->grid)
    if (models[row]->reflux) models[row]->reflux(fine, coarse);
  fill_ghosts(&fine->coupling->to_coarse);
  fill_ghosts(&fine->coupling->to_fine);
}
