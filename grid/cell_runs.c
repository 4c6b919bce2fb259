#include "grid/cell_runs.h"

/* One row of a zone in the making, and what it is made from. */
typedef struct {
  GArray *runs;
  int y, z;
  const CellRuns *cell_runs, *other;
  Box box;
  const int *start, *step;
  int reach;
  bool round;
  const Block *block;
  const uint8_t *mask;
} Row;

static Run *run_at(const Row *row, guint index) { return &g_array_index(row->runs, Run, index); }

static void add_run(Row *row, Run run) {
  guint i = 0;
  while (i < row->runs->len && run_at(row, i)->high < run.low) i++;
  if (i < row->runs->len && run_at(row, i)->low <= run.low && run_at(row, i)->high >= run.high) return;
  for (; i < row->runs->len && run_at(row, i)->low <= run.high; g_array_remove_index(row->runs, i))
    run = (Run){MIN(run.low, run_at(row, i)->low), MAX(run.high, run_at(row, i)->high)};
  g_array_insert_val(row->runs, i, run);
}

static void remove_run(Row *row, Run cut) {
  for (guint i = row->runs->len; i-- > 0;) {
    const Run run = *run_at(row, i);
    if (run.high <= cut.low || run.low >= cut.high) continue;
    g_array_remove_index(row->runs, i);
    if (run.high > cut.high) add_run(row, (Run){cut.high, run.high});
    if (run.low < cut.low) add_run(row, (Run){run.low, cut.low});
  }
}

static CellRuns paint(Frame frame, Box rows, void (*paint_row)(Row *), Row row) {
  CellRuns cell_runs = {frame, box_overlap(rows, box_of_domain(frame.cells)),
                        .runs = g_array_sized_new(false, false, sizeof(Run), 1)};
  if (box_cells(cell_runs.rows) == 0) cell_runs.rows = (Box){0};
  cell_runs.first = g_new0(uint32_t, (size_t)(cell_runs.rows.high[1] - cell_runs.rows.low[1]) *
                                             (size_t)(cell_runs.rows.high[2] - cell_runs.rows.low[2]) +
                                         1);
  row.runs = g_array_new(false, false, sizeof(Run));
  uint32_t *next = cell_runs.first;
  for (row.z = cell_runs.rows.low[2]; row.z < cell_runs.rows.high[2]; row.z++)
    for (row.y = cell_runs.rows.low[1]; row.y < cell_runs.rows.high[1]; row.y++) {
      g_array_set_size(row.runs, 0);
      paint_row(&row);
      for (guint i = 0; i < row.runs->len; i++) {
        const Run run = {MAX(run_at(&row, i)->low, 0), MIN(run_at(&row, i)->high, frame.cells[0]),
                         (uint64_t)cell_runs.cells};
        if (run.low >= run.high) continue;
        const Box box = {{run.low, row.y, row.z}, {run.high, row.y + 1, row.z + 1}};
        cell_runs.bounds = cell_runs.cells > 0 ? box_around(cell_runs.bounds, box) : box;
        cell_runs.cells += run.high - run.low;
        g_array_append_val(cell_runs.runs, run);
      }
      *++next = cell_runs.runs->len;
    }
  g_array_unref(row.runs);
  return cell_runs;
}

static void paint_box(Row *row) { add_run(row, (Run){row->box.low[0], row->box.high[0]}); }
CellRuns cell_runs_of_box(Frame frame, Box box) { return paint(frame, box, paint_box, (Row){.box = box}); }

static void paint_mask(Row *row) {
  const Block *block = row->block;
  const uint8_t *mask = row->mask + block_index(block, 0, row->y - block->first[1], row->z - block->first[2]);
  for (int x = 0, low = 0; x <= block->size[0]; x++) {
    if (x < block->size[0] && (!mask_is_fluid(mask[x]) || mask[x] & MASK_LINKED)) continue;
    if (x > low) add_run(row, (Run){block->first[0] + low, block->first[0] + x});
    low = x + 1;
  }
}

CellRuns cell_runs_of_mask(Frame frame, const Block *block, const uint8_t *mask) {
  return paint(frame, box_of_block(block), paint_mask, (Row){.block = block, .mask = mask});
}

static void paint_union(Row *row) {
  FOR_EACH_RUN(run, row->cell_runs, row->y, row->z) add_run(row, *run);
  FOR_EACH_RUN(run, row->other, row->y, row->z) add_run(row, *run);
}

CellRuns cell_runs_union(const CellRuns *cell_runs, const CellRuns *other) {
  return paint(cell_runs->frame, box_around(cell_runs->bounds, other->bounds), paint_union,
               (Row){.cell_runs = cell_runs, .other = other});
}

static void paint_difference(Row *row) {
  FOR_EACH_RUN(run, row->cell_runs, row->y, row->z) add_run(row, *run);
  FOR_EACH_RUN(run, row->other, row->y, row->z) remove_run(row, *run);
}

CellRuns cell_runs_without(const CellRuns *cell_runs, const CellRuns *other) {
  return paint(cell_runs->frame, cell_runs->bounds, paint_difference, (Row){.cell_runs = cell_runs, .other = other});
}

static int distance_along(const Frame *frame, int axis, int from, int to) {
  return frame->periodic[axis] ? MIN(abs(to - from), frame->cells[axis] - abs(to - from)) : abs(to - from);
}

/* The zone's rows along an axis that may be within reach of this one. */
static Run rows_near(const Row *row, int axis, int at) {
  const CellRuns *cell_runs = row->cell_runs;
  const Run all = {cell_runs->bounds.low[axis], cell_runs->bounds.high[axis]},
            near = {at - row->reach, at + row->reach + 1};
  const bool wraps = cell_runs->frame.periodic[axis] && (near.low < 0 || near.high > cell_runs->frame.cells[axis]);
  return wraps ? all : (Run){MAX(all.low, near.low), MIN(all.high, near.high)};
}

static void paint_growth(Row *row) {
  const Frame *frame = &row->cell_runs->frame;
  const Run ys = rows_near(row, 1, row->y), zs = rows_near(row, 2, row->z);
  for (int z = zs.low; z < zs.high; z++) {
    const double dz = distance_along(frame, 2, z, row->z);
    for (int y = ys.low; y < ys.high && dz <= row->reach; y++) {
      const double dy = distance_along(frame, 1, y, row->y);
      const double left = (double)row->reach * row->reach - dy * dy - (row->round ? dz * dz : 0);
      if (left < 0) continue;
      const int dx = row->round ? (int)sqrt(left) : row->reach;
      FOR_EACH_RUN(run, row->cell_runs, y, z)
        for (int image = -frame->periodic[0]; image <= frame->periodic[0]; image++)
          add_run(row, (Run){run->low - dx + image * frame->cells[0], run->high + dx + image * frame->cells[0]});
    }
  }
}

CellRuns cell_runs_grown(const CellRuns *cell_runs, int cells, bool round) {
  Box rows = cell_runs->bounds;
  for (int a = 0; a < 3; a++) {
    rows.low[a] -= cells;
    rows.high[a] += cells;
    if (!cell_runs->frame.periodic[a] || (rows.low[a] >= 0 && rows.high[a] <= cell_runs->frame.cells[a])) continue;
    rows.low[a] = 0;
    rows.high[a] = cell_runs->frame.cells[a];
  }
  return paint(cell_runs->frame, rows, paint_growth, (Row){.cell_runs = cell_runs, .reach = cells, .round = round});
}

static void paint_finer(Row *row) {
  FOR_EACH_RUN(run, row->cell_runs, row->y / 2, row->z / 2) add_run(row, (Run){2 * run->low, 2 * run->high});
}

CellRuns cell_runs_finer(const CellRuns *cell_runs) {
  Frame frame = cell_runs->frame;
  Box rows = cell_runs->bounds;
  for (int a = 0; a < frame.dimensions; a++) {
    frame.cells[a] *= 2;
    rows.low[a] *= 2;
    rows.high[a] *= 2;
  }
  return paint(frame, rows, paint_finer, (Row){.cell_runs = cell_runs});
}

static void paint_coarser(Row *row) {
  for (int child = 0; child < 4; child++)
    FOR_EACH_RUN(run, row->cell_runs, 2 * row->y + child % 2, 2 * row->z + child / 2)
      add_run(row, (Run){run->low / 2, (run->high + 1) / 2});
}

CellRuns cell_runs_coarser(const CellRuns *cell_runs) {
  Frame frame = cell_runs->frame;
  Box rows = cell_runs->bounds;
  for (int a = 0; a < frame.dimensions; a++) {
    frame.cells[a] /= 2;
    rows.low[a] /= 2;
    rows.high[a] = (rows.high[a] + 1) / 2;
  }
  return paint(frame, rows, paint_coarser, (Row){.cell_runs = cell_runs});
}

static void paint_samples(Row *row) {
  const int *start = row->start, *step = row->step;
  FOR_EACH_RUN(run, row->cell_runs, start[1] + row->y * step[1], start[2] + row->z * step[2])
    add_run(row, (Run){(MAX(run->low - start[0], 0) + step[0] - 1) / step[0],
                       (MAX(run->high - start[0], 0) + step[0] - 1) / step[0]});
}

CellRuns cell_runs_of_samples(const CellRuns *cell_runs, const int start[3], const int step[3], const int count[3]) {
  const Frame frame = {{count[0], count[1], count[2]}, .dimensions = cell_runs->frame.dimensions};
  return paint(frame, box_of_domain(count), paint_samples, (Row){.cell_runs = cell_runs, .start = start, .step = step});
}

static void paint_corners(Row *row) {
  for (int below = 0; below < 4; below++)
    FOR_EACH_RUN(run, row->cell_runs, row->y - below % 2, row->z - below / 2)
      add_run(row, (Run){run->low, run->high + 1});
}

CellRuns cell_runs_of_corners(const CellRuns *cell_runs, int flat) {
  Frame frame = cell_runs->frame;
  for (int a = 0; a < 3; a++) frame.cells[a] += a != flat;
  return paint(frame, box_of_domain(frame.cells), paint_corners, (Row){.cell_runs = cell_runs});
}

void cell_runs_free(CellRuns *cell_runs) {
  g_clear_pointer(&cell_runs->first, g_free);
  g_clear_pointer(&cell_runs->runs, g_array_unref);
}

Runs cell_runs_row(const CellRuns *cell_runs, int y, int z) {
  const Box *rows = &cell_runs->rows;
  const Run *runs = (const Run *)(void *)cell_runs->runs->data;
  if (y < rows->low[1] || y >= rows->high[1] || z < rows->low[2] || z >= rows->high[2]) return (Runs){runs, runs};
  const size_t row = (size_t)(z - rows->low[2]) * (size_t)(rows->high[1] - rows->low[1]) + (size_t)(y - rows->low[1]);
  return (Runs){runs + cell_runs->first[row], runs + cell_runs->first[row + 1]};
}

bool cell_runs_holds(const CellRuns *cell_runs, const int at[3]) {
  FOR_EACH_RUN(run, cell_runs, at[1], at[2])
    if (at[0] < run->high) return at[0] >= run->low;
  return false;
}

uint64_t cell_runs_index(const CellRuns *cell_runs, const int at[3]) {
  const Run *run = cell_runs_row(cell_runs, at[1], at[2]).begin;
  while (run->high <= at[0]) run++;
  return run->before + (uint64_t)(at[0] - run->low);
}

bool cell_runs_next(const CellRuns *cell_runs, Box box, int at[3]) {
  for (at[0]++; at[2] < box.high[2]; at[2]++, at[1] = box.low[1])
    for (; at[1] < box.high[1]; at[1]++, at[0] = box.low[0])
      FOR_EACH_RUN(run, cell_runs, at[1], at[2]) {
        at[0] = MAX(at[0], run->low);
        if (at[0] < MIN(run->high, box.high[0])) return true;
      }
  return false;
}
