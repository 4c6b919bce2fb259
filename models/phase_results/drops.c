#include "models/phase_results/drops.h"

enum { PASSES = 12 }; /* even; along a diagonal they reach 7 cells */

static size_t column_bytes(const Lattice *lattice) {
  return lattice->grid->voxels.block.length * numerics_scalar_bytes(&lattice->grid->numerics);
}

static Columns columns_of(const Lattice *lattice, void *column) {
  return (Columns){{column}, {(uint8_t)numerics_scalar_bytes(&lattice->grid->numerics)}, 1};
}

static bool lists_drops(const Case *c) {
  for (guint i = 0; i < c->outputs->len; i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    if (spec->type == OUTPUT_CLUSTERS && !g_ascii_strcasecmp(spec->above.quantity, c->needs.phase)) return true;
  }
  return false;
}

Drops drops_create(Lattice *lattice, const PhaseKernels *kernels) {
  if (!lists_drops(lattice->grid->c)) return (Drops){0};
  void *amounts = device_allocate(lattice->device, MEMORY_DEVICE, column_bytes(lattice));
  const Columns columns = columns_of(lattice, amounts);
  device_need_scratch(lattice->device, 2 * column_bytes(lattice));
  return (Drops){kernels, amounts, lattice_halo_create(lattice, &columns, 1)};
}

/* Queues a kernel that writes `a->out`, and fills the halo of that. */
static void update(const Drops *drops, const Lattice *lattice, void (*kernel)(Stream, size_t, const DropArguments *),
                   const DropArguments *a) {
  const Columns columns = columns_of(lattice, a->out);
  kernel(lattice->device->main, block_cells(&a->view.block), a);
  communicator_exchange(drops->halo, lattice->device->main, &columns);
}

const void *drops_gather(const Drops *drops, Lattice *lattice, double threshold) {
  void *copies[2] = {drops->amounts, lattice->device->scratch},
       *ways = lattice->device->scratch + column_bytes(lattice);
  DropArguments a = {lattice_view(lattice), threshold, .ways = ways, .out = copies[0]};
  a.in = a.view.model_fields[PHASE_FIELD].values;
  update(drops, lattice, drops->kernels->copy_shares, &a);
  a.in = copies[0];
  a.out = ways;
  update(drops, lattice, drops->kernels->find_ways, &a);
  for (int pass = 0; pass < PASSES; pass++) {
    a.in = copies[pass % 2];
    a.out = copies[!(pass % 2)];
    update(drops, lattice, drops->kernels->pass_on, &a);
  }
  return drops->amounts;
}
