#include "analysis/geometry_files.h"

#include "analysis/picture.h"

static const uint8_t *mask_of_strip(const Setup *grid, const Region *region, const Strip *strip) {
  int cell[3];
  region_cell(region, strip->point, cell);
  return &grid->voxels.mask[block_index_of_global(&grid->voxels.block, cell)];
}

/* `wall` marks the fluid cells that a boundary touches, which shows thin walls too. */
static bool write_volume(const Mosaic *mosaic, const char *folder, Error *error) {
  const World *world = mosaic->setup->world;
  VtkArray arrays[] = {{"solid", VTK_BYTE, 1, 0}, {"wall", VTK_BYTE, 1, 0}};
  g_autofree char *path = g_build_filename(folder, "geometry.vtk", NULL);
  SharedFile *file = mosaic_open(mosaic, world, path, 0, arrays, 2);
  for (int i = 0; i < mosaic->setup->nest.count; i++) {
    const Setup *grid = &mosaic->setup->grids[i];
    const Region *region = &mosaic->regions[i];
    g_autofree uint8_t *flags = g_malloc((size_t)region->own.count[0]);
    for (int array = 0; array < 2; array++)
      FOR_EACH_STRIP(strip, region, 0, cell_set_size(&region->own)) {
        const uint8_t *mask = mask_of_strip(grid, region, &strip);
        for (size_t x = 0; x < strip.count; x++)
          flags[x] = array ? (mask[x] & MASK_LINKED) != 0 : !mask_is_fluid(mask[x]);
        shared_file_write(file, arrays[array].offset + strip.item, flags, strip.count);
      }
    vtk_file_fill_dropped(file, world, &arrays[0], region, &grid->decomposition, 1);
  }
  return shared_file_close(file, error);
}

static void mark_bodies(Picture *picture, int grid) {
  const Region *region = &picture->mosaic->regions[grid];
  FOR_EACH_STRIP(strip, region, 0, cell_set_size(&region->own)) {
    const uint8_t *mask = mask_of_strip(&picture->mosaic->setup->grids[grid], region, &strip);
    for (int x = 0; x < (int)strip.count; x++)
      if (!mask_is_fluid(mask[x]) || mask[x] & MASK_SHEET)
        picture_mark_body(picture, grid, (int[]){strip.point[0] + x, strip.point[1], strip.point[2]}, 1);
  }
}

static void mark_level(Picture *picture, int grid) {
  const Setup *setup = &picture->mosaic->setup->grids[grid];
  const Region all = region_share(picture->mosaic->regions[grid], setup->voxels.grid->extent);
  FOR_EACH_STRIP(strip, &all, 0, cell_set_size(&all.own))
    picture_set(picture, grid, strip.point, (int)strip.count, setup->numerics.level);
}

/* The shadows of the bodies and of the levels along z, so that nothing hides off the middle plane. */
static bool write_picture(const Mosaic *mosaic, const char *folder, Error *error) {
  const Setup *setup = mosaic->setup;
  const bool is_refined = setup->nest.count > 1;
  Picture picture = picture_create(mosaic, 2);
  for (int grid = 0; grid < setup->nest.count; grid++) {
    if (setup->scene->count) mark_bodies(&picture, grid);
    if (is_refined && world_rank(setup->world) == 0) mark_level(&picture, grid);
  }
  picture_mark_dropped(&picture);
  g_autofree char *path = g_build_filename(folder, "geometry.png", NULL);
  const PictureStyle style = {setup->c->dimensions == 3 ? "the bodies' cells, seen along z" : "the bodies' cells",
                              is_refined ? "finest level" : NULL, .high = setup->c->finest_level};
  picture_save(&picture, setup->world, style, path, error);
  picture_free(&picture);
  return world_agree(setup->world, error);
}

bool geometry_files_write(const Setup *setup, const char *folder, Error *error) {
  Mosaic mosaic = mosaic_create(setup, mosaic_domain(setup), (int[]){1, 1, 1}, NO_NORMAL);
  const bool fits = mosaic.cells <= MOST_MOSAIC_CELLS;
  if (!fits) add_line(setup->warnings, "geometry.vtk is left out, since it cannot list more than a billion cells");
  const bool written = (!fits || write_volume(&mosaic, folder, error)) && write_picture(&mosaic, folder, error);
  mosaic_free(&mosaic);
  return written;
}
