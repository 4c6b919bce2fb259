/* The mask and the links of a sphere in a periodic box, against its equation. The spacing is 1. */
#include "grid/voxels.h"
#include "tests/grid/scenes.h"

enum { SIDE = 12, TRIALS = 12 };
static uint64_t seed = 9;

typedef struct {
  Vec centre; /* in lattice coordinates */
  double radius;
  int dimensions, directions;
} Ball;

/* From the nearest periodic copy of the centre. */
static Vec offset_of(const Ball *ball, Vec point) {
  Vec offset = vec(0, 0, 0);
  for (int a = 0; a < ball->dimensions; a++) offset.at[a] = remainder(point.at[a] - ball->centre.at[a], SIDE);
  return offset;
}

/* The share of a step from outside at which it first meets the sphere, or infinity. */
static double exact_distance(const Ball *ball, Vec start, Vec step) {
  const Vec offset = offset_of(ball, start);
  const double a = vec_dot(step, step), b = vec_dot(offset, step);
  const double discriminant = b * b - a * (vec_dot(offset, offset) - ball->radius * ball->radius);
  const double share = discriminant > 0 && b < 0 ? (-b - sqrt(discriminant)) / a : INFINITY;
  return share <= 1 ? share : INFINITY;
}

static Case *case_of_ball(const Ball *ball) {
  const Vec at = vec_add(ball->centre, vec(0.5, 0.5, 0.5));
  g_autofree char *text =
      ball->dimensions == 2
          ? g_strdup_printf("domain = { size = (%d, %d); spacing = 1; periodic = (\"x\", \"y\"); };"
                            "bodies = { ball = { shape = \"sphere\"; radius = %.17g; center = (%.17g, %.17g); }; };",
                            SIDE, SIDE, ball->radius, at.at[0], at.at[1])
          : g_strdup_printf("domain = { size = (%d, %d, %d); spacing = 1; periodic = (\"x\", \"y\", \"z\"); };"
                            "bodies = { ball = { shape = \"sphere\"; radius = %.17g;"
                            "center = (%.17g, %.17g, %.17g); }; };",
                            SIDE, SIDE, SIDE, ball->radius, at.at[0], at.at[1], at.at[2]);
  return case_of_geometry(text);
}

/* Returns how many links the cell must have. They are looked for from `next` on. */
static uint32_t check_cell(const Ball *ball, const Voxels *voxels, const int at[3], uint32_t next) {
  const uint32_t cell = block_index(&voxels->block, at[0], at[1], at[2]);
  const bool is_fluid = vec_length(offset_of(ball, vec_of_ints(at))) > ball->radius;
  assert_int_equal(mask_is_fluid(voxels->mask[cell]), is_fluid);
  uint32_t count = 0;
  for (int direction = 0; direction < ball->directions && is_fluid; direction++) {
    const Vec step = link_velocity(ball->directions, &(Link){.direction = (uint8_t)direction});
    const double distance = exact_distance(ball, vec_of_ints(at), step);
    if (isinf(distance)) continue;
    assert_true(next + count < voxels->link_count);
    const Link *link = &voxels->links[next + count++];
    assert_int_equal(link->cell, cell);
    assert_int_equal(link->direction, direction);
    assert_int_equal(link->rule, RULE_WALL);
    assert_near((double)link->distance / WHOLE_LINK, distance, 1.0 / WHOLE_LINK);
    assert_near(vec_length(offset_of(ball, voxels_link_point(voxels, ball->directions, link))), ball->radius, 1e-4);
  }
  assert_int_equal((voxels->mask[cell] & MASK_LINKED) != 0, count > 0);
  return count;
}

static void check_ball(const Ball *ball) {
  g_autoptr(Case) c = case_of_ball(ball);
  Scene *scene = scene_of_level(c, 0);
  const bool is_deep = ball->dimensions == 3;
  const int depth = is_deep ? SIDE : 1;
  Block block = {.domain = {SIDE, SIDE, depth},
                 .periodic = {true, true, is_deep},
                 .extent = {{0, 0, 0}, {SIDE, SIDE, depth}},
                 .size = {SIDE, SIDE, depth},
                 .halo = {1, 1, is_deep}};
  block_lay_out(&block, 1);
  const Grid grid = {.parent = -1, .extent = block.extent};
  const Units units = units_of_case(c);
  Voxels voxels = voxels_create(scene, &grid, &block);
  Error error = {0};
  assert_true(voxels_find_links(&voxels, scene, c, &units, ball->directions, false, &error));
  uint32_t links = 0;
  for (int place = 0; place < SIDE * SIDE * depth; place++)
    links += check_cell(ball, &voxels, (int[]){place % SIDE, place / SIDE % SIDE, place / SIDE / SIDE}, links);
  assert_true(links > 20);
  assert_int_equal(voxels.link_count, links);
  voxels_free(&voxels);
  scene_free(scene);
}

/* Most of these reach across a periodic face. */
static void check_random_balls(int dimensions, int directions) {
  for (int trial = 0; trial < TRIALS; trial++) {
    Ball ball = {vec(0, 0, 0), 2.7 + random_signed(&seed), dimensions, directions};
    for (int a = 0; a < dimensions; a++) ball.centre.at[a] = 5.5 + 6 * random_signed(&seed);
    check_ball(&ball);
  }
}

static void links_end_on_a_disc(void **state G_GNUC_UNUSED) { check_random_balls(2, 9); }
static void links_end_on_a_sphere_in_d3q19(void **state G_GNUC_UNUSED) { check_random_balls(3, 19); }
static void links_end_on_a_sphere_in_d3q27(void **state G_GNUC_UNUSED) { check_random_balls(3, 27); }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(links_end_on_a_disc),
                                     cmocka_unit_test(links_end_on_a_sphere_in_d3q19),
                                     cmocka_unit_test(links_end_on_a_sphere_in_d3q27)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
