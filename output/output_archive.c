#include "output/output_archive.h"

#include "solver/state_io.h"

static bool is_first_rank(const Output *output) { return world_rank(output->lattice->grid->world) == 0; }

typedef struct {
  char text[128];
} Name;

static Name name_of(const Output *output, const char *what) {
  Name name;
  g_snprintf(name.text, sizeof name.text, "outputs.%s.%s", output->spec->is.name, what);
  return name;
}

static void save_files(Output *output, json_t *frames, Error *error) {
  json_t *times = json_array();
  for (guint i = 0; i < output->times->len; i++)
    json_array_append_new(times, json_number_or_null(g_array_index(output->times, double, i)));
  json_object_set_new(frames, output->spec->is.name, times);
  if (output->table) csv_sync(output->table, error);
}

/* Frames whose files have been deleted retain their numbers, but are dropped from the series. */
static void resume_files(Output *output, const json_t *frames, Error *error) {
  const json_t *times = json_object_get(frames, output->spec->is.name);
  for (size_t i = 0; i < json_array_size(times); i++) {
    g_autofree char *path = output_frame_path(output, output->spec->type == OUTPUT_PICTURE ? "png" : "vtk");
    const bool is_there =
        is_first_rank(output) && json_is_number(json_array_get(times, i)) && g_file_test(path, G_FILE_TEST_EXISTS);
    const double time = is_there ? json_number_value(json_array_get(times, i)) : NAN;
    g_array_append_val(output->times, time);
  }
  if (output->table && is_first_rank(output) &&
      !csv_resume_before(output->table,
                         solver_time(output->lattice->solver) - output_numerics(output)->units.time_step / 2))
    node_fail(
        output->spec->is.node, NULL, error,
        "%s has other columns than this would write; put them back, move that file away, or give the output a new name",
        output->table->path);
}

static void add_run(GArray *runs, uint64_t record, size_t item, size_t count) {
  g_array_append_vals(runs, &(RecordRun){record, item, count}, 1);
}

/* Lists the output's cells in `runs`, and returns the number of records. A volume of a refined case has one for each
 * live point, but in format 1 for each point of its box. */
static uint64_t list_records(const Output *output, const Archive *archive, GArray *runs) {
  const StridedBox *region = &output->region;
  if (output->records || output->samples) {
    const uint32_t *records = output->records ? output->records : (const uint32_t *)(void *)output->samples->own->data;
    for (size_t i = 0; i < output->cell_count; i++) add_run(runs, records[i], i, 1);
    return output->records ? output->record_count : output->samples->samples;
  }
  if (output->strips) {
    const bool whole_box = archive_format(archive) == 1;
    for (guint i = 0; i < output->strips->len; i++) {
      const Strip *strip = &g_array_index(output->strips, Strip, i);
      add_run(runs, whole_box ? box_place(box_of_domain(region->count), strip->point) : strip->item, strip->place,
              strip->count);
    }
    return whole_box ? region_points(region) : output->record_count;
  }
  int point[3];
  for (size_t item = 0, row = (size_t)region->own.count[0]; item < output->cell_count; item += row)
    add_run(runs, region_locate(region, item, point), item, row);
  return region_points(region);
}

/* Describes where the statistics are taken, and of what. Saved statistics are only loaded if this matches. */
static json_t *describe_averages(const Output *output) {
  const StridedBox *r = &output->region;
  const OutputSpec *spec = output->spec;
  json_t *where = json_array(), *what = json_array();
  if (output->records) json_array_append_new(where, json_string(spec->on));
  for (int a = 0; a < 3 && !output->records; a++)
    json_array_append_new(where, output->samples ? json_pack("[ff]", spec->from.at[a], spec->to.at[a])
                                                 : json_pack("[iii]", r->start[a], r->step[a], r->count[a]));
  if (spec->phase.period > 0) json_array_append_new(where, json_pack("[ff]", spec->phase.period, spec->phase.at));
  for (int index = 0; index < output->averages.count; index++) {
    const Channel of = output->averages.accumulator[index].of;
    json_array_append_new(what, json_pack("[iii]", of.statistic, of.scalar, of.partner));
  }
  return json_pack("{so sf so}", "where", where, "points", spec->points, "what", what);
}

static void archive_averages(Output *output, Archive *archive) {
  Averages *averages = &output->averages;
  const int64_t step = output->lattice->step;
  if (archive_loads(archive) && step > output->averages_from) output->averages_from = step;
  if (archive_loads(archive) ? step <= output_numerics(output)->average_from : averages->samples == 0) return;
  json_t *description = describe_averages(output);
  const bool same =
      json_equal(description, archive_fact(archive, name_of(output, "averages").text, json_incref(description)));
  json_decref(description);
  if (!same) return;
  const double interval = output->spec->phase.period > 0 ? 1 : output_numerics(output)->history_every;
  double samples[2] = {averages->samples, interval / averages->weight};
  archive_replicated(archive, name_of(output, "samples").text, sizeof *samples, 2, samples);
  archive_count(archive, name_of(output, "from").text, &output->averages_from, step);
  if (archive_loads(archive)) {
    averages->samples = samples[0];
    averages->weight = interval / samples[1];
  }
  g_autoptr(GArray) runs = g_array_new(false, false, sizeof(RecordRun));
  const RecordLayout share = {list_records(output, archive, runs), runs};
  const Columns first = {{averages->values}, {(uint8_t)numerics_scalar_bytes(output_numerics(output))}, 1};
  for (int index = 0; index < averages->count; index++) {
    g_autofree char *what = g_strdup_printf("average%d", index);
    serialise_columns(archive, name_of(output, what).text, output->lattice->device,
                      columns_from(first, (size_t)index * averages->length), &share);
  }
}

void output_archive(Output *output, Archive *archive, json_t *frames, Error *error) {
  const Numerics *n = output_numerics(output);
  if (archive_loads(archive)) resume_files(output, frames, error);
  if (!archive_loads(archive) && is_first_rank(output)) save_files(output, frames, error);
  FOR_EACH_PART(part, output) {
    archive_enter_grid(archive, output_grid(part));
    if (part->averages.count) archive_averages(part, archive);
  }
  archive_enter_grid(archive, 0);
  /* A checkpoint comes before the frame of its own step. That frame is written again even if `every` has changed. */
  const int64_t step = output->lattice->step;
  const bool was_due =
      json_is_true(archive_fact(archive, name_of(output, "due").text, json_boolean(output->next_step == step)));
  if (!archive_loads(archive)) return;
  output->next_sample = output_phase_step(output, step);
  output->next_step = was_due ? step : first_multiple(step, output->every);
  if (output->averages.count && !output->is_final && output->averages_from != n->average_from)
    add_line(output_setup(output)->warnings,
             "the running statistics of outputs.%s begin at t = %.6g s, not at time.average_from; to begin them anew, "
             "set that to %.6g or later",
             output->spec->is.name, (double)output->averages_from * n->units.time_step,
             solver_time(output->lattice->solver));
}
