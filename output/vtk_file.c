#include "output/vtk_file.h"

#include "lattice/channels.h"

SharedFile *vtk_file_open(const World *world, const char *path, GArray *texts) {
  SharedFile *file = shared_file_open(world, path);
  for (guint i = 0; i < texts->len && world_rank(world) == 0; i++) {
    const VtkText text = g_array_index(texts, VtkText, i);
    shared_file_write(file, text.offset, text.text, strlen(text.text));
  }
  g_array_unref(texts);
  return file;
}

SharedFile *vtk_file_open_grid(const World *world, const char *path, double time, const StridedBox *region,
                               const Units *units, VtkArray *arrays, int count) {
  const Vec origin = units_to_point(units, vec_of_ints(region->start)),
            spacing = vec_scale(vec_of_ints(region->step), units->spacing);
  return vtk_file_open(world, path, vtk_lay_out_grid(time, region->count, origin, spacing, arrays, count));
}

VtkType vtk_file_point_type(const Numerics *finest) {
  const double reach =
      vec_length(finest->units.origin) / finest->units.spacing + vec_length(vec_of_ints(finest->cells));
  return finest->variant.precision == PRECISION_FP64 || reach > 1e4 ? VTK_DOUBLE : VTK_FLOAT;
}

void vtk_file_write(SharedFile *file, const VtkArray *array, uint64_t first, size_t count, const double *values) {
  uint64_t encoded[WRITE_RUN * MAX_CHANNELS];
  vtk_encode(array->type, values, count * (size_t)array->components, encoded);
  shared_file_write(file, array->offset + first * vtk_item_bytes(array), encoded, count * vtk_item_bytes(array));
}

void vtk_file_write_share(SharedFile *file, const VtkArray *array, const StridedBox *region, size_t place, size_t count,
                          const double *values) {
  FOR_EACH_STRIP(strip, region, place, count)
    vtk_file_write(file, array, strip.item, strip.count, values + (strip.place - place) * (size_t)array->components);
}

void vtk_file_fill_dropped(SharedFile *file, const World *world, const VtkArray *array, const StridedBox *region,
                           const Decomposition *decomposition, double value) {
  double values[WRITE_RUN * MAX_CHANNELS];
  for (size_t i = 0; i < G_N_ELEMENTS(values); i++) values[i] = value;
  for (int box = world_rank(world); box < (int)decomposition->dropped->len; box += world_size(world)) {
    const StridedBox part = region_share(*region, g_array_index(decomposition->dropped, Box, box));
    for (size_t place = 0, count = cell_set_size(&part.own); place < count; place += WRITE_RUN)
      vtk_file_write_share(file, array, &part, place, MIN(WRITE_RUN, count - place), values);
  }
}
