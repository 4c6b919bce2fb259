#include "output/drainage/invasion.h"

#include "output/vtk_file.h"
#include "render/isosurface.h"
#include "render/plane.h"
#include "render/shading.h"

enum { PICTURE_WIDTH = 1000, PICTURE_HEIGHT = 800, MOST_SAMPLES = 256 };
#define PRESSURE_LABEL "entry pressure (Pa)"

static void scan_size_of(const PoreSpace *s, int size[3]) {
  for (int a = 0; a < 3; a++) size[s->scan_axis[a]] = s->size[a] - (a == 2 ? INLET_SLICES : 0);
}

static uint32_t pore_of_scan(const PoreSpace *s, const int at[3]) {
  return pore_space_at(s, at[s->scan_axis[0]], at[s->scan_axis[1]], at[s->scan_axis[2]] + INLET_SLICES);
}

bool invasion_field_write(const Drainage *d, const Units *units, const char *path, Error *error) {
  int size[3];
  scan_size_of(d->space, size);
  VtkArray arrays[] = {{"entry_pressure", VTK_FLOAT, 1, 0}, {"nonwetting", VTK_FLOAT, 1, 0}, {"solid", VTK_BYTE, 1, 0}};
  World *alone = world_alone();
  SharedFile *file = vtk_file_open(alone, path,
                                   vtk_lay_out_grid(0, size, units_to_point(units, vec(0, 0, 0)),
                                                    vec_scale(vec(1, 1, 1), units->spacing), arrays, 3));
  for (int array = 0; array < 3; array++) {
    const float *source = array == 0 ? d->state.entry_pressures : d->state.shares;
    for (int row = 0; row < size[1] * size[2]; row++)
      for (int first = 0; first < size[0]; first += WRITE_RUN) {
        const int count = MIN(WRITE_RUN, size[0] - first);
        double values[WRITE_RUN];
        for (int i = 0; i < count; i++) {
          const uint32_t pore = pore_of_scan(d->space, (int[]){first + i, row % size[1], row / size[1]});
          const bool is_solid = pore == PORE_WALL;
          values[i] = array == 2 ? (double)is_solid : is_solid ? 0 : source[pore];
        }
        vtk_file_write(file, &arrays[array], (uint64_t)row * (uint64_t)size[0] + (uint64_t)first, (size_t)count,
                       values);
      }
  }
  shared_file_close(file, error);
  world_free(alone);
  return error_ok(error);
}

static bool draw_plane(const Drainage *d, const Units *units, const char *path, Error *error) {
  int size[3];
  scan_size_of(d->space, size);
  const size_t pixels = (size_t)size[0] * (size_t)size[1];
  g_autofree double *values = g_new(double, pixels);
  g_autofree uint8_t *is_solid = g_new(uint8_t, pixels);
  for (size_t i = 0; i < pixels; i++) {
    const uint32_t pore = pore_of_scan(d->space, (int[]){(int)(i % (size_t)size[0]), (int)(i / (size_t)size[0]), 0});
    is_solid[i] = pore == PORE_WALL;
    values[i] = is_solid[i] ? 0 : d->state.entry_pressures[pore];
  }
  const Plane plane = {size[0],
                       size[1],
                       values,
                       is_solid,
                       {0, 1},
                       {units->origin.at[0], units->origin.at[1]},
                       {size[0] * units->spacing, size[1] * units->spacing}};
  return plane_save(&plane, (PictureStyle){"the invaded pores; 0 is not invaded", PRESSURE_LABEL}, path, error);
}

/* Samples every so many cells, with a rim of empty points that closes the surface. The first channel is 1 in the pores
 * that were invaded up to `pressure`, and the second has the pressures. */
static SampleGrid sample_invaded(const Drainage *d, const int size[3], double spacing, float pressure) {
  const int step = (MAX(size[0], MAX(size[1], size[2])) - 1) / MOST_SAMPLES + 1;
  int count[3];
  for (int a = 0; a < 3; a++) count[a] = (size[a] - 1) / step + 3;
  SampleGrid grid = sample_grid_create(vec_scale(vec(1, 1, 1), (0.5 - step) * spacing), step * spacing, count, 2);
  for (int row = 0; row < count[1] * count[2]; row++)
    sample_grid_claim(&grid, (int[]){0, row % count[1], row / count[1]}, count[0]);
  sample_grid_allocate(&grid);
#pragma omp parallel for
  for (int row = 0; row < count[1] * count[2]; row++)
    for (int point[3] = {0, row % count[1], row / count[1]}, at[3]; point[0] < count[0]; point[0]++) {
      bool is_inside = true;
      for (int a = 0; a < 3; a++) {
        at[a] = (point[a] - 1) * step;
        is_inside &= at[a] >= 0 && at[a] < size[a];
      }
      const uint32_t pore = is_inside ? pore_of_scan(d->space, at) : PORE_WALL;
      const float entry = pore == PORE_WALL ? 0 : d->state.entry_pressures[pore];
      float *sample = sample_grid_at(&grid, point[0], point[1], point[2]);
      sample[0] = entry > 0 && entry <= pressure ? 1 : 0;
      sample[TILE_POINTS] = sample[0] > 0 ? entry : NAN;
    }
  return grid;
}

static bool draw_figure(const Drainage *d, double spacing, const char *path, Error *error) {
  int size[3];
  scan_size_of(d->space, size);
  guint shown = 0;
  while (shown + 1 < d->state.points->len && drainage_point(d, shown)->kr[NONWETTING] == 0) shown++;
  const DrainagePoint *p = drainage_point(d, shown);
  SampledField field = {g_new(SampleGrid, 1), 1};
  field.grids[0] = sample_invaded(d, size, spacing, (float)p->pressure);
  Figure figure = figure_create();
  figure.subject = (Bounds){vec(0, 0, 0), vec_scale(vec_of_ints(size), spacing)};
  figure.camera =
      camera_framing(figure.subject, vec(0.45, 0.8, -0.4), vec(0, 0, 1), (double)PICTURE_WIDTH / PICTURE_HEIGHT);
  g_snprintf(figure.caption, sizeof figure.caption, "The non-wetting fluid at %.4g Pa, and a saturation of %.2f",
             p->pressure, p->saturation);
  FigureLayer layers[] = {
      {"non-wetting fluid",
       LAYER_ISO,
       isosurface_find((Sampler){&field, 0, 1}, 0.5, true, false),
       {150, 150, 150},
       figure_add_bar(&figure, (ColourBar){PRESSURE_LABEL, drainage_point(d, 1)->pressure * 0.9, p->pressure}),
       {&field, 1, 1},
       .spacing = spacing},
      {"specimen", LAYER_LINES, facets_create(), {90, 90, 90}, NO_BAR}};
  facets_add_outline(&layers[1].facets, figure.subject, 0.0015 * vec_length(figure.subject.high));
  g_array_append_vals(figure.layers, layers, G_N_ELEMENTS(layers));
  Canvas *canvas = figure_paint(&figure, PICTURE_WIDTH, PICTURE_HEIGHT);
  canvas_save(canvas, path, error);
  canvas_free(canvas);
  figure_free(&figure);
  sampled_field_free(&field);
  return error_ok(error);
}

bool invasion_picture_write(const Drainage *d, const Units *units, const char *path, Error *error) {
  return d->space->dimensions == 2 ? draw_plane(d, units, path, error) : draw_figure(d, units->spacing, path, error);
}
