/* `bench`: the speed of the steps of an ordinary case, beside the bandwidth measured in the same run. */
#include "app/commands.h"
#include "app/progress.h"
#include "base/clock.h"
#include "case/read.h"
#include "run/run.h"
#include "run/summary.h"
#include "solver/step.h"

#define LEAST_SECONDS 1.0
enum { WARM_UP_STEPS = 4 };

static bool parse_cells(const char *text, int cells[3], Error *error) {
  if (!g_regex_match_simple("^[1-9]\\d{0,5}((x[1-9]\\d{0,5}){2})?$", text, 0, 0))
    return error_set(error, STATUS_BAD_INPUT, "--cells %s is not a size; write it like 256 or 500x300x200", text);
  g_auto(GStrv) parts = g_strsplit(text, "x", -1);
  for (int a = 0; a < 3; a++) cells[a] = (int)g_ascii_strtoll(parts[parts[1] ? a : 0], NULL, 10);
  return true;
}

/* Returns the box or the cavity. Both flows move everywhere from the start, since a GPU runs faster on zeros. `copies`
 * multiplies the length along z. */
static Case *bench_case(const Options *options, bool on_gpu, int copies, Error *error) {
  int n[3] = {0};
  const bool cavity = options->bench_case && !g_ascii_strcasecmp(options->bench_case, "cavity");
  if (!cavity && options->bench_case && g_ascii_strcasecmp(options->bench_case, "box"))
    error_set(error, STATUS_BAD_INPUT, "--case %s is not known; write box or cavity", options->bench_case);
  if (options->argument)
    error_set(error, STATUS_BAD_INPUT, "`bench` takes no case file; to time one, use `whorl run --timings`");
  if (!parse_cells(options->cells ? options->cells : on_gpu ? "256" : "160", n, error) || !error_ok(error)) return NULL;
  g_autofree char *text =
      g_strdup_printf("constants = { NX = %d; NY = %d; NZ = %d; };"
                      "domain = { size = (\"NX\", \"NY\", \"NZ\"); spacing = 1; periodic = (%s); };"
                      "fluid = { density = 1; kinematic_viscosity = 0.2; };"
                      "reference = { velocity = 1; length = \"NX\"; };"
                      "time = { end = 0; };"
                      "initial = { velocity = (\"sin(2*pi*x/NX)*cos(2*pi*y/NY)/2\", "
                      "\"-cos(2*pi*x/NX)*sin(2*pi*y/NY)/2*min(NY/NX, 1)\", %s); };"
                      "boundaries = { %s };"
                      "outputs = { final = false; };",
                      n[0], n[1], n[2] * copies, cavity ? "" : "\"x\", \"y\", \"z\"", cavity ? "0" : "0.1",
                      cavity ? "lid = { on = \"y+\"; type = \"wall\"; velocity = (1, 0, 0); };" : "");
  return case_from_text("bench", text, options->overrides, error);
}

static double time_steps(Simulation *s, int64_t steps, Error *error) {
  const World *world = s->setup->world;
  world_any(world, false);
  const double start = clock_seconds();
  solver_advance(s->solver, solver_step(s->solver) + steps, INT64_MAX, false);
  device_finish(s->device, error);
  return world_max(world, clock_seconds() - start);
}

/* Returns the bytes of memory traffic per cell update. Each transported field, and the fluid that carries them, has a
 * value and a flux, which are read and written too. Their step reads the flow's momentum, and buoyancy reads one
 * field. */
static size_t bytes_per_update(const Setup *setup) {
  const Numerics *n = &setup->numerics;
  const int fields = setup_transported_fields(setup);
  const size_t state = numerics_state_bytes(n), scalar = numerics_scalar_bytes(n),
               lattice = scalar * (size_t)(1 + n->units.dimensions);
  const size_t index = numerics_is_sparse(n) ? sizeof(uint32_t) * (size_t)(n->variant.directions / 2) : 1;
  if (!fields) return 2 * state + index;
  const size_t flow = n->variant.storage == STORAGE_MOMENTS && !n->turbulence ? MIN(state, 16) : state;
  return 2 * state + index + 2 * lattice * (size_t)(1 + fields) + flow +
         (setup->grids->features & FEATURE_BUOYANCY ? scalar : 0);
}

/* Returns the members of the report that need the simulation. */
static json_t *measure(Simulation *s, Error *error) {
  const Numerics *n = &s->setup->numerics;
  time_steps(s, WARM_UP_STEPS, error);
  int64_t steps =
      n->steps ? n->steps
               : (int64_t)CLAMP(ceil(LEAST_SECONDS * WARM_UP_STEPS / time_steps(s, WARM_UP_STEPS, error)), 10, 1e6);
  const double seconds = time_steps(s, steps, error);
  sums_gather_flow(s->solver, TOTALS_FLOW);
  const FlowSums flow = sums_take_flow(s->solver, TOTALS_FLOW);
  if (flow.has_diverged)
    error_set(error, STATUS_DIVERGED, "the benchmark's flow diverged, so its speed means nothing; remove some --set");
  return json_pack("{sf si sf s[iii] sI sf ss ss si ss so}", "mlups",
                   1e-6 * setup_cell_counts(s->setup).updates * (double)steps / seconds, "bytes_per_update",
                   (int)bytes_per_update(s->setup), "bytes_per_cell",
                   (double)s->bytes / setup_cell_counts(s->setup).cells, "cells", n->cells[0], n->cells[1], n->cells[2],
                   "steps", (json_int_t)steps, "seconds", seconds, "backend", s->hardware.backend->name, "device",
                   s->hardware.name, "ranks", world_size(s->setup->world), "transport",
                   communicator_transport(s->solver->lattices->halo), "numerics", summary_numerics(s));
}

static double member(const json_t *report, const char *name) {
  return json_number_value(json_object_get(report, name));
}

static void print_scaled(double mlups, double efficiency) {
  if (mlups > 0)
    printf(" %13.0f %10.0f%%", mlups, 100 * efficiency);
  else
    printf(" %25s", "does not fit");
}

static void print_report(json_t *report, double bandwidth, bool as_json) {
  const double moved = 1e6 * member(report, "mlups") * member(report, "bytes_per_update");
  json_object_set_new(report, "bandwidth", json_real(bandwidth));
  json_object_set_new(report, "bandwidth_share", json_real(moved / bandwidth));
  if (as_json) {
    json_dumpf(report, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    return;
  }
  printf("%.0f MLUPS over %.0f steps, at %.0f bytes an update: %.1f GB/s, %.0f%% of the %.1f GB/s measured\n",
         member(report, "mlups"), member(report, "steps"), member(report, "bytes_per_update"), 1e-9 * moved,
         100 * moved / bandwidth, 1e-9 * bandwidth);
  const json_t *scaling = json_object_get(report, "scaling");
  if (scaling)
    printf("Scaling, by the %s transport. Strong: these cells in all. Weak: as many on each rank.\n%5s %13s %11s %13s "
           "%11s\n",
           json_string_value(json_object_get(report, "transport")), "ranks", "strong MLUPS", "efficiency", "weak MLUPS",
           "efficiency");
  for (size_t i = 0; i < json_array_size(scaling); i++) {
    const json_t *row = json_array_get(scaling, i);
    printf("%5.0f", member(row, "ranks"));
    print_scaled(member(row, "strong_mlups"), member(row, "strong_efficiency"));
    print_scaled(member(row, "weak_mlups"), member(row, "weak_efficiency"));
    putchar('\n');
  }
}

/* Runs one benchmark and returns its report, or NULL on an error. */
static json_t *bench_once(const Options *options, const World *world, Hardware hardware, int copies, bool prints,
                          Error *error) {
  g_autoptr(Case) c = bench_case(options, !hardware.backend->is_host, copies, error);
  g_autoptr(Simulation) s = c ? simulation_create(c, world, hardware, (RunOptions){.folder = "."}, error) : NULL;
  if (!s) return NULL;
  if (prints && !options->json && !options->quiet) {
    g_autoptr(GPtrArray) lines = summary_setup_lines(s);
    for (guint i = 0; i < lines->len; i += 2)
      if (!g_str_equal(lines->pdata[i], "time"))
        printf("%-9s %s\n", (char *)lines->pdata[i], (char *)lines->pdata[i + 1]);
  }
  if (prints) print_warnings(s, 0);
  json_t *report = simulation_start(s, error) ? measure(s, error) : NULL;
  if (!world_agree(world, error)) g_clear_pointer(&report, json_decref);
  return report;
}

/* Returns the MLUPS on the first `ranks` ranks, while the others wait. Returns NaN if the case does not fit. */
static double speed_on(const Options *options, const World *world, Hardware hardware, int ranks, int copies) {
  World *part = world_of_first(world, ranks);
  Error too_large = {0};
  json_t *report = part ? bench_once(options, part, hardware, copies, false, &too_large) : NULL;
  const double mlups = world_max(world, member(report, "mlups"));
  json_decref(report);
  world_free(part);
  return mlups > 0 ? mlups : NAN;
}

/* Measures on 1, 2, 4 and more ranks. The efficiency is the speed per rank, relative to the first row that fits. */
static json_t *measure_scaling(const Options *options, const World *world, Hardware hardware, double on_all) {
  const int all = world_size(world);
  json_t *rows = json_array();
  double base = NAN;
  for (int ranks = 1, before = 0; before < all; before = ranks, ranks = MIN(2 * ranks, all)) {
    const double strong = ranks == all ? on_all : speed_on(options, world, hardware, ranks, 1);
    const double weak = ranks == 1 ? strong : speed_on(options, world, hardware, ranks, ranks);
    if (isnan(base)) base = strong / ranks;
    json_array_append_new(
        rows, json_pack("{si so so so so}", "ranks", ranks, "strong_mlups", json_number_or_null(strong),
                        "strong_efficiency", json_number_or_null(strong / ranks / base), "weak_mlups",
                        json_number_or_null(weak), "weak_efficiency", json_number_or_null(weak / ranks / base)));
  }
  return rows;
}

bool command_bench(const Options *options, const World *world, Error *error) {
  Hardware hardware;
  if (!hardware_choose(&hardware, world, options->backend, false, error)) return false;
  json_t *report = bench_once(options, world, hardware, 1, world_rank(world) == 0, error);
  if (!report) return false;
  const double bandwidth = hardware_bandwidth(&hardware, world, error);
  if (world_agree(world, error) && world_size(world) > 1)
    json_object_set_new(report, "scaling", measure_scaling(options, world, hardware, member(report, "mlups")));
  if (error_ok(error) && world_rank(world) == 0) print_report(report, bandwidth, options->json);
  json_decref(report);
  return error_ok(error);
}
