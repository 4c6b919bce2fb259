/* `bench`: the speed of the steps of an ordinary case, beside the bandwidth measured in the same run. */
#include "analysis/summary.h"
#include "app/commands.h"
#include "app/progress.h"
#include "base/clock.h"

#define LEAST_SECONDS 1.0
enum { WARM_UP_STEPS = 4 };

static bool parse_cells(const char *text, int cells[3], Error *error) {
  if (!g_regex_match_simple("^[1-9]\\d{0,5}((x[1-9]\\d{0,5}){2})?$", text, 0, 0))
    return error_set(error, STATUS_BAD_INPUT, "--cells %s is not a size; write it like 256 or 500x300x200", text);
  g_auto(GStrv) parts = g_strsplit(text, "x", -1);
  for (int a = 0; a < 3; a++) cells[a] = (int)g_ascii_strtoll(parts[parts[1] ? a : 0], NULL, 10);
  return true;
}

/* Both flows move everywhere from the start, since a card runs faster on zeros. */
static Case *bench_case(const Options *options, bool on_gpu, Error *error) {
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
                      n[0], n[1], n[2], cavity ? "" : "\"x\", \"y\", \"z\"", cavity ? "0" : "0.1",
                      cavity ? "lid = { on = \"y+\"; type = \"wall\"; velocity = (1, 0, 0); };" : "");
  return case_from_text("bench", text, options->overrides, error);
}

static double time_steps(Simulation *s, int64_t steps, Error *error) {
  const World *world = s->setup->world;
  world_any(world, false);
  const double start = clock_seconds();
  solver_advance(s->solver, s->solver->step + steps, INT64_MAX, false);
  device_finish(s->device, error);
  return world_max(world, clock_seconds() - start);
}

/* Returns the members of the report that need the simulation. */
static json_t *measure(Simulation *s, Error *error) {
  const Numerics *n = &s->setup->numerics;
  time_steps(s, WARM_UP_STEPS, error);
  int64_t steps =
      n->steps ? n->steps
               : (int64_t)CLAMP(ceil(LEAST_SECONDS * WARM_UP_STEPS / time_steps(s, WARM_UP_STEPS, error)), 10, 1e6);
  const double seconds = time_steps(s, steps, error);
  solver_gather_flow(s->solver);
  const Totals flow = solver_take_flow(s->solver);
  if (totals_integer(&flow, FLOW_BROKEN_CELLS))
    error_set(error, STATUS_DIVERGED, "the benchmark's flow diverged, so its speed means nothing; remove some --set");
  return json_pack("{sf si sf s[iii] sI sf ss ss si so}", "mlups",
                   1e-6 * (double)s->setup->voxels.fluid_cells * (double)steps / seconds, "bytes_per_update",
                   (int)(2 * numerics_state_bytes(n) + 1), "bytes_per_cell", (double)s->bytes / numerics_cells(n),
                   "cells", n->cells[0], n->cells[1], n->cells[2], "steps", (json_int_t)steps, "seconds", seconds,
                   "backend", s->hardware.backend->name, "device", s->hardware.name, "ranks",
                   world_size(s->setup->world), "numerics", summary_numerics(s));
}

static double member(const json_t *report, const char *name) {
  return json_number_value(json_object_get(report, name));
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
}

bool command_bench(const Options *options, const World *world, Error *error) {
  Hardware hardware;
  if (!hardware_choose(&hardware, world, options->backend, false, error)) return false;
  g_autoptr(Case) c = bench_case(options, !hardware.backend->is_host, error);
  Simulation *s = c ? simulation_create(c, world, hardware, (RunOptions){.folder = "."}, error) : NULL;
  if (!s) return false;
  if (world_rank(world) == 0 && !options->json && !options->quiet) {
    g_autoptr(GPtrArray) lines = summary_setup_lines(s);
    for (guint i = 0; i < lines->len; i += 2)
      if (!g_str_equal(lines->pdata[i], "time"))
        printf("%-9s %s\n", (char *)lines->pdata[i], (char *)lines->pdata[i + 1]);
  }
  if (world_rank(world) == 0) print_warnings(s, 0);
  json_t *report = simulation_start(s, error) ? measure(s, error) : NULL;
  simulation_free(s);
  const double bandwidth = world_agree(world, error) ? hardware_bandwidth(&hardware, world, error) : 0;
  if (error_ok(error) && world_rank(world) == 0) print_report(report, bandwidth, options->json);
  json_decref(report);
  return error_ok(error);
}
