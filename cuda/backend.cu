/* The CUDA back end: memory, streams, events and graphs. */
#include <atomic>
#include <cstdio>
#include <nvtx3/nvToolsExt.h>

extern "C" {
#include "cuda/backend.h"
}
#include "cuda/cyclic.cuh"
#include "cuda/launch.cuh"
#include "kernels/labelling.h"
#include "kernels/transfer.h"
#include "lattice/variants.h"

/* The first CUDA error on any thread. */
static std::atomic<cudaError_t> first_failure{cudaSuccess};

void cuda_note(cudaError_t status) {
  cudaError_t none = cudaSuccess;
  first_failure.compare_exchange_strong(none, status);
}

static bool check(Error *error) {
  cuda_note(cudaGetLastError());
  const cudaError_t status = first_failure;
  if (status == cudaSuccess) return true;
  const char *cure = status == cudaErrorNoKernelImageForDevice ? "rebuild with -DCMAKE_CUDA_ARCHITECTURES=native"
                                                               : "check the card with nvidia-smi, or use --backend cpu";
  return error_set(error, STATUS_RESOURCES, "the GPU failed: %s; %s", cudaGetErrorString(status), cure);
}

static int count_devices(Error *why_none) {
  int count = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  cudaDriverGetVersion(&driver);
  error_set(why_none, STATUS_RESOURCES, "%s", driver ? cudaGetErrorString(status) : "no NVIDIA driver was found");
  return 0;
}

static DeviceInfo describe(int device) {
  cudaDeviceProp properties = {};
  cuda_note(cudaGetDeviceProperties(&properties, device));
  DeviceInfo info = {};
  snprintf(info.name, sizeof info.name, "%.127s", properties.name);
  memcpy(info.uuid, properties.uuid.bytes, sizeof info.uuid);
  info.memory = properties.totalGlobalMem;
  int kilohertz = 0;
  cuda_note(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, device));
  info.bandwidth = 2e3 * kilohertz * properties.memoryBusWidth / 8;
  return info;
}

static size_t free_memory() {
  size_t free_bytes = 0, total = 0;
  cuda_note(cudaMemGetInfo(&free_bytes, &total));
  return free_bytes;
}

/* Tests a call whose failure the caller handles, and clears CUDA's error so that `check` does not report it. */
static bool succeeds(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

static void *allocate(MemoryKind kind, size_t bytes) {
  void *memory = nullptr;
  if (kind == MEMORY_CYCLIC)
    memory = cyclic_allocate(bytes);
  else if (!succeeds(kind == MEMORY_PINNED ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes)))
    return nullptr;
  if (!memory) return nullptr;
  if (kind == MEMORY_PINNED) return memset(memory, 0, bytes);
  cuda_note(cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread));
  cuda_note(cudaStreamSynchronize(cudaStreamPerThread));
  return memory;
}

static void release(MemoryKind kind, void *memory, size_t bytes) {
  if (kind == MEMORY_CYCLIC) return cyclic_release(memory, bytes);
  cuda_note(kind == MEMORY_PINNED ? cudaFreeHost(memory) : cudaFree(memory));
}

static_assert(sizeof(MemoryHandle) == sizeof(cudaIpcMemHandle_t));

static bool memory_offer(void *memory, MemoryHandle *handle) {
  return succeeds(cudaIpcGetMemHandle(reinterpret_cast<cudaIpcMemHandle_t *>(handle), memory));
}

static void *memory_open(const MemoryHandle *handle) {
  void *opened = nullptr;
  const auto *offered = reinterpret_cast<const cudaIpcMemHandle_t *>(handle);
  return succeeds(cudaIpcOpenMemHandle(&opened, *offered, cudaIpcMemLazyEnablePeerAccess)) ? opened : nullptr;
}

static Stream stream_create(bool urgent) {
  int least = 0, greatest = 0;
  cudaStream_t stream = nullptr;
  cuda_note(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  cuda_note(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? greatest : least));
  return reinterpret_cast<Stream>(stream);
}

static void stream_free(Stream stream) {
  cuda_note(cudaStreamSynchronize(cuda_stream(stream)));
  cuda_note(cudaStreamDestroy(cuda_stream(stream)));
}

static cudaEvent_t cuda_event(Event event) { return reinterpret_cast<cudaEvent_t>(event); }

static Event event_create(bool timed) {
  cudaEvent_t event = nullptr;
  cuda_note(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming));
  return reinterpret_cast<Event>(event);
}

static double event_seconds(Event from, Event to) {
  float milliseconds = 0;
  cuda_note(cudaEventElapsedTime(&milliseconds, cuda_event(from), cuda_event(to)));
  return 1e-3 * milliseconds;
}

static Graph graph_end(Stream stream) {
  cudaGraph_t recorded = nullptr;
  cudaGraphExec_t graph = nullptr;
  cuda_note(cudaStreamEndCapture(cuda_stream(stream), &recorded));
  cuda_note(cudaGraphInstantiateWithFlags(&graph, recorded, 0));
  cuda_note(cudaGraphUpload(graph, cuda_stream(stream)));
  cuda_note(cudaGraphDestroy(recorded));
  return reinterpret_cast<Graph>(graph);
}

DEFINE_VARIANT_LOOKUP(kernels, Kernels, cuda_kernels_)

struct Quads {
  uint4 *at;
};
OPERATOR void touch_quad(const Quads *quads, size_t item) {
  const uint4 old = quads->at[item];
  quads->at[item] = {old.x + 1, old.y + 1, old.z + 1, old.w + 1};
}
PARALLEL_FOR(touch_quads, Quads, touch_quad)

static void touch(Stream stream, void *memory, size_t bytes) {
  const Quads quads = {static_cast<uint4 *>(memory)};
  touch_quads(stream, bytes / sizeof(uint4), &quads);
}

const Backend cuda_backend = {
    .name = "cuda",
    .is_host = false,
    .closes_rows = true,
    .cyclic_granule = 2 << 20,
    .count_devices = count_devices,
    .describe = describe,
    .select = [](int device) { cuda_note(cudaSetDevice(device)); },
    .free_memory = free_memory,
    .check = check,
    .allocate = allocate,
    .release = release,
    .copy =
        [](Stream s, void *to, const void *from, size_t bytes) {
          if (bytes) cuda_note(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cuda_stream(s)));
        },
    .zero =
        [](Stream s, void *memory, size_t bytes) {
          if (bytes) cuda_note(cudaMemsetAsync(memory, 0, bytes, cuda_stream(s)));
        },
    .memory_offer = memory_offer,
    .memory_open = memory_open,
    .memory_close = [](void *opened) { cuda_note(cudaIpcCloseMemHandle(opened)); },
    .stream_create = stream_create,
    .stream_free = stream_free,
    .stream_wait = [](Stream s) { cuda_note(cudaStreamSynchronize(cuda_stream(s))); },
    .stream_after = [](Stream s, Event e) { cuda_note(cudaStreamWaitEvent(cuda_stream(s), cuda_event(e))); },
    .event_create = event_create,
    .event_free = [](Event e) { cuda_note(cudaEventDestroy(cuda_event(e))); },
    .event_record = [](Event e, Stream s) { cuda_note(cudaEventRecord(cuda_event(e), cuda_stream(s))); },
    .event_done = [](Event e) { return cudaEventQuery(cuda_event(e)) != cudaErrorNotReady; },
    .event_wait = [](Event e) { cuda_note(cudaEventSynchronize(cuda_event(e))); },
    .event_seconds = event_seconds,
    .graph_begin = [](Stream s) { cuda_note(cudaStreamBeginCapture(cuda_stream(s), cudaStreamCaptureModeRelaxed)); },
    .graph_end = graph_end,
    .graph_replay = [](Graph g,
                       Stream s) { cuda_note(cudaGraphLaunch(reinterpret_cast<cudaGraphExec_t>(g), cuda_stream(s))); },
    .graph_free = [](Graph g) { cuda_note(cudaGraphExecDestroy(reinterpret_cast<cudaGraphExec_t>(g))); },
    .range_begin = [](const char *name) { nvtxRangePushA(name); },
    .range_end = [] { nvtxRangePop(); },
    .kernels = kernels,
    .transfer = transfer,
    .touch = touch,
    .utilities = &cuda_utilities,
    .labelling = &labelling,
};
