/* libFuzzer's entry into every reader of users' files. WHORL_FUZZ names one, and it works in the current folder. */
#include <glib/gstdio.h>
#include <sanitizer/lsan_interface.h>
#include <xxhash.h>

#include "case/read.h"
#include "geometry/mesh.h"
#include "io/scans/scan.h"
#include "io/table.h"
#include "io/wind_rose.h"
#include "run/identity.h"
#include "run/run.h"

static World *world;

static void save(const char *path, const void *data, size_t bytes) {
  if (!g_file_set_contents_full(path, data, (gssize)bytes, G_FILE_SET_CONTENTS_NONE, 0666, NULL)) abort();
}

/* A reader succeeds or says why not, never both. */
static void check_outcome(bool good, const Error *error) {
  if (good != error_ok(error) || (!good && !*error->message)) abort();
}

static void read_stl(const uint8_t *data, size_t bytes) {
  Error error = {0};
  Stl stl;
  save("input.stl", data, bytes);
  check_outcome(stl_read(&stl, "input.stl", &error), &error);
  if (error_ok(&error)) mesh_free(mesh_create(&stl));
  stl_free(&stl);
}

static void read_table(const uint8_t *data, size_t bytes) {
  Error error = {0};
  g_auto(Table) table = {0};
  save("input.csv", data, bytes);
  check_outcome(table_read(&table, "input.csv", 100, &error), &error);
  if (error_ok(&error) && table.numbers->len != table.columns * table.lines->len) abort();
  Error rose_error = {0};
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) rose = wind_rose_read("input.csv", warnings, &rose_error);
  check_outcome(rose, &rose_error);
}

static void read_scan(const uint8_t *data, size_t bytes) {
  enum { MOST_VALUES = 1 << 16, MOST_SLICES = 4 };
  static double values[MOST_VALUES];
  Error error = {0};
  save("input.scan", data, bytes);
  g_autoptr(Scan) scan = scan_open("input.scan", (int[]){0, 0, 0}, 0, &error);
  check_outcome(scan, &error);
  const int *size = scan ? scan_size(scan) : NULL;
  for (int z = 0; error_ok(&error) && z < MIN(size[2], MOST_SLICES) && size[0] <= MOST_VALUES; z++)
    check_outcome(scan_read(scan, z, 0, MIN(size[1], MOST_VALUES / size[0]), values, &error), &error);
}

/* What is accepted must also read back, from its saved form, as the same case. */
static void read_case(const uint8_t *data, size_t bytes) {
  Error error = {0};
  save("input.cfg", data, bytes);
  g_autoptr(Case) c = case_load("input.cfg", NULL, &error);
  check_outcome(c, &error);
  Numerics numerics;
  g_autoptr(GPtrArray) lines = lines_create();
  if (!c || !numerics_choose(&numerics, c, false, lines, lines, &error)) return;
  g_autofree char *saved = node_print(c->root);
  g_autoptr(Case) again = case_from_text("input.cfg", saved, NULL, &error);
  json_t *identity = case_identity(c);
  if (!again || !case_match_identity(again, identity, &error)) g_error("%s", error.message);
  json_decref(identity);
}

/* The table's length and checksum are corrected, or hardly any change would get past them. */
static void read_checkpoint(const uint8_t *data, size_t bytes) {
  enum { OFFSET = 2, BYTES, CHECKSUM, WORDS };
  g_autofree uint64_t *header = g_memdup2(data, bytes);
  if (bytes >= WORDS * sizeof *header && header[OFFSET] >= WORDS * sizeof *header && header[OFFSET] <= bytes) {
    header[BYTES] = bytes - header[OFFSET];
    header[CHECKSUM] = XXH3_64bits(data + header[OFFSET], header[BYTES]);
  }
  save("checkpoint.whorl", header, bytes);
  Error error = {0};
  Hardware hardware;
  g_autoptr(Case) c = case_load(g_getenv("WHORL_FUZZ_CASE"), NULL, &error);
  if (!c || !hardware_choose(&hardware, world, "cpu", false, &error)) abort();
  const RunOptions options = {".", .resume = true, .async_writer.synchronous = true};
  g_autoptr(Simulation) s = simulation_create(c, world, hardware, options, &error);
  check_outcome(s && simulation_start(s, &error), &error);
}

/* libconfig 1.5 leaks a string on a syntax error, and the thread of Open MPI 5 leaks at its start. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's name
const char *__lsan_default_suppressions(void) { return "leak:libconfig.so\nleak:libpmix.so\n"; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
  static const struct {
    const char *name;
    void (*read)(const uint8_t *data, size_t bytes);
  } readers[] = {{"stl", read_stl},
                 {"table", read_table},
                 {"scan", read_scan},
                 {"case", read_case},
                 {"checkpoint", read_checkpoint}};
  if (!world) {
    __lsan_disable(); /* MPI's start leaks */
    world = world_start(TRANSPORT_IPC);
    __lsan_enable();
  }
  for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
    if (!g_strcmp0(g_getenv("WHORL_FUZZ"), readers[i].name)) {
      readers[i].read(data, bytes);
      return 0;
    }
  abort();
}
