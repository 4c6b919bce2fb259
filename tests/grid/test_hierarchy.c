/* The grids of random regions nest, and their leaves fill the domain once. */
#include "grid/hierarchy.h"
#include "tests/grid/scenes.h"

enum { FINEST = 3, REGIONS = 3 };
static uint64_t seed = 5;

typedef struct {
  Case *c;
  int cells[3], finest[3]; /* of the domain, on level 0 and on the case's finest */
  Hierarchy hierarchy;
  int8_t *levels; /* of the leaf over each of the finest cells */
} Refined;

static double random_share(void) { return (1 + random_signed(&seed)) / 2; }

static void append_point(GString *text, const char *key, Vec point, int dimensions) {
  g_string_append_printf(text, "%s = (%.4f", key, point.at[0]);
  for (int a = 1; a < dimensions; a++) g_string_append_printf(text, ", %.4f", point.at[a]);
  g_string_append(text, "); ");
}

/* The spacing is 1. The last region lies around a ball, and the others are boxes. */
static Case *random_case(const int cells[3], int dimensions) {
  const char *periodic[] = {"", "\"x\"", "\"y\"", "\"x\", \"y\""};
  g_autoptr(GString) text = g_string_new("domain = { spacing = 1; ");
  append_point(text, "size", vec_of_ints(cells), dimensions);
  g_string_append_printf(text, "periodic = (%s); }; refine = {", periodic[random_bits(&seed) % 4]);
  Vec low;
  for (int region = 0; region < REGIONS; region++) {
    const int level = 1 + (int)(random_bits(&seed) % (dimensions == 2 ? FINEST : FINEST - 1));
    g_string_append_printf(text, "r%d = { level = %d; ", region, level);
    Vec high;
    for (int a = 0; a < 3; a++) {
      low.at[a] = random_share() * (cells[a] - 1);
      high.at[a] = low.at[a] + 0.1 + 2 * random_share();
    }
    if (region < REGIONS - 1) {
      append_point(text, "min", low, dimensions);
      append_point(text, "max", high, dimensions);
    } else {
      g_string_append(text, "around = \"ball\"; distance = 0.7; ");
    }
    g_string_append(text, "};");
  }
  g_string_append(text, "}; bodies = { ball = { shape = \"sphere\"; radius = 1.2; ");
  append_point(text, "center", low, dimensions);
  g_string_append(text, "}; };");
  return case_of_geometry(text->str);
}

static int8_t *level_at(const Refined *r, const int at[3]) {
  return &r->levels[box_place(box_of_domain(r->finest), at)];
}

/* Moves on to the box's next cell, x fastest, from one just before its first. False after the last. */
static bool next_in_box(Box box, int at[3]) {
  for (int a = 0; a < 3; a++) {
    if (++at[a] < box.high[a]) return true;
    at[a] = box.low[a];
  }
  return false;
}

static void paint_leaves(const Refined *r, const Grid *grid) {
  const int shift = r->c->finest_level - grid->level;
  FOR_EACH_CELL(leaf, &grid->leaves, grid->leaves.bounds) {
    assert_true(box_holds(grid->extent, leaf) && cell_runs_holds(&grid->live, leaf));
    Box covered = {{0, 0, 0}, {1, 1, 1}};
    for (int a = 0; a < r->c->dimensions; a++) {
      covered.low[a] = leaf[a] << shift;
      covered.high[a] = (leaf[a] + 1) << shift;
    }
    for (int at[3] = {covered.low[0] - 1, covered.low[1], covered.low[2]}; next_in_box(covered, at);) {
      assert_int_equal(*level_at(r, at) + 1, 0);
      *level_at(r, at) = (int8_t)grid->level;
    }
  }
}

/* Fails if two leaves overlap. */
static Refined refined_create(int dimensions) {
  Refined r = {.cells = {dimensions == 2 ? 30 : 14, dimensions == 2 ? 21 : 11, dimensions == 2 ? 1 : 8}};
  r.c = random_case(r.cells, dimensions);
  Scene *scenes[FINEST + 1];
  for (int level = 0; level <= FINEST; level++) scenes[level] = scene_of_level(r.c, level);
  const Units units = units_of_case(r.c);
  Error error = {0};
  assert_true(hierarchy_create(&r.hierarchy, r.c, scenes, &units, r.cells, 1e9, true, &error));
  for (int level = 0; level <= FINEST; level++) scene_free(scenes[level]);
  for (int a = 0; a < 3; a++) r.finest[a] = a < dimensions ? r.cells[a] << r.c->finest_level : 1;
  const size_t count = (size_t)box_cells(box_of_domain(r.finest));
  r.levels = memset(g_malloc(count), -1, count);
  for (int i = 0; i < r.hierarchy.count; i++) paint_leaves(&r, &r.hierarchy.grids[i]);
  return r;
}

static void for_random_cases(void (*check)(const Refined *)) {
  for (int trial = 0; trial < 40; trial++) {
    Refined r = refined_create(2 + trial % 2);
    check(&r);
    g_free(r.levels);
    hierarchy_free(&r.hierarchy);
    case_free(r.c);
  }
}

static void check_no_gaps(const Refined *r) {
  assert_null(memchr(r->levels, -1, (size_t)box_cells(box_of_domain(r->finest))));
}

static void check_neighbours(const Refined *r) {
  const Box domain = box_of_domain(r->finest);
  for (int at[3] = {-1}; next_in_box(domain, at);) {
    for (int a = 0; a < r->c->dimensions; a++) {
      int next[3] = {at[0], at[1], at[2]};
      next[a] = (at[a] + 1) % r->finest[a];
      if (next[a] || r->c->domain.periodic >> a & 1) assert_true(abs(*level_at(r, at) - *level_at(r, next)) <= 1);
    }
  }
}

static void check_regions(const Refined *r) {
  const Box domain = box_of_domain(r->finest);
  const Units root = units_of_case(r->c), units = units_of_level(&root, r->c->finest_level);
  const Body *ball = case_body(r->c, 0);
  for (int at[3] = {-1}; next_in_box(domain, at);) {
    const Vec point = units_to_point(&units, vec_of_ints(at));
    for (guint i = 0; i < r->c->refinements->len; i++) {
      const Refinement *region = case_refinement(r->c, i);
      const double height = vec_length(vec_sub(point, ball->center)) - ball->radius; /* the core may stay coarse */
      bool inside = !region->around || (height > -0.25 && height < region->distance);
      for (int a = 0; a < r->c->dimensions && !region->around; a++)
        inside &= region->min.at[a] < point.at[a] && point.at[a] < region->max.at[a];
      assert_true(!inside || *level_at(r, at) >= region->level);
    }
  }
}

static void check_parents(const Refined *r) {
  for (int i = 1; i < r->hierarchy.count; i++) {
    const Grid *grid = &r->hierarchy.grids[i];
    assert_in_range(grid->parent, 0, i - 1);
    const Grid *parent = &r->hierarchy.grids[grid->parent];
    assert_int_equal(parent->level, grid->level - 1);
    g_auto(CellRuns) around = cell_runs_grown(&grid->cover, 1, false), rim = cell_runs_without(&around, &grid->cover);
    g_auto(CellRuns) strangers = cell_runs_without(&rim, &parent->leaves);
    assert_near(strangers.cells, 0, 0);
  }
}

static void the_leaves_fill_the_domain_once(void **state G_GNUC_UNUSED) { for_random_cases(check_no_gaps); }
static void neighbours_are_at_most_a_level_apart(void **state G_GNUC_UNUSED) { for_random_cases(check_neighbours); }
static void each_region_has_its_level(void **state G_GNUC_UNUSED) { for_random_cases(check_regions); }
static void a_grid_borders_on_its_parents_leaves(void **state G_GNUC_UNUSED) { for_random_cases(check_parents); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_leaves_fill_the_domain_once), cmocka_unit_test(neighbours_are_at_most_a_level_apart),
      cmocka_unit_test(each_region_has_its_level), cmocka_unit_test(a_grid_borders_on_its_parents_leaves)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
