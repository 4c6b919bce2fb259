#include "output/composite_grid.h"

enum { COORDINATES, CORNERS, TYPES, LEVELS, FIRST_ARRAY };

static StridedBox region_in(const GridSetup *grid, Box box, const int step[3], Box within) {
  const int shift = grid->c->finest_level - grid->numerics.level;
  StridedBox region = {0};
  for (int a = 0; a < 3; a++) {
    const int low = box.low[a] >> shift, last = MIN((box.high[a] - 1) >> shift, within.high[a] - 1);
    region.step[a] = step[a];
    region.start[a] = MAX(low, within.low[a]);
    region.count[a] = last < region.start[a] ? 0 : (last - region.start[a]) / step[a] + 1;
  }
  return region_share(region, box_of_block(&grid->voxels.block));
}

CompositeGrid composite_create(const Setup *setup, Box box, const int step[3], int normal) {
  CompositeGrid composite = {setup, g_new(StridedBox, setup->hierarchy.count), g_new0(CellRuns, setup->hierarchy.count),
                             .normal = setup->c->dimensions == 2 ? 2 : normal,
                             .is_strided = step[0] + step[1] + step[2] > 3};
  for (int i = 0; i < setup->hierarchy.count; i++) {
    const GridSetup *grid = &setup->grids[i];
    StridedBox *region = &composite.regions[i];
    *region = region_in(grid, box, step, grid->voxels.grid->extent);
    if (setup->hierarchy.count > 1) {
      composite.shown[i] = cell_runs_strided(&grid->voxels.grid->leaves, region->start, region->step, region->count);
      region->shown = &composite.shown[i];
      region->shown_before = (uint64_t)composite.cells;
      composite.cells += composite.shown[i].cells;
    }
    if (i > 0 && composite.shown[i].cells == 0) continue;
    composite.whole = region_in(grid, box, step, box_of_domain(grid->numerics.cells));
    composite.level = grid->numerics.level;
  }
  return composite;
}

void composite_free(CompositeGrid *composite) {
  for (int i = 0; composite->shown && i < composite->setup->hierarchy.count; i++) cell_runs_free(&composite->shown[i]);
  g_free(composite->shown);
  g_free(composite->regions);
}

/* What one grid adds to a file. */
typedef struct {
  const CompositeGrid *composite;
  const GridSetup *grid;
  const StridedBox *region;
  CellRuns corners;
  uint64_t corners_before;
  SharedFile *file;
  const VtkArray *arrays;
} GridPart;

/* In a slice, all levels lie in the plane of the finest. */
static void write_corners(const GridPart *part, const int first[3], size_t count) {
  const CompositeGrid *composite = part->composite;
  const Numerics *n = &part->grid->numerics;
  const Units finest = units_of_level(&composite->setup->numerics.units, composite->level);
  const Vec plane = units_to_point(&finest, vec_of_ints(composite->whole.start));
  double values[3 * WRITE_RUN];
  for (size_t i = 0; i < count; i++) {
    int cell[3];
    region_cell(part->region, (int[]){first[0] + (int)i, first[1], first[2]}, cell);
    for (int a = 0; a < 3; a++)
      values[3 * i + (size_t)a] =
          a == composite->normal
              ? plane.at[a]
              : n->units.origin.at[a] + (cell[a] + (composite->is_strided ? 0.5 : 0)) * n->units.spacing;
  }
  vtk_file_write(part->file, &part->arrays[COORDINATES], part->corners_before + cell_runs_index(&part->corners, first),
                 count, values);
}

static void write_cells(const GridPart *part, const int first[3], size_t count) {
  const int normal = part->composite->normal;
  const size_t width = (size_t)part->arrays[CORNERS].components;
  const uint64_t item = part->region->shown_before + cell_runs_index(part->region->shown, first);
  double values[9 * WRITE_RUN];
  size_t column = 0;
  for (size_t i = 0; i < count; i++) values[i * width] = (double)width - 1;
  for (int corner = 0; corner < (part->composite->is_strided ? 1 : 8); corner++) {
    if (normal != NO_NORMAL && corner >> normal & 1) continue;
    const int at[3] = {first[0] + (corner & 1), first[1] + (corner >> 1 & 1), first[2] + (corner >> 2)};
    const uint64_t index = part->corners_before + cell_runs_index(&part->corners, at);
    column++;
    for (size_t i = 0; i < count; i++) values[i * width + column] = (double)(index + i);
  }
  vtk_file_write(part->file, &part->arrays[CORNERS], item, count, values);
  for (size_t i = 0; i < count; i++)
    values[i] = part->composite->is_strided ? VTK_VERTEX : normal == NO_NORMAL ? VTK_VOXEL : VTK_PIXEL;
  vtk_file_write(part->file, &part->arrays[TYPES], item, count, values);
  for (size_t i = 0; i < count; i++) values[i] = part->grid->numerics.level;
  vtk_file_write(part->file, &part->arrays[LEVELS], item, count, values);
}

/* Calls `write` for this rank's runs of the set. Each rank gets about an equal share of the cells. */
static void write_share(const GridPart *part, const CellRuns *set, const World *world,
                        void (*write)(const GridPart *, const int[3], size_t)) {
  enum { MOST_ITEMS = WRITE_RUN / 2 }; /* a voxel has nine numbers */
  for (int z = set->bounds.low[2]; z < set->bounds.high[2]; z++)
    for (int y = set->bounds.low[1]; y < set->bounds.high[1]; y++)
      FOR_EACH_RUN(run, set, y, z) {
        if ((int)((double)run->before / set->cells * world_size(world)) != world_rank(world)) continue;
        for (int x = run->low; x < run->high; x += MOST_ITEMS)
          write(part, (int[]){x, y, z}, (size_t)MIN(MOST_ITEMS, run->high - x));
      }
}

SharedFile *composite_open(const CompositeGrid *composite, const World *world, const char *path, double time,
                           VtkArray *arrays, int count) {
  const Setup *setup = composite->setup;
  const int grids = setup->hierarchy.count;
  if (grids == 1)
    return vtk_file_open_grid(world, path, time, composite->regions, &setup->numerics.units, arrays, count);
  g_autofree VtkArray *all = g_new(VtkArray, FIRST_ARRAY + count);
  all[COORDINATES] = (VtkArray){"", vtk_file_point_type(setup_finest(setup)), 3, 0};
  all[CORNERS] = (VtkArray){"", VTK_INT, composite->is_strided ? 2 : composite->normal == NO_NORMAL ? 9 : 5, 0};
  all[TYPES] = (VtkArray){"", VTK_INT, 1, 0};
  all[LEVELS] = (VtkArray){"level", VTK_BYTE, 1, 0};
  memcpy(all + FIRST_ARRAY, arrays, (size_t)count * sizeof *arrays);
  g_autofree GridPart *parts = g_new(GridPart, grids);
  uint64_t corners = 0;
  for (int i = 0; i < grids; i++) {
    parts[i] = (GridPart){composite,
                          &setup->grids[i],
                          &composite->regions[i],
                          composite->is_strided ? cell_runs_union(&composite->shown[i], &composite->shown[i])
                                                : cell_runs_of_corners(&composite->shown[i], composite->normal),
                          corners,
                          .arrays = all};
    corners += (uint64_t)parts[i].corners.cells;
  }
  SharedFile *file = vtk_file_open(
      world, path, vtk_lay_out_cells(time, corners, (uint64_t)composite->cells, all, FIRST_ARRAY + count));
  memcpy(arrays, all + FIRST_ARRAY, (size_t)count * sizeof *arrays);
  for (int i = 0; i < grids; i++) {
    parts[i].file = file;
    write_share(&parts[i], &parts[i].corners, world, write_corners);
    write_share(&parts[i], &composite->shown[i], world, write_cells);
    cell_runs_free(&parts[i].corners);
  }
  return file;
}
