/* The face-connected regions in which a quantity passes a threshold, as rows of a CSV file. Each window of selected
 * cells is labelled and summed on the device; only the groups' sums and the cells on their borders reach the host. */
#include "analysis/phase.h"
#include "io/files.h"
#include "output/cluster_merge.h"
#include "output/threshold.h"

enum { COUNT_GROUPS, COUNT_BORDERS, COUNTS };
#define AMOUNT_GAIN (1.0 / 64) /* brings the gathered shares within the range of fixed-point sums */

typedef struct {
  Threshold threshold;
  CountSnapshot counts;
  const void *amounts; /* for drops: what Lattice.gather_drops has returned for this frame */
  /* Only the writer thread uses the rest, and only in the first part. */
  GArray *groups, *borders;
  Csv csv;
} Clusters;

typedef struct {
  LabelArguments labels;
  uint32_t *roots_before, *borders;
  void *values, *amounts, *utility;
} Workspace;

static const Output *finest_part(const Output *output) {
  return &output->parts[output_setup(output)->hierarchy.count - 1];
}

static Frame finest_frame(const Output *output) {
  const Block *block = output_block(finest_part(output));
  return (Frame){{block->domain[0], block->domain[1], block->domain[2]},
                 {block->periodic[0], block->periodic[1], block->periodic[2]},
                 output_numerics(output)->units.dimensions};
}

/* Returns the width of this part's cells, in cells of the finest level. */
static int cell_size(const Output *part) {
  return 1 << (output_numerics(finest_part(part))->level - output_numerics(part)->level);
}

/* A drop's volume is the sum of the phase's share in and around its cells. */
static bool lists_drops(const Output *output) {
  const Quantity *quantity = &((const Clusters *)output->state)->threshold.quantity;
  return quantity_is_phase(quantity) && quantity->channels.channel[0].statistic == STATISTIC_NONE;
}

/* Places the arrays in scratch memory from `cursor` on, and advances it past them. */
static Workspace lay_out(const Output *output, uintptr_t *cursor) {
  const Threshold *s = &((const Clusters *)output->state)->threshold;
  const Utilities *utilities = output->lattice->device->backend->utilities;
  const size_t words = (s->capacity + 1) * sizeof(uint32_t),
               scalar_bytes = numerics_scalar_bytes(output_numerics(output));
  Workspace w = {{.block = output->lattice->arguments.view.block,
                  .mask = output_setup(output)->hierarchy.count > 1 ? lattice_view(output->lattice).mask : NULL,
                  .flags = s->flags,
                  .list = s->list,
                  .count = (uint32_t)s->count,
                  .wide = scalar_bytes == 8,
                  .absolute = output->spec->above.absolute}};
  uint32_t **arrays[] = {&w.labels.parent,  &w.labels.label, &w.labels.order,
                         &w.labels.is_root, &w.roots_before, &w.borders};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) *arrays[i] = scratch_take(cursor, words);
  w.labels.on_border = scratch_take(cursor, s->capacity);
  w.values = scratch_take(cursor, s->capacity * scalar_bytes);
  if (lists_drops(output)) w.amounts = scratch_take(cursor, s->capacity * scalar_bytes);
  w.utility = scratch_take(cursor, MAX(utilities->scratch_bytes(UTILITY_SORT, s->capacity),
                                       utilities->scratch_bytes(UTILITY_SCAN, s->capacity)));
  w.labels.roots_before = w.roots_before;
  w.labels.borders = w.borders;
  return w;
}

static void create_table(Output *output) {
  Clusters *c = output->state;
  c->groups = g_array_sized_new(false, false, sizeof(Cluster), 1 << 14);
  c->borders = g_array_sized_new(false, false, sizeof(Border), 1 << 16);
  c->csv = csv_create(
      g_strdup_printf("%s/%s.csv", output->folder, output->spec->is.name),
      g_strdup("time,volume,x,y,z,x_min,y_min,z_min,x_max,y_max,z_max,integral,peak,peak_x,peak_y,peak_z,cells"));
  output->table = &c->csv;
}

static bool create(Output *output, Error *error) {
  Clusters *c = g_new0(Clusters, 1);
  output->state = c;
  if (output == output->parts) create_table(output);
  if (!threshold_create(&c->threshold, output, error)) return false;
  c->counts = count_snapshot_create(output->lattice->device, COUNTS);
  uintptr_t end = c->threshold.spare;
  lay_out(output, &end);
  device_need_scratch(output->lattice->device, end);
  output->frame_bytes = c->threshold.capacity * sizeof(BorderCell);
  return true;
}

static void release(Output *output) {
  Clusters *c = output->state;
  if (output != output->parts) return;
  g_array_unref(c->groups);
  g_array_unref(c->borders);
  csv_free(&c->csv);
}

/* A window's borders come before its groups, so its first group is the next to be added. */
static void take_borders(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->context;
  Clusters *c = output->parts->state;
  const Frame frame = finest_frame(output);
  for (size_t i = 0; i < piece->count; i++) {
    const BorderCell cell = ((const BorderCell *)piece->data)[i];
    const Border border = cluster_border(&frame, output_block(output), cell_size(output), cell.place,
                                         (uint64_t)c->groups->len + cell.group);
    g_array_append_val(c->borders, border);
  }
}

static void take_groups(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->context;
  Clusters *c = output->parts->state;
  const Frame frame = finest_frame(output);
  const double factor = ((const Clusters *)output->state)->threshold.quantity.scale / c->threshold.quantity.scale;
  for (size_t i = 0; i < piece->count; i++) {
    const Cluster group = cluster_from_sums((const GroupSums *)piece->data + i, &frame, output_block(output),
                                            cell_size(output), factor, output->spec->above.absolute);
    g_array_append_val(c->groups, group);
  }
}

/* Replaces the integrals of the groups that have just been taken. */
static void take_amounts(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const GArray *groups = ((const Clusters *)((const Output *)piece->context)->state)->groups;
  for (size_t i = 0; i < piece->count; i++) {
    Cluster *group = &g_array_index(groups, Cluster, groups->len - piece->count + i);
    group->integral_low = ((const GroupSums *)piece->data)[i].integral_low;
    group->integral_high = ((const GroupSums *)piece->data)[i].integral_high;
  }
}

static double amount_of(const Cluster *drop) {
  return halves_value(drop->integral_low, drop->integral_high) / AMOUNT_GAIN;
}

static int by_amount(const void *one, const void *other, void *unused G_GNUC_UNUSED) {
  return (amount_of(one) < amount_of(other)) - (amount_of(one) > amount_of(other));
}

static void write_cluster(const Output *output, const Cluster *cluster, double time, Error *error) {
  Clusters *c = output->state;
  const Units *units = &output_numerics(finest_part(output))->units;
  const Quantity *quantity = &c->threshold.quantity;
  const double cells = (double)cluster->volume,
               volume = (lists_drops(output) ? amount_of(cluster) : cells) * units_volume(units);
  if (volume < output->spec->min_volume * (1 - 1e-12)) return;
  Vec centroid, low, high, peak;
  uint64_t rest = cluster->peak_cell;
  for (int a = 0; a < 3; a++) {
    const uint64_t length = (uint64_t)output_block(finest_part(output))->domain[a];
    const double half = a < units->dimensions ? 0.5 : 0;
    centroid.at[a] = (double)cluster->coordinate_sum[a] / cells;
    low.at[a] = (double)cluster->low[a] - half;
    high.at[a] = (double)cluster->high[a] + half;
    peak.at[a] = (double)(rest % length) + half * (cluster->peak_size - 1);
    rest /= length;
  }
  double row[17] = {time, volume};
  memcpy(row + 2, units_to_point(units, centroid).at, sizeof(Vec));
  memcpy(row + 5, units_to_point(units, low).at, sizeof(Vec));
  memcpy(row + 8, units_to_point(units, high).at, sizeof(Vec));
  row[11] = (quantity->offset + quantity->scale * halves_value(cluster->integral_low, cluster->integral_high) / cells) *
            volume;
  if (lists_drops(output)) row[11] = volume;
  row[12] = quantity->offset + quantity->scale * peak_value(cluster->peak_key, output->spec->above.absolute);
  memcpy(row + 13, units_to_point(units, peak).at, sizeof(Vec));
  row[16] = (double)cluster->cells;
  csv_add_row(&c->csv, row, G_N_ELEMENTS(row), error);
}

static void write_table(const Piece *piece, Writer *writer) {
  const Output *output = piece->context;
  Clusters *c = output->state;
  uint64_t all_groups;
  const uint64_t groups_before = world_count_before(writer->world, c->groups->len, &all_groups);
  for (guint i = 0; i < c->borders->len; i++) g_array_index(c->borders, Border, i).group += groups_before;
  size_t group_bytes, border_bytes;
  g_autofree Cluster *groups =
      world_gather(writer->world, c->groups->data, c->groups->len * sizeof(Cluster), &group_bytes);
  g_autofree Border *borders =
      world_gather(writer->world, c->borders->data, c->borders->len * sizeof(Border), &border_bytes);
  g_array_set_size(c->groups, 0);
  g_array_set_size(c->borders, 0);
  if (world_rank(writer->world) > 0) return;
  const Frame frame = finest_frame(output);
  const size_t count = clusters_merge(groups, all_groups, borders, border_bytes / sizeof(Border), &frame);
  if (lists_drops(output)) g_qsort_with_data(groups, (int)count, sizeof *groups, by_amount, NULL); /* a stable sort */
  for (size_t i = 0; i < count; i++) write_cluster(output, &groups[i], piece->time, &writer->error);
  csv_flush(&c->csv, &writer->error);
}

static void label_window(Output *output, Workspace *w) {
  Clusters *c = output->state;
  const Backend *backend = output->lattice->device->backend;
  Stream stream = output->lattice->device->main;
  const size_t count = w->labels.count;
  backend->labelling->start(stream, count, &w->labels);
  backend->labelling->join(stream, count, &w->labels);
  backend->labelling->find_roots(stream, count, &w->labels);
  backend->utilities->scan(stream, w->labels.is_root, w->roots_before, count, w->utility);
  backend->utilities->compact(stream, w->labels.on_border, 1, count, 0, w->borders, c->threshold.found,
                              c->threshold.utility_scratch);
  count_snapshot_request(&c->counts, COUNT_GROUPS, w->roots_before + count, 1);
  count_snapshot_request(&c->counts, COUNT_BORDERS, c->threshold.found, 1);
  backend->labelling->number(stream, count, &w->labels);
  ObserveArguments a = output_arguments(output, threshold_cells(&c->threshold, output), &c->threshold.quantity);
  a.out = w->values;
  output->lattice->kernels->evaluate(stream, count, &a);
  if (!w->amounts) return;
  a.view.model_fields[PHASE_FIELD] = (FieldView){c->amounts, number(AMOUNT_GAIN)};
  a.out = w->amounts;
  output->lattice->kernels->evaluate(stream, count, &a);
}

static void emit_sums(Output *output, LabelArguments a, const void *values, void (*take)(const Piece *, Writer *)) {
  const Device *device = output->lattice->device;
  a.values = values;
  a.out = async_writer_reserve(output->async_writer, a.groups * sizeof(GroupSums));
  device->backend->zero(device->main, a.out, a.groups * sizeof(GroupSums));
  device->backend->labelling->sum_groups(device->main, divide_up(a.count, LABEL_RUN), &a);
  output_submit(output, take, 0, 0, a.groups);
}

static void emit_window(Output *output, Workspace *w) {
  const Backend *backend = output->lattice->device->backend;
  Stream stream = output->lattice->device->main;
  const uint32_t *counts = count_snapshot_wait(&((Clusters *)output->state)->counts);
  const size_t piece_bytes = async_writer_piece_bytes(output->async_writer);
  LabelArguments *a = &w->labels;
  for (size_t done = 0, count; done < counts[COUNT_BORDERS]; done += count) {
    count = MIN(counts[COUNT_BORDERS] - done, piece_bytes / sizeof(BorderCell));
    a->borders = w->borders + done;
    a->out = async_writer_reserve(output->async_writer, count * sizeof(BorderCell));
    backend->labelling->list_borders(stream, count, a);
    output_submit(output, take_borders, 0, 0, count);
  }
  backend->utilities->sort(stream, a->label, a->order, a->count, w->utility);
  for (a->first_group = 0; a->first_group < counts[COUNT_GROUPS]; a->first_group += a->groups) {
    a->groups = (uint32_t)MIN(counts[COUNT_GROUPS] - a->first_group, piece_bytes / sizeof(GroupSums));
    emit_sums(output, *a, w->values, take_groups);
    if (w->amounts) emit_sums(output, *a, w->amounts, take_amounts);
  }
}

static void emit_groups(Output *output) {
  Threshold *threshold = &((Clusters *)output->state)->threshold;
  if (lists_drops(output))
    ((Clusters *)output->state)->amounts = output->lattice->gather_drops(output->lattice, output->spec->above.value);
  threshold_mark(threshold, output);
  while (threshold_next(threshold, output)) {
    uintptr_t cursor = threshold->spare;
    Workspace workspace = lay_out(output, &cursor);
    label_window(output, &workspace);
    emit_window(output, &workspace);
  }
}

static void queue(Output *output) {
  FOR_EACH_PART(part, output) emit_groups(part);
  output_call(output, write_table, 0);
}

const OutputKind clusters_output = {create, queue, release};
