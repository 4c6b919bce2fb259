/* The CPU back end: host memory, and streams that do their work at once. */
#include "cpu/backend.h"

#include <glib.h>
#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "cpu/launch.h"
#include "cpu/memory.h"
#include "kernels/labelling.h"
#include "kernels/transfer.h"
#include "lattice/variants.h"

int cpu_threads(void) { return omp_get_max_threads(); }
void cpu_set_threads(int threads) { omp_set_num_threads(threads); }

const char *cpu_vector_name(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return "AVX-512";
  if (__builtin_cpu_supports("avx2")) return "AVX2";
#endif
  return "128-bit vectors";
}

static int count_devices(Error *why_none G_GNUC_UNUSED) { return 1; }
static size_t host_memory(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE); }

static DeviceInfo describe(int device G_GNUC_UNUSED) {
  const double cores = (double)sysconf(_SC_NPROCESSORS_ONLN);
  DeviceInfo info = {.memory = host_memory(), .bandwidth = MIN(CORE_BANDWIDTH * cores, 3e10 + 2e9 * cores)};
  g_snprintf(info.name, sizeof info.name, "CPU with %s", cpu_vector_name());
  return info;
}

static void select_device(int device G_GNUC_UNUSED) {}
static bool check(Error *error G_GNUC_UNUSED) { return true; }

/* Maps the same memory twice in a row. mremap with an old size of 0 makes a second mapping of shared memory. A memfd
 * would do too, but it counts against the limit on file size. */
static char *map_twice(size_t bytes) {
  char *memory = mmap(NULL, 2 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED ||
      (mmap(memory, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED &&
       mremap(memory, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, memory + bytes) != MAP_FAILED))
    return memory;
  munmap(memory, 2 * bytes);
  return MAP_FAILED;
}

static void *allocate(MemoryKind kind, size_t bytes) {
  char *memory = kind == MEMORY_CYCLIC ? map_twice(bytes)
                                       : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return NULL;
  madvise(memory, bytes, MADV_HUGEPAGE);
  /* Touching every page now places it near the thread that will use it, and stops a run from growing later. */
#pragma omp parallel for schedule(static) if (bytes > 1 << 20)
  for (size_t page = 0; page < bytes; page += 4096) {
    memory[page] = 0;
    if (kind == MEMORY_CYCLIC) memory[bytes + page] = 0;
  }
  return memory;
}

static void release(MemoryKind kind, void *memory, size_t bytes) {
  munmap(memory, kind == MEMORY_CYCLIC ? 2 * bytes : bytes);
}

static void copy(Stream stream G_GNUC_UNUSED, void *to, const void *from, size_t bytes) {
  if (bytes) memcpy(to, from, bytes);
}

static void zero(Stream stream G_GNUC_UNUSED, void *memory, size_t bytes) {
  if (bytes) memset(memory, 0, bytes);
}

/* Work is done as it is queued, so there is nothing to wait for. An event holds the time at which it was recorded. */
static Stream stream_create(bool urgent G_GNUC_UNUSED) { return NULL; }
static void stream_ignore(Stream stream G_GNUC_UNUSED) {}
static void stream_after(Stream stream G_GNUC_UNUSED, Event event G_GNUC_UNUSED) {}

struct EventHandle {
  double seconds;
};

static Event event_create(bool timed G_GNUC_UNUSED) { return g_new0(struct EventHandle, 1); }
static void event_free(Event event) { g_free(event); }
static void event_record(Event event, Stream stream G_GNUC_UNUSED) { event->seconds = clock_seconds(); }
static bool event_done(Event event G_GNUC_UNUSED) { return true; }
static void event_wait(Event event G_GNUC_UNUSED) {}
static double event_seconds(Event from, Event to) { return to->seconds - from->seconds; }

DEFINE_VARIANT_LOOKUP(kernels, Kernels, cpu_kernels_)

/* Each thread goes through eight parts of the array at once, since one alone does not saturate the memory. */
static void touch(Stream stream G_GNUC_UNUSED, void *memory, size_t bytes) {
  typedef uint32_t Line __attribute__((vector_size(64)));
  Line *lines = memory;
  const size_t part = bytes / sizeof(Line) / 8 - 3;
#pragma omp parallel for schedule(static)
  for (size_t line = 0; line < part; line++)
    UNROLLED(k, 8) lines[(size_t)k * part + line] += 1;
}

const Backend cpu_backend = {
    .name = "cpu",
    .is_host = true,
    .cyclic_granule = 65536,
    .count_devices = count_devices,
    .describe = describe,
    .select = select_device,
    .free_memory = memory_available,
    .check = check,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .zero = zero,
    .stream_create = stream_create,
    .stream_free = stream_ignore,
    .stream_wait = stream_ignore,
    .stream_after = stream_after,
    .event_create = event_create,
    .event_free = event_free,
    .event_record = event_record,
    .event_done = event_done,
    .event_wait = event_wait,
    .event_seconds = event_seconds,
    .kernels = kernels,
    .transfer = transfer,
    .touch = touch,
    .utilities = &cpu_utilities,
    .labelling = &labelling,
};
