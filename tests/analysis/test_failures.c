/* A device that fails on one rank, at any allocation or in mid-run, ends all ranks with its message. */
#include <glib/gstdio.h>

#include "case/read.h"
#include "run/run.h"
#include "tests/backend_choice.h"

static const char case_text[] =
    "domain = { size = (3, 2); spacing = 0.1; };"
    "fluid = { density = 1; kinematic_viscosity = 0.05; };"
    "reference = { velocity = 1; length = 1; };"
    "time = { steps = 40; checkpoint_every = 0.05; steady = 1e-5; };"
    "boundaries = { lid = { on = \"y+\"; type = \"wall\"; velocity = (1, 0); }; };"
    "outputs = { final = false; cut = { type = \"slice\"; every = 0.04; quantities = (\"mean_vorticity\"); }; };";

static const Backend *real;
static World *world;
static char *folder;
static int countdown; /* to the failure, on the last rank */

static bool is_last(void) { return world_rank(world) == world_size(world) - 1; }

static void *allocate_until_told(MemoryKind kind, size_t bytes) {
  return is_last() && countdown-- == 0 ? NULL : real->allocate(kind, bytes);
}

static bool check_until_told(Error *error) {
  if (is_last() && g_atomic_int_add(&countdown, -1) <= 0) return error_set(error, STATUS_RESOURCES, "the device broke");
  return real->check(error);
}

static Error run(Backend backend, char **settings, Stop (*progress)(const Simulation *, void *)) {
  Error error = {0};
  Hardware hardware = {0};
  g_autoptr(Case) c = case_from_text("test", case_text, settings, &error);
  assert_true(c && hardware_choose(&hardware, world, real->name, false, &error));
  hardware.backend = &backend;
  g_autoptr(Simulation) s =
      simulation_create(c, world, hardware, (RunOptions){folder, .force = true, .progress = progress}, &error);
  assert_non_null(s);
  const bool ran = simulation_run(s, &error);
  assert_int_equal(ran, error_ok(&error));
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; (name = g_dir_read_name(listing));) assert_false(g_str_has_suffix(name, ".partial"));
  world_any(world, false);
  return error;
}

/* Fails at the first call, then at the second, and so on until the run gets through. */
static void fail_at_each_call(Backend backend, const char *message) {
  int calls = 0;
  for (;; calls++) {
    countdown = calls;
    const Error error = run(backend, NULL, NULL);
    if (error_ok(&error)) break;
    assert_int_equal(error.status, STATUS_RESOURCES);
    assert_non_null(strstr(error.message, message));
  }
  assert_true(calls > 10);
}

static void memory_runs_out(void **state G_GNUC_UNUSED) {
  Backend backend = *real;
  backend.allocate = allocate_until_told;
  fail_at_each_call(backend, "out of memory");
}

static void the_device_breaks(void **state G_GNUC_UNUSED) {
  Backend backend = *real;
  backend.check = check_until_told;
  fail_at_each_call(backend, "the device broke");
}

static Stop stop_once_diverged(const Simulation *s, void *context G_GNUC_UNUSED) {
  return s->ending == END_DIVERGED && is_last() ? STOP_SIGNAL : STOP_NONE;
}

static void a_trace_can_be_stopped(void **state G_GNUC_UNUSED) {
  char *settings[] = {"time={steps=99999;}", "outputs.cut=", "fluid.kinematic_viscosity=1e-8",
                      "numerics={collision=\"bgk\"; turbulence=\"none\"; lattice_velocity=0.4;}", NULL};
  const Error error = run(*real, settings, stop_once_diverged);
  assert_int_equal(error.status, STATUS_DIVERGED);
  assert_non_null(strstr(error.message, "diverged between"));
}

static Stop fault_at_step_20(const Simulation *s, void *context G_GNUC_UNUSED) {
  if (solver_step(s->solver) >= 20 && is_last()) real->touch(s->device->main, NULL, 1 << 20);
  return STOP_NONE;
}

/* It comes last, since it leaves the card unusable to this process. */
static void a_kernel_faults(void **state G_GNUC_UNUSED) {
  if (real->is_host) skip();
  const Error error = run(*real, NULL, fault_at_step_20);
  assert_int_equal(error.status, STATUS_RESOURCES);
  assert_non_null(strstr(error.message, "the GPU failed: an illegal memory access"));
}

int main(int argc, char **argv) {
  world = world_start(TRANSPORT_IPC);
  real = chosen_backend(argc, argv);
  folder = argv[argc - 1];
  g_mkdir_with_parents(folder, 0777);
  const struct CMUnitTest tests[] = {cmocka_unit_test(memory_runs_out), cmocka_unit_test(the_device_breaks),
                                     cmocka_unit_test(a_trace_can_be_stopped), cmocka_unit_test(a_kernel_faults)};
  const int status = real ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
  world_free(world);
  return status;
}
