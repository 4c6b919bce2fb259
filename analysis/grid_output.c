/* Volumes and slices: a region of cells as STRUCTURED_POINTS, and for a slice perhaps a picture. */
#include "analysis/output.h"
#include "analysis/picture.h"
#include "analysis/vtk_file.h"

typedef struct {
  Picture picture;
  VtkArray arrays[MAX_QUANTITIES];
  SharedFile *file;
} Grid;

static bool choose_layer(Region *region, const Output *output, int *normal, Error *error) {
  const OutputSpec *spec = output->spec;
  const Numerics *n = output_numerics(output);
  for (*normal = 0; *normal < 3 && fabs(spec->normal.at[*normal]) != 1;) ++*normal;
  if (*normal == 3)
    return node_fail(spec->is.node, "normal", error, "a slice lies across an axis; write \"x\", \"y\" or \"z\"");
  const int count = n->cells[*normal];
  double at = 0.5 * (count - 1);
  if (spec->is.node && node_given(spec->is.node, "at") && *normal < n->units.dimensions)
    at = units_to_lattice(&n->units, spec->at).at[*normal];
  if (at < -0.5 - 1e-6 || at > count + 1e-6)
    return node_fail(spec->is.node, "at", error,
                     "this is outside the domain along %c; give it in m, in the domain's coordinates", 'x' + *normal);
  region->start[*normal] = (int)CLAMP(floor(at + 0.5 + 1e-6), 0, count - 1);
  region->count[*normal] = 1;
  return true;
}

static bool choose_region(Region *region, const Output *output, Error *error) {
  const OutputSpec *spec = output->spec;
  const Numerics *n = output_numerics(output);
  const Node *node = spec->is.node;
  const Vec min = units_to_lattice(&n->units, spec->min), max = units_to_lattice(&n->units, spec->max);
  for (int a = 0; a < 3; a++) {
    const bool crops = node && a < n->units.dimensions && !(spec->type == OUTPUT_SLICE && spec->normal.at[a] != 0);
    const double low = crops && node_given(node, "min") ? MAX(0, ceil(min.at[a] - 1e-6)) : 0;
    const double high = MIN(n->cells[a] - 1, crops && node_given(node, "max") ? floor(max.at[a] + 1e-6) : INFINITY);
    if (high < low)
      return node_fail(node, "min", error, "no cell's centre lies between min and max along %c; widen the box, in m",
                       'x' + a);
    if (spec->stride.at[a] != floor(spec->stride.at[a]))
      return node_fail(node, "stride", error, "this counts cells; give a whole number");
    region->start[a] = (int)low;
    region->step[a] = a < n->units.dimensions ? (int)spec->stride.at[a] : 1;
    region->count[a] = (int)(high - low) / region->step[a] + 1;
  }
  return true;
}

static bool create(Output *output, Error *error) {
  Grid *grid = output->state = g_new0(Grid, 1);
  int normal = 2;
  if (!choose_region(&output->region, output, error)) return false;
  if (output->spec->type == OUTPUT_SLICE && !choose_layer(&output->region, output, &normal, error)) return false;
  output->region = region_share(output->region, box_of_block(output_block(output)));
  if (output->spec->png) grid->picture = picture_create(&output->region, normal);
  if (!output->only_picture) output->quantities[output->quantity_count++] = quantity_of_mask(SCALAR_SOLID);
  output->cells = output->region.own;
  output->cell_count = cell_set_size(&output->cells);
  size_t numbers = 1;
  for (int q = 0; q < output->quantity_count; q++) {
    grid->arrays[q] = output_array(output, &output->quantities[q]);
    numbers += (size_t)output->quantities[q].channels.count;
  }
  output->frame_bytes = numbers * numerics_scalar_bytes(output_numerics(output)) * output->cell_count;
  return true;
}

static void release(Output *output) { picture_free(&((Grid *)output->state)->picture); }

static void open_file(const Piece *piece, Writer *writer) {
  const Output *output = piece->owner;
  Grid *grid = output->state;
  g_autofree char *path = output_frame_path(output, "vtk");
  grid->file = vtk_file_open_grid(writer->world, path, piece->time, &output->region, &output_numerics(output)->units,
                                  grid->arrays, output->quantity_count);
  for (int q = 0; q < output->quantity_count; q++) /* the last is `solid` */
    vtk_file_fill_dropped(grid->file, writer->world, &grid->arrays[q], &output->region,
                          &output->solver->setup->decomposition,
                          q + 1 < output->quantity_count ? output->quantities[q].offset : 1);
}

/* The vorticity is drawn by its part across the plane, and anything else with several components by its size. */
static bool drawn_by_component(const Quantity *quantity) {
  return quantity->channels.count == 1 || quantity->is_signed;
}

static double drawn_value(const Picture *picture, const Quantity *quantity, const double *components) {
  if (drawn_by_component(quantity))
    return components[quantity->channels.count == 1 ? 0 : 3 - picture->across - picture->up];
  double squares = 0;
  for (int c = 0; c < quantity->channels.count; c++) squares += components[c] * components[c];
  return sqrt(squares);
}

static void write_values(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->owner;
  Grid *grid = output->state;
  const Quantity *quantity = &output->quantities[piece->part];
  double values[WRITE_RUN * MAX_CHANNELS];
  for (size_t done = 0; done < piece->count; done += WRITE_RUN) {
    const size_t count = MIN(WRITE_RUN, piece->count - done), place = piece->first + done;
    output_convert(output, quantity, piece, done, count, values);
    if (grid->file) vtk_file_write_share(grid->file, &grid->arrays[piece->part], &output->region, place, count, values);
    for (size_t i = 0; i < count && output->spec->png && piece->part == 0; i++)
      picture_set(&grid->picture, place + i,
                  drawn_value(&grid->picture, quantity, values + i * (size_t)quantity->channels.count));
  }
}

static void mark_bodies(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->owner;
  for (size_t i = 0; i < piece->count; i++)
    if (scalar_at(piece->data, numerics_scalar_bytes(output_numerics(output)), i) != 0)
      picture_mark_body(&((Grid *)output->state)->picture, piece->first + i);
}

static void save_picture(const Output *output, double time, Writer *writer) {
  Picture *picture = &((Grid *)output->state)->picture;
  const Quantity *quantity = &output->quantities[0];
  const char across[] = {' ', (char)('x' + 3 - picture->across - picture->up), '\0'};
  const char *bar = drawn_by_component(quantity) ? "" : "|";
  g_autofree char *path = output_frame_path(output, "png"), *title = g_strdup_printf("t = %.5g s", time);
  g_autofree char *label = g_strdup_printf("%s%s%s%s (%s)", bar, quantity->name, bar,
                                           quantity->channels.count > 1 && !*bar ? across : "", quantity->unit);
  const PictureStyle style = {
      title, label, quantity->is_signed, quantity->offset, output->spec->range.at[0], output->spec->range.at[1]};
  picture_mark_dropped(picture, &output->solver->setup->decomposition);
  picture_save(picture, writer->world, &output_numerics(output)->units, style, path, &writer->error);
}

static void close_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->owner;
  Grid *grid = output->state;
  if (grid->file) shared_file_close(g_steal_pointer(&grid->file), &writer->error);
  if (output->spec->png) save_picture(output, piece->time, writer);
  output_end_frame(output, piece->time, writer);
}

static void queue(Output *output) {
  if (!output->only_picture) output_call(output, open_file, 0);
  for (int q = 0; q < output->quantity_count; q++)
    output_emit(output, output->cells, 0, output->cell_count, &output->quantities[q], q, write_values);
  const Quantity drawn = quantity_of_mask(SCALAR_DRAWN);
  if (output->spec->png) output_emit(output, output->cells, 0, output->cell_count, &drawn, 0, mark_bodies);
  output_call(output, close_frame, 0);
}

const OutputKind grid_output = {create, queue, release};
