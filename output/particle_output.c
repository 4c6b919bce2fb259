#include "output/particle_output.h"

#include "output/vtk_file.h"

/* The numbers of one point, in the order of the file's arrays. */
enum { AT_POSITION = 0, AT_VERTEX = 3, AT_VELOCITY = 5, AT_ID = 8, AT_MORE, NUMBERS = AT_MORE + MAX_PARTICLE_NUMBERS };
enum { COMMON_ARRAYS = 4 };

typedef struct {
  GByteArray *records; /* this rank's share of the frame that the writer is receiving */
} Frames;

static const ParticleSource *source_of(const Output *output) { return output->source; }

static bool create(Output *output, Error *error G_GNUC_UNUSED) {
  Frames *frames = g_new0(Frames, 1);
  output->state = frames;
  frames->records = g_byte_array_new();
  output->frame_bytes =
      source_of(output)->record_bytes * (output == output->parts ? source_of(output)->usual_records : 0);
  return true;
}

static void release(Output *output) { g_byte_array_unref(((Frames *)output->state)->records); }

static void take_records(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->context;
  g_byte_array_append(((Frames *)output->state)->records, piece->data,
                      (guint)(piece->count * source_of(output)->record_bytes));
}

typedef struct {
  uint64_t id;
  const char *record;
  const GridSetup *grid;
} Entry;

static int by_id(const void *a, const void *b) {
  return (((const Entry *)a)->id > ((const Entry *)b)->id) - (((const Entry *)a)->id < ((const Entry *)b)->id);
}

/* Brings one grid's records to rank 0, and adds them to `entries` there. The caller frees the records. */
static char *gather_part(const Output *part, const World *world, GArray *entries) {
  const ParticleSource *source = source_of(part);
  GByteArray *own = ((Frames *)part->state)->records;
  size_t bytes;
  char *records = world_gather(world, own->data, own->len, &bytes);
  g_byte_array_set_size(own, 0);
  for (size_t i = 0; records && i < bytes / source->record_bytes; i++) {
    const char *record = records + i * source->record_bytes;
    const int64_t id = source->id(part->lattice->grid, record);
    if (id >= 0) g_array_append_vals(entries, &(Entry){(uint64_t)id, record, part->lattice->grid}, 1);
  }
  return records;
}

static void write_points(const Piece *piece, SharedFile *file, const VtkArray *arrays, int array_count,
                         const GArray *entries) {
  const Output *output = piece->context;
  const ParticleSource *source = source_of(output);
  g_autofree double *numbers = g_new0(double, (size_t)WRITE_RUN *NUMBERS),
                    *values = g_new(double, (size_t)WRITE_RUN * 3);
  for (size_t first = 0; first < entries->len; first += WRITE_RUN) {
    const size_t count = MIN(WRITE_RUN, entries->len - first);
    for (size_t i = 0; i < count; i++) {
      const Entry entry = g_array_index(entries, Entry, first + i);
      double *point = numbers + i * NUMBERS;
      const ParticleValues p = source->values(entry.grid, entry.record, piece->time);
      memcpy(point + AT_POSITION, p.position.at, sizeof p.position);
      memcpy(point + AT_VELOCITY, p.velocity.at, sizeof p.velocity);
      memcpy(point + AT_MORE, p.more, sizeof p.more);
      point[AT_ID] = (double)entry.id;
      point[AT_VERTEX] = 1;
      point[AT_VERTEX + 1] = (double)(first + i);
    }
    for (size_t k = 0, at = 0; k < (size_t)array_count; k++) {
      const size_t width = (size_t)arrays[k].components;
      for (size_t i = 0; i < count * width; i++) values[i] = numbers[i / width * NUMBERS + at + i % width];
      vtk_file_write(file, &arrays[k], first, count, values);
      at += width;
    }
  }
}

static void write_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->context;
  const ParticleSource *source = source_of(output);
  g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
  FOR_EACH_PART(part, output) g_ptr_array_add(records, gather_part(part, writer->world, entries));
  g_array_sort(entries, by_id);
  VtkArray arrays[COMMON_ARRAYS + MAX_PARTICLE_ARRAYS] = {
      {"", vtk_file_point_type(setup_finest(output_setup(output))), 3},
      {"", VTK_INT, 2},
      {"velocity", VTK_FLOAT, 3},
      {"id", VTK_DOUBLE, 1}};
  int count = COMMON_ARRAYS;
  for (int k = 0; k < MAX_PARTICLE_ARRAYS && source->arrays[k].name; k++) arrays[count++] = source->arrays[k];
  g_autofree char *path = output_frame_path(output, "vtk");
  SharedFile *file =
      vtk_file_open(writer->world, path,
                    vtk_lay_out_points(piece->time, (uint64_t)world_max(writer->world, entries->len), arrays, count));
  write_points(piece, file, arrays, count, entries);
  shared_file_close(file, &writer->error);
  output_end_frame(output, piece->time, writer);
}

static void queue(Output *output) {
  const ParticleSource *source = source_of(output);
  FOR_EACH_PART(part, output) {
    const ParticleRecords records = source->records(part->lattice, source->group);
    output_emit_copy(part, records.on_device, source->record_bytes, 0, records.count, 0, take_records);
  }
  output_call(output, write_frame, 0);
}

const OutputKind particle_output = {create, queue, release};
