#include "analysis/geometry_files.h"

#include "analysis/picture.h"
#include "analysis/vtk_file.h"

static uint8_t mask_at(const Voxels *voxels, const Region *region, size_t place) {
  int at[3];
  cell_set_coordinates(&region->own, (uint32_t)place, at);
  return voxels->mask[block_index(&voxels->block, at[0], at[1], at[2])];
}

static bool is_drawn(uint8_t mask) { return !mask_is_fluid(mask) || mask & MASK_SHEET; }

/* `wall` marks the fluid cells that a boundary touches, which shows thin walls too. */
static bool write_volume(const Setup *setup, const char *folder, Error *error) {
  const Region region = region_of_domain(&setup->voxels.block, 1);
  VtkArray arrays[] = {{"solid", VTK_BYTE, 1, 0}, {"wall", VTK_BYTE, 1, 0}};
  g_autofree char *path = g_build_filename(folder, "geometry.vtk", NULL);
  SharedFile *file = vtk_file_open_grid(setup->world, path, 0, &region, &setup->numerics.units, arrays, 2);
  const size_t cells = cell_set_size(&region.own), row = (size_t)region.own.count[0];
  for (int array = 0; array < 2; array++)
    for (size_t place = 0, count; place < cells; place += count) {
      double values[WRITE_RUN];
      int at[3];
      cell_set_coordinates(&region.own, (uint32_t)place, at);
      const uint8_t *mask = &setup->voxels.mask[block_index(&setup->voxels.block, at[0], at[1], at[2])];
      count = MIN(WRITE_RUN, row - place % row);
      for (size_t i = 0; i < count; i++) values[i] = array ? (mask[i] & MASK_LINKED) != 0 : !mask_is_fluid(mask[i]);
      vtk_file_write_share(file, &arrays[array], &region, place, count, values);
    }
  vtk_file_fill_dropped(file, setup->world, &arrays[0], &region, &setup->decomposition, 1);
  return shared_file_close(file, error);
}

/* The bodies' shadow along z, so that nothing hides off the middle plane. */
static bool write_picture(const Setup *setup, const char *folder, Error *error) {
  Region region = region_of_domain(&setup->voxels.block, 1);
  Picture picture = picture_create(&region, 2);
  for (size_t place = 0; place < cell_set_size(&region.own) && setup->scene->count; place++)
    if (is_drawn(mask_at(&setup->voxels, &region, place))) picture_mark_body(&picture, place);
  picture_mark_dropped(&picture, &setup->decomposition);
  g_autofree char *path = g_build_filename(folder, "geometry.png", NULL);
  picture_save(
      &picture, setup->world, &setup->numerics.units,
      (PictureStyle){.title = setup->c->dimensions == 3 ? "the bodies' cells, seen along z" : "the bodies' cells"},
      path, error);
  picture_free(&picture);
  return world_agree(setup->world, error);
}

bool geometry_files_write(const Setup *setup, const char *folder, Error *error) {
  return write_volume(setup, folder, error) && write_picture(setup, folder, error);
}
