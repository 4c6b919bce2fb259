#include "lattice/device.h"

typedef struct {
  MemoryKind kind;
  void *memory;
  size_t bytes;
} Allocation;

Device *device_create(const Backend *backend, int index, bool dry) {
  Device *device = g_new0(Device, 1);
  *device = (Device){.backend = backend, .index = index, .dry = dry};
  device->held = g_array_new(false, false, sizeof(Allocation));
  device->events = g_ptr_array_new();
  device->streams = g_ptr_array_new();
  if (dry) return device;
  backend->select(index);
  device->main = device_stream(device, false);
  device->side = device_stream(device, true);
  backend->check(&device->error);
  return device;
}

void device_free(Device *device) {
  if (!device) return;
  const Backend *backend = device->backend;
  for (guint i = 0; i < device->streams->len; i++) backend->stream_free(device->streams->pdata[i]);
  for (guint i = 0; i < device->held->len; i++) {
    const Allocation held = g_array_index(device->held, Allocation, i);
    backend->release(held.kind, held.memory, held.bytes);
  }
  for (guint i = 0; i < device->events->len; i++) backend->event_free(device->events->pdata[i]);
  g_array_unref(device->held);
  g_ptr_array_unref(device->events);
  g_ptr_array_unref(device->streams);
  g_free(device);
}

void *device_allocate(Device *device, MemoryKind kind, size_t bytes) {
  if (bytes == 0) return NULL;
  if (kind != MEMORY_PINNED || device->backend->is_host) device->bytes += bytes;
  device->allocations++;
  if (device->dry || !error_ok(&device->error)) return NULL;
  const Allocation made = {kind, device->backend->allocate(kind, bytes), bytes};
  if (made.memory)
    g_array_append_val(device->held, made);
  else
    error_set(&device->error, STATUS_RESOURCES,
              "out of memory on the %s back end at %.3g GB; use a larger domain.spacing or more devices",
              device->backend->name, 1e-9 * (double)device->bytes);
  return made.memory;
}

void *device_upload(Device *device, const void *data, size_t bytes) {
  void *memory = device_allocate(device, MEMORY_DEVICE, bytes);
  if (!memory) return NULL;
  device->backend->copy(device->main, memory, data, bytes);
  device->backend->stream_wait(device->main);
  return memory;
}

Event device_event(Device *device, bool timed) {
  if (device->dry) return NULL;
  Event event = device->backend->event_create(timed);
  g_ptr_array_add(device->events, event);
  device->allocations++;
  return event;
}

Stream device_stream(Device *device, bool urgent) {
  if (device->dry) return NULL;
  Stream stream = device->backend->stream_create(urgent);
  g_ptr_array_add(device->streams, stream);
  return stream;
}

void device_download(Device *device, void *to, const void *from, size_t bytes) {
  device->backend->copy(device->main, to, from, bytes);
  device->backend->stream_wait(device->main);
}

bool device_finish(Device *device, Error *error) {
  if (!device->dry) {
    device->backend->stream_wait(device->main);
    device->backend->check(&device->error);
  }
  return error_ok(&device->error) || error_set(error, device->error.status, "%s", device->error.message);
}

void device_need_scratch(Device *device, size_t bytes) {
  g_assert(!device->scratch);
  device->scratch_bytes = MAX(device->scratch_bytes, bytes);
}

void device_allocate_scratch(Device *device) {
  device->scratch = device_allocate(device, MEMORY_DEVICE, device->scratch_bytes);
}

void *scratch_take(uintptr_t *cursor, size_t bytes) {
  const uintptr_t start = *cursor;
  *cursor += round_up(bytes, 256);
  return (void *)start; // NOLINT(performance-no-int-to-ptr): a null pointer cannot be advanced
}
