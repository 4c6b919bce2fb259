#include "lattice/cell_runs.h"

/* One row of a set that is being built. The members after `z` are the inputs; each operation sets those that it
 * needs. */
typedef struct {
  GArray *runs;
  int y, z;
  const CellRuns *set, *other;
  Box box;
  const int *start, *step;
  int reach;
  bool round;
  const Block *block;
  const uint8_t *mask;
  CellTest test;
  const void *context;
} Row;

static Run *run_at(const Row *row, guint index) { return &g_array_index(row->runs, Run, index); }

/* Inserts a run in order, and merges it with the runs that it touches. */
static void add_run(Row *row, Run run) {
  guint i = 0;
  while (i < row->runs->len && run_at(row, i)->high < run.low) i++;
  if (i < row->runs->len && run_at(row, i)->low <= run.low && run_at(row, i)->high >= run.high) return;
  while (i < row->runs->len && run_at(row, i)->low <= run.high) {
    run = (Run){MIN(run.low, run_at(row, i)->low), MAX(run.high, run_at(row, i)->high)};
    g_array_remove_index(row->runs, i);
  }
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

/* Builds a set by calling `fill_row` for each of the rows. */
static CellRuns build_set(Frame frame, Box rows, void (*fill_row)(Row *), Row row) {
  CellRuns set = {frame, box_overlap(rows, box_of_domain(frame.cells)),
                  .runs = g_array_sized_new(false, false, sizeof(Run), 1)};
  if (box_cells(set.rows) == 0) set.rows = (Box){0};
  set.first =
      g_new0(uint32_t, (size_t)(set.rows.high[1] - set.rows.low[1]) * (size_t)(set.rows.high[2] - set.rows.low[2]) + 1);
  row.runs = g_array_new(false, false, sizeof(Run));
  uint32_t *next = set.first;
  for (row.z = set.rows.low[2]; row.z < set.rows.high[2]; row.z++)
    for (row.y = set.rows.low[1]; row.y < set.rows.high[1]; row.y++) {
      g_array_set_size(row.runs, 0);
      fill_row(&row);
      for (guint i = 0; i < row.runs->len; i++) {
        const Run run = {MAX(run_at(&row, i)->low, 0), MIN(run_at(&row, i)->high, frame.cells[0]), (uint64_t)set.cells};
        if (run.low >= run.high) continue;
        const Box box = {{run.low, row.y, row.z}, {run.high, row.y + 1, row.z + 1}};
        set.bounds = set.cells > 0 ? box_around(set.bounds, box) : box;
        set.cells += run.high - run.low;
        g_array_append_val(set.runs, run);
      }
      next++;
      *next = set.runs->len;
    }
  g_array_unref(row.runs);
  return set;
}

static void fill_box(Row *row) { add_run(row, (Run){row->box.low[0], row->box.high[0]}); }
CellRuns cell_runs_of_box(Frame frame, Box box) { return build_set(frame, box, fill_box, (Row){.box = box}); }

static void fill_mask(Row *row) {
  const Block *block = row->block;
  const uint8_t *mask = row->mask + block_index(block, 0, row->y - block->first[1], row->z - block->first[2]);
  for (int x = 0, low = 0; x <= block->size[0]; x++) {
    if (x < block->size[0] && (!mask_is_fluid(mask[x]) || mask[x] & MASK_LINKED)) continue;
    if (x > low) add_run(row, (Run){block->first[0] + low, block->first[0] + x});
    low = x + 1;
  }
}

CellRuns cell_runs_of_mask(Frame frame, const Block *block, const uint8_t *mask) {
  return build_set(frame, box_of_block(block), fill_mask, (Row){.block = block, .mask = mask});
}

static void fill_where(Row *row) {
  FOR_EACH_RUN(run, row->set, row->y, row->z)
    for (int x = run->low; x < run->high; x++)
      if (row->test((int[]){x, row->y, row->z}, row->context)) add_run(row, (Run){x, x + 1});
}

CellRuns cell_runs_where(const CellRuns *set, CellTest test, const void *context) {
  return build_set(set->frame, set->rows, fill_where, (Row){.set = set, .test = test, .context = context});
}

static void fill_union(Row *row) {
  FOR_EACH_RUN(run, row->set, row->y, row->z) add_run(row, *run);
  FOR_EACH_RUN(run, row->other, row->y, row->z) add_run(row, *run);
}

CellRuns cell_runs_union(const CellRuns *set, const CellRuns *other) {
  return build_set(set->frame, box_around(set->bounds, other->bounds), fill_union, (Row){.set = set, .other = other});
}

static void fill_difference(Row *row) {
  FOR_EACH_RUN(run, row->set, row->y, row->z) add_run(row, *run);
  FOR_EACH_RUN(run, row->other, row->y, row->z) remove_run(row, *run);
}

CellRuns cell_runs_without(const CellRuns *set, const CellRuns *other) {
  return build_set(set->frame, set->bounds, fill_difference, (Row){.set = set, .other = other});
}

static int distance_along(const Frame *frame, int axis, int from, int to) {
  return frame->periodic[axis] ? MIN(abs(to - from), frame->cells[axis] - abs(to - from)) : abs(to - from);
}

/* Returns the range of the set's rows along an axis that may be within reach of the row at `at`. */
static Run rows_near(const Row *row, int axis, int at) {
  const CellRuns *set = row->set;
  const Run all = {set->bounds.low[axis], set->bounds.high[axis]}, near = {at - row->reach, at + row->reach + 1};
  const bool wraps = set->frame.periodic[axis] && (near.low < 0 || near.high > set->frame.cells[axis]);
  return wraps ? all : (Run){MAX(all.low, near.low), MIN(all.high, near.high)};
}

static void fill_grown(Row *row) {
  const Frame *frame = &row->set->frame;
  const Run ys = rows_near(row, 1, row->y), zs = rows_near(row, 2, row->z);
  for (int z = zs.low; z < zs.high; z++) {
    const double dz = distance_along(frame, 2, z, row->z);
    for (int y = ys.low; y < ys.high && dz <= row->reach; y++) {
      const double dy = distance_along(frame, 1, y, row->y);
      const double left = (double)row->reach * row->reach - dy * dy - (row->round ? dz * dz : 0);
      if (left < 0) continue;
      const int dx = row->round ? (int)sqrt(left) : row->reach;
      FOR_EACH_RUN(run, row->set, y, z)
        for (int image = -frame->periodic[0]; image <= frame->periodic[0]; image++)
          add_run(row, (Run){run->low - dx + image * frame->cells[0], run->high + dx + image * frame->cells[0]});
    }
  }
}

CellRuns cell_runs_grown(const CellRuns *set, int cells, bool round) {
  Box rows = set->bounds;
  for (int a = 0; a < 3; a++) {
    rows.low[a] -= cells;
    rows.high[a] += cells;
    if (!set->frame.periodic[a] || (rows.low[a] >= 0 && rows.high[a] <= set->frame.cells[a])) continue;
    rows.low[a] = 0;
    rows.high[a] = set->frame.cells[a];
  }
  return build_set(set->frame, rows, fill_grown, (Row){.set = set, .reach = cells, .round = round});
}

static void fill_finer(Row *row) {
  FOR_EACH_RUN(run, row->set, row->y / 2, row->z / 2) add_run(row, (Run){2 * run->low, 2 * run->high});
}

CellRuns cell_runs_finer(const CellRuns *set) {
  Frame frame = set->frame;
  Box rows = set->bounds;
  for (int a = 0; a < frame.dimensions; a++) {
    frame.cells[a] *= 2;
    rows.low[a] *= 2;
    rows.high[a] *= 2;
  }
  return build_set(frame, rows, fill_finer, (Row){.set = set});
}

static void fill_coarser(Row *row) {
  for (int child = 0; child < 4; child++)
    FOR_EACH_RUN(run, row->set, 2 * row->y + child % 2, 2 * row->z + child / 2)
      add_run(row, (Run){run->low / 2, (run->high + 1) / 2});
}

CellRuns cell_runs_coarser(const CellRuns *set) {
  Frame frame = set->frame;
  Box rows = set->bounds;
  for (int a = 0; a < frame.dimensions; a++) {
    frame.cells[a] /= 2;
    rows.low[a] /= 2;
    rows.high[a] = (rows.high[a] + 1) / 2;
  }
  return build_set(frame, rows, fill_coarser, (Row){.set = set});
}

static void fill_samples(Row *row) {
  const int *start = row->start, *step = row->step;
  FOR_EACH_RUN(run, row->set, start[1] + row->y * step[1], start[2] + row->z * step[2])
    add_run(row, (Run){(MAX(run->low - start[0], 0) + step[0] - 1) / step[0],
                       (MAX(run->high - start[0], 0) + step[0] - 1) / step[0]});
}

CellRuns cell_runs_strided(const CellRuns *set, const int start[3], const int step[3], const int count[3]) {
  const Frame frame = {{count[0], count[1], count[2]}, .dimensions = set->frame.dimensions};
  return build_set(frame, box_of_domain(count), fill_samples, (Row){.set = set, .start = start, .step = step});
}

static void fill_corners(Row *row) {
  for (int below = 0; below < 4; below++)
    FOR_EACH_RUN(run, row->set, row->y - below % 2, row->z - below / 2) add_run(row, (Run){run->low, run->high + 1});
}

CellRuns cell_runs_of_corners(const CellRuns *set, int flat) {
  Frame frame = set->frame;
  for (int a = 0; a < 3; a++) frame.cells[a] += a != flat;
  return build_set(frame, box_of_domain(frame.cells), fill_corners, (Row){.set = set});
}

void cell_runs_free(CellRuns *set) {
  g_clear_pointer(&set->first, g_free);
  g_clear_pointer(&set->runs, g_array_unref);
}

Runs cell_runs_row(const CellRuns *set, int y, int z) {
  const Box *rows = &set->rows;
  const Run *runs = (const Run *)(void *)set->runs->data;
  if (y < rows->low[1] || y >= rows->high[1] || z < rows->low[2] || z >= rows->high[2]) return (Runs){runs, runs};
  const size_t row = (size_t)(z - rows->low[2]) * (size_t)(rows->high[1] - rows->low[1]) + (size_t)(y - rows->low[1]);
  return (Runs){runs + set->first[row], runs + set->first[row + 1]};
}

bool cell_runs_holds(const CellRuns *set, const int at[3]) {
  FOR_EACH_RUN(run, set, at[1], at[2])
    if (at[0] < run->high) return at[0] >= run->low;
  return false;
}

uint64_t cell_runs_index(const CellRuns *set, const int at[3]) {
  const Run *run = cell_runs_row(set, at[1], at[2]).begin;
  while (run->high <= at[0]) run++;
  return run->before + (uint64_t)(at[0] - run->low);
}

bool cell_runs_next(const CellRuns *set, Box box, int at[3]) {
  at[0]++;
  for (; at[2] < box.high[2]; at[2]++) {
    for (; at[1] < box.high[1]; at[1]++) {
      FOR_EACH_RUN(run, set, at[1], at[2]) {
        at[0] = MAX(at[0], run->low);
        if (at[0] < MIN(run->high, box.high[0])) return true;
      }
      at[0] = box.low[0];
    }
    at[1] = box.low[1];
  }
  return false;
}
