/* The public header, on the halves of the ranks. The arguments are a back end and a folder. */
#include <glib.h>
#include <locale.h>
#include <math.h>
#include <unistd.h>

#include "api/whorl.h"
#include "comm/leak_check.h"
#include "tests/support.h"

static const char *backend, *folder;
static MPI_Comm half;
static int which_half;

static Whorl *vortex(void) {
  Whorl *w = whorl_create(half);
  whorl_use_backend(w, backend);
  whorl_read_case(w, "validation/vortex.cfg");
  whorl_set(w, "fluid.kinematic_viscosity=%g", 0.05 * (1 + which_half));
  whorl_set(w, "initial.pressure=101325 + (cos(2*x) + cos(2*y))/4");
  return w;
}

static double result(Whorl *w, const char *name) {
  double value;
  assert_int_equal(whorl_result(w, name, &value), WHORL_OK);
  return value;
}

static void check_vortex(Whorl *w, double tolerance) {
  enum { WIDE = 50, HIGH = 40 };
  int cells[3], components;
  int64_t step;
  double origin[3], spacing, time_step, velocity[HIGH][WIDE][3], vorticity[HIGH][WIDE][3], pressure[HIGH][WIDE];
  const int first[] = {9, 20, 0}, count[] = {WIDE, HIGH, 1};
  whorl_step(w, 100);
  whorl_grid(w, cells, origin, &spacing);
  whorl_clock(w, &step, &time_step);
  whorl_components(w, "vorticity", &components);
  whorl_field(w, "velocity", first, count, &velocity[0][0][0]);
  whorl_field(w, "pressure", first, count, &pressure[0][0]);
  assert_int_equal(whorl_field(w, "vorticity", first, count, &vorticity[0][0][0]), WHORL_OK);
  assert_true(components == 3 && cells[0] == 64 && cells[2] == 1);
  const double left = exp(-0.1 * (1 + which_half) * (double)step * time_step);
  assert_true(fabs(result(w, "flow.kinetic_energy") / (left * left / 4) - 1) < tolerance);
  for (int j = 0; j < HIGH; j++)
    for (int i = 0; i < WIDE; i++) {
      const double x = (first[0] + i + 0.5) * spacing, y = (first[1] + j + 0.5) * spacing;
      assert_true(fabs(velocity[j][i][0] - left * sin(x) * cos(y)) < tolerance);
      assert_true(fabs(vorticity[j][i][2] - 2 * left * sin(x) * sin(y)) < 4 * tolerance);
      assert_true(fabs(pressure[j][i] - 101325 - left * left * (cos(2 * x) + cos(2 * y)) / 4) < 5 * tolerance);
    }
  whorl_free(w);
}

static void fields_are_those_of_the_exact_flow(void **state G_GNUC_UNUSED) {
  Whorl *w = vortex();
  whorl_set(w, "outputs.spin={type=\"volume\"; quantities=(\"vorticity\");}");
  whorl_start(w);
  check_vortex(w, 0.005);
}

static void refined_cells_are_averaged(void **state G_GNUC_UNUSED) {
  Whorl *w = vortex();
  whorl_set(w, "refine.box={level=1; min=(2, 2.5); max=(4, 4);}");
  whorl_start(w);
  check_vortex(w, 0.01);
}

static void cut_cells_have_the_value_of_their_fluid(void **state G_GNUC_UNUSED) {
  enum { SIDE = 64 };
  double solid[SIDE * SIDE], speed[SIDE * SIDE];
  Whorl *w = vortex();
  whorl_set(w, "initial={velocity=(0.5, 0);}");
  whorl_set(w, "bodies.post={shape=\"cylinder\"; center=(3, 3); radius=0.6;}");
  whorl_set(w, "refine.skin={level=1; around=\"post\"; distance=0.5;}");
  whorl_start(w);
  whorl_field(w, "solid", (int[]){0, 0, 0}, (int[]){SIDE, SIDE, 1}, solid);
  assert_int_equal(whorl_field(w, "speed", (int[]){0, 0, 0}, (int[]){SIDE, SIDE, 1}, speed), WHORL_OK);
  int cut = 0;
  for (int i = 0; i < SIDE * SIDE; i++) {
    cut += solid[i] > 0 && solid[i] < 1;
    assert_true(fabs(speed[i] - (solid[i] < 1 ? 0.5 : 0)) < 1e-4);
  }
  assert_true(cut > 10);
  whorl_free(w);
}

static void a_case_file_is_read_at_once(void **state G_GNUC_UNUSED) {
  Whorl *w = whorl_create(half);
  assert_int_equal(whorl_read_case(w, "missing.cfg"), WHORL_BAD_INPUT);
  whorl_free(w);
  g_autofree char *here = g_get_current_dir();
  w = vortex();
  whorl_set(w, "bodies.part={stl=\"../tests/fuzz/two_solids.stl\";}");
  assert_int_equal(chdir("/"), 0);
  const int started = whorl_start(w);
  assert_int_equal(chdir(here), 0);
  assert_int_equal(started, WHORL_OK);
  whorl_free(w);
}

static void a_run_that_has_ended_frees_its_folder_and_steps_on(void **state G_GNUC_UNUSED) {
  g_autofree char *path = g_strdup_printf("%s/ended%d", folder, which_half);
  Whorl *both[] = {vortex(), vortex()};
  for (int i = 0; i < 2; i++) {
    whorl_set(both[i], "time.steps=10");
    assert_int_equal(whorl_run(both[i], path, WHORL_FORCE), WHORL_OK);
  }
  assert_int_equal(whorl_step(both[0], 100), WHORL_OK);
  assert_true(result(both[0], "flow.kinetic_energy") < result(both[1], "flow.kinetic_energy"));
  whorl_free(both[0]);
  whorl_free(both[1]);
}

static void tracers_are_released_after_a_run_has_ended(void **state G_GNUC_UNUSED) {
  need_model("tracers");
  g_autofree char *path = g_strdup_printf("%s/tracers%d", folder, which_half);
  Whorl *w = vortex();
  whorl_set(w, "time.steps=10");
  whorl_set(w, "tracers.smoke={count=2; at=(1, 1); every=0.05; limit=1000;}");
  assert_int_equal(whorl_run(w, path, WHORL_FORCE), WHORL_OK);
  const double at_the_end = result(w, "smoke.count");
  assert_int_equal(whorl_step(w, 100), WHORL_OK);
  assert_true(result(w, "smoke.count") > at_the_end);
  whorl_free(w);
}

static void steps_are_those_of_a_run(void **state G_GNUC_UNUSED) {
  g_autofree char *path = g_strdup_printf("%s/half%d", folder, which_half);
  Whorl *run = vortex(), *stepped = vortex();
  whorl_set(run, "time.steps=1100");
  assert_int_equal(whorl_run(run, path, WHORL_FORCE), WHORL_OK);
  whorl_start(stepped);
  whorl_step(stepped, 3);
  whorl_step(stepped, 1097);
  for (int round = 0; round < 2; round++) {
    for (int i = 0; whorl_result_name(run, i); i++)
      assert_true(result(run, whorl_result_name(run, i)) == result(stepped, whorl_result_name(stepped, i)));
    whorl_step(run, 7);
    whorl_step(stepped, 7);
  }
  assert_string_equal(whorl_result_name(run, 0), "flow.ux");
  whorl_free(run);
  whorl_free(stepped);
}

static void expect_error(Whorl *w, int status, int expected, const char *words) {
  assert_int_equal(status, expected);
  assert_non_null(strstr(whorl_error(w), words));
  assert_int_equal(whorl_step(w, 1), expected);
  whorl_free(w);
}

static void errors_stay(void **state G_GNUC_UNUSED) {
  Whorl *w = vortex();
  expect_error(w, whorl_step(w, 1), WHORL_BAD_INPUT, "whorl_start");
  whorl_set(w = vortex(), "fluid.densty=1");
  expect_error(w, whorl_start(w), WHORL_BAD_INPUT, "did you mean");
  w = vortex();
  expect_error(w, whorl_run(w, folder, 64), WHORL_BAD_INPUT, "flags");
  whorl_set(w = vortex(), "numerics={collision=\"bgk\"; turbulence=\"none\"; lattice_velocity=0.4;}");
  whorl_set(w, "fluid.kinematic_viscosity=1e-9");
  whorl_start(w);
  assert_non_null(strstr(whorl_warning(w, 0), "Mach"));
  expect_error(w, whorl_step(w, 100000), WHORL_DIVERGED, "diverged");
}

static void wrong_questions_do_no_harm(void **state G_GNUC_UNUSED) {
  double value;
  Whorl *w = vortex();
  whorl_start(w);
  assert_int_equal(whorl_result(w, "wing.cd", &value), WHORL_BAD_INPUT);
  assert_int_equal(whorl_field(w, "speed", (int[]){64, 0, 0}, (int[]){1, 1, 1}, &value), WHORL_BAD_INPUT);
  assert_int_equal(whorl_field(w, "sped", (int[]){0, 0, 0}, (int[]){1, 1, 1}, &value), WHORL_BAD_INPUT);
  assert_string_equal(whorl_error(w), "\"sped\" is not a quantity; did you mean \"speed\"?");
  assert_int_equal(whorl_step(w, 1), WHORL_OK);
  whorl_free(w);
}

static void decimal_commas_stay_with_the_caller(void **state G_GNUC_UNUSED) {
  g_autofree char *path = g_strdup_printf("%s/commas%d", folder, which_half),
                  *file = g_strconcat(path, "/final.vtk", NULL), *text = NULL;
  if (!setlocale(LC_ALL, "de_DE.UTF-8")) skip();
  Whorl *w = vortex();
  whorl_set(w, "time.end=%g", 0.25);
  assert_int_equal(whorl_run(w, path, WHORL_FORCE), WHORL_OK);
  assert_string_equal(whorl_ending(w), "finished");
  assert_true(g_file_get_contents(file, &text, NULL, NULL) && strstr(text, "SPACING 0.098"));
  assert_string_equal(localeconv()->decimal_point, ",");
  setlocale(LC_ALL, "C");
  whorl_free(w);
}

int main(int argc, char **argv) {
  int rank;
  backend = argv[1];
  folder = argv[2];
  int threading;
  UNCHECKED_FOR_LEAKS(MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &threading));
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, which_half = rank % 2, 0, &half);
  Whorl *trial = vortex();
  const bool has_backend = whorl_start(trial) != WHORL_NO_RESOURCES;
  if (!has_backend) printf("skipped: %s\n", whorl_error(trial));
  whorl_free(trial);
  const struct CMUnitTest tests[] = {cmocka_unit_test(fields_are_those_of_the_exact_flow),
                                     cmocka_unit_test(refined_cells_are_averaged),
                                     cmocka_unit_test(cut_cells_have_the_value_of_their_fluid),
                                     cmocka_unit_test(a_case_file_is_read_at_once),
                                     cmocka_unit_test(a_run_that_has_ended_frees_its_folder_and_steps_on),
                                     cmocka_unit_test(tracers_are_released_after_a_run_has_ended),
                                     cmocka_unit_test(steps_are_those_of_a_run),
                                     cmocka_unit_test(errors_stay),
                                     cmocka_unit_test(wrong_questions_do_no_harm),
                                     cmocka_unit_test(decimal_commas_stay_with_the_caller)};
  const int failures = has_backend ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
  MPI_Comm_free(&half);
  CHECK_FOR_LEAKS();
  MPI_Finalize();
  return failures;
}
