/* Evenly spaced points along a line or on a map, as rows of a CSV file. */
#include "analysis/map_points.h"
#include "io/files.h"
#include "output/output.h"

enum { LEADING_COLUMNS = 4 }; /* time, x, y, z */

typedef struct {
  Interpolation plan;
  /* Only the first part has the rest. */
  Vec *points;
  size_t count;
  /* The first column of each quantity, and then that of `solid`, which is the last. */
  size_t column[MAX_QUANTITIES + 1];
  double *rows;
  Csv csv;
} Line;

static Line *line_of(const Output *output) { return output->parts->state; }
static size_t width(const Output *output) { return line_of(output)->column[output->quantity_count] + 1; }

static char *make_header(const Output *output, Line *line) {
  GString *header = g_string_new("time,x,y,z");
  line->column[0] = LEADING_COLUMNS;
  output_add_columns(output, header, line->column);
  return g_string_free(g_string_append(header, ",solid"), false);
}

static GArray *line_points(const Output *output, Error *error) {
  const OutputSpec *spec = output->spec;
  const Numerics *n = output_numerics(output);
  if (!point_in_domain(n, spec->from) || !point_in_domain(n, spec->to)) {
    node_fail(spec->is.node, point_in_domain(n, spec->from) ? "to" : "from", error,
              "this point is outside the domain; give it in m, in the domain's coordinates");
    return NULL;
  }
  const Vec span = vec_sub(spec->to, spec->from);
  const double cells = ldexp(vec_length(span) / n->units.spacing, output->lattice->grid->c->finest_level);
  const size_t count = (size_t)(spec->points > 0 ? spec->points : CLAMP(round(cells) + 1, 2, 100000));
  GArray *points = g_array_new(false, false, sizeof(Vec));
  for (size_t i = 0; i < count; i++) {
    const Vec point = vec_along(spec->from, span, (double)i / (double)(count - 1));
    g_array_append_val(points, point);
  }
  return points;
}

static bool create_table(Output *output, Error *error) {
  const OutputSpec *spec = output->spec;
  Line *line = output->state;
  g_autoptr(GArray) points =
      spec->type == OUTPUT_MAP ? map_points(output_setup(output), spec, error) : line_points(output, error);
  if (!points) return false;
  line->points = g_array_steal(points, &line->count);
  line->csv = csv_create(g_strdup_printf("%s/%s.csv", output->folder, spec->is.name), make_header(output, line));
  line->rows = g_malloc_n(line->count, width(output) * sizeof(double));
  output->table = &line->csv;
  return true;
}

static bool create(Output *output, Error *error) {
  Line *line = g_new0(Line, 1);
  output->state = line;
  if (output == output->parts && !create_table(output, error)) return false;
  line->plan = interpolation_create(output->lattice, line_of(output)->points, line_of(output)->count);
  output->samples = &line->plan;
  output->cells = line->plan.cells;
  output->cell_count = line->plan.own->len;
  output->frame_bytes = output->cell_count * width(output) * numerics_scalar_bytes(output_numerics(output));
  return true;
}

static void release(Output *output) {
  Line *line = output->state;
  interpolation_free(&line->plan);
  csv_free(&line->csv);
  g_free(line->points);
  g_free(line->rows);
}

static void take_samples(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->context;
  interpolation_fill(&((Line *)output->state)->plan, output->quantities[piece->part].channels.count, piece->first,
                     piece->count, piece->data, numerics_scalar_bytes(output_numerics(output)));
}

static void interpolate(const Piece *piece, Writer *writer) {
  const Output *output = piece->context;
  Line *line = output->state;
  const Quantity *quantity = &output->quantities[piece->part];
  double *first_values = line_of(output)->rows + line_of(output)->column[piece->part];
  interpolation_evaluate(&line->plan, writer->world, quantity->channels.count, first_values, width(output));
  for (size_t point = 0; point < line->plan.points; point++) {
    double *values = first_values + point * width(output);
    for (int c = 0; c < quantity->channels.count && line->plan.is_here[point]; c++) {
      if (channel_is_magnitude(quantity->channels.channel[c])) values[c] = MAX(values[c], 0); /* a fit can undershoot */
      values[c] = quantity->offset + quantity->scale * values[c];
    }
  }
}

static void write_rows(const Piece *piece, Writer *writer) {
  const Output *output = piece->context;
  Line *line = output->state;
  if (world_rank(writer->world) > 0) return;
  for (size_t point = 0; point < line->plan.points; point++) {
    double *row = line->rows + point * width(output);
    row[0] = piece->time;
    memcpy(row + 1, line->points[point].at, sizeof(Vec));
    FOR_EACH_PART(part, output)
      if (part->samples->is_here[point]) row[width(output) - 1] = interpolation_is_solid(part->samples, point);
    csv_add_row(&line->csv, row, (int)width(output), &writer->error);
  }
  csv_flush(&line->csv, &writer->error);
}

static void queue(Output *output) {
  FOR_EACH_PART(part, output)
    for (int q = 0; q < part->quantity_count; q++) {
      output_emit(part, part->cells, 0, part->cell_count, &part->quantities[q], q, take_samples);
      output_call(part, interpolate, q);
    }
  output_call(output, write_rows, 0);
}

const OutputKind line_output = {create, queue, release};
