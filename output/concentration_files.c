#include "output/concentration_files.h"

#include "output/picture.h"

static bool is_solid(const Voxels *voxels, const int cell[3]) {
  return !mask_is_fluid(voxels->mask[block_index_of_global(&voxels->block, cell)]);
}

static bool write_field(const Setup *setup, const float *concentration, const char *path, Error *error) {
  CompositeGrid composite = composite_create(setup, composite_domain(setup), (int[]){1, 1, 1}, NO_NORMAL);
  const StridedBox *region = composite.regions;
  const size_t cells = cell_set_size(&region->own);
  VtkArray arrays[] = {{"concentration", VTK_FLOAT, 1, 0}, {"solid", VTK_BYTE, 1, 0}};
  SharedFile *file = composite_open(&composite, setup->world, path, 0, arrays, 2);
  for (size_t place = 0; place < cells; place += WRITE_RUN) {
    const size_t count = MIN(WRITE_RUN, cells - place);
    double values[WRITE_RUN];
    for (size_t i = 0; i < count; i++) values[i] = concentration[place + i];
    vtk_file_write_share(file, &arrays[0], region, place, count, values);
  }
  g_autofree uint8_t *flags = g_malloc((size_t)region->own.count[0]);
  FOR_EACH_STRIP(strip, region, 0, cells) {
    for (size_t x = 0; x < strip.count; x++)
      flags[x] = is_solid(&setup->grids->voxels, (int[]){strip.point[0] + (int)x, strip.point[1], strip.point[2]});
    shared_file_write(file, arrays[1].offset + strip.item, flags, strip.count);
  }
  composite_free(&composite);
  return shared_file_close(file, error);
}

static bool write_picture(const Setup *setup, const float *concentration, int axis, const char *path, Error *error) {
  const Voxels *voxels = &setup->grids->voxels;
  const int normal = axis == 2 ? 1 : 2;
  Box plane = composite_domain(setup);
  plane.low[normal] = plane.high[normal] / 2;
  plane.high[normal] = plane.low[normal] + 1;
  CompositeGrid composite = composite_create(setup, plane, (int[]){1, 1, 1}, normal);
  const StridedBox *region = composite.regions;
  Picture picture = picture_create(&composite, normal);
  for (size_t place = 0; place < cell_set_size(&region->own); place++) {
    int point[3], cell[3];
    region_locate(region, place, point);
    region_cell(region, point, cell);
    picture_set(&picture, 0, point, 1, concentration[box_place(box_of_block(&voxels->block), cell)]);
    if (is_solid(voxels, cell)) picture_mark_body(&picture, 0, point, 1);
  }
  picture_save(&picture, setup->world, (PictureStyle){"the pores", "concentration", .high = 1}, path, error);
  picture_free(&picture);
  composite_free(&composite);
  return world_agree(setup->world, error);
}

bool concentration_files_write(const Setup *setup, const float *concentration, int axis, const char *vtk_path,
                               const char *png_path, Error *error) {
  return write_field(setup, concentration, vtk_path, error) &&
         write_picture(setup, concentration, axis, png_path, error);
}
