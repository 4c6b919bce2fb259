#include "analysis/output_archive.h"

#include "solver/keep.h"

typedef struct {
  char text[128];
} Name;

static Name name_of(const Output *output, const char *what) {
  Name name;
  g_snprintf(name.text, sizeof name.text, "outputs.%s.%s", output->spec->is.name, what);
  return name;
}

static void archive_frames(Output *output, Archive *archive) {
  const Name name = name_of(output, "frames");
  if (archive_loads(archive))
    g_array_set_size(output->times, (guint)archive_records(archive, name.text, sizeof(double)));
  if (output->times->len) archive_whole(archive, name.text, sizeof(double), output->times->len, output->times->data);
}

static void archive_table(Output *output, Archive *archive, Error *error) {
  Csv *table = output->table;
  if (!archive_loads(archive) && world_rank(output->solver->setup->world) == 0) csv_sync(table, error);
  const char *header =
      json_string_value(archive_fact(archive, name_of(output, "header").text, json_string(table->header)));
  if (!header) return;
  if (!g_str_equal(header, table->header))
    node_fail(output->spec->is.node, NULL, error,
              "its columns are not those of the rows in %s; put them back, or give the output a new name", table->path);
  archive_count(archive, name_of(output, "bytes").text, &table->bytes, INT64_MAX);
}

static uint64_t locate_row(const void *region, size_t row, size_t *item) {
  int point[3];
  *item = row * (size_t)((const Region *)region)->own.count[0];
  return region_locate(region, *item, point);
}

static uint64_t locate_sample(const void *plan, size_t sample, size_t *item) {
  *item = sample;
  return g_array_index(((const SamplePlan *)plan)->own, uint32_t, sample);
}

static Share share_of(const Output *output) {
  if (output->samples) return (Share){output->samples->samples, output->cell_count, 1, locate_sample, output->samples};
  const int *own = output->region.own.count;
  return (Share){region_points(&output->region), (size_t)own[1] * (size_t)own[2], (size_t)own[0], locate_row,
                 &output->region};
}

/* Where the statistics are taken, and of what. */
static json_t *describe_averages(const Output *output) {
  const Region *r = &output->region;
  const OutputSpec *spec = output->spec;
  json_t *where = json_array(), *what = json_array();
  for (int a = 0; a < 3; a++)
    json_array_append_new(where, output->samples ? json_pack("[ff]", spec->from.at[a], spec->to.at[a])
                                                 : json_pack("[iii]", r->start[a], r->step[a], r->count[a]));
  for (int slot = 0; slot < output->averages.count; slot++) {
    const Channel of = output->averages.accumulator[slot].of;
    json_array_append_new(what, json_pack("[iii]", of.statistic, of.scalar, of.partner));
  }
  return json_pack("{so sf so}", "where", where, "points", spec->points, "what", what);
}

static void archive_averages(Output *output, Archive *archive) {
  Averages *averages = &output->averages;
  const int64_t step = output->solver->step;
  if (archive_loads(archive) && step > output->averages_from) output->averages_from = step;
  if (archive_loads(archive) ? step <= output_numerics(output)->average_from : averages->samples == 0) return;
  json_t *description = describe_averages(output);
  const bool same =
      json_equal(description, archive_fact(archive, name_of(output, "averages").text, json_incref(description)));
  json_decref(description);
  if (!same) return;
  int64_t samples = (int64_t)averages->samples;
  archive_count(archive, name_of(output, "samples").text, &samples, step);
  archive_count(archive, name_of(output, "from").text, &output->averages_from, step);
  averages->samples = (double)samples;
  const Share share = share_of(output);
  const Columns first = {{averages->values}, {(uint8_t)numerics_scalar_bytes(output_numerics(output))}, 1};
  for (int slot = 0; slot < averages->count; slot++) {
    g_autofree char *what = g_strdup_printf("average%d", slot);
    keep_columns(archive, name_of(output, what).text, output->solver->device,
                 columns_from(first, (size_t)slot * averages->length), &share);
  }
}

void output_archive(Output *output, Archive *archive, Error *error) {
  const Numerics *n = output_numerics(output);
  archive_frames(output, archive);
  if (output->table) archive_table(output, archive, error);
  if (output->averages.count) archive_averages(output, archive);
  if (!archive_loads(archive)) return;
  output->next_step = first_multiple(output->solver->step, output->every);
  if (output->averages.count && output->averages_from != n->average_from)
    add_line(output->solver->setup->warnings,
             "the running statistics of outputs.%s begin at t = %.6g s, not at time.average_from; to begin them anew, "
             "set that to %.6g or later",
             output->spec->is.name, (double)output->averages_from * n->units.time_step, solver_time(output->solver));
}
