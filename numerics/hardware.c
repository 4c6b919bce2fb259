#include "numerics/hardware.h"

#include "base/clock.h"
#include "cpu/backend.h"
#include "cuda/backend.h"
#include "lattice/device.h"
#include "numerics/threads.h"

/* The memory that CUDA may take later, for kernels and their stacks. */
#define KERNEL_BYTES 3e8

const Backend *hardware_cuda(void) {
#ifdef WHORL_CUDA
  return &cuda_backend;
#else
  return NULL;
#endif
}

static size_t host_share(const World *world) { return cpu_backend.free_memory() / (size_t)world_node_size(world); }

static void choose_cpu(Hardware *h, const World *world, const char *why) {
  const int sharers = world_node_size(world), threads = cpu_threads();
  const DeviceInfo info = cpu_backend.describe(0);
  *h = (Hardware){&cpu_backend,      0,
                  sharers,           host_share(world),
                  host_share(world), MIN(info.bandwidth, CORE_BANDWIDTH * threads * sharers)};
  g_strlcpy(h->name, info.name, sizeof h->name);
  g_snprintf(h->choice, sizeof h->choice, "%s, %d thread%s%s", info.name, threads, threads > 1 ? "s" : "", why);
}

Hardware hardware_host(const World *world) {
  Hardware h;
  choose_cpu(&h, world, "");
  return h;
}

int hardware_count_sharers(const World *world, const DeviceInfo *own) {
  g_autofree DeviceInfo *all = world_all_gather_on_node(world, own, sizeof *own);
  int sharers = 0;
  for (int rank = 0; rank < world_node_size(world); rank++)
    sharers += !memcmp(all[rank].uuid, own->uuid, sizeof own->uuid);
  return sharers;
}

static bool choose_gpu(Hardware *h, const World *world, int devices, bool only_planning, Error *error) {
  *h = (Hardware){
      hardware_cuda(),   0,    1,      SIZE_MAX / 2,
      host_share(world), 3e12, "none", "no GPU here, so the memory is not checked, and the time is an H100's"};
  if (!devices) return true;
  h->device = world_node_rank(world) % devices;
  const DeviceInfo info = h->backend->describe(h->device);
  h->sharers = hardware_count_sharers(world, &info);
  g_strlcpy(h->name, info.name, sizeof h->name);
  g_snprintf(h->choice, sizeof h->choice, "%s%s", info.name, h->sharers > 1 ? ", shared by several ranks" : "");
  h->bandwidth = info.bandwidth;
  double room = (double)info.memory - h->sharers * CONTEXT_BYTES;
  if (!only_planning) {
    h->backend->select(h->device);
    h->backend->free_memory();
    world_any(world, false); /* a barrier: every rank on the card has now opened it */
    room = (double)h->backend->free_memory();
  }
  h->memory = (size_t)MAX(0, room / h->sharers - KERNEL_BYTES);
  return h->backend->check(error);
}

static bool choose(Hardware *h, const World *world, const char *wanted, bool only_planning, Error *error) {
  if (!world_has_transport(world))
    return error_set(error, STATUS_BAD_INPUT,
                     "--transport cuda-aware: %s cannot take device pointers; leave the option out, or use an Open MPI "
                     "built with CUDA",
                     world_library());
  const int threads = threads_share(world);
  if (!g_getenv("OMP_NUM_THREADS")) cpu_set_threads(threads);
  if (!g_ascii_strcasecmp(wanted, "cpu")) {
    choose_cpu(h, world, "");
    return true;
  }
  const bool insists = !g_ascii_strcasecmp(wanted, "cuda");
  if (!insists && g_ascii_strcasecmp(wanted, "auto"))
    return error_set(error, STATUS_BAD_INPUT, "--backend %s is not known; write auto, cpu or cuda", wanted);
  Error why_none = {0};
  const int devices = hardware_cuda() ? hardware_cuda()->count_devices(&why_none) : 0;
  if (!devices) error_set(&why_none, STATUS_RESOURCES, hardware_cuda() ? "no GPU was found" : "this build has no CUDA");
  if (world_agree(world, &why_none) || (insists && only_planning && hardware_cuda())) {
    choose_gpu(h, world, error_ok(&why_none) ? devices : 0, only_planning, error);
    return world_agree(world, error);
  }
  if (insists)
    return error_set(error, STATUS_RESOURCES, "--backend cuda: %s; use --backend cpu%s", why_none.message,
                     hardware_cuda() ? "" : ", or build where nvcc is installed");
  g_autofree char *why = g_strdup_printf(" (%s)", why_none.message);
  choose_cpu(h, world, why);
  return true;
}

bool hardware_choose(Hardware *h, const World *world, const char *wanted, bool only_planning, Error *error) {
  const bool chosen = choose(h, world, wanted, only_planning, error);
  h->only_planning = only_planning;
  return chosen;
}

double hardware_bandwidth(const Hardware *h, const World *world, Error *error) {
  enum { PASSES = 4, TRIES = 5 };
  const size_t bytes =
      round_up(MIN(h->memory / 2, ((size_t)(h->backend->is_host ? 1 : 4) << 30) / (size_t)h->sharers), 1 << 20);
  Device *device = device_create(h->backend, h->device, false);
  void *memory = device_allocate(device, MEMORY_DEVICE, bytes);
  device_finish(device, error);
  double fastest = INFINITY;
  for (int attempt = 0; attempt < TRIES && world_agree(world, error); attempt++) {
    const double start = clock_seconds();
    for (int pass = 0; pass < PASSES; pass++) h->backend->touch(device->main, memory, bytes);
    device_finish(device, error);
    const double seconds = world_max(world, clock_seconds() - start);
    fastest = MIN(fastest, seconds);
  }
  device_free(device);
  uint64_t total = bytes;
  world_sum(world, &total, 1);
  return 2.0 * PASSES * (double)total / fastest;
}
