#include "models/liquid/start.h"

#include "models/liquid/bubbles.h"
#include "setup/fill.h"
#include "solver/initial.h"

enum { SETTLING_DEPTHS = 16, DAMPING_STEPS = 2, LEAST_DEPTH = 8 };

static void pour(Lattice *lattice) {
  const Voxels *voxels = &lattice->grid->voxels;
  const size_t cells = voxels->block.length;
  const LiquidArguments *a = liquid_arguments(lattice);
  Device *device = lattice->device;
  g_autofree float *fill = fill_of_region(lattice->grid, &case_liquid(lattice->grid->c)->where);
  g_autofree uint8_t *kinds = g_malloc0(cells);
  if (a->view.covered) device_download(device, kinds, a->view.covered, cells);
  for (size_t cell = 0; cell < cells; cell++) {
    if (kinds[cell] || !mask_is_fluid(voxels->mask[cell])) fill[cell] = 0;
    kinds[cell] = kinds[cell] ? KIND_COVERED : KIND_GAS;
  }
  device->backend->copy(device->main, a->fill, fill, cells * sizeof *fill);
  device->backend->copy(device->main, a->wet.kind, kinds, cells);
  device->backend->zero(device->main, a->wet.bubble, cells * sizeof(uint16_t));
  liquid_exchange_surface(lattice);
  liquid_of(lattice)->kernels->classify(device->main, cells, a);
  liquid_exchange_surface(lattice);
}

static void damp(Lattice *lattice, double factor) {
  LiquidArguments *a = liquid_arguments(lattice);
  a->factor = (float)factor;
  liquid_of(lattice)->kernels->damp(lattice->device->main, a->view.block.length, a);
}

/* A liquid that is let go from rest has a pressure that obeys Laplace's equation. It is hydrostatic only in a level
 * pool. So the liquid is stepped with its surface held, and with a drag that damps its deepest sound wave critically.
 * The pressure is then kept, and the motion dropped. */
static void settle(Lattice *lattice, Error *error) {
  const Liquid *liquid = liquid_of(lattice);
  const size_t cells = lattice->grid->voxels.block.length;
  const double depth = MAX(case_liquid(lattice->grid->c)->depth / lattice->grid->numerics.units.spacing, LEAST_DEPTH);
  const double drag = G_PI / (sqrt(3) * depth);
  Stream stream = lattice->device->main;
  liquid_arguments(lattice)->settles = true;
  damp(lattice, 0);
  liquid_regroup(lattice, false);
  liquid_list_cells(lattice);
  for (int64_t step = 1; step <= 2 * (int64_t)(SETTLING_DEPTHS * depth / 2); step++) {
    communicator_exchange(lattice->halo, stream, &liquid_arguments(lattice)->view.state);
    liquid_stream(lattice);
    bubbles_compress(lattice);
    lattice->phase = !lattice->phase;
    if (step % DAMPING_STEPS == 0) damp(lattice, exp(-drag * DAMPING_STEPS));
  }
  liquid->kernels->keep_pressure(stream, cells, liquid_arguments(lattice));
  initial_set(lattice, error);
  liquid->kernels->add_pressure(stream, cells, liquid_arguments(lattice));
  liquid_arguments(lattice)->settles = false;
}

void liquid_start(Lattice *lattice, bool resumed, Error *error) {
  Liquid *liquid = liquid_of(lattice);
  const Device *device = lattice->device;
  device->backend->zero(device->main, liquid->arguments.spare, SPARE_SLOTS * sizeof(uint64_t));
  const Columns roles = {{(char *)lattice->wet.role}, {1}, 1};
  device->backend->copy(device->main, lattice->wet.role, liquid_plan_of(lattice->grid)->roles,
                        lattice->grid->voxels.block.length);
  communicator_exchange(liquid->kinds_halo, device->main, &roles);
  if (!resumed) {
    liquid->bubbles.count = 1;
    pour(lattice);
    if (case_liquid(lattice->grid->c)->traps_gas) bubbles_find(lattice);
    settle(lattice, error);
    const Totals surplus = liquid_sum_surplus(lattice);
    liquid->saved.spare = 0;
    liquid->saved.compression = totals_value(&surplus, SURPLUS_MASS);
  }
  bubbles_upload(lattice);
  liquid_exchange_surface(lattice);
  liquid->kernels->clear_gas(device->main, lattice->grid->voxels.block.length, liquid_arguments(lattice));
  liquid_regroup(lattice, false);
}
