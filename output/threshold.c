#include "output/threshold.h"

enum { WINDOW_CELLS = 1 << 21 };

static void lay_out(Threshold *threshold, const Output *output, uintptr_t cursor) {
  const Utilities *utilities = output->lattice->device->backend->utilities;
  threshold->flags = scratch_take(&cursor, output->cell_count);
  threshold->device_row_counts = scratch_take(&cursor, threshold->rows * sizeof(uint32_t));
  threshold->list = scratch_take(&cursor, threshold->capacity * sizeof(uint32_t));
  threshold->found = scratch_take(&cursor, sizeof(uint32_t));
  threshold->utility_scratch = scratch_take(&cursor, utilities->scratch_bytes(UTILITY_COMPACT, output->cell_count));
  threshold->spare = cursor;
}

bool threshold_create(Threshold *threshold, Output *output, Error *error) {
  const Block *block = output_block(output);
  const OutputSpec *spec = output->spec;
  output->region = region_of_grid(block, 1);
  output->cells = output->region.own;
  output->cell_count = block_cells(block);
  if (!quantity_parse(&threshold->quantity, spec->above.quantity, AS_SCALAR, output->lattice->grid, &output->averages,
                      node_find(spec->is.node, "above.quantity"), error))
    return false;
  output->needs_gradients |= threshold->quantity.needs_gradients;
  threshold->rows = output->cell_count / (size_t)block->size[0];
  /* A ring made small for a test makes the windows small too. */
  const size_t window = output->ring_bytes ? output->ring_bytes / 64 : WINDOW_CELLS;
  threshold->capacity = CLAMP(window, (size_t)block->size[0], output->cell_count);
  threshold->row_counts = count_snapshot_create(output->lattice->device, threshold->rows);
  lay_out(threshold, output, 0);
  return true;
}

void threshold_mark(Threshold *threshold, const Output *output) {
  const Device *device = output->lattice->device;
  lay_out(threshold, output, (uintptr_t)device->scratch);
  ObserveArguments a = output_arguments(output, output->cells, &threshold->quantity);
  a.threshold = (output->spec->above.value - threshold->quantity.offset) / threshold->quantity.scale;
  a.lower_threshold = (-output->spec->above.value - threshold->quantity.offset) / threshold->quantity.scale;
  a.absolute = output->spec->above.absolute;
  a.out = threshold->flags;
  output->lattice->kernels->select(device->main, output->cell_count, &a);
  device->backend->labelling->count_rows(
      device->main, threshold->rows,
      &(LabelArguments){.block = a.view.block, .flags = threshold->flags, .row_counts = threshold->device_row_counts});
  count_snapshot_request(&threshold->row_counts, 0, threshold->device_row_counts, threshold->rows);
  threshold->next_row = threshold->first = threshold->count = 0;
}

bool threshold_next(Threshold *threshold, const Output *output) {
  const Device *device = output->lattice->device;
  const uint32_t *counts = count_snapshot_wait(&threshold->row_counts);
  const size_t first_row = threshold->next_row, length = (size_t)output->cells.count[0];
  threshold->first += threshold->count;
  for (threshold->count = 0;
       threshold->next_row < threshold->rows && threshold->count + counts[threshold->next_row] <= threshold->capacity;)
    threshold->count += counts[threshold->next_row++];
  if (!threshold->count) return false;
  device->backend->utilities->compact(device->main, threshold->flags + first_row * length, 1,
                                      (threshold->next_row - first_row) * length, (uint32_t)(first_row * length),
                                      threshold->list, threshold->found, threshold->utility_scratch);
  return true;
}
