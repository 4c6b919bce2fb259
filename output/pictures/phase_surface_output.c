/* The closed surface of `liquid` or `second_fluid`, as VTK triangles or lines. Rank 0 makes it from the samples. */
#include "geometry/topology/shells.h"
#include "output/pictures/phase_samples.h"
#include "output/vtk_file.h"

#define MOST_NUMBERS 5e8
enum { COORDINATES, CORNERS, ON_WALL, FIRST_QUANTITY };

typedef struct {
  FluidSamples *samples;
  int written; /* the number of quantities that the file has */
} PhaseSurface;

/* The pieces are triangles, or lines in 2D. Those on walls come last. */
typedef struct {
  GArray *points;  /* Vec, from the domain's origin */
  GArray *corners; /* uint32_t: one for each dimension of each piece */
  size_t pieces, free_pieces;
} Shell;

static Bounds domain_of(const Output *output) {
  const Numerics *n = output_numerics(output);
  return (Bounds){vec(0, 0, 0), vec_scale(vec_of_ints(n->cells), n->units.spacing)};
}

static bool create(Output *output, Error *error G_GNUC_UNUSED) {
  PhaseSurface *state = output->state = g_new0(PhaseSurface, 1);
  state->written = output->quantity_count;
  phase_samples_add(output);
  state->samples = fluid_samples_create(output, bounds_moved(domain_of(output), output_numerics(output)->units.origin),
                                        MOST_NUMBERS);
  if (output->region.step[0] > 1)
    add_line(
        output_setup(output)->warnings,
        "outputs.%s takes only one cell in %d along each axis, to fit in memory; for more, name fewer `quantities`",
        output->spec->is.name, output->region.step[0]);
  return true;
}

static void release(Output *output) { fluid_samples_free(((PhaseSurface *)output->state)->samples); }

/* Adds a Vec for each corner of each piece of one part of the surface. */
static void add_corners(GArray *corners, const PhaseShape *shape, bool on_walls) {
  g_auto(Facets) facets = phase_surface_find(shape, on_walls);
  g_autoptr(GArray) vertices = shape->dimensions == 2 ? phase_surface_lines(&facets) : g_array_ref(facets.corners);
  for (guint i = 0; i < vertices->len; i++) {
    Vec point = vertex_point(&g_array_index(facets.vertices, Vertex, g_array_index(vertices, uint32_t, i)));
    if (shape->dimensions == 2) point.at[2] = 0;
    g_array_append_val(corners, point);
  }
}

/* The tiles and the two parts each have their own vertices, which are joined here. */
static void shell_find(Shell *shell, const PhaseShape *shape) {
  const guint each = (guint)shape->dimensions;
  g_autoptr(GArray) corners = g_array_new(false, false, sizeof(Vec));
  add_corners(corners, shape, false);
  const guint free_corners = corners->len;
  add_corners(corners, shape, true);
  if (!corners->len) return;
  g_autofree uint32_t *joined = weld((Vec *)(void *)corners->data, corners->len),
                      *number = g_new0(uint32_t, corners->len); /* 1 plus a point's index */
  for (guint first = 0; first < corners->len; first += each) {
    bool has_collapsed = false;
    for (guint k = 0; k < each; k++) has_collapsed |= joined[first + k] == joined[first + (k + 1) % each];
    if (has_collapsed) continue;
    for (const uint32_t *corner = joined + first; corner < joined + first + each; corner++) {
      if (!number[*corner])
        number[*corner] = g_array_append_val(shell->points, g_array_index(corners, Vec, *corner))->len;
      g_array_append_vals(shell->corners, &(uint32_t){number[*corner] - 1}, 1);
    }
    shell->pieces++;
    shell->free_pieces += first < free_corners;
  }
}

static double array_entry(const Output *output, const SampledField *field, const Shell *shell, int array, size_t item,
                          size_t component) {
  const Units *units = &output_numerics(output)->units;
  const size_t each = (size_t)units->dimensions;
  if (array == CORNERS)
    return component ? g_array_index(shell->corners, uint32_t, each * item + component - 1) : (double)each;
  if (array == ON_WALL) return item >= shell->free_pieces;
  const Vec point = g_array_index(shell->points, Vec, item);
  if (array == COORDINATES) return units->origin.at[component] + point.at[component];
  const int q = array - FIRST_QUANTITY;
  Vec value = vec(0, 0, 0);
  sampler_at((Sampler){field, output_sampler(output, field, q).first + (int)component, 1}, point, &value);
  return output->quantities[q].offset + value.at[0];
}

/* The other ranks have an empty surface, and just take part in opening and closing the file. */
static void write_file(Output *output, const SampledField *field, const Shell *shell, double time, Writer *writer) {
  const Numerics *n = output_numerics(output);
  VtkArray arrays[FIRST_QUANTITY + MAX_QUANTITIES] = {
      {"", vtk_file_point_type(n), 3, 0}, {"", VTK_INT, 1 + n->units.dimensions, 0}, {"on_wall", VTK_BYTE, 1, 0}};
  int count = FIRST_QUANTITY;
  for (int q = 0; q < ((const PhaseSurface *)output->state)->written; q++)
    arrays[count++] = output_array(output, &output->quantities[q]);
  g_autofree char *path = output_frame_path(output, "vtk");
  SharedFile *file =
      vtk_file_open(writer->world, path, vtk_lay_out_shell(time, shell->points->len, shell->pieces, arrays, count));
  double values[WRITE_RUN * MAX_CHANNELS];
  for (int array = 0; array < count; array++) {
    const size_t items = array == CORNERS || array == ON_WALL ? shell->pieces : shell->points->len,
                 width = (size_t)arrays[array].components;
    for (size_t first = 0; first < items; first += WRITE_RUN) {
      const size_t run = MIN(WRITE_RUN, items - first);
      for (size_t i = 0; i < run * width; i++)
        values[i] = array_entry(output, field, shell, array, first + i / width, i % width);
      vtk_file_write(file, &arrays[array], first, run, values);
    }
  }
  shared_file_close(file, &writer->error);
}

static void write_frame(const Piece *piece, Writer *writer) {
  Output *output = piece->context;
  const SampledField *field = fluid_samples_gather(((PhaseSurface *)output->state)->samples, writer->world);
  Shell shell = {g_array_new(false, false, sizeof(Vec)), g_array_new(false, false, sizeof(uint32_t))};
  if (world_rank(writer->world) == 0) {
    const PhaseShape shape = phase_samples_shape(output, phase_samples_blank(output, field), 0.5, domain_of(output));
    shell_find(&shell, &shape);
  }
  write_file(output, field, &shell, piece->time, writer);
  g_array_unref(shell.points);
  g_array_unref(shell.corners);
  output_end_frame(output, piece->time, writer);
}

static void queue(Output *output) {
  fluid_samples_queue(output);
  output_call(output, write_frame, 0);
}

const OutputKind phase_surface_output = {create, queue, release};
