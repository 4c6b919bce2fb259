/* A group of particles or tracers as VTK vertices, in the order of their ids. */
#include "models/particles/model.h"
#include "models/tracers/model.h"
#include "output/output.h"
#include "output/vtk_file.h"

/* The numbers of one point, in SI units and in the order of the arrays. */
enum {
  AT_POSITION = 0,
  AT_VERTEX = 3,
  AT_VELOCITY = 5,
  AT_ID = 8,
  AT_AGE,
  AT_RADIUS = AT_AGE,
  AT_SPIN,
  NUMBERS = AT_SPIN + 3
};

typedef struct {
  bool is_resolved;
  guint group;
  GByteArray *records; /* the writer's: this rank's of the frame */
} Cloud;

static size_t record_bytes(const Cloud *cloud) { return cloud->is_resolved ? sizeof(Particle) : sizeof(Tracer); }

static bool create(Output *output, Error *error G_GNUC_UNUSED) {
  const Setup *setup = output->solver->setup;
  Cloud *cloud = output->state = g_new0(Cloud, 1);
  cloud->is_resolved = output->spec->is.node->parent == node_find(setup->c->root, "particles");
  const GPtrArray *groups = cloud->is_resolved ? setup->c->particles : setup->c->tracers;
  while (((const Named *)groups->pdata[cloud->group])->node != output->spec->is.node) cloud->group++;
  cloud->records = g_byte_array_new();
  output->frame_bytes = record_bytes(cloud) * (cloud->is_resolved ? setup->particles.list->len / groups->len
                                                                  : setup->tracers.groups[cloud->group].capacity);
  return true;
}

static void release(Output *output) { g_byte_array_unref(((Cloud *)output->state)->records); }

static void take_records(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  Cloud *cloud = ((Output *)piece->context)->state;
  g_byte_array_append(cloud->records, piece->data, (guint)(piece->count * record_bytes(cloud)));
}

/* It is carried on from its last move to the frame's step. */
static void describe_tracer(const Output *output, const Tracer *t, double time, double numbers[NUMBERS]) {
  const Units *units = &output_numerics(output)->units;
  const int move_steps = output->solver->setup->tracers.move_steps;
  const int64_t step = llround(time / units->time_step), late = step % move_steps;
  Vec at;
  for (int a = 0; a < 3; a++) {
    const int count = output_block(output)->domain[a];
    at.at[a] = t->cell[a] + (double)t->offset[a] + (double)late * t->velocity[a];
    at.at[a] = output_block(output)->periodic[a] ? at.at[a] - count * floor((at.at[a] + 0.5) / count)
                                                 : CLAMP(at.at[a], -0.5, count - 0.5);
    numbers[AT_VELOCITY + a] = t->velocity[a] * units_velocity(units);
  }
  memcpy(numbers + AT_POSITION, units_to_point(units, at).at, sizeof at);
  numbers[AT_ID] = (double)t->id;
  numbers[AT_AGE] = ((double)((uint32_t)(step / move_steps) - t->born) * move_steps + (double)late) * units->time_step;
}

static void describe_particle(const Output *output, const Particle *p, size_t id, double numbers[NUMBERS]) {
  const Units *units = &output_numerics(output)->units;
  memcpy(numbers + AT_POSITION, units_to_point(units, vec(p->position[0], p->position[1], p->position[2])).at,
         sizeof(Vec));
  for (int a = 0; a < 3; a++) {
    numbers[AT_VELOCITY + a] = p->velocity[a] * units_velocity(units);
    numbers[AT_SPIN + a] = p->spin[a] / units->time_step;
  }
  numbers[AT_ID] = (double)id;
  numbers[AT_RADIUS] = p->radius * units->spacing;
}

typedef struct {
  uint64_t id, record;
} Entry;

static int by_id(const void *a, const void *b) {
  return (((const Entry *)a)->id > ((const Entry *)b)->id) - (((const Entry *)a)->id < ((const Entry *)b)->id);
}

/* Without the particles that have left. */
static GArray *list_entries(const Output *output, const void *records, size_t count) {
  const bool is_resolved = ((const Cloud *)output->state)->is_resolved;
  GArray *entries = g_array_new(false, false, sizeof(Entry));
  for (size_t i = 0; i < count; i++)
    if (!is_resolved || particle_is_inside(output_block(output), (const Particle *)records + i))
      g_array_append_vals(entries, &(Entry){is_resolved ? i : ((const Tracer *)records)[i].id, i}, 1);
  g_array_sort(entries, by_id);
  return entries;
}

static void write_points(const Piece *piece, SharedFile *file, const VtkArray *arrays, int array_count,
                         const void *records, const GArray *entries) {
  const Output *output = piece->context;
  g_autofree double *numbers = g_new0(double, (size_t)WRITE_RUN *NUMBERS),
                    *values = g_new(double, (size_t)WRITE_RUN * 3);
  for (size_t first = 0; records && first < entries->len; first += WRITE_RUN) {
    const size_t count = MIN(WRITE_RUN, entries->len - first);
    for (size_t i = 0; i < count; i++) {
      const Entry entry = g_array_index(entries, Entry, first + i);
      double *point = numbers + i * NUMBERS;
      if (((const Cloud *)output->state)->is_resolved)
        describe_particle(output, (const Particle *)records + entry.record, entry.id, point);
      else
        describe_tracer(output, (const Tracer *)records + entry.record, piece->time, point);
      point[AT_VERTEX] = 1;
      point[AT_VERTEX + 1] = (double)(first + i);
    }
    for (size_t k = 0, at = 0; k < (size_t)array_count; at += (size_t)arrays[k++].components) {
      const size_t width = (size_t)arrays[k].components;
      for (size_t i = 0; i < count * width; i++) values[i] = numbers[i / width * NUMBERS + at + i % width];
      vtk_file_write(file, &arrays[k], first, count, values);
    }
  }
}

static void write_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->context;
  Cloud *cloud = output->state;
  size_t bytes;
  g_autofree void *records = world_gather(writer->world, cloud->records->data, cloud->records->len, &bytes);
  g_autoptr(GArray) entries = list_entries(output, records, records ? bytes / record_bytes(cloud) : 0);
  g_byte_array_set_size(cloud->records, 0);
  VtkArray arrays[] = {{"", vtk_file_point_type(output_numerics(output)), 3},
                       {"", VTK_INT, 2},
                       {"velocity", VTK_FLOAT, 3},
                       {"id", VTK_DOUBLE, 1},
                       {cloud->is_resolved ? "radius" : "age", VTK_FLOAT, 1},
                       {"angular_velocity", VTK_FLOAT, 3}};
  const int count = (int)G_N_ELEMENTS(arrays) - !cloud->is_resolved;
  g_autofree char *path = output_frame_path(output, "vtk");
  SharedFile *file =
      vtk_file_open(writer->world, path,
                    vtk_lay_out_points(piece->time, (uint64_t)world_max(writer->world, entries->len), arrays, count));
  write_points(piece, file, arrays, count, records, entries);
  shared_file_close(file, &writer->error);
  output_end_frame(output, piece->time, writer);
}

static void queue(Output *output) {
  const Cloud *cloud = output->state;
  const Setup *setup = output->solver->setup;
  if (!cloud->is_resolved) {
    const TracerList list = tracers_of(output->solver, cloud->group);
    output_emit_copy(output, list.on_device, sizeof(Tracer), 0, list.count, 0, take_records);
  } else if (world_rank(setup->world) == 0) {
    const uint32_t *first = setup->particles.first + cloud->group;
    output_emit_copy(output, particles_on_device(output->solver) + first[0], sizeof(Particle), 0, first[1] - first[0],
                     0, take_records);
  }
  output_call(output, write_frame, 0);
}

const OutputKind particle_output = {create, queue, release};
