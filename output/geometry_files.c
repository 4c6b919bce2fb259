#include "output/geometry_files.h"

#include "output/picture.h"
#include "output/pictures/passage_cuts.h"

enum { SOLID, WALL, LEVEL };

static uint8_t mask_in_strip(const GridSetup *grid, const StridedBox *region, const Strip *strip, size_t x) {
  int cell[3];
  region_cell(region, strip->point, cell);
  cell[0] += (int)x;
  return grid->voxels.mask[block_index_of_global(&grid->voxels.block, cell)];
}

/* `wall` marks the fluid cells that a boundary touches, which shows thin walls too. */
static uint8_t flag_of(uint8_t mask, int array) {
  return array == WALL ? (mask & MASK_LINKED) != 0 : !mask_is_fluid(mask);
}

static bool write_cells(const CompositeGrid *composite, const char *path, Error *error) {
  const Setup *setup = composite->setup;
  const StridedBox *region = composite->regions;
  VtkArray arrays[] = {{"solid", VTK_BYTE, 1, 0}, {"wall", VTK_BYTE, 1, 0}};
  SharedFile *file = composite_open(composite, setup->world, path, 0, arrays, 2);
  g_autofree uint8_t *flags = g_malloc((size_t)region->own.count[0]);
  for (int array = SOLID; array <= WALL; array++)
    FOR_EACH_STRIP(strip, region, 0, cell_set_size(&region->own)) {
      for (size_t x = 0; x < strip.count; x++)
        flags[x] = flag_of(mask_in_strip(setup->grids, region, &strip, x), array);
      shared_file_write(file, arrays[array].offset + strip.item, flags, strip.count);
    }
  vtk_file_fill_dropped(file, setup->world, &arrays[SOLID], region, &setup->grids->decomposition, 1);
  return shared_file_close(file, error);
}

/* A run of cells along x that have the same flags. */
typedef struct {
  int first[3], count;
  uint8_t flags[3];
} Bar;

static void add_bars(GArray *bars, const GridSetup *grid, const StridedBox *region, bool is_dropped) {
  FOR_EACH_STRIP(strip, region, 0, cell_set_size(&region->own)) {
    for (size_t x = 0; x < strip.count; x++) {
      const uint8_t mask = is_dropped ? MASK_OF_SOLID : mask_in_strip(grid, region, &strip, x);
      Bar bar = {{strip.point[0] + (int)x, strip.point[1], strip.point[2]},
                 1,
                 {flag_of(mask, SOLID), flag_of(mask, WALL), (uint8_t)grid->numerics.level}};
      region_cell(region, bar.first, bar.first);
      if (x && !memcmp(bar.flags, g_array_index(bars, Bar, bars->len - 1).flags, sizeof bar.flags))
        g_array_index(bars, Bar, bars->len - 1).count++;
      else
        g_array_append_val(bars, bar);
    }
  }
}

static GArray *list_bars(const CompositeGrid *composite) {
  GArray *bars = g_array_new(false, false, sizeof(Bar));
  FOR_EACH_GRID(grid, composite->setup) {
    const StridedBox *region = &composite->regions[grid_index(grid)];
    const GArray *dropped = grid->decomposition.dropped;
    add_bars(bars, grid, region, false);
    for (guint box = 0; box < dropped->len && world_rank(grid->world) == 0; box++) {
      const StridedBox part = region_share(*region, g_array_index(dropped, Box, box));
      add_bars(bars, grid, &part, true);
    }
  }
  return bars;
}

/* Writes a refined grid as bars. A voxel for each cell would make the file forty times as large as a uniform grid's. */
static bool write_bars(const CompositeGrid *composite, const char *path, Error *error) {
  enum { COORDINATES, CORNERS, TYPES, FLAGS, ARRAYS = FLAGS + 3 };
  const Setup *setup = composite->setup;
  const int dimensions = setup->c->dimensions, corners = 1 << dimensions;
  g_autoptr(GArray) bars = list_bars(composite);
  uint64_t total;
  const uint64_t before = world_count_before(setup->world, bars->len, &total);
  VtkArray arrays[] = {{"", vtk_file_point_type(setup_finest(setup)), 3, 0},
                       {"", VTK_INT, 1 + corners, 0},
                       {"", VTK_INT, 1, 0},
                       {"solid", VTK_BYTE, 1, 0},
                       {"wall", VTK_BYTE, 1, 0},
                       {"level", VTK_BYTE, 1, 0}};
  SharedFile *file =
      vtk_file_open(setup->world, path, vtk_lay_out_cells(0, total * (uint64_t)corners, total, arrays, ARRAYS));
  for (int array = 0; array < ARRAYS; array++)
    for (guint i = 0; i < bars->len; i++) {
      const Bar *bar = &g_array_index(bars, Bar, i);
      const Units units = units_of_level(&setup->numerics.units, bar->flags[LEVEL]);
      const uint64_t item = before + i, first_corner = item * (uint64_t)corners;
      double values[3 * 8] = {0};
      if (array >= FLAGS) values[0] = bar->flags[array - FLAGS];
      if (array == TYPES) values[0] = dimensions == 2 ? VTK_PIXEL : VTK_VOXEL;
      if (array == CORNERS) values[0] = corners;
      for (int k = 0; k < corners && array == CORNERS; k++) values[1 + k] = (double)first_corner + k;
      for (int k = 0; k < 3 * corners && array == COORDINATES; k++)
        values[k] = units.origin.at[k % 3] +
                    units.spacing * (bar->first[k % 3] + (k / 3 >> k % 3 & 1) * (k % 3 ? 1 : bar->count));
      vtk_file_write(file, &arrays[array], array ? item : first_corner, array ? 1 : (size_t)corners, values);
    }
  return shared_file_close(file, error);
}

/* Marks the solid cells in a range of layers along z. If `solid` is false, it marks the fluid cells. */
static void mark_cells(Picture *picture, int grid, bool solid, int first_layer, int layers) {
  const StridedBox *region = &picture->composite->regions[grid];
  FOR_EACH_STRIP(strip, region, 0, cell_set_size(&region->own)) {
    for (int x = 0; x < (int)strip.count && strip.point[2] >= first_layer && strip.point[2] - first_layer < layers;
         x++) {
      const uint8_t mask = mask_in_strip(&picture->composite->setup->grids[grid], region, &strip, (size_t)x);
      if ((!mask_is_fluid(mask) || mask & MASK_SHEET) == solid)
        picture_mark_body(picture, grid, (int[]){strip.point[0] + x, strip.point[1], strip.point[2]}, 1);
    }
  }
}

static void mark_level(Picture *picture, int index) {
  const GridSetup *grid = &picture->composite->setup->grids[index];
  const StridedBox all = region_share(picture->composite->regions[index], grid->voxels.grid->extent);
  FOR_EACH_STRIP(strip, &all, 0, cell_set_size(&all.own))
    picture_set(picture, index, strip.point, (int)strip.count, grid->numerics.level);
}

/* Draws the bodies and the levels projected along z, so that nothing outside the middle plane is hidden. A vessel or a
 * scan would cover the whole picture. So for a vessel the fluid is projected, and for a scan the middle plane is
 * drawn. */
static bool write_picture(const CompositeGrid *composite, const char *folder, Error *error) {
  const Setup *setup = composite->setup;
  const bool is_refined = setup->hierarchy.count > 1, is_deep = setup->c->dimensions == 3;
  const bool is_cut = is_deep && case_has_image(setup->c), is_vessel = is_deep && !is_cut && case_is_internal(setup->c);
  Picture picture = picture_create(composite, 2);
  for (int grid = 0; grid < setup->hierarchy.count; grid++) {
    if (setup->scene->count)
      mark_cells(&picture, grid, !is_cut && !is_vessel, is_cut * setup->numerics.cells[2] / 2, is_cut ? 1 : INT_MAX);
    if (is_refined && world_rank(setup->world) == 0) mark_level(&picture, grid);
  }
  if (is_cut || is_vessel)
    picture_invert_marks(&picture, setup->world);
  else
    picture_mark_dropped(&picture);
  g_autofree char *path = g_build_filename(folder, "geometry.png", NULL);
  const char *title = is_deep ? "the bodies' cells, seen along z" : "the bodies' cells";
  if (is_cut) title = "the bodies' cells in the middle plane along z";
  if (is_vessel) title = "the fluid's cells, seen along z";
  const PictureStyle style = {title, is_refined ? "finest level" : NULL, .high = setup->c->finest_level};
  picture_save(&picture, setup->world, style, path, error);
  picture_free(&picture);
  return world_agree(setup->world, error);
}

bool geometry_files_write(const Setup *setup, const char *folder, Error *error) {
  CompositeGrid composite = composite_create(setup, composite_domain(setup), (int[]){1, 1, 1}, NO_NORMAL);
  g_autofree char *path = g_build_filename(folder, "geometry.vtk", NULL);
  const bool written = (setup->hierarchy.count > 1 ? write_bars : write_cells)(&composite, path, error) &&
                       write_picture(&composite, folder, error) &&
                       (!setup->scene->caps || passage_cuts_write(setup, folder, error));
  composite_free(&composite);
  return written;
}
