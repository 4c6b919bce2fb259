/* Each operation on cell runs gives the cells that a bitmap gives, on random sets in random frames. */
#include <glib.h>

#include "lattice/cell_runs.h"
#include "tests/support.h"

enum { TRIALS = 150, LONGEST = 9, ROOM = 2 * LONGEST };
static uint64_t seed = 11;

typedef struct {
  Frame frame;
  bool has[ROOM][ROOM][ROOM];
} Bitmap;

#define HAS(bitmap, at) ((bitmap).has[(at)[2]][(at)[1]][(at)[0]])

static int random_below(int count) { return (int)(random_bits(&seed) % (uint64_t)count); }

/* Moves on to the frame's next cell, x fastest, from x = -1. False after the last. */
static bool next_in_frame(const Frame *frame, int at[3]) {
  for (int a = 0; a < 3; a++) {
    if (++at[a] < frame->cells[a]) return true;
    at[a] = 0;
  }
  return false;
}

static Frame random_frame(void) {
  Frame frame = {{1, 1, 1}, .dimensions = 2 + random_below(2)};
  for (int a = 0; a < frame.dimensions; a++) {
    frame.cells[a] = 1 + random_below(LONGEST);
    frame.periodic[a] = random_below(2);
  }
  return frame;
}

/* It may reach beyond the frame. */
static Box random_box(const Frame *frame) {
  Box box;
  for (int a = 0; a < 3; a++) {
    box.low[a] = random_below(frame->cells[a] + 1) - 1;
    box.high[a] = MAX(box.low[a], 0) + 1 + random_below(a ? 4 : 3);
  }
  return box;
}

/* The union of up to five boxes, made in both forms. */
static CellRuns random_set(Frame frame, Bitmap *bitmap) {
  *bitmap = (Bitmap){frame};
  CellRuns set = cell_runs_of_box(frame, (Box){0});
  for (int boxes = random_below(6); boxes > 0; boxes--) {
    const Box box = random_box(&frame);
    g_auto(CellRuns) added = cell_runs_of_box(frame, box);
    cell_runs_replace(&set, cell_runs_union(&set, &added));
    for (int at[3] = {-1}; next_in_frame(&frame, at);) HAS(*bitmap, at) |= box_holds(box, at);
  }
  return set;
}

static void assert_runs_are_apart(const CellRuns *set) {
  for (int z = 0; z < set->frame.cells[2]; z++)
    for (int y = 0; y < set->frame.cells[1]; y++) {
      int end = -1;
      FOR_EACH_RUN(run, set, y, z) {
        assert_true(end < run->low && run->low < run->high);
        end = run->high;
      }
    }
}

/* Checks the frame, the cells, their indices, their count and their bounds. */
static void assert_same_cells(const CellRuns *set, const Bitmap *bitmap) {
  assert_memory_equal(set->frame.cells, bitmap->frame.cells, sizeof set->frame.cells);
  uint64_t count = 0;
  Box bounds = {0};
  for (int at[3] = {-1}; next_in_frame(&bitmap->frame, at);) {
    assert_int_equal(cell_runs_holds(set, at), HAS(*bitmap, at));
    if (!HAS(*bitmap, at)) continue;
    const Box cell = {{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}};
    bounds = count ? box_around(bounds, cell) : cell;
    assert_int_equal(cell_runs_index(set, at), count++);
  }
  assert_near(set->cells, (double)count, 0);
  assert_memory_equal(&set->bounds, &bounds, sizeof bounds);
  assert_runs_are_apart(set);
}

static void union_and_difference(void **state G_GNUC_UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const Frame frame = random_frame();
    Bitmap first, second, either = {frame}, only_first = {frame};
    g_auto(CellRuns) one = random_set(frame, &first), other = random_set(frame, &second);
    for (int at[3] = {-1}; next_in_frame(&frame, at);) {
      HAS(either, at) = HAS(first, at) || HAS(second, at);
      HAS(only_first, at) = HAS(first, at) && !HAS(second, at);
    }
    g_auto(CellRuns) joined = cell_runs_union(&one, &other), left = cell_runs_without(&one, &other);
    assert_same_cells(&one, &first);
    assert_same_cells(&joined, &either);
    assert_same_cells(&left, &only_first);
  }
}

static bool is_within_reach(const Frame *frame, const int from[3], const int to[3], int reach, bool round) {
  int squared = 0, farthest = 0;
  for (int a = 0; a < 3; a++) {
    const int direct = abs(to[a] - from[a]);
    const int apart = frame->periodic[a] ? MIN(direct, frame->cells[a] - direct) : direct;
    squared += apart * apart;
    farthest = MAX(farthest, apart);
  }
  return round ? squared <= reach * reach : farthest <= reach;
}

static void growth_by_a_ball_or_a_cube(void **state G_GNUC_UNUSED) {
  for (int trial = 0; trial < 2 * TRIALS; trial++) {
    const Frame frame = random_frame();
    const int reach = random_below(4);
    const bool round = trial % 2;
    Bitmap before, after = {frame};
    g_auto(CellRuns) set = random_set(frame, &before), grown = cell_runs_grown(&set, reach, round);
    for (int from[3] = {-1}; next_in_frame(&frame, from);) {
      if (!HAS(before, from)) continue;
      for (int to[3] = {-1}; next_in_frame(&frame, to);)
        HAS(after, to) |= is_within_reach(&frame, from, to, reach, round);
    }
    assert_same_cells(&grown, &after);
  }
}

static Frame finer_frame(Frame frame) {
  for (int a = 0; a < frame.dimensions; a++) frame.cells[a] *= 2;
  return frame;
}

static void a_finer_set_has_all_children(void **state G_GNUC_UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const Frame frame = random_frame();
    Bitmap parents, children = {finer_frame(frame)};
    g_auto(CellRuns) set = random_set(frame, &parents), finer = cell_runs_finer(&set);
    for (int at[3] = {-1}; next_in_frame(&children.frame, at);)
      HAS(children, at) = parents.has[at[2] / 2][at[1] / 2][at[0] / 2];
    assert_same_cells(&finer, &children);
  }
}

static void a_coarser_set_has_all_parents(void **state G_GNUC_UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    Bitmap parents = {random_frame()}, children;
    g_auto(CellRuns) set = random_set(finer_frame(parents.frame), &children), coarser = cell_runs_coarser(&set);
    for (int at[3] = {-1}; next_in_frame(&children.frame, at);)
      parents.has[at[2] / 2][at[1] / 2][at[0] / 2] |= HAS(children, at);
    assert_same_cells(&coarser, &parents);
  }
}

static void samples_are_taken_at_a_stride(void **state G_GNUC_UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const Frame frame = random_frame();
    Bitmap all, taken = {frame};
    int start[3], step[3];
    for (int a = 0; a < 3; a++) {
      start[a] = random_below(frame.cells[a]);
      step[a] = 1 + random_below(3);
      taken.frame.cells[a] = 1 + random_below(1 + (frame.cells[a] - 1 - start[a]) / step[a]);
    }
    g_auto(CellRuns) set = random_set(frame, &all);
    g_auto(CellRuns) samples = cell_runs_strided(&set, start, step, taken.frame.cells);
    for (int at[3] = {-1}; next_in_frame(&taken.frame, at);) {
      const int cell[3] = {start[0] + at[0] * step[0], start[1] + at[1] * step[1], start[2] + at[2] * step[2]};
      HAS(taken, at) = HAS(all, cell);
    }
    assert_same_cells(&samples, &taken);
  }
}

static void each_cell_has_its_corners(void **state G_GNUC_UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const Frame frame = random_frame();
    Bitmap cells, expected = {frame};
    for (int a = 0; a < frame.dimensions; a++) expected.frame.cells[a]++;
    g_auto(CellRuns) set = random_set(frame, &cells);
    g_auto(CellRuns) corners = cell_runs_of_corners(&set, frame.dimensions == 2 ? 2 : -1);
    for (int at[3] = {-1}; next_in_frame(&frame, at);)
      for (int corner = 0; corner < 1 << frame.dimensions; corner++)
        expected.has[at[2] + corner / 4][at[1] + corner / 2 % 2][at[0] + corner % 2] |= HAS(cells, at);
    assert_same_cells(&corners, &expected);
  }
}

static void a_walk_meets_the_cells_of_a_box_in_order(void **state G_GNUC_UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const Frame frame = random_frame();
    const Box box = random_box(&frame);
    Bitmap bitmap;
    g_auto(CellRuns) set = random_set(frame, &bitmap);
    int walked[3] = {box.low[0] - 1, box.low[1], box.low[2]};
    for (int at[3] = {-1}; next_in_frame(&frame, at);) {
      if (!HAS(bitmap, at) || !box_holds(box, at)) continue;
      assert_true(cell_runs_next(&set, box, walked));
      assert_memory_equal(walked, at, sizeof walked);
    }
    assert_false(cell_runs_next(&set, box, walked));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(union_and_difference),
                                     cmocka_unit_test(growth_by_a_ball_or_a_cube),
                                     cmocka_unit_test(a_finer_set_has_all_children),
                                     cmocka_unit_test(a_coarser_set_has_all_parents),
                                     cmocka_unit_test(samples_are_taken_at_a_stride),
                                     cmocka_unit_test(each_cell_has_its_corners),
                                     cmocka_unit_test(a_walk_meets_the_cells_of_a_box_in_order)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
