/* Volumes and slices: a box of cells in a VTK file, and for a slice perhaps a picture. */
#include "analysis/phase.h"
#include "output/output.h"
#include "output/picture.h"

typedef struct {
  CompositeGrid composite;
  Picture picture;
  VtkArray arrays[MAX_QUANTITIES];
  SharedFile *file;
  GArray *shown; /* Strip: the part's strips in the file. Each part has its own, and only the first has the rest. */
} Volume;

static bool choose_layer(Box *box, const Output *output, int *normal, Error *error) {
  const OutputSpec *spec = output->spec;
  const Numerics *n = setup_finest(output_setup(output));
  *normal = 0;
  while (*normal < 3 && fabs(spec->normal.at[*normal]) != 1) ++*normal;
  if (*normal == 3)
    return node_fail(spec->is.node, "normal", error, "a slice lies across an axis; write \"x\", \"y\" or \"z\"");
  const int count = n->cells[*normal];
  double at = 0.5 * (count - 1);
  if (spec->is.node && node_given(spec->is.node, "at") && *normal < n->units.dimensions)
    at = units_to_lattice(&n->units, spec->at).at[*normal];
  if (at < -0.5 - 1e-6 || at > count + ldexp(0.5, n->level) - 0.5 + 1e-6)
    return node_fail(spec->is.node, "at", error,
                     "this is outside the domain along %c; give it in m, in the domain's coordinates", 'x' + *normal);
  box->low[*normal] = (int)CLAMP(floor(at + 0.5 + 1e-6), 0, count - 1);
  box->high[*normal] = box->low[*normal] + 1;
  return true;
}

static bool choose_box(Box *box, int step[3], const Output *output, Error *error) {
  const OutputSpec *spec = output->spec;
  const Numerics *n = setup_finest(output_setup(output));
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
    box->low[a] = (int)low;
    box->high[a] = (int)high + 1;
    step[a] = a < n->units.dimensions && (crops || !n->level) ? (int)spec->stride.at[a] : 1;
  }
  return true;
}

static bool create_composite(Output *output, Error *error) {
  Volume *volume = output->state;
  const Setup *setup = output_setup(output);
  Box box;
  int step[3], normal = NO_NORMAL;
  if (!choose_box(&box, step, output, error)) return false;
  if (output->spec->type == OUTPUT_SLICE && !choose_layer(&box, output, &normal, error)) return false;
  if (normal != NO_NORMAL && normal != 2 && setup->c->dimensions == 2 && setup->hierarchy.count > 1)
    return node_fail(output->spec->is.node, "normal", error,
                     "this cuts a refined 2D case along a line; use type = \"line\"");
  volume->composite = composite_create(setup, box, step, normal);
  if (output->spec->png) volume->picture = picture_create(&volume->composite, normal);
  if (setup->hierarchy.count > 1 && volume->composite.is_strided && output->spec->png)
    return node_fail(output->spec->is.node, "stride", error,
                     "a picture of a refined case needs every cell; remove this, or `png`");
  return volume->composite.cells <= MOST_COMPOSITE_CELLS ||
         node_fail(output->is_final ? setup->c->root : output->spec->is.node, output->is_final ? "outputs.final" : NULL,
                   error, "a file of a refined case cannot list more than a billion cells; %s",
                   output->is_final ? "set this to false" : "give a stride, or min and max");
}

/* A grid of a refined case may fill little of its box, so the part lists its live points. */
static void list_live_points(Output *output) {
  StridedBox *region = &output->region, live = *region;
  g_auto(CellRuns) points =
      cell_runs_strided(&output->lattice->grid->voxels.grid->live, live.start, live.step, live.count);
  g_autoptr(GArray) places = g_array_new(false, false, sizeof(uint32_t));
  GArray *shown = ((Volume *)output->state)->shown = g_array_new(false, false, sizeof(Strip));
  output->strips = g_array_new(false, false, sizeof(Strip));
  live.shown = &points;
  live.shown_before = 0;
  FOR_EACH_STRIP(strip, &live, 0, cell_set_size(&live.own)) {
    Strip listed = strip;
    listed.place = places->len;
    g_array_append_val(output->strips, listed);
    FOR_EACH_STRIP(leaves, region, strip.place, strip.count) {
      listed = leaves;
      listed.place += places->len - strip.place;
      g_array_append_val(shown, listed);
    }
    for (uint32_t place = (uint32_t)strip.place; place < strip.place + strip.count; place++)
      g_array_append_val(places, place);
  }
  region->strips = shown;
  output->record_count = (uint64_t)points.cells;
  output->cells.list = device_upload_array(output->lattice->device, places);
  output->cell_count = places->len;
}

static bool create(Output *output, Error *error) {
  output->state = g_new0(Volume, 1);
  if (output == output->parts && !create_composite(output, error)) return false;
  Volume *volume = output->parts->state;
  output->region = volume->composite.regions[output_grid(output)];
  if (output->region.shown && output->region.shown->cells == 0) output->region = (StridedBox){.step = {1, 1, 1}};
  if (!output->only_picture) output->quantities[output->quantity_count++] = quantity_of_mask(SCALAR_SOLID);
  output->cells = output->region.own;
  output->cell_count = cell_set_size(&output->cells);
  if (output->region.shown) list_live_points(output);
  size_t numbers = 1;
  for (int q = 0; q < output->quantity_count; q++) {
    volume->arrays[q] = output_array(output, &output->quantities[q]);
    numbers += (size_t)output->quantities[q].channels.count;
  }
  output->frame_bytes = numbers * numerics_scalar_bytes(output_numerics(output)) * output->cell_count;
  return true;
}

static void release(Output *output) {
  Volume *volume = output->state;
  g_clear_pointer(&volume->shown, g_array_unref);
  g_clear_pointer(&output->strips, g_array_unref);
  picture_free(&volume->picture);
  composite_free(&volume->composite);
}

static void open_file(const Piece *piece, Writer *writer) {
  const Output *output = piece->context;
  Volume *volume = output->state;
  g_autofree char *path = output_frame_path(output, "vtk");
  volume->file =
      composite_open(&volume->composite, writer->world, path, piece->time, volume->arrays, output->quantity_count);
  FOR_EACH_PART(part, output)
    for (int q = 0; q < output->quantity_count; q++) /* the last is `solid` */
      vtk_file_fill_dropped(volume->file, writer->world, &volume->arrays[q], &part->region,
                            &part->lattice->grid->decomposition,
                            q + 1 < output->quantity_count ? output->quantities[q].offset : 1);
}

/* The vorticity is drawn by its component normal to the plane, and any other vector by its magnitude. */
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
  const Output *output = piece->context;
  Volume *volume = output->parts->state;
  const Quantity *quantity = &output->quantities[piece->part];
  double values[WRITE_RUN * MAX_CHANNELS];
  for (size_t done = 0; done < piece->count; done += WRITE_RUN) {
    const size_t count = MIN(WRITE_RUN, piece->count - done), place = piece->first + done;
    output_convert(output, quantity, piece, done, count, values);
    if (volume->file)
      vtk_file_write_share(volume->file, &volume->arrays[piece->part], &output->region, place, count, values);
    if (!output->spec->png || piece->part > 0) continue;
    FOR_EACH_STRIP(strip, &output->region, place, count)
      for (size_t i = strip.place - place; i < strip.place - place + strip.count; i++, strip.point[0]++)
        picture_set(&volume->picture, output_grid(output), strip.point, 1,
                    drawn_value(&volume->picture, quantity, values + i * (size_t)quantity->channels.count));
  }
}

/* The piece has the solid's mask or the liquid's share, as its `part` says. */
static void mark_cells(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  const Output *output = piece->context;
  Picture *picture = &((Volume *)output->parts->state)->picture;
  FOR_EACH_STRIP(strip, &output->region, piece->first, piece->count)
    for (size_t i = 0; i < strip.count; i++, strip.point[0]++) {
      const double value =
          scalar_at(piece->data, numerics_scalar_bytes(output_numerics(output)), strip.place - piece->first + i);
      if (piece->part == DRAWN_BODY && value != 0) picture_mark_body(picture, output_grid(output), strip.point, 1);
      if (piece->part == DRAWN_GAS && value < 0.5) picture_mark_gas(picture, output_grid(output), strip.point, 1);
    }
}

static void save_picture(const Output *output, double time, Writer *writer) {
  Picture *picture = &((Volume *)output->parts->state)->picture;
  const Quantity *quantity = &output->quantities[0];
  const char across[] = {' ', (char)('x' + 3 - picture->across - picture->up), '\0'};
  const char *bar = drawn_by_component(quantity) ? "" : "|";
  g_autofree char *path = output_frame_path(output, "png"), *title = g_strdup_printf("t = %.5g s", time);
  g_autofree char *label = g_strdup_printf(*quantity->unit ? "%s%s%s%s (%s)" : "%s%s%s%s", bar, quantity->name, bar,
                                           quantity->channels.count > 1 && !*bar ? across : "", quantity->unit);
  PictureStyle style = {
      title, label, quantity->is_signed, quantity->offset, output->spec->range.at[0], output->spec->range.at[1]};
  style.is_phase = quantity_is_phase(quantity);
  style.is_reversed = style.is_phase && case_phase_is_lighter(output_setup(output)->c);
  if (style.is_phase && style.low == style.high) style.high = 1;
  picture_mark_dropped(picture);
  picture_save(picture, writer->world, style, path, &writer->error);
}

static void close_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->context;
  Volume *volume = output->parts->state;
  if (volume->file) shared_file_close(g_steal_pointer(&volume->file), &writer->error);
  if (output->spec->png) save_picture(output, piece->time, writer);
  output_end_frame(output, piece->time, writer);
}

static void queue(Output *output) {
  if (!output->only_picture) output_call(output, open_file, 0);
  const Quantity drawn = quantity_of_mask(
      quantity_is_in_solids(output->quantities, output->lattice) ? SCALAR_DRAWN_WITHOUT_HEAT : SCALAR_DRAWN);
  FOR_EACH_PART(part, output) {
    for (int q = 0; q < part->quantity_count; q++)
      output_emit(part, part->cells, 0, part->cell_count, &part->quantities[q], q, write_values);
    if (part->spec->png) output_emit(part, part->cells, 0, part->cell_count, &drawn, DRAWN_BODY, mark_cells);
  }
  if (output->spec->png && quantity_ends_at_gas(output->quantities, output_setup(output)->c)) {
    const Quantity share = quantity_of_phase(output_setup(output)->c);
    output_emit(output, output->cells, 0, output->cell_count, &share, DRAWN_GAS, mark_cells);
  }
  output_call(output, close_frame, 0);
}

const OutputKind volume_output = {create, queue, release};
