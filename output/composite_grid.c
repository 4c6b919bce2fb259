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
  CompositeGrid m = {setup, g_new(StridedBox, setup->hierarchy.count), g_new0(CellRuns, setup->hierarchy.count),
                     .normal = setup->c->dimensions == 2 ? 2 : normal, .is_strided = step[0] + step[1] + step[2] > 3};
  for (int i = 0; i < setup->hierarchy.count; i++) {
    const GridSetup *grid = &setup->grids[i];
    StridedBox *region = &m.regions[i];
    *region = region_in(grid, box, step, grid->voxels.grid->extent);
    if (setup->hierarchy.count > 1) {
      m.shown[i] = cell_runs_strided(&grid->voxels.grid->leaves, region->start, region->step, region->count);
      region->shown = &m.shown[i];
      region->shown_before = (uint64_t)m.cells;
      m.cells += m.shown[i].cells;
    }
    if (i > 0 && m.shown[i].cells == 0) continue;
    m.whole = region_in(grid, box, step, box_of_domain(grid->numerics.cells));
    m.level = grid->numerics.level;
  }
  return m;
}

void composite_free(CompositeGrid *m) {
  for (int i = 0; m->shown && i < m->setup->hierarchy.count; i++) cell_runs_free(&m->shown[i]);
  g_free(m->shown);
  g_free(m->regions);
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
} Layer;

/* In a slice, all levels lie in the plane of the finest. */
static void write_corners(const Layer *layer, const int first[3], size_t count) {
  const CompositeGrid *m = layer->composite;
  const Numerics *n = &layer->grid->numerics;
  const Units finest = units_of_level(&m->setup->numerics.units, m->level);
  const Vec plane = units_to_point(&finest, vec_of_ints(m->whole.start));
  double values[3 * WRITE_RUN];
  for (size_t i = 0; i < count; i++) {
    int cell[3];
    region_cell(layer->region, (int[]){first[0] + (int)i, first[1], first[2]}, cell);
    for (int a = 0; a < 3; a++)
      values[3 * i + (size_t)a] =
          a == m->normal ? plane.at[a]
                         : n->units.origin.at[a] + (cell[a] + (m->is_strided ? 0.5 : 0)) * n->units.spacing;
  }
  vtk_file_write(layer->file, &layer->arrays[COORDINATES],
                 layer->corners_before + cell_runs_index(&layer->corners, first), count, values);
}

static void write_cells(const Layer *layer, const int first[3], size_t count) {
  const int normal = layer->composite->normal;
  const size_t width = (size_t)layer->arrays[CORNERS].components;
  const uint64_t item = layer->region->shown_before + cell_runs_index(layer->region->shown, first);
  double values[9 * WRITE_RUN];
  size_t column = 0;
  for (size_t i = 0; i < count; i++) values[i * width] = (double)width - 1;
  for (int corner = 0; corner < (layer->composite->is_strided ? 1 : 8); corner++) {
    if (normal != NO_NORMAL && corner >> normal & 1) continue;
    const int at[3] = {first[0] + (corner & 1), first[1] + (corner >> 1 & 1), first[2] + (corner >> 2)};
    const uint64_t index = layer->corners_before + cell_runs_index(&layer->corners, at);
    column++;
    for (size_t i = 0; i < count; i++) values[i * width + column] = (double)(index + i);
  }
  vtk_file_write(layer->file, &layer->arrays[CORNERS], item, count, values);
  for (size_t i = 0; i < count; i++)
    values[i] = layer->composite->is_strided ? VTK_VERTEX : normal == NO_NORMAL ? VTK_VOXEL : VTK_PIXEL;
  vtk_file_write(layer->file, &layer->arrays[TYPES], item, count, values);
  for (size_t i = 0; i < count; i++) values[i] = layer->grid->numerics.level;
  vtk_file_write(layer->file, &layer->arrays[LEVELS], item, count, values);
}

/* Each rank writes an equal part of the zone. */
static void write_cell_runs(const Layer *layer, const CellRuns *cell_runs, const World *world,
                            void (*write)(const Layer *, const int[3], size_t)) {
  enum { MOST_ITEMS = WRITE_RUN / 2 }; /* a voxel has nine numbers */
  for (int z = cell_runs->bounds.low[2]; z < cell_runs->bounds.high[2]; z++)
    for (int y = cell_runs->bounds.low[1]; y < cell_runs->bounds.high[1]; y++)
      FOR_EACH_RUN(run, cell_runs, y, z) {
        if ((int)((double)run->before / cell_runs->cells * world_size(world)) != world_rank(world)) continue;
        for (int x = run->low; x < run->high; x += MOST_ITEMS)
          write(layer, (int[]){x, y, z}, (size_t)MIN(MOST_ITEMS, run->high - x));
      }
}

SharedFile *composite_open(const CompositeGrid *m, const World *world, const char *path, double time, VtkArray *arrays,
                           int count) {
  const Setup *setup = m->setup;
  const int grids = setup->hierarchy.count;
  if (grids == 1) return vtk_file_open_grid(world, path, time, m->regions, &setup->numerics.units, arrays, count);
  g_autofree VtkArray *all = g_new(VtkArray, FIRST_ARRAY + count);
  all[COORDINATES] = (VtkArray){"", vtk_file_point_type(setup_finest(setup)), 3, 0};
  all[CORNERS] = (VtkArray){"", VTK_INT, m->is_strided ? 2 : m->normal == NO_NORMAL ? 9 : 5, 0};
  all[TYPES] = (VtkArray){"", VTK_INT, 1, 0};
  all[LEVELS] = (VtkArray){"level", VTK_BYTE, 1, 0};
  memcpy(all + FIRST_ARRAY, arrays, (size_t)count * sizeof *arrays);
  g_autofree Layer *layers = g_new(Layer, grids);
  uint64_t corners = 0;
  for (int i = 0; i < grids; i++) {
    layers[i] = (Layer){m,
                        &setup->grids[i],
                        &m->regions[i],
                        m->is_strided ? cell_runs_union(&m->shown[i], &m->shown[i])
                                      : cell_runs_of_corners(&m->shown[i], m->normal),
                        corners,
                        .arrays = all};
    corners += (uint64_t)layers[i].corners.cells;
  }
  SharedFile *file =
      vtk_file_open(world, path, vtk_lay_out_cells(time, corners, (uint64_t)m->cells, all, FIRST_ARRAY + count));
  memcpy(arrays, all + FIRST_ARRAY, (size_t)count * sizeof *arrays);
  for (int i = 0; i < grids; i++) {
    layers[i].file = file;
    write_cell_runs(&layers[i], &layers[i].corners, world, write_corners);
    write_cell_runs(&layers[i], &m->shown[i], world, write_cells);
    cell_runs_free(&layers[i].corners);
  }
  return file;
}
