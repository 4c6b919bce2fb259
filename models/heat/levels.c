#include "models/heat/levels.h"

void heat_levels_create(Lattice *fine) {
  if (!lattice_parent(fine)) return;
  Advection *a = advection_of(fine);
  const AdvectionPlan *plan = heat_plan_of(fine->grid);
  const int columns = 1 + plan->advected.count;
  a->to_fine = lattice_remote_buffer(fine, &fine->grid->interface.fine.remote, columns);
  a->to_coarse = lattice_remote_buffer(fine, &fine->grid->interface.coarse.remote, columns);
  a->flux_register = lattice_remote_buffer(fine, &plan->flux_register, columns);
  a->reflux_cells = device_upload_array(fine->device, plan->reflux_cells);
  a->faces = device_upload(fine->device, plan->faces, plan->flux_register.send_list->len);
}

void heat_levels_free(Lattice *fine) {
  Advection *a = advection_of(fine);
  remote_buffer_free(&a->to_fine);
  remote_buffer_free(&a->to_coarse);
  remote_buffer_free(&a->flux_register);
}

/* Returns the arguments for a kernel on the grid `on`, fine or coarse, with the fine grid's flux register. */
static RefluxArguments reflux_arguments(const Lattice *fine, const Lattice *on) {
  const Advection *a = advection_of(fine);
  return (RefluxArguments){{advection_view(on), a->flux_register.packed, a->flux_register.cells},
                           a->faces,
                           a->reflux_cells,
                           advection_arguments(on).next};
}

/* The register sums the two fine steps that make one coarse step. */
void heat_register_fluxes(Lattice *fine) {
  if (!lattice_parent(fine)) return;
  const Advection *a = advection_of(fine);
  const RefluxArguments arguments = reflux_arguments(fine, fine);
  Stream stream = fine->device->main;
  if (fine->step / solver_stride(fine->solver) % 2 == 0)
    fine->device->backend->zero(stream, a->flux_register.packed.column[0], a->flux_register.bytes);
  a->kernels->register_fluxes(stream, heat_plan_of(fine->grid)->flux_register.send_list->len, &arguments);
}

void heat_reflux(Lattice *fine, Lattice *coarse) {
  Advection *a = advection_of(fine);
  const RefluxArguments arguments = reflux_arguments(fine, coarse);
  remote_buffer_exchange(&a->flux_register, fine->device->main);
  a->kernels->reflux(fine->device->main, heat_plan_of(fine->grid)->reflux_cells->len, &arguments);
}

static RemoteBuffer *buffer_of(const GhostFill *fill) {
  return fill->to_fine ? &advection_of(fill->to)->to_fine : &advection_of(fill->from)->to_coarse;
}

static void fill_ghosts(const GhostFill *fill) {
  const AdvectionKernels *kernels = advection_of(fill->to)->kernels;
  const GhostArguments a = {advection_view(fill->to), buffer_of(fill)->packed, NULL, fill->donors, fill->targets,
                            fill->restrictions,       fill->cell_ratio};
  kernels->fill_from_children(fill->to->device->main, fill->plan->restrictions->len, &a);
  kernels->fill_from_donors(fill->to->device->main, fill->plan->donors->len - 1, &a);
}

/* With buoyancy the ghost cells are filled twice. The flow's ghost cells need the temperature first, and the scalars'
 * fluxes then need the flow. */
void heat_before_ghosts(const GhostFill *fill) {
  RemoteBuffer *buffer = buffer_of(fill);
  Stream stream = fill->from->device->main;
  const GhostArguments a = {advection_view(fill->from), buffer->packed, buffer->cells};
  advection_of(fill->from)->kernels->pack_interface_cells(stream, fill->plan->remote.send_list->len, &a);
  remote_buffer_exchange(buffer, stream);
  if (fill->to->grid->features & FEATURE_BUOYANCY) fill_ghosts(fill);
}

void heat_after_ghosts(const GhostFill *fill) {
  fill_ghosts(fill);
  advection_exchange(fill->to);
}
