#include "output/threshold.h"

enum { WINDOW_CELLS = 1 << 21 };

static void lay_out(Threshold *s, const Output *output, uintptr_t cursor) {
  const Utilities *utilities = output->lattice->device->backend->utilities;
  s->flags = scratch_take(&cursor, output->cell_count);
  s->device_row_counts = scratch_take(&cursor, s->rows * sizeof(uint32_t));
  s->list = scratch_take(&cursor, s->capacity * sizeof(uint32_t));
  s->found = scratch_take(&cursor, sizeof(uint32_t));
  s->utility_scratch = scratch_take(&cursor, utilities->scratch_bytes(UTILITY_COMPACT, output->cell_count));
  s->spare = cursor;
}

bool threshold_create(Threshold *s, Output *output, Error *error) {
  const Block *block = output_block(output);
  const OutputSpec *spec = output->spec;
  output->region = region_of_grid(block, 1);
  output->cells = output->region.own;
  output->cell_count = block_cells(block);
  if (!quantity_parse(&s->quantity, spec->above.quantity, AS_SCALAR, output->lattice->grid, &output->averages,
                      node_find(spec->is.node, "above.quantity"), error))
    return false;
  output->needs_gradients |= s->quantity.needs_gradients;
  s->rows = output->cell_count / (size_t)block->size[0];
  /* A ring made small for a test makes the windows small too. */
  const size_t window = output->ring_bytes ? output->ring_bytes / 64 : WINDOW_CELLS;
  s->capacity = CLAMP(window, (size_t)block->size[0], output->cell_count);
  s->row_counts = count_snapshot_create(output->lattice->device, s->rows);
  lay_out(s, output, 0);
  return true;
}

void threshold_mark(Threshold *s, const Output *output) {
  const Device *device = output->lattice->device;
  lay_out(s, output, (uintptr_t)device->scratch);
  ObserveArguments a = output_arguments(output, output->cells, &s->quantity);
  a.threshold = (output->spec->above.value - s->quantity.offset) / s->quantity.scale;
  a.lower_threshold = (-output->spec->above.value - s->quantity.offset) / s->quantity.scale;
  a.absolute = output->spec->above.absolute;
  a.out = s->flags;
  output->lattice->kernels->select(device->main, output->cell_count, &a);
  device->backend->labelling->count_rows(
      device->main, s->rows,
      &(LabelArguments){.block = a.view.block, .flags = s->flags, .row_counts = s->device_row_counts});
  count_snapshot_request(&s->row_counts, 0, s->device_row_counts, s->rows);
  s->next_row = s->first = s->count = 0;
}

bool threshold_next(Threshold *s, const Output *output) {
  const Device *device = output->lattice->device;
  const uint32_t *counts = count_snapshot_wait(&s->row_counts);
  const size_t first_row = s->next_row, length = (size_t)output->cells.count[0];
  s->first += s->count;
  for (s->count = 0; s->next_row < s->rows && s->count + counts[s->next_row] <= s->capacity;)
    s->count += counts[s->next_row++];
  if (!s->count) return false;
  device->backend->utilities->compact(device->main, s->flags + first_row * length, 1,
                                      (s->next_row - first_row) * length, (uint32_t)(first_row * length), s->list,
                                      s->found, s->utility_scratch);
  return true;
}
