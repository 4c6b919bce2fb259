/* The cells that pass a threshold, as VTK vertices in the order of their grid and global index, whatever the ranks. */
#include "output/threshold.h"
#include "output/vtk_file.h"

enum { COORDINATES, VERTICES, FIRST_QUANTITY };

typedef struct {
  Threshold threshold;
  /* Only the writer thread uses the rest. */
  VtkArray arrays[FIRST_QUANTITY + MAX_QUANTITIES]; /* only the first part uses this and `file` */
  SharedFile *file;
  uint32_t *own_before; /* this rank's points before each row of the block, and then their total */
  uint64_t *all_before; /* all ranks' points before each row of the block */
  uint32_t *segments;   /* the number of points in each rank's segment of each row of the grid */
  int place, places;    /* this rank's position in a row, and the number of segments in a row */
} Points;

static size_t segment_count(const Output *output) {
  const int *cells = output->region.count;
  return (size_t)((const Points *)output->state)->places * (size_t)cells[1] * (size_t)cells[2];
}

static size_t segment_of(const Output *output, size_t row) {
  const Block *block = output_block(output);
  const Points *p = output->state;
  const size_t height = (size_t)block->size[1];
  const int *first = output->region.own_first;
  const size_t global_row =
      ((size_t)first[2] + row / height) * (size_t)output->region.count[1] + (size_t)first[1] + row % height;
  return global_row * (size_t)p->places + (size_t)p->place;
}

static bool create(Output *output, Error *error) {
  Points *p = g_new0(Points, 1);
  output->state = p;
  if (!threshold_create(&p->threshold, output, error)) return false;
  device_need_scratch(output->lattice->device, p->threshold.spare);
  const Numerics *n = output_numerics(output);
  const GridSetup *grid = output->lattice->grid;
  p->arrays[COORDINATES] = (VtkArray){"", vtk_file_point_type(setup_finest(grid->whole)), 3, 0};
  p->arrays[VERTICES] = (VtkArray){"", VTK_INT, 2, 0};
  size_t numbers = 1;
  for (int q = 0; q < output->quantity_count; q++) {
    p->arrays[FIRST_QUANTITY + q] = output_array(output, &output->quantities[q]);
    numbers += (size_t)output->quantities[q].channels.count;
  }
  p->own_before = g_new0(uint32_t, p->threshold.rows + 1);
  p->all_before = g_new0(uint64_t, p->threshold.rows);
  p->place = decomposition_place_in_row(&output->lattice->grid->decomposition, world_rank(output->lattice->grid->world),
                                        &p->places);
  p->segments = g_new0(uint32_t, segment_count(output));
  output->frame_bytes = p->threshold.capacity * numbers * numerics_scalar_bytes(n);
  return true;
}

static void release(Output *output) {
  Points *p = output->state;
  g_free(p->own_before);
  g_free(p->all_before);
  g_free(p->segments);
}

static void take_row_counts(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->context;
  Points *p = output->state;
  for (size_t i = 0; i < piece->count; i++) {
    const size_t row = piece->first + i;
    const uint32_t count = ((const uint32_t *)piece->data)[i];
    p->segments[segment_of(output, row)] = count;
    p->own_before[row + 1] = p->own_before[row] + count;
  }
}

/* Places a part's points after `total` others, and returns the new total. */
static uint64_t place_points(const Output *output, uint64_t total, Writer *writer) {
  Points *p = output->state;
  const size_t segments = segment_count(output);
  world_merge(writer->world, p->segments, segments * sizeof *p->segments);
  for (size_t segment = 0, row = 0, own = segment_of(output, 0); segment < segments; segment++) {
    if (segment == own && row < p->threshold.rows) {
      p->all_before[row] = total;
      own = segment_of(output, ++row);
    }
    total += p->segments[segment];
    p->segments[segment] = 0;
  }
  return total;
}

static void open_file(const Piece *piece, Writer *writer) {
  const Output *output = piece->context;
  Points *p = output->state;
  uint64_t total = 0;
  FOR_EACH_PART(part, output) total = place_points(part, total, writer);
  if (total > INT32_MAX / 2)
    node_fail(output->spec->is.node, "above.value", &writer->error,
              "more than a billion cells pass, which a VTK file cannot list; raise it");
  g_autofree char *path = output_frame_path(output, "vtk");
  p->file = vtk_file_open(writer->world, path,
                          vtk_lay_out_points(piece->time, total, p->arrays, FIRST_QUANTITY + output->quantity_count));
}

/* Finds the row that holds this rank's point `index`, by bisection. */
static size_t row_of(const Points *p, size_t index) {
  size_t low = 0, high = p->threshold.rows;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    if (p->own_before[middle] <= index)
      low = middle;
    else
      high = middle;
  }
  return low;
}

static void convert(const Piece *piece, size_t skip, size_t count, uint64_t in_file, double *values) {
  const Output *output = piece->context;
  if (piece->part >= FIRST_QUANTITY)
    return output_convert(output, &output->quantities[piece->part - FIRST_QUANTITY], piece, skip, count, values);
  for (size_t i = 0; i < count && piece->part == VERTICES; i++) {
    values[2 * i] = 1;
    values[2 * i + 1] = (double)(in_file + i);
  }
  for (size_t i = 0; i < count && piece->part == COORDINATES; i++) {
    int at[3];
    cell_set_coordinates(&output->cells, ((const uint32_t *)piece->data)[skip + i], at);
    const Vec point = units_to_point(&output_numerics(output)->units,
                                     vec_add(vec_of_ints(at), vec_of_ints(output_block(output)->first)));
    memcpy(values + 3 * i, point.at, sizeof point.at);
  }
}

static void write_array(const Piece *piece, Writer *writer) {
  const Output *output = piece->context;
  const Points *p = output->state, *whole = output->parts->state;
  double values[WRITE_RUN * MAX_CHANNELS];
  for (size_t done = 0, row = row_of(p, piece->first), count; done < piece->count && error_ok(&writer->error);
       done += count) {
    const size_t index = piece->first + done;
    while (p->own_before[row + 1] <= index) row++;
    const uint64_t in_file = p->all_before[row] + (index - p->own_before[row]);
    count = MIN(MIN(piece->count - done, p->own_before[row + 1] - index), WRITE_RUN);
    convert(piece, done, count, in_file, values);
    vtk_file_write(whole->file, &whole->arrays[piece->part], in_file, count, values);
  }
}

static void write_places(const Piece *piece, Writer *writer) {
  write_array(piece, writer);
  Piece vertices = *piece;
  vertices.part = VERTICES;
  write_array(&vertices, writer);
}

static void close_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->context;
  shared_file_close(g_steal_pointer(&((Points *)output->state)->file), &writer->error);
  output_end_frame(output, piece->time, writer);
}

static void emit_points(Output *part) {
  Threshold *threshold = &((Points *)part->state)->threshold;
  /* Other parts have overwritten the scratch. */
  if (output_setup(part)->hierarchy.count > 1) threshold_mark(threshold, part);
  while (threshold_next(threshold, part)) {
    output_emit_copy(part, threshold->list, sizeof(uint32_t), threshold->first, threshold->count, COORDINATES,
                     write_places);
    for (int q = 0; q < part->quantity_count; q++)
      output_emit(part, threshold_cells(threshold, part), threshold->first, threshold->count, &part->quantities[q],
                  FIRST_QUANTITY + q, write_array);
  }
}

static void queue(Output *output) {
  FOR_EACH_PART(part, output) {
    Threshold *threshold = &((Points *)part->state)->threshold;
    threshold_mark(threshold, part);
    output_emit_copy(part, threshold->device_row_counts, sizeof(uint32_t), 0, threshold->rows, 0, take_row_counts);
  }
  output_call(output, open_file, 0);
  FOR_EACH_PART(part, output) emit_points(part);
  output_call(output, close_frame, 0);
}

const OutputKind points_output = {create, queue, release};
