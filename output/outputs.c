#include "output/outputs.h"

#include "analysis/velocity_halo.h"
#include "io/animation.h"
#include "output/output_archive.h"
#include "output/pictures/picture_output.h"

#define MAX_FRAMES 999999

struct Outputs {
  Solver *solver;
  const char *folder;
  GPtrArray *list;
  OutputSpec final_volume, final_picture;
  GPtrArray *held;   /* the specs and sources of the outputs that the case does not name */
  size_t ring_bytes; /* the requested size of the ring, or 0 */
  AsyncWriter *async_writer;
  json_t *frames;                       /* frame times by output, for checkpoints; it includes outputs since removed */
  VelocityExchange *velocity_exchanges; /* for each grid */
  int output_timer, mean_timer;
};

static void output_free(void *data) {
  Output *output = data;
  FOR_EACH_PART(part, output) {
    if (part->state) part->kind->release(part);
    g_free(part->state);
  }
  g_array_unref(output->times);
  g_free(output);
}

static bool add_quantity(Output *output, const char *name, const Node *node, Error *error) {
  Quantity quantity;
  if (!quantity_parse(&quantity, name, output->spec->type == OUTPUT_SURFACE ? ON_SURFACE : IN_FLUID,
                      output->lattice->grid, &output->averages, node, error))
    return false;
  for (int q = 0; q < output->quantity_count; q++)
    if (g_str_equal(output->quantities[q].name, quantity.name)) return true;
  output->quantities[output->quantity_count++] = quantity;
  output->needs_gradients |= quantity.needs_gradients;
  return true;
}

static bool read_quantities(Output *output, Error *error) {
  const OutputSpec *spec = output->spec;
  if (spec->type == OUTPUT_PARTICLES || spec->type == OUTPUT_PICTURE) return true;
  if (spec->picture) {
    g_autoptr(GArray) items = picture_wall_quantities(spec->picture, output_setup(output)->c);
    for (const Shown *item = (Shown *)(void *)items->data; item < (Shown *)(void *)items->data + items->len; item++)
      if (!add_quantity(output, item->color, shown_node(item, "color"), error)) return false;
    return true;
  }
  if (output->only_picture) return add_quantity(output, output_setup(output)->c->needs.phase ?: "speed", NULL, error);
  /* A line's columns always begin the same way. */
  if (output->is_final || spec->type == OUTPUT_LINE) {
    add_quantity(output, "velocity", NULL, error);
    add_quantity(output, "pressure", NULL, error);
  }
  for (guint i = 0; spec->quantities && i < node_length(spec->quantities); i++)
    if (!add_quantity(output, node_child(spec->quantities, i)->text, node_child(spec->quantities, i), error))
      return false;
  const bool takes_all =
      output->is_final || (spec->quantities && spec->quantities->is_default && spec->type != OUTPUT_SURFACE);
  const Setup *setup = output_setup(output);
  for (int k = 0; k < setup->field_count && takes_all; k++)
    if (spec->type != OUTPUT_PHASE_SURFACE || setup->fields[k].index != PHASE_FIELD)
      add_quantity(output, setup->fields[k].name, NULL, error);
  if (!output->quantity_count && spec->type != OUTPUT_CLUSTERS)
    return node_fail(spec->is.node, "quantities", error, "this is empty; name at least one");
  return true;
}

static bool create_part(Output *part, Error *error) {
  const Numerics *n = output_numerics(part);
  part->averages_from = n->average_from;
  part->averages.weight = 1;
  if (!read_quantities(part, error) || !part->kind->create(part, error)) return false;
  part->averages.length = part->cell_count;
  part->averages.values = device_allocate(part->lattice->device, MEMORY_DEVICE,
                                          (size_t)part->averages.count * part->cell_count * numerics_scalar_bytes(n));
  return true;
}

static bool add_output(Outputs *outputs, const OutputSpec *spec, const ParticleSource *source, Error *error) {
  static const OutputKind *const kinds[] = {&volume_output,   &volume_output,       &line_output,    &points_output,
                                            &clusters_output, &surface_output,      &picture_output, &line_output,
                                            &particle_output, &phase_surface_output};
  const Numerics *n = &outputs->solver->setup->numerics;
  Output *output = g_new0(Output, outputs->solver->setup->hierarchy.count);
  FOR_EACH_LATTICE(lattice, outputs->solver)
    output[lattice_index(lattice)] =
        (Output){.parts = output,
                 .spec = spec,
                 .kind = kinds[spec->type],
                 .lattice = lattice,
                 .source = source,
                 .folder = outputs->folder,
                 .velocity_halo = &outputs->velocity_exchanges[lattice_index(lattice)].velocity_halo,
                 .is_final = !spec->is.node,
                 .only_picture = spec == &outputs->final_picture,
                 .ring_bytes = spec->is.node ? outputs->ring_bytes : 0};
  output->times = g_array_new(false, false, sizeof(double));
  g_ptr_array_add(outputs->list, output);
  output->every = spec->every / n->units.time_step;
  output->next_step = first_multiple(0, output->every);
  output->next_sample = output_phase_step(output, 0);
  if (output->every > 0 && (double)n->steps / MAX(output->every, 1) >= MAX_FRAMES)
    return node_fail(spec->is.node, spec->type == OUTPUT_PARTICLES ? "write_every" : "every", error,
                     "this makes a million frames or more; raise it");
  FOR_EACH_PART(part, output)
    if (!create_part(part, error)) return false;
  return true;
}

static Output *output_at(const Outputs *outputs, guint index) { return outputs->list->pdata[index]; }

/* The loads that colour a picture's walls come from a surface output, which is due just before it. */
static bool add_picture(Outputs *outputs, const OutputSpec *spec, Error *error) {
  g_autoptr(GArray) on_walls = picture_wall_quantities(spec, outputs->solver->setup->c);
  if (on_walls->len) {
    GString *surfaces = g_string_new("");
    for (guint i = 0; i < on_walls->len; i++)
      g_string_append_printf(surfaces, "%s ", g_array_index(on_walls, Shown, i).surface ?: "*");
    char *name = g_strconcat(spec->is.name, ".walls", NULL), *on = g_string_free(surfaces, false);
    OutputSpec *walls = g_memdup2(&(OutputSpec){{name, spec->is.node},
                                                OUTPUT_SURFACE,
                                                spec->every,
                                                {spec->phase.period, spec->phase.at},
                                                .on = on,
                                                .picture = spec},
                                  sizeof *walls);
    void *held[] = {name, on, walls};
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++) g_ptr_array_add(outputs->held, held[i]);
    if (!add_output(outputs, walls, NULL, error)) return false;
  }
  if (!add_output(outputs, spec, NULL, error)) return false;
  if (on_walls->len) output_at(outputs, outputs->list->len - 1)->walls = output_at(outputs, outputs->list->len - 2);
  return true;
}

bool outputs_add_particles(Outputs *outputs, const ParticleSource *source, Error *error) {
  enum { DEFAULT_FRAMES = 20 };
  const Numerics *n = &outputs->solver->setup->numerics;
  const double every = source->every > 0 ? source->every : (double)n->steps * n->units.time_step / DEFAULT_FRAMES;
  OutputSpec *spec = g_memdup2(&(OutputSpec){source->is, OUTPUT_PARTICLES, every}, sizeof *spec);
  ParticleSource *copy = g_memdup2(source, sizeof *source);
  g_ptr_array_add(outputs->held, spec);
  g_ptr_array_add(outputs->held, copy);
  return add_output(outputs, spec, copy, error);
}

static void refresh_velocity_halos(Outputs *outputs) {
  FOR_EACH_LATTICE(lattice, outputs->solver)
    velocity_exchange_refresh(&outputs->velocity_exchanges[lattice_index(lattice)], lattice);
}

/* The plane of a phase stands upright, and shows the widest side. */
static Vec final_normal(const Setup *setup) {
  const int *cells = setup->numerics.cells;
  if (!setup->c->needs.phase || setup->c->dimensions == 2) return vec(0, 0, 1);
  const int upright = case_vertical_axis(setup->c);
  const int first = upright == 0, second = 3 - upright - first, normal = cells[first] < cells[second] ? first : second;
  return vec(normal == 0, normal == 1, normal == 2);
}

Outputs *outputs_create(Solver *solver, const char *folder, AsyncWriterOptions options, Error *error) {
  const Case *c = solver->setup->c;
  Outputs *outputs = g_new0(Outputs, 1);
  *outputs = (Outputs){solver,
                       folder,
                       g_ptr_array_new_with_free_func(output_free),
                       .held = g_ptr_array_new_with_free_func(g_free),
                       .ring_bytes = options.ring_bytes,
                       .frames = json_object(),
                       .velocity_exchanges = g_new0(VelocityExchange, solver->setup->hierarchy.count),
                       .final_volume = {.is.name = "final", .type = OUTPUT_VOLUME, .stride = {{1, 1, 1}}},
                       .final_picture = {.is.name = "final",
                                         .type = OUTPUT_SLICE,
                                         .stride = {{1, 1, 1}},
                                         .normal = final_normal(solver->setup),
                                         .png = true}};
  for (guint i = 0; i < c->outputs->len && error_ok(error); i++) {
    const OutputSpec *spec = c->outputs->pdata[i];
    if (spec->type == OUTPUT_PICTURE)
      add_picture(outputs, spec, error);
    else
      add_output(outputs, spec, NULL, error);
  }
  if (c->view.is.name && error_ok(error)) add_picture(outputs, &c->view, error);
  FOR_EACH_USED_MODEL(row, solver->setup->grids)
    if (models[row]->add_outputs && error_ok(error)) models[row]->add_outputs(outputs, solver->setup, error);
  if (c->final && error_ok(error)) {
    add_output(outputs, &outputs->final_picture, NULL, error);
    add_output(outputs, &outputs->final_volume, NULL, error);
  }
  if (!error_ok(error)) {
    outputs_free(outputs);
    return NULL;
  }
  size_t frame_bytes = 0, picture_bytes = 0;
  bool needs_gradients = false;
  for (guint i = 0; i < outputs->list->len; i++) {
    /* No step waits for the final files, so they need little room in the ring. */
    Output *output = output_at(outputs, i);
    const bool is_film = output->every > 0 && (output->spec->type == OUTPUT_PICTURE || output->spec->picture);
    FOR_EACH_PART(part, output) {
      frame_bytes += MIN(part->frame_bytes, output->every > 0 ? SIZE_MAX / 1024 : 1 << 22);
      picture_bytes += is_film ? part->frame_bytes : 0;
    }
    needs_gradients |= output->needs_gradients;
  }
  FOR_EACH_LATTICE(lattice, solver)
    if (needs_gradients && world_size(solver->setup->world) > 1)
      outputs->velocity_exchanges[lattice_index(lattice)] = velocity_exchange_create(lattice);
  outputs->async_writer =
      async_writer_create(solver->device, solver->setup->world, options, frame_bytes, picture_bytes);
  for (guint i = 0; i < outputs->list->len; i++)
    FOR_EACH_PART(part, output_at(outputs, i)) part->async_writer = outputs->async_writer;
  outputs->mean_timer = timings_add_stage(solver->timings, "means");
  outputs->output_timer = timings_add_stage(solver->timings, "outputs");
  return outputs;
}

void outputs_free(Outputs *outputs) {
  if (!outputs) return;
  async_writer_free(outputs->async_writer);
  FOR_EACH_LATTICE(lattice, outputs->solver)
    communicator_free(outputs->velocity_exchanges[lattice_index(lattice)].exchange);
  g_free(outputs->velocity_exchanges);
  g_ptr_array_unref(outputs->list);
  g_ptr_array_unref(outputs->held);
  json_decref(outputs->frames);
  g_free(outputs);
}

int64_t outputs_next_step(const Outputs *outputs) {
  int64_t step = INT64_MAX;
  for (guint i = 0; i < outputs->list->len; i++)
    step = MIN(step, MIN(output_at(outputs, i)->next_step, output_at(outputs, i)->next_sample));
  return step;
}

static void prepare(Outputs *outputs, Output *output) {
  if (output->needs_gradients) refresh_velocity_halos(outputs);
  if (output->kind->prepare) output->kind->prepare(output);
}

static void take_sample(Outputs *outputs, Output *output) {
  if (!output->averages.count) return;
  prepare(outputs, output);
  FOR_EACH_PART(part, output) {
    part->averages.samples += part->averages.weight;
    const ObserveArguments a = output_arguments(part, part->cells, NULL);
    outputs->solver->kernels.accumulate(outputs->solver->device->main, part->cell_count, &a);
  }
}

void outputs_accumulate(Outputs *outputs) {
  Solver *solver = outputs->solver;
  stage_begin(solver->timings, solver->device, "means", outputs->mean_timer, solver_step(solver), solver->device->main);
  for (guint i = 0; i < outputs->list->len; i++)
    if (output_at(outputs, i)->next_sample == INT64_MAX) take_sample(outputs, output_at(outputs, i));
  stage_end(solver->timings, solver->device, solver->device->main);
}

void outputs_queue(Outputs *outputs, bool at_end) {
  Solver *solver = outputs->solver;
  stage_begin(solver->timings, solver->device, "outputs", outputs->output_timer, solver_step(solver),
              solver->device->main);
  for (guint i = 0; i < outputs->list->len; i++) {
    Output *output = output_at(outputs, i);
    if (output->next_sample <= solver_step(solver)) {
      take_sample(outputs, output);
      output->next_sample = output_phase_step(output, solver_step(solver) + 1);
    }
    if (!at_end && output->next_step > solver_step(solver)) continue;
    prepare(outputs, output);
    output->kind->queue(output);
    if (output->every > 0) output->next_step = next_multiple(solver_step(solver), output->every);
  }
  stage_end(solver->timings, solver->device, solver->device->main);
}

/* A checkpoint is saved before the frames of its own step. An output that the resumed case leaves out will not write
 * that frame again, so its time is taken from the file. */
static void remember_last_frames(Outputs *outputs) {
  const char *name;
  json_t *times;
  json_object_foreach(outputs->frames, name, times) {
    if (outputs_find(outputs, name)) continue;
    const double time = vtk_frame_time(outputs->folder, name, (unsigned)json_array_size(times) + 1);
    if (fabs(time - solver_time(outputs->solver)) < outputs->solver->setup->numerics.units.time_step / 2)
      json_array_append_new(times, json_real(time));
  }
}

void outputs_archive(Outputs *outputs, Archive *archive, Error *error) {
  async_writer_check(outputs->async_writer, true, error);
  /* A writer that has failed has not counted its frames. */
  if (!world_agree(outputs->solver->setup->world, error)) return;
  const json_t *saved = archive_fact(archive, "frames", json_incref(outputs->frames));
  if (archive_loads(archive)) {
    json_object_update(outputs->frames, (json_t *)saved);
    remember_last_frames(outputs);
  }
  for (guint i = 0; i < outputs->list->len; i++)
    if (!output_at(outputs, i)->is_final || output_at(outputs, i)->averages.count)
      output_archive(output_at(outputs, i), archive, outputs->frames, error);
}

const Output *outputs_find(const Outputs *outputs, const char *name) {
  for (guint i = 0; i < outputs->list->len; i++)
    if (g_str_equal(output_at(outputs, i)->spec->is.name, name)) return output_at(outputs, i);
  return NULL;
}

bool outputs_begin_files(Outputs *outputs, Error *error) {
  Writer writer = {outputs->solver->setup->world, *error};
  for (guint i = 0; i < outputs->list->len; i++) {
    Output *output = output_at(outputs, i);
    if (output->table) csv_flush(output->table, &writer.error);
    output_save_series(output, &writer);
  }
  *error = writer.error;
  return error_ok(error);
}

bool outputs_check(Outputs *outputs, Error *error) { return async_writer_check(outputs->async_writer, false, error); }

static char *picture_path(const Output *output, guint frame) {
  g_autofree char *file =
      output->is_final ? g_strdup("final.png") : vtk_frame_name(output->spec->is.name, frame, "png");
  return g_build_filename(output->folder, file, NULL);
}

static void save_animation(const Output *output, Error *error) {
  g_autoptr(GPtrArray) frames = lines_create();
  for (guint frame = 1; frame <= output->times->len; frame++) g_ptr_array_add(frames, picture_path(output, frame));
  g_autoptr(GBytes) film = webp_of_pictures(frames);
  g_autofree char *path = g_strdup_printf("%s/%s.webp", output->folder, output->spec->is.name);
  if (film) file_save(path, g_bytes_get_data(film, NULL), g_bytes_get_size(film), error);
}

static void complete_series(const Piece *piece, Writer *writer) {
  const Output *output = piece->context;
  output_save_series(output, writer);
  if (output->spec->png && output->times->len > 1 && world_rank(writer->world) == 0 && error_ok(&writer->error))
    save_animation(output, &writer->error);
}

bool outputs_finish(Outputs *outputs, Error *error) {
  for (guint i = 0; i < outputs->list->len; i++) output_call(output_at(outputs, i), complete_series, 0);
  async_writer_check(outputs->async_writer, true, error);
  return world_agree(outputs->solver->setup->world, error);
}

GArray *outputs_pictures(const Outputs *outputs) {
  GArray *pictures = g_array_new(false, false, sizeof(LastPicture));
  for (guint i = 0; i < outputs->list->len; i++) {
    const Output *output = output_at(outputs, i);
    const int frames = g_atomic_int_get(&output->frames);
    if (output->spec->png && frames)
      g_array_append_vals(pictures, &(LastPicture){output->spec, picture_path(output, (guint)frames), frames}, 1);
  }
  return pictures;
}

const Output *outputs_view(const Outputs *outputs, bool of_user) {
  for (guint i = 0; i < outputs->list->len; i++) {
    const Output *output = output_at(outputs, i);
    if (output->spec->type == OUTPUT_PICTURE && (of_user || output->is_final) && picture_figure(output)) return output;
  }
  return NULL;
}
