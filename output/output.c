#include "output/output.h"

ObserveArguments output_arguments(const Output *output, CellSet cells, const Quantity *quantity) {
  ObserveArguments a = {.view = lattice_view(output->lattice),
                        .velocity_halo = *output->velocity_halo,
                        .cells = cells,
                        .averages_by_item = output->cells.list,
                        .averages = output->averages,
                        .gradients = output->needs_gradients};
  if (output->spec->type == OUTPUT_SURFACE) a.patches = output->lattice->walls.patches;
  for (int q = 0; q < output->quantity_count && !a.solids.count && !output->samples; q++)
    a.solids = quantity_solids(&output->quantities[q], output->lattice);
  if (!quantity) return a;
  a.blanks_solids = output->spec->type == OUTPUT_PICTURE && !quantity_is_in_solids(quantity, output->lattice);
  a.channels = quantity->channels;
  for (int c = 0; c < a.channels.count && a.averages.samples == 0; c++) { /* before any sample, use the present value */
    Channel *channel = &a.channels.channel[c];
    if (statistic_is_value(channel->statistic)) channel->statistic = STATISTIC_NONE;
  }
  a.gradients = quantity->needs_gradients && a.channels.channel[0].statistic == STATISTIC_NONE;
  return a;
}

int64_t output_phase_step(const Output *output, int64_t step) {
  const Numerics *n = output_numerics(output);
  if (!(output->spec->phase.period > 0)) return INT64_MAX;
  const double period = MAX(1, output->spec->phase.period / n->units.time_step),
               at = output->spec->phase.at / n->units.time_step;
  step = MAX(step, n->average_from);
  const int64_t next = (int64_t)MIN(floor(at + period * ceil(((double)step - 0.5 - at) / period) + 0.5), 1e18);
  return MAX(step, next);
}

void output_submit(Output *output, void (*consume)(const Piece *, Writer *), int part, size_t first, size_t count) {
  async_writer_submit(output->async_writer,
                      (Piece){consume, output, solver_time(output->lattice->solver), part, first, count, NULL});
}

void output_call(Output *output, void (*consume)(const Piece *, Writer *), int part) {
  output_submit(output, consume, part, 0, 0);
}

void output_emit(Output *output, CellSet cells, size_t first, size_t count, const Quantity *quantity, int part,
                 void (*consume)(const Piece *, Writer *)) {
  const size_t scalar_bytes = numerics_scalar_bytes(output_numerics(output)),
               item_bytes = scalar_bytes * (size_t)quantity->channels.count;
  const size_t most = async_writer_piece_bytes(output->async_writer) / item_bytes;
  for (size_t done = 0; done < count; done += most) {
    const size_t items = MIN(most, count - done);
    ObserveArguments a = output_arguments(output, cells, quantity);
    if (cells.list)
      a.cells.list += done;
    else
      a.cells.offset += (uint32_t)done;
    if (a.averages_by_item && a.averages.values) a.averages.values = (char *)a.averages.values + done * scalar_bytes;
    a.out = async_writer_reserve(output->async_writer, items * item_bytes);
    output->lattice->kernels->evaluate(output->lattice->device->main, items, &a);
    output_submit(output, consume, part, first + done, items);
  }
}

void output_emit_copy(Output *output, const void *items, size_t item_bytes, size_t first, size_t count, int part,
                      void (*consume)(const Piece *, Writer *)) {
  const Device *device = output->lattice->device;
  const size_t most = async_writer_piece_bytes(output->async_writer) / item_bytes;
  for (size_t done = 0; done < count; done += most) {
    const size_t bytes = MIN(most, count - done) * item_bytes;
    device->backend->copy(device->main, async_writer_reserve(output->async_writer, bytes),
                          (const char *)items + done * item_bytes, bytes);
    output_submit(output, consume, part, first + done, bytes / item_bytes);
  }
}

VtkArray output_array(const Output *output, const Quantity *quantity) {
  /* A float cannot hold small changes to a pressure such as 101325 Pa. */
  const bool wide = output_numerics(output)->variant.precision == PRECISION_FP64 || quantity->offset != 0;
  const VtkType type = quantity->channels.channel[0].scalar == SCALAR_SOLID ? VTK_BYTE : wide ? VTK_DOUBLE : VTK_FLOAT;
  return (VtkArray){quantity->name, type, quantity->channels.count, 0};
}

void output_add_columns(const Output *output, GString *header, size_t *column) {
  for (int q = 0; q < output->quantity_count; q++) {
    const Quantity *quantity = &output->quantities[q];
    for (int c = 0; c < quantity->channels.count; c++)
      g_string_append_printf(header, ",%.*s%s", (int)quantity->prefix_length, quantity->name, quantity->columns[c]);
    column[q + 1] = column[q] + (size_t)quantity->channels.count;
  }
}

void output_convert(const Output *output, const Quantity *quantity, const Piece *piece, size_t skip, size_t count,
                    double *values) {
  const size_t width = (size_t)quantity->channels.count, scalar_bytes = numerics_scalar_bytes(output_numerics(output));
  for (size_t i = 0; i < count * width; i++)
    values[i] = quantity->offset + quantity->scale * scalar_at(piece->data, scalar_bytes, skip * width + i);
}

char *output_frame_path(const Output *output, const char *extension) {
  const char *name = output->spec->is.name;
  g_autofree char *file = output->is_final ? g_strconcat(name, ".", extension, NULL)
                                           : vtk_frame_name(name, output->times->len + 1, extension);
  return g_build_filename(output->folder, file, NULL);
}

void output_end_frame(Output *output, double time, Writer *writer) {
  if (!error_ok(&writer->error)) return;
  g_array_append_val(output->times, time);
  /* Rewriting the whole list for every frame of a long series would take quadratic time; the run's end completes it. */
  const guint frames = output->times->len;
  g_atomic_int_set(&output->frames, (int)frames);
  if (frames <= 100 || frames % (frames / 100) == 0) output_save_series(output, writer);
}

void output_save_series(const Output *output, Writer *writer) {
  if (world_rank(writer->world) == 0 && !output->is_final && output->times->len && output->spec->type != OUTPUT_PICTURE)
    vtk_save_series(output->folder, output->spec->is.name, (const double *)(void *)output->times->data,
                    output->times->len, &writer->error);
}
