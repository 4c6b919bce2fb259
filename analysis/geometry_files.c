#include "analysis/geometry_files.h"

#include "analysis/picture.h"
#include "analysis/vtk_file.h"

static size_t row_count(const Block *block) { return block_cells(block) / (size_t)block->size[0]; }

static const uint8_t *mask_row(const Voxels *voxels, size_t row) {
  const size_t height = (size_t)voxels->block.size[1];
  return &voxels->mask[block_index(&voxels->block, 0, (int)(row % height), (int)(row / height))];
}

/* `wall` marks the fluid cells that a boundary touches, which shows thin walls too. */
static bool write_volume(const Setup *setup, const char *folder, Error *error) {
  const Region region = region_of_domain(&setup->voxels.block, 1);
  VtkArray arrays[] = {{"solid", VTK_BYTE, 1, 0}, {"wall", VTK_BYTE, 1, 0}};
  g_autofree char *path = g_build_filename(folder, "geometry.vtk", NULL);
  SharedFile *file = vtk_file_open_grid(setup->world, path, 0, &region, &setup->numerics.units, arrays, 2);
  const size_t length = (size_t)region.own.count[0];
  g_autofree uint8_t *flags = g_malloc(length);
  for (int array = 0, point[3]; array < 2; array++)
    for (size_t row = 0; row < row_count(&setup->voxels.block); row++) {
      const uint8_t *mask = mask_row(&setup->voxels, row);
      for (size_t x = 0; x < length; x++) flags[x] = array ? (mask[x] & MASK_LINKED) != 0 : !mask_is_fluid(mask[x]);
      shared_file_write(file, arrays[array].offset + region_locate(&region, row * length, point), flags, length);
    }
  vtk_file_fill_dropped(file, setup->world, &arrays[0], &region, &setup->decomposition, 1);
  return shared_file_close(file, error);
}

/* The bodies' shadow along z, so that nothing hides off the middle plane. */
static bool write_picture(const Setup *setup, const char *folder, Error *error) {
  Region region = region_of_domain(&setup->voxels.block, 1);
  Picture picture = picture_create(&region, 2);
  const size_t length = (size_t)region.own.count[0];
  for (size_t row = 0; row < row_count(&setup->voxels.block) && setup->scene->count; row++) {
    const uint8_t *mask = mask_row(&setup->voxels, row);
    for (size_t x = 0; x < length; x++)
      if (!mask_is_fluid(mask[x]) || mask[x] & MASK_SHEET) picture_mark_body(&picture, row * length + x);
  }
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
